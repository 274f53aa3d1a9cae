"""State shared between requests: settings, connection pools and a cache. None is persistent."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from flask import current_app

from config.settings import Settings
from db import registry
from db.connection import Cursor
from db.source.reader import Source
from tasks.pools import RECORD_TYPES
from web.review.criteria import ModelCriteria, read_criteria
from web.worklist.connections import CircuitBreaker, ConnectionPool

THREAD_COUNT = 8
STATEMENT_TIMEOUT_SECONDS = 15
TRANSACTION_TIMEOUT_SECONDS = 60  # Client-side, for all statements of a transaction together.
CLIENT_TIMEOUT_MARGIN_SECONDS = 2  # Lets a responsive server cancel its statement first.


class WorklistService:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._database_pool = ConnectionPool(
            settings.database_url, "NIGHTCHART_DATABASE_URL", THREAD_COUNT
        )
        self._source_pool = ConnectionPool(
            settings.source_url, "NIGHTCHART_SOURCE_URL", THREAD_COUNT
        )
        self._database_circuit_breaker = CircuitBreaker()
        # One per source table, so that a locked answers table does not block verdicts.
        self._circuit_breakers = {pool: CircuitBreaker() for pool in RECORD_TYPES}
        self.criteria: dict[str | None, ModelCriteria] = {}  # Cached by model version.

    @contextmanager
    def open_transaction(self) -> Iterator[Cursor]:
        with (
            self._database_circuit_breaker.guard_call(),
            self._database_pool.checkout_with_timeout(TRANSACTION_TIMEOUT_SECONDS) as database,
            database.transaction(STATEMENT_TIMEOUT_SECONDS) as cursor,
        ):
            yield cursor

    @contextmanager
    def open_source(self, timeout_seconds: float, pool: str = "reports") -> Iterator[Source]:
        """Yield a source whose reads raise OutageError shortly after `timeout_seconds` in total."""
        client_timeout_seconds = timeout_seconds + CLIENT_TIMEOUT_MARGIN_SECONDS
        with (
            self._circuit_breakers[pool].guard_call(),
            self._source_pool.checkout_with_timeout(client_timeout_seconds) as database,
        ):
            yield Source(database, self.settings, RECORD_TYPES[pool])

    def load_criteria(self, cursor: Cursor, versions: Iterable[str | None]) -> None:
        self.criteria |= read_criteria(cursor, set(versions) - set(self.criteria))

    def get_active_labels(self, cursor: Cursor) -> list[str]:
        """Return the labels of the active reports model, or [] if there is none."""
        version = registry.get_active_version(cursor, "reports")
        self.load_criteria(cursor, [version])
        return list(self.criteria[version].score_ranges) if version else []


def get_service() -> WorklistService:
    return cast(WorklistService, current_app.extensions["nightchart"])
