"""Compute the training metadata for promotion gates and comparisons. Scoring does not use it."""

from typing import Any

import numpy as np
from scipy.stats import random_table
from scipy.stats.contingency import crosstab

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.training.cohort import Cohort
from nightchart.reports.training.metrics import HoldoutPredictions
from nightchart.reports.training.tuning import TunedCandidate
from nightchart.reports.training_membership import build_membership_record
from nightchart.statistics import Estimate

# Stricter than usual, because the hyperparameters were tuned on most of the same reports.
SIGNIFICANCE_LEVEL = 0.005
PERMUTATION_COUNT = 2000


def is_better_than_chance(
    predicted_labels: IntArray, targets: IntArray, patient_indices: IntArray
) -> bool:
    """Run a permutation test of balanced accuracy, which weights all labels equally.

    `predicted_labels` must be out of fold. A patient's reports are correlated, so only one report
    per patient and label is counted.
    """
    _, unique_indices = np.unique(
        np.column_stack([patient_indices, targets]), axis=0, return_index=True
    )
    labels = np.unique(targets)
    confusion = crosstab(
        targets[unique_indices], predicted_labels[unique_indices], levels=(labels, labels)
    ).count
    actual_counts, predicted_counts = confusion.sum(axis=1), confusion.sum(axis=0)
    permuted_tables = random_table(actual_counts, predicted_counts, seed=0).rvs(
        PERMUTATION_COUNT, method="boyett"
    )

    def compute_balanced_accuracy(tables: IntArray) -> FloatArray:
        accuracy: FloatArray = (tables.diagonal(axis1=-2, axis2=-1) / actual_counts).mean(axis=-1)
        return accuracy

    observed_accuracy = compute_balanced_accuracy(confusion)
    p_value = np.mean(compute_balanced_accuracy(permuted_tables) > observed_accuracy - 1e-9)
    return bool(p_value < SIGNIFICANCE_LEVEL)


def compute_stored_metrics(
    cohort: Cohort, candidate: TunedCandidate, holdout: HoldoutPredictions
) -> dict[str, Any]:
    """Return the metrics of the selected classifier, as stored in `about["figures"]`."""
    reasons = np.full(len(candidate.targets), "")
    cross_validation = HoldoutPredictions(
        candidate.targets, candidate.calibration.compute_probabilities(candidate.scores), reasons
    )
    label_counts = cross_validation.confusion.sum(axis=1)
    correct_counts = cross_validation.confusion.diagonal()
    metrics_by_label = {}
    for label_index, (label, report_count) in enumerate(
        zip(cohort.labels, np.bincount(cohort.targets).tolist(), strict=True)
    ):
        metrics_by_label[label] = {"reports": report_count}
        for name, predictions in {"cv": cross_validation, "holdout": holdout}.items():
            metrics = predictions.compute_label_metrics(label_index)
            metrics_by_label[label] |= flatten_estimate(f"{name}_sensitivity", metrics.sensitivity)
            metrics_by_label[label] |= flatten_estimate(f"{name}_ppv", metrics.ppv)
    return {
        "reports": len(cohort.reports),
        "verdict_reports": cohort.verdict_counts.total(),
        "holdout_reports": len(holdout.targets),
        **flatten_estimate("cv_accuracy", cross_validation.accuracy),
        "guess_accuracy": float(label_counts.max() / label_counts.sum()),
        "cv_balanced_accuracy": float(np.mean(correct_counts / label_counts.clip(1))),
        **flatten_estimate("holdout_accuracy", holdout.accuracy),
        **flatten_estimate("holdout_auc", holdout.auc),
        **flatten_estimate("holdout_coverage", holdout.coverage),
        **flatten_estimate("holdout_accuracy_when_scored", holdout.accuracy_when_scored),
        "holdout_calibration_error": holdout.calibration_error,
        "labels": metrics_by_label,
    }


def flatten_estimate(name: str, estimate: Estimate | None) -> dict[str, Any]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def build_cohort_membership(cohort: Cohort) -> dict[str, Any] | None:
    return build_membership_record(report.row.get("patient_id") for report in cohort.reports)
