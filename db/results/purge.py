"""Delete a patient's results, or old history."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from config.settings import Settings
from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, hash_patient_id
from db.queue import flag_queue, ledger, runs, stale_keys
from db.queue.discovery import has_listed_records
from db.queue.source_positions import record_source_position
from db.record_type import RecordType
from db.results import comparisons, first_results, score_history
from db.source.reader import Source, open_source
from db.worklist.search.update import lock_search_index, requeue_records
from nightchart.errors import NightchartError

# Statements contain digests of patient ids, because Postgres may log statement text.
_CONDITIONS_BY_SUFFIX = {
    "patient_id": "sha256(textsend({})) = ANY(%(digests)s)",
    "record_id": "{} = ANY(%(record_ids)s::bigint[])",
}
_PATIENT_CONDITION = _CONDITIONS_BY_SUFFIX["patient_id"].format("patient_id")


class PurgeSummary(NamedTuple):
    result_count: int
    has_successor: bool  # The id was merged into another one, whose data was not deleted.


def purge_patient(
    settings: Settings, cursor: Cursor, record_types: Iterable[RecordType], patient_id: str
) -> PurgeSummary:
    """Delete everything that is stored about `patient_id` and the ids that were merged into it.

    This includes a report's earlier results under another patient id, since they quote this
    patient too. Raises NightchartError if the source still lists the patient.
    """
    record_types = [record_type for record_type in record_types if record_type.has_patients]
    runs.lock_discovery(cursor)  # A running discovery or comparison could reinsert the patient.
    comparisons.lock_comparisons(cursor)
    with ExitStack() as stack:
        sources = [
            stack.enter_context(open_source(settings, record_type)) for record_type in record_types
        ]
        sources = [
            source
            for source in sources
            if source.relation or has_listed_records(cursor, source.record_type.name)
        ]
        record_ids, other_ids = _find_retracted_records(cursor, sources, patient_id)
        other_ids |= _find_former_ids(cursor, [patient_id, *other_ids])
        # An id that is still in use is another patient's: the report was misfiled under it.
        patient_ids = {patient_id} | {
            other_id
            for other_id in other_ids - {patient_id}
            if not any(any(source.read_patient_keys(other_id).values()) for source in sources)
        }
        for source in sources:  # An older copy of the source would bring the patient back.
            record_source_position(cursor, source.position)
    digests = list(map(hash_patient_id, patient_ids))
    successors = fetch_all(
        cursor,
        f"""
        SELECT 1 FROM nightchart.patient_merges
        WHERE sha256(textsend(former_patient_id)) = ANY(%(digests)s) AND NOT {_PATIENT_CONDITION}
        """,
        digests=digests,
    )
    ledger.lock_ledger(cursor)
    flag_queue.lock_flags(cursor)
    lock_search_index(cursor)
    stale_keys.mark_staged_keys(cursor, _PATIENT_CONDITION, digests=digests)
    deleted_counts = _delete_patient_rows(cursor, digests, record_ids)
    for record_type in record_types:
        stale_keys.forget_stale_keys(cursor, record_type.name)
    if not any(deleted_counts.values()):
        raise NightchartError(
            "Nothing is stored under that patient id, so nothing was deleted. Give it exactly as "
            "the source had it, with any leading zeros, unless it has been purged already."
        )
    # The planner statistics contain sampled report keys.
    cursor.execute("SELECT nightchart.analyze_ledger()")
    result_count = sum(deleted_counts[record_type.result_table] for record_type in record_types)
    return PurgeSummary(result_count, bool(successors))


def _find_retracted_records(
    cursor: Cursor, sources: Sequence[Source], patient_id: str
) -> tuple[list[int], set[str]]:
    """Return the ledger ids and stored patient ids of the source's records of `patient_id`.

    The stored id differs if the source has merged or refiled a record since the last run.
    """
    keys = []
    for source in sources:
        pool, is_active_by_key = source.record_type.name, source.read_patient_keys(patient_id)
        if any(is_active_by_key.values()):
            raise NightchartError(
                "The source still lists this patient, so the next run would score their "
                f"{pool} again. Remove the patient from the source first."
            )
        keys += [(pool, *key) for key in is_active_by_key]
    column_types = dict.fromkeys(["pool", "instrument", "key"], "text")
    copy_to_temporary_table(cursor, "retracted_keys", column_types, keys)
    # The key of a record that the ledger has as deleted was reused, so it is not this patient's.
    query = """
        SELECT id, patient_id FROM nightchart.ledger
        JOIN retracted_keys USING (pool, instrument, key)
        WHERE patient_id IS NOT NULL AND (state <> 'withdrawn' OR content_hash IS NOT NULL)
    """
    rows = fetch_all(cursor, query)
    return [row.id for row in rows], {row.patient_id for row in rows if row.patient_id.strip()}


def _find_former_ids(cursor: Cursor, patient_ids: Sequence[str]) -> set[str]:
    query = f"SELECT former_patient_id FROM nightchart.patient_merges WHERE {_PATIENT_CONDITION}"
    digests = list(map(hash_patient_id, patient_ids))
    return {row.former_patient_id for row in fetch_all(cursor, query, digests=digests)}


def _delete_patient_rows(
    cursor: Cursor, digests: list[bytes], record_ids: list[int]
) -> dict[str, int]:
    """Delete the rows of these patients and records, and return the row count by table.

    Tables are found by the suffixes of their columns, so that a new table cannot be omitted. A
    record that remains under another patient, but loses a row, is queued for flags and indexing.
    """
    deleted_records = fetch_all(
        cursor,
        f"""
        WITH records AS (
            DELETE FROM nightchart.ledger
            WHERE {_PATIENT_CONDITION} OR id = ANY(%(record_ids)s::bigint[])
            RETURNING id, key, pool, is_superseded
        ), shadow_results AS (
            DELETE FROM nightchart.shadow_results
            WHERE key IN (SELECT key FROM records WHERE pool = 'reports' AND NOT is_superseded)
        )
        SELECT id FROM records
        """,
        digests=digests,
        record_ids=record_ids,
    )
    parameters = {"digests": digests, "record_ids": [record.id for record in deleted_records]}
    deleted_counts = {"nightchart.ledger": len(deleted_records)}
    tables_query = """
        SELECT format('nightchart.%%I', relname), json_object_agg(quote_ident(attname), suffix)
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        JOIN unnest(%(suffixes)s) AS suffix ON attname ~ ('(^|_)' || suffix || '$')
        WHERE relnamespace = 'nightchart'::regnamespace AND relkind = 'r' AND relname <> 'ledger'
        GROUP BY relname ORDER BY relname
    """
    affected_ids: set[int] = set()
    for table, columns in fetch_all(cursor, tables_query, suffixes=list(_CONDITIONS_BY_SUFFIX)):
        condition = " OR ".join(
            _CONDITIONS_BY_SUFFIX[suffix].format(column) for column, suffix in columns.items()
        )
        returning_sql = "RETURNING record_id" if "record_id" in columns else ""
        cursor.execute(f"DELETE FROM {table} WHERE {condition} {returning_sql}", parameters)
        deleted_counts[table] = cursor.rowcount
        if returning_sql:
            affected_ids.update(record_id for (record_id,) in cursor.fetchall())
    flag_queue.enqueue_record_patients(cursor, list(affected_ids))
    requeue_records(cursor, list(affected_ids))
    return deleted_counts


def purge_history(cursor: Cursor, record_types: Iterable[RecordType], days: int) -> int:
    """Delete the results older than `days` that are no longer current, and return their count."""
    first_results.archive_first_results(cursor, days)
    score_history.archive_score_counts(cursor, days)
    comparisons.delete_shadow_results(cursor, older_than_days=days)
    deleted_count = 0
    for record_type in record_types:
        cursor.execute(
            f"""
            DELETE FROM {record_type.result_table}
            WHERE scored_at < now() - %s * interval '1 day' AND NOT EXISTS (
                SELECT FROM nightchart.ledger WHERE (id, result_batch) = (record_id, batch_id)
            )
            """,
            [days],
        )
        deleted_count += cursor.rowcount
    return deleted_count
