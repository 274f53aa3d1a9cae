"""Inject each kind of fault once, reusing the same workers for consecutive nights."""

import json
import signal
from unittest.mock import patch

import pytest

from db.queue import heartbeats, leases
from db.schema import open_database
from tasks.celery_task import release_batch
from tasks.discover import DiscoveryRequest, run_discovery
from tests.support.fault_harness import BATCH_SIZE, POISON_REPORT_IDS, FaultHarness
from tests.support.fault_injection import (
    FAULTS,
    empty_source_temporarily,
    get_live_descendants,
    has_exited,
    suspend_process,
)

# long_form.py covers the remaining faults.
QUICK_FAULTS = """
    kill_process-scoring kill_node-commit freeze_node-scoring freeze_node-copy freeze_node-commit
    restart_postgres-copy flush_redis restart_redis freeze_redis stop_source
    disconnect_checksum_query disconnect_key_scan start_second_run promote_model sigterm_to_all
    ctrl_c
"""


@pytest.fixture(scope="module")
def shared_harness(servers, models, tmp_path_factory):
    with FaultHarness(
        servers, tmp_path_factory.mktemp("harness"), models, report_count=200
    ) as harness:
        yield harness.record_baseline()


@pytest.fixture
def harness(shared_harness, request):
    initial_failure_count = request.session.testsfailed
    shared_harness.wait_for_nodes()
    yield shared_harness
    if request.session.testsfailed > initial_failure_count:
        shared_harness.reset_state()


@pytest.mark.parametrize("fault", QUICK_FAULTS.split())
def test_a_fault_changes_no_result(harness, fault):
    with harness.run_slow_night():
        FAULTS[fault](harness)


def test_node_survives_process_killed_with_unread_result(harness):
    """Simulate a task that ends exactly at its time limit, or while its node is suspended."""
    with harness.run_slow_night():
        with (
            harness.pause_at_breakpoint() as process,
            harness.enable_flags(f"exiting.{process.pid}"),
        ):
            log_path = harness.get_node(process).log
            with suspend_process(process.parent()):
                process.resume()
                harness.wait_until(lambda: has_exited(process))
                log_offset = len(log_path.read_text())
        harness.wait_until(lambda: "Batch committed" in log_path.read_text()[log_offset:])


def test_only_poison_records_are_quarantined_until_edited_or_retried(harness):
    harness.delete_results()
    with harness.enable_flags(*POISON_REPORT_IDS):
        assert "nightchart retry" in harness.run_command("run", expected_exit_code=3).stderr
        assert harness.diff_against_baseline() == dict.fromkeys(
            POISON_REPORT_IDS.values(), "quarantined"
        )
        assert "0 to score" in harness.run_command("run", expected_exit_code=3).stderr
    harness.assert_status_and_metrics_leak_nothing()

    report_filter = f"report_id = '{POISON_REPORT_IDS['hanging']}'"
    harness.execute_source_sql(f"UPDATE emr.stored SET text = text || ' ' WHERE {report_filter}")
    harness.run_command("run", expected_exit_code=3)
    assert harness.count_rows(
        f"current_predictions WHERE {report_filter} AND probabilities IS NOT NULL"
    )
    assert harness.count_rows("ledger WHERE state = 'quarantined'") == len(POISON_REPORT_IDS) - 1

    harness.execute_source_sql(f"UPDATE emr.stored SET text = left(text, -1) WHERE {report_filter}")
    harness.run_command("retry")
    harness.run_command("run")
    harness.assert_matches_baseline()


def test_a_new_model_ends_a_quarantine(harness):
    harness.delete_results()
    with harness.enable_flags("raising"):
        harness.run_command("run", expected_exit_code=3)
    harness.promote_model(harness.other_model)
    harness.run_command("run")
    harness.promote_model(harness.model)
    assert (
        harness.get_predictions()[POISON_REPORT_IDS["raising"]].model_version
        == harness.other_model.version
    )


def test_empty_source_removes_no_results(harness):
    harness.run_command("run", "--rescore")
    with empty_source_temporarily(harness):
        assert "--confirm-withdrawals" in harness.run_command("run", expected_exit_code=1).stderr
    harness.assert_matches_baseline()

    harness.promote_model(harness.other_model)
    with harness.enable_flags("slow"):
        harness.start_run("--rescore")
        with harness.pause_at_breakpoint() as process, empty_source_temporarily(harness):
            process.resume()
            assert "--confirm-withdrawals" in harness.wait_for_runs(expected_exit_code=1)
    assert not harness.count_rows(
        "current_predictions WHERE scored_at IS NULL OR content_hash IS NULL"
    )
    harness.promote_model(harness.model)
    harness.run_command("run", "--rescore")
    harness.assert_matches_baseline()


def test_node_with_failed_probes_claims_nothing_and_reports_error(harness):
    skewed_node = harness.launch_command("worker", "--pool", "reports", "--skewed")
    harness.wait_until(lambda: '"Ready"' in skewed_node.log.read_text())
    with harness.run_slow_night():
        harness.wait_until(lambda: harness.count_rows("workers WHERE problem LIKE 'Model %'"))
    worker_errors = [
        worker["problem"]
        for worker in json.loads(harness.run_command("status", "--json").stdout)["workers"]
    ]
    assert any(harness.model.version in error for error in worker_errors if error)
    skewed_node.terminate()
    assert skewed_node.wait(timeout=60) == 0
    assert "ModelError" in skewed_node.log.read_text()
    assert "Batch committed" not in skewed_node.log.read_text()


def test_run_times_out_on_unavailable_source_without_counting_failures(harness):
    with harness.run_slow_night():
        (run := harness.runs.pop()).kill()
        with patch.dict(harness.env, NIGHTCHART_PATIENCE_SECONDS="2"):
            initial_run_count = harness.count_rows("runs")
            run = harness.start_run()
        harness.wait_until(lambda: harness.count_rows("runs") > initial_run_count)
        with harness.hold_source_lock("LOCK emr.stored"):
            assert "NIGHTCHART_SOURCE_URL" in harness.wait_for_runs(expected_exit_code=1), (
                run.log.read_text()
            )
        assert not harness.count_rows("ledger WHERE failures > 0")
        harness.start_run()


def test_run_restarts_killed_workers_and_workers_exit_with_run(harness):
    with harness.run_slow_night("--workers", 1):
        [run] = harness.runs
        [first_process, *_] = harness.wait_until(lambda: get_live_descendants(run))
        first_process.kill()
        harness.wait_until(lambda: len(set(get_live_descendants(run)) - {first_process}) == 2)
        with harness.pause_at_breakpoint():
            descendants = get_live_descendants(run)
            harness.runs.pop().kill()
        assert run.wait() == -signal.SIGKILL
        harness.start_run()
    harness.wait_until(lambda: all(map(has_exited, descendants)))


def test_every_node_still_works_and_nothing_has_leaked(harness):
    harness.assert_every_node_works()
    harness.assert_status_and_metrics_leak_nothing()


def test_scoring_timeout_counts_against_record_not_worker(deployment, report_model):
    deployment.add_reports(1)
    with open_database(deployment.settings) as database:
        run_discovery(deployment.settings, database, DiscoveryRequest())
        with database.transaction() as cursor:
            heartbeats.record_heartbeat(cursor, "node", ["reports"], 1)
        batch = leases.claim_batch(database, "reports", report_model.version, "task", 1, 60)
        leases.begin_scoring(database, batch)
    for _ in range(2):  # Celery reports a time limit twice.
        release_batch(deployment.settings, "node", "reports", "task", TimeoutError())
    assert deployment.execute_sql("SELECT failures FROM nightchart.ledger") == [(1,)]
    assert deployment.execute_sql("SELECT problem FROM nightchart.workers") == [(None,)]


def test_claim_limit_holds_with_stale_statistics(deployment, report_model):
    deployment.insert_rows(
        "reports", "report_id text", [(f"r{index}", "text") for index in range(2000)]
    )
    with open_database(deployment.settings) as database:
        run_discovery(deployment.settings, database, DiscoveryRequest())
        deployment.execute_sql("""
            ALTER TABLE nightchart.ledger SET (autovacuum_enabled = false);
            UPDATE nightchart.ledger SET priority = NULL;
            ANALYZE nightchart.ledger;
            UPDATE nightchart.ledger SET priority = 1
        """)
        for claim_count in range(1, 4):
            batch = leases.claim_batch(
                database, "reports", report_model.version, "task", BATCH_SIZE, 60
            )
            assert len(batch.record_ids) == BATCH_SIZE
            assert deployment.execute_sql("SELECT count(lease) FROM nightchart.ledger") == [
                (claim_count * BATCH_SIZE,)
            ]
