"""The scheduler service: Celery beat, running one tick every `TICK_INTERVAL_SECONDS`.

Nights are not beat schedule entries, because beat would advance an entry even if the night failed
to start. Instead, each tick queries Postgres for whether the latest night has run. Ticks are not
entries either, because after a backward clock jump beat would delay them by the size of the jump.
"""

import logging
import signal
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from celery import Celery, beat

from config.settings import Settings
from db.connection import Database
from db.queue import daytime_runs, runs
from db.schema import open_database
from nightchart.errors import NightchartError
from scheduler.schedule import get_latest_night
from scheduler.tick import run_tick
from tasks.celery_task import create_app
from tasks.discover import DiscoveryRequest, record_failure, run_discovery
from tasks.evaluate import refresh_trend_after_run

TICK_INTERVAL_SECONDS = 2
CLOCK_SKEW_TOLERANCE = timedelta(minutes=1)

log = logging.getLogger(__name__)


def run_scheduled_tick(settings: Settings, now: datetime) -> None:
    """Start the latest night if it is due at `now`, or a daytime run, and advance the open run."""
    night = get_latest_night(settings.schedule, now)
    with open_database(settings) as database:
        with database.transaction(read_only=True) as cursor:
            is_due = runs.is_night_due(cursor, night.date)
            last_date = runs.get_last_scheduled_date(cursor) if is_due else None
            is_daytime_run_due = daytime_runs.is_daytime_run_due(cursor, settings.schedule)
        if is_due and (night.stop_at is None or now < night.stop_at):
            if last_date and last_date > night.date:
                message = "The last night was dated %s. Check this machine's clock"
                log.warning(message, last_date, extra={"night": night.date})
            _start_run(
                settings, database, DiscoveryRequest(night=night.date, stop_at=night.stop_at)
            )
        elif is_daytime_run_due:
            _start_run(settings, database, DiscoveryRequest(stop_at=night.stop_at, is_daytime=True))
        refresh_trend_after_run(settings, database, run_tick(settings, database))


def _start_run(settings: Settings, database: Database, request: DiscoveryRequest) -> None:
    try:
        summaries = run_discovery(settings, database, request)
    except NightchartError as error:
        if not database.connection.closed:
            record_failure(settings, database, request, error)
        raise
    for summary in summaries:
        fields = {"night": request.night, "pool": summary.pool, "records": summary.queued}
        if summary.problem:
            log.error(summary.problem, extra=fields)
        elif request.night:
            log.info("Night started", extra=fields)
        elif change_count := summary.new + summary.changed + summary.withdrawn:
            log.info("Daytime run started", extra=fields | {"records": change_count})


class TickScheduler(beat.Scheduler):  # type: ignore[misc]
    """A beat scheduler that ticks in-process, so ticks continue when Redis or workers are down."""

    def __init__(self, app: Celery, settings: Settings, **options: Any) -> None:
        super().__init__(app, **options)
        self._settings = settings
        self._last_tick_at = datetime.now(UTC)

    def tick(self, *_: Any, **__: Any) -> float:
        """Run one tick and return the seconds to sleep, which clock changes do not affect."""
        now = datetime.now(UTC)
        if now < self._last_tick_at - CLOCK_SKEW_TOLERANCE:
            log.warning("The clock went back by %s", self._last_tick_at - now)
        self._last_tick_at = now
        try:
            run_scheduled_tick(self._settings, now)
        except Exception:
            log.exception("The tick failed")
        return TICK_INTERVAL_SECONDS


def run_scheduler(settings: Settings) -> None:
    app = create_app(settings)
    app.conf.result_expires = None  # Otherwise beat schedules a result cleanup task.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("Ready")
    beat.Service(app, scheduler_cls=partial(TickScheduler, settings=settings)).start()
