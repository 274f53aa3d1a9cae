"""Tests that each night runs once, despite clock changes and concurrent schedulers."""

import signal
from datetime import UTC, date, datetime, timedelta

import pytest

from db.queue import leases
from db.schema import open_database
from nightchart.errors import NightchartError
from scheduler.beat import TICK_INTERVAL_SECONDS, TickScheduler, run_scheduled_tick
from tasks.celery_task import create_app
from tasks.discover import DiscoveryRequest, run_discovery
from tests.support.seeded_deployment import wait_until

RUNS_QUERY = "SELECT night, state FROM nightchart.runs ORDER BY id"


def run_tick_at(deployment, now):
    run_scheduled_tick(deployment.settings, now)


def test_two_schedulers_catch_up_one_run_and_stop_cleanly(deployment):
    deployment.postpone_next_night()
    deployment.add_reports(5)
    deployment.fork_process("worker")
    schedulers = [deployment.fork_process("scheduler") for _ in range(2)]
    wait_until(lambda: [run.state for run in deployment.execute_sql(RUNS_QUERY)] == ["done"])
    wait_until(lambda: all("Ready" in process.log.read_text() for process in schedulers))
    for scheduler in schedulers:
        scheduler.send_signal(signal.SIGTERM)
        assert scheduler.wait(30) == 0
    assert len(deployment.execute_sql(RUNS_QUERY)) == 1
    assert all(row.probabilities for row in deployment.get_predictions().values())


def test_missed_nights_produce_one_run_and_a_failed_run_is_retried(deployment):
    deployment.write_config('[schedule]\nat = "02:00"\ntimezone = "UTC"')
    for day, hour in [(1, 2), (1, 9), (2, 1), (5, 13), (5, 14), (4, 3)]:
        run_tick_at(deployment, datetime(2026, 6, day, hour, tzinfo=UTC))
    assert deployment.execute_sql(RUNS_QUERY) == [
        (date(2026, 6, 1), "done"),
        (date(2026, 6, 5), "done"),
    ]

    now = datetime(2026, 6, 6, 2, tzinfo=UTC)
    deployment.execute_sql("ALTER SCHEMA emr RENAME TO away")
    run_tick_at(deployment, now)
    deployment.execute_sql("ALTER SCHEMA away RENAME TO emr")
    run_tick_at(deployment, now)
    assert deployment.execute_sql(RUNS_QUERY)[2:] == [(now.date(), "failed")]
    deployment.execute_sql(
        "UPDATE nightchart.runs SET finished_at = finished_at - interval '16 minutes'"
    )
    run_tick_at(deployment, now)
    assert deployment.execute_sql(RUNS_QUERY)[2:] == [(now.date(), "failed"), (now.date(), "done")]


def test_night_is_retried_when_the_superseding_run_fails(deployment):
    deployment.postpone_next_night()
    deployment.add_reports(3)
    now = datetime.now(UTC)
    run_tick_at(deployment, now)
    deployment.execute_sql("ALTER SCHEMA emr RENAME TO away")
    deployment.run_command("run", expected_exit_code=1)
    deployment.execute_sql("ALTER SCHEMA away RENAME TO emr")
    deployment.execute_sql(
        "UPDATE nightchart.runs SET finished_at = finished_at - interval '16 minutes'"
    )
    run_tick_at(deployment, now)
    run_tick_at(deployment, now)
    assert [run.state for run in deployment.execute_sql(RUNS_QUERY)] == [
        "superseded",
        "failed",
        "running",
    ]


def test_failed_discovery_counts_as_an_attempt(deployment):
    deployment.postpone_next_night()
    deployment.add_reports(3)
    deployment.execute_sql("DROP FUNCTION nightchart.analyze_ledger")
    with pytest.raises(NightchartError):
        run_tick_at(deployment, datetime.now(UTC))
    for _ in range(3):
        run_tick_at(deployment, datetime.now(UTC))
    assert [run.state for run in deployment.execute_sql(RUNS_QUERY)] == ["failed"]
    assert "analyze_ledger" in deployment.run_command("status").stdout


def test_records_stay_pending_after_the_stop_time(deployment, report_model):
    deployment.add_reports(3)
    deployment.write_config('[schedule]\nat = "02:00"\nstop_at = "06:00"\ntimezone = "UTC"')
    run_tick_at(deployment, datetime(2026, 6, 1, 7, tzinfo=UTC))
    assert deployment.execute_sql(RUNS_QUERY) == []

    # According to the database clock, this night's stop time has already passed.
    run_tick_at(deployment, datetime(2026, 6, 2, 3, tzinfo=UTC))
    assert deployment.execute_sql(RUNS_QUERY) == [(date(2026, 6, 2), "stopped")]
    assert {row.state for row in deployment.get_predictions().values()} == {"pending"}
    deployment.run_night()
    assert all(row.probabilities for row in deployment.get_predictions().values())


def test_new_reports_have_priority_over_a_backfill(deployment, report_model):
    texts = deployment.add_reports(5)
    deployment.execute_sql("UPDATE emr.reports SET authored_at = now() WHERE report_id = 'r3'")
    with open_database(deployment.settings) as database:
        run_discovery(deployment.settings, database, DiscoveryRequest())
        deployment.insert_rows("reports", "report_id text", [("tonight", texts[0])])
        run_discovery(deployment.settings, database, DiscoveryRequest())
        batches = [
            leases.claim_batch(database, "reports", report_model.version, "task", 1, 60)
            for _ in range(2)
        ]
    assert [list(batch.record_ids) for batch in batches] == [[("", "tonight")], [("", "r3")]]


@pytest.mark.parametrize("days_ahead", [3, 30])
def test_temporary_forward_clock_jump_skips_no_night(deployment, caplog, days_ahead):
    deployment.write_config('[schedule]\ntimezone = "UTC"')
    days = [0, days_ahead, 1, days_ahead - 1, days_ahead]
    for day in days:
        for _ in range(2):
            run_tick_at(deployment, datetime(2026, 6, 1, 3, tzinfo=UTC) + timedelta(days=day))
    nights = [date(2026, 6, 1) + timedelta(days=day) for day in days]
    assert [run.night for run in deployment.execute_sql(RUNS_QUERY)] == [
        nights[0],
        None,
        *nights[2:],
    ]
    assert caplog.text.count("Check this machine's clock") == 1


def test_ticks_continue_and_leases_expire_after_a_backward_clock_jump(
    deployment, report_model, caplog
):
    deployment.postpone_next_night()
    deployment.add_reports(1)
    scheduler = TickScheduler(create_app(deployment.settings), deployment.settings)
    scheduler.tick()
    with open_database(deployment.settings) as database:
        leases.claim_batch(database, "reports", report_model.version, "task", 1, 60)
    scheduler._last_tick_at += timedelta(hours=9)
    deployment.execute_sql("""
        UPDATE nightchart.batches
        SET claimed_at = claimed_at + interval '9 hours',
            expires_at = expires_at + interval '9 hours'
    """)

    assert scheduler.tick() == TICK_INTERVAL_SECONDS
    assert "The clock went back" in caplog.text
    assert deployment.execute_sql("SELECT lease FROM nightchart.ledger") == [(None,)]
