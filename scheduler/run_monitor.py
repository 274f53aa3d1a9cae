"""Tick a run until it closes, for a waiting command."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Self, override

from config.settings import Settings
from db.connection import Database, OutageError
from db.queue import heartbeats, runs
from db.queue.heartbeats import LiveWorker
from db.queue.runs import PoolProgress, RunProgress
from nightchart.progress import ProgressCallback
from scheduler.monitor import QueueMonitor, StallTimer
from scheduler.tick import run_tick

TICK_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class PoolWorkers:
    """A pool's live workers, and the subset that reported an error during this run."""

    workers: list[LiveWorker]
    failing_workers: list[LiveWorker]

    @classmethod
    def from_heartbeats(cls, pool: str, live_workers: list[LiveWorker], since: datetime) -> Self:
        workers = [worker for worker in live_workers if worker.pool == pool]
        failing_workers = [
            worker
            for worker in workers
            if worker.problem and worker.problem_at and worker.problem_at > since
        ]
        return cls(workers, failing_workers)

    @property
    def are_all_failing(self) -> bool:
        return bool(self.failing_workers) and self.failing_workers == self.workers

    def can_recover(self, expects_workers: bool) -> bool:
        """Return whether to keep waiting: outages can end, and expected workers may be starting."""
        if self.are_all_failing:
            return any(worker.is_outage for worker in self.failing_workers)
        return bool(self.workers) or expects_workers

    def describe_stall(self, pool: str) -> str:
        if self.failing_workers:
            worker = self.failing_workers[0]
            return f"Worker {worker.name} reported: {worker.problem}"
        if self.workers:
            return (
                "Workers are alive but claim nothing: check that they use the same "
                "NIGHTCHART_BROKER_URL."
            )
        return (
            f"No worker serves the {pool} pool. Start one with `nightchart worker`, "
            "or use `nightchart run --workers 2`."
        )


class RunMonitor(QueueMonitor[RunProgress]):
    """Waits for the open run, or a run that supersedes it, and fails the pools that stall."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        progress: ProgressCallback,
        restart_workers: Callable[[], bool],
    ) -> None:
        super().__init__(settings, database, progress, restart_workers)
        self._stall_timers = defaultdict[str, StallTimer](
            lambda: StallTimer(settings.patience_seconds)
        )
        self._started_at = time.monotonic()
        self._last_tick_at = -math.inf  # An outage before the first tick raises immediately.

    @override
    def wait_until_finished(self) -> RunProgress:
        """Wait for the run, retrying outages for up to `patience_seconds` after the last tick."""
        while True:
            try:
                if self._database.connection.closed:
                    self._database.reconnect()
                return super().wait_until_finished()
            except OutageError:
                if time.monotonic() - self._last_tick_at > self._settings.patience_seconds:
                    raise
                # The workers did not cause the outage, and need time to reconnect.
                for stall_timer in self._stall_timers.values():
                    stall_timer.reset()
                self._expects_workers = True
                time.sleep(1)

    @override
    def _poll_queue(self) -> RunProgress:
        run = run_tick(self._settings, self._database)
        assert run is not None
        self._last_tick_at = time.monotonic()
        for pool in _get_active_pools(run):
            total_count = max(pool.queued_count, pool.finished_count)
            self._progress(f"Scoring {pool.pool}", pool.finished_count, total_count)
        return run

    @override
    def _is_finished(self, snapshot: RunProgress) -> bool:
        return snapshot.state != "running"

    @override
    def _supervise_queue(self, snapshot: RunProgress) -> None:
        for pool in _get_active_pools(snapshot):
            self._fail_pool_if_stalled(snapshot, pool)

    @override
    def _wait_for_next_poll(self, snapshot: RunProgress) -> None:
        """Sleep until a batch finishes or the next tick is due.

        The query interval grows with elapsed time, so that the end of a short run is detected
        quickly and a long run causes few queries.
        """
        elapsed_seconds = self._last_tick_at - self._started_at
        interval_seconds = min(TICK_INTERVAL_SECONDS, 0.02 + elapsed_seconds / 200)
        finished_count = sum(pool.finished_count for pool in snapshot.pools)
        for _ in range(round(TICK_INTERVAL_SECONDS / interval_seconds)):
            time.sleep(interval_seconds)
            with self._database.transaction() as cursor:
                if runs.count_finished(cursor, snapshot.origin_run_id) != finished_count:
                    return

    def _fail_pool_if_stalled(self, run: RunProgress, pool: PoolProgress) -> None:
        stall_timer, has_leases = self._stall_timers[pool.pool], pool.lease_count > 0
        if not has_leases and not pool.unclaimed_count:
            stall_timer.reset()
        stall_timer.record_activity([pool.finished_count], has_leases)
        self._expects_workers |= has_leases
        # Query the heartbeats only after the earliest possible expiry.
        if not stall_timer.has_expired(can_recover=False, include_leases=False):
            return
        with self._database.transaction() as cursor:
            live_workers = heartbeats.list_live_workers(cursor)
            workers = PoolWorkers.from_heartbeats(pool.pool, live_workers, since=run.started_at)
            if stall_timer.has_expired(
                # If the pool has finished any records, its workers may be restarting.
                can_recover=pool.finished_count > 0 or workers.can_recover(self._expects_workers),
                # A healthy worker's lease ends in results or quarantine, but failing workers can
                # claim batches indefinitely without progress.
                include_leases=not workers.are_all_failing,
            ):
                cause = workers.describe_stall(pool.pool)
                runs.fail_pool(cursor, run.id, pool.pool, f"Some {pool.pool} stay pending. {cause}")


def _get_active_pools(run: RunProgress) -> list[PoolProgress]:
    """Return the pools of `run` that have records to score and have not failed."""
    return [
        pool
        for pool in run.pools
        if (pool.queued_count or pool.unclaimed_count) and not pool.error_message
    ]
