"""The `assets fetch` command."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import (
    EncoderOption,
)
from cli.console import print_message, show_progress
from nightchart import assets


def fetch_assets(
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A directory to copy to a machine with no internet."),
    ] = None,
    encoder: EncoderOption = assets.DEFAULT_ENCODER,
) -> None:
    directory = (to or assets.get_assets_directory()).absolute()
    with show_progress() as progress:
        assets.fetch(directory, progress, encoder)
    print_message(f"The assets are in {directory}.")
    if to:
        print_message(
            "Copy that directory to the other machine, and set NIGHTCHART_ASSETS to it there."
        )
