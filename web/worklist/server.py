"""Serve the worklist with Waitress."""

import logging
import signal

from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from config.settings import Settings
from config.worklist import is_loopback
from db.schema import open_database
from nightchart.errors import NightchartError
from web.worklist.app import MAX_REQUEST_BYTES, create_app
from web.worklist.indexer import start_indexer
from web.worklist.service import THREAD_COUNT, get_service

WaitressServer = BaseWSGIServer | MultiSocketServer

log = logging.getLogger(__name__)


def create_worklist_server(
    settings: Settings, host: str, port: int, is_demo: bool = False
) -> WaitressServer:
    if not is_loopback(host) and not settings.worklist.is_https:
        raise NightchartError(
            f"--host {host} is not a loopback address, so the worklist requires HTTPS. Put it "
            'behind an HTTPS proxy, and set url = "https://…" under [worklist] in nightchart.toml.'
        )
    app = create_app(settings, is_demo)
    with open_database(settings):  # Fail early if the schema has another revision.
        pass
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Brief queueing is normal.
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=THREAD_COUNT,
            connection_limit=900,  # Each browser keeps several connections open.
            asyncore_use_poll=True,
            ident="nightchart",
            max_request_body_size=MAX_REQUEST_BYTES,
            # Buffer in memory: a long note or page must not be written to a temporary file.
            inbuf_overflow=MAX_REQUEST_BYTES,
            outbuf_overflow=2**28,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "no such address")
        raise NightchartError(
            f"Cannot listen on {host}:{port}: {cause}. Try another --host or --port."
        ) from None
    with app.app_context():
        start_indexer(get_service())
    log.info("The worklist is at %s", settings.worklist.url or f"http://{host}:{port}")
    return server


def run_until_stopped(server: WaitressServer) -> None:
    """Serve until SIGINT or SIGTERM, then give active requests a few seconds to finish."""
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        # Replace the CLI's handler, which would cancel the queries of active requests.
        signal.signal(signal_number, signal.default_int_handler)
    server.run()
