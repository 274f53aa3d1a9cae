"""Tests of finding the date at which a form's coding changed. All responses are synthetic."""

from datetime import date, timedelta

import numpy as np
import pytest

from nightchart.answers.coding_periods import find_coding_periods, tally_dated_codes
from nightchart.answers.keyfiles import find_key
from nightchart.answers.records import Response

KEY = find_key("asrs-v1.1")
ITEMS = [str(item) for item in range(1, 19)]
SHIFTED, MIXED = {"higher default": "shifted_codes"}, {"higher default": "mixed_codes"}


def format_day(day):
    return str(date(2026, 1, 1) + timedelta(day))


def find_periods(shifted_shares, seed, entry_error_share=0.0):
    """Return the periods of ten responses a day, of which each day's share is coded 1-5."""
    generator = np.random.default_rng(seed)
    responses = []
    for day, share in enumerate(shifted_shares):
        for _ in range(10):
            values = generator.binomial(4, generator.uniform(0.1, 0.7), 18)
            values += generator.random() < share
            values[0] = 5 if generator.random() < entry_error_share else values[0]
            responses.append(
                Response("", ITEMS, list(map(str, values)), answered_at=format_day(day))
            )
    return find_coding_periods(tally_dated_codes(KEY, responses), "")


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shifted_day_count", [1, 5, 150])
def test_only_responses_since_the_shift_are_in_doubt(seed, shifted_day_count):
    periods = find_periods([0] * 60 + [1] * shifted_day_count, seed)
    assert periods == {"": {}, format_day(60): SHIFTED}


def test_a_reverted_shift_ends_its_period():
    periods = find_periods([0] * 30 + [1] * 10 + [0] * 30, 0)
    assert periods == {"": {}, format_day(30): SHIFTED, format_day(40): {}}


def test_a_shift_in_some_responses_is_mixed_coding():
    [first_period, (start_date, doubts)] = find_periods([0] * 60 + [0.3] * 30, 0).items()
    assert (first_period, doubts) == (("", {}), MIXED)
    assert format_day(58) <= start_date <= format_day(62)


def test_entry_errors_start_no_period():
    assert find_periods([0] * 200, 0, entry_error_share=0.02) == {"": {}}
