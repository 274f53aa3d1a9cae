"""Close a run when it has no active leases, no claimable records and no outdated flags."""

from datetime import UTC, datetime, timedelta

from config.settings import Settings
from db.connection import Database
from db.queue import runs, skip_rates
from db.queue.runs import RunProgress, RunState
from tasks.discover import DiscoveryRequest, run_discovery
from tasks.pools import RECORD_TYPES
from tasks.update_flags import update_flags

MAX_DISCOVERIES_PER_RUN = 3
MAX_FLAG_DELAY = timedelta(minutes=10)
COUNT_TIMEOUT_SECONDS = 600  # A backfill can have millions of results to count.


def close_run_if_finished(settings: Settings, database: Database, run: RunProgress) -> bool:
    """Close `run`, or repeat its discovery if records were deferred.

    Returns False if the run has work left. Otherwise `run` is stale and must be read again.
    """
    healthy_pools = [pool for pool in run.pools if not pool.error_message]
    has_unclaimed = any(pool.unclaimed_count for pool in healthy_pools)
    if any(pool.lease_count for pool in healthy_pools) or (has_unclaimed and not run.is_past_stop):
        # A backfill can take many hours, and the flags of new reports must not wait for it.
        if datetime.now(UTC) - run.started_at > MAX_FLAG_DELAY:
            update_flags(settings, database, run.id)
        return False

    # Deferred records changed between discovery and reading. Rediscover to get their new state.
    pools_with_deferred = [
        pool for pool in healthy_pools if pool.deferred_count and not has_unclaimed
    ]
    if pools_with_deferred and run.discovery_count < MAX_DISCOVERIES_PER_RUN:
        run_discovery(settings, database, DiscoveryRequest(continued_run=run))
        return True

    if not update_flags(settings, database, run.id):
        return False

    state: RunState = "stopped" if has_unclaimed else "done"
    with database.transaction(COUNT_TIMEOUT_SECONDS) as cursor:
        for pool in pools_with_deferred:
            error_message = (
                f"{pool.deferred_count} {pool.pool} are listed by the source but cannot be "
                "read by their keys, and stay pending. Make sure that the view's keys do not "
                "change."
            )
            runs.fail_pool(cursor, run.id, pool.pool, error_message)
        has_failed = pools_with_deferred or len(healthy_pools) < len(run.pools)
        is_closed = runs.close_run(cursor, run, "failed" if has_failed else state)
        if is_closed and any(pool.finished_count for pool in run.pools):
            skip_rates.record_result_counts(cursor, RECORD_TYPES.values(), run)
    return True
