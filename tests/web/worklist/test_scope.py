"""Tests that pages follow a record's department and physicians as the source changes them."""

import pytest

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from tests.support.in_process_deployment import InProcessDeployment
from web.review import write_review


@pytest.fixture(scope="module")
def worklist(stack, report_model, tmp_path_factory):
    with InProcessDeployment(stack, tmp_path_factory.mktemp("scope")) as deployment:
        yield deployment.seed_reports(report_model)


def test_closed_report_leaves_its_department_at_once_and_is_new_in_the_next(worklist):
    kim, lee = worklist.sign_in(), worklist.sign_in("lee", ["Adult"])
    worklist.give_verdict(kim, "r2", "Closed")
    patient_path = kim.search_patient("PAT2").response.request.path
    lee.get()
    last_access_id = worklist.execute_sql("SELECT max(id) FROM nightchart.accesses")[0][0]
    worklist.execute_sql(
        "UPDATE emr.reports SET department = 'Adult' WHERE report_id IN ('r1', 'r2')"
    )

    assert [kim.get_report("r2").status, kim.get(patient_path).status] == [404, 404]
    assert not {"r1", "r2"} & set(kim.get().get_report_ids())
    assert "Some reports are not shown" in kim.get().text
    assert kim.get_report("r0").get_report_ids("others") == []
    assert not worklist.execute_sql(
        "SELECT FROM nightchart.access_log WHERE access_id > %s AND report_id IN ('r1', 'r2')",
        [last_access_id],
    )

    worklist.update_report("r1", "department = 'Child'")
    worklist.execute_sql("""
        UPDATE nightchart.runs SET started_at = started_at - interval '5 days';
        UPDATE nightchart.ledger SET queued_at = queued_at - interval '5 days'
    """)
    worklist.insert_rows("reports", "report_id text", [("tonight", worklist.texts[10])])
    worklist.run_night()
    assert lee.get().get_report_ids("new") == ["r2"]
    assert "Some reports are not shown" not in kim.get().text

    worklist.write_config('[reports.where]\ndepartment = ["Adult"]')
    write_review(worklist.settings, worklist.directory / "review.html")
    worklist.write_config("")
    assert "PAT2<" in (worklist.directory / "review.html").read_text()


def test_report_listed_once_per_signer_is_seen_by_each(worklist):
    worklist.execute_sql("""
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey;
        INSERT INTO emr.reports (report_id, patient_id, text, authored_at, department, physician)
        SELECT report_id, patient_id, text, authored_at, 'Neurology', 'second'
        FROM emr.reports WHERE report_id = 'r3'
    """)
    worklist.run_night()
    clients = {name: worklist.sign_in(name, [], physician=name) for name in ("d3", "second", "d5")}
    assert [client.get_report("r3").status for client in clients.values()] == [200, 200, 404]
    neurologist = worklist.sign_in("choi", ["Neurology"])
    assert neurologist.get("/?department=Neurology").get_report_ids() == ["r3"]

    for signer, successor in [("second", "d5"), ("d3", "second")]:
        worklist.execute_sql(
            "UPDATE emr.reports SET physician = %s WHERE report_id = 'r3' AND physician = %s",
            [successor, signer],
        )
        worklist.run_night()
        assert [clients[name].get_report("r3").status for name in (signer, successor)] == [404, 200]


def test_response_is_not_opened_up_by_losing_its_department(worklist):
    with open_transaction(worklist.settings) as cursor:
        create_answers_table(cursor)
    rows = [("a", "PAT0", "Emptied", "1", "2", "Adult"), ("b", "PAT0", "Moved", "1", "2", "Child")]
    columns = "response_id patient_id instrument item_id value department"
    worklist.insert_rows("questionnaire_answers", columns, rows)
    worklist.run_night()
    kim, lee = worklist.sign_in(), worklist.sign_in("lee", ["Adult"])

    def list_instruments(page):
        return [name for name in ("Emptied", "Moved") if f"{name}:" in page.text]

    assert list_instruments(kim.get_report("r0")) == ["Moved"]
    worklist.execute_sql("""
        UPDATE emr.questionnaire_answers SET department = CASE response_id WHEN 'b' THEN 'Adult' END
    """)
    assert list_instruments(kim.get_report("r0")) == []
    worklist.run_night()
    assert list_instruments(kim.get_report("r0")) == []
    assert list_instruments(lee.get_report("r6")) == ["Emptied", "Moved"]


def test_renamed_department_gives_a_warning_instead_of_an_empty_list(worklist):
    kim = worklist.sign_in()
    assert "No report is filed under" not in kim.get().text
    worklist.execute_sql("UPDATE emr.reports SET department = 'Youth' WHERE department = 'Child'")
    page_before_run = kim.get()
    assert not worklist.run_night(confirm_withdrawals=True).problem
    assert "If a department was renamed" in page_before_run.text
    assert "No report is filed under “Child”" in kim.get().text
    for page in (page_before_run, kim.get()):
        assert "Nothing is waiting" not in page.text


def test_numbered_rows_listed_once_per_signer_are_one_report(stack, tmp_path, report_model):
    with InProcessDeployment(stack, tmp_path) as deployment:
        deployment.initialize(report_model).write_config('[reports.columns]\nline = "line"')
        deployment.execute_sql("ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey, ADD line int")
        rows = [("r", "p", line, "Text.", signer) for line in (1, 2) for signer in ("d1", "d2")]
        deployment.insert_rows("reports", "report_id patient_id line text physician", rows)
        assert deployment.run_night().queued == 1
        deployment.restart_app()
        for signer in ("d1", "d2"):
            assert deployment.sign_in(signer, [], physician=signer).get_report("r").status == 200
