"""Worker heartbeats, and the last error that each worker reported."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from config.settings import POOL_NAMES
from db.connection import Cursor, OutageError, fetch_all
from nightchart.errors import NightchartError

HEARTBEAT_INTERVAL_SECONDS = 5


@dataclass(frozen=True)
class LiveWorker:
    name: str
    pool: str
    processes: int
    problem: str | None
    problem_at: datetime | None
    is_outage: bool | None


def get_worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


def record_heartbeat(cursor: Cursor, name: str, pools: Sequence[str], process_count: int) -> None:
    cursor.execute(
        """
        INSERT INTO nightchart.workers (name, pool, processes) SELECT %s, unnest(%s), %s
        ON CONFLICT (name, pool) DO UPDATE SET seen_at = now(), processes = excluded.processes;
        DELETE FROM nightchart.workers WHERE seen_at < now() - interval '1 day';

        -- Clear an old outage: an ongoing one would have been reported again.
        UPDATE nightchart.workers SET problem = NULL, is_outage = false
        WHERE name = %s AND is_outage AND problem_at < now() - interval '10 minutes'
        """,
        [name, list(pools), process_count, name],
    )


def unregister_worker(cursor: Cursor, name: str) -> None:
    cursor.execute("DELETE FROM nightchart.workers WHERE name = %s", [name])


def record_worker_error(
    cursor: Cursor, name: str, pool: str, error: NightchartError | None
) -> None:
    cursor.execute(
        """
        UPDATE nightchart.workers
        SET problem = %(problem)s, problem_at = now(), is_outage = %(is_outage)s
        WHERE name = %(name)s AND pool = %(pool)s AND coalesce(problem, %(problem)s) IS NOT NULL
        """,
        {
            "name": name,
            "pool": pool,
            "problem": str(error) if error else None,
            "is_outage": isinstance(error, OutageError),
        },
    )


def list_live_workers(cursor: Cursor) -> list[LiveWorker]:
    rows = fetch_all(
        cursor,
        """
        SELECT name, pool, processes, problem, problem_at, is_outage FROM nightchart.workers
        WHERE seen_at > now() - %(timeout_seconds)s * interval '1 second'
        ORDER BY name, array_position(%(pools)s, pool)
        """,
        pools=list(POOL_NAMES),
        timeout_seconds=4 * HEARTBEAT_INTERVAL_SECONDS,
    )
    return [LiveWorker(*row) for row in rows]
