"""Commit a batch's results, fenced by its lease."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, convert
from msgspec.structs import astuple

from db.binary_copy import copy_rows
from db.connection import Database, fetch_all, fetch_one
from db.queue.leases import LeasedBatch
from db.record_type import RecordType
from db.source.reader import SourceRecord
from db.source.relation import RecordKey


def commit_batch(
    database: Database,
    record_type: RecordType,
    batch: LeasedBatch,
    records: Mapping[RecordKey, SourceRecord],
    results: Sequence[Struct],
    read_seconds: float,
    score_seconds: float,
) -> int:
    """Store `results` for the `records` that `batch` still leases, and return their count.

    A claimed record that is missing from `records` is deferred to the next discovery. If it was
    being rescored, it retains its result until then, because the source may be mid-reload.
    """
    table = record_type.result_table
    columns = ["batch_id", "record_id", "patient_id", "content_hash", "model_version"]
    rows = (
        (
            batch.id,
            batch.record_ids[key],
            patient_id,
            content_hash,
            batch.model_version,
            *astuple(result),
        )
        for (key, (patient_id, content_hash, _)), result in zip(
            records.items(), results, strict=True
        )
    )
    with database.transaction(batch.transaction_timeout_seconds) as cursor:
        # COPY before locking any row: no timeout can abort a COPY whose client has hung.
        copy_rows(cursor, table, [*columns, *record_type.result_class.__struct_fields__], rows)
        row = fetch_one(
            cursor,
            f"""
            WITH held AS MATERIALIZED (
                SELECT id FROM nightchart.batches WHERE id = %(batch)s AND ended_at IS NULL
                FOR UPDATE
            ), finished AS (
                UPDATE nightchart.ledger
                SET state = result.state, reason = result.reason, patient_id = result.patient_id,
                    content_hash = result.content_hash, result_batch = result.batch_id,
                    was_judged = was_judged OR result.state <> 'skipped',
                    priority = NULL, lease = NULL, failures = 0
                FROM {table} AS result
                WHERE batch_id = %(batch)s AND id = record_id AND id = ANY(%(ids)s::bigint[])
                  AND lease = (SELECT id FROM held)
                RETURNING id
            ), deferred AS (
                UPDATE nightchart.ledger
                SET reason = CASE state WHEN 'pending' THEN 'source_changed' ELSE reason END,
                    content_hash = NULL, priority = NULL, lease = NULL, failures = 0
                WHERE id = ANY(%(unread)s::bigint[]) AND lease = (SELECT id FROM held)
            ), search_queue AS (
                INSERT INTO nightchart.search_queue SELECT id FROM finished WHERE %(has_patients)s
            ), overtaken AS (
                DELETE FROM {table}
                WHERE batch_id = %(batch)s AND record_id NOT IN (SELECT id FROM finished)
            )
            UPDATE nightchart.batches
            SET ended_at = clock_timestamp(), finished = (SELECT count(*) FROM finished),
                read_seconds = %(read_seconds)s, score_seconds = %(score_seconds)s,
                commit_seconds = date_part('epoch', clock_timestamp() - now())
            WHERE id = (SELECT id FROM held)
            RETURNING finished
            """,
            batch=batch.id,
            has_patients=record_type.has_patients,
            ids=[batch.record_ids[key] for key in records],
            unread=[record_id for key, record_id in batch.record_ids.items() if key not in records],
            read_seconds=read_seconds,
            score_seconds=score_seconds,
        )
    return int(row[0]) if row else 0


def load_cached_results(
    database: Database, record_type: RecordType, batch: LeasedBatch, hashes: list[str]
) -> dict[str, Struct]:
    """Return the stored results for `hashes` that have the batch's model version and revision."""
    with database.transaction(read_only=True) as cursor:
        rows = fetch_all(
            cursor,
            f"""
            SELECT hash, cached.* FROM unnest(%(hashes)s::text[]) AS hash, LATERAL (
                SELECT {", ".join(record_type.result_class.__struct_fields__)}
                FROM {record_type.result_table}
                WHERE content_hash = hash AND model_version = %(model_version)s
                  AND (SELECT reading_revision FROM nightchart.batches WHERE id = batch_id)
                      = %(revision)s
                LIMIT 1
            ) AS cached
            """,
            hashes=hashes,
            model_version=batch.model_version,
            revision=batch.reading_revision,
        )
    return {row.hash: convert(row._asdict(), record_type.result_class) for row in rows}
