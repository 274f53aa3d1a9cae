"""The `migrate` command."""

from typing import Annotated

import typer

from cli.console import print_message
from config.settings import load_settings
from db import restore, schema


def migrate_schema(
    restored: Annotated[
        bool,
        typer.Option(
            "--restored",
            help="The database was restored from a backup: end all sessions, have users confirmed "
            "and advance the OMOP ids.",
        ),
    ] = False,
) -> None:
    settings = load_settings()
    schema.migrate(settings)
    print_message(f"Schema nightchart is at revision {schema.REVISION}.")
    with schema.open_transaction(settings) as cursor:
        if restore.handle_restore(cursor, is_declared=restored):
            print_message(restore.RESTORE_MESSAGE, style="yellow")
