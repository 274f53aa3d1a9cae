"""Tests that `export` includes the stored facts and filters by date, department and state."""

import json

from tests.support.discovery import discover_reports


def test_facts_are_stored_and_exports_can_be_filtered(deployment):
    text = "Full Scale IQ was 61 (in 2019 his IQ was 66), and SQ 58.\nImpression: Mild delay."
    rows = [("a", text, "2026-01-31 23:30Z", "Rehab"), ("b", "FSIQ 99", "2026-02-01 00:30Z", "ENT")]
    deployment.insert_rows("reports", "report_id text authored_at department", rows)
    deployment.write_config('[schedule]\ntimezone = "UTC"')
    deployment.run_night()

    def export_rows(*options):
        return list(map(json.loads, deployment.run_command("export", *options).stdout.splitlines()))

    [row] = export_rows("--until", "2026-01-31")
    assert (row["fsiq"], row["adaptive_score"], row["impression"]) == (61, 58, "Mild delay.")
    assert row["department"] == "Rehab"
    scores = deployment.execute_sql("SELECT * FROM nightchart.current_scores WHERE report_id = 'a'")
    assert [(score.value, score.is_current) for score in scores] == [
        (61, True),
        (66, False),
        (58, True),
    ]
    assert all(text[score.start_char : score.end_char] == score.quote for score in scores)
    assert [
        score["value"] for score in export_rows("--view", "scores", "--since", "2026-02-01")
    ] == [99]
    assert [row["id"] for row in export_rows("--department", "ENT", "--state", "skipped")] == ["b"]
    assert export_rows("--department", "ENT", "--state", "scored") == []
    csv_output = deployment.run_command("export", "--format", "csv").stdout
    assert "fsiq 61; fsiq 66 (earlier); sq 58" in csv_output


def test_a_date_filter_reports_the_records_that_have_no_date(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.insert_rows("reports", "report_id text", [("a", "text"), ("b", "text")])
    discover_reports(deployment)
    arguments = ("export", "--since", "2026-01-01")
    assert "None of the stored" in deployment.run_command(*arguments, expected_exit_code=1).stderr
    deployment.execute_sql(
        "UPDATE emr.reports SET authored_at = '2026-01-31 15:00Z' WHERE report_id = 'a'"
    )
    discover_reports(deployment)
    deployment.write_config('[schedule]\ntimezone = "Asia/Seoul"')
    completed = deployment.run_command(*arguments)
    assert "have no date: 1 reports" in completed.stderr
    assert json.loads(completed.stdout)["authored_at"] == "2026-02-01T00:00:00+09:00"
