"""Options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from nightchart.text.documents import Format

DEFAULT_WORKLIST_PORT = 8460

EncodingOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The file's encoding, if not UTF-8, UTF-16, CP949 or Windows-1252."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
PageOption = Annotated[
    Path | None, typer.Option("--out", metavar="PAGE", help="Also write a self-contained page.")
]
EncoderOption = Annotated[
    str,
    typer.Option(
        envvar="NIGHTCHART_ENCODER",
        help="A sentence-transformers model: its name on the Hugging Face hub, or a directory.",
    ),
]
FormArgument = Annotated[
    Path,
    typer.Argument(
        help="CSV, xlsx or JSON Lines with id and text; a REDCap data dictionary or zip; "
        "or a FHIR Questionnaire."
    ),
]
ThreadsOption = Annotated[int, typer.Option(min=1, max=256, help="Threads for the encoder.")]
InstrumentOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The instrument, if the file has several.")
]
BodyFormatOption = Annotated[
    Format, typer.Option("--format", help="What a table's text holds, as in the source's settings.")
]
