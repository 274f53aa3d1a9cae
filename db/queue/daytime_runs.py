"""Daytime runs, which score the changes between two full runs (a night, or `nightchart run`).

A daytime run that is due while another run is open takes over that run's queue and `stop_at`. The
first run of such a sequence is its origin, and receives the state in which the last one ends.
"""

from datetime import timedelta

from config.settings import ScheduleSettings
from db.connection import Cursor, fetch_one

# A larger load, such as a first import, waits for the night like a backfill.
MAX_RECORDS_AFTER_STOP = 10_000
# A waiting `run` command must read the outcome of its run before another run is opened.
MIN_PAUSE = timedelta(seconds=5)
# A stopped pool is scanned again after this many times the duration of its last scan.
RESCAN_DELAY_FACTOR = 20
MAX_RESCAN_DELAY = timedelta(hours=2)


def is_daytime_run_due(cursor: Cursor, schedule: ScheduleSettings) -> bool:
    """Return whether the latest run is `schedule.interval_minutes` old, by the database's clock.

    An open run's age counts from the end of its discovery, so that a discovery longer than the
    interval leaves time to score. A run in the future means that the clock has moved backward.
    """
    if schedule.interval_minutes is None:
        return False
    row = fetch_one(
        cursor,
        """
        SELECT CASE WHEN state = 'running' THEN coalesce(discovered_at, started_at)
                    ELSE started_at END NOT BETWEEN now() - %(interval)s AND now() + %(interval)s
               AND (finished_at BETWEEN now() - %(pause)s AND clock_timestamp()) IS NOT TRUE
        FROM nightchart.runs ORDER BY id DESC LIMIT 1
        """,
        interval=timedelta(minutes=schedule.interval_minutes),
        pause=MIN_PAUSE,
    )
    return row is None or bool(row[0])


def pin_daytime_priorities(cursor: Cursor, run_id: int) -> None:
    """If run `run_id` is a daytime run, store the lowest priority that it claims after `stop_at`.

    That admits the new and changed records of the latest runs, up to `MAX_RECORDS_AFTER_STOP` in
    each pool, and never a backfill.
    """
    cursor.execute(
        """
        UPDATE nightchart.run_pools SET daytime_priority = 1 + coalesce((
            SELECT priority FROM nightchart.ledger WHERE pool = run_pools.pool AND priority > 0
            ORDER BY priority DESC, id OFFSET %(limit)s LIMIT 1
        ), 0)
        WHERE run_id = (SELECT id FROM nightchart.runs WHERE id = %(run_id)s AND is_daytime)
        """,
        {"run_id": run_id, "limit": MAX_RECORDS_AFTER_STOP},
    )


def close_origin_run(cursor: Cursor, run_id: int) -> None:
    """Give the origin of the closed run `run_id`, if it has one, the outcome of their sequence."""
    cursor.execute(
        """
        UPDATE nightchart.runs AS origin SET finished_at = last_run.finished_at, state = CASE
            WHEN EXISTS (
                SELECT FROM nightchart.run_pools WHERE run_id = origin.id AND problem IS NOT NULL
            ) THEN 'failed'
            WHEN last_run.state = 'done' AND NOT origin.is_daytime AND EXISTS (
                SELECT FROM nightchart.run_pools JOIN nightchart.ledger USING (pool)
                WHERE run_id = last_run.id AND priority IS NOT NULL
            ) THEN 'stopped'
            ELSE last_run.state END
        FROM nightchart.runs AS last_run
        WHERE last_run.id = %s AND origin.id = last_run.origin_run_id
        """,
        [run_id],
    )


def delete_idle_runs(cursor: Cursor) -> None:
    """Delete the daytime runs older than seven days that found and scored nothing."""
    cursor.execute("SELECT nightchart.delete_idle_runs()")


def get_postponed_error(cursor: Cursor, pool: str) -> str | None:
    """Return the error that stopped `pool`'s last scan, if it is too soon to repeat that scan.

    A refused mass change is read again by every scan, so the delay grows with the scan's duration.
    """
    row = fetch_one(
        cursor,
        """
        SELECT problem FROM (
            SELECT problem, reading_revision, discovery_seconds, discovered_at
            FROM nightchart.run_pools JOIN nightchart.runs ON id = run_id
            WHERE pool = %(pool)s AND source_records IS NOT NULL ORDER BY run_id DESC LIMIT 1
        ) AS last_scan
        WHERE reading_revision IS NULL AND now() BETWEEN discovered_at AND discovered_at
            + least(%(factor)s * discovery_seconds * interval '1 second', %(max_delay)s)
        """,
        pool=pool,
        factor=RESCAN_DELAY_FACTOR,
        max_delay=MAX_RESCAN_DELAY,
    )
    return row.problem if row else None
