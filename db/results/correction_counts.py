"""Count the extracted facts of the reports that physicians opened, and their corrections."""

from db.connection import Cursor, fetch_all
from nightchart.reports.evaluation.extraction_errors import FactCounts

# The findings of one symptom are one fact, and so are the repeated mentions of one score.
# Earlier accesses are excluded, since physicians may then have had no way to correct a fact.
_QUERY = """
    WITH opened AS MATERIALIZED (
        SELECT l.id AS record_id, p.scores, p.diagnoses, p.symptoms
        FROM nightchart.ledger l
        JOIN nightchart.predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
        WHERE l.pool = 'reports' AND l.state IN ('scored', 'needs_review', 'extracted')
          AND p.diagnoses IS NOT NULL AND l.id IN (
            SELECT unnest(record_ids) FROM nightchart.accesses
            WHERE action = 'report' AND accessed_at >= (
                SELECT date_trunc('day', min(given_at)) FROM nightchart.corrections
            )
            UNION SELECT record_id FROM nightchart.current_corrections
        )
    )
    SELECT fact, count(*) AS report_count, sum(fact_count)::int8 AS extracted_count,
           sum(changed)::int8 AS changed_count, sum(removed)::int8 AS removed_count,
           sum(added)::int8 AS added_count
    FROM opened, LATERAL (
        SELECT 'score', count(DISTINCT score) FROM json_to_recordset(scores) AS score (
            measure text, value float, instrument text, informant text, is_current bool,
            is_valid bool, tested_on text
        )
        UNION ALL SELECT 'diagnosis', json_array_length(diagnoses)
        UNION ALL SELECT 'symptom', count(DISTINCT symptom)
        FROM json_to_recordset(symptoms) AS finding (symptom text)
    ) AS extracted (fact, fact_count), LATERAL (
        SELECT count(*) FILTER (WHERE action = 'change') AS changed,
               count(*) FILTER (WHERE action = 'remove') AS removed,
               count(*) FILTER (WHERE action = 'add') AS added
        FROM nightchart.current_corrections c
        WHERE c.record_id = opened.record_id AND c.fact = extracted.fact
    ) AS corrected
    GROUP BY fact ORDER BY fact
"""


def count_corrected_facts(cursor: Cursor) -> dict[str, FactCounts]:
    """Return the counts by kind of fact, or {} if no correction was ever made."""
    return {fact: FactCounts(*counts) for fact, *counts in fetch_all(cursor, _QUERY)}
