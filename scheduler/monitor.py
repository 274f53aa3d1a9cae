"""The wait loop and stall rule of the commands that wait for a run or a comparison to finish."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from config.settings import Settings
from db.connection import Database
from nightchart.progress import ProgressCallback

WORKER_START_TIMEOUT_SECONDS = 12


class StallTimer:
    """Distinguishes a slow queue from a stalled one, using the monotonic clock."""

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._counts: Sequence[int] | None = None
        self._last_progress_at = self._last_lease_at = 0.0

    def reset(self) -> None:
        """Make the next call to `record_activity` count as progress."""
        self._counts = None

    def record_activity(self, counts: Sequence[int], has_leases: bool) -> None:
        """Record one poll of the queue. Any change in `counts` is progress."""
        now = time.monotonic()
        if has_leases:
            self._last_lease_at = now
        if counts != self._counts:
            self._counts, self._last_progress_at = counts, now

    def has_expired(self, *, can_recover: bool, include_leases: bool) -> bool:
        """Return whether the queue has been inactive for the whole timeout.

        Unless `can_recover`, the timeout is at most `WORKER_START_TIMEOUT_SECONDS`. If
        `include_leases`, holding a lease counts as activity even without progress.
        """
        timeout_seconds = self._timeout_seconds
        if not can_recover:
            timeout_seconds = min(timeout_seconds, WORKER_START_TIMEOUT_SECONDS)
        last_activity_at = self._last_progress_at
        if include_leases:
            last_activity_at = max(last_activity_at, self._last_lease_at)
        return time.monotonic() - last_activity_at >= timeout_seconds


class QueueMonitor[Snapshot](ABC):
    """Polls a lease queue until its work is finished. `Snapshot` is the result of one poll.

    `restart_workers` restarts the command's own workers if they were killed, and returns True if
    the command has any.
    """

    def __init__(
        self,
        settings: Settings,
        database: Database,
        progress: ProgressCallback,
        restart_workers: Callable[[], bool],
    ) -> None:
        self._settings = settings
        self._database = database
        self._progress = progress
        self._restart_workers = restart_workers
        self._expects_workers = settings.autoscaling

    def wait_until_finished(self) -> Snapshot:
        """Block until the work is finished, and return the last snapshot."""
        while not self._is_finished(snapshot := self._poll_queue()):
            self._expects_workers |= self._restart_workers()
            self._supervise_queue(snapshot)
            self._wait_for_next_poll(snapshot)
        return snapshot

    @abstractmethod
    def _poll_queue(self) -> Snapshot:
        """Read the state of the queue, and report it to the progress callback."""

    @abstractmethod
    def _is_finished(self, snapshot: Snapshot) -> bool: ...

    @abstractmethod
    def _supervise_queue(self, snapshot: Snapshot) -> None:
        """Ensure that the unfinished queue makes progress, and fail it if it has stalled."""

    @abstractmethod
    def _wait_for_next_poll(self, snapshot: Snapshot) -> None: ...
