"""The `answers approve` command."""

from datetime import datetime
from typing import Annotated

import typer

from cli.console import print_message
from config.settings import load_settings
from db.registry import get_user_name
from nightchart.answers.keyfiles import find_key
from nightchart.errors import NightchartError
from nightchart.printable import replace_unprintable
from tasks.refresh_answer_keys import approve_key


def approve_scoring_key(
    key: Annotated[str, typer.Argument(help="A file, or a name such as asrs-v1.1.")],
    instrument: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="As in the source. By default the key's name."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who checked it against the form. By default, you."),
    ] = None,
    applies_from: Annotated[
        datetime | None,
        typer.Option(
            "--from",
            formats=["%Y-%m-%d", "%Y%m%d"],
            metavar="YYYY-MM-DD",
            help="Only for responses answered on or after this date. Earlier ones keep their key.",
        ),
    ] = None,
) -> None:
    scoring_key, settings = find_key(key), load_settings()
    instrument = (scoring_key.name if instrument is None else instrument).strip()
    approver = (get_user_name() if by is None else by).strip()
    if not instrument or not approver:
        raise NightchartError("--instrument and --by may not be blank. Give a name.")
    start_date = applies_from.date() if applies_from else None
    approval = approve_key(settings, scoring_key, instrument, approver, start_date)
    print_message(
        replace_unprintable(
            f"{approver} approved {scoring_key.name}, version {scoring_key.version}, "
            f"for {instrument}{f' from {start_date}' if start_date else ''}."
        )
    )
    if not approval.wording:
        print_message(
            "The source has no items of that instrument, so a change of wording cannot be noticed."
        )
