"""The reports pool gives facts without a model, and labels once one is promoted."""

from db.results.purge import purge_history
from db.schema import open_transaction
from tasks.pools import RECORD_TYPES
from tests.support.flagged_reports import ADHD_REPORT, LOW_IQ_REPORT
from tests.support.in_process_night import close_run, discover, run_night, score_queue


def test_promotion_adds_labels_to_extracted_reports(empty_deployment, report_model):
    deployment = empty_deployment.initialize()
    deployment.add_reports(4)
    rows = [("adhd", "a", ADHD_REPORT), ("low", "b", LOW_IQ_REPORT), ("empty", "c", " ")]
    deployment.insert_rows("reports", "report_id patient_id text", rows)
    deployment.run_command("run", "--workers", 1)
    results = deployment.get_predictions()
    assert results.pop("empty").state == "skipped"
    assert {(row.state, row.reason, row.label, row.model_version) for row in results.values()} == {
        ("extracted", None, None, None)
    }
    queries = [
        f"SELECT * FROM nightchart.current_{name} ORDER BY report_id, start_char"
        for name in ("diagnoses", "scores", "symptoms", "flags")
    ]
    facts = list(map(deployment.execute_sql, queries))
    assert ("adhd", "adhd", "affirmed") in {
        (row.report_id, row.diagnosis, row.status) for row in facts[0]
    }
    assert "low" in {row.report_id for row in facts[3]}
    assert deployment.execute_sql("TABLE nightchart.served_results") == []
    assert "Results: 0" in deployment.run_command("evaluate").stdout
    assert discover(deployment)[0].queued == 0

    deployment.promote_model(report_model)
    assert discover(deployment)[0].queued == 6
    assert list(map(deployment.execute_sql, queries)) == facts
    score_queue(deployment)
    assert list(map(deployment.execute_sql, queries)) == facts
    close_run(deployment)
    assert list(map(deployment.execute_sql, queries)) == facts
    assert deployment.get_predictions()["r0"].model_version == report_model.version

    with open_transaction(deployment.settings) as cursor:
        assert purge_history(cursor, RECORD_TYPES.values(), 0) == 6
    first_results = deployment.execute_sql("TABLE nightchart.served_results")
    assert [row.model_version for row in first_results] == 6 * [report_model.version]
    run_night(deployment)
    assert deployment.execute_sql("SELECT count(*) FROM nightchart.predictions")[0].count == 7


def test_large_picture_needs_review_before_and_after_a_promotion(empty_deployment, report_model):
    deployment = empty_deployment.initialize()
    body = f"<p>{ADHD_REPORT.replace('Full Scale IQ', 'room')}<img width=600 height=300></p>"
    deployment.insert_rows("reports", "report_id patient_id text", [("r", "p", body)])
    for model_version in (None, report_model.version):
        if model_version:
            deployment.promote_model(report_model)
        run_night(deployment)
        result = deployment.get_predictions()["r"]
        assert (result.state, result.reason) == ("needs_review", "unread_picture")
        assert result.model_version == model_version
        first_results = deployment.execute_sql("TABLE nightchart.served_results")
        assert [row.model_version for row in first_results] == [model_version] * bool(model_version)
