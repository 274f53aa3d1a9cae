"""Test confidence intervals and significance tests against SciPy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from nightchart.statistics import compute_mcnemar_p_value, compute_wilson_interval


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_interval_and_mcnemar_test_match_scipy(success_count, failure_count):
    expected, actual = (
        binomtest(success_count, success_count + failure_count),
        compute_wilson_interval(success_count, success_count + failure_count),
    )
    assert (actual.low, actual.high) == pytest.approx(
        tuple(expected.proportion_ci(method="wilson"))
    )
    assert compute_mcnemar_p_value(success_count, failure_count) == pytest.approx(expected.pvalue)
