"""The Celery app and its only task, which scans or scores a pool for one time slice."""

import logging
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from celery import Celery, Task

from config.settings import Settings
from db.connection import BadValueError, Database, OutageError
from db.queue import heartbeats, leases, run_fingerprint, scans, shadow
from db.record_type import ScoringModel
from db.schema import open_database
from nightchart.errors import NightchartError
from tasks.broker import TASK_NAME, TRANSPORT_OPTIONS, enqueue_tasks, get_broker_url
from tasks.scan_partition import scan_until_deadline
from tasks.score import process_batches, score_batch
from tasks.shadow import compare_until_deadline

log = logging.getLogger(__name__)


def create_app(settings: Settings) -> Celery:
    # Environment variables such as CELERY_BROKER_URL would override the configuration below.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("nightchart", fixups=[])
    app.conf.update(
        broker_url=get_broker_url(settings),
        broker_transport_options=TRANSPORT_OPTIONS,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,  # Otherwise a worker exits if Redis refuses a write.
        # Messages are acknowledged on receipt and never retried: the ledger tracks pending work.
        task_ignore_result=True,
        task_time_limit=0.9 * settings.lease_seconds,
        # This cancels only unacknowledged tasks, so running batches are not affected.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_lost_wait=0.1,  # A dead process returns no result, so do not wait for one.
        worker_prefetch_multiplier=1,
        worker_proc_alive_timeout=300,  # A new process loads its model before signaling readiness.
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    return app


@dataclass(frozen=True)
class WorkerContext:
    """The properties of the worker node that the task depends on."""

    name: str
    process_count: int
    # The arguments are the database, pool name, model version, and whether it is a candidate.
    get_model: Callable[[Database, str, str | None, bool], ScoringModel]


def register_task(app: Celery, settings: Settings, worker: WorkerContext) -> None:
    def score_pool(task: Task, pool: str) -> None:
        if score_until_deadline(settings, worker, pool, task.request.id):
            try:
                enqueue_tasks(settings, pool, worker.process_count)
            except Exception:
                log.warning("Cannot enqueue the next task; the next tick will retry", exc_info=True)

    app.task(score_pool, name=TASK_NAME, bind=True)


def score_until_deadline(
    settings: Settings, worker: WorkerContext, pool: str, task_id: str
) -> bool:
    """Score batches of `pool` for one time slice, and return True if there may be more to claim.

    Never raises, because Celery would log the exception's message, which can contain patient data.
    """
    try:
        with _ignore_sigterm():
            return _score_batches(settings, worker, pool, task_id)
    except BaseException as error:  # A panic in a Rust extension does not derive from Exception.
        log.exception("The task failed", extra={"pool": pool})
        deadline = time.monotonic() + settings.lease_seconds / 2
        while time.monotonic() < deadline:  # Retry, because the database may be the cause.
            with suppress(NightchartError):
                if release_batch(settings, worker.name, pool, task_id, error):
                    return True
                break
            time.sleep(1)
    time.sleep(_get_time_slice_seconds(settings))  # Let healthy workers take the next messages.
    return False


def release_batch(
    settings: Settings, worker_name: str, pool: str, task_id: str, error: BaseException
) -> bool:
    """Expire the lease of the failed task `task_id`.

    Returns True if `error` counts against the records. Otherwise it is recorded on the worker.
    """
    counts_as_failure = isinstance(error, BadValueError) or not isinstance(error, NightchartError)
    with open_database(settings) as database:
        is_record_failure = leases.expire_lease(database, task_id, counts_as_failure)
        with database.transaction() as cursor:
            scans.expire_claim(cursor, task_id)
            is_record_failure |= (
                shadow.expire_lease(cursor, task_id, counts_as_failure) and counts_as_failure
            )
            heartbeats.record_worker_error(
                cursor, worker_name, pool, None if is_record_failure else _to_worker_error(error)
            )
    return is_record_failure


def _to_worker_error(error: BaseException) -> NightchartError:
    if isinstance(error, NightchartError):
        return error
    return OutageError(
        f"A worker process failed ({type(error).__name__}) while loading its model or waiting for "
        "a server. Check this worker's log, and that the source database is responding."
    )


@contextmanager
def _ignore_sigterm() -> Iterator[None]:
    """Ignore SIGTERM: a service manager may signal all processes, but the parent stops children."""
    previous_handler = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _get_time_slice_seconds(settings: Settings) -> float:
    """Return a time slice far below the task time limit, so the last batch has most of that."""
    return min(3, settings.lease_seconds / 20)


def _score_batches(settings: Settings, worker: WorkerContext, pool: str, task_id: str) -> bool:
    with open_database(settings) as database:
        with database.transaction(read_only=True) as cursor:
            run = run_fingerprint.get_claimable_run(cursor, pool)
            has_partitions = scans.has_unclaimed_partitions(cursor, pool)
        deadline = time.monotonic() + _get_time_slice_seconds(settings)
        if has_partitions and scan_until_deadline(deadline, settings, database, pool, task_id):
            return True
        if run is None:
            return compare_until_deadline(
                deadline, settings, database, pool, task_id, worker.get_model
            )
        model = worker.get_model(database, pool, run.model_version, False)
        if time.monotonic() > deadline:  # Model loading must not consume a batch's time limit.
            return True
        has_more = process_batches(
            settings,
            database,
            pool,
            run.fingerprint,
            deadline,
            lambda source: score_batch(settings, database, source, model, run, task_id),
        )
        with database.transaction() as cursor:
            heartbeats.record_worker_error(cursor, worker.name, pool, None)
    return has_more
