"""Tests that the guard judges a mass change by its outcomes. All records are synthetic."""

import random
from datetime import date

import pytest

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from nightchart.answers.keyfiles import find_key
from tasks.refresh_answer_keys import approve_key
from tests.support.discovery import discover_reports, read_ledger
from tests.support.in_process_night import run_night

REPORT_COUNT = 30
NEXT_TEXT_SQL = f"""(
    SELECT text FROM whole
    WHERE whole.report_id = 'r' || (substr(reports.report_id, 2)::int + 1) % {REPORT_COUNT}
)"""
HARMFUL_TEXTS = [
    "left(text, length(text) * 6 / 10)",
    "encode(textsend(text), 'hex')",
    "json_build_object('body', text)::text",
    "convert_from(textsend(text), 'LATIN1')",
    NEXT_TEXT_SQL,
    f"text || chr(10) || {NEXT_TEXT_SQL}",
]


def set_up_reports(deployment):
    deployment.add_reports(REPORT_COUNT)
    # The apostrophe puts a non-ASCII character in every report, so that all can be double-encoded.
    deployment.execute_sql("""
        DROP TABLE emr.questionnaire_items;
        UPDATE emr.reports SET text = 'Patient’s report' || chr(10) || text, department = 'Child';
        CREATE TABLE whole AS TABLE emr.reports
    """)
    run_night(deployment)


def restore_reports(deployment):
    deployment.execute_sql("TRUNCATE emr.reports; INSERT INTO emr.reports TABLE whole")


def add_responses(deployment, count):
    generator = random.Random(0)
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    deployment.insert_rows(
        "questionnaire_answers",
        "response_id patient_id instrument item_id value department",
        [
            (index, f"p{index}", "ASRS", item, generator.randrange(5), "Child")
            for index in range(count)
            for item in range(1, 19)
        ],
    )
    deployment.execute_sql("CREATE TABLE whole_answers AS TABLE emr.questionnaire_answers")
    approve_key(deployment.settings, find_key("asrs-v1.1"), "ASRS", "A clinician")


@pytest.mark.parametrize("has_model", [True, False])
def test_a_mass_change_of_text_stops_unless_results_are_the_same(
    empty_deployment, report_model, has_model
):
    deployment = empty_deployment.initialize(report_model if has_model else None)
    set_up_reports(deployment)
    initial_ledger = read_ledger(deployment)
    for expression in HARMFUL_TEXTS:
        deployment.execute_sql(f"UPDATE emr.reports SET text = {expression}")
        problem = discover_reports(deployment).problem or ""
        assert f"of {REPORT_COUNT} reports" in problem, expression
        assert read_ledger(deployment) == initial_ledger
        restore_reports(deployment)

    deployment.execute_sql("UPDATE emr.reports SET text = replace(text, chr(10), E'\\r\\n')")
    summary = run_night(deployment)["reports"]
    assert (summary.problem, summary.changed) == (None, REPORT_COUNT)


def test_removing_padding_and_upgrading_pass(deployment):
    deployment.add_reports(REPORT_COUNT)
    deployment.execute_sql("UPDATE emr.reports SET text = text || repeat(' ', 20000)")
    run_night(deployment)
    deployment.execute_sql("""
        UPDATE emr.reports SET text = rtrim(text, ' ');
        UPDATE nightchart.batches SET reading_revision = 'earlier';
        UPDATE nightchart.run_pools SET reading_revision = 'earlier';
        UPDATE nightchart.predictions SET fsiq = NULL, scores = NULL, diagnoses = NULL
    """)
    summary = discover_reports(deployment)
    assert (summary.problem, summary.changed) == (None, REPORT_COUNT)
    assert not deployment.execute_sql("SELECT FROM nightchart.ledger WHERE loss IS NOT NULL")


def test_lost_verdicts_and_scope_changes_are_counted(deployment):
    set_up_reports(deployment)
    deployment.execute_sql("""
        INSERT INTO nightchart.verdicts (
            record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state,
            username
        )
        SELECT id, 0, patient_id, jsonb_build_array(content_hash), false, 'ADHD', '', state, 'a'
        FROM nightchart.ledger ORDER BY id LIMIT 8
    """)
    for assignment, expected_message in {
        "text = 'Hospital' || chr(10) || text": "8 would lose their verdict",
        "department = NULL": "30 would leave their department",
        "department = 'Child and adolescent'": "30 would leave their department",
    }.items():
        deployment.execute_sql(f"UPDATE emr.reports SET {assignment}")
        assert expected_message in (discover_reports(deployment).problem or ""), assignment
        restore_reports(deployment)

    deployment.execute_sql("""
        UPDATE emr.reports SET physician = 'newly mapped', text = replace(text, chr(10), E'\\r\\n');
        INSERT INTO emr.reports (report_id, text, department)
        SELECT index, 'text', 'Adult' FROM generate_series(1, 500) AS index
    """)
    assert not discover_reports(deployment).problem
    assert len(deployment.execute_sql("SELECT FROM nightchart.current_verdicts")) == 8
    deployment.execute_sql("UPDATE emr.reports SET department = 'New' WHERE department = 'Child'")
    assert "A department with 30 reports would lose 30" in discover_reports(deployment).problem


def test_a_mass_change_of_answers_stops_the_pool(empty_deployment, monkeypatch):
    deployment = empty_deployment.initialize()
    add_responses(deployment, 50)
    run_night(deployment)
    for assignment, expected_message in {
        "value = NULL": "50 could no longer be scored",
        "item_id = item_id::int - 1": "50 of 50 answers",
        "value = 4 - value::int": "50 would get a different result",
        "department = NULL": "50 would leave their department",
        "value = value || '.0'": None,
    }.items():
        deployment.execute_sql(f"""
            TRUNCATE emr.questionnaire_answers;
            INSERT INTO emr.questionnaire_answers TABLE whole_answers;
            UPDATE emr.questionnaire_answers SET {assignment}
        """)
        problem = run_night(deployment, "failed" if expected_message else "done")["answers"].problem
        assert expected_message in (problem or "") if expected_message else not problem, assignment

    monkeypatch.setattr("tasks.mass_loss_check.BULK_CHANGE_COUNT", 5)  # Under a fifth of the pool.
    deployment.execute_sql(
        "UPDATE emr.questionnaire_answers SET value = '0' WHERE response_id::int < 6"
    )
    assert "6 of 50 answers have changed" in run_night(deployment, "failed")["answers"].problem


def test_a_confirmation_covers_only_the_pool_and_count_that_were_shown(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.insert_rows("reports", "report_id text", [(index, "a") for index in range(30)])
    add_responses(deployment, 80)
    run_night(deployment)
    deployment.execute_sql(
        "UPDATE nightchart.ledger SET state = 'extracted' WHERE pool = 'reports'"
    )

    def delete_responses(count):
        deployment.execute_sql(
            "DELETE FROM emr.questionnaire_answers WHERE response_id::int < %s", [count]
        )

    delete_responses(40)
    discover_reports(deployment, dry_run=True)
    delete_responses(50)
    problem = run_night(deployment, "failed", confirm_withdrawals=True)["answers"].problem
    assert "50 have vanished" in problem
    assert "only the pools and counts that were shown" in problem

    deployment.execute_sql("TRUNCATE emr.reports")
    assert run_night(deployment, "failed", night=date(2026, 3, 2))["reports"].problem  # Unseen.
    summaries = run_night(deployment, "failed", confirm_withdrawals=True)
    assert (summaries["answers"].withdrawn, summaries["reports"].withdrawn) == (50, 0)
    assert "All 30 known reports" in summaries["reports"].problem
    assert run_night(deployment, confirm_withdrawals=True)["reports"].withdrawn == 30
    assert not deployment.execute_sql("SELECT FROM nightchart.refused_changes")
