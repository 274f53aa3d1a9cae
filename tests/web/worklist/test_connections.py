"""Tests of the worklist's client-side timeouts, through a proxy that can stop forwarding."""

import select
import socket
import time
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

import pytest
from psycopg2.extensions import make_dsn, parse_dsn

from web.worklist import connections
from web.worklist.connections import ClientTimeoutError, ConnectionPool


class ForwardingHandler(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), self.server.connect_upstream() as upstream:
            peers = {self.request: upstream, upstream: self.request}
            while data := (sender := select.select(list(peers), [], [])[0][0]).recv(65536):
                self.server.forwarding.wait()
                peers[sender].sendall(data)


class PostgresProxy(ThreadingTCPServer):
    """A TCP proxy to `url` that holds all data while the event `forwarding` is clear."""

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), ForwardingHandler)
        self.options, self.forwarding = parse_dsn(url), Event()
        self.forwarding.set()
        self.dsn = make_dsn(url, host="127.0.0.1", port=self.server_address[1])

    def connect_upstream(self):
        host, port = self.options["host"], int(self.options.get("port", 5432))
        if not host.startswith("/"):
            return socket.create_connection((host, port))
        upstream = socket.socket(socket.AF_UNIX)
        upstream.connect(f"{host}/.s.PGSQL.{port}")
        return upstream


@pytest.fixture
def proxy(worklist):
    with PostgresProxy(worklist.url) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.forwarding.set()
        server.shutdown()


def test_frozen_source_times_out_fails_fast_and_recovers(worklist, proxy, monkeypatch):
    pool = ConnectionPool(proxy.dsn, "NIGHTCHART_SOURCE_URL", 1)
    worklist.app.extensions["nightchart"]._source_pool = pool
    kim = worklist.sign_in()
    report_page = kim.get_report("r2")
    assert "does not answer" not in report_page.text

    def query_frozen_server():
        with pool.checkout_with_timeout(0.5) as database, database.transaction() as cursor:
            proxy.forwarding.clear()
            cursor.execute("SELECT")

    with pytest.raises(ClientTimeoutError, match="No response"):
        query_frozen_server()
    proxy.forwarding.set()
    assert "does not answer" not in kim.get().text

    proxy.forwarding.clear()  # Freezes both the pooled connection and new ones.
    assert "does not answer" in kim.get().text
    start_time = time.monotonic()
    list_page, rejected_page = kim.get(), report_page.submit_verdict(label="ADHD", note="Seen")
    assert time.monotonic() - start_time < connections.CHECKOUT_TIMEOUT_SECONDS
    assert "r2" in list_page.get_report_ids()
    assert (rejected_page.status, rejected_page.note) == (503, "Seen")

    proxy.forwarding.set()
    monkeypatch.setattr(connections, "RETRY_INTERVAL_SECONDS", 0)
    assert rejected_page.submit_verdict().status == 200
    monkeypatch.undo()
    assert "does not answer" not in kim.get().text


def test_frozen_database_gives_the_error_page_and_keeps_the_note(worklist, proxy, monkeypatch):
    pool = ConnectionPool(proxy.dsn, "NIGHTCHART_DATABASE_URL", 1)
    worklist.app.extensions["nightchart"]._database_pool = pool
    kim = worklist.sign_in()
    report_page = kim.get_report("r2")

    proxy.forwarding.clear()
    with monkeypatch.context() as patches:
        patches.setattr(connections, "CHECKOUT_TIMEOUT_SECONDS", 0.2)
        rejected_page = report_page.submit_verdict(label="ADHD", note="Seen")
    assert (rejected_page.status, rejected_page.note) == (503, "Seen")
    assert [kim.http.get(path).status_code for path in ("/", "/health")] == [503, 200]

    proxy.forwarding.set()
    monkeypatch.setattr(connections, "RETRY_INTERVAL_SECONDS", 0)
    assert rejected_page.submit_verdict().status == 200
