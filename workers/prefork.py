"""Celery's prefork pool, modified so that killing a child process cannot deadlock its parent."""

import billiard
from celery.concurrency import asynpool, prefork

from nightchart.errors import NightchartError


def check_billiard() -> None:
    """Raise if billiard lacks the private method that is overridden here, which has no hook."""
    if not hasattr(asynpool.Worker, "_ensure_messages_consumed"):
        raise NightchartError(
            f"billiard {billiard.__version__} is incompatible: a killed process could deadlock "
            "this worker. Reinstall nightchart with its dependencies."
        )


class _NonBlockingExitWorker(asynpool.Worker):  # type: ignore[misc]
    def _ensure_messages_consumed(self, completed: int) -> bool:
        """Exit without waiting for the parent to count the results: it drains the pipe anyway.

        Billiard polls that count every 0.1 s, under a lock that it shares with the parent. At a
        time limit SIGKILL follows SIGTERM by the same 0.1 s, and if the process is killed while it
        holds the lock, the parent deadlocks.
        """
        return True


class _KillSafeAsynPool(asynpool.AsynPool):  # type: ignore[misc]
    Worker = _NonBlockingExitWorker


class KillSafeTaskPool(prefork.TaskPool):  # type: ignore[misc]
    Pool = _KillSafeAsynPool
