"""Tests of daytime runs, through the scheduler's tick."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from db.queue import daytime_runs, runs
from db.schema import open_transaction
from db.status import read_status
from db.worklist import users
from scheduler.beat import run_scheduled_tick
from tests.support.daytime_runs import INTERVAL, age_runs, configure_schedule
from tests.support.in_process_night import discover, run_night, score_queue


def run_tick(deployment):
    run_scheduled_tick(deployment.settings, datetime.now(UTC))


def run_next_daytime_run(deployment):
    age_runs(deployment)
    run_tick(deployment)
    score_queue(deployment)
    run_tick(deployment)


def sign_reports(deployment, prefix, count, text):
    rows = [(f"{prefix}{index}", f"patient-{prefix}{index}", text) for index in range(count)]
    deployment.insert_rows("reports", "report_id patient_id text", rows)


def list_runs(deployment):
    return deployment.execute_sql("SELECT is_daytime, state FROM nightchart.runs ORDER BY id")


def read_database(deployment, read):
    with open_transaction(deployment.settings) as cursor:
        return read(cursor)


def count_claimable_reports(deployment):
    return read_database(deployment, runs.count_claimable_records)["reports"]


def test_one_run_starts_per_interval_and_old_idle_runs_are_deleted(deployment):
    configure_schedule(deployment)
    run_tick(deployment)
    deployment.add_reports(2)
    age_runs(deployment, INTERVAL - timedelta(minutes=1))
    run_tick(deployment)
    assert list_runs(deployment) == [(False, "done")]

    age_runs(deployment, timedelta(minutes=1))
    with ThreadPoolExecutor() as executor:
        for future in [executor.submit(discover, deployment, is_daytime=True) for _ in range(2)]:
            future.result()
    assert count_claimable_reports(deployment) == 2
    score_queue(deployment)
    run_tick(deployment)
    assert list_runs(deployment) == [(False, "done"), (True, "done")]
    assert all(row.probabilities for row in deployment.get_predictions().values())

    age_runs(deployment, -timedelta(hours=9))  # The clock has moved backward.
    run_tick(deployment)
    run_next_daytime_run(deployment)
    age_runs(deployment, timedelta(days=8))
    run_night(deployment)
    # The runs that remain are full runs, scored something, or held the latest fingerprint.
    assert deployment.execute_sql("SELECT id FROM nightchart.runs ORDER BY id") == [
        (1,), (2,), (4,), (5,)
    ]  # fmt: skip


def test_waiting_partitions_count_as_claimable(deployment):
    deployment.add_reports(1)
    run_night(deployment)
    assert count_claimable_reports(deployment) == 0
    deployment.execute_sql("UPDATE nightchart.source_partitions SET is_due = true")
    assert count_claimable_reports(deployment) == 1000


def test_backfills_and_large_loads_wait_for_the_night(deployment, other_report_model, monkeypatch):
    monkeypatch.setattr(daytime_runs, "MAX_RECORDS_AFTER_STOP", 3)
    [text, *_] = deployment.add_reports(4)
    run_night(deployment)
    deployment.promote_model(other_report_model)
    discover(deployment, rescore=True, stop_at=datetime.now(UTC))
    configure_schedule(deployment, stop_offset=-timedelta(hours=1))
    assert count_claimable_reports(deployment) == 0
    run_tick(deployment)

    sign_reports(deployment, "imported", 4, text)
    run_next_daytime_run(deployment)
    sign_reports(deployment, "signed", 2, text)
    age_runs(deployment)
    run_tick(deployment)
    assert count_claimable_reports(deployment) == 2
    score_queue(deployment)
    run_tick(deployment)

    assert list_runs(deployment)[1:] == [(False, "stopped"), (True, "done"), (True, "done")]
    assert {
        report_id
        for report_id, row in deployment.get_predictions().items()
        if row.model_version == other_report_model.version
    } == {"signed0", "signed1"}


@pytest.mark.parametrize("is_stopped", [False, True])
def test_long_night_is_taken_over_and_receives_the_outcome(deployment, is_stopped):
    configure_schedule(deployment, stop_offset=timedelta(hours=1))
    [text, *_] = deployment.add_reports(3)
    run_tick(deployment)
    deployment.execute_sql("UPDATE nightchart.ledger SET priority = 0")
    for prefix in "ab":
        sign_reports(deployment, prefix, 1, text)
        age_runs(deployment)
        run_tick(deployment)
    assert count_claimable_reports(deployment) == 5
    assert {run.state for run in read_database(deployment, read_status).runs} == {"running"}

    if is_stopped:
        deployment.execute_sql("UPDATE nightchart.runs SET stop_at = now()")
    score_queue(deployment)
    run_tick(deployment)
    run_tick(deployment)

    night_state = "stopped" if is_stopped else "done"
    assert list_runs(deployment) == [(False, night_state), (True, "superseded"), (True, "done")]
    status = read_database(deployment, read_status)
    night = status.latest_full_run[0]
    assert (night.state, night.new, night.finished) == (night_state, 5, 2 if is_stopped else 5)
    assert (status.last_success_at is None) == is_stopped


def test_daytime_run_does_not_hide_a_failed_night(deployment):
    configure_schedule(deployment)
    deployment.execute_sql("ALTER SCHEMA emr RENAME TO away")
    run_tick(deployment)
    deployment.execute_sql("ALTER SCHEMA away RENAME TO emr")
    run_next_daytime_run(deployment)

    assert list_runs(deployment) == [(False, "failed"), (True, "done")]
    status = read_database(deployment, read_status)
    assert ([run.id for run in status.failed_pool_runs], status.last_success_at) == ([1], None)
    assert "Run 1, the last full run: The source has" in deployment.run_command("status").stdout

    run_next_daytime_run(deployment)  # The night's retry is due, and goes first.
    assert list_runs(deployment)[2:] == [(False, "done")]
    assert not read_database(deployment, read_status).failed_pool_runs


def test_skips_add_up_over_a_day_and_stay_reported(deployment):
    configure_schedule(deployment)
    [text, *_] = deployment.add_reports(3)
    run_night(deployment)
    run_tick(deployment)
    anomaly_counts = []
    for prefix, count, content in [("a", 3, ""), ("b", 3, ""), ("c", 60, text)]:
        sign_reports(deployment, prefix, count, content)
        run_next_daytime_run(deployment)
        anomalies = read_database(deployment, read_status).unusual_skips
        anomaly_counts.append([(skips.skipped, skips.usual_share) for skips in anomalies])
    assert anomaly_counts == [[], [(6, 0)], [(6, 0)]]


def test_new_list_grows_through_the_day_and_is_cleared_by_the_night(deployment):
    def get_cutoff(cursor):
        users.upsert_user(cursor, "kim", [], None, sees_all=True)
        return users.record_list_view(cursor, users.find_user(cursor, "kim")).run_id

    configure_schedule(deployment)
    cutoffs = []
    run_tick(deployment)
    for _ in range(2):
        run_next_daytime_run(deployment)
        cutoffs.append(read_database(deployment, get_cutoff))
    deployment.add_reports(1)
    for _ in range(2):  # Run 4 finds the report, and is taken over before a worker scores it.
        age_runs(deployment)
        run_tick(deployment)
    cutoffs.append(read_database(deployment, get_cutoff))
    run_night(deployment)
    cutoffs.append(read_database(deployment, get_cutoff))
    assert cutoffs == [0, 0, 0, 3]
