import re
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from nightchart.synthetic.visits import generate_histories

NOW = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def histories():
    return generate_histories(100, seed=1, now=NOW)


def test_reports_are_full_length_and_have_no_template_syntax(histories):
    reports = [report for visits in histories for report, _ in visits]
    assert len({report.report_id for report in reports}) == len(reports)
    assert {report.language for report in reports} == {"en", "ko"}
    for report in reports:
        assert 3300 <= len(report.text) <= 4700
        assert not re.search(r"[][{}>]|<\D|^[^|\n]+\|", report.text, re.MULTILINE)


def test_returning_patients_were_a_year_younger_at_each_earlier_visit(histories):
    assert sum(len(visits) >= 3 for visits in histories) >= 20
    for visits in histories:
        for (later, later_time), (earlier, earlier_time) in pairwise(visits):
            assert (earlier.patient_id, earlier.label) == (later.patient_id, later.label)
            assert earlier.age_years == later.age_years - 1 >= 6
            assert (later_time - earlier_time).days == 365


def test_histories_are_determined_by_the_seed(histories):
    assert generate_histories(5, seed=1, now=NOW) == histories[:5]
    assert generate_histories(5, seed=2, now=NOW) != histories[:5]
