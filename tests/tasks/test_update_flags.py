"""A night derives flags from stored facts, and only for the patients whose records changed."""

import json
from contextlib import suppress

import pytest

from db.queue import flag_queue
from db.results.purge import purge_patient
from db.schema import open_database, open_transaction
from db.status import read_status
from db.synthetic_emr import create_answers_table
from nightchart.answers.keyfiles import find_key
from tasks import update_flags
from tasks.pools import RECORD_TYPES
from tasks.refresh_answer_keys import approve_key
from tests.support.flagged_reports import (
    ADHD_REPORT,
    LOW_IQ_REPORT,
    SELF_HARM_REPORT,
    build_report,
)
from tests.support.in_process_night import close_run, discover, run_night, score_queue
from workers.metrics import MetricsSnapshot
from workers.preflight import run_checks

LOW_SCORES = "low_scores_without_diagnosis"
INITIAL_FLAGS = {
    ("low", "patient-low", LOW_SCORES),
    ("second", "patient-twice", "score_decline"),
    ("harm", None, "self_harm_mentioned"),
}


@pytest.fixture
def flagged_deployment(empty_deployment):
    deployment = empty_deployment.initialize()
    add_reports(deployment)
    run_night(deployment)
    return deployment


def add_reports(deployment):
    rows = [
        ("low", "patient-low", LOW_IQ_REPORT, "2026-03-01"),
        ("first", "patient-twice", ADHD_REPORT, "2024-03-01"),
        ("second", "patient-twice", build_report(84), "2026-03-01"),
        ("harm", None, SELF_HARM_REPORT, "2026-03-01"),
        ("anonymous", None, build_report(120), "2024-03-01"),
    ]
    for row in rows:
        deployment.execute_sql("INSERT INTO emr.reports VALUES (%s, %s, %s, 'final', %s)", row)


def get_flags(deployment):
    query = "SELECT report_id, patient_id, rule FROM nightchart.current_flags"
    return {tuple(row) for row in deployment.execute_sql(query)}


def get_queued_patients(deployment):
    query = "SELECT patient_id FROM nightchart.flag_queue"
    return {row.patient_id for row in deployment.execute_sql(query)}


def get_status(deployment):
    with open_transaction(deployment.settings) as cursor:
        return read_status(cursor)


def test_flags_follow_amendments_moves_dates_and_withdrawals(flagged_deployment):
    deployment = flagged_deployment
    assert get_flags(deployment) == INITIAL_FLAGS
    query = "SELECT * FROM nightchart.current_flags WHERE report_id = 'low'"
    [flag] = deployment.execute_sql(query)
    assert flag.status == "open"
    assert LOW_IQ_REPORT[flag.start_char : flag.end_char] == flag.quote
    assert "62" in flag.quote

    decline_query = "SELECT details FROM nightchart.current_flags WHERE report_id = 'second'"
    assert deployment.execute_sql(decline_query)[0].details["previous_report_id"] == "first"

    discover(deployment)
    assert not get_queued_patients(deployment)

    deployment.execute_sql(
        "UPDATE emr.reports SET text = 'Copy.\n' || text WHERE report_id = 'low'"
    )
    discover(deployment)
    assert deployment.execute_sql(query) == []
    score_queue(deployment)
    assert get_queued_patients(deployment) == {"patient-low"}
    assert deployment.execute_sql(query) == []
    close_run(deployment)
    [amended_flag] = deployment.execute_sql(query)
    assert (amended_flag.flag_id, amended_flag.raised_at) == (flag.flag_id, flag.raised_at)
    assert amended_flag.start_char == flag.start_char + len("Copy.\n")

    deployment.execute_sql("""
        UPDATE emr.reports SET authored_at = '2026-09-01' WHERE report_id = 'first';
        UPDATE emr.reports SET status = 'retracted' WHERE report_id = 'harm'
    """)
    run_night(deployment)
    assert get_flags(deployment) == {("low", "patient-low", LOW_SCORES)}

    deployment.execute_sql("""
        UPDATE emr.reports SET patient_id = 'patient-low', authored_at = '2024-03-01'
        WHERE report_id = 'first'
    """)
    run_night(deployment)
    assert {rule for *_, rule in get_flags(deployment)} == {LOW_SCORES, "score_decline"}
    assert deployment.execute_sql("SELECT count(*) FROM nightchart.flags")[0].count == 2


def test_thresholds_and_coded_diagnoses_update_flags_without_rescoring(flagged_deployment):
    deployment = flagged_deployment
    deployment.write_config("[flags]\nscore_decline = 20")
    run_night(deployment)
    assert {rule for *_, rule in get_flags(deployment)} == {LOW_SCORES, "self_harm_mentioned"}

    deployment.execute_sql("""
        CREATE TABLE emr.diagnoses (patient_id text, code text);
        INSERT INTO emr.diagnoses VALUES
            ('patient-low', ' f70.0 '), ('patient-twice', 'J45.9'), ('patient-twice', 'F9O!'),
            ('patient-twice', 'patient-twice'), ('other', 'F90'), ('other', '317000123'),
            (NULL, 'F70'), ('patient-low', NULL)
    """)
    discover(deployment)
    assert get_queued_patients(deployment) == {"patient-low"}
    close_run(deployment)
    assert get_flags(deployment) == {("harm", None, "self_harm_mentioned")}
    status = get_status(deployment)
    [warning] = status.flag_warnings
    assert 'cannot be read: 4, such as "", "F9O!".' in warning
    assert [(count.rule, count.flags) for count in status.flags] == [("self_harm_mentioned", 1)]
    [gauge] = [
        gauge
        for gauge in MetricsSnapshot(deployment.settings).collect()
        if gauge.name == "nightchart_flags"
    ]
    counts = {sample.labels["rule"]: sample.value for sample in gauge.samples}
    assert (counts["self_harm_mentioned"], counts[LOW_SCORES]) == (1, 0)
    checks = list(run_checks(deployment.settings))
    assert ("warning", "diagnoses", warning) in checks
    assert "problem" not in {check.level for check in checks}

    deployment.execute_sql("ALTER TABLE emr.diagnoses RENAME code TO icd")
    run_night(deployment)
    assert len(get_flags(deployment)) == 1
    assert "has no column code" in get_status(deployment).flag_warnings[0]

    deployment.write_config('[diagnoses]\nwhere = {icd = ["F90"]}\ncolumns = {code = "icd"}')
    run_night(deployment)
    assert get_flags(deployment) == INITIAL_FLAGS
    assert get_status(deployment).flag_warnings == []
    assert deployment.execute_sql("SELECT count(*) FROM nightchart.predictions")[0].count == 5


def test_interrupted_batch_or_failed_patient_loses_no_flags(
    flagged_deployment, monkeypatch, caplog
):
    deployment = flagged_deployment
    monkeypatch.setattr(update_flags, "PATIENTS_PER_BATCH", 2)
    deployment.write_config("[flags]\nlow_score = 90")
    deployment.execute_sql("""
        UPDATE nightchart.predictions SET scores = '[{"measure": 1}]'
        WHERE patient_id = 'patient-low'
    """)
    discover(deployment)
    with (
        open_database(deployment.settings) as database,
        suppress(InterruptedError),
        database.transaction() as cursor,
    ):
        assert flag_queue.claim_patients(cursor, 0, 10)
        raise InterruptedError
    close_run(deployment)
    assert get_flags(deployment) == INITIAL_FLAGS | {("second", "patient-twice", LOW_SCORES)}
    assert "could not be updated: 1." in get_status(deployment).flag_warnings[0]
    assert "ValidationError" in caplog.text
    assert "patient-low" not in caplog.text

    deployment.execute_sql("UPDATE emr.reports SET text = text || '.' WHERE report_id = 'low'")
    run_night(deployment)
    assert get_status(deployment).flag_warnings == []


def test_purge_of_misfiled_report_updates_other_patients_flags(flagged_deployment):
    deployment = flagged_deployment
    deployment.execute_sql("""
        UPDATE emr.reports SET patient_id = 'erased', status = 'retracted' WHERE report_id = 'first'
    """)
    with open_transaction(deployment.settings) as cursor:
        purge_patient(deployment.settings, cursor, RECORD_TYPES.values(), "erased")
    run_night(deployment)
    assert get_flags(deployment) == INITIAL_FLAGS - {("second", "patient-twice", "score_decline")}


def test_response_alone_raises_flag_until_a_report_names_adhd(empty_deployment):
    deployment = empty_deployment.initialize()
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    key = find_key("adhd-rs-iv")
    approve_key(deployment.settings, key, "form", "test")
    deployment.insert_rows(
        "questionnaire_answers",
        "response_id patient_id instrument item_id value age_years",
        [("q1", "p1", "form", str(number), "3", 9) for number in range(1, 19)],
    )
    run_night(deployment)
    flag = json.loads(deployment.run_command("export", "--view", "flags").stdout)
    assert (flag["id"], flag["response_id"], flag["quote"]) == (None, "q1", None)
    assert flag["rule"] == "symptoms_without_diagnosis"

    deployment.insert_rows("reports", "report_id patient_id text", [("r1", "p1", ADHD_REPORT)])
    run_night(deployment)
    assert get_flags(deployment) == set()


def test_runtime_role_derives_flags_and_purge_leaves_no_patient_id(empty_deployment, role_urls):
    deployment = empty_deployment
    add_reports(deployment)
    deployment.execute_sql("""
        CREATE TABLE emr.diagnoses AS
        SELECT 'patient-low' AS patient_id, 'F95' AS code, '20250101' AS diagnosed_at;
        GRANT SELECT ON emr.diagnoses TO nightchart_emr
    """)
    run_night(deployment)
    assert get_flags(deployment) == INITIAL_FLAGS
    assert deployment.execute_sql("TABLE nightchart.coded_diagnoses")[0].diagnosed_at.year == 2025

    deployment.execute_sql("DELETE FROM emr.reports WHERE report_id = 'low'")
    with open_transaction(deployment.settings) as cursor:
        purge_patient(deployment.settings, cursor, RECORD_TYPES.values(), "patient-low")
    for _ in ("after the purge", "after the next night"):
        for table in ("flags", "flag_queue", "coded_diagnoses"):
            assert "patient-low" not in str(deployment.execute_sql(f"TABLE nightchart.{table}"))
        run_night(deployment)
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["monitor"]
    assert len(get_status(deployment).flags) == 2
