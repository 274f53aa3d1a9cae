"""The `check` command."""

import typer
from rich.text import Text

from cli.console import get_console
from config.settings import load_settings
from web.worklist.health import check_worklist
from workers.preflight import run_checks

_LEVEL_STYLES = {"ok": "green", "warning": "yellow", "problem": "bold red"}


def check_deployment() -> None:
    levels = set()
    for level, subject, message in run_checks(load_settings(), [("worklist", check_worklist)]):
        levels.add(level)
        line = Text.assemble(
            (f"{level:<8}", _LEVEL_STYLES[level]), (f"{subject}: ", "bold"), message
        )
        get_console().print(line, soft_wrap=True)
    raise typer.Exit("problem" in levels)
