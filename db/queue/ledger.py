"""Count and requeue the records in the ledger's queue."""

from collections.abc import Sequence
from typing import Literal

from db.connection import Cursor, fetch_one

# New and changed records have their run's id as their priority, so they are claimed first.
BACKFILL_PRIORITY = 0


def lock_ledger(cursor: Cursor) -> None:
    """Block claims and commits until this transaction ends. Reads are not blocked."""
    cursor.execute("LOCK TABLE nightchart.ledger IN SHARE ROW EXCLUSIVE MODE")


def count_queued(cursor: Cursor, pool: str) -> int:
    query = "SELECT count(*) FROM nightchart.ledger WHERE pool = %(pool)s AND priority IS NOT NULL"
    return int(fetch_one(cursor, query, pool=pool)[0])


def count_quarantined(cursor: Cursor, run_id: int) -> int:
    """Count the quarantined records in the pools that are enabled in run `run_id`."""
    query = """
        SELECT count(*) FROM nightchart.ledger WHERE failures > 0 AND state = 'quarantined'
        AND pool NOT IN (SELECT unnest(pools_off) FROM nightchart.runs WHERE id = %(run_id)s)
    """
    return int(fetch_one(cursor, query, run_id=run_id)[0])


def requeue_failures(
    cursor: Cursor, pool: str | None = None, excluded_model_version: str = ""
) -> int:
    """Requeue failed records with a zero failure count, and return the number of records.

    Records that failed under `excluded_model_version` are not changed.
    """
    cursor.execute(
        """
        UPDATE nightchart.ledger
        SET failures = 0, priority = coalesce(priority, %(backfill)s), queued_at = now(),
            state = CASE state WHEN 'quarantined' THEN 'pending' ELSE state END,
            reason = CASE state WHEN 'quarantined' THEN NULL ELSE reason END
        WHERE failures > 0 AND pool = coalesce(%(pool)s, pool)
          AND failed_model IS DISTINCT FROM %(excluded)s
        """,
        {"pool": pool, "excluded": excluded_model_version, "backfill": BACKFILL_PRIORITY},
    )
    return cursor.rowcount


def requeue_skipped(cursor: Cursor, reasons: Sequence[str], pool: str | None = None) -> int:
    """Requeue the records that a worker skipped for one of `reasons`, and return their number."""
    cursor.execute(
        """
        UPDATE nightchart.ledger SET priority = %(backfill)s, queued_at = now()
        WHERE state = 'skipped' AND reason IN %(reasons)s AND priority IS NULL
          AND pool = coalesce(%(pool)s, pool)
        """,
        {"pool": pool, "reasons": tuple(reasons), "backfill": BACKFILL_PRIORITY},
    )
    return cursor.rowcount


def requeue_redated(cursor: Cursor, pool: str, instruments: Sequence[str]) -> None:
    """Requeue the results of `instruments` whose metadata, which includes the date, has changed."""
    cursor.execute(
        f"""
        UPDATE nightchart.ledger
        SET priority = coalesce(priority, %(backfill)s), queued_at = now(), lease = NULL
        WHERE (result_batch IS NOT NULL OR lease IS NOT NULL) AND id IN (
            SELECT id FROM differences_{pool}
            WHERE has_new_details AND instrument = ANY(%(instruments)s)
        )
        """,
        {"instruments": list(instruments), "backfill": BACKFILL_PRIORITY},
    )


def requeue_extracted(cursor: Cursor, pool: str) -> None:
    """Requeue the records that were read without a model. Each keeps its result meanwhile."""
    query = "SELECT 1 FROM nightchart.batches WHERE pool = %(pool)s AND model_version IS NULL"
    if not fetch_one(cursor, f"{query} LIMIT 1", pool=pool):
        return
    cursor.execute(
        """
        UPDATE nightchart.ledger SET lease = NULL
        WHERE pool = %(pool)s AND priority IS NOT NULL AND lease IN (
            SELECT id FROM nightchart.batches WHERE ended_at IS NULL AND model_version IS NULL
        );

        UPDATE nightchart.ledger SET priority = %(backfill)s, queued_at = now()
        WHERE pool = %(pool)s AND priority IS NULL AND (
            state = 'extracted' OR state = 'needs_review' AND result_batch IN (
                SELECT id FROM nightchart.batches WHERE model_version IS NULL
            )
        )
        """,
        {"pool": pool, "backfill": BACKFILL_PRIORITY},
    )
    if cursor.rowcount:
        cursor.execute("SELECT nightchart.analyze_ledger()")


def requeue_outdated(
    cursor: Cursor,
    pool: str,
    version_column: Literal["model_version", "reading_revision"],
    current_version: str,
    included_instruments: Sequence[str] = (),
    excluded_instruments: Sequence[str] = (),
) -> None:
    """Requeue the records whose result has a `version_column` other than `current_version`.

    Each result stays current until it is replaced. An empty `included_instruments` means all.
    """
    cursor.execute(
        f"""
        -- Revoke active leases, because their batches may be using another version.
        UPDATE nightchart.ledger SET lease = NULL
        WHERE pool = %(pool)s AND priority IS NOT NULL AND lease IS NOT NULL;

        UPDATE nightchart.ledger SET priority = %(backfill)s, queued_at = now()
        WHERE pool = %(pool)s AND priority IS NULL AND result_batch IN (
            SELECT id FROM nightchart.batches WHERE {version_column} IS DISTINCT FROM %(version)s
        ) AND (instrument = ANY(%(included)s)) IS NOT FALSE AND instrument <> ALL(%(excluded)s);

        SELECT nightchart.analyze_ledger();
        """,
        {"pool": pool, "version": current_version, "backfill": BACKFILL_PRIORITY}
        | {"included": list(included_instruments) or None, "excluded": list(excluded_instruments)},
    )
