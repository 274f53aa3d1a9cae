"""Estimate how accuracy grows with the number of labeled reports."""

from contextlib import suppress
from dataclasses import dataclass
from math import ceil

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.errors import NightchartError
from nightchart.reports.training.features import FOLD_COUNT, CohortFeatures
from nightchart.reports.training.metrics import estimate_true_fraction
from nightchart.reports.training.tuning import CrossValidator, TunedCandidate
from nightchart.statistics import Estimate

# They sum to under 1, so the whole curve costs about as much as one tuning trial.
PATIENT_FRACTIONS = (1 / 8, 1 / 4, 1 / 2)
MIN_POINT_REPORTS = 25  # For any point but the last fraction's.
MIN_PLATEAU_PATIENTS = 100
# A gain in accuracy is negligible if it is under either of these.
NEGLIGIBLE_GAIN = 0.015
NEGLIGIBLE_SHARE_OF_ERRORS = 0.1
_ONE_SIDED_Z = 1.645


@dataclass(frozen=True)
class CurvePoint:
    report_count: int  # The mean over the folds' training sets.
    accuracy: Estimate


@dataclass(frozen=True)
class LearningCurve:
    points: list[CurvePoint]  # In ascending order of size.
    conclusion: str


def compute_learning_curve(
    features: CohortFeatures, candidate: TunedCandidate, row_mask: BoolArray, seed: int
) -> LearningCurve:
    """Repeat the cross-validation of `candidate` with nested subsets of the training patients.

    Every point is tested on all the reports of `row_mask`, so their differences are paired.
    """
    validator = CrossValidator(features, row_mask, seed, cache_folds=False)
    patient_indices = features.all_reports.patient_indices
    strata = np.where(
        row_mask, features.all_reports.targets * FOLD_COUNT + validator.fold_indices, -1
    )
    results = {}
    for fraction in PATIENT_FRACTIONS:
        train_mask = row_mask & sample_patients(patient_indices, strata, fraction, seed)
        report_count = _count_fold_reports(train_mask)
        if report_count >= MIN_POINT_REPORTS or fraction == PATIENT_FRACTIONS[-1]:
            subset_validator = CrossValidator(features, row_mask, seed, False, train_mask)
            with suppress(NightchartError):  # So few reports have no words in common.
                results[report_count] = subset_validator.cross_validate(
                    candidate.name, candidate.hyperparameters
                ).is_correct
    results[_count_fold_reports(row_mask)] = candidate.is_correct
    points = [
        CurvePoint(report_count, accuracy)
        for report_count, is_correct in results.items()
        if (accuracy := estimate_true_fraction(is_correct))
    ]
    return LearningCurve(
        points, describe_gain(points, list(results.values()), patient_indices[row_mask])
    )


def sample_patients(
    patient_indices: IntArray, strata: IntArray, fraction: float, seed: int
) -> BoolArray:
    """Return a row mask with `fraction` of each stratum's patients, rounded up. -1 is no stratum.

    For one `seed`, a smaller sample is a subset of a larger one.
    """
    draws = np.random.default_rng(seed).random(int(patient_indices.max()) + 1)
    is_drawn = np.zeros(len(draws), dtype=bool)
    for stratum in np.unique(strata[strata >= 0]):
        patients = np.unique(patient_indices[strata == stratum])
        is_drawn[patients[np.argsort(draws[patients])[: ceil(fraction * len(patients))]]] = True
    return is_drawn[patient_indices]


def describe_gain(
    points: list[CurvePoint], correct_masks: list[BoolArray], patient_indices: IntArray
) -> str:
    """Say whether more labels would help, from the gain between the last two points."""
    if len(points) < 2:
        return "There are too few reports for a learning curve, so more labels are needed."
    smaller, larger = points[-2:]
    differences = correct_masks[-1].astype(float) - correct_masks[-2]
    gain = differences.mean()
    # The cluster-robust standard error, since one patient's reports are correlated.
    margin = (
        _ONE_SIDED_Z
        * np.linalg.norm(np.bincount(patient_indices, differences - gain))
        / len(differences)
    )
    negligible_gain = max(NEGLIGIBLE_GAIN, NEGLIGIBLE_SHARE_OF_ERRORS * (1 - larger.accuracy.value))
    if gain > margin:
        conclusion = "More labels would probably help"
    elif (
        gain + margin < negligible_gain and len(np.unique(patient_indices)) >= MIN_PLATEAU_PATIENTS
    ):
        conclusion = "More labels of the same kind would probably add little"
    else:
        conclusion = "More labels may help, but the last gain could be chance"
    return (
        f"{conclusion}: accuracy is {smaller.accuracy.value:.1%} with {smaller.report_count:,} "
        f"training reports, and {larger.accuracy.value:.1%} with {larger.report_count:,}."
    )


def _count_fold_reports(train_mask: BoolArray) -> int:
    return round(int(train_mask.sum()) * (FOLD_COUNT - 1) / FOLD_COUNT)
