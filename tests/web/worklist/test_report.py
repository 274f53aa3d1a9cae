"""Tests of verdicts: closing a review, invalidation by amendment, and preserving form input."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg2.errors import InsufficientPrivilege

NOTE = "</textarea><script>alert(1)</script> {{ 7 * 7 }} %s\n둘째 줄"


def test_verdict_lifecycle(worklist, report_model, other_report_model):
    kim, results = worklist.sign_in(), worklist.get_predictions()
    agreed_id, amended_id, reassigned_id = [
        f"r{index}" for index in range(6) if results[f"r{index}"].label
    ][-3:]
    label = results[agreed_id].label

    saved_page = kim.get_report("odd").submit_verdict(
        label="", other=" autism ", note=NOTE.replace("\n", "\r\n")
    )
    assert saved_page.tree.xpath("//blockquote/text()") == [NOTE]
    assert not saved_page.tree.xpath("//body//script")
    for report_id in (agreed_id, amended_id, reassigned_id):
        kim.get_report(report_id).submit_verdict(
            other=results[report_id].label.upper(), note=f"On {report_id}"
        )
    verdicts = worklist.get_verdicts()
    assert verdicts["odd"][:6] == ("odd", "PAT20", False, "autism", NOTE, "kim")
    assert (
        verdicts[agreed_id].agrees,
        verdicts[agreed_id].label,
        verdicts[agreed_id].seen_label,
    ) == ((True, label, label))
    assert "odd" not in kim.get().get_report_ids("open")
    assert set(kim.get("/?state=reviewed").get_report_ids()) == set(verdicts)

    worklist.update_report(agreed_id, "status = 'Signed'")
    worklist.update_report(amended_id, "text = text || ' Addendum.'")
    worklist.update_report(reassigned_id, "patient_id = 'PAT99'")
    remaining_report = ("draft", results[reassigned_id].patient_id, "draft")  # So it is no merge.
    worklist.insert_rows("reports", "report_id patient_id status", [remaining_report])
    worklist.promote_model(other_report_model)
    worklist.run_night("--rescore")
    worklist.execute_sql("UPDATE nightchart.runs SET started_at = started_at - interval '4 days'")
    worklist.insert_rows(
        "reports", "report_id patient_id text", [("tonight", "P", worklist.texts[10])]
    )
    worklist.run_night()
    worklist.run_command("review")
    assert "PAT20" not in (worklist.directory / "review.html").read_text()
    assert worklist.get_verdicts() == {
        report_id: verdicts[report_id] for report_id in ("odd", agreed_id)
    }
    assert verdicts[agreed_id].model_version == report_model.version
    assert "given for an earlier text" in kim.get_report(amended_id).text
    assert f"On {reassigned_id}" not in kim.get_report(reassigned_id).text

    kim.get_report("odd").submit_verdict(label="ADHD")
    assert worklist.get_verdicts()["odd"].label == "ADHD"
    assert "autism" in kim.get_report("odd").text
    for statement in ("UPDATE nightchart.verdicts SET note = ''", "TRUNCATE nightchart.verdicts"):
        with pytest.raises(InsufficientPrivilege):
            worklist.execute_sql(statement)

    worklist.execute_sql("DELETE FROM emr.reports WHERE patient_id IN ('PAT20', 'PAT99')")
    for patient_id in ("PAT20", "PAT99"):
        worklist.run_command("purge", "--patient", patient_id)
    notes = {row.note for row in worklist.execute_sql("SELECT note FROM nightchart.verdicts")}
    assert notes == {f"On {agreed_id}", f"On {amended_id}"}


def test_rejected_verdict_keeps_form_input(worklist):
    kim, lee = worklist.sign_in(), worklist.sign_in("lee")

    def assert_verdict_rejected(page, expected_status, expected_text, **fields):
        verdicts_before = worklist.execute_sql("SELECT FROM nightchart.verdicts")
        response_page = page.submit_verdict(**fields)
        assert (response_page.status, response_page.note) == (
            expected_status,
            fields.get("note", NOTE),
        )
        assert expected_text in response_page.text
        assert worklist.execute_sql("SELECT FROM nightchart.verdicts") == verdicts_before
        return response_page

    page = assert_verdict_rejected(kim.get_report("r0"), 400, "Choose one", note=NOTE)
    assert_verdict_rejected(page, 400, "Choose one", label="ADHD", other="tics")
    assert_verdict_rejected(page, 400, "10,000", label="ADHD", note="가" * 10_001)

    lee.get_report("r0").submit_verdict(other="tics")
    page = assert_verdict_rejected(page, 409, "another was given", label="ADHD")
    assert "tics" in page.text
    assert [page.submit_verdict().status for _ in ("click", "again")] == [200, 200]
    assert worklist.get_verdicts()["r0"][3:6] == ("ADHD", NOTE, "kim")
    assert len(worklist.execute_sql("SELECT FROM nightchart.verdicts")) == 2

    pages = [worklist.sign_in(f"user{index}").get_report("r1") for index in range(6)]
    with ThreadPoolExecutor(6) as executor:
        statuses = executor.map(
            lambda report_page: report_page.submit_verdict(label="ADHD").status, pages
        )
    assert sorted(statuses) == [200, 409, 409, 409, 409, 409]

    page = kim.get_report("r2")
    worklist.update_report("r2", "text = text || ' Addendum.'")
    assert_verdict_rejected(page, 409, "changed while", label="ADHD", note=NOTE)
    worklist.run_night()
    assert (
        assert_verdict_rejected(page, 409, "changed while", label="ADHD", note=NOTE)
        .submit_verdict()
        .status
        == 200
    )

    page = kim.get_report("r3")
    worklist.execute_sql("ALTER TABLE emr.reports RENAME TO away")
    assert "does not answer" in kim.get().text
    page = assert_verdict_rejected(
        page, 503, "record system does not answer", label="ADHD", note=NOTE
    )
    worklist.execute_sql("ALTER TABLE emr.away RENAME TO reports")

    database_name = worklist.execute_sql("SELECT current_database()")[0][0]
    terminate_sql = (
        f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{database_name}'"
    )
    worklist.execute_admin_sql(
        f"ALTER DATABASE {database_name} ALLOW_CONNECTIONS false", terminate_sql
    )
    page = page.submit_verdict()
    assert (page.status, page.note, kim.get().status) == (503, NOTE, 503)
    worklist.execute_admin_sql(f"ALTER DATABASE {database_name} ALLOW_CONNECTIONS true")

    worklist.execute_sql("UPDATE nightchart.sessions SET used_at = now() - interval '31 minutes'")
    page = assert_verdict_rejected(page, 401, "Keep this tab open")
    assert page.response.headers["Clear-Site-Data"] == '"storage"'
    assert not page.tree.xpath("//@data-draft-key")
    kim.get(worklist.create_link_path("lee"))  # A colleague signs in with the same browser.
    colleague_page = assert_verdict_rejected(page, 403, "Only its author")
    assert_verdict_rejected(colleague_page, 403, "Only its author")
    kim.get(worklist.create_link_path("kim"))
    assert [page.submit_verdict().status, colleague_page.submit_verdict().status] == [200, 200]
    assert worklist.get_verdicts()["r3"][3:6] == ("ADHD", NOTE, "kim")


def test_evaluate_accepts_verdict_on_unscored_report(worklist, report_model):
    worklist.execute_sql("""
        UPDATE nightchart.ledger
        SET state = 'quarantined', reason = 'failed_repeatedly', result_batch = NULL
        WHERE key = 'r0'
    """)
    kim = worklist.sign_in()
    for report_id in ("r0", "odd"):
        kim.get_report(report_id).submit_verdict(label="", other="autism")
    assert worklist.get_verdicts()["r0"].model_version is None

    evaluation = json.loads(worklist.run_command("evaluate", "--json").stdout)
    assert list(evaluation["verdicts"]) == [report_model.version]
