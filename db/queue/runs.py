"""The lifecycle of runs. At most one run is open, and it pins one model per pool."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from config.settings import POOL_NAMES
from db.connection import Cursor, fetch_all, fetch_one
from db.queue import daytime_runs

RunState = Literal["running", "done", "failed", "stopped", "superseded"]

# A scheduled night that fails, for example during an EMR outage, is retried.
MAX_ATTEMPTS_PER_NIGHT = 4
RETRY_INTERVAL = timedelta(minutes=15)


@dataclass
class DiscoverySummary:
    """The outcome of discovery for one pool. The fields are columns of `nightchart.run_pools`."""

    pool: str
    model_version: str | None = None
    problem: str | None = None
    source_records: int | None = None
    newest_authored: datetime | None = None
    new: int = 0
    changed: int = 0
    withdrawn: int = 0
    queued: int = 0
    settled: int = 0
    skipped: int = 0
    discovery_seconds: float = 0
    source_lag_seconds: float | None = None


@dataclass(frozen=True)
class PoolProgress:
    pool: str
    error_message: str | None
    queued_count: int  # The queue length at the start of the run.
    finished_count: int
    deferred_count: int  # Records that could not be read and await the next discovery.
    lease_count: int
    unclaimed_count: int  # Capped at 1,000. It omits what a daytime run leaves for the night.


@dataclass(frozen=True)
class RunProgress:
    """A snapshot of a run's state and per-pool progress."""

    id: int
    state: RunState
    discovery_count: int
    started_at: datetime  # Of the origin run.
    is_past_stop: bool  # Never true of a daytime run, which only claims less after `stop_at`.
    origin_run_id: int  # The first of the runs that this one took over, or `id`.
    is_daytime: bool  # Whether the origin run is a daytime run.
    pools: list[PoolProgress]


def lock_discovery(cursor: Cursor) -> None:
    """Serialize discoveries, so that an older scan never overwrites a newer one."""
    cursor.execute("""
        -- By default Postgres takes two hours to detect that the lock holder's host is down.
        SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 5;
        SET LOCAL tcp_keepalives_count = 3;
        SELECT pg_advisory_xact_lock(hashtext('nightchart discovery'))
    """)


def is_progress_current(cursor: Cursor, run: RunProgress) -> bool:
    """Return whether `run` is still open and has had no discovery since it was read."""
    cursor.execute(
        "SELECT FROM nightchart.runs WHERE id = %s AND state = 'running' AND discoveries = %s",
        [run.id, run.discovery_count],
    )
    return cursor.rowcount == 1


def has_open_run(cursor: Cursor) -> bool:
    return bool(fetch_all(cursor, "SELECT 1 FROM nightchart.runs WHERE state = 'running'"))


def is_night_due(cursor: Cursor, night: date) -> bool:
    """Return whether `night` has not been attempted, or has only failed and may be retried now.

    A superseded run takes the outcome of the run that superseded it. A clock that moves back a few
    hours does not make the previous night due again. A clock that was temporarily ahead skips no
    night, because a run does not count for its date if an earlier date was run after it.
    """
    row = fetch_one(
        cursor,
        """
        SELECT count(*) < %(max_attempts)s AND coalesce(bool_and(
            night = %(night)s AND outcome.state = 'failed'
            AND finished_at NOT BETWEEN now() - %(retry_interval)s AND clock_timestamp()
        ), true)
        FROM (
            SELECT id, night FROM nightchart.runs AS run
            WHERE (night = %(night)s OR night = %(night)s + 1
                   AND started_at BETWEEN now() - interval '1 day' AND now() + interval '1 day')
              AND NOT EXISTS (SELECT FROM nightchart.runs WHERE id > run.id AND night < run.night)
        ) AS try, LATERAL (
            SELECT state, finished_at FROM nightchart.runs
            WHERE id >= try.id AND state <> 'superseded' ORDER BY id LIMIT 1
        ) AS outcome
        """,
        night=night,
        max_attempts=MAX_ATTEMPTS_PER_NIGHT,
        retry_interval=RETRY_INTERVAL,
    )
    return bool(row[0])


def get_last_scheduled_date(cursor: Cursor) -> date | None:
    """Return the date of the most recently started scheduled run, or None."""
    query = "SELECT night FROM nightchart.runs WHERE night IS NOT NULL ORDER BY id DESC LIMIT 1"
    row = fetch_one(cursor, query)
    return row.night if row else None


def open_run(
    cursor: Cursor,
    night: date | None,
    stop_at: datetime | None,
    disabled_pools: list[str],
    is_daytime: bool = False,
    interval_minutes: int | None = None,
) -> int:
    """Open a run and return its id. It supersedes any open run and inherits its batches.

    A daytime run also inherits that run's origin, and its `stop_at` if that is later.
    """
    open_run_row = fetch_one(
        cursor,
        """
        UPDATE nightchart.runs SET state = 'superseded', finished_at = now()
        WHERE state = 'running' RETURNING coalesce(origin_run_id, id) AS origin_run_id, stop_at
        """,
    )
    origin_run_id = None
    if not is_daytime:
        daytime_runs.delete_idle_runs(cursor)
    elif open_run_row:
        origin_run_id = open_run_row.origin_run_id
        stop_at = stop_at and open_run_row.stop_at and max(stop_at, open_run_row.stop_at)
    row = fetch_one(
        cursor,
        """
        -- The night is due, so a completed run with this date was started under a wrong clock.
        UPDATE nightchart.runs SET night = NULL
        WHERE night = %(night)s AND state IN ('done', 'stopped');

        WITH run AS (
            INSERT INTO nightchart.runs (
                night, stop_at, pools_off, is_daytime, interval_minutes, origin_run_id
            ) VALUES (
                %(night)s, %(stop_at)s, %(pools_off)s, %(is_daytime)s, %(interval_minutes)s,
                %(origin_run_id)s
            )
            RETURNING id
        ), in_flight AS (  -- Active batches are attributed to the new run.
            UPDATE nightchart.batches SET run_id = (SELECT id FROM run) WHERE ended_at IS NULL
        )
        SELECT id FROM run
        """,
        night=night,
        stop_at=stop_at,
        pools_off=disabled_pools,
        is_daytime=is_daytime,
        interval_minutes=interval_minutes,
        origin_run_id=origin_run_id,
    )
    return int(row.id)


def record_discovery(cursor: Cursor, run_id: int, summaries: list[DiscoverySummary]) -> None:
    """Store `summaries`. Later discoveries of a run add to its counts and retain its models."""
    for column_values in map(asdict, summaries):
        cursor.execute(
            f"""
            INSERT INTO nightchart.run_pools AS earlier (run_id, {", ".join(column_values)})
            VALUES %s
            ON CONFLICT (run_id, pool) DO UPDATE
            SET problem = coalesce(earlier.problem, excluded.problem),
                model_version = coalesce(earlier.model_version, excluded.model_version),
                new = earlier.new + excluded.new, changed = earlier.changed + excluded.changed,
                withdrawn = earlier.withdrawn + excluded.withdrawn,
                queued = earlier.queued + excluded.new,
                settled = earlier.settled + excluded.settled,
                skipped = earlier.skipped + excluded.skipped
            """,
            [(run_id, *column_values.values())],
        )
    cursor.execute(
        """
        UPDATE nightchart.runs SET discoveries = discoveries + 1, discovered_at = clock_timestamp()
        WHERE id = %s
        """,
        [run_id],
    )
    daytime_runs.pin_daytime_priorities(cursor, run_id)


def fail_pool(cursor: Cursor, run_id: int, pool: str, error_message: str) -> None:
    cursor.execute(
        "UPDATE nightchart.run_pools SET problem = %s WHERE run_id = %s AND pool = %s",
        [error_message, run_id, pool],
    )


def close_run(cursor: Cursor, run: RunProgress, state: RunState) -> bool:
    """Close `run` with `state`. Return False if it was closed or rediscovered since it was read."""
    cursor.execute(
        """
        UPDATE nightchart.runs SET state = %s, finished_at = now()
        WHERE id = %s AND state = 'running' AND discoveries = %s
        """,
        [state, run.id, run.discovery_count],
    )
    if is_closed := cursor.rowcount == 1:
        daytime_runs.close_origin_run(cursor, run.id)
    return is_closed


def get_latest_progress(cursor: Cursor) -> RunProgress | None:
    # A single statement, so that every batch appears as either leased or finished.
    rows = fetch_all(
        cursor,
        """
        SELECT run.id, run.state, run.discoveries, origin.started_at,
               min_priority IS NULL AS is_past_stop, origin.id AS origin_run_id, origin.is_daytime,
               pools.pool, problem, queued,
               (SELECT coalesce(sum(finished), 0) FROM nightchart.batches
                WHERE run_id BETWEEN origin.id AND run.id AND pool = pools.pool) AS finished,
               (SELECT count(*) FROM nightchart.ledger
                WHERE pool = pools.pool AND content_hash IS NULL AND state <> 'withdrawn')
                   AS deferred,
               (SELECT count(*) FROM nightchart.batches
                WHERE ended_at IS NULL AND pool = pools.pool) AS leases,
               (SELECT count(*) FROM (
                    SELECT FROM nightchart.ledger
                    WHERE pool = pools.pool AND priority >= coalesce(min_priority, 0)
                      AND lease IS NULL
                    ORDER BY priority DESC, id LIMIT 1000) AS head) AS unclaimed
        FROM (SELECT * FROM nightchart.runs ORDER BY id DESC LIMIT 1) AS run
        JOIN nightchart.runs AS origin ON origin.id = coalesce(run.origin_run_id, run.id)
        JOIN nightchart.run_pools AS pools ON pools.run_id = run.id
        JOIN nightchart.priority_limits USING (run_id, pool)
        ORDER BY array_position(%(pools)s, pools.pool)
        """,
        pools=list(POOL_NAMES),
    )
    if not rows:
        return None
    return RunProgress(*rows[0][:7], pools=[PoolProgress(*row[7:]) for row in rows])  # type: ignore[misc]


def count_finished(cursor: Cursor, first_run_id: int) -> int:
    """Count the records that run `first_run_id` and later runs have finished."""
    query = "SELECT coalesce(sum(finished), 0) FROM nightchart.batches WHERE run_id >= %(run_id)s"
    return int(fetch_one(cursor, query, run_id=first_run_id)[0])


def count_claimable_records(cursor: Cursor) -> dict[str, int]:
    """Count, for every pool, what its workers could claim now. Each count stops at 100,000."""
    query = """
        SELECT pool, least(sum(record_count), 100000)::int FROM nightchart.claimable_records
        GROUP BY pool
    """
    return dict.fromkeys(POOL_NAMES, 0) | dict(fetch_all(cursor, query))
