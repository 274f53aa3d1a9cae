"""The `worker` command."""

import logging
import os
import signal
from typing import Annotated

import typer
from billiard.util import set_pdeathsig

from config.settings import POOL_NAMES, load_settings
from workers.logs import configure_logging
from workers.node import WorkerNode


def start_worker(
    pool: Annotated[
        str | None, typer.Option(metavar="NAME", help="Serve only this pool, such as reports.")
    ] = None,
    concurrency: Annotated[
        int, typer.Option(min=1, help="Processes, each of which uses one core.")
    ] = 1,
    parent: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    if parent:  # A worker started by `run --workers` must not outlive that process.
        set_pdeathsig(signal.SIGTERM)
        if os.getppid() != parent:
            return
    if pool is not None and pool not in POOL_NAMES:
        raise typer.BadParameter(f"Choose from {', '.join(POOL_NAMES)}.", param_hint="--pool")
    configure_logging(logging.WARNING if parent else logging.INFO)
    pools = [pool] if pool else list(POOL_NAMES)
    raise typer.Exit(WorkerNode(load_settings(), pools, concurrency).serve())
