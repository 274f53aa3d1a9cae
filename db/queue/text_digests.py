"""Maintain the text digests that keep verdicts and corrections valid across a change of form.

Only reports that have one are read, and only when their content hash has no digest yet.
"""

from itertools import batched

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all
from db.source.reader import Source
from db.source.text_identity import (
    KEYS_PER_READ,
    compute_body_digest,
    matches_content_hash,
    read_versions,
)

# The id of each row that is bound to a text is in the column of its table.
_BOUND_ROWS_SQL = """(
    SELECT id AS verdict_id, NULL::bigint AS correction_id, record_id, patient_id, content_hashes
    FROM nightchart.verdicts
    UNION ALL SELECT NULL, id, record_id, patient_id, content_hashes FROM nightchart.corrections
) AS bound_rows"""


def collect_text_digests(cursor: Cursor, source: Source) -> None:
    """Create the table `digests_<pool>`, of the verdicts and corrections of undigested records.

    `has_same_body` is true if one was given on the present body. It binds one that has no
    digest, or whose digest is of a text that another `format` extracted.
    """
    pool = source.record_type.name
    records = fetch_all(
        cursor,
        f"""
        WITH reviewed AS MATERIALIZED (
            SELECT id, instrument, key, state, content_hash, digested_hash FROM nightchart.ledger
            WHERE pool = %(pool)s AND id IN (SELECT record_id FROM {_BOUND_ROWS_SQL})
        )
        SELECT id, instrument, key FROM reviewed
        WHERE state NOT IN ('withdrawn', 'skipped') AND digested_hash IS DISTINCT FROM content_hash
        UNION  -- Join by key, because a superseded record may get its key back.
        SELECT reviewed.id, instrument, key
        FROM reviewed JOIN changes_{pool} USING (instrument, key) WHERE reason IS NULL
        """,
        pool=pool,
    )
    rows = []
    for batch in batched(records, KEYS_PER_READ, strict=False):
        versions = read_versions(source, [(record.instrument, record.key) for record in batch])
        final_versions = {
            record.id: (version, compute_body_digest(source, version.body))
            for record in batch
            if (version := versions.get((record.instrument, record.key)))
            and not version.skip_reason
        }
        query = f"SELECT * FROM {_BOUND_ROWS_SQL} WHERE record_id = ANY(%(ids)s::bigint[])"
        for row in fetch_all(cursor, query, ids=list(final_versions)):
            version, digest = final_versions[row.record_id]
            has_same_body = version.content_hash in row.content_hashes or matches_content_hash(
                source, version, row.patient_id, row.content_hashes
            )
            row_ids = row.verdict_id, row.correction_id, row.record_id
            rows.append((*row_ids, version.content_hash, digest, has_same_body))
    column_types = dict.fromkeys(["verdict_id", "correction_id", "record_id"], "int8")
    column_types |= {"content_hash": "text", "text_digest": "text", "has_same_body": "bool"}
    copy_to_temporary_table(cursor, f"digests_{pool}", column_types, rows)


def apply_text_digests(cursor: Cursor, pool: str) -> None:
    cursor.execute(f"""
        UPDATE nightchart.ledger
        SET text_digest = digests.text_digest, digested_hash = digests.content_hash
        FROM digests_{pool} AS digests WHERE ledger.id = record_id AND NOT is_superseded;

        UPDATE nightchart.verdicts SET text_digest = digests.text_digest
        FROM digests_{pool} AS digests
        WHERE verdicts.id = verdict_id AND has_same_body
          AND verdicts.text_digest IS DISTINCT FROM digests.text_digest;

        UPDATE nightchart.corrections SET text_digest = digests.text_digest
        FROM digests_{pool} AS digests
        WHERE corrections.id = correction_id AND has_same_body
          AND corrections.text_digest IS DISTINCT FROM digests.text_digest
    """)
