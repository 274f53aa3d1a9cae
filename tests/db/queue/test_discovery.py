"""Tests that one discovery synchronizes the ledger with the source after any edits."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from db.schema import open_database, open_transaction
from tasks.discover import DiscoveryRequest, run_discovery
from tests.support.discovery import discover_reports, read_ledger
from tests.support.seeded_deployment import wait_until


def test_the_ledger_mirrors_any_sequence_of_sources(deployment):
    deployment.execute_sql("ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey")
    rng = random.Random(0)
    rows = []
    with open_database(deployment.settings) as database:
        for _ in range(20):
            rows = [row for row in rows if rng.random() < 0.8]
            for _ in range(rng.randrange(5)):
                status = rng.choice(["final", "final", "draft", "retracted"])
                rows.append((rng.choice("abcdefgh"), rng.choice("pq"), rng.choice("xy"), status))
            deployment.execute_sql("TRUNCATE emr.reports")
            deployment.insert_rows("reports", "report_id patient_id text status", rows)
            request = DiscoveryRequest(confirm_withdrawals=True)
            if run_discovery(deployment.settings, database, request)[0].problem:  # Now it is shown.
                run_discovery(deployment.settings, database, request)

            expected = {}
            for key in {row[0] for row in rows}:
                versions = {row for row in rows if row[0] == key}
                if any(status != "retracted" for *_, status in versions):
                    reason = None if min(versions)[3] == "final" else "not_final"
                    expected[key] = "conflicting_rows" if len(versions) > 1 else reason
            assert {
                report_id: row.reason for report_id, row in deployment.get_predictions().items()
            } == expected
            [repeat_summary, _] = run_discovery(deployment.settings, database, DiscoveryRequest())
            assert (repeat_summary.new, repeat_summary.changed, repeat_summary.withdrawn) == (
                0,
                0,
                0,
            )


def test_a_reload_during_discovery_withdraws_nothing(deployment):
    deployment.add_reports(200)
    settings = deployment.settings
    with open_database(settings) as database, ThreadPoolExecutor() as executor:
        run_discovery(settings, database, DiscoveryRequest())
        deployment.execute_sql("""
            UPDATE emr.reports SET text = 'edited' WHERE report_id IN ('r1', 'r2');
            ALTER TABLE emr.reports RENAME TO stored;
            CREATE VIEW emr.reports AS SELECT * FROM emr.stored
            WHERE pg_advisory_xact_lock_shared(1) IS NOT NULL
        """)
        blocked_locks_query = "SELECT FROM pg_locks WHERE NOT granted"
        with open_transaction(settings) as lock_cursor:
            lock_cursor.execute("SELECT pg_advisory_xact_lock(1)")
            future = executor.submit(run_discovery, settings, database, DiscoveryRequest())
            wait_until(lambda: deployment.execute_sql(blocked_locks_query))
            executor.submit(deployment.execute_sql, "TRUNCATE emr.stored")
            wait_until(lambda: len(deployment.execute_sql(blocked_locks_query)) == 2)
        assert (future.result()[0].changed, future.result()[0].withdrawn) == (2, 0)


@pytest.mark.parametrize(
    ("layout_sql", "reload_sql"),
    [
        (
            """CREATE TABLE emr.reports (LIKE emr.whole) PARTITION BY HASH (report_id);
               CREATE TABLE emr.a PARTITION OF emr.reports FOR VALUES WITH (MODULUS 2, REMAINDER 0);
               CREATE TABLE emr.b PARTITION OF emr.reports FOR VALUES WITH (MODULUS 2, REMAINDER 1);
               INSERT INTO emr.reports TABLE emr.whole""",
            "CREATE TABLE kept AS TABLE emr.a; TRUNCATE emr.a; INSERT INTO emr.a TABLE kept",
        ),
        (
            "CREATE VIEW emr.reports AS TABLE emr.whole",
            """CREATE TABLE kept AS TABLE emr.whole; TRUNCATE emr.whole;
               INSERT INTO emr.whole TABLE kept""",
        ),
        (
            "CREATE TABLE emr.reports AS TABLE emr.whole",
            "DROP TABLE emr.reports; CREATE TABLE emr.reports AS TABLE emr.whole",
        ),
    ],
    ids=["partition", "view", "swap"],
)
def test_a_reload_that_discovery_waits_for_withdraws_nothing(deployment, layout_sql, reload_sql):
    deployment.add_reports(10)
    deployment.execute_sql(f"ALTER TABLE emr.reports RENAME TO whole; {layout_sql}")
    discover_reports(deployment)
    with ThreadPoolExecutor() as executor:
        with open_transaction(deployment.settings) as reload_cursor:
            reload_cursor.execute(reload_sql)
            future = executor.submit(discover_reports, deployment)
            wait_until(lambda: deployment.execute_sql("SELECT FROM pg_locks WHERE NOT granted"))
        summary = future.result()
    assert (summary.problem, summary.source_records, summary.withdrawn) == (None, 10, 0)


def test_only_new_records_consume_ids_and_md5_is_not_required(deployment):
    [(database_name,)] = deployment.execute_sql("SELECT current_database()")
    deployment.execute_sql(f"""
        -- Simulate a FIPS build, in which md5 raises an error.
        CREATE FUNCTION md5(text) RETURNS text AS 'BEGIN RAISE feature_not_supported; END'
            LANGUAGE plpgsql;
        ALTER DATABASE {database_name} SET search_path = public, pg_catalog;
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey
    """)
    deployment.add_reports(3)
    assert discover_reports(deployment, dry_run=True).queued == 3
    for statement in (
        "SELECT",
        "UPDATE emr.reports SET text = text || '.'",
        "DELETE FROM emr.reports WHERE report_id = 'r0'",
        "INSERT INTO emr.reports VALUES ('r0', 'p0', 'back'), ('r1', 'p1', 'twice')",
        "INSERT INTO emr.reports VALUES ('r3', 'p3', 'new')",
    ):
        deployment.execute_sql(statement)
        dry_run_summary, summary = (
            discover_reports(deployment, dry_run=True),
            discover_reports(deployment),
        )
        assert replace(dry_run_summary, discovery_seconds=summary.discovery_seconds) == summary
    assert [(row.id, row.key) for row in read_ledger(deployment)] == [
        (index + 1, f"r{index}") for index in range(4)
    ]
    assert deployment.get_predictions()["r1"].reason == "conflicting_rows"


def test_text_dates_are_parsed_or_rejected(deployment):
    deployment.execute_sql("ALTER TABLE emr.reports ALTER authored_at TYPE varchar")
    dates = ["20250229", "2025-06-01 09:30:00", "202506011745", "00000000", "", "soon"]
    deployment.insert_rows("reports", "report_id authored_at", list(enumerate(dates)))
    [(newest_authored,)] = deployment.execute_sql("SELECT '2025-06-01 17:45'::timestamptz")
    assert discover_reports(deployment).newest_authored == newest_authored
    assert [row.key for row in read_ledger(deployment)][:3] == ["2", "1", "0"]

    deployment.execute_sql("UPDATE emr.reports SET authored_at = '01/06/2025'")
    assert "column authored_at of emr.reports are not dates" in discover_reports(deployment).problem
    deployment.write_config('[reports.columns]\nauthored_at = ""')
    assert not discover_reports(deployment).problem


def test_patient_of_a_retracted_report_is_neither_listed_nor_stored(deployment):
    rows = [("a", "gone", "retracted"), ("b", "here", "draft")]
    deployment.insert_rows("reports", "report_id patient_id status", rows)
    with deployment.open_source() as source:
        assert source.read_patient_keys("gone") == {("", "a"): False}
        assert source.read_patient_keys("here") == {("", "b"): True}
    discover_reports(deployment)
    assert [row.patient_id for row in read_ledger(deployment)] == [None, "here"]
