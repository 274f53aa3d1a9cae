"""Read each report's first result for its current patient, and store the accuracy trend."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, convert
from msgspec.json import encode

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, fetch_one
from db.results.current import iter_view_rows
from nightchart.reports.evaluation.summary import AccuracyTrend


class FirstResult(Struct, gc=False):
    report_id: str
    patient_id: str | None
    is_withdrawn: bool
    is_amended: bool
    authored_at: datetime | None
    department: str | None
    model_version: str
    scored_at: datetime
    label: str | None
    probabilities: dict[str, float] | None
    scored_patient_id: str | None  # Differs from `patient_id` after a merge.


class PublishedTrend(Struct):
    origin: str
    evaluated_at: datetime
    trend: AccuracyTrend


def iter_first_results(
    cursor: Cursor, report_ids: Sequence[str] | None = None
) -> Iterator[FirstResult]:
    """Iterate over first results, oldest first.

    Filtering by `report_ids` creates a temporary table, so it needs a read-write transaction.
    """
    condition, ledger_rows = "true", []
    if report_ids is not None:
        copy_to_temporary_table(
            cursor, "requested_reports", {"key": "text"}, ([key] for key in report_ids)
        )
        query = """
            SELECT id FROM nightchart.ledger
            WHERE key = ANY(ARRAY(TABLE requested_reports)) AND instrument = '' AND pool = 'reports'
        """
        # Postgres pushes only a simple `record_id` predicate into the view, avoiding a full scan.
        condition, ledger_rows = "record_id = ANY(%(ids)s::bigint[])", fetch_all(cursor, query)
    view, order = "nightchart.served_results", "coalesce(authored_at, scored_at), record_id"
    rows = iter_view_rows(
        cursor,
        view,
        FirstResult,
        condition,
        order,
        force_nested_loop=False,
        ids=[record_id for (record_id,) in ledger_rows],
    )
    return (row for _, row in rows)


def load_current_verdicts(cursor: Cursor) -> list[Any]:
    """Return the current verdicts on model results, so none on an extracted or failed report."""
    query = """
        SELECT report_id, v.patient_id, v.model_version, label, seen_label, authored_at
        FROM nightchart.current_verdicts v JOIN nightchart.ledger l ON l.id = v.record_id
        WHERE v.model_version IS NOT NULL ORDER BY verdict_id
    """
    return fetch_all(cursor, query)


def archive_first_results(cursor: Cursor, older_than_days: int) -> None:
    """Copy first results older than `older_than_days` to `first_results`, ahead of a purge."""
    cursor.execute(
        """
        INSERT INTO nightchart.first_results
        SELECT DISTINCT ON (record_id, patient_id) record_id, batch_id, patient_id, content_hash,
               model_version, scored_at, label, probabilities
        FROM nightchart.predictions AS old
        WHERE scored_at < now() - %s * interval '1 day'
          AND state IN ('scored', 'needs_review') AND model_version IS NOT NULL AND NOT EXISTS (
            SELECT FROM nightchart.first_results
            WHERE record_id = old.record_id AND patient_id IS NOT DISTINCT FROM old.patient_id
              AND result_batch <= old.batch_id
        )
        ORDER BY record_id, patient_id, batch_id ON CONFLICT DO NOTHING
        """,
        [older_than_days],
    )


def claim_trend_refresh(cursor: Cursor, run_id: int) -> bool:
    """Return True once per `run_id`, so that a failed refresh is not retried at every tick."""
    query = "SELECT 1 FROM nightchart.evaluations WHERE origin = 'source' AND after_run = %(run)s"
    if fetch_one(cursor, query, run=run_id):
        return False
    cursor.execute(
        """
        INSERT INTO nightchart.evaluations AS old (origin, after_run) VALUES ('source', %(run)s)
        ON CONFLICT (origin) DO UPDATE SET after_run = %(run)s
        WHERE old.after_run IS DISTINCT FROM %(run)s
        """,
        {"run": run_id},
    )
    return cursor.rowcount == 1


def publish_trend(cursor: Cursor, origin: str, trend: AccuracyTrend) -> None:
    cursor.execute(
        """
        INSERT INTO nightchart.evaluations (origin, evaluated_at, trend) VALUES (%s, now(), %s)
        ON CONFLICT (origin) DO UPDATE SET evaluated_at = now(), trend = excluded.trend
        """,
        [origin, encode(trend).decode()],
    )


def load_published_trends(cursor: Cursor) -> list[PublishedTrend]:
    """Return the stored trends. One from a file expires after 45 days, as nothing refreshes it."""
    query = """
        SELECT origin, evaluated_at, trend FROM nightchart.evaluations
        WHERE trend IS NOT NULL AND (origin = 'source' OR evaluated_at > now() - interval '45 days')
    """
    return [convert(row._asdict(), PublishedTrend) for row in fetch_all(cursor, query)]
