"""Tests of the start and stop times of scheduled nights."""

from datetime import UTC, date, datetime, time, timedelta

from hypothesis import given
from hypothesis import strategies as st

from config.settings import ScheduleSettings
from scheduler.schedule import get_latest_night

TIME_ZONES = ["Asia/Seoul", "America/New_York", "Europe/London", "Australia/Lord_Howe"]


@given(
    st.sampled_from(TIME_ZONES),
    st.sampled_from([time(0), time(1, 30), time(2, 15), time(23, 45)]),
    st.sampled_from([date(2027, 3, 12), date(2027, 3, 26), date(2027, 10, 29), date(2027, 11, 5)]),
)
def test_each_date_is_due_once_and_in_order_across_daylight_saving(zone, start_time, first_date):
    schedule = ScheduleSettings(at=start_time, timezone=zone)
    timestamps = [
        datetime.combine(first_date, time(), UTC) + timedelta(minutes=20 * index)
        for index in range(360)
    ]
    nights = [get_latest_night(schedule, now) for now in timestamps]
    dates = [night.date for night in nights]
    assert dates == sorted(dates)
    assert len(set(dates)) == (dates[-1] - dates[0]).days + 1 >= 5
    assert all(
        timedelta() <= now - night.starts_at < timedelta(hours=25)
        for now, night in zip(timestamps, nights, strict=True)
    )


def test_stop_time_can_be_on_the_next_day():
    schedule = ScheduleSettings(at="22:00", stop_at="06:00", timezone="Asia/Seoul")
    night = get_latest_night(schedule, datetime(2027, 1, 1, 15, tzinfo=UTC))
    assert (night.date, night.stop_at) == (date(2027, 1, 1), datetime(2027, 1, 1, 21, tzinfo=UTC))
