"""Tests of a source or a results database that went back to an earlier state."""

import shutil
from contextlib import contextmanager

import pytest

from config.paths import get_stack_directory
from db import restore
from db.local.stack import LocalStack
from db.schema import open_database, open_transaction
from db.status import read_status
from nightchart.errors import NightchartError
from tasks.score import process_batches
from tests.support.deployment import execute_sql, wait_until
from tests.support.discovery import discover_reports, read_ledger
from tests.support.in_process_deployment import InProcessDeployment
from workers.preflight import run_checks


def is_restore_incomplete(deployment):
    with open_transaction(deployment.settings, read_only=True) as cursor:
        return read_status(cursor).is_restore_incomplete


def test_restored_dump_admits_nobody_and_reuses_no_record_id(stack, tmp_path, report_model):
    with InProcessDeployment(stack, tmp_path) as deployment:
        deployment.seed_reports(report_model)
        kim, removed_user = deployment.sign_in(), deployment.sign_in("lee")
        deployment.execute_sql("VACUUM (FULL, FREEZE) nightchart.database_stamp")
        assert not is_restore_incomplete(deployment)
        dump = deployment.dump_schema()
        deployment.execute_sql("DELETE FROM nightchart.users WHERE name = 'lee'")
        deployment.insert_rows("reports", "report_id text", [("lost", "text")])
        discover_reports(deployment)
        lost_id = read_ledger(deployment)[-1].id

        deployment.restore_schema(dump)

        assert is_restore_incomplete(deployment)
        assert "restored from a backup" in removed_user.get().text
        assert "Repeat every purge" in deployment.run_command("migrate").stderr
        assert [kim.get().status, removed_user.get().status] == [401, 401]
        deployment.run_command("users", "confirm", "kim")
        assert kim.get(deployment.create_link_path("kim")).status == 200
        assert removed_user.get(deployment.create_link_path("lee")).status == 403
        assert is_restore_incomplete(deployment)
        deployment.execute_sql("DELETE FROM nightchart.users WHERE name = 'lee'")
        assert not is_restore_incomplete(deployment)

        deployment.update_report("lost", "report_id = 'other'")
        discover_reports(deployment)
        assert read_ledger(deployment)[-1].id > lost_id + restore.MIN_LEDGER_ID_GAP / 2
        assert kim.get().status == 200
        with open_transaction(deployment.settings) as cursor:
            assert restore.handle_restore(cursor, is_declared=True)
        assert kim.get().status == 401


@pytest.fixture(scope="module")
def primary(tmp_path_factory):
    local_stack = LocalStack(tmp_path_factory.mktemp("primary"))
    local_stack.postgres.start()
    yield local_stack
    local_stack.erase_data()


@contextmanager
def open_standby(deployment):
    """Copy the server of `deployment`, and yield the copy, a disconnected standby, and its URL."""
    primary, standby = deployment.stack, LocalStack(deployment.directory / "standby")
    [(database_name,)] = deployment.execute_sql("SELECT current_database()")
    primary.postgres.stop()
    shutil.copytree(get_stack_directory(primary.home), get_stack_directory(standby.home))
    (standby.postgres.directory / "standby.signal").touch()
    primary.postgres.start()
    try:
        standby.postgres.start()
        yield standby, standby.database_url.replace("/nightchart?", f"/{database_name}?")
    finally:
        standby.erase_data()


def promote_standby(url):
    execute_sql(url, "SELECT pg_promote(wait => false)")
    wait_until(lambda: execute_sql(url, "SELECT WHERE NOT pg_is_in_recovery()"))


def test_physical_copy_that_is_behind(primary, tmp_path):
    deployment = InProcessDeployment(primary, tmp_path).initialize()
    rows = [("kept", "p", "text"), ("erased", "gone", "text")]
    deployment.insert_rows("reports", "report_id patient_id text", rows)
    discover_reports(deployment)
    with open_standby(deployment) as (_, copy_url):
        # No run follows the purge, so only the purge knows that the copy is behind.
        deployment.execute_sql("DELETE FROM emr.reports WHERE patient_id = 'gone'")
        deployment.purge_patient("gone")
        deployment.env["NIGHTCHART_SOURCE_URL"] = copy_url
        error_message = discover_reports(deployment).problem
        assert "has gone backwards" in error_message
        assert error_message in [result.message for result in run_checks(deployment.settings)]
        with (
            open_database(deployment.settings) as database,
            deployment.open_source() as source,
            pytest.raises(NightchartError, match="has gone backwards"),
        ):
            process_batches(deployment.settings, database, "reports", source.fingerprint, 0, bool)
        assert [row.key for row in read_ledger(deployment)] == ["kept"]

        assert discover_reports(deployment, accept_source=True).source_lag_seconds > 0
        assert not discover_reports(deployment).problem
        deployment.execute_sql("UPDATE nightchart.run_pools SET source_lag_seconds = 9000")
        assert "2.5 hours behind" in deployment.run_command("status").stdout
        del deployment.env["NIGHTCHART_SOURCE_URL"]
        summary = discover_reports(deployment)
        assert (summary.problem, summary.source_lag_seconds) == (None, 0)

        # As the results database, the copy is a point-in-time recovery once it is promoted.
        deployment.env["NIGHTCHART_DATABASE_URL"] = copy_url
        assert not is_restore_incomplete(deployment)
        promote_standby(copy_url)
        assert is_restore_incomplete(deployment)


def test_failover_is_not_a_restore(primary, tmp_path):
    deployment = InProcessDeployment(primary, tmp_path).initialize()
    with open_standby(deployment) as (standby, standby_url):
        discover_reports(deployment)
        for segment in primary.postgres.directory.glob("pg_wal/0*"):  # Ship the newer WAL.
            shutil.copyfile(segment, standby.postgres.directory / "pg_wal" / segment.name)
        promote_standby(standby_url)
        deployment.env["NIGHTCHART_DATABASE_URL"] = standby_url
        assert execute_sql(standby_url, "SELECT FROM nightchart.database_stamp")
        assert not is_restore_incomplete(deployment)
