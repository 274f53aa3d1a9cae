"""The `answers draft` command, which needs no server."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import (
    EncoderOption,
    EncodingOption,
    FormArgument,
    InstrumentOption,
    ThreadsOption,
)
from cli.console import print_message, show_progress
from nightchart.answers.choices import parse_choices, read_fields
from nightchart.answers.draft import DraftQuestion, draft_key
from nightchart.answers.responses import choose_instrument
from nightchart.assets import DEFAULT_ENCODER
from nightchart.errors import NightchartError
from nightchart.items.forms import group_by_instrument, read_items
from nightchart.items.loading import load_item_model
from nightchart.printable import replace_unprintable
from nightchart.storage import check_destination, open_private_file


def draft_scoring_key(
    form: FormArgument,
    out: Annotated[Path, typer.Option(metavar="KEY", help="The key to write, as TOML.")],
    instrument: InstrumentOption = None,
    options: Annotated[
        str, typer.Option(help='For a form that lists none, as in "0, Never | 1, Often".')
    ] = "",
    encoder: EncoderOption = DEFAULT_ENCODER,
    threads: ThreadsOption = 1,
    encoding: EncodingOption = None,
) -> None:
    check_destination(out, form)
    if out.is_file() and out.stat().st_size:  # The file may contain manual corrections.
        raise NightchartError(f"{out} exists. Remove it, or name another file with --out.")
    items_by_instrument = group_by_instrument(read_items(form, encoding=encoding))
    selected_instrument = choose_instrument(form, filter(None, items_by_instrument), instrument)
    items = items_by_instrument[selected_instrument]
    fields = read_fields(form, items, encoding)
    if not any(field.choices for field in fields):
        fields = [field._replace(choices=parse_choices(options)) for field in fields]
    with show_progress() as progress:
        model = load_item_model(encoder, threads, progress)
        mappings = model.score([item.text for item in items], progress)
    key_draft = draft_key(
        selected_instrument or form.stem,
        list(map(DraftQuestion, items, fields, mappings, strict=True)),
    )
    with open_private_file(out) as file:
        file.write(key_draft.text.encode())
    if key_draft.excluded_items:
        print_message(
            replace_unprintable(
                f"Left out for their options: {', '.join(key_draft.excluded_items)}."
            ),
            "yellow",
        )
    if key_draft.uncertain_items:
        print_message(
            replace_unprintable(
                f"Marked CHECK, with no symptom: {', '.join(key_draft.uncertain_items)}."
            ),
            "yellow",
        )
    print_message(f"Wrote {out}. It is a draft: have a clinician check it against the form.")
