"""Connection pools, with client-side timeouts for a server that stops responding.

A frozen server or proxy enforces no `statement_timeout`, and its kernel still acknowledges TCP
keepalives, so libpq would block indefinitely.
"""

import os
import socket
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from threading import BoundedSemaphore, Lock, Thread, Timer
from typing import Any, cast

from sqlalchemy import PoolProxiedConnection, QueuePool, event
from sqlalchemy.exc import DisconnectionError, InvalidRequestError

from db.connection import Database, OutageError

PING_TIMEOUT_SECONDS = 2.0
CHECKOUT_TIMEOUT_SECONDS = 4.0  # Allows for a ping that times out, followed by a reconnection.
RETRY_INTERVAL_SECONDS = 10.0
MAX_PENDING_CHECKOUTS = 32


class ClientTimeoutError(OutageError):
    """A server did not respond within a client-side timeout."""


class ConnectionPool:
    """A pool of `Database` objects, whose errors contain no data values."""

    def __init__(self, url: str, setting_name: str, pool_size: int) -> None:
        def open_connection() -> Any:
            return Database(url, setting_name)

        self._setting_name = setting_name
        self._checkout_semaphore = BoundedSemaphore(MAX_PENDING_CHECKOUTS)
        self._pool = QueuePool(
            open_connection, pool_size, max_overflow=-1, use_lifo=True, reset_on_return=None
        )
        event.listen(self._pool, "checkout", _ping_connection)

    @contextmanager
    def checkout_with_timeout(self, timeout_seconds: float) -> Iterator[Database]:
        """Yield a connection whose queries raise ClientTimeoutError after `timeout_seconds`."""
        with closing(self._connect_with_timeout()) as connection:
            database = cast(Database, connection.dbapi_connection)
            with _disconnect_after(database, timeout_seconds):
                yield database

    def _connect(self) -> PoolProxiedConnection:
        try:
            return self._pool.connect()
        except InvalidRequestError:  # The pool has exhausted its reconnection attempts.
            raise OutageError(f"New connections to {self._setting_name} fail a ping.") from None

    def _connect_with_timeout(self) -> PoolProxiedConnection:
        """Connect in a thread, since a connection's socket is inaccessible while it is opened."""
        future: Future[PoolProxiedConnection] = Future()

        def resolve_future() -> None:
            try:
                future.set_result(self._connect())
            except Exception as error:
                future.set_exception(error)
            finally:
                self._checkout_semaphore.release()

        if self._checkout_semaphore.acquire(blocking=False):
            Thread(target=resolve_future, daemon=True).start()
            if wait([future], CHECKOUT_TIMEOUT_SECONDS).done:
                return future.result()
            future.add_done_callback(_release_connection)
        raise ClientTimeoutError(
            f"No connection to {self._setting_name} within {CHECKOUT_TIMEOUT_SECONDS:g} s."
        )


class CircuitBreaker:
    """Fails fast after a ClientTimeoutError, so that a frozen server cannot block every thread.

    While it is open, it admits one trial call at a time, RETRY_INTERVAL_SECONDS after a timeout.
    """

    def __init__(self) -> None:
        self._trial_lock = Lock()
        self._timed_out_at: float | None = None

    @contextmanager
    def guard_call(self) -> Iterator[None]:
        timed_out_at = self._timed_out_at
        if timed_out_at is not None and (
            time.monotonic() < timed_out_at + RETRY_INTERVAL_SECONDS
            or not self._trial_lock.acquire(blocking=False)
        ):
            raise OutageError("The query was skipped, because a recent one timed out.")
        try:
            yield
        except ClientTimeoutError:
            self._timed_out_at = time.monotonic()
            raise
        finally:
            if timed_out_at is not None:
                if self._timed_out_at == timed_out_at:  # The trial call did not time out.
                    self._timed_out_at = None
                self._trial_lock.release()


@contextmanager
def _disconnect_after(database: Database, timeout_seconds: float) -> Iterator[None]:
    """Shut down the socket of `database` after `timeout_seconds`, which fails a blocked query."""
    deadline = time.monotonic() + timeout_seconds
    # Duplicate the descriptor: libpq may close its own, and another thread may reuse the number.
    with socket.socket(fileno=os.dup(database.connection.fileno())) as connection_socket:

        def shut_down_socket() -> None:
            with suppress(OSError):
                connection_socket.shutdown(socket.SHUT_RDWR)

        timer = Timer(timeout_seconds, shut_down_socket)
        timer.daemon = True
        timer.start()
        try:
            yield
        except OutageError:
            if time.monotonic() < deadline:
                raise
            raise ClientTimeoutError(f"No response within {timeout_seconds:g} s.") from None
        finally:
            timer.cancel()
            timer.join()


def _ping_connection(database: Database, *_: object) -> None:
    """Discard a dead or frozen connection at checkout, so that the pool opens a new one."""
    with suppress(OutageError):
        if not database.connection.closed:
            with (
                _disconnect_after(database, PING_TIMEOUT_SECONDS),
                database.transaction(read_only=True),
            ):
                return
    raise DisconnectionError


def _release_connection(future: Future[PoolProxiedConnection]) -> None:
    if not future.exception():
        future.result().close()
