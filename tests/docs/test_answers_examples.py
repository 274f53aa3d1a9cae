"""Run the manual's examples of answers and keys, and the example SQL views of answers."""

import csv
import io
from pathlib import Path

from tests.support.deployment import execute_sql
from tests.support.manual import get_code_blocks

REPOSITORY_ROOT = Path(__file__).parents[2]


def test_documented_examples_give_the_documented_results(answers_cli):
    [content] = get_code_blocks("questionnaires", "csv", "Score answers from a file")
    extending_key, standalone_key = get_code_blocks("reference/keys", "toml")
    outcomes = [
        result["reason"] or result["screens"]["part_a"]
        for result in answers_cli.score_file(content)
    ]
    assert outcomes == ["positive", "indeterminate", "unknown_code"]
    assert "New York University" in answers_cli.stderr
    assert "-999" not in answers_cli.stderr
    Path("site.toml").write_text(extending_key)
    content = "chart_no,wrap_up,2,3,4,5,6\na,1,2,3,4,5,5\nb,1,1,1,1,1,-999\n"
    assert answers_cli.get_totals(content, key="site.toml") == [("a", 14), ("b", None)]
    Path("standalone.toml").write_text(standalone_key)
    assert answers_cli.get_totals("id,1,2,3\na,2,0,1\n", key="standalone.toml") == [("a", 5)]
    exec(*get_code_blocks("reference/python", "python", "Answers"))


def score_view_as_file_and_in_run(answers_cli, deployment, example_filename, schema_sql):
    """Score an example view's rows as a CSV file, and assert that a run stores the same totals."""
    url = deployment.url
    execute_sql(url, schema_sql)
    execute_sql(url, (REPOSITORY_ROOT / "examples" / example_filename).read_text())
    rows = execute_sql(url, "SELECT * FROM emr.questionnaire_answers ORDER BY response_id")
    preliminary_ids = {row.response_id for row in rows if "preliminary" in row}
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows([rows[0]._fields, *rows])
    results = answers_cli.score_file(content.getvalue(), key="snap-iv-26")
    summaries = [
        (
            *map(result.get, ("id", "patient_id", "informant", "answered_at")),
            result["scales"]["total"]["low"],
        )
        for result in results
    ]
    deployment.run_command("answers", "approve", "snap-iv-26")
    deployment.run_command("run", "--workers", 1)
    stored_scores_query = """
        SELECT response_id, patient_id, informant, answered_at::date::text,
               (scales #>> '{total,low}')::int
        FROM nightchart.current_answer_scores WHERE state = 'scored' ORDER BY 1
    """
    assert deployment.execute_sql(stored_scores_query) == [
        summary for summary in summaries if summary[0] not in preliminary_ids
    ]
    return summaries, [result["symptoms"]["threshold"] for result in results], rows


def test_redcap_view_yields_one_response_per_instance(answers_cli, deployment):
    summaries, thresholds, rows = score_view_as_file_and_in_run(
        answers_cli,
        deployment,
        "redcap-answers.sql",
        """CREATE SCHEMA redcap;
        CREATE TABLE redcap.redcap_metadata (project_id, field_name, form_name, element_type) AS
        VALUES (1, 'mrn', 'intake', 'text'), (1, 'snap_teacher_1', 'snap_teacher', 'radio'),
            (1, 'snap_teacher_2', 'snap_teacher', 'radio'),
            (1, 'snap_teacher_complete', 'snap_teacher', 'select'),
            (2, 'snap_teacher_1', 'snap_teacher', 'radio');
        CREATE TABLE redcap.redcap_data (project_id, event_id, record, field_name, value, instance)
        AS VALUES (1, 40, '7', 'mrn', 'p1', NULL), (1, 41, '7', 'snap_teacher_1', '3', NULL),
            (1, 41, '7', 'snap_teacher_2', '2', NULL), (1, 41, '7', 'snap_teacher_1', '1', 2),
            (1, 41, '7', 'snap_teacher_complete', '2', NULL),
            (1, 41, '7', 'snap_teacher_date', '2026-03-02', NULL),
            (1, 41, '7', 'snap_teacher_age', '9', NULL), (2, 41, '7', 'snap_teacher_1', '0', NULL)
        """,
    )
    assert summaries == [
        ("7/41/snap_teacher/1", "p1", "teacher", "2026-03-02", 5),
        ("7/41/snap_teacher/2", "p1", "teacher", None, 1),
    ]
    assert thresholds == [6, None]
    assert [row.status for row in rows] == ["final", "final", "preliminary"]


def test_omop_view_separates_two_responses_on_the_same_day(answers_cli, deployment):
    summaries, thresholds, _ = score_view_as_file_and_in_run(
        answers_cli,
        deployment,
        "omop-answers.sql",
        """CREATE SCHEMA cdm;
        CREATE TABLE cdm.person (person_id, year_of_birth, month_of_birth, day_of_birth,
            birth_datetime) AS VALUES (1, 2009, 3, 2, NULL::timestamp),
            (2, 2009, NULL, NULL, '2009-01-01');
        CREATE TABLE cdm.observation (person_id, observation_event_id, observation_source_value,
            value_source_value, value_as_string, value_as_number) AS
        VALUES (1, 10, 'SNAP-T:1', 'Very much', NULL, NULL), (1, 10, 'SNAP-T:2', NULL, NULL, 2.0),
            (1, 11, 'SNAP-T:1', '', '1', NULL), (2, 12, 'SNAP-P:1', '0', NULL, NULL),
            (1, 13, 'smoking', 'no', NULL, NULL);
        ALTER TABLE cdm.observation ADD observation_date date DEFAULT '2026-03-02',
            ADD obs_event_field_concept_id int DEFAULT 5
        """,
    )
    assert summaries == [
        ("5/10", "1", "teacher", "2026-03-02", 5),
        ("5/11", "1", "teacher", "2026-03-02", 1),
        ("5/12", "2", "parent", "2026-03-02", 0),
    ]
    assert thresholds == [5, 5, None]
