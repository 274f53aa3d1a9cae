"""Fault injectors. Each disrupts a slowed run, asserts that it took effect, and restores state."""

import os
import signal
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from tests.support.fault_harness import BATCH_SIZE
from tests.support.fault_launcher import BATCH_BREAKPOINTS

LOST_BATCHES_SQL = "batches WHERE is_lost"


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def suspend_process(process):
    process.suspend()
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()


@contextmanager
def expect_batch_lost_to_outage(harness):
    """Assert that a batch claimed in the block is lost, and none counts as a record failure.

    Yields a function that waits for the lost batch.
    """
    [[last_batch_id]] = harness.execute_sql("SELECT coalesce(max(id), 0) FROM nightchart.batches")
    yield lambda: harness.wait_until(
        lambda: harness.count_rows(f"{LOST_BATCHES_SQL} AND id > {last_batch_id}")
    )
    assert harness.count_rows(f"{LOST_BATCHES_SQL} AND id > {last_batch_id}")
    assert not harness.count_rows(f"{LOST_BATCHES_SQL} AND id > {last_batch_id} AND is_scoring")


def wait_for_queue_head(harness):
    """Wait until the head of the queue, which includes any suspended batch, has been scored."""
    query = "SELECT id FROM nightchart.ledger WHERE priority IS NOT NULL ORDER BY priority DESC, id"
    head_ids = ", ".join(
        str(row.id) for row in harness.execute_sql(f"{query} LIMIT {4 * BATCH_SIZE}")
    )
    harness.wait_until(
        lambda: not harness.count_rows(f"ledger WHERE priority IS NOT NULL AND id IN ({head_ids})")
    )


def kill_process(harness, breakpoint_name):
    with harness.pause_at_breakpoint(breakpoint_name) as process:
        process.kill()


def kill_node(harness, breakpoint_name):
    with harness.pause_at_breakpoint(breakpoint_name) as process:
        harness.nodes.remove(node := harness.get_node(process))
        node.kill()
        harness.wait_until(lambda: has_exited(process))
    harness.add_node()


def freeze_process(harness, breakpoint_name):
    with harness.pause_at_breakpoint(breakpoint_name) as process:
        harness.wait_until(lambda: has_exited(process))  # The node kills it at the time limit.


def freeze_node(harness, breakpoint_name):
    with harness.pause_at_breakpoint(breakpoint_name) as process:
        log_path = harness.get_node(process).log
        with suspend_process(process.parent()):
            wait_for_queue_head(harness)
            # Resume the process first, or its node would kill it before it attempts to commit.
            log_offset = len(log_path.read_text())
            process.resume()
            expected_log_text = '"records": 0' if breakpoint_name == "scoring" else "OutageError"
            harness.wait_until(lambda: expected_log_text in log_path.read_text()[log_offset:])


def stop_node(harness, send_signal, signal_number):
    with harness.pause_at_breakpoint() as process:
        harness.nodes.remove(node := harness.get_node(process))
        log_offset = len(node.log.read_text())
        send_signal(node.pid, signal_number)
    harness.add_node()
    node.wait(timeout=60)
    assert has_exited(process)
    assert "Batch committed" in node.log.read_text()[log_offset:]
    assert '"error"' not in node.log.read_text()[log_offset:]
    assert not harness.count_rows(f"workers WHERE name LIKE '%:{node.pid}'")
    assert node.returncode == 0


def flush_redis(harness):
    with harness.pause_at_breakpoint():
        assert harness.redis.dbsize()
        harness.redis.flushall()


def restart_redis(harness):
    with harness.pause_at_breakpoint():
        os.kill(harness.stack.redis.pid, signal.SIGKILL)
        harness.stack.redis.stop()
    harness.stack.redis.start()


def freeze_redis(harness):
    def count_timeouts():
        return sum(node.log.read_text().count("Cannot reach Redis") for node in harness.nodes)

    with (
        harness.pause_at_breakpoint() as process,
        suspend_process(psutil.Process(harness.stack.redis.pid)),
    ):
        initial_timeout_count = count_timeouts()
        process.resume()
        harness.wait_until(lambda: count_timeouts() > initial_timeout_count or has_exited(process))


def restart_postgres(harness, breakpoint_name, is_crash=False):
    with harness.pause_at_breakpoint(breakpoint_name):
        [[last_batch_id]] = harness.execute_sql("SELECT max(id) FROM nightchart.batches")
        if is_crash:
            os.kill(harness.stack.postgres.pid, signal.SIGQUIT)
        harness.stack.postgres.stop()
    harness.stack.postgres.start()
    harness.wait_until(
        lambda: (
            not harness.count_rows(f"batches WHERE id <= {last_batch_id or 0} AND ended_at IS NULL")
        )
    )


def _find_source_backends(harness, condition):
    database_name = harness.source_database_name
    query = f"SELECT pid FROM pg_stat_activity WHERE datname = '{database_name}' AND {condition}"
    return [row.pid for row in harness.execute_sql(query)]


def stop_source(harness):
    database_name = harness.source_database_name
    with expect_batch_lost_to_outage(harness):
        with harness.hold_source_lock("LOCK emr.stored"):
            harness.wait_until(lambda: _find_source_backends(harness, "wait_event_type = 'Lock'"))
            harness.execute_sql(f"ALTER DATABASE {database_name} ALLOW_CONNECTIONS false")
            for pid in _find_source_backends(harness, "application_name = 'nightchart'"):
                harness.execute_sql("SELECT pg_terminate_backend(%s)", [pid])
        harness.wait_until(
            lambda: harness.count_rows("workers WHERE problem LIKE '%not currently accepting%'")
        )
        harness.execute_sql(f"ALTER DATABASE {database_name} ALLOW_CONNECTIONS true")


def hang_source(harness):
    with (
        expect_batch_lost_to_outage(harness) as wait_for_lost_batch,
        harness.hold_source_lock("LOCK emr.stored"),
    ):
        wait_for_lost_batch()


def freeze_source(harness):
    """Suspend a source backend, which then cannot enforce even its own timeouts."""
    with expect_batch_lost_to_outage(harness) as wait_for_lost_batch:
        with harness.hold_source_lock("LOCK emr.stored"):
            pid = harness.wait_until(
                lambda: _find_source_backends(harness, "wait_event_type = 'Lock'")
            )[0]
            (backend := psutil.Process(pid)).suspend()
        try:
            wait_for_lost_batch()
        finally:
            backend.resume()


def disconnect_checksum_query(harness):
    _disconnect_discovery(harness, lock_id=1)


def disconnect_key_scan(harness):
    # Only changed buckets are scanned, so void the version of the report that blocks.
    harness.execute_sql("INSERT INTO nightchart.stale_keys VALUES ('reports', '', 'r00150')")
    _disconnect_discovery(harness, lock_id=2)


def _disconnect_discovery(harness, lock_id):
    with harness.hold_source_lock(f"SELECT pg_advisory_xact_lock({lock_id})"):
        harness.start_run()
        [pid] = harness.wait_until(
            lambda: _find_source_backends(harness, "wait_event = 'advisory'")
        )
        harness.execute_sql("SELECT pg_terminate_backend(%s)", [pid])
    assert "NIGHTCHART_SOURCE_URL dropped the connection" in harness.wait_for_runs(
        expected_exit_code=1
    )
    assert not harness.count_rows("ledger WHERE state = 'withdrawn'")
    _start_another_run(harness)


@contextmanager
def empty_source_temporarily(harness):
    harness.execute_source_sql(
        "CREATE TABLE source_backup AS TABLE emr.stored; DELETE FROM emr.stored"
    )
    try:
        yield
    finally:
        harness.execute_source_sql(
            "INSERT INTO emr.stored SELECT * FROM source_backup ORDER BY 1; "
            "DROP TABLE source_backup"
        )


def reload_source(harness):
    with harness.pause_at_breakpoint() as process, empty_source_temporarily(harness):
        process.resume()
        assert "--confirm-withdrawals" in harness.wait_for_runs(expected_exit_code=1)
        assert harness.count_rows("ledger WHERE reason = 'source_changed'")
        assert not harness.count_rows("ledger WHERE state = 'withdrawn'")
    _start_another_run(harness)


def _start_another_run(harness):
    initial_run_count = harness.count_rows("runs")
    harness.start_run()
    harness.wait_until(lambda: harness.count_rows("runs") > initial_run_count)


def kill_run(harness):
    with harness.pause_at_breakpoint():
        while harness.runs:
            (run := harness.runs.pop()).kill()
            assert run.wait() == -signal.SIGKILL
    _start_another_run(harness)


def get_live_descendants(process):
    descendants = psutil.Process(process.pid).children(recursive=True)
    return [descendant for descendant in descendants if not has_exited(descendant)]


def interrupt_run(harness):
    run = harness.launch_command("run", "--workers", 1)
    harness.wait_until(lambda: len(get_live_descendants(run)) == 2)
    with harness.pause_at_breakpoint():
        descendants = get_live_descendants(run)
        os.killpg(run.pid, signal.SIGINT)
    assert run.wait(timeout=60) == 130
    assert all(map(has_exited, descendants))


def start_second_run(harness):
    _start_another_run(harness)
    assert all(run.poll() is None for run in harness.runs)
    assert harness.count_rows("runs WHERE state = 'running'") == 1


def freeze_discovery(harness):
    """Suspend a second `run` while it holds locks on the whole ledger."""
    run = harness.launch_command("run")
    with harness.pause_at_breakpoint("discovery"):
        harness.wait_for_progress()
    assert run.wait(timeout=60) == 1


def promote_model(harness):
    with harness.pause_at_breakpoint():
        harness.promote_model(harness.other_model)
    for _ in range(4):
        harness.wait_for_progress()
    harness.promote_model(harness.model)


def _bind_breakpoints(*faults):
    return {
        f"{fault.__name__}-{breakpoint_name}": partial(fault, breakpoint_name=breakpoint_name)
        for fault in faults
        for breakpoint_name in BATCH_BREAKPOINTS
    }


FAULTS = {
    **_bind_breakpoints(kill_process, kill_node, freeze_process, freeze_node, restart_postgres),
    "crash_postgres": partial(restart_postgres, breakpoint_name="commit", is_crash=True),
    "sigterm": partial(stop_node, send_signal=os.kill, signal_number=signal.SIGTERM),
    "sigterm_to_all": partial(stop_node, send_signal=os.killpg, signal_number=signal.SIGTERM),
    "ctrl_c": partial(stop_node, send_signal=os.killpg, signal_number=signal.SIGINT),
    **{
        fault.__name__: fault
        for fault in (
            *(flush_redis, restart_redis, freeze_redis),
            *(
                stop_source,
                hang_source,
                freeze_source,
                disconnect_checksum_query,
                disconnect_key_scan,
                reload_source,
            ),
            *(kill_run, interrupt_run, start_second_run, freeze_discovery, promote_model),
        )
    },
}
