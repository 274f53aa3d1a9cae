"""Claim batches under a lease, and release the leases of batches that failed or expired."""

from dataclasses import dataclass

from db.connection import Database, fetch_all
from db.source.relation import RecordKey

MAX_BATCH_BYTES = 3 * 2**20
MAX_ISOLATED_FAILURES = 3  # Failures in a single-record batch before the record is quarantined.


@dataclass(frozen=True)
class LeasedBatch:
    id: int
    pool: str
    model_version: str | None
    reading_revision: str
    record_ids: dict[RecordKey, int]  # Maps each record's key to its ledger id.
    task_id: str
    transaction_timeout_seconds: float  # Less than the lease, so row locks are released first.
    discovered_versions: dict[RecordKey, tuple[str | None, str | None]]  # (patient id, hash)


def build_batch_size_query(order_by: str, failure_column: str) -> str:
    """Return a query of (id, fits) that marks the rows of the CTE `head` that form one batch.

    The batch is the longest prefix, in `order_by` order, that is within `MAX_BATCH_BYTES` and has
    no row with a nonzero `failure_column`. The first row always fits, so an oversized or previously
    failed record is claimed in a batch of its own.
    """
    return f"""
        SELECT id, row_number() OVER so_far = 1 OR (
            sum(bytes) OVER so_far <= {MAX_BATCH_BYTES} AND max({failure_column}) OVER so_far = 0
        ) AS fits
        FROM head WINDOW so_far AS (ORDER BY {order_by})
    """


def claim_batch(
    database: Database,
    pool: str,
    model_version: str | None,
    task_id: str,
    limit: int,
    lease_seconds: float,
    run_id: int | None = None,
) -> LeasedBatch | None:
    """Lease up to `limit` queued records for `lease_seconds`, in priority order.

    Returns None if the queue is empty or the open run has not pinned `model_version`. `run_id`
    restricts the claim to the run whose fingerprint the worker has verified. A record from a failed
    batch is claimed in a batch of its own.
    """
    transaction_timeout_seconds = lease_seconds / 3
    with database.transaction(transaction_timeout_seconds) as cursor:
        rows = fetch_all(
            cursor,
            f"""
            SET LOCAL synchronous_commit = off;  -- Losing a claim in a crash is harmless.

            WITH run AS (
                SELECT run_id, reading_revision, source_digest, min_priority
                FROM nightchart.claimable_pools
                WHERE pool = %(pool)s AND model_version IS NOT DISTINCT FROM %(model_version)s
                  AND run_id = coalesce(%(run_id)s, run_id)
            ), head AS MATERIALIZED (  -- Stale statistics can otherwise defeat the LIMIT.
                SELECT id, priority, bytes, failures FROM nightchart.ledger
                WHERE pool = %(pool)s AND priority >= (SELECT min_priority FROM run)
                  AND lease IS NULL
                ORDER BY priority DESC, id LIMIT %(limit)s
                FOR UPDATE SKIP LOCKED
            ), measured AS (
                {build_batch_size_query("priority DESC, id", failure_column="failures")}
            ), batch AS (
                INSERT INTO nightchart.batches (
                    run_id, pool, model_version, reading_revision, source_digest, task, expires_at
                )
                SELECT run_id, %(pool)s, %(model_version)s, reading_revision, source_digest,
                       %(task)s,
                       clock_timestamp() + %(seconds)s * interval '1 second'
                FROM run WHERE EXISTS (SELECT FROM head)
                RETURNING id
            )
            UPDATE nightchart.ledger SET lease = (SELECT id FROM batch)
            WHERE id = ANY(ARRAY(SELECT id FROM measured WHERE fits))
            RETURNING lease, (SELECT reading_revision FROM run), id, instrument, key, patient_id,
                      content_hash
            """,
            pool=pool,
            model_version=model_version,
            run_id=run_id,
            task=task_id,
            limit=limit,
            seconds=lease_seconds,
        )
    if not rows:
        return None
    record_ids = {(row.instrument, row.key): row.id for row in rows}
    batch_id, revision = rows[0][:2]
    versions = {(row.instrument, row.key): (row.patient_id, row.content_hash) for row in rows}
    return LeasedBatch(
        batch_id,
        pool,
        model_version,
        revision,
        record_ids,
        task_id,
        transaction_timeout_seconds,
        versions,
    )


def begin_scoring(database: Database, batch: LeasedBatch) -> bool:
    """Mark `batch` as scoring, so that a later failure counts against its records.

    Returns False if the lease has already been lost.
    """
    with database.transaction(batch.transaction_timeout_seconds) as cursor:
        # Match the task too: after a crash, Postgres can reuse the id of an unflushed claim.
        cursor.execute(
            """
            UPDATE nightchart.batches SET is_scoring = true
            WHERE id = %s AND task = %s AND ended_at IS NULL
            """,
            [batch.id, batch.task_id],
        )
        return cursor.rowcount == 1


def expire_lease(database: Database, task_id: str, counts_as_failure: bool) -> bool:
    """Expire the lease of `task_id` now. Return True if a failure counts against its records."""
    with database.transaction() as cursor:
        failed_batches = fetch_all(
            cursor,
            """
            UPDATE nightchart.batches
            SET expires_at = now(), is_scoring = is_scoring AND %(counts_as_failure)s
            WHERE task = %(task)s AND ended_at IS NULL;

            -- A tick may have released the lease already, and Celery reports a time limit twice.
            SELECT is_scoring FROM nightchart.batches
            WHERE task = %(task)s AND (ended_at IS NULL OR is_lost)
            """,
            counts_as_failure=counts_as_failure,
            task=task_id,
        )
    release_expired_leases(database)
    return any(batch.is_scoring for batch in failed_batches) and counts_as_failure


def release_expired_leases(database: Database) -> None:
    """Requeue the records of expired batches, or quarantine those that failed repeatedly."""
    with database.transaction() as cursor:
        expired_batches = fetch_all(
            cursor,
            """
            SELECT id FROM nightchart.batches
            WHERE ended_at IS NULL
              AND (expires_at <= now()
                   -- Postgres restarted after the claim, or its clock moved backward.
                   OR claimed_at < pg_postmaster_start_time() AND pg_postmaster_start_time() < now()
                   OR claimed_at > now() + interval '1 minute')
            """,
        )
        if not expired_batches:
            return
        cursor.execute(
            """
            WITH lost AS (
                UPDATE nightchart.batches SET ended_at = now(), is_lost = true
                WHERE id = ANY(ARRAY(  -- The tick must not block on a hung worker's lock.
                    SELECT id FROM nightchart.batches WHERE id = ANY(%(ids)s) AND ended_at IS NULL
                    FOR UPDATE SKIP LOCKED
                ))
                RETURNING id, model_version,
                    is_scoring AND claimed_at > pg_postmaster_start_time() AS is_failure
            ), records AS (
                SELECT ledger.id, lost.model_version, failures + is_failure::int AS failures,
                       -- The first failure occurs in a shared batch, so it is not isolated.
                       is_failure AND failures >= %(max_failures)s AS is_exhausted
                FROM nightchart.ledger JOIN lost ON lost.id = lease WHERE priority IS NOT NULL
            )
            UPDATE nightchart.ledger
            SET lease = NULL, failures = records.failures, failed_model = records.model_version,
                state = CASE WHEN is_exhausted THEN 'quarantined' ELSE state END,
                reason = CASE WHEN is_exhausted THEN 'failed_repeatedly' ELSE reason END,
                priority = CASE WHEN is_exhausted THEN NULL ELSE priority END,
                result_batch = CASE WHEN is_exhausted THEN NULL ELSE result_batch END
            FROM records WHERE ledger.id = records.id
            """,
            {"ids": [batch.id for batch in expired_batches], "max_failures": MAX_ISOLATED_FAILURES},
        )
