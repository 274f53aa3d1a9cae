"""Compute the paper's metrics with 95% intervals, and calibration and abstention metrics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve

from nightchart.arrays import BoolArray, FloatArray, IntArray
from nightchart.statistics import (
    CalibrationBin,
    Estimate,
    compute_calibration_bins,
    compute_calibration_error,
    estimate_proportion,
)


def estimate_true_fraction(flags: BoolArray) -> Estimate | None:
    return estimate_proportion(int(flags.sum()), len(flags))


def estimate_auc(is_positive: BoolArray, scores: FloatArray) -> Estimate:
    """Return the AUC with a 95% score interval.

    The interval holds every AUC within 1.96 of its own Hanley-McNeil standard errors of the
    observed value.
    """
    observed_auc = float(roc_auc_score(is_positive, scores))
    positive_count, negative_count = is_positive.sum(), (~is_positive).sum()
    candidate_aucs = np.append(np.linspace(0, 1, 1001), observed_auc)
    variance_factors = (
        1
        + (positive_count - 1) * (1 - candidate_aucs) / (2 - candidate_aucs)
        + (negative_count - 1) * candidate_aucs / (1 + candidate_aucs)
    )
    variance = (
        candidate_aucs * (1 - candidate_aucs) * variance_factors / (positive_count * negative_count)
    )
    accepted_aucs = candidate_aucs[(candidate_aucs - observed_auc) ** 2 <= 1.96**2 * variance]
    return Estimate(observed_auc, float(accepted_aucs.min()), float(accepted_aucs.max()))


@dataclass(frozen=True)
class HoldoutLabelMetrics:
    report_count: int
    ppv: Estimate | None
    sensitivity: Estimate | None
    f1: Estimate | None


@dataclass(frozen=True)
class HoldoutPredictions:
    """A model's predictions for held-out reports. `reasons` is "" where it assigned a label."""

    targets: IntArray
    probabilities: FloatArray
    reasons: NDArray[np.str_]

    @cached_property
    def is_correct(self) -> BoolArray:
        is_correct: BoolArray = self.probabilities.argmax(axis=1) == self.targets
        return is_correct

    @cached_property
    def is_scored(self) -> BoolArray:
        is_scored: BoolArray = self.reasons == ""
        return is_scored

    @cached_property
    def confusion(self) -> IntArray:
        """The confusion matrix: one row per true label, one column per top label."""
        labels = np.arange(self.probabilities.shape[1])
        matrix: IntArray = confusion_matrix(
            self.targets, self.probabilities.argmax(1), labels=labels
        )
        return matrix

    @property
    def accuracy(self) -> Estimate | None:
        return estimate_true_fraction(self.is_correct)

    @property
    def coverage(self) -> Estimate | None:
        return estimate_true_fraction(self.is_scored)

    @property
    def accuracy_when_scored(self) -> Estimate | None:
        return estimate_true_fraction(self.is_correct[self.is_scored])

    @property
    def auc(self) -> Estimate:
        """The AUC. With more than two labels, the mean of the one-vs-rest values and bounds."""
        estimates = [estimate_auc(*binary_problem) for binary_problem in self._build_one_vs_rest()]
        return Estimate(
            *np.mean(
                [(estimate.value, estimate.low, estimate.high) for estimate in estimates], axis=0
            ).tolist()
        )

    def compute_roc_curve(self) -> tuple[FloatArray, FloatArray]:
        """Return the false and true positive rates of the mean ROC curve, whose area is `auc`."""
        curves = [roc_curve(*binary_problem)[:2] for binary_problem in self._build_one_vs_rest()]
        steps = np.unique(
            np.concatenate([false_positive_rates for false_positive_rates, _ in curves])
        )
        # Evaluate both ends of each vertical segment.
        rates = (steps[:, None] + [-1e-9, 1e-9]).ravel()
        return rates.clip(0, 1), np.mean([np.interp(rates, *curve) for curve in curves], axis=0)

    def _build_one_vs_rest(self) -> list[tuple[BoolArray, FloatArray]]:
        labels = np.unique(self.targets)[int(self.probabilities.shape[1] == 2) :]
        return [(self.targets == label, self.probabilities[:, label]) for label in labels]

    def compute_label_metrics(self, label: int) -> HoldoutLabelMetrics:
        true_positive_count = int(self.confusion[label, label])
        predicted_count = int(self.confusion[:, label].sum())
        actual_count = int(self.confusion[label].sum())
        # F1 is 2J / (1 + J), where the Jaccard index J is a proportion and so has an interval.
        jaccard = estimate_proportion(
            true_positive_count, predicted_count + actual_count - true_positive_count
        )
        f1 = (
            Estimate(*(2 * value / (1 + value) for value in vars(jaccard).values()))
            if jaccard
            else None
        )
        return HoldoutLabelMetrics(
            actual_count,
            estimate_proportion(true_positive_count, predicted_count),
            estimate_proportion(true_positive_count, actual_count),
            f1,
        )

    def compute_calibration_bins(self) -> list[CalibrationBin]:
        confidence = self.probabilities.max(axis=1)
        return compute_calibration_bins(
            zip(confidence.tolist(), self.is_correct.tolist(), strict=True)
        )

    @property
    def calibration_error(self) -> float:
        return compute_calibration_error(self.compute_calibration_bins())
