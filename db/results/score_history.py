"""Count the scores of results that are no longer current, which a FHIR server may still store."""

from db.connection import Cursor

# For each result: record_id, measure, score_count and scored_at.
_COUNTS_SQL = """
    SELECT record_id, counts.*, scored_at FROM nightchart.predictions, LATERAL (
        SELECT measure, count(*) AS score_count
        FROM json_to_recordset(scores) AS score (measure text) GROUP BY measure
    ) AS counts
"""
_SUPERSEDED_COUNTS_SQL = f"""
    {_COUNTS_SQL} WHERE NOT EXISTS (
        SELECT FROM nightchart.ledger WHERE (id, result_batch) = (record_id, batch_id)
    )
"""
# A correction hides extracted scores of the current result too.
_CORRECTED_COUNTS_SQL = f"""
    {_COUNTS_SQL} WHERE (batch_id, record_id) IN (
        SELECT result_batch, id FROM nightchart.ledger
        WHERE id IN (SELECT record_id FROM nightchart.corrections WHERE fact = 'score')
    )
"""

# For each record: the measure of each score that a physician ever entered, by correction id.
CORRECTED_MEASURES_SQL = """
    SELECT record_id, json_object_agg(id, replacement->>'measure' ORDER BY id) AS corrected_measures
    FROM nightchart.corrections WHERE fact = 'score' AND replacement IS NOT NULL GROUP BY record_id
"""

# For each record: the highest count of each measure in any such result, as a JSON object.
EARLIER_COUNTS_SQL = f"""
    SELECT record_id, json_object_agg(measure, score_count) AS earlier_score_counts FROM (
        SELECT record_id, measure, max(score_count) AS score_count FROM (
            SELECT record_id, measure, score_count
            FROM ({_SUPERSEDED_COUNTS_SQL} UNION ALL {_CORRECTED_COUNTS_SQL}) AS superseded
            UNION ALL TABLE nightchart.purged_score_counts
        ) AS counts GROUP BY record_id, measure
    ) AS highest GROUP BY record_id
"""


def archive_score_counts(cursor: Cursor, older_than_days: int) -> None:
    """Copy the counts of results older than `older_than_days` to their table, ahead of a purge."""
    cursor.execute(
        f"""
        INSERT INTO nightchart.purged_score_counts AS old
        SELECT record_id, measure, max(score_count) FROM ({_SUPERSEDED_COUNTS_SQL}) AS superseded
        WHERE scored_at < now() - %s * interval '1 day' GROUP BY record_id, measure
        ON CONFLICT (record_id, measure) DO UPDATE SET score_count = excluded.score_count
        WHERE old.score_count < excluded.score_count
        """,
        [older_than_days],
    )
