"""The `metrics` command."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer
from prometheus_client import CollectorRegistry, generate_latest, start_http_server

from cli.interrupts import install_interrupt_handler
from config.settings import load_settings
from nightchart.errors import NightchartError
from workers.logs import configure_logging
from workers.metrics import ClaimableRecordsExporter, MetricsExporter, MetricsSnapshot


def export_metrics(
    serve: Annotated[bool, typer.Option("--serve", help="Serve them until stopped.")] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 9464,
) -> None:
    settings, registry = load_settings(), CollectorRegistry()
    registry.register(MetricsExporter(settings) if serve else MetricsSnapshot(settings))
    registry.register(ClaimableRecordsExporter(settings))
    if not serve:
        sys.stdout.buffer.write(generate_latest(registry))
        return
    configure_logging()
    # As PID 1 in a container, the process would otherwise ignore SIGTERM.
    install_interrupt_handler(signal.SIGTERM)
    with suppress(KeyboardInterrupt):
        try:
            _, server_thread = start_http_server(port, host, registry)
        except OSError as error:
            raise NightchartError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Try another --host or --port."
            ) from None
        server_thread.join()
