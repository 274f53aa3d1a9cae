"""Read the EMR. Every transaction here is read-only."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from tempfile import TemporaryFile
from typing import Any, NamedTuple, TextIO

from psycopg2.extensions import BYTES, register_type
from psycopg2.sql import SQL, Composable, Literal

from config.settings import Settings
from db.connection import (
    LONG_STATEMENT_TIMEOUT_SECONDS,
    Cursor,
    Database,
    DatabaseError,
    OutageError,
    connect,
    hash_patient_id,
)
from db.queue.run_fingerprint import RunFingerprint
from db.record_type import RecordType
from db.source import catalog
from db.source.relation import RecordKey, Relation
from nightchart.errors import NightchartError
from nightchart.text.documents import Unreadable

_MAX_READ_ATTEMPTS = 3
_ROWS_PER_FETCH = 5000


class SourceRecord(NamedTuple):
    """A scorable record's content at the time it was read."""

    patient_id: str | None
    content_hash: str
    body: bytes


class SourcePosition(NamedTuple):
    """A point in the source server's history. The last two fields are None if not readable."""

    database_name: str
    transaction_id: int
    wal_bytes: int | None = None
    lag_seconds: float | None = None


class Source:
    """A reader of one pool's source table. `relation` is None if it is absent or disabled."""

    def __init__(self, database: Database, settings: Settings, record_type: RecordType) -> None:
        self._database = database
        self.record_type = record_type
        self._mapping = settings.get_mapping(record_type.name)
        self._time_zone = settings.schedule.effective_timezone
        # Postgres fails a whole SELECT on one badly encoded row, so legacy bytes are decoded here.
        server_encoding = database.connection.get_parameter_status("server_encoding") or ""
        legacy_encoding = {"SQL_ASCII": "utf-8", "EUC_KR": "cp949"}.get(server_encoding)
        self._reads_raw_bytes = legacy_encoding is not None
        self._encoding = (self._mapping.encoding or legacy_encoding) if legacy_encoding else "utf-8"
        self.relation = self._load_relation() if self._mapping.enabled else None

    @contextmanager
    def open_copy(self, cursor: Cursor, query: Composable) -> Iterator[TextIO]:
        """Yield the rows of `query` in COPY text format, from a temporary file.

        `cursor` is that of `read_in_snapshot`.
        """
        try:
            with TemporaryFile() as spool:
                statement = SQL("COPY ({}) TO STDOUT").format(query)
                cursor.copy_expert(self.encode_query(statement), spool)
                spool.seek(0)
                yield io.TextIOWrapper(spool, self._encoding, errors="replace", newline="")
        except OSError as error:
            raise NightchartError(
                f"Cannot write the source's keys to a temporary file: {error.strerror}. Free disk "
                "space, or set TMPDIR to another directory."
            ) from None

    def read_records(
        self, keys: Sequence[RecordKey], timeout_seconds: float = 600
    ) -> dict[RecordKey, SourceRecord]:
        """Return the records with these `keys` that still exist, are final and have no conflict."""
        columns = "instrument, key, patient_id, content_hash, reason IS NULL, "
        relation = self.required_relation
        query = SQL("SELECT {} CASE WHEN reason IS NULL THEN {} END FROM ({}) AS records").format(
            SQL(columns),
            relation.build_input_expression(),
            relation.build_records_query("*", relation.build_key_filter(keys)),
        )
        records: dict[RecordKey, SourceRecord] = {}
        unusable_keys = set()
        rows = self.fetch_rows(query, timeout_seconds)
        for instrument, record_id, patient_id, content_hash, is_final, body in rows:
            key = (self.decode(instrument), self.decode(record_id))
            record = SourceRecord(
                None if patient_id is None else self.decode(patient_id),
                content_hash.decode(),
                bytes(body or b""),
            )
            if not is_final or records.setdefault(key, record).content_hash != record.content_hash:
                unusable_keys.add(key)
        return {key: records[key] for key in keys if key in records and key not in unusable_keys}

    def extract_text(self, body: bytes) -> str | Unreadable:
        """Return the text to score from `body`, or an `Unreadable` with the reason."""
        return self.required_relation.extract_text(body, self._encoding)

    def try_extract_text(self, body: bytes) -> str | Unreadable:
        """Call `extract_text`, converting any exception to an `Unreadable`.

        For callers that read many bodies and, unlike a worker, cannot quarantine a record.
        """
        try:
            return self.extract_text(body)
        except Exception:
            return Unreadable("failed_repeatedly")

    def read_patient_keys(self, patient_id: str) -> dict[RecordKey, bool]:
        """Map the key of each record of `patient_id` to whether it is active (not withdrawn)."""
        digest = hash_patient_id(patient_id, self._encoding)
        column = self.required_relation.get_column("patient_id")
        patient_filter = SQL("sha256(textsend({}::text)) = {}").format(column, Literal(digest))
        query = self.required_relation.build_records_query(
            "instrument, key, bool_or(reason IS DISTINCT FROM 'withdrawn')", patient_filter
        )
        return {
            (self.decode(instrument), self.decode(key)): is_active
            for instrument, key, is_active in self.fetch_rows(query + SQL(" GROUP BY 1, 2"))
        }

    def fetch_rows(
        self, query: Composable, timeout_seconds: float = LONG_STATEMENT_TIMEOUT_SECONDS
    ) -> list[Any]:
        """Execute `query` and return its rows. Text values are bytes, to be passed to `decode`."""

        def execute_query(cursor: Cursor) -> list[Any]:
            cursor.execute(self.encode_query(query))
            return cursor.fetchall()

        return self.read_in_snapshot(execute_query, timeout_seconds)

    def map_row_batches[ResultT](
        self, query: Composable, convert: Callable[[list[Any]], ResultT]
    ) -> list[ResultT]:
        """Execute `query` and return `convert(rows)` for each batch, in constant memory."""

        def convert_batches(cursor: Cursor) -> list[ResultT]:
            cursor.execute(self.encode_query(SQL("DECLARE batches CURSOR FOR ") + query))
            results: list[ResultT] = []
            while True:
                cursor.execute(f"FETCH {_ROWS_PER_FETCH} FROM batches")
                if not (rows := cursor.fetchall()):
                    return results
                results.append(convert(rows))

        return self.read_in_snapshot(convert_batches, LONG_STATEMENT_TIMEOUT_SECONDS)

    def decode(self, value: bytes) -> str:
        return value.decode(self._encoding, "replace")

    def encode(self, value: str) -> bytes:
        return value.encode(self._encoding, "replace")

    @cached_property
    def position(self) -> SourcePosition:
        """The server's position at the time of the first access to this property."""
        with self._open_read_cursor(30) as cursor:
            transaction_id = catalog.get_transaction_horizon(cursor)
        position = SourcePosition(self.database_name, transaction_id)
        # A managed server or a restricted login may not have the WAL functions.
        with suppress(DatabaseError), self._open_read_cursor(30) as cursor:
            wal_bytes, lag_seconds = catalog.get_replication_state(cursor)
            position = position._replace(wal_bytes=wal_bytes, lag_seconds=lag_seconds)
        return position

    @cached_property
    def database_name(self) -> str:
        """An identifier of the database that is the same for any login, host name or standby."""
        with self._open_read_cursor(30) as cursor:
            name, system_id = catalog.get_database_identity(cursor)
        return f"database {self.decode(name)}" + (
            f" of Postgres system {system_id}" if system_id else ""
        )

    @cached_property
    def fingerprint(self) -> RunFingerprint:
        roles = self.required_relation.roles
        # Defaults are excluded, so that a release that adds a setting does not change the digest.
        mapping = self._mapping.model_dump(exclude_defaults=True)
        identity_json = json.dumps([self.database_name, mapping, "status" in roles], sort_keys=True)
        digest = hashlib.sha256(identity_json.encode()).hexdigest()[:12]
        return RunFingerprint(
            self.record_type.get_reading_revision(), self.database_name, digest, roles
        )

    def require_roles(self, roles: Sequence[str]) -> None:
        """Raise if the column of any of `roles` is missing, unless the mapping disables it."""
        column_names = [name for role, name in self._mapping.columns if name and role in roles]
        if missing_columns := [
            name for name in column_names if name not in self.required_relation.column_types
        ]:
            raise NightchartError(
                f"{self.required_relation.name} no longer has the column "
                f"{', '.join(missing_columns)}, so nothing was changed. Set its new name under "
                f"[{self.record_type.name}.columns] in nightchart.toml. To continue without the "
                "column, use `nightchart run --accept-source`."
            )

    def require_valid_dates(self) -> None:
        """Raise if most values of the date column are not dates. This reads every row."""
        relation = self.required_relation
        [(dated_count, invalid_count)] = self.fetch_rows(
            relation.build_records_query(
                "count(authored), count(*) FILTER (WHERE authored = '-infinity')"
            )
        )
        if 2 * invalid_count > dated_count:
            role = relation.date_role
            raise NightchartError(
                f"Most values in column {dict(self._mapping.columns)[role]} of {relation.name} are "
                "not dates with the year first, such as 20260131. Cast the column in a view, or "
                f'set {role} = "" under [{self.record_type.name}.columns] in nightchart.toml to '
                "ignore it."
            )

    @property
    def is_expected(self) -> bool:
        """Whether the source has this table or the settings explicitly configure it."""
        return bool(self.relation or self._mapping.model_fields_set)

    @property
    def required_relation(self) -> Relation[Any]:
        if not self._mapping.enabled:
            raise NightchartError(
                f"[{self.record_type.name}] has enabled = false in this nightchart.toml. "
                "Remove that setting to read this pool."
            )
        if self.relation is None:
            raise NightchartError(
                f"The source has no table or view {self._mapping.schema_name}."
                f"{self._mapping.table}. Create it, or set `schema` and `table` under "
                f"[{self.record_type.name}] in nightchart.toml."
            )
        return self.relation

    def _load_relation(self) -> Relation[Any] | None:
        query = SQL(
            """
            WITH RECURSIVE typed AS (  -- A domain resolves to its base type.
                SELECT attnum, attname, typname, typbasetype
                FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                WHERE attrelid = to_regclass(format('%I.%I', {}, {}))
                  AND attnum > 0 AND NOT attisdropped
                UNION ALL SELECT attnum, attname, base.typname, base.typbasetype
                FROM typed JOIN pg_type AS base ON base.oid = typed.typbasetype
            )
            SELECT attname::text, typname::text FROM typed WHERE typbasetype = 0 ORDER BY attnum
            """
        ).format(Literal(self._mapping.schema_name), Literal(self._mapping.table))
        column_types = {
            self.decode(name): self.decode(type_name)
            for name, type_name in self.fetch_rows(query, 30)
        }
        if not column_types:
            return None
        relation = self.record_type.relation_class(self._mapping, column_types, self._time_zone)
        if missing_columns := relation.find_missing_columns():
            raise NightchartError(
                f"{relation.name} has no column {', '.join(missing_columns)}; it has "
                f"{', '.join(column_types)}. Set the column name under "
                f"[{self.record_type.name}.columns] in nightchart.toml."
            )
        return relation

    def read_in_snapshot[ResultT](
        self, read: Callable[[Cursor], ResultT], timeout_seconds: float
    ) -> ResultT:
        """Call `read` in one snapshot, retrying if a table was replaced and so appeared empty."""
        for _ in range(_MAX_READ_ATTEMPTS):
            with self._open_read_cursor(timeout_seconds) as cursor:
                result = read(cursor)
                if not catalog.was_replaced_under_snapshot(cursor):
                    return result
        raise OutageError(
            f"The source's tables were reloaded during each of {_MAX_READ_ATTEMPTS} read attempts. "
            "Nothing is lost: run again after the reload has finished."
        )

    @contextmanager
    def _open_read_cursor(self, timeout_seconds: float) -> Iterator[Cursor]:
        with self._database.transaction(timeout_seconds, read_only=True) as transaction:
            if self._reads_raw_bytes:
                transaction.execute("SET LOCAL client_encoding = SQL_ASCII")
            cursor = self._database.connection.cursor()
            register_type(BYTES, cursor)
            yield cursor

    def encode_query(self, query: Composable) -> bytes:
        return self.encode(query.as_string(self._database.connection))


@contextmanager
def open_source(settings: Settings, record_type: RecordType) -> Iterator[Source]:
    with connect(settings.source_url, "NIGHTCHART_SOURCE_URL") as database:
        yield Source(database, settings, record_type)
