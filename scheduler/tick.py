"""The tick, which advances the open run. Any number of processes may run it concurrently."""

from collections.abc import Collection

from config.settings import POOL_NAMES, Settings
from db.connection import Database
from db.queue import heartbeats, leases, runs
from db.queue.runs import RunProgress
from tasks.close_run import close_run_if_finished


def run_tick(
    settings: Settings, database: Database, pools: Collection[str] = POOL_NAMES
) -> RunProgress | None:
    """Release expired leases, then close the run or enqueue a task per idle process of `pools`."""
    leases.release_expired_leases(database)
    with database.transaction() as cursor:
        run = runs.get_latest_progress(cursor)
        workers = heartbeats.list_live_workers(cursor)
    if run is None or run.state != "running":
        return run
    if close_run_if_finished(settings, database, run):
        return run_tick(settings, database, pools)
    for pool in run.pools:
        process_count = sum(worker.processes for worker in workers if worker.pool == pool.pool)
        task_count = min(
            pool.unclaimed_count, max(process_count - pool.lease_count, not pool.lease_count)
        )
        if task_count and pool.pool in pools and not (pool.error_message or run.is_past_stop):
            # Imported lazily: a night with nothing to score does not need the Redis client.
            from tasks.broker import enqueue_tasks

            enqueue_tasks(settings, pool.pool, task_count)
    return run
