"""The `scheduler` command."""

from config.settings import load_settings
from scheduler.beat import run_scheduler
from workers.logs import configure_logging


def start_scheduler() -> None:
    configure_logging()
    run_scheduler(load_settings())
