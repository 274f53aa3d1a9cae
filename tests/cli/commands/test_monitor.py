"""Test the table and JSON output of `nightchart status`."""

import json
import re

import pytest

from tests.support.seeded_deployment import wait_until

SLOW_IMPORT_PACKAGES = {
    *("celery", "lightgbm", "matplotlib", "mecab_ko", "nltk", "numpy", "onnxruntime", "scipy"),
    *("sentence_transformers", "shap", "sklearn", "spacy", "sqlalchemy", "torch", "xgboost"),
}


def get_status_lines(deployment):
    deployment.env["COLUMNS"] = "80"
    return [" ".join(line.split()) for line in deployment.run_command("status").stdout.splitlines()]


def test_status_lists_missing_components_before_first_run(empty_deployment):
    assert (
        "nightchart migrate" in empty_deployment.run_command("status", expected_exit_code=1).stderr
    )

    assert list(filter(None, get_status_lines(empty_deployment.initialize()))) == [
        "No run yet. Start one with `nightchart run` or `nightchart scheduler`.",
        "No backlog.",
        "No worker is running.",
        "No model is active.",
    ]


def test_status_shows_run_as_table_and_json(scored_deployment, report_model):
    deployment = scored_deployment
    deployment.env["TZ"] = "Asia/Seoul"
    deployment.execute_sql("""
        UPDATE nightchart.runs
        SET started_at = '2026-03-01 17:00Z', finished_at = '2026-03-01 17:04Z'
    """)
    wait_until(lambda: deployment.execute_sql("SELECT name FROM nightchart.workers"))

    lines = get_status_lines(deployment)
    json_output = deployment.run_command("status", "--json").stdout

    assert re.fullmatch(r"Run 1 was done \d+ days ago\.", lines[0])
    assert "1 Mar 02 02:00 4 min done reports 12 0 0 11" in lines
    assert "reports skipped not_final 1" in lines
    assert any(line.endswith("reports 1 ready") for line in lines)
    assert any(line.startswith(f"reports {report_model.version}") for line in lines)
    status = json.loads(json_output)
    assert status["last_success_at"] == status["runs"][0]["finished_at"]
    assert (status["runs"][0]["new"], status["runs"][0]["finished"]) == (12, 11)
    assert sum(outcome["records"] for outcome in status["records"]) == 12
    assert [model["version"] for model in status["models"]] == [report_model.version]
    assert {worker["pool"] for worker in status["workers"]} == {"reports", "items"}
    assert "MARKER" not in json_output + "".join(lines)


def test_status_lists_errors_first(scored_deployment):
    deployment = scored_deployment
    deployment.execute_sql("""
        UPDATE nightchart.runs
        SET started_at = now() - interval '6 days', finished_at = now() - interval '6 days';
        UPDATE nightchart.ledger SET state = 'quarantined', result_batch = NULL WHERE key = 'r2';
        UPDATE nightchart.ledger SET priority = 0, queued_at = now() - interval '5 hours'
        WHERE key IN ('r1', 'r3');
        UPDATE nightchart.workers SET problem = E'[bold]No \\x1b[2Jassets.';
        DELETE FROM emr.reports
    """)
    deployment.run_command("run", expected_exit_code=1)

    lines = get_status_lines(deployment)

    assert re.fullmatch(r"Run 2 failed \d+ s ago\. The last success was 6 days ago\.", lines[0])
    assert "have vanished from the source" in lines[1]
    assert lines[2].endswith(": [bold]No [2Jassets.")
    assert lines[3].startswith("No new report for 6 days.")
    assert lines[4].startswith("Records in quarantine: 1.")
    assert "reports 2 0 5 h" in lines


@pytest.mark.parametrize("arguments", ["--help", "status", "status --json", "metrics"])
def test_no_model_library_is_imported(deployment, arguments):
    deployment.env["PYTHONPROFILEIMPORTTIME"] = "1"

    import_log = deployment.run_command(*arguments.split()).stderr

    packages = set(re.findall(r"\| +(\w+)[\w.]*$", import_log, re.MULTILINE))
    assert "typer" in packages
    assert not packages & SLOW_IMPORT_PACKAGES
