"""Compute the start and stop times of scheduled nights."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from config.settings import ScheduleSettings


@dataclass(frozen=True)
class ScheduledNight:
    date: date
    starts_at: datetime
    stop_at: datetime | None


def get_latest_night(schedule: ScheduleSettings, now: datetime) -> ScheduledNight:
    """Return the latest night that starts at or before `now`. It also covers any missed nights."""
    zone = schedule.effective_timezone
    day = now.astimezone(zone).date()
    while _to_utc(day, schedule.at, zone) > now:
        day -= timedelta(days=1)
    stop_at = None
    if schedule.stop_at is not None:
        stop_day = day + timedelta(days=schedule.stop_at <= schedule.at)
        stop_at = _to_utc(stop_day, schedule.stop_at, zone)
    return ScheduledNight(day, _to_utc(day, schedule.at, zone), stop_at)


def _to_utc(day: date, local_time: time, zone: tzinfo) -> datetime:
    """Convert a local time to UTC.

    A time in a daylight saving gap moves an hour later; an ambiguous one is its first occurrence.
    """
    return datetime.combine(day, local_time, zone).astimezone(UTC)
