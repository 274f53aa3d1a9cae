"""The `nightchart` command."""

import atexit
import gc
import os
import signal
import sys
import traceback
from typing import Any

import typer
from typer.core import TyperGroup

from cli.commands import COMMANDS
from cli.console import print_message, wrap_stdout
from cli.interrupts import cancel_queries_on_interrupt, install_interrupt_handler_unless_ignored
from nightchart.errors import NightchartError


class _RootGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for command in COMMANDS:
            self.add_command(command)


app = typer.Typer(
    cls=_RootGroup,
    callback=lambda: None,  # Typer builds a group only for an app with commands or a callback.
    help="Score psychological reports and questionnaire items every night, with evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    # Imports allocate many objects and no garbage, so collecting during them only slows startup.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Otherwise Pydantic scans every installed package for plugins.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    install_interrupt_handler_unless_ignored(signal.SIGINT)
    cancel_queries_on_interrupt()
    try:
        with wrap_stdout():
            app(prog_name="nightchart")
    except BrokenPipeError:  # The reading process, such as `head`, has closed the pipe.
        sys.exit(1)
    except NightchartError as error:
        print_message(str(error), style="red")
        sys.exit(1)
    except Exception as error:
        # Python's own traceback would show the message, which may quote a report.
        frames = "".join(traceback.format_tb(error.__traceback__))
        print_message(
            f"{frames}nightchart failed with {type(error).__name__}. Please report this.", "red"
        )
        sys.exit(1)
