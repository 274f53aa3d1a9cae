"""Queue the patients whose flags are outdated, and claim them in batches.

A trigger on the ledger queues the patient of each changed record. This module adds the changes
that the ledger does not see: those of the coded diagnoses and of the parameters.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from msgspec import Struct, convert
from msgspec.json import encode

from db.connection import Cursor, fetch_all, fetch_one
from nightchart.reports.consistency.patient_records import FlagThresholds

# A record without a patient id is queued by its own id.
_ENQUEUE_SQL = """
    INSERT INTO nightchart.flag_queue
    SELECT DISTINCT CASE WHEN btrim(patient_id) <> '' THEN patient_id END,
           CASE WHEN btrim(patient_id) <> '' THEN NULL ELSE id END
    FROM nightchart.ledger WHERE pool <> 'items' AND result_batch IS NOT NULL
"""


class FlagParameters(Struct, frozen=True):
    """The inputs of the flags besides a patient's records."""

    revision: str
    thresholds: FlagThresholds


def load_diagnoses_scan(cursor: Cursor, scan: TextIO, diagnoses_by_code: Mapping[str, str]) -> None:
    """Copy `scan` into the temporary table `scan_diagnoses`, with each code's diagnosis id."""
    cursor.execute("""
        CREATE TEMP TABLE scan_codes (patient_id text COLLATE "C", code text, epoch float)
        ON COMMIT DROP
    """)
    cursor.copy_expert("COPY scan_codes FROM STDIN", scan, size=2**18)
    cursor.execute(
        """
        CREATE TEMP TABLE scan_diagnoses ON COMMIT DROP AS
        SELECT patient_id, diagnosis, to_timestamp(max(epoch)) AS diagnosed_at
        FROM scan_codes JOIN unnest(%s::text[], %s::text[]) AS known (code, diagnosis) USING (code)
        GROUP BY patient_id, diagnosis, epoch IS NULL;
        ANALYZE scan_diagnoses (diagnosis)
        """,
        [list(diagnoses_by_code), list(diagnoses_by_code.values())],
    )


def apply_diagnoses_scan(cursor: Cursor) -> None:
    """Store `scan_diagnoses` for the ledger's patients, and queue those whose diagnoses differ."""
    cursor.execute("""
        CREATE TEMP TABLE changed_diagnoses ON COMMIT DROP AS
        SELECT patient_id, diagnosis, diagnosed_at, bool_and(is_listed) AS is_listed FROM (
            SELECT *, true AS is_listed FROM scan_diagnoses WHERE patient_id IN (
                SELECT patient_id COLLATE "C" FROM nightchart.ledger
                WHERE state <> 'withdrawn' AND patient_id IS NOT NULL
            )
            UNION ALL SELECT *, false FROM nightchart.coded_diagnoses
        ) AS both_sides
        GROUP BY patient_id, diagnosis, diagnosed_at HAVING count(*) = 1;

        DELETE FROM nightchart.coded_diagnoses AS old USING changed_diagnoses AS changed
        WHERE (old.patient_id, old.diagnosis) = (changed.patient_id, changed.diagnosis)
          AND old.diagnosed_at IS NOT DISTINCT FROM changed.diagnosed_at;
        INSERT INTO nightchart.coded_diagnoses
        SELECT patient_id, diagnosis, diagnosed_at FROM changed_diagnoses WHERE is_listed;
        INSERT INTO nightchart.flag_queue SELECT DISTINCT patient_id FROM changed_diagnoses
    """)


def clear_diagnoses(cursor: Cursor) -> None:
    """Delete the stored diagnoses, and queue their patients."""
    cursor.execute("""
        WITH deleted AS (DELETE FROM nightchart.coded_diagnoses RETURNING patient_id)
        INSERT INTO nightchart.flag_queue SELECT DISTINCT patient_id FROM deleted
    """)


def enqueue_record_patients(cursor: Cursor, record_ids: list[int]) -> None:
    """Queue the patients of those of `record_ids` that have a result."""
    cursor.execute(f"{_ENQUEUE_SQL} AND id = ANY(%s::bigint[])", [record_ids])


def pin_parameters(cursor: Cursor, parameters: FlagParameters, warnings: Sequence[str]) -> None:
    """Store `parameters`, and queue every patient if they differ from the stored ones."""
    cursor.execute(
        f"""
        {_ENQUEUE_SQL} AND NOT EXISTS (
            SELECT FROM nightchart.flag_parameters WHERE parameters = %(parameters)s
        );

        INSERT INTO nightchart.flag_parameters VALUES (true, %(parameters)s, %(warnings)s)
        ON CONFLICT (is_singleton) DO UPDATE
        SET parameters = excluded.parameters, source_warnings = excluded.source_warnings
        """,
        {"parameters": encode(parameters).decode(), "warnings": list(warnings)},
    )


def load_parameters(cursor: Cursor, revision: str) -> FlagParameters | None:
    """Return the pinned parameters, or None unless they are those of the rules' `revision`."""
    query = """
        SELECT parameters FROM nightchart.flag_parameters
        WHERE parameters->>'revision' = %(revision)s
    """
    row = fetch_one(cursor, query, revision=revision)
    return convert(row.parameters, FlagParameters) if row else None


def list_warnings(cursor: Cursor) -> list[str]:
    """Return the last discovery's warnings on the coded diagnoses, and one for failed patients."""
    query = """
        SELECT (SELECT count(failed_in) FROM nightchart.flag_queue) AS failed_count,
               coalesce((SELECT source_warnings FROM nightchart.flag_parameters), '{}') AS warnings
    """
    failed_count, warnings = fetch_one(cursor, query)
    failure_warning = (
        f"Patients whose flags could not be updated: {failed_count:,}. They keep their earlier "
        "flags, and each run tries again. The log of `run` or the scheduler has their ledger ids."
    )
    return [*warnings, failure_warning] if failed_count else list(warnings)


def has_queued_patients(cursor: Cursor, run_id: int) -> bool:
    """Return whether any patient is queued who has not already failed in run `run_id`."""
    query = "SELECT FROM nightchart.flag_queue WHERE failed_in IS DISTINCT FROM %(run)s LIMIT 1"
    return bool(fetch_all(cursor, query, run=run_id))


def lock_flags(cursor: Cursor) -> None:
    """Serialize the writers of flags, so that older facts never overwrite newer ones or a purge."""
    cursor.execute("SELECT pg_advisory_xact_lock(hashtext('nightchart flags'))")


def try_lock_flags(cursor: Cursor) -> bool:
    """Take the lock of `lock_flags`, or return False if another transaction holds it."""
    query = "SELECT pg_try_advisory_xact_lock(hashtext('nightchart flags')) AS is_locked"
    return bool(fetch_one(cursor, query).is_locked)


def claim_patients(cursor: Cursor, run_id: int, limit: int) -> list[Any]:
    """Move up to `limit` patients from the queue to the temporary table `flag_batch`.

    Returns their records that have a result, as (patient_index, pool, id), ordered by patient.
    A rollback returns the patients to the queue. A change that commits after this call has a queue
    entry of its own.
    """
    cursor.execute(
        """
        CREATE TEMP TABLE flag_batch ON COMMIT DROP AS
        SELECT row_number() OVER () AS patient_index, * FROM (
            SELECT DISTINCT * FROM (
                SELECT patient_id, record_id FROM nightchart.flag_queue
                WHERE failed_in IS DISTINCT FROM %(run)s
                ORDER BY patient_id, record_id LIMIT %(limit)s
            ) AS head
        ) AS patients;

        -- Force index scans: these tables have no statistics on patient ids, or stale ones.
        SET LOCAL enable_seqscan = off;
        DELETE FROM nightchart.flag_queue
        WHERE patient_id = ANY(ARRAY(SELECT patient_id FROM flag_batch));
        DELETE FROM nightchart.flag_queue WHERE patient_id IS NULL
            AND record_id = ANY(ARRAY(SELECT record_id FROM flag_batch))
        """,
        {"run": run_id, "limit": limit},
    )
    return _list_batch_records(cursor)


def select_record_patient(cursor: Cursor, record_id: int) -> list[Any]:
    """Like `claim_patients`, for the patient of `record_id`. The queue is not changed."""
    cursor.execute(
        """
        SET LOCAL enable_seqscan = off;
        CREATE TEMP TABLE flag_batch ON COMMIT DROP AS
        SELECT 1 AS patient_index,
               CASE WHEN btrim(patient_id) <> '' THEN patient_id END COLLATE "C" AS patient_id,
               CASE WHEN btrim(patient_id) <> '' THEN NULL ELSE id END AS record_id
        FROM nightchart.ledger WHERE id = %s
        """,
        [record_id],
    )
    return _list_batch_records(cursor)


def _list_batch_records(cursor: Cursor) -> list[Any]:
    query = """
        SELECT patient_index, pool, id FROM flag_batch AS batch, LATERAL (
            SELECT pool, id, result_batch FROM nightchart.ledger
            WHERE patient_id COLLATE "C" = batch.patient_id
            UNION ALL
            SELECT pool, id, result_batch FROM nightchart.ledger
            WHERE id = batch.record_id AND coalesce(btrim(patient_id), '') = '' OFFSET 0
        ) AS records
        WHERE result_batch IS NOT NULL ORDER BY patient_index, id
    """
    return fetch_all(cursor, query)


def requeue_failed_patients(cursor: Cursor, run_id: int, patient_indices: Sequence[int]) -> None:
    """Move these patients of `flag_batch` back to the queue, for the run after `run_id`."""
    cursor.execute(
        """
        WITH failed AS (DELETE FROM flag_batch WHERE patient_index = ANY(%s) RETURNING *)
        INSERT INTO nightchart.flag_queue SELECT patient_id, record_id, %s FROM failed
        """,
        [list(patient_indices), run_id],
    )
