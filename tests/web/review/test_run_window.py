"""Tests of which runs a review page covers."""

from datetime import UTC, date, datetime

import pytest

from config.settings import ScheduleSettings
from db.results.review import ReviewRun
from web.review.run_window import select_run_window


@pytest.mark.parametrize(
    ("runs", "requested_day", "expected_first_id", "expected_next_id"),
    [
        (["1 02 done", "2 02 done", "2 09 done idle"], None, 1, None),
        (["1 02 done", "2 02 done idle"], None, 0, None),
        (["1 02 done", "2 02 done", "2 23 done"], None, 1, None),
        (["1 02 done", "2 02 superseded", "3 02 superseded", "4 09 done"], None, 1, None),
        (["1 23 done", "2 23 done", "3 09 done"], None, 1, None),
        (["1 02 done", "1 10 done", "2 02 done"], None, 1, None),
        (["5 02 done", "6 02 done", "7 02 done", "8 02 done"], None, 1, None),
        (["4 23 done", "5 23 done", "6 23 done", "7 23 done"], None, 1, None),
        (["6 02 done", "7 02 done", "8 02 done", "9 02 done"], None, 3, None),
        (["1 02 done", "2 02 failed", "2 03 done", "3 02 done"], 2, 1, 3),
        (["1 02 done", "1 03 done daytime", "2 02 done idle", "2 09 done daytime"], None, 1, None),
        (["1 02 done", "1 10 done daytime", "2 02 done idle"], None, 1, None),
        (["1 02 done", "1 10 done daytime", "1 23 done daytime idle"], None, 0, None),
        (["1 02 done", "2 02 done", "2 10 done daytime", "4 10 done daytime"], None, 1, None),
        (["4 02 done", "5 02 done", "5 10 done daytime", "8 02 done idle"], None, 2, None),
        (["1 10 done daytime", "1 11 done daytime"], None, 0, None),
        (["1 02 done", "1 10 done daytime", "2 02 done", "2 10 done daytime"], 2, 1, 3),
        (["1 23 superseded", "2 01 done", "3 02 done"], 1, 0, 2),
    ],
)
def test_run_window_selection(runs, requested_day, expected_first_id, expected_next_id):
    """Each run is "day hour state", plus "idle" if it queued no reports, and "daytime".

    Day 1 is a Monday.
    """
    review_runs = [
        ReviewRun(
            run_id,
            None,
            state,
            datetime(2020, 6, int(day), int(hour), tzinfo=UTC),
            "idle" not in markers,
            False,
            is_daytime="daytime" in markers,
        )
        for run_id, (day, hour, state, *markers) in enumerate(map(str.split, runs))
    ]
    window = select_run_window(
        review_runs,
        ScheduleSettings(timezone="UTC"),
        UTC,
        requested_day and date(2020, 6, requested_day),
    )
    assert (window.first_run.id, window.next_run and window.next_run.id) == (
        expected_first_id,
        expected_next_id,
    )
