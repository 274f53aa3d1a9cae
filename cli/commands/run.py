"""The `run` command."""

import logging
from typing import Annotated

import typer

from cli.run import run_night
from config.settings import load_settings
from tasks.discover import DiscoveryRequest
from workers.logs import configure_logging


def start_run(
    workers: Annotated[
        int | None, typer.Option(min=1, help="Start this many worker processes for the run.")
    ] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Also rescore what other models scored.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be done, and change nothing.")
    ] = False,
    confirm_withdrawals: Annotated[
        bool,
        typer.Option(
            "--confirm-withdrawals",
            help="Accept the losses and changes that the last run, dry run or check showed.",
        ),
    ] = False,
    accept_source: Annotated[
        bool,
        typer.Option(
            "--accept-source",
            help="Accept that the source has moved, was restored or lost a column.",
        ),
    ] = False,
) -> None:
    configure_logging(logging.WARNING)
    request = DiscoveryRequest(rescore, confirm_withdrawals, dry_run, accept_source)
    raise typer.Exit(run_night(load_settings(), request, workers))
