"""Learn the range of each score for each label from the training reports."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, median, stdev

from nightchart.reports.extraction import Facts

Range = tuple[float, float]
Ranges = dict[str, dict[str, Range]]  # By label, and then by field.

SCORE_FIELDS = ("fsiq", "adaptive_score")
MIN_SCORE_COUNT = 10
_Z = 2.81  # 99.5% pass on each of the two scores, and so 99% on both.
_MIN_SPREAD = 4.0  # About the standard error of one measurement.
_MAD_TO_SD = 1.4826


def learn_ranges(labels: Iterable[str], report_facts: Iterable[Facts]) -> Ranges:
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for label, facts in zip(labels, report_facts, strict=True):
        for field in SCORE_FIELDS:
            if (value := getattr(facts, field)) is not None:
                values[str(label), field].append(value)
    ranges: Ranges = {}
    for (label, field), scores in sorted(values.items()):
        if len(scores) >= MIN_SCORE_COUNT:
            ranges.setdefault(label, {})[field] = _compute_prediction_interval(
                _remove_outliers(scores)
            )
    return ranges


def _remove_outliers(scores: list[float]) -> list[float]:
    """Remove at most one score in 16, since more are a subgroup, as under a label like "other"."""
    center = median(scores)
    spread = max(_MAD_TO_SD * median(abs(score - center) for score in scores), _MIN_SPREAD)
    ordered = sorted(scores, key=lambda score: abs(score - center))
    inlier_count = sum(abs(score - center) <= 3 * spread for score in scores)
    return ordered[: max(inlier_count, len(scores) - max(2, len(scores) // 16))]


def _compute_prediction_interval(scores: list[float]) -> Range:
    """Return a normal prediction interval, widened to the sample's tails if those are longer."""
    count, dof = len(scores), len(scores) - 1
    # Student's t, by the expansion in Abramowitz and Stegun, 26.7.5.
    t = _Z + (_Z**3 + _Z) / (4 * dof) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * dof**2)
    half_width = t * max(stdev(scores), _MIN_SPREAD) * math.sqrt(1 + 1 / count)
    ordered, tail = sorted(scores), max(1, count // 200)
    lowest = min(fmean(scores) - half_width, ordered[tail])
    highest = max(fmean(scores) + half_width, ordered[-1 - tail])
    return float(max(0, math.floor(lowest))), float(math.ceil(highest))
