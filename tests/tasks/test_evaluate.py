"""Test the evaluation of stored results, including those of earlier releases."""

import csv
import json
from datetime import UTC, datetime

from nightchart.synthetic.patients import ADHD
from nightchart.synthetic.reports import generate_reports
from scheduler.beat import run_scheduled_tick
from tests.support.releases import restore_database
from tests.support.seeded_deployment import LABELS, wait_until


def test_score_and_evaluate_give_the_same_metrics(deployment, report_model):
    reports = list(generate_reports(30, 5, labels=(*LABELS, "other")))
    rows = [
        (f"r{index}", f"n{index}", report.text, report.label, "2026-03-10")
        for index, report in enumerate(reports)
    ]
    deployment.insert_rows("reports", "report_id patient_id text suggested_label authored_at", rows)
    with (deployment.directory / "labelled.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("report_id", "patient_id", "text", "label", "authored_at"), *rows]
        )
    report_model.save(deployment.directory / "model")
    deployment.run_night()

    database_evaluation = json.loads(
        deployment.run_command("evaluate", "labelled.csv", "--json").stdout
    )
    process = deployment.run_command(
        "score", "labelled.csv", "--model", "model", "--evaluation", "e.json"
    )
    assert len(process.stdout.splitlines()) == 30
    assert f"Errors: {database_evaluation['errors']}." in process.stderr
    file_evaluation = json.loads((deployment.directory / "e.json").read_text())
    assert database_evaluation["other_outcomes"]
    # Reports with the same date have no defined order, so the trends may differ.
    del file_evaluation["trend"], database_evaluation["trend"]
    assert file_evaluation == database_evaluation
    (deployment.directory / "strangers.csv").write_text("patient_id,diagnosis\n42,ADHD\n")
    assert (
        "leading zeros"
        in deployment.run_command("evaluate", "strangers.csv", expected_exit_code=1).stderr
    )


def test_results_from_the_first_release_are_evaluated(empty_deployment):
    deployment = empty_deployment
    restore_database(deployment, "0.1.0")
    first_results = deployment.execute_sql("""
        SELECT DISTINCT ON (id) p.label FROM nightchart.predictions p
        JOIN nightchart.ledger l ON id = record_id AND l.patient_id = p.patient_id
        WHERE p.state <> 'skipped' AND l.state <> 'withdrawn' ORDER BY id, scored_at
    """)
    deployment.run_command("migrate")
    deployment.execute_sql("UPDATE emr.reports SET label = 'ADHD'")
    evaluation = json.loads(deployment.run_command("evaluate", "--json").stdout)
    labels = [row.label for row in first_results if row.label]
    assert (evaluation["scored"], evaluation["errors"]) == (
        len(labels),
        len(labels) - labels.count(ADHD),
    )
    assert labels


def test_scheduler_refreshes_the_trend_once_per_run(deployment):
    deployment.postpone_next_night()
    deployment.add_reports(4)
    deployment.execute_sql("UPDATE emr.reports SET label = 'ADHD'")
    deployment.fork_process("worker")

    def tick_and_load_evaluations():
        run_scheduled_tick(deployment.settings, datetime.now(UTC))
        return deployment.execute_sql("SELECT * FROM nightchart.evaluations")

    [evaluation_row] = wait_until(tick_and_load_evaluations)
    labeled_count = sum(row.label is not None for row in deployment.get_predictions().values())
    assert evaluation_row.trend["periods"]["all"]["scored"] == labeled_count > 0
    assert tick_and_load_evaluations() == [evaluation_row]
