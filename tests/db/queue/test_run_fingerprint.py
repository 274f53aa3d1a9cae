"""Tests that results record their run's fingerprint, and that mismatched workers produce none."""

import json
from dataclasses import replace

import pytest
from alembic import command

from db.queue import leases, run_fingerprint
from db.schema import migrate, open_database, open_transaction
from nightchart.errors import NightchartError
from nightchart.revision import get_reports_revision
from tasks.celery_task import WorkerContext, score_until_deadline
from tasks.pools import RECORD_TYPES
from tests.support.discovery import discover_reports, read_ledger
from tests.support.seeded_deployment import execute_sql

VIEWS = ("current_predictions", "current_evidence", "current_item_mappings")


def create_second_source(deployment):
    """Create a second source database with the same report ids, and return its URL."""
    url = deployment.create_database()
    statement = """
        CREATE SCHEMA emr;
        CREATE TABLE emr.reports (report_id, patient_id, text, status) AS
        SELECT 'r' || n, 'p' || n, repeat('other ', 900), 'final' FROM generate_series(0, 2) AS n
    """
    execute_sql(url, statement)
    return url


def test_worker_with_a_different_fingerprint_claims_nothing_and_reports_the_mismatch(
    deployment, monkeypatch
):
    def get_worker_error(**environment_overrides):
        with monkeypatch.context() as patch:
            for name, value in environment_overrides.items():
                patch.setitem(deployment.env, f"NIGHTCHART_{name}", value)
            score_until_deadline(deployment.settings, worker, "reports", "task")
        return deployment.execute_sql("SELECT problem FROM nightchart.workers")[0].problem

    deployment.env["NIGHTCHART_LEASE_SECONDS"] = "10"
    worker = WorkerContext("node", 1, get_model=lambda *_: None)  # The model must never be used.
    deployment.add_reports(3)
    deployment.execute_sql("INSERT INTO nightchart.workers VALUES ('node', 'reports', 1)")
    discover_reports(deployment)

    assert "same NIGHTCHART_SOURCE_URL" in get_worker_error(
        SOURCE_URL=create_second_source(deployment)
    )
    assert "same nightchart.toml" in get_worker_error(REPORTS__FORMAT="html")
    with monkeypatch.context() as patch:
        patch.setitem(
            RECORD_TYPES,
            "reports",
            replace(RECORD_TYPES["reports"], get_reading_revision=lambda: "other"),
        )
        assert "has reading revision other" in get_worker_error()
    deployment.execute_sql("ALTER TABLE emr.reports RENAME status TO state")
    assert "status column" in get_worker_error()
    assert deployment.execute_sql("SELECT FROM nightchart.batches") == []


def test_another_login_is_the_same_source_and_another_database_is_refused(deployment):
    deployment.add_reports(3)
    discover_reports(deployment)
    initial_ledger = read_ledger(deployment)
    deployment.execute_sql("CREATE ROLE only_reads LOGIN IN ROLE pg_read_all_data")
    deployment.env["NIGHTCHART_SOURCE_URL"] = deployment.url.replace("//nightchart", "//only_reads")
    with (
        deployment.open_source() as source,
        open_transaction(deployment.settings) as cursor,
    ):
        assert (
            source.fingerprint == run_fingerprint.get_claimable_run(cursor, "reports").fingerprint
        )

    deployment.env["NIGHTCHART_SOURCE_URL"] = create_second_source(deployment)
    with pytest.raises(NightchartError, match="--accept-source"):
        discover_reports(deployment)
    assert deployment.execute_sql("SELECT state FROM nightchart.runs") == [("running",)]
    deployment.execute_sql("UPDATE nightchart.runs SET state = 'stopped', finished_at = now()")
    assert "--accept-source" in discover_reports(deployment, confirm_withdrawals=True).problem
    assert read_ledger(deployment) == initial_ledger

    deployment.execute_sql("UPDATE nightchart.runs SET state = 'failed', finished_at = now()")
    assert "3 changed" in deployment.run_command("run", "--accept-source", "--dry-run").stderr
    assert discover_reports(deployment, accept_source=True).changed == 3
    deployment.write_config('[reports]\nwhere = { status = ["final"] }')
    assert not discover_reports(deployment).problem


def test_error_names_a_removed_source_column(deployment):
    deployment.add_reports(3)
    deployment.execute_sql("UPDATE emr.reports SET status = 'retracted' WHERE report_id = 'r0'")
    discover_reports(deployment)
    initial_ledger = read_ledger(deployment)
    deployment.execute_sql("ALTER TABLE emr.reports RENAME status TO state")
    for _ in range(2):
        assert "no longer has the column status" in discover_reports(deployment).problem
    deployment.write_config('[reports.columns]\nstatus = "state"')
    assert not discover_reports(deployment).problem
    assert read_ledger(deployment) == initial_ledger

    deployment.execute_sql("ALTER TABLE emr.reports DROP sex")
    assert "no longer has the column sex" in discover_reports(deployment).problem
    assert not discover_reports(deployment, accept_source=True).problem
    assert not discover_reports(deployment).problem


def test_first_release_database_upgrades_without_data_loss_and_is_rescored(
    empty_deployment, report_model, monkeypatch
):
    deployment, original_upgrade = empty_deployment, command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: original_upgrade(config, "0001"))
        patch.setattr("db.schema.REVISION", "0001")
        deployment.create_schemas()
        deployment.execute_sql(
            "INSERT INTO nightchart.models VALUES (%s, 'reports', '', %s, true)",
            [report_model.version, report_model.to_bytes()],
        )
        texts = deployment.add_reports(4)
    deployment.execute_sql("UPDATE emr.reports SET status = 'draft' WHERE report_id = 'r3'")
    deployment.execute_sql(FIRST_RELEASE_ROWS_SQL, {"model": report_model.version})
    rows_before = [
        deployment.execute_sql(f"SELECT * FROM nightchart.{view} ORDER BY 1") for view in VIEWS
    ]
    id_statistics_query = """
        SELECT FROM pg_stats WHERE schemaname = 'nightchart' AND attname IN ('key', 'patient_id')
          AND coalesce(most_common_vals::text, histogram_bounds::text) IS NOT NULL
    """
    assert deployment.execute_sql(id_statistics_query)

    migrate(deployment.settings)

    for view, rows in zip(VIEWS, rows_before, strict=True):
        rows_after = deployment.execute_sql(f"SELECT * FROM nightchart.{view} ORDER BY 1")
        assert [row[: len(rows[0])] for row in rows_after] == rows
    assert deployment.execute_sql("SELECT count(*) FROM sites_own") == [(4,)]
    assert not deployment.execute_sql(id_statistics_query)
    old_predictions = deployment.get_predictions()
    assert [old_predictions[f"r{index}"].reading_revision for index in range(4)] == [
        "1",
        "1",
        None,
        None,
    ]
    deployment.execute_sql("ALTER TABLE emr.reports RENAME status TO state")
    assert "no longer has the column status" in discover_reports(deployment).problem
    deployment.execute_sql("ALTER TABLE emr.reports RENAME state TO status")

    deployment.insert_rows("reports", "report_id text", [("new", texts[0])])
    deployment.write_config("[items]\nenabled = false")
    summary = discover_reports(deployment)
    assert (summary.new, summary.changed, summary.queued) == (1, 0, 4)
    assert old_predictions.items() <= deployment.get_predictions().items()
    with open_database(deployment.settings) as database:
        first_batch = leases.claim_batch(database, "reports", report_model.version, "task", 2, 60)
        leases.expire_lease(database, "task", counts_as_failure=False)
    assert {key for _, key in first_batch.record_ids} == {"new", "r2"}

    deployment.run_night()
    exported_rows = map(json.loads, deployment.run_command("export").stdout.splitlines())
    provenances = {
        (row["reading_revision"], row["source_digest"]) for row in exported_rows if row["evidence"]
    }
    [(digest,)] = deployment.execute_sql(
        "SELECT DISTINCT source_digest FROM nightchart.batches WHERE id > 1"
    )
    assert provenances == {(get_reports_revision(), digest)}
    assert deployment.get_predictions()["r1"].probabilities
    assert discover_reports(deployment).queued == 0
    deployment.execute_sql("ANALYZE")
    assert not deployment.execute_sql(id_statistics_query)


# An open run with a result, an undecodable body, a pending report, a draft and an item.
# The content hash expression is the one that the first release used.
FIRST_RELEASE_ROWS_SQL = """
    SET search_path = nightchart;
    INSERT INTO runs DEFAULT VALUES;
    INSERT INTO run_pools (run_id, pool, model_version, source_records)
    VALUES (1, 'reports', %(model)s, 4);
    INSERT INTO batches (run_id, pool, model_version, task, expires_at, ended_at)
    VALUES (1, 'reports', %(model)s, 'old', now(), now());
    INSERT INTO ledger (
        pool, instrument, key, patient_id, content_hash, bytes, state, reason, priority,
        result_batch
    )
    SELECT 'reports', '', report_id, patient_id, left(encode(sha256(textsend(
               'text None' || quote_literal(patient_id) || quote_literal(status)
               || CASE status WHEN 'draft' THEN 'not_final/' ELSE '/' END || text)), 'hex'), 32),
           octet_length(text), state, reason, priority, result_batch
    FROM emr.reports JOIN (VALUES
        ('r0', 'scored', NULL, NULL, 1), ('r1', 'skipped', 'bad_encoding', NULL, 1),
        ('r2', 'pending', NULL, 1, NULL), ('r3', 'skipped', 'not_final', NULL, NULL)
    ) AS known (report_id, state, reason, priority, result_batch) USING (report_id);
    INSERT INTO ledger (pool, instrument, key, content_hash, bytes, state, priority)
    VALUES ('items', 'form', '1', 'hash', 9, 'pending', 1);
    INSERT INTO predictions (
        batch_id, record_id, patient_id, content_hash, model_version, state, reason, label, evidence
    )
    SELECT 1, id, patient_id, content_hash, %(model)s, state, reason,
           CASE state WHEN 'scored' THEN 'ADHD' END,
           CASE state WHEN 'scored' THEN '[{"rank": 1, "quote": "old"}]' ELSE '[]' END::json
    FROM ledger WHERE result_batch = 1;
    CREATE VIEW public.sites_own AS SELECT * FROM current_predictions;
    ANALYZE
"""
