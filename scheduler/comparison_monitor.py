"""Start a model comparison and drive it to completion for a waiting command."""

import time
from collections.abc import Callable
from typing import NamedTuple, override

from config.settings import Settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Database
from db.queue import heartbeats, run_fingerprint
from db.queue.heartbeats import LiveWorker
from db.queue.source_positions import require_source_not_behind
from db.results import comparisons
from db.results.comparisons import ComparisonBacklog
from db.source.labels import list_final_reports
from db.source.reader import open_source
from nightchart.errors import NightchartError
from nightchart.progress import ProgressCallback
from scheduler.monitor import QueueMonitor, StallTimer
from scheduler.tick import run_tick
from tasks.broker import enqueue_tasks
from tasks.pools import RECORD_TYPES

POOL_NAME = "reports"
POLL_INTERVAL_SECONDS = 0.3


class ComparisonHandle(NamedTuple):
    id: int
    report_count: int


def start_comparison(
    settings: Settings, database: Database, active_version: str, candidate_version: str
) -> ComparisonHandle:
    """Queue all final reports in one transaction, so that an interrupted start is rolled back."""
    with (
        open_source(settings, RECORD_TYPES[POOL_NAME]) as source,
        database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS) as cursor,
    ):
        comparisons.lock_comparisons(cursor)
        require_source_not_behind(cursor, source.position)
        source_rows = list_final_reports(source)
        if not source_rows:
            raise NightchartError(
                "The source has no final report to compare the models on. Run `nightchart check` "
                "to find the cause."
            )
        comparison_id = comparisons.begin_comparison(
            cursor, POOL_NAME, active_version, candidate_version, source.fingerprint, source_rows
        )
    return ComparisonHandle(comparison_id, len(source_rows))


class ComparisonSnapshot(NamedTuple):
    backlog: ComparisonBacklog
    workers: list[LiveWorker]  # The live workers of the reports pool.
    has_open_run: bool


class ComparisonMonitor(QueueMonitor[ComparisonSnapshot]):
    """Waits until every report is compared. Completed results persist if the wait ends early."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        progress: ProgressCallback,
        restart_workers: Callable[[], bool],
        handle: ComparisonHandle,
    ) -> None:
        super().__init__(settings, database, progress, restart_workers)
        self._handle = handle
        self._stall_timer = StallTimer(settings.patience_seconds)

    @override
    def _poll_queue(self) -> ComparisonSnapshot:
        comparison_id, report_count = self._handle
        with self._database.transaction() as cursor:
            backlog = comparisons.poll_comparison(cursor, comparison_id)
            live_workers = heartbeats.list_live_workers(cursor)
            has_open_run = run_fingerprint.get_claimable_run(cursor, POOL_NAME) is not None
        if not backlog.is_open:
            raise NightchartError(
                f"Comparison {comparison_id} was dropped: another comparison was started, a model "
                "was removed, or old results were purged. Run the command again."
            )
        self._progress("Comparing", report_count - backlog.pending_count, report_count)
        workers = [worker for worker in live_workers if worker.pool == POOL_NAME]
        return ComparisonSnapshot(backlog, workers, has_open_run)

    @override
    def _is_finished(self, snapshot: ComparisonSnapshot) -> bool:
        return not snapshot.backlog.pending_count

    @override
    def _supervise_queue(self, snapshot: ComparisonSnapshot) -> None:
        backlog, workers, has_open_run = snapshot
        self._expects_workers |= bool(workers)
        counts = [backlog.pending_count]
        # Tick the open run too, because the command that started it may have been killed.
        if has_open_run and (run := run_tick(self._settings, self._database)):
            self._progress(f"Waiting for run {run.id}, which goes first", 0, 1)
            counts += [pool.finished_count for pool in run.pools]
        elif backlog.pending_count > backlog.leased_count:
            process_count = sum(worker.processes for worker in workers)
            enqueue_tasks(self._settings, POOL_NAME, max(1, process_count))

        self._stall_timer.record_activity(counts, has_leases=backlog.leased_count > 0)
        can_recover = self._expects_workers and not backlog.error_message
        if self._stall_timer.has_expired(can_recover=can_recover, include_leases=True):
            cause = _describe_stall(snapshot)
            raise NightchartError(
                f"The comparison has stalled. {cause} Run the command again to resume it."
            )

    @override
    def _wait_for_next_poll(self, snapshot: ComparisonSnapshot) -> None:
        time.sleep(POLL_INTERVAL_SECONDS)


def _describe_stall(snapshot: ComparisonSnapshot) -> str:
    if snapshot.backlog.error_message:
        return f"A worker reported: {snapshot.backlog.error_message}"
    if not snapshot.workers:
        return "No worker serves reports: start `nightchart worker`, or add --workers 2."
    if snapshot.has_open_run:
        return "The comparison is blocked by a run that makes no progress: see `nightchart status`."
    return (
        "Workers are alive but claim nothing: check their logs, and that they use the same "
        "NIGHTCHART_BROKER_URL."
    )
