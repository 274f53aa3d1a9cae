"""Break down labels and holdout accuracy by age, sex and department, as in the paper's table 1."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import chi2_contingency

from nightchart.arrays import BoolArray, IntArray
from nightchart.reports.columns import MAX_AGE_YEARS, parse_age, parse_sex
from nightchart.reports.training.ablations import (
    evaluate_majority_baseline,
    evaluate_numeric_baseline,
)
from nightchart.reports.training.cohort import Cohort
from nightchart.reports.training.metrics import HoldoutPredictions, estimate_true_fraction
from nightchart.statistics import Estimate
from nightchart.text.normalization import normalize_cell

MISSING_GROUP, OTHER_GROUP = "not given", "all others"
MAX_GROUPS = 12
AGE_BANDS = {
    "under 10": 10,
    "10 to 19": 20,
    "20 to 29": 30,
    "30 to 49": 50,
    "50 and over": MAX_AGE_YEARS,
}


@dataclass(frozen=True)
class Subgroup:
    name: str
    label_counts: list[int]  # Reports per label, in the whole cohort.
    holdout_count: int
    accuracy: Estimate | None
    coverage: Estimate | None


@dataclass(frozen=True)
class SubgroupBreakdown:
    title: str
    groups: list[Subgroup]
    p_value: float  # Chi-square test of independence between label and group.
    baseline_accuracy: Estimate | None  # Accuracy of predicting the label from the group alone.


def compute_breakdowns(
    cohort: Cohort, holdout_mask: BoolArray, predictions: HoldoutPredictions
) -> list[SubgroupBreakdown]:
    """Return a breakdown for each of age, sex and department that has at least one value."""
    rows, targets = [report.row for report in cohort.reports], cohort.targets
    ages = [parse_age(row.get("age_years")) for row in rows]
    columns = {
        "Age": ([*AGE_BANDS], list(map(_get_age_band, ages))),
        "Sex": _group_values([parse_sex(row.get("sex")) for row in rows]),
        "Department": _group_values([row.get("department") for row in rows]),
    }
    breakdowns = {
        title: _compute_breakdown(
            title, [*order, MISSING_GROUP], values, targets, holdout_mask, predictions
        )
        for title, (order, values) in columns.items()
        if set(values) != {MISSING_GROUP}
    }
    if "Age" in breakdowns:  # Use the exact age: the labels may separate within an age band.
        age_baseline = evaluate_numeric_baseline(ages, targets, holdout_mask)
        breakdowns["Age"] = replace(breakdowns["Age"], baseline_accuracy=age_baseline.accuracy)
    return list(breakdowns.values())


def _compute_breakdown(
    title: str,
    order: list[str],
    values: list[str],
    targets: IntArray,
    holdout_mask: BoolArray,
    predictions: HoldoutPredictions,
) -> SubgroupBreakdown:
    names = [name for name in dict.fromkeys(order) if name in values]
    group_indices = np.array([names.index(value) for value in values])
    groups = []
    for group_index, name in enumerate(names):
        label_counts = np.bincount(
            targets[group_indices == group_index], minlength=targets.max() + 1
        ).tolist()
        is_in_group = group_indices[holdout_mask] == group_index
        accuracy = estimate_true_fraction(predictions.is_correct[is_in_group])
        coverage = estimate_true_fraction(predictions.is_scored[is_in_group])
        groups.append(Subgroup(name, label_counts, int(is_in_group.sum()), accuracy, coverage))
    p_value = float(chi2_contingency([group.label_counts for group in groups]).pvalue)
    return SubgroupBreakdown(
        title, groups, p_value, evaluate_majority_baseline(group_indices, targets, holdout_mask)
    )


def _get_age_band(age: float | None) -> str:
    return (
        MISSING_GROUP
        if age is None
        else next(band for band, upper_bound in AGE_BANDS.items() if age < upper_bound)
    )


def _group_values(values: list[str | None]) -> tuple[list[str], list[str]]:
    """Return the largest groups' names and each value's group, merging equivalent spellings."""
    display_names = {normalize_cell(value): value.strip() for value in sorted(filter(None, values))}
    group_sizes = Counter(key for key in map(normalize_cell, values) if key)
    names = {key: display_names[key] for key, _ in group_sizes.most_common(MAX_GROUPS)} | {
        "": MISSING_GROUP
    }
    order = [name for key, name in names.items() if key]
    return [*order, OTHER_GROUP], [
        names.get(normalize_cell(value), OTHER_GROUP) for value in values
    ]
