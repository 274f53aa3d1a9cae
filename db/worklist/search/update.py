"""Recompute the keys of the records in `search_queue`.

Triggers and the commit of a batch queue a record in the transaction that changes it.
"""

from collections.abc import Iterator
from typing import Any

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, fetch_one
from db.results.current import REPORTS_VIEW, iter_view_rows
from db.results.review import StoredReport
from db.worklist.search import keys
from db.worklist.search.words import iter_quotes
from db.worklist.verdicts import build_is_open_sql

RECORDS_PER_BATCH = 500

_COLUMN_TYPES = {
    "record_id": "bigint",
    "content_hash": "text",
    "authored_at": "timestamptz",
    "period": "int",
    "keys": "text",
}
_QUEUE_HEAD_SQL = """
    SELECT DISTINCT record_id FROM nightchart.search_queue ORDER BY record_id DESC LIMIT %(limit)s
"""
# The open rules include those of flags that are hidden at present. Each list checks its flags.
_RECORDS_SQL = f"""
    SELECT l.id, pool, key, patient_id, content_hash, authored_at, state, department, physician,
           extra_scopes, {build_is_open_sql("l.id")} AS is_open, verdict.agrees,
           verdict.label AS verdict_label, ARRAY(
               SELECT rule FROM nightchart.flags AS flag
               WHERE (report_record_id = l.id
                      OR response_record_id = l.id AND report_record_id IS NULL)
                 AND NOT EXISTS (
                     SELECT FROM nightchart.flag_closures WHERE flag_id = flag.id OFFSET 0
                 )
           ) AS open_rules
    FROM nightchart.ledger l LEFT JOIN LATERAL (
        SELECT agrees, label FROM nightchart.current_verdicts WHERE record_id = l.id LIMIT 1
    ) AS verdict ON true
    WHERE l.id = ANY(%(ids)s::bigint[]) ORDER BY l.id
"""


def lock_search_index(cursor: Cursor) -> None:
    """Serialize the index's writers, so that older keys never overwrite newer ones or a purge."""
    cursor.execute("SELECT pg_advisory_xact_lock(hashtext('nightchart search'))")


def requeue_records(cursor: Cursor, record_ids: list[int]) -> None:
    """Delete the keys of `record_ids` now, and queue those of them that are in the ledger."""
    cursor.execute(
        """
        DELETE FROM nightchart.search_index WHERE record_id = ANY(%(ids)s::bigint[]);
        INSERT INTO nightchart.search_queue
        SELECT id FROM nightchart.ledger WHERE id = ANY(%(ids)s::bigint[])
        """,
        {"ids": record_ids},
    )


def count_queued_records(cursor: Cursor, limit: int) -> int:
    """Count the queued records, up to `limit`."""
    query = f"""
        SET LOCAL enable_seqscan = off;  -- After a large run, the table is mostly dead rows.
        SELECT count(*) FROM ({_QUEUE_HEAD_SQL}) AS head
    """
    return int(fetch_one(cursor, query, limit=limit)[0])


def index_next_batch(cursor: Cursor) -> bool:
    """Index up to RECORDS_PER_BATCH queued records, and return whether that emptied the queue."""
    lock_search_index(cursor)
    if not (record_ids := _claim_records(cursor)):
        return True
    condition = "record_id = ANY(%(ids)s::bigint[])"
    reports = dict(iter_view_rows(cursor, REPORTS_VIEW, StoredReport, condition, ids=record_ids))
    rows = [
        _build_row(record, reports.get(record.id))
        for record in fetch_all(cursor, _RECORDS_SQL, ids=record_ids)
    ]
    copy_to_temporary_table(cursor, "new_keys", _COLUMN_TYPES, rows)
    cursor.execute("""
        INSERT INTO nightchart.search_index AS stored
        SELECT record_id, content_hash, authored_at, period, keys::int[] FROM new_keys
        ON CONFLICT (record_id) DO UPDATE SET (content_hash, authored_at, period, keys)
            = (excluded.content_hash, excluded.authored_at, excluded.period, excluded.keys)
        WHERE stored IS DISTINCT FROM excluded;
        SELECT nightchart.flush_search_index()
    """)
    return len(record_ids) < RECORDS_PER_BATCH


def _claim_records(cursor: Cursor) -> list[int]:
    """Delete the highest ids from the queue. A change that commits later has its own entry."""
    query = f"""
        SET LOCAL synchronous_commit = off;  -- A crash restores the queue's entries.
        SET LOCAL enable_seqscan = off;  -- The queue's statistics are usually stale.
        WITH deleted AS (
            DELETE FROM nightchart.search_queue WHERE record_id = ANY(ARRAY({_QUEUE_HEAD_SQL}))
            RETURNING record_id
        )
        SELECT DISTINCT record_id FROM deleted
    """
    return [row.record_id for row in fetch_all(cursor, query, limit=RECORDS_PER_BATCH)]


def compute_metadata_keys(record: Any) -> set[int]:
    """Return the keys of a ledger row's date, ids and scopes. A response's own id has none."""
    columns = {"department": record.department, "physician": record.physician}
    scopes = [f"{role}:{name}" for role, name in columns.items() if name]
    scopes += record.extra_scopes or ()
    return {
        keys.compute_period(record.authored_at, record.id),
        *keys.compute_id_keys(record.pool, record.patient_id or ""),
        *keys.compute_id_keys(record.pool, record.key if record.pool == "reports" else ""),
        *(keys.compute_facet_key("scope", scope) for scope in scopes or [keys.NO_SCOPE]),
    }


def _build_row(record: Any, report: StoredReport | None) -> tuple[object, ...]:
    """Return the row of `new_keys` for a row of `_RECORDS_SQL`. A response has no `report`."""
    period = keys.compute_period(record.authored_at, record.id)
    record_keys = compute_metadata_keys(record)
    record_keys.update(keys.compute_facet_key(*facet) for facet in _iter_facets(record, report))
    if report:
        record_keys |= keys.compute_quote_keys(iter_quotes(report))
        record_keys.update([] if report.fsiq is None else keys.compute_iq_keys(report.fsiq))
    return record.id, record.content_hash, record.authored_at, period, keys.format_keys(record_keys)


def _iter_facets(record: Any, report: StoredReport | None) -> Iterator[tuple[str, object]]:
    for rule in record.open_rules:
        yield from ((f"{record.pool}_flag", value) for value in (rule, "any"))
    if not report:
        return
    yield "state", record.state
    if record.is_open:
        yield "state", "open"
    if record.agrees is None:
        yield "verdict", "none"
    else:
        yield "verdict", "any"
        yield "verdict", "agrees" if record.agrees else "differs"
    if label := record.verdict_label or report.label:
        yield "label", label
    for entry in report.diagnoses:
        yield from (("diagnosis", f"{name} {entry.status}") for name in (entry.diagnosis, "any"))
