"""A Celery worker node: a parent process that records heartbeats, and children that score."""

import logging
import os
import resource
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import billiard
from celery import signals
from celery.exceptions import SecurityWarning

from config.settings import Settings
from db import registry
from db.queue import heartbeats
from db.schema import open_database, open_transaction
from tasks.broker import check_broker, get_queue_name
from tasks.celery_task import WorkerContext, create_app, register_task, release_batch
from tasks.pools import RECORD_TYPES
from workers.models import load_cached_model
from workers.prefork import KillSafeTaskPool, check_billiard

log = logging.getLogger(__name__)


class WorkerNode:
    def __init__(self, settings: Settings, pools: Sequence[str], process_count: int) -> None:
        self._settings = settings
        self._pools = pools
        self._process_count = process_count
        self._name = heartbeats.get_worker_name(os.getpid())
        self._app = create_app(settings)
        self._is_shutdown_requested = False

    def serve(self) -> int:
        """Run until SIGTERM or SIGINT, finish the current batches, and return the exit code."""
        check_billiard()
        # More processes use the cores better than more threads do.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", C_FORCE_ROOT="1")
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would contain report text.
        warnings.simplefilter("ignore", SecurityWarning)  # Warns of pickle as root; pickle is off.
        billiard.get_logger().propagate = True

        register_task(
            self._app,
            self._settings,
            WorkerContext(self._name, self._process_count, load_cached_model),
        )
        signals.setup_logging.connect(lambda **_: None, weak=False)  # Keep the JSON logs.
        signals.worker_process_init.connect(self._load_daily_models)
        signals.worker_ready.connect(self._start_heartbeat)
        signals.task_failure.connect(self._release_failed_batch)
        signals.worker_shutting_down.connect(self._record_shutdown)
        worker = self._app.Worker(
            hostname=f"nightchart@{self._name}",
            queues=[get_queue_name(pool) for pool in self._pools],
            concurrency=self._process_count,
            pool_cls=KillSafeTaskPool,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        with _log_and_suppress_errors("Waiting for Redis"):  # Celery's retries log no cause.
            check_broker(self._settings)
        worker.start()
        with (
            _log_and_suppress_errors("Cannot deregister the worker"),
            open_transaction(self._settings) as cursor,
        ):
            heartbeats.unregister_worker(cursor, self._name)
        return 0 if self._is_shutdown_requested else int(worker.exitcode or 0)

    def _record_shutdown(self, how: str, **_: Any) -> None:
        self._is_shutdown_requested = how == "Warm"  # Celery counts Ctrl-C as a failure.

    def _load_daily_models(self, **_: Any) -> None:
        """Preload the models of pools that grow daily. The others, often idle, load lazily."""
        for pool in (pool for pool in self._pools if RECORD_TYPES[pool].grows_daily):
            with (
                _log_and_suppress_errors("Cannot preload the model"),
                open_database(self._settings) as database,
            ):
                with database.transaction(read_only=True) as cursor:
                    version = registry.get_active_version(cursor, pool)
                if version or RECORD_TYPES[pool].build_extractor:
                    load_cached_model(database, pool, version)

    def _start_heartbeat(self, sender: Any, **_: Any) -> None:
        self._record_heartbeat()
        sender.timer.call_repeatedly(heartbeats.HEARTBEAT_INTERVAL_SECONDS, self._record_heartbeat)
        log.info("Ready", extra={"pool": self._pools})

    def _record_heartbeat(self) -> None:
        if heartbeat_file := self._settings.heartbeat_file:
            with _log_and_suppress_errors("Cannot touch NIGHTCHART_HEARTBEAT_FILE"):
                heartbeat_file.touch()
        with (
            _log_and_suppress_errors("Cannot record the heartbeat"),
            open_transaction(self._settings) as cursor,
        ):
            heartbeats.record_heartbeat(cursor, self._name, self._pools, self._process_count)

    def _release_failed_batch(
        self, task_id: str, args: list[str], exception: BaseException, **_: Any
    ) -> None:
        with _log_and_suppress_errors("Cannot release the failed batch"):
            release_batch(self._settings, self._name, args[0], task_id, exception)


@contextmanager
def _log_and_suppress_errors(message: str) -> Iterator[None]:
    """Log any exception as a warning with `message` and suppress it, for non-essential steps."""
    try:
        yield
    except Exception:
        log.warning(message, exc_info=True)
