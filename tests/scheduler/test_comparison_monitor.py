"""Test that a model comparison yields to a nightly run and resumes after being killed."""

import json
import os
import signal
from dataclasses import replace

from db.queue import shadow
from db.results import comparisons
from db.schema import open_database, open_transaction
from nightchart.modelfile import ModelFile
from nightchart.results import Prediction
from scheduler.comparison_monitor import start_comparison
from tasks.celery_task import WorkerContext, score_until_deadline
from tests.support.discovery import discover_reports
from tests.support.releases import RELEASES_DIRECTORY
from tests.support.seeded_deployment import wait_until

FORMAT_1_MODEL_PATH = RELEASES_DIRECTORY / "0.1.0/reports-1-lr.zip"
COMPLETED_RESULTS_QUERY = "SELECT id FROM nightchart.shadow_results WHERE candidate IS NOT NULL"


def test_queue_waits_for_runs_fences_late_commits_and_limits_retries(deployment, report_model):
    deployment.add_reports(3)
    version = report_model.version
    with open_database(deployment.settings) as database:

        def run_in_transaction(action, *arguments):
            with database.transaction() as cursor:
                return action(cursor, *arguments)

        comparison = start_comparison(deployment.settings, database, version, version)
        discover_reports(deployment)
        assert run_in_transaction(shadow.claim_batch, comparison.id, "a", 9, 60) == {}
        deployment.execute_sql("UPDATE nightchart.runs SET state = 'stopped', finished_at = now()")
        leased_ids = run_in_transaction(
            shadow.claim_batch, comparison.id, "a", 9, 0
        )  # The lease expires immediately.
        assert len(leased_ids) == 3
        for task_id in "bcd":
            [failing_id] = run_in_transaction(
                shadow.claim_batch, comparison.id, task_id, 9, 60
            ).values()
            assert run_in_transaction(shadow.expire_lease, task_id, True)
        run_in_transaction(
            shadow.commit_batch,
            "a",
            [(result_id, None, None, {}, {}, None) for result_id in leased_ids.values()],
        )
        assert {row.id for row in deployment.execute_sql(COMPLETED_RESULTS_QUERY)} == set(
            leased_ids.values()
        ) - {failing_id}
        assert run_in_transaction(shadow.claim_batch, comparison.id, "e", 9, 60) == {}
        assert run_in_transaction(comparisons.poll_comparison, comparison.id).pending_count == 0

        deployment.execute_sql(
            "UPDATE nightchart.comparisons SET watched_at = now() - interval '1 minute'"
        )
        assert run_in_transaction(shadow.get_pending_comparison, "reports") is None


def test_killed_comparison_resumes_and_format_1_model_warns_of_missing_metadata(deployment):
    deployment.env["NIGHTCHART_BATCH_REPORTS"] = "2"
    deployment.add_reports(16)
    deployment.execute_sql(
        "UPDATE emr.reports SET label = 'ADHD', patient_id = 'new' || patient_id"
    )
    deployment.execute_sql("UPDATE emr.reports SET status = 'draft' WHERE report_id = 'r0'")
    format_1_model = replace(ModelFile.load(FORMAT_1_MODEL_PATH), demo=False)
    format_1_model.save(deployment.directory / "old")
    worker = deployment.fork_worker()
    worker.send_signal(signal.SIGSTOP)
    command = deployment.fork_process("models", "compare", "old")
    wait_until(lambda: deployment.execute_sql("SELECT FROM nightchart.shadow_results"))
    with open_transaction(deployment.settings) as lock_cursor:
        lock_cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        lock_cursor.execute("SELECT FROM nightchart.shadow_results LIMIT 8 FOR UPDATE")
        worker.send_signal(signal.SIGCONT)  # The worker skips the locked rows.
        wait_until(lambda: len(deployment.execute_sql(COMPLETED_RESULTS_QUERY)) == 7)
        for process in (worker, command):
            os.killpg(process.pid, signal.SIGKILL)
    completed_rows = set(deployment.execute_sql(COMPLETED_RESULTS_QUERY))

    resumed_process = deployment.run_command("models", "compare", "old", "--workers", 1, "--json")
    comparison = json.loads(resumed_process.stdout)
    assert (comparison["reports"], comparison["not_compared"]) == (15, 0)
    assert completed_rows < set(deployment.execute_sql(COMPLETED_RESULTS_QUERY))
    assert (
        f"cannot leave out the patients whom model {format_1_model.version}"
        in resumed_process.stderr
    )
    assert not deployment.execute_sql("TABLE nightchart.ledger")
    promote_process = deployment.run_command(
        "models", "promote", format_1_model.version, "--override", "A test"
    )
    assert "not checked against a guess" in promote_process.stderr


def test_impossible_comparison_reports_its_cause(deployment, report_model):
    deployment.env["NIGHTCHART_PATIENCE_SECONDS"] = "1"

    def get_compare_error(model):
        return deployment.run_command("models", "compare", model, expected_exit_code=1).stderr

    assert "no final report" in get_compare_error(report_model.version)
    deployment.add_reports(2)
    assert "No worker serves reports" in get_compare_error(report_model.version)
    settings = report_model.settings | {"labels": ["civic", "care"]}
    replace(report_model, settings=settings, probes=[]).save(deployment.directory / "other")
    assert "'civic', 'care', are none of the active model's" in get_compare_error("other")
    assert len(deployment.execute_sql("SELECT FROM nightchart.models")) == 1


def test_failing_report_affects_neither_other_reports_nor_worker_status(deployment, report_model):
    class FailingModel:
        def score(self, texts):
            assert not any("poison" in text for text in texts)
            return [Prediction("needs_review", "unsure") for _ in texts]

    deployment.add_reports(4)
    deployment.execute_sql("UPDATE emr.reports SET text = 'poison' WHERE report_id = 'r2'")
    with open_database(deployment.settings) as database:
        start_comparison(deployment.settings, database, report_model.version, report_model.version)
    deployment.execute_sql("INSERT INTO nightchart.workers VALUES ('node', 'reports', 1)")
    worker = WorkerContext("node", 1, lambda *_: FailingModel())
    for task_id in "abcdefg":
        score_until_deadline(deployment.settings, worker, "reports", task_id)
        assert deployment.execute_sql("SELECT problem FROM nightchart.workers") == [(None,)]
    assert len(deployment.execute_sql(COMPLETED_RESULTS_QUERY)) == 3
    assert not deployment.execute_sql("SELECT FROM nightchart.shadow_results WHERE is_waiting")
