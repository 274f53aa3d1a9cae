"""The NOTE_NLP rows load into the Common Data Model's own table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.schema import open_transaction
from nightchart.exports.omop import build_snippet
from nightchart.results import MAX_QUOTES_PER_REPORT, Quote

# The columns of OHDSI's DDL for Postgres, version 5.4.
CREATE_NOTE_NLP_SQL = """
    CREATE TABLE note_nlp (
        note_nlp_id integer PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer,
        snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL,
        note_nlp_concept_id integer, note_nlp_source_concept_id integer, nlp_system varchar(250),
        nlp_date date NOT NULL, nlp_datetime timestamp, term_exists varchar(1),
        term_temporal varchar(50), term_modifiers varchar(2000)
    )
"""


@pytest.fixture
def omop_deployment(deployment):
    deployment.add_reports(30)
    deployment.execute_sql("""
        UPDATE emr.reports SET report_id = substr(report_id, 2);
        -- Sentences and quotes too long for their columns.
        UPDATE emr.reports SET text = translate(text, E'.\\n', ',,') WHERE report_id IN ('1', '2');
        UPDATE emr.reports SET text = replace(text, ' ', repeat(' ', 260)) WHERE report_id = '3'
    """)
    deployment.execute_sql(CREATE_NOTE_NLP_SQL)
    deployment.run_night()
    return deployment


def export_and_load(deployment, *arguments, expected_exit_code=0):
    deployment.export_stderr = deployment.run_command(
        "export",
        "--format",
        "omop",
        "--out",
        "note_nlp.csv",
        *arguments,
        expected_exit_code=expected_exit_code,
    ).stderr
    with (
        open_transaction(deployment.settings) as cursor,
        (deployment.directory / "note_nlp.csv").open("rb") as file,
    ):
        cursor.execute("DELETE FROM note_nlp WHERE nlp_system LIKE 'nightchart %'")
        cursor.copy_expert("COPY note_nlp FROM STDIN (FORMAT csv, HEADER match)", file)
    return deployment.execute_sql("SELECT * FROM note_nlp ORDER BY note_nlp_id")


def test_every_quote_becomes_row_with_matching_offset_and_text(omop_deployment):
    evidence_rows = export_and_load(omop_deployment, "--view", "evidence")
    rows = {(str(row.note_id), int(row.offset)): row for row in evidence_rows}
    quotes = omop_deployment.execute_sql(
        "SELECT * FROM nightchart.current_evidence JOIN emr.reports USING (report_id)"
    )
    results = omop_deployment.get_predictions()

    assert len(rows) == len(quotes)
    for quote in quotes:
        row = rows[quote.report_id, quote.start_char]
        assert row.lexical_variant == quote.text[quote.start_char : quote.end_char][:250]
        assert row.lexical_variant in row.snippet
        assert row.snippet in quote.sentence
        assert row.term_exists == ("Y" if quote.assertion == "present" else "N")
        assert ("negated=true" in row.term_modifiers) == (quote.assertion == "negated")
        assert row.term_temporal is None
        result = results[quote.report_id]
        assert (
            row.nlp_system
            == f"nightchart {result.model_version}, reading {result.reading_revision}"
        )
    assert {row.term_exists for row in rows.values()} == {"Y", "N"}
    assert max(len(quote.sentence) for quote in quotes) > 250


def test_ids_are_stable_when_other_notes_are_added_or_deleted(omop_deployment):
    rows_before = export_and_load(omop_deployment)
    omop_deployment.execute_sql("""
        DELETE FROM emr.reports WHERE report_id = '0';
        INSERT INTO emr.reports (report_id, text)
        SELECT unnest(ARRAY['99', '007', 'A-1']), text FROM emr.reports WHERE report_id = '4'
    """)
    omop_deployment.run_night()

    rows_after = export_and_load(omop_deployment, expected_exit_code=3)

    assert [row for row in rows_after if row.note_id != 99] == [
        row for row in rows_before if row.note_id
    ]
    assert "not a plain integer: 2" in omop_deployment.export_stderr
    shifted_rows = export_and_load(
        omop_deployment, "--first-id", 1001, "--last-id", 2**31 - 1001, expected_exit_code=3
    )
    assert [row.note_nlp_id for row in shifted_rows] == [
        row.note_nlp_id + (-1000 if "fact=" in row.term_modifiers else 1000) for row in rows_after
    ]
    process = omop_deployment.run_command(
        "export", "--format", "omop", "--first-id", 2**31 - 20, expected_exit_code=1
    )
    assert "lower --first-id" in process.stderr


def test_source_without_note_ids_is_rejected(export_deployment):
    process = export_deployment.run_command(
        "export", "--format", "omop", "--out", "note_nlp.csv", expected_exit_code=1
    )
    assert "note_id" in process.stderr
    assert not (export_deployment.directory / "note_nlp.csv").exists()


def test_note_nlp_id_stride_is_unchanged():
    assert MAX_QUOTES_PER_REPORT == 10


@given(st.integers(0, 300), st.integers(1, 300), st.integers(0, 300))
def test_snippet_fits_column_and_contains_quote(prefix_length, quote_length, suffix_length):
    quote_text = "산" * quote_length
    sentence = "- " + "a" * prefix_length + quote_text + "b" * suffix_length
    snippet = build_snippet(
        Quote(1, "ADHD", 1, "", 0, quote_length, quote_text, sentence, "present")
    )
    assert len(snippet) <= 250
    assert quote_text[:250] in snippet
    assert snippet in sentence[2:]
