"""The `purge` command."""

from typing import Annotated

import typer

from cli.console import print_message
from config.settings import load_settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS
from db.results.purge import purge_history, purge_patient
from db.schema import open_transaction
from nightchart.errors import NightchartError
from tasks.pools import RECORD_TYPES


def purge_results(
    patient: Annotated[
        str | None, typer.Option(help="Delete all results of the patient with this id.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(min=0, metavar="DAYS", help="Delete older results that are not current."),
    ] = None,
) -> None:
    if (patient is None) == (older_than is None):
        raise NightchartError("Give either --patient ID or --older-than DAYS.")
    settings = load_settings()
    has_successor = False
    with open_transaction(settings, LONG_STATEMENT_TIMEOUT_SECONDS) as cursor:
        if older_than is not None:
            deleted_count = purge_history(cursor, RECORD_TYPES.values(), older_than)
        elif patient is not None:
            deleted_count, has_successor = purge_patient(
                settings, cursor, RECORD_TYPES.values(), patient
            )
    print_message(f"Results deleted: {deleted_count:,}.")
    if has_successor:
        print_message(
            "This id was merged into another, and what is stored under that one was kept. To erase "
            "the person, purge their present id too.",
            style="yellow",
        )
