"""Classify and apply each change of a key's patient id: a merge, a misfiling or a reused key.

A key whose text was replaced together with its patient is reused, and gets a new ledger row. Any
other record has moved. Its move is a merge if the former patient has no active record left and all
their moved records have one destination, and otherwise a misfiling.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from typing import Any

from db.connection import Cursor, fetch_all, fetch_one
from db.queue.discovery import DiffCounts
from db.queue.record_metadata import AGE_YEARS_SQL
from db.record_type import RecordType
from db.source.reader import Source
from db.source.text_identity import (
    KEYS_PER_READ,
    SourceVersion,
    matches_content_hash,
    read_versions,
)
from nightchart.text.normalization import normalize_cell

# An edited report is the same record if it retains this share of its last result's passages.
MIN_RETAINED_PASSAGE_RATIO = 2 / 3
# A result's distinct passages, or NULL. Without a model there is no evidence, so facts count too.
_PASSAGES_SQL = """(
    SELECT array_agg(DISTINCT passage) FROM (
        SELECT entry->>'sentence' FROM json_array_elements(evidence) AS entry
        UNION ALL SELECT entry->>'quote' FROM json_array_elements(symptoms) AS entry
        UNION ALL SELECT entry->>'quote' FROM json_array_elements(scores) AS entry
    ) AS quoted (passage)
)"""


def classify_patient_changes(cursor: Cursor, source: Source) -> None:
    """Create the table `moves_<pool>` of the records in `changes_<pool>` with another patient."""
    pool = source.record_type.name
    cursor.execute(f"""
        CREATE TEMP TABLE moves_{pool} ON COMMIT DROP AS
        WITH reidentified AS (  -- The ledger has no patient, as while two rows of a key conflict.
            SELECT id FROM changes_{pool} AS changes JOIN nightchart.ledger USING (id)
            WHERE btrim(changes.patient_id) <> '' AND was_judged
              AND coalesce(btrim(ledger.patient_id), '') = ''
        ), last_results AS (
            SELECT DISTINCT ON (record_id) record_id AS id, patient_id
            FROM {source.record_type.result_table}
            WHERE EXISTS (TABLE reidentified) AND record_id IN (TABLE reidentified)
              AND btrim(patient_id) <> ''
            ORDER BY record_id, batch_id DESC
        )
        SELECT id, ledger.instrument, ledger.key, former_patient_id,
               changes.patient_id COLLATE "default" AS patient_id, ledger.content_hash,
               coalesce(
                   lower(ledger.sex) <> lower(nullif(btrim(changes.sex), '') COLLATE "default")
                   OR abs(ledger.age_years - {AGE_YEARS_SQL}) > 1, false
               ) AS is_other_person,
               -- The default, for a record whose text has nothing to be compared with.
               coalesce(
                   was_listed AND date_part('epoch', ledger.authored_at) = changes.authored, false
               ) AS is_same_record,
               -- A retraction may blank the text.
               was_listed AND is_withdrawn AS is_retraction
        FROM changes_{pool} AS changes JOIN nightchart.ledger USING (id)
        LEFT JOIN last_results USING (id),
        LATERAL coalesce(last_results.patient_id, ledger.patient_id) AS former_patient_id
        WHERE btrim(former_patient_id) <> '' AND btrim(changes.patient_id) <> ''
          AND changes.patient_id <> former_patient_id COLLATE "C"
    """)
    if not cursor.rowcount:
        return
    _collect_stored_versions(cursor, source.record_type)
    record_ids = [row.id for row in fetch_all(cursor, f"SELECT id FROM moves_{pool} ORDER BY id")]
    for batch_ids in batched(record_ids, KEYS_PER_READ, strict=False):
        _compare_texts(cursor, source, list(batch_ids))
    cursor.execute(f"""
        UPDATE moves_{pool} SET is_same_record = true
        WHERE is_retraction OR (former_patient_id, patient_id) IN (
            SELECT former_patient_id, patient_id FROM nightchart.patient_merges
            UNION SELECT former_patient_id, patient_id FROM moves_{pool} WHERE is_same_record
        )
    """)


def apply_patient_changes(cursor: Cursor, pool: str, run_id: int, counts: DiffCounts) -> DiffCounts:
    """Withdraw the former record of each reused key, and detach its row of `changes_<pool>`.

    If a key returns to the patient of a superseded record, as when a faulty join is repaired, that
    record gets the key back. Call this before `discovery.update_records`. Returns the corrected
    `counts`, in which a reused key is one withdrawn record and one new record.
    """
    if not counts.row_count:
        return counts
    row = fetch_one(
        cursor,
        f"""
        -- `update_records` does not change the patient of a withdrawn record.
        UPDATE nightchart.ledger SET patient_id = moves.patient_id FROM moves_{pool} AS moves
        WHERE ledger.id = moves.id AND is_same_record;

        CREATE TEMP TABLE reused_{pool} ON COMMIT DROP AS
        SELECT changes.*, former_patient_id
        FROM changes_{pool} AS changes JOIN moves_{pool} USING (id) WHERE NOT is_same_record;

        UPDATE nightchart.ledger
        SET is_superseded = true, state = 'withdrawn', reason = NULL, content_hash = NULL,
            priority = NULL, lease = NULL, failures = 0, result_batch = NULL,
            patient_id = former_patient_id,
            changed_in = CASE WHEN had_stake THEN %(run_id)s ELSE changed_in END,
            loss = CASE WHEN had_stake THEN 'other_patient' ELSE ledger.loss END
        FROM reused_{pool} AS reused WHERE ledger.id = reused.id;

        UPDATE differences_{pool} SET id = NULL WHERE id IN (SELECT id FROM reused_{pool});

        WITH returned AS (
            UPDATE differences_{pool} AS changes
            SET id = former.id, had_stake = false, loss = NULL, has_new_details = true
            FROM nightchart.ledger AS former
            WHERE former.pool = %(pool)s AND former.is_superseded AND changes.id IS NULL
              AND (former.instrument, former.key) = (changes.instrument, changes.key)
              AND changes.patient_id COLLATE "default" IN (
                  SELECT former.patient_id UNION ALL
                  SELECT patient_id FROM nightchart.patient_merges
                  WHERE former_patient_id = former.patient_id
              )
            RETURNING changes.id, changes.reason
        ), reinstated AS (
            UPDATE nightchart.ledger SET is_superseded = false
            WHERE id IN (SELECT id FROM returned)
        )
        SELECT count(*) FILTER (WHERE was_known AND NOT is_withdrawn) AS replaced_count,
               count(*) FILTER (WHERE reason IS NULL)
                   - (SELECT count(*) FROM returned WHERE reason IS NULL) AS enqueued_count,
               (SELECT count(*) FROM returned) AS returned_count
        FROM reused_{pool}
        """,
        pool=pool,
        run_id=run_id,
    )
    return replace(
        counts,
        new_count=counts.new_count + row.replaced_count,
        changed_count=counts.changed_count - row.replaced_count,
        withdrawn_count=counts.withdrawn_count + row.replaced_count,
        enqueued_count=counts.enqueued_count + row.enqueued_count,
        metadata_change_count=counts.metadata_change_count + row.returned_count,
    )


def record_merges(cursor: Cursor, pools: Sequence[str]) -> None:
    """Store the merges among the moves of `pools`, after their changes have been applied.

    Only `pools` are searched for a patient's remaining records, since any other may be outdated.
    """
    if not pools:
        return
    moves_sql = " UNION ALL ".join(f"TABLE moves_{pool}" for pool in pools)
    cursor.execute(
        f"""
        WITH moves AS (
            SELECT * FROM ({moves_sql}) AS all_moves WHERE is_same_record
        ), merges AS (
            SELECT former_patient_id, min(patient_id) AS patient_id FROM moves
            GROUP BY former_patient_id
            HAVING min(patient_id) = max(patient_id) AND NOT bool_or(is_other_person)
               AND NOT EXISTS (
                   SELECT FROM nightchart.ledger
                   WHERE ledger.patient_id COLLATE "C" = former_patient_id
                     AND state <> 'withdrawn' AND pool = ANY(%(pools)s)
               )
        ), marked AS (
            UPDATE nightchart.ledger SET loss = 'merged'
            WHERE loss = 'other_patient'
              AND id = ANY(ARRAY(SELECT id FROM moves JOIN merges USING (former_patient_id)))
        ), queued AS (  -- A record that moved in an earlier run regains verdicts and corrections.
            INSERT INTO nightchart.search_queue
            SELECT id FROM merges, LATERAL (
                SELECT id FROM nightchart.ledger
                WHERE ledger.patient_id COLLATE "C" = merges.patient_id OFFSET 0
            ) AS records
        )
        INSERT INTO nightchart.patient_merges (former_patient_id, patient_id)
        TABLE merges UNION
        SELECT earlier.former_patient_id, merges.patient_id
        FROM nightchart.patient_merges AS earlier
        JOIN merges ON merges.former_patient_id = earlier.patient_id
        WHERE earlier.former_patient_id <> merges.patient_id
        ON CONFLICT DO NOTHING
        """,
        {"pools": list(pools)},
    )


def _collect_stored_versions(cursor: Cursor, record_type: RecordType) -> None:
    """Create the table `versions_<pool>` of the content hashes and passages of moved records."""
    pool = record_type.name
    has_evidence = "evidence" in record_type.result_class.__struct_fields__
    cursor.execute(f"""
        CREATE TEMP TABLE versions_{pool} ON COMMIT DROP AS
        SELECT record_id, batch_id, patient_id, content_hash,
               {_PASSAGES_SQL if has_evidence else "NULL::text[]"} AS passages
        FROM {record_type.result_table} WHERE record_id IN (SELECT id FROM moves_{pool})
        UNION ALL
        SELECT record_id, result_batch, patient_id, content_hash, NULL
        FROM nightchart.first_results WHERE record_id IN (SELECT id FROM moves_{pool})
        UNION ALL
        SELECT id, NULL, former_patient_id, content_hash, NULL FROM moves_{pool}
        WHERE content_hash IS NOT NULL;
        CREATE INDEX ON versions_{pool} (record_id);
        CREATE INDEX ON moves_{pool} (id)
    """)


def _compare_texts(cursor: Cursor, source: Source, record_ids: list[int]) -> None:
    """Set `is_same_record` for each of `record_ids` that has a stored text to compare with."""
    pool = source.record_type.name
    query = f"""
        SELECT id, instrument, key, (
            SELECT json_agg(DISTINCT jsonb_build_array(patient_id, content_hash))
            FROM versions_{pool} WHERE record_id = moves.id
        ) AS stored_versions, (
            SELECT passages FROM versions_{pool} WHERE record_id = moves.id AND passages IS NOT NULL
            ORDER BY batch_id DESC LIMIT 1
        ) AS passages
        FROM moves_{pool} AS moves WHERE id = ANY(%(ids)s::bigint[])
    """
    moves = fetch_all(cursor, query, ids=record_ids)
    versions = read_versions(source, [(move.instrument, move.key) for move in moves])
    outcomes = [
        _is_same_text(source, version, move)
        if (version := versions.get((move.instrument, move.key)))
        else None
        for move in moves
    ]
    cursor.execute(
        f"""
        UPDATE moves_{pool} AS moves SET is_same_record = is_same_text
        FROM unnest(%s::bigint[], %s::boolean[]) AS compared (id, is_same_text)
        WHERE moves.id = compared.id AND is_same_text IS NOT NULL
        """,
        [[move.id for move in moves], outcomes],
    )


def _is_same_text(source: Source, version: SourceVersion, move: Any) -> bool | None:
    """Return whether `version` is a stored text of `move` or an edit of one. None is unknown."""
    if any(
        matches_content_hash(source, version, patient_id, [content_hash])
        for patient_id, content_hash in move.stored_versions or []
    ):
        return True
    if not move.passages or not isinstance(text := source.try_extract_text(version.body), str):
        return None
    normalized_text = normalize_cell(text)
    retained_count = sum(normalize_cell(passage) in normalized_text for passage in move.passages)
    return retained_count >= MIN_RETAINED_PASSAGE_RATIO * len(move.passages)
