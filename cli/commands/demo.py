"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import (
    DEFAULT_WORKLIST_PORT,
)
from cli.demo.run_demo import run_demo


def start_demo(
    out: Annotated[
        Path, typer.Option(help="The directory for the demo's pages, model and database.")
    ] = Path("nightchart-demo"),
    serve: Annotated[
        bool,
        typer.Option(
            "--serve",
            help="Serve the demo's worklist until Ctrl-C. A recent demo in --out is reused.",
        ),
    ] = False,
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port for --serve.")
    ] = DEFAULT_WORKLIST_PORT,
) -> None:
    run_demo(out, port if serve else None)
