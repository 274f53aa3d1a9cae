"""Capture server and process state when a wait times out, as a stall may not be reproducible."""

import time
from contextlib import suppress

import psutil
import psycopg2
import redis

from tasks.broker import get_queue_name
from tests.support.fault_launcher import STACK_DUMP_SIGNAL

DIAGNOSTIC_QUERIES = {
    "run": """
        SELECT id, state, problem FROM nightchart.runs JOIN nightchart.run_pools ON run_id = id
        ORDER BY id DESC LIMIT 1
    """,
    "queue": """
        SELECT count(*) AS queued, count(lease) AS leased FROM nightchart.ledger
        WHERE priority IS NOT NULL
    """,
    "batch": """
        SELECT id, (now() - claimed_at)::text AS age, ended_at IS NULL AS is_open, is_lost
        FROM nightchart.batches ORDER BY is_open DESC, id DESC LIMIT 4
    """,
    "worker": "SELECT name, (now() - seen_at)::text AS age, problem FROM nightchart.workers",
    "session": """
        SELECT pid, state, wait_event, pg_blocking_pids(pid) AS blocked_by,
               left(regexp_replace(query, '\\s+', ' ', 'g'), 60) AS query
        FROM pg_stat_activity WHERE application_name = 'nightchart' AND state <> 'idle'
    """,
}


def describe_stall(harness):
    return "\n".join([*_iter_server_states(harness), *_iter_process_states(harness)])


def _iter_server_states(harness):
    """Yield the state of Postgres and Redis, skipping a server that a fault has stopped."""
    with suppress(psycopg2.Error):
        for name, query in DIAGNOSTIC_QUERIES.items():
            for row in harness.execute_sql(f"SET statement_timeout = '2s'; {query}"):
                yield f"{name}: {row._asdict()}"
    socket_path = str(harness.stack.redis.socket_path)
    client = redis.Redis(unix_socket_path=socket_path, socket_timeout=2, retry=None)
    with suppress(redis.RedisError), client:
        yield f"messages: {client.llen(get_queue_name('reports'))}"


def _iter_process_states(harness):
    for background_process in [*harness.nodes, *harness.runs]:
        yield f"{background_process.log.name}, exit code {background_process.poll()}:"
        yield from (
            f"  {line[:200]}" for line in background_process.log.read_text().splitlines()[-4:]
        )
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(background_process.pid)
            for process in [parent, *parent.children()]:
                yield f"  process {process.pid} is {process.status()}"
                yield from _dump_innermost_frames(process, background_process.log)


def _dump_innermost_frames(process, log_path):
    log_offset = len(log_path.read_text())
    process.send_signal(STACK_DUMP_SIGNAL)
    time.sleep(0.3)
    return [
        f"  {line}" for line in log_path.read_text()[log_offset:].splitlines() if "  File " in line
    ][:5]
