"""The `serve` command, which runs the worklist server."""

from typing import Annotated

import typer

from cli.commands.options import DEFAULT_WORKLIST_PORT
from config.settings import load_settings
from web.worklist.server import create_worklist_server, run_until_stopped
from workers.logs import configure_logging


def serve_worklist(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port to listen on.")
    ] = DEFAULT_WORKLIST_PORT,
) -> None:
    configure_logging()
    run_until_stopped(create_worklist_server(load_settings(), host, port))
