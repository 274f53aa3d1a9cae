"""Tests that the search index follows changes that write no ledger row of the affected record."""

import pytest

from db.worklist.search.keys import compute_id_search_keys
from tests.support.in_process_deployment import InProcessDeployment

TEXT = "He voiced suicidal thoughts at school.\n\nWISC-V FSIQ 85.\n\nDiagnosis\nADHD"
SCORE_FORM = "//form[.//input[@name='value' and @value='85']]"


@pytest.fixture(scope="module")
def worklist(stack, tmp_path_factory):
    with InProcessDeployment(stack, tmp_path_factory.mktemp("index")) as deployment:
        deployment.initialize().restart_app()
        yield deployment


def add_reports(worklist, patient_id, *report_ids):
    rows = [(report_id, patient_id, TEXT, "Child") for report_id in report_ids]
    worklist.insert_rows("reports", "report_id patient_id text department", rows)
    worklist.run_night()


def correct_iq(client, report_id, fsiq):
    page = client.get(f"/corrections/{report_id}")
    assert page.submit_form(SCORE_FORM, value=str(fsiq), action="change").status == 200


def test_purge_of_a_former_id_updates_the_reports_that_remain(worklist):
    add_reports(worklist, "FORMER1", "merged")
    client = worklist.sign_in()
    correct_iq(client, "merged", 41)
    worklist.give_verdict(client, "merged", "Seen")
    page = client.search_patient("FORMER1")
    page.submit_form("//*[contains(@class, 'self_harm_mentioned')]//form", reason="Safety plan")
    worklist.update_report("merged", "patient_id = 'SUCCESSOR1'")
    worklist.run_night()
    paths = ("/?flag=self_harm_mentioned", "/?verdict=none", "/?min_iq=85")
    assert not any("merged" in client.get(path).get_report_ids() for path in paths)
    rules_query = "SELECT rule FROM nightchart.current_flags WHERE report_id = 'merged'"
    assert ("low_scores_without_diagnosis",) in worklist.execute_sql(rules_query)

    worklist.purge_patient("FORMER1")
    assert all("merged" in client.get(path).get_report_ids() for path in paths)
    worklist.run_night()
    assert ("low_scores_without_diagnosis",) not in worklist.execute_sql(rules_query)


def test_purge_removes_the_keys_of_an_id_that_no_server_has_reindexed(worklist):
    add_reports(worklist, "QXZ907", "refiled")
    worklist.sign_in()
    worklist.update_report("refiled", "patient_id = 'SUCCESSOR2'")
    worklist.run_night()
    query = "SELECT record_id FROM nightchart.search_index WHERE keys && %s"
    keys = list(compute_id_search_keys("reports", "QXZ907"))
    assert worklist.execute_sql(query, [keys])

    worklist.purge_patient("QXZ907")
    assert not worklist.execute_sql(query, [keys])


def test_new_report_is_found_by_part_of_its_id_before_it_is_indexed(worklist):
    client = worklist.sign_in()
    rows = [("queued", "WAIT404", TEXT, "Child")]
    worklist.insert_rows("reports", "report_id patient_id text department", rows)
    matching_ids = []

    def search_pending_reports():
        for search_term in ("ait40", "ait41"):
            path = client.search_patient(search_term).response.request.full_path
            matching_ids.append(client.get(f"{path}&state=pending").get_report_ids())

    worklist.run_night(after_discovery=search_pending_reports)
    assert matching_ids == [["queued"], []]


def test_merge_over_two_runs_updates_the_report_that_moved_first(worklist):
    add_reports(worklist, "FORMER3", "first", "second")
    client = worklist.sign_in()
    correct_iq(client, "first", 93)
    for report_id, expected_ids in [("first", []), ("second", ["first"])]:
        worklist.update_report(report_id, "patient_id = 'SUCCESSOR3'")
        worklist.run_night()
        assert client.get("/?min_iq=93&max_iq=93").get_report_ids() == expected_ids
