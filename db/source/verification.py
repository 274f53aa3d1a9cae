"""Verify stored results against the source. Every page uses this check before it shows a result."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from psycopg2.sql import SQL

from db.queue.record_metadata import build_scopes_sql
from db.source.reader import Source
from db.source.relation import SCOPE_ROLES, RecordKey

DEFAULT_TIMEOUT_SECONDS = 600
# The key of a record that was skipped for one of these reasons identifies no single source record.
UNVERIFIABLE_REASONS = ("bad_key", "conflicting_rows")


class StoredVersion(NamedTuple):
    """The version of a record that the ledger has."""

    key: RecordKey
    patient_id: str | None
    content_hash: str | None  # None if no stored outcome depends on the content yet.
    reason: str | None


class SourceStatus(Enum):
    """How a record in the source compares with its stored version."""

    UNCHANGED = auto()  # Includes a change from one final status to another.
    UNVERIFIABLE = auto()
    SIGNED = auto()  # Skipped as `not_final`, and final now.
    AMENDED = auto()
    REASSIGNED = auto()
    WITHDRAWN = auto()


class Verification(NamedTuple):
    status: SourceStatus
    body: bytes = b""  # Empty unless it was requested and `status` is UNCHANGED.


class _SourceRow(NamedTuple):
    patient_id: str | None
    content_hash: str
    skip_reason: str | None
    body: bytes


def verify_records(
    source: Source,
    versions: Sequence[StoredVersion],
    *,
    include_bodies: bool = False,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
) -> list[Verification]:
    """Compare each of `versions` with the source, and return the outcomes in the same order."""
    keys = [version.key for version in versions if version.reason not in UNVERIFIABLE_REASONS]
    rows_by_key = _read_rows(source, keys, include_bodies, timeout_seconds) if keys else {}
    verifications = []
    for version in versions:
        rows = rows_by_key.get(version.key, [])
        status = _compare_rows(source, version, rows, timeout_seconds)
        body = rows[0].body if status is SourceStatus.UNCHANGED else b""
        verifications.append(Verification(status, body))
    return verifications


def read_scopes(
    source: Source, keys: Sequence[RecordKey], timeout_seconds: float
) -> dict[RecordKey, set[str]]:
    """Return the present scopes, such as "department:Child", of each key that the source lists."""
    relation = source.required_relation
    query = SQL(f"""
        SELECT DISTINCT instrument, key, scope
        FROM ({{}}) AS listed LEFT JOIN unnest({build_scopes_sql("listed")}) AS scope ON true
    """).format(relation.build_rows_query(relation.build_key_filter(keys), SCOPE_ROLES))
    scopes_by_key: dict[RecordKey, set[str]] = {}
    for instrument, key, scope in source.fetch_rows(query, timeout_seconds):
        scopes = scopes_by_key.setdefault((source.decode(instrument), source.decode(key)), set())
        if scope:
            scopes.add(source.decode(scope))
    return scopes_by_key


def read_final_hashes(source: Source, key: RecordKey, timeout_seconds: float) -> list[str]:
    """Return the content hash of record `key` under each final status; [] if it is not final."""
    relation = source.required_relation
    query = relation.build_status_hashes_query(relation.mapping.final_statuses, key)
    return [source.decode(row[0]) for row in source.fetch_rows(query, timeout_seconds)]


def read_report_ids(source: Source) -> list[str]:
    """Return the ids of all reports that match the mapping's `where` filter."""
    query = source.required_relation.build_records_query("key")
    return [source.decode(row[0]) for row in source.fetch_rows(query, DEFAULT_TIMEOUT_SECONDS)]


def _compare_rows(
    source: Source, version: StoredVersion, rows: list[_SourceRow], timeout_seconds: float
) -> SourceStatus:
    if version.reason in UNVERIFIABLE_REASONS:
        return SourceStatus.UNVERIFIABLE
    active_rows = [row for row in rows if row.skip_reason != "withdrawn"]
    if not active_rows:
        return SourceStatus.WITHDRAWN
    if any(row.patient_id != version.patient_id for row in active_rows):
        return SourceStatus.REASSIGNED
    source_hashes = {row.content_hash for row in rows}
    if version.content_hash is None or source_hashes == {version.content_hash}:
        return SourceStatus.UNCHANGED
    is_final = not any(row.skip_reason for row in rows)
    if version.reason == "not_final":
        return SourceStatus.SIGNED if is_final else SourceStatus.UNCHANGED
    # The hash covers the status, so `final` to `signed` changes it although the text is the same.
    # Rows of one key that differ in any way conflict, as they do in discovery.
    if is_final and len(source_hashes) == 1 and "status" in source.required_relation.roles:
        final_hashes = read_final_hashes(source, version.key, timeout_seconds)
        if {version.content_hash, *source_hashes} <= set(final_hashes):
            return SourceStatus.UNCHANGED
    return SourceStatus.AMENDED


def _read_rows(
    source: Source, keys: Sequence[RecordKey], include_bodies: bool, timeout_seconds: float
) -> dict[RecordKey, list[_SourceRow]]:
    relation = source.required_relation
    body_sql = "CASE WHEN reason IS NULL THEN body END" if include_bodies else "NULL"
    columns = f"instrument, key, content_hash, patient_id, reason, {body_sql}"
    query = relation.build_records_query(columns, relation.build_key_filter(keys))
    rows_by_key = defaultdict(list)
    for instrument, key, content_hash, *nullable_fields, body in source.fetch_rows(
        query, timeout_seconds
    ):
        patient_id, skip_reason = (
            None if field is None else source.decode(field) for field in nullable_fields
        )
        row = _SourceRow(patient_id, source.decode(content_hash), skip_reason, bytes(body or b""))
        rows_by_key[source.decode(instrument), source.decode(key)].append(row)
    return rows_by_key
