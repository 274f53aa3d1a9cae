"""Postgres connections and transactions, with row values redacted from every error."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, cast
from weakref import WeakSet

import psycopg2
import psycopg2.extensions
from psycopg2.extras import NamedTupleCursor

from config.settings import Settings
from db.connection_url import build_connection_options
from nightchart.errors import NightchartError

Cursor = psycopg2.extensions.cursor

LONG_STATEMENT_TIMEOUT_SECONDS = 4 * 3600  # For scans, exports and purges of all records.
LOCK_TIMEOUT_SECONDS = 10  # Limits a reader's wait for a table that is altered or reloaded.

_SESSION_INFO_QUERY = """
    SELECT pg_is_in_recovery(),
           version() ~* 'linux' AND current_setting('server_version_num')::int >= 140000,
           extract(epoch FROM current_setting('statement_timeout')::interval)::float,
           extract(epoch FROM current_setting('lock_timeout')::interval)::float
"""

# The state and its remedy, by SQLSTATE.
_EXHAUSTED_RESOURCES = {
    "53100": ("has a full disk", "free disk space there"),
    "53200": ("is out of memory", "give it more memory or lower its work_mem"),
    "53400": ("reached a configured limit", "raise its temp_file_limit"),
}


class DatabaseError(NightchartError):
    """Postgres rejected a statement."""


class BadValueError(DatabaseError):
    """Postgres rejected a value, so a specific record may be the cause."""


class OutageError(NightchartError):
    """A server is down, unreachable or overloaded. A later retry may succeed."""


class _Session(psycopg2.extensions.connection):
    """A psycopg2 connection with its server's capabilities and its login's timeouts."""

    is_standby = False
    supports_client_check = False
    statement_timeout_seconds = lock_timeout_seconds = 0.0  # 0 disables, as in Postgres.


_sessions: WeakSet[_Session] = WeakSet()


class Database:
    """A Postgres connection that sets no session state, so that it works through PgBouncer."""

    def __init__(self, url: str, setting_name: str) -> None:
        self._url = url
        self._setting_name = setting_name
        self.reconnect()

    def reconnect(self) -> None:
        self.connection = _open_session(self._url, self._setting_name)

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self, timeout_seconds: float = 30, read_only: bool = False) -> Iterator[Cursor]:
        """Open a transaction and yield its cursor. Commit on success, otherwise roll back.

        `timeout_seconds` limits each statement and each idle period, so that a suspended client
        releases its locks. A `read_only` transaction uses one snapshot, taken at its first query,
        works on a standby, and waits at most `LOCK_TIMEOUT_SECONDS` for a lock.
        """
        session = self.connection
        mode = "REPEATABLE READ READ ONLY" if read_only else "READ COMMITTED READ WRITE"
        # No SELECT here: it would take the snapshot before the caller could lock a table.
        preamble = [f"BEGIN ISOLATION LEVEL {mode}", "SET LOCAL jit = off"]
        preamble.append(
            _build_timeouts_sql(session, timeout_seconds, idle_timeout_seconds=timeout_seconds)
        )
        if read_only:
            preamble.append(
                _build_timeout_sql(
                    "lock", _cap_timeout(LOCK_TIMEOUT_SECONDS, session.lock_timeout_seconds)
                )
            )
        if session.supports_client_check:  # Otherwise a killed command's query keeps running.
            preamble.append("SET LOCAL client_connection_check_interval = '1s'")
        cursor = session.cursor(cursor_factory=NamedTupleCursor)
        try:
            cursor.execute("; ".join(preamble))
            yield cursor
            cursor.execute("COMMIT")
        except BaseException as error:
            with suppress(psycopg2.Error):
                cursor.execute("ROLLBACK")
            if isinstance(error, psycopg2.Error):
                raise self._redact_error(error, timeout_seconds) from None
            raise

    def _redact_error(self, error: psycopg2.Error, timeout_seconds: float) -> NightchartError:
        session, sqlstate = self.connection, error.pgcode or ""
        cause = f"{type(error).__name__}, SQLSTATE {sqlstate or 'none'}"
        if sqlstate == "55P03":
            return OutageError(
                f"A table at {self._setting_name} is locked by another session, as during a "
                f"reload or ALTER TABLE ({cause}). Nothing is lost: run again after the lock is "
                "released. pg_locks shows which session holds it."
            )
        if sqlstate in _EXHAUSTED_RESOURCES:
            state, remedy = _EXHAUSTED_RESOURCES[sqlstate]
            return OutageError(
                f"The database server at {self._setting_name} {state} ({cause}). Nothing is lost: "
                f"{remedy}, and run again."
            )
        if sqlstate == "57014" and 0 < session.statement_timeout_seconds < timeout_seconds:
            return OutageError(
                f"The database at {self._setting_name} cancelled a statement ({cause}). This "
                f"login's statement_timeout is {session.statement_timeout_seconds:g} s: ask the "
                "database administrator to increase it. Nothing is lost."
            )
        if session.is_standby and (sqlstate.startswith("40") or session.closed):
            action = "dropped the connection, possibly" if session.closed else "cancelled a query"
            return OutageError(
                f"The standby at {self._setting_name} {action} to replay its primary's changes "
                f"({cause}). Set max_standby_streaming_delay on the standby above the duration of "
                "a scan, or enable hot_standby_feedback. Nothing is lost."
            )
        if session.is_standby and sqlstate in ("0A000", "25006"):
            return DatabaseError(
                f"The database at {self._setting_name} is a read-only standby, and this command "
                "writes. Set the URL to the primary, or list both hosts and add "
                "target_session_attrs=read-write."
            )
        # SQLSTATE classes: connection, deadlock, resources, lock, shutdown/timeout, system, idle.
        if session.closed or re.match("08|40|53|55P|57|58|25P0[34]", sqlstate):
            return OutageError(
                f"The database at {self._setting_name} dropped the connection or is overloaded "
                f"({cause}). Nothing is lost: check the server and run again."
            )
        if re.match("22|23|54", sqlstate):
            return BadValueError(
                f"The database at {self._setting_name} rejected a value ({cause}). Check the casts "
                "in the source's view, and that the values under `where` match their column types."
            )
        if re.match("42|3F", sqlstate):  # These messages name only tables and columns.
            cause = f"{error.diag.message_primary}; {cause}"
        return DatabaseError(
            f"The database at {self._setting_name} rejected a statement ({cause}). "
            "Check this login's grants (see deploy/grants.sql) and the names in nightchart.toml."
        )


def set_timeouts(cursor: Cursor, timeout_seconds: float, idle_timeout_seconds: float) -> None:
    """Set the statement and idle timeouts for the rest of the current transaction."""
    cursor.execute(
        _build_timeouts_sql(
            cast(_Session, cursor.connection), timeout_seconds, idle_timeout_seconds
        )
    )


def rollback_and_chain(cursor: Cursor) -> None:
    """Roll back the current transaction and begin another with the same characteristics."""
    cursor.execute("ROLLBACK AND CHAIN")


@contextmanager
def disable_nested_loops(cursor: Cursor) -> Iterator[None]:
    """Join by hash or merge, because without statistics a nested loop can be quadratic."""
    cursor.execute("SET LOCAL enable_nestloop = off")
    yield
    cursor.execute("SET LOCAL enable_nestloop TO DEFAULT")


def cancel_queries() -> None:
    """Cancel the running query of every connection in this process. Call from another thread."""
    for session in list(_sessions):
        with suppress(psycopg2.Error):
            session.cancel()


def _build_timeouts_sql(
    session: _Session, timeout_seconds: float, idle_timeout_seconds: float
) -> str:
    statement_timeout_sql = _build_timeout_sql(
        "statement", _cap_timeout(timeout_seconds, session.statement_timeout_seconds)
    )
    idle_timeout_sql = _build_timeout_sql("idle_in_transaction_session", idle_timeout_seconds)
    return f"{statement_timeout_sql}; {idle_timeout_sql}"


def _build_timeout_sql(name: str, timeout_seconds: float) -> str:
    return f"SET LOCAL {name}_timeout = {timeout_seconds * 1000:.0f}"


def _cap_timeout(timeout_seconds: float, login_timeout_seconds: float) -> float:
    return min(timeout_seconds, login_timeout_seconds or timeout_seconds)


def _open_session(url: str, setting_name: str) -> _Session:
    options: dict[str, Any] = build_connection_options(url, setting_name)
    try:
        session: _Session = psycopg2.connect(connection_factory=_Session, **options)
        session.autocommit = True
        session_info = fetch_one(session.cursor(), _SESSION_INFO_QUERY)
    except psycopg2.Error as error:
        cause = str(error).strip().partition("\n")[0]
        remedy = f"Check {setting_name}, or start the private servers with `nightchart local up`."
        if options.get("sslmode") == "verify-full" and re.search("SSL|certificate", cause):
            remedy = (
                f"A remote server must present a valid TLS certificate. In {setting_name}, use the "
                "host name on the certificate, and add ?sslrootcert=FILE for its CA. To skip "
                "verification, add ?sslmode=require (encrypted) or ?sslmode=disable (plaintext)."
            )
        raise OutageError(f"Cannot reach Postgres: {cause}. {remedy}") from None
    (
        session.is_standby,
        session.supports_client_check,
        session.statement_timeout_seconds,
        session.lock_timeout_seconds,
    ) = session_info
    _sessions.add(session)
    return session


def connect(url: str, setting_name: str) -> closing[Database]:
    """Connect to `url`. Error messages refer to the URL by `setting_name`."""
    return closing(Database(url, setting_name))


@contextmanager
def connect_database(settings: Settings) -> Iterator[Database]:
    """Connect to nightchart's own database without checking its schema revision."""
    with connect(settings.database_url, "NIGHTCHART_DATABASE_URL") as database:
        yield database


def hash_patient_id(patient_id: str, encoding: str = "utf-8") -> bytes:
    """Return `sha256(textsend(patient_id))`, to replace the id in statements that may be logged."""
    return hashlib.sha256(patient_id.encode(encoding, "replace")).digest()


def fetch_all(cursor: Cursor, statement: str, **parameters: Any) -> list[Any]:
    cursor.execute(statement, parameters or None)
    return cursor.fetchall()


def fetch_one(cursor: Cursor, statement: str, **parameters: Any) -> Any:
    """Execute `statement` and return its first row, or None if it has no rows."""
    cursor.execute(statement, parameters or None)
    return cursor.fetchone()
