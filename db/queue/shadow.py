"""The queue of a model comparison. Its leases are separate, so it never affects a night's."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, fetch_one
from db.queue.leases import MAX_ISOLATED_FAILURES, build_batch_size_query
from db.queue.run_fingerprint import RunFingerprint

_IS_CLAIMABLE_SQL = """
    watched_at > now() - interval '30 seconds' AND NOT EXISTS (
        SELECT FROM nightchart.claimable_pools WHERE pool = comparisons.pool
    )
"""


class PendingComparison(NamedTuple):
    id: int
    active_version: str
    candidate_version: str
    fingerprint: RunFingerprint


def get_pending_comparison(cursor: Cursor, pool: str) -> PendingComparison | None:
    """Return the comparison that a command is waiting for, unless a run needs `pool`'s workers."""
    row = fetch_one(
        cursor,
        f"""
        SELECT id, active, candidate, reading_revision, source_database, source_digest
        FROM nightchart.comparisons WHERE pool = %(pool)s AND {_IS_CLAIMABLE_SQL}
        """,
        pool=pool,
    )
    if not row:
        return None
    fingerprint = RunFingerprint(row.reading_revision, row.source_database, row.source_digest, [])
    return PendingComparison(row.id, row.active, row.candidate, fingerprint)


def claim_batch(
    cursor: Cursor, comparison_id: int, task_id: str, limit: int, lease_seconds: float
) -> dict[str, int]:
    """Lease up to `limit` reports for `lease_seconds`, and return their row ids by key.

    As in a night, a report from a failed batch is retried in a batch of its own, and is abandoned
    after `MAX_ISOLATED_FAILURES` such attempts.
    """
    rows = fetch_all(
        cursor,
        f"""
        WITH head AS MATERIALIZED (
            SELECT id, bytes, attempts FROM nightchart.shadow_results
            WHERE is_waiting AND comparison = %(id)s AND (expires_at > now()) IS NOT TRUE
              AND EXISTS (
                  SELECT FROM nightchart.comparisons WHERE id = %(id)s AND {_IS_CLAIMABLE_SQL}
              )
            ORDER BY id LIMIT %(limit)s FOR UPDATE SKIP LOCKED
        ), measured AS (
            {build_batch_size_query("id", failure_column="attempts")}
        )
        UPDATE nightchart.shadow_results
        SET task = %(task)s, expires_at = now() + %(seconds)s * interval '1 second',
            attempts = attempts + 1, is_waiting = attempts <= {MAX_ISOLATED_FAILURES}
        WHERE id = ANY(ARRAY(SELECT id FROM measured WHERE fits))
        RETURNING id, key, is_waiting
        """,
        id=comparison_id,
        task=task_id,
        limit=limit,
        seconds=lease_seconds,
    )
    return {row.key: row.id for row in rows if row.is_waiting}


def commit_batch(cursor: Cursor, task_id: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Store the `rows` that `task_id` still leases. An unreadable report's values are NULL."""
    columns = {"id": "bigint", "patient_id": "text", "content_hash": "text"}
    columns |= dict.fromkeys(["active", "candidate", "evidence"], "json")
    copy_to_temporary_table(cursor, "shadow_batch", columns, rows)
    cursor.execute(
        """
        UPDATE nightchart.shadow_results AS held
        SET is_waiting = false, patient_id = coalesce(new.patient_id, held.patient_id),
            content_hash = coalesce(new.content_hash, held.content_hash),
            active = new.active, candidate = new.candidate, evidence = new.evidence
        FROM shadow_batch AS new WHERE held.id = new.id AND task = %s
        """,
        [task_id],
    )


def expire_lease(cursor: Cursor, task_id: str, counts_as_failure: bool) -> bool:
    """Expire the lease of `task_id` immediately. Return True if the task had a lease."""
    cursor.execute(
        """
        UPDATE nightchart.shadow_results
        SET attempts = attempts - (expires_at IS NOT NULL AND NOT %s)::int, expires_at = NULL
        WHERE is_waiting AND task = %s
        """,
        [counts_as_failure, task_id],
    )
    return cursor.rowcount > 0


def record_error(cursor: Cursor, comparison_id: int, error_message: str) -> None:
    statement = "UPDATE nightchart.comparisons SET problem = %s WHERE id = %s"
    cursor.execute(statement, [error_message, comparison_id])
