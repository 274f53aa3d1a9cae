"""Confidence intervals, calibration bins and McNemar's test.

Intervals and calibration use only the standard library: every nightly run ends by computing them,
and importing `scipy.stats` would slow it down.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum, sqrt

from msgspec import Struct, field

CALIBRATION_BIN_COUNT = 10
_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A point estimate with the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float


class CalibrationBin(Struct, frozen=True):
    """The reports whose top label's probability falls in one bin."""

    report_count: int = field(name="reports")
    mean_confidence: float = field(name="stated")
    accuracy: Estimate = field(name="right")


def compute_wilson_interval(success_count: int, trial_count: int) -> Estimate:
    """Return a proportion with its 95% Wilson interval, which remains valid at 0 and 1."""
    center, denominator = success_count + _Z_95**2 / 2, trial_count + _Z_95**2
    half_width = _Z_95 * sqrt(
        success_count * (trial_count - success_count) / trial_count + _Z_95**2 / 4
    )
    low = (center - half_width) / denominator if success_count else 0.0
    high = (center + half_width) / denominator if success_count < trial_count else 1.0
    return Estimate(success_count / trial_count, low, high)


def estimate_proportion(success_count: int, trial_count: int) -> Estimate | None:
    """Return the Wilson estimate, or None if `trial_count` is 0."""
    return compute_wilson_interval(int(success_count), int(trial_count)) if trial_count else None


def compute_calibration_bins(predictions: Iterable[tuple[float, bool]]) -> list[CalibrationBin]:
    """Group (confidence, is_correct) `predictions` into bins, and return the non-empty bins."""
    bins = defaultdict(list)
    for confidence, is_correct in predictions:
        bin_index = min(int(confidence * CALIBRATION_BIN_COUNT), CALIBRATION_BIN_COUNT - 1)
        bins[bin_index].append((confidence, is_correct))
    columns = (zip(*bins[bin_index], strict=True) for bin_index in sorted(bins))
    return [
        CalibrationBin(
            len(confidences),
            fsum(confidences) / len(confidences),
            compute_wilson_interval(sum(correct_flags), len(correct_flags)),
        )
        for confidences, correct_flags in columns
    ]


def compute_calibration_error(bins: list[CalibrationBin]) -> float:
    """Return the expected calibration error of the top label."""
    weighted_errors = (
        calibration_bin.report_count
        * abs(calibration_bin.mean_confidence - calibration_bin.accuracy.value)
        for calibration_bin in bins
    )
    return sum(weighted_errors) / sum(calibration_bin.report_count for calibration_bin in bins)


def compute_mcnemar_p_value(first_only_count: int, second_only_count: int) -> float:
    """Return the two-sided p-value of McNemar's exact test.

    The arguments count the cases in which only the first, or only the second, model is correct.
    """
    from scipy.stats import binomtest  # Imported here because nightly runs do not need it.

    discordant_count = first_only_count + second_only_count
    return float(binomtest(first_only_count, discordant_count).pvalue) if discordant_count else 1.0
