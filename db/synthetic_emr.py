"""Create and query a synthetic EMR in the default layout, for the demo, tests and benchmarks."""

from collections.abc import Iterable, Sequence
from typing import Any

from psycopg2.extras import execute_values
from psycopg2.sql import SQL, Identifier

from db.connection import Cursor, fetch_all


def create_emr(cursor: Cursor) -> None:
    cursor.execute("""
        CREATE SCHEMA emr;
        CREATE TABLE emr.reports (
            report_id text PRIMARY KEY, patient_id text, text text, status text DEFAULT 'final',
            authored_at timestamptz, label text, suggested_label text, age_years int, sex text,
            department text, physician text
        );
        CREATE TABLE emr.questionnaire_items (
            instrument text, item_id text, text text, PRIMARY KEY (instrument, item_id)
        )
    """)


def create_answers_table(cursor: Cursor) -> None:
    cursor.execute("""
        CREATE TABLE emr.questionnaire_answers (
            response_id text, patient_id text, instrument text, item_id text, value text,
            informant text, answered_at timestamptz, age_years int, status text DEFAULT 'final',
            department text
        );
        CREATE INDEX ON emr.questionnaire_answers (response_id)
    """)


def insert_emr_rows(
    cursor: Cursor, table: str, columns: str, rows: Iterable[Sequence[Any]]
) -> None:
    """Insert `rows` into `emr.<table>`. `columns` is a space-separated list of column names."""
    statement = SQL("INSERT INTO {} ({}) VALUES %s").format(
        Identifier("emr", table), SQL(", ").join(map(Identifier, columns.split()))
    )
    execute_values(cursor, statement, rows)


def fetch_sample_facts(cursor: Cursor) -> list[Any]:
    """Return the reports with the most symptoms that affirm ADHD and intellectual disability."""
    return fetch_all(
        cursor,
        """
        SELECT DISTINCT ON (diagnosis) id, fsiq, diagnoses, symptoms
        FROM nightchart.report_results JOIN nightchart.current_diagnoses ON report_id = id
        WHERE fsiq IS NOT NULL AND status = 'affirmed' AND json_array_length(diagnoses) = 1
          AND diagnosis IN ('adhd', 'intellectual_disability')
        ORDER BY diagnosis, json_array_length(symptoms) DESC, id
        """,
    )


def fetch_sample_flags(cursor: Cursor) -> list[Any]:
    """Return one flag of each rule: its record's id, its message, and the count of the others."""
    return fetch_all(
        cursor,
        """
        SELECT DISTINCT ON (rule) coalesce(report_id, response_id) AS id, message,
               count(*) OVER (PARTITION BY rule) - 1 AS other_count
        FROM nightchart.current_flags ORDER BY rule, report_id, response_id
        """,
    )


def fetch_sample_reports(cursor: Cursor) -> list[Any]:
    """Return one report with an IQ per label, mixing both languages, and one with a conflict."""
    return fetch_all(
        cursor,
        """
        SELECT DISTINCT ON (result.label) report_id, result.label, reason, probabilities, fsiq,
               adaptive_score, impression
        FROM nightchart.current_predictions AS result JOIN emr.reports USING (report_id)
        WHERE fsiq IS NOT NULL AND (state = 'scored' OR reason LIKE 'conflicting%')
        ORDER BY result.label, (text ~ '[가-힣]') = (result.label IN ('ADHD', 'other')), report_id
        """,
    )


def fetch_sample_quotes(cursor: Cursor, report_id: str) -> list[Any]:
    """Return the three strongest passages for the top label, and the strongest against it."""
    return fetch_all(
        cursor,
        """
        WITH quotes AS (SELECT * FROM nightchart.current_evidence WHERE report_id = %(report_id)s)
        (SELECT * FROM quotes WHERE contribution > 0 ORDER BY rank LIMIT 3) UNION ALL
        (SELECT * FROM quotes WHERE contribution < 0 ORDER BY rank LIMIT 1)
        """,
        report_id=report_id,
    )


def fetch_sample_items(cursor: Cursor) -> list[Any]:
    return fetch_all(
        cursor,
        """
        SELECT DISTINCT ON (instrument, domain) text, replace(domain, '_impulsivity', ''), symptom,
               reverse_worded
        FROM nightchart.current_item_mappings
        JOIN emr.questionnaire_items USING (instrument, item_id)
        WHERE state = 'scored' ORDER BY instrument, domain, confidence DESC
        """,
    )


def fetch_sample_answers(cursor: Cursor) -> list[Any]:
    """Return the latest scored responses of the first patient with each predicted label."""
    return fetch_all(
        cursor,
        """
        SELECT DISTINCT ON (label, informant) report_id, label, informant, symptoms
        FROM nightchart.current_answer_scores JOIN (
            SELECT DISTINCT ON (label) report_id, patient_id, label
            FROM nightchart.current_predictions WHERE state = 'scored' ORDER BY label, report_id
        ) AS firsts USING (patient_id)
        WHERE state = 'scored' ORDER BY label, informant, answered_at DESC
        """,
    )
