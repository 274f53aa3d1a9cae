"""Select the range of runs that a review page covers."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

from config.settings import ScheduleSettings
from db.results.review import ReviewRun
from nightchart.errors import NightchartError
from scheduler.schedule import get_latest_night

# A run started by cron does not follow the schedule, and may be repeated in the morning.
MAX_NIGHT_DURATION = timedelta(hours=12)
# How long after its usual start time a night may start or restart.
MAX_START_DELAY = timedelta(hours=2)
MAX_RUN_INTERVAL = timedelta(hours=36)
# On Sunday (6) and Monday (0), the page also covers the nights since Friday morning.
_LOOKBACK_DAYS_BY_WEEKDAY = {6: 2, 0: 3}


@dataclass(frozen=True)
class RunWindow:
    date: date
    first_run: ReviewRun
    next_run: ReviewRun | None  # The first run after the window.
    is_unfinished: bool


def select_run_window(
    runs: list[ReviewRun], schedule: ScheduleSettings, zone: tzinfo, night_date: date | None
) -> RunWindow:
    """Return the runs of `night_date`.

    If `night_date` is None, return all runs since the night before the latest one with reports. A
    daytime run belongs to the next full run, which would otherwise have found its reports.
    """

    def get_night_date(run: ReviewRun) -> date:
        return run.night or run.started_at.astimezone(zone).date()

    if not runs:
        raise NightchartError("No night has run yet. Start one with `nightchart run`.")
    full_runs = [run for run in runs if not run.is_daytime] or runs[:1]
    if night_date:
        night_runs = [run for run in full_runs if get_night_date(run) == night_date]
        if not night_runs:
            raise NightchartError(
                f"No run started on {night_date}. Run dates range from "
                f"{get_night_date(full_runs[0])} to {get_night_date(full_runs[-1])}; "
                "omit --night to show the latest."
            )
        start, end = runs.index(night_runs[0]), runs.index(night_runs[-1]) + 1
        while end < len(runs) and runs[end].origin_run_id == night_runs[-1].id:
            end += 1
    else:
        last_id = next((run for run in reversed(runs) if run.had_reports), runs[-1]).id
        latest_run = next((run for run in full_runs if run.id >= last_id), full_runs[-1])
        night = get_latest_night(schedule, latest_run.started_at)
        since = min(night.starts_at, latest_run.started_at - MAX_NIGHT_DURATION)
        night_started_at = next(run.started_at for run in full_runs if run.started_at >= since)
        review_time = (night_started_at + MAX_NIGHT_DURATION).astimezone(zone)
        since = (
            night_started_at
            - timedelta(days=_LOOKBACK_DAYS_BY_WEEKDAY.get(review_time.weekday(), 1))
            + MAX_START_DELAY
        )
        start = runs.index(next(run for run in full_runs if run.started_at >= since))
        end, night_date = len(runs), get_night_date(latest_run)

    # A run that superseded a killed run belongs to the same night.
    while start and (runs[start - 1].is_daytime or runs[start - 1].state == "superseded"):
        start -= 1
    while end < len(runs) and runs[end - 1].state == "superseded":
        end += 1
    last_full_run = next(run for run in reversed(full_runs) if run.id <= runs[end - 1].id)
    # The state `failed` is ignored: questionnaire items can cause it, and this page omits them.
    is_unfinished = runs[end - 1].has_problem or last_full_run.state not in ("done", "failed")
    return RunWindow(night_date, runs[start], runs[end] if end < len(runs) else None, is_unfinished)


def get_overdue_since(runs: list[ReviewRun], now: datetime) -> datetime | None:
    """Return the last run's start time if it is older than MAX_RUN_INTERVAL, else None."""
    return runs[-1].started_at if runs and now - runs[-1].started_at > MAX_RUN_INTERVAL else None
