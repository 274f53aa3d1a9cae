"""Test the output of `nightchart metrics`, on stdout and over HTTP."""

import json
import socket
from collections import Counter
from datetime import UTC, datetime

import pytest

from db.status import MAX_RECENT_RESULTS
from tests.support.in_process_night import discover
from tests.support.operations import (
    find_free_port,
    http_get,
    parse_samples,
    start_exporter,
    wait_until_listening,
)
from tests.support.seeded_deployment import execute_sql


def read_metrics(deployment):
    return parse_samples(deployment.run_command("metrics").stdout)


def test_alert_metrics_are_zero_before_first_run(deployment):
    metrics = read_metrics(deployment)

    assert metrics["up"] == 1
    assert metrics["last_success_timestamp_seconds"] == 0
    assert metrics["backlog_records reports"] == metrics["worker_processes ready reports"] == 0


def test_metrics_match_the_views(scored_deployment, report_model):
    output = scored_deployment.run_command("metrics").stdout

    metrics, rows = parse_samples(output), scored_deployment.get_predictions().values()
    outcome_counts = Counter(" ".join(filter(None, [row.reason, row.state])) for row in rows)
    assert {f"records reports {outcome}": count for outcome, count in outcome_counts.items()} == {
        name: value for name, value in metrics.items() if name.startswith("records ")
    }
    label_counts = Counter(row.label for row in rows if row.label)
    assert len(label_counts) > 1
    assert {
        label: metrics[f"recent_results {label} reports scored"] for label in label_counts
    } == label_counts
    unfamiliar_ratios = [row.unfamiliar_share for row in rows if row.unfamiliar_share is not None]
    assert metrics["recent_unfamiliar_word_ratio"] == pytest.approx(
        sum(unfamiliar_ratios) / len(unfamiliar_ratios)
    )
    [run] = scored_deployment.execute_sql("SELECT finished_at FROM nightchart.runs")
    assert metrics["last_success_timestamp_seconds"] == run.finished_at.timestamp()
    assert (metrics["run_state done"], metrics["run_state failed"]) == (1, 0)
    assert (metrics["run_records new reports"], metrics["run_records finished reports"]) == (12, 11)
    for stage in ("discovery", "read", "score", "commit"):
        assert metrics[f"run_stage_seconds reports {stage}"] > 0
    assert metrics[f"model_info reports {report_model.version}"] == 1
    assert metrics["source_records reports"] == 12
    authored_at = datetime(2026, 3, 1, 9, tzinfo=UTC)
    assert metrics["source_newest_timestamp_seconds reports"] == authored_at.timestamp()
    assert "MARKER" not in output


def test_stale_feed_is_visible_although_runs_succeed(scored_deployment):
    last_new_metric, last_success_metric = (
        "source_last_new_timestamp_seconds reports",
        "last_success_timestamp_seconds",
    )
    initial_metrics = read_metrics(scored_deployment)

    scored_deployment.execute_sql(
        "UPDATE emr.reports SET text = text || ' Amended.' WHERE report_id = 'r5'"
    )
    scored_deployment.run_night()
    stale_metrics = read_metrics(scored_deployment)
    scored_deployment.execute_sql(
        "INSERT INTO emr.reports SELECT 'new', 'p', max(text) FROM emr.reports"
    )
    scored_deployment.run_night()

    assert stale_metrics[last_success_metric] > initial_metrics[last_success_metric]
    assert (
        initial_metrics[last_new_metric]
        == stale_metrics[last_new_metric]
        < read_metrics(scored_deployment)[last_new_metric]
    )


def test_a_failed_night_keeps_the_last_success_and_the_last_scan(scored_deployment):
    initial_metrics = read_metrics(scored_deployment)
    scored_deployment.execute_sql("DROP TABLE emr.reports")
    scored_deployment.run_night(expected_exit_code=1)

    metrics = read_metrics(scored_deployment)

    assert metrics["run_state failed"] == metrics["run_problem reports"] == 1
    assert metrics["run_problem items"] == 0
    for name in ("last_success_timestamp_seconds", "source_newest_timestamp_seconds reports"):
        assert metrics[name] == initial_metrics[name]


def test_backlog_size_and_age_are_exported(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.add_reports(3)
    discover(deployment)
    deployment.execute_sql("UPDATE nightchart.ledger SET queued_at = now() - id * interval '1 day'")

    metrics = read_metrics(deployment)

    assert (metrics["backlog_records reports"], metrics["backlog_records items"]) == (3, 0)
    assert metrics["backlog_age_seconds reports"] // 86400 == 3


def test_label_distribution_covers_latest_results_of_last_week(deployment):
    deployment.execute_sql(
        """
        INSERT INTO nightchart.predictions (
            batch_id, record_id, content_hash, model_version, state, label, evidence
        )
        SELECT n, n, '', '', 'scored', CASE WHEN n > 0 THEN 'late "one"' ELSE 'early' END, '[]'
        FROM generate_series(-5, %s) AS n;
        UPDATE nightchart.predictions SET scored_at = now() - interval '8 days' WHERE batch_id = 1
        """,
        [MAX_RECENT_RESULTS],
    )

    distribution = {
        name: value for name, value in read_metrics(deployment).items() if "recent_results" in name
    }

    assert distribution == {'recent_results late "one" reports scored': MAX_RECENT_RESULTS - 1}


def test_exporter_serves_on_loopback_until_terminated(deployment):
    port = find_free_port()
    exporter = deployment.fork_process("metrics", "--serve", "--port", port)

    assert wait_until_listening(exporter) == [("127.0.0.1", port)]
    assert parse_samples(http_get(port)) == read_metrics(deployment)
    exporter.terminate()
    assert (exporter.wait(timeout=30), exporter.log.read_text()) == (0, "")


def test_exporter_reports_database_outage_and_recovers(deployment):
    [(database_name,)] = deployment.execute_sql("SELECT current_database()")
    allow_connections_sql = f"ALTER DATABASE {database_name} ALLOW_CONNECTIONS %s"
    execute_sql(deployment.stack.database_url, allow_connections_sql, [False])
    port = start_exporter(deployment)

    assert parse_samples(http_get(port)) == {"up": 0}
    assert json.loads(deployment.processes[0].log.read_text())["error"] == "OutageError"
    assert "Cannot reach Postgres" in deployment.run_command("metrics", expected_exit_code=1).stderr
    execute_sql(deployment.stack.database_url, allow_connections_sql, [True])
    assert parse_samples(http_get(port))["up"] == 1


def test_port_in_use_is_reported(empty_deployment):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        stderr = empty_deployment.run_command(
            "metrics", "--serve", "--port", port, expected_exit_code=1
        ).stderr

    assert f"Cannot listen on 127.0.0.1:{port}" in stderr


def test_disabled_pool_has_no_backlog(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.add_reports(3)
    discover(deployment)
    deployment.write_config("[reports]\nenabled = false")
    deployment.run_command("run")

    metrics = read_metrics(deployment)

    assert (metrics["pool_off reports"], metrics["pool_off items"]) == (1, 0)
    assert metrics["backlog_records reports"] == metrics["backlog_age_seconds reports"] == 0
    assert "The reports pool is off" in deployment.run_command("status").stdout


def test_unusual_skip_ratio_is_reported_and_persists_after_small_run(scored_deployment):
    def add_reports_and_run(id_prefix, empty_count, nonempty_count):
        scored_deployment.execute_sql(f"""
            INSERT INTO emr.reports
            SELECT '{id_prefix}' || n, 'p', CASE WHEN n > {empty_count} THEN text END
            FROM emr.reports, generate_series(1, {empty_count + nonempty_count}) AS n
            WHERE report_id = 'r5'
        """)
        return scored_deployment.run_night().stderr

    assert "unusual" not in add_reports_and_run("usual", empty_count=5, nonempty_count=34)
    assert "unusual share of its reports: 8 of 20 (40%; 12% is usual)" in add_reports_and_run(
        "odd", 8, 12
    )
    assert "unusual" not in add_reports_and_run("quiet", empty_count=0, nonempty_count=1)
    assert read_metrics(scored_deployment)["unusual_skip_ratio reports"] == 0.4
    assert "Run 3 skipped an unusual share" in scored_deployment.run_command("status").stdout
