"""Inject faults into discovery: a killed worker, and a source that is restored from a backup."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil

from db.connection import connect
from db.schema import open_transaction
from db.synthetic_emr import create_emr
from tests.support.deployment import execute_sql, wait_until
from tests.support.discovery import discover_reports
from tests.support.servers import start_stack
from tests.support.source_scans import (
    REPORTS_ONLY_TOML,
    assert_ledger_matches_source,
    insert_short_reports,
)


def test_a_worker_killed_while_it_stores_a_partition_loses_no_change(deployment):
    deployment.write_config(f"{REPORTS_ONLY_TOML}[discovery]\npartition_rows = 20")
    insert_short_reports(deployment, 1, 100)
    discover_reports(deployment)
    worker = deployment.fork_process("worker", "--pool", "reports", "--concurrency", 1)
    wait_until(lambda: deployment.execute_sql("SELECT FROM nightchart.workers"))
    deployment.execute_sql("""
        UPDATE nightchart.runs SET state = 'done', finished_at = now();
        UPDATE emr.reports SET text = 'Edited' WHERE report_id LIKE '%5';
        DELETE FROM emr.reports WHERE report_id LIKE '%7'
    """)

    def count_blocked_scans():
        query = "SELECT FROM pg_locks WHERE relation = 'nightchart.staged_records'::regclass"
        return len(deployment.execute_sql(f"{query} AND NOT granted"))

    with ThreadPoolExecutor() as executor:
        with open_transaction(deployment.settings, timeout_seconds=300) as cursor:
            cursor.execute("LOCK nightchart.staged_records IN SHARE MODE")
            future = executor.submit(discover_reports, deployment)
            wait_until(lambda: count_blocked_scans() == 2)  # The coordinator's and the worker's.
            [process] = psutil.Process(worker.pid).children()
            process.kill()
            wait_until(lambda: not process.is_running())
        summary = future.result()
    assert (summary.problem, summary.changed, summary.withdrawn) == (None, 10, 10)
    assert_ledger_matches_source(deployment)


def test_a_restored_source_that_reuses_a_transaction_id_is_hashed_again(
    empty_deployment, tmp_path_factory
):
    def edit_report(text):
        statement = "UPDATE emr.reports SET text = %s RETURNING xmin"
        return execute_sql(emr_stack.database_url, statement, [text])

    def replace_directory(source_directory, target_directory):
        emr_stack.postgres.stop()
        shutil.rmtree(target_directory, ignore_errors=True)
        subprocess.run(["cp", "-a", source_directory, target_directory], check=True)
        emr_stack.start_servers()

    deployment = empty_deployment.initialize()
    deployment.write_config(REPORTS_ONLY_TOML)
    with ExitStack() as cleanup:
        emr_stack = start_stack(tmp_path_factory.mktemp("emr"))
        cleanup.callback(emr_stack.erase_data)
        deployment.env["NIGHTCHART_SOURCE_URL"] = emr_stack.database_url
        with connect(emr_stack.database_url, "the source") as emr, emr.transaction() as cursor:
            create_emr(cursor)
            cursor.execute("INSERT INTO emr.reports VALUES ('r1', 'p1', 'Backed up')")
        backup_directory = emr_stack.home / "backup"
        replace_directory(emr_stack.postgres.directory, backup_directory)
        lost_xmin = edit_report("Lost in the restore")
        discover_reports(deployment)

        replace_directory(backup_directory, emr_stack.postgres.directory)
        assert edit_report("Written after the restore") == lost_xmin
        # The restored server overtakes the position that the last run saw.
        execute_sql(
            emr_stack.database_url, "CREATE TABLE numbers AS SELECT generate_series(1, 9e4)"
        )
        execute_sql(emr_stack.database_url, "CHECKPOINT")
        summary = discover_reports(deployment)
        assert (summary.problem, summary.changed) == (None, 1)
        assert_ledger_matches_source(deployment)
