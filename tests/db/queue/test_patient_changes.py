"""Tests of merges, misfilings and reused keys that the random histories do not generate."""

import json
from datetime import UTC

import pytest

from db.results.current import NO_FILTER, ROW_READERS
from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from nightchart.exports.fhir import PatientReferences
from nightchart.exports.omop import NoteNlpWriter
from nightchart.exports.writers import build_writers
from nightchart.reports.evaluation.outcomes import collect_outcomes
from nightchart.synthetic.reports import generate_reports
from tasks.evaluate import evaluate_first_results
from tests.support.in_process_deployment import InProcessDeployment
from tests.support.in_process_night import run_night
from tests.support.seeded_deployment import LABELS

*TEXTS, OTHER_TEXT = [report.text for report in generate_reports(11, seed=3, labels=LABELS)]
MOVE_SQL = "patient_id = 'to ' || report_id"
# Each report has a patient of its own. The values are its change and the expected event.
CASES = {
    "only_report": (MOVE_SQL, "merge"),
    "reformatted": (f"{MOVE_SQL}, text = replace(text, E'\\n', E'  \\n')", "merge"),
    "after_discovery": (None, "merge"),
    "has_answers": (MOVE_SQL, "misfiling"),
    "other_sex": (f"{MOVE_SQL}, sex = 'M'", "misfiling"),
    "other_age": (f"{MOVE_SQL}, age_years = 14", "misfiling"),
    "edited": (f"{MOVE_SQL}, sex = 'M', text = text || ' Addendum.'", "misfiling"),
    "replaced": (f"{MOVE_SQL}, text = %(text)s", "reused key"),
    "replaced_by_draft": (f"{MOVE_SQL}, text = %(text)s, status = 'draft'", "reused key"),
}


@pytest.fixture(scope="module")
def deployment(stack, tmp_path_factory, report_model):
    """A deployment in which every report of CASES got a verdict, and was then changed."""
    with InProcessDeployment(stack, tmp_path_factory.mktemp("moves")) as deployment:
        deployment.initialize(report_model).restart_app()
        rows = [
            (key, f"from {key}", text, "F", 9, "2026-03-01")
            for key, text in zip(CASES, TEXTS, strict=False)
        ]
        deployment.insert_rows(
            "reports", "report_id patient_id text sex age_years authored_at", rows
        )
        with open_transaction(deployment.settings) as cursor:
            create_answers_table(cursor)
        deployment.insert_rows(
            "questionnaire_answers",
            "response_id patient_id instrument item_id value",
            [("a", "from has_answers", "Mood", "1", "2")],
        )
        deployment.run_night()
        deployment.client = deployment.sign_in(departments=[], sees_all=True)
        for key in CASES:
            deployment.give_verdict(deployment.client, key, f"On {key}")
        deployment.original_ids = read_record_ids(deployment)

        for key, (assignments, _) in CASES.items():
            deployment.execute_sql(
                f"UPDATE emr.reports SET {assignments or "status = 'signed'"} "
                "WHERE report_id = %(key)s",
                {"key": key, "text": OTHER_TEXT},
            )
        deployment.summary = deployment.run_night(
            after_discovery=lambda: deployment.update_report("after_discovery", MOVE_SQL),
            confirm_withdrawals=True,
        )
        yield deployment


def read_record_ids(deployment):
    query = "SELECT id, record_id FROM nightchart.report_results WHERE is_current"
    return dict(deployment.execute_sql(query))


@pytest.mark.parametrize("key", CASES)
def test_change_of_patient_is_classified(deployment, key):
    expected_event, page = CASES[key][1], deployment.client.get_report(key)
    is_same_record = read_record_ids(deployment)[key] == deployment.original_ids[key]
    assert is_same_record == (expected_event != "reused key")
    assert (key in deployment.get_verdicts()) == (expected_event == "merge")
    assert (f"On {key}" in page.text) == (expected_event == "merge")
    assert ("charts are merged" in page.text) == (expected_event == "merge")
    assert ("reassigned to this patient" in page.text) == (expected_event == "misfiling")
    assert f"from {key}" not in page.text


def test_reused_key_counts_as_one_withdrawn_and_one_new_record(deployment):
    summary = deployment.summary
    assert (summary.new, summary.changed, summary.withdrawn) == (2, 7, 2)


def test_outcome_under_the_former_id_matches_a_merged_report(deployment):
    outcomes = collect_outcomes("file", [(None, f"from {key}", "ADHD") for key in CASES])
    with open_transaction(deployment.settings) as cursor:
        assert evaluate_first_results(deployment.settings, cursor, outcomes).with_outcome == 3


def test_access_log_separates_the_records_of_a_reused_key(deployment):
    deployment.client.get_report("replaced")
    rows = deployment.execute_sql("""
        SELECT DISTINCT action, patient_id FROM nightchart.access_log
        JOIN nightchart.ledger ON id = record_id
        WHERE report_id = 'replaced' AND action <> 'list'
    """)
    assert {tuple(row) for row in rows} == {
        ("report", "from replaced"),
        ("verdict", "from replaced"),
        ("report", "to replaced"),
    }


@pytest.mark.parametrize("view", ["predictions", "scores"])
def test_fhir_gives_a_reused_key_other_resource_ids(deployment, view):
    writer = build_writers(NoteNlpWriter(1, UTC), PatientReferences())["fhir", view]
    with open_transaction(deployment.settings) as cursor:
        lines = b"".join(writer.iter_lines(ROW_READERS[writer.row_set](cursor, NO_FILTER)))
    resources = [json.loads(line) for line in lines.splitlines()]
    statuses = {
        (resource["subject"]["identifier"]["value"], resource["status"]) for resource in resources
    }
    assert len({resource["id"] for resource in resources}) == len(resources)
    assert {("from replaced", "entered-in-error"), ("to replaced", "preliminary")} <= statuses


def test_superseded_record_gets_its_key_and_verdict_back(deployment):
    deployment.execute_sql(
        """
        UPDATE emr.reports SET patient_id = 'from ' || report_id, text = %s, status = 'signed'
        WHERE report_id = 'replaced_by_draft'
        """,
        [TEXTS[list(CASES).index("replaced_by_draft")]],
    )
    deployment.update_report("replaced_by_draft", "authored_at = '2026-02-01'")
    deployment.run_night()
    record_id = deployment.get_verdicts()["replaced_by_draft"].record_id
    assert record_id == deployment.original_ids["replaced_by_draft"]


def test_purge_of_a_former_id_keeps_the_present_result(deployment):
    assert deployment.purge_patient("from only_report") == (1, True)
    assert not deployment.find_rows_containing(["from only_report"])
    assert deployment.get_predictions()["only_report"].scored_at


def test_merge_is_recognized_after_a_night_with_rows_under_both_ids(deployment):
    deployment.execute_sql("""
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey;
        INSERT INTO emr.reports (report_id, patient_id, text)
        SELECT report_id, 'third id', text FROM emr.reports WHERE report_id = 'reformatted'
    """)
    deployment.run_night()
    assert deployment.get_predictions()["reformatted"].reason == "conflicting_rows"
    deployment.execute_sql("DELETE FROM emr.reports WHERE patient_id = 'to reformatted'")
    deployment.run_night()
    assert deployment.get_verdicts()["reformatted"].patient_id == "third id"


def test_edit_and_reused_key_are_distinguished_without_a_model(empty_deployment):
    deployment = empty_deployment.initialize()
    rows = [(key, f"from {key}", TEXTS[0], "2026-03-01") for key in ("edited", "replaced")]
    deployment.insert_rows("reports", "report_id patient_id text authored_at", rows)
    run_night(deployment)
    deployment.execute_sql(
        f"""
        UPDATE emr.reports SET {MOVE_SQL}, text = %s WHERE report_id = 'replaced';
        UPDATE emr.reports SET {MOVE_SQL}, text = text || ' Addendum.', authored_at = '2026-03-02'
        WHERE report_id = 'edited'
        """,
        [OTHER_TEXT],
    )
    run_night(deployment)
    merges = deployment.execute_sql("TABLE nightchart.patient_merges")
    assert [tuple(row) for row in merges] == [("from edited", "to edited")]
