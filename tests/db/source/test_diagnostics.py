"""Test that `check` samples a large source, and that the example views are read by index."""

import re

import pytest
from psycopg2.sql import SQL

from db.source import diagnostics
from db.source.diagnostics import collect_source_diagnostics
from tests.support.operations import REPOSITORY_ROOT
from workers.preflight import run_checks

# Each has 2,000 responses of 10 rows.
EXAMPLE_SOURCES = {
    "omop": """
        CREATE SCHEMA cdm;
        CREATE TABLE cdm.person (
            person_id int PRIMARY KEY, year_of_birth int, month_of_birth int, day_of_birth int
        );
        INSERT INTO cdm.person SELECT generate_series(1, 2000), 2015, 3, 2;
        CREATE TABLE cdm.observation AS
        SELECT id AS person_id, id::bigint AS observation_event_id, 5 AS obs_event_field_concept_id,
               ('SNAP-T:' || item)::varchar(50) AS observation_source_value,
               '1'::varchar(50) AS value_source_value, NULL::varchar(60) AS value_as_string,
               NULL::numeric AS value_as_number, current_date AS observation_date
        FROM generate_series(1, 2000) AS id, generate_series(1, 10) AS item
    """,
    "redcap": """
        CREATE SCHEMA redcap;
        CREATE TABLE redcap.redcap_metadata AS
        SELECT 1 AS project_id, ('snap_teacher_' || item)::varchar(100) AS field_name,
               'snap_teacher'::varchar(100) AS form_name, 'radio' AS element_type
        FROM unnest('{1, 2, 3, 4, 5, 6, 7, 8, 9, complete}'::text[]) AS item;
        CREATE TABLE redcap.redcap_data AS
        SELECT project_id, 41 AS event_id, id::varchar(100) AS record, field_name, '2' AS value,
               NULL::smallint AS instance
        FROM generate_series(1, 2000) AS id, redcap.redcap_metadata
    """,
}
EXAMPLE_RESPONSE_IDS = {"omop": "5/{}", "redcap": "{}/41/snap_teacher/1"}


@pytest.mark.parametrize("name", EXAMPLE_SOURCES)
def test_example_view_reads_responses_by_index(empty_deployment, monkeypatch, name):
    monkeypatch.setattr(diagnostics, "MAX_COUNTED_ROWS", 100)
    example_sql = (REPOSITORY_ROOT / f"examples/{name}-answers.sql").read_text()
    empty_deployment.execute_sql(f"CREATE SCHEMA emr; {EXAMPLE_SOURCES[name]}; ANALYZE")
    empty_deployment.execute_sql(example_sql)
    keys = [("snap-iv-26", EXAMPLE_RESPONSE_IDS[name].format(number)) for number in (7, 8)]

    with empty_deployment.open_source("answers") as source:
        relation = source.required_relation
        query = relation.build_records_query("*", relation.build_key_filter(keys))
        plan = b"\n".join(line for (line,) in source.fetch_rows(SQL("EXPLAIN ") + query)).decode()
        assert not re.search("Seq Scan on (observation|redcap_data)", plan), plan
        assert re.search(r"(using|Index Scan on) \w+_response_id", plan), plan
        assert list(source.read_records(keys)) == keys
        assert not collect_source_diagnostics(source).needs_sequential_scan

        # The view's other indexes serve only its joins.
        index_name = re.search(r"\w+_response_id", example_sql)[0]
        empty_deployment.execute_sql(f"SET search_path = cdm, redcap; DROP INDEX {index_name}")
        assert collect_source_diagnostics(source).needs_sequential_scan


def test_large_source_is_sampled_and_its_counts_say_so(deployment, monkeypatch):
    monkeypatch.setattr(diagnostics, "MAX_COUNTED_ROWS", 2000)
    deployment.execute_sql("""
        DROP TABLE emr.questionnaire_items;
        CREATE TABLE emr.lines AS
        SELECT id AS report_id, id AS patient_id, line, 'A line of text.' AS text,
               CASE WHEN id > 3000 THEN 'draft' ELSE 'final' END AS status
        FROM generate_series(1, 6000) AS id, generate_series(1, 4) AS line ORDER BY id;
        CREATE INDEX ON emr.lines (report_id);
        CREATE VIEW emr.line_view AS TABLE emr.lines;
        ANALYZE emr.lines
    """)
    deployment.write_config('[reports]\ntable = "lines"\ncolumns = {line = "line"}')
    with deployment.open_source() as source:
        result = collect_source_diagnostics(source)
    assert (result.sample.estimated_row_count, result.sample.is_random) == (24_000, True)
    assert result.row_counts_by_reason.keys() == {None, "not_final"}  # No record is cut short.
    assert sum(result.row_counts_by_reason.values()) < 500
    assert not result.needs_sequential_scan

    deployment.write_config('[reports]\ntable = "line_view"\ncolumns = {line = "line"}')
    output = "\n".join(result.message for result in run_checks(deployment.settings))
    assert "about 24,000 rows (Postgres's estimate). Of 500 records sampled from its" in output
    assert "Statuses in the sample" in output
    assert "The guard was not tested" in output
