"""Fit a model's probability calibration and abstention thresholds on out-of-fold scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from nightchart.arrays import BoolArray, FloatArray, IntArray, softmax
from nightchart.reports.abstention import AbstentionPolicy
from nightchart.reports.out_of_distribution import Familiarity
from nightchart.reports.training.classifiers import FittedModel

# The maximum fraction of in-distribution reports that are marked `unfamiliar`.
MAX_UNFAMILIAR_FRACTION = 0.03
# The next three are relative to the training reports' median. The bigram threshold is capped
# because in a homogeneous cohort even the lowest-scoring reports are in distribution.
MAX_BIGRAM_THRESHOLD_RATIO = 0.75
# A small, varied cohort has a low quantile, so a text without findings must also reach this.
NO_FINDINGS_THRESHOLD_RATIO = 0.6
KNOWN_WORD_THRESHOLD_RATIO = 0.25
# This many known findings make a text familiar, if this fraction of training reports has as many.
MIN_FINDING_COUNT, MIN_FINDING_REPORT_FRACTION = 3, 0.25
# Limits `unfamiliar` and `unsure` combined. MIN_PROBABILITY_THRESHOLD takes precedence.
MAX_REVIEW_FRACTION = 0.21
TARGET_ERROR_RATIO = 1 / 3  # Error rate of the labeled reports, relative to that of all reports.
MIN_PROBABILITY_THRESHOLD, MAX_PROBABILITY_THRESHOLD = 2 / 3, 0.95


@dataclass(frozen=True)
class Calibration:
    """Bias-corrected temperature scaling: softmax(inverse_temperature * (scores + offsets))."""

    inverse_temperature: float
    offsets: FloatArray

    def compute_probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(self.inverse_temperature * (scores + self.offsets))

    def apply_offsets(self, model: FittedModel) -> FittedModel:
        """Add the offsets to the bias of `model`, so that the margin favors the top label."""
        classifier = replace(model.classifier, bias=model.classifier.bias + self.offsets)
        return FittedModel(model.tfidf, classifier)


def fit_calibration(scores: FloatArray, targets: IntArray) -> Calibration:
    report_count, label_count = scores.shape
    mean_scores = scores.mean(axis=0)
    standard_deviation = float((scores - mean_scores).std()) + 1e-9
    standardized_scores = (scores - mean_scores) / standard_deviation
    # Smooth the targets as in Platt scaling, so that a small, separable set is not overconfident.
    smoothing = 2 / (report_count + 2)
    smoothed_targets = np.eye(label_count)[targets] * (1 - smoothing) + smoothing / label_count

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        log_probabilities = log_softmax(
            parameters[0] * standardized_scores + parameters[1:], axis=1
        )
        residuals = (np.exp(log_probabilities) - smoothed_targets) / report_count
        return -(smoothed_targets * log_probabilities).sum() / report_count, np.append(
            (residuals * standardized_scores).sum(), residuals.sum(0)
        )

    bounds = [(1e-3, None)] + [(None, None)] * label_count
    solution = minimize(
        compute_loss_and_gradient, np.append(1.0, np.zeros(label_count)), jac=True, bounds=bounds
    ).x
    inverse_temperature = float(solution[0] / standard_deviation)
    return Calibration(inverse_temperature, solution[1:] / inverse_temperature - mean_scores)


def compute_log_losses(probabilities: FloatArray, targets: IntArray) -> FloatArray:
    return -np.log(np.maximum(probabilities[np.arange(len(targets)), targets], 1e-12))


def fit_abstention_policy(
    calibration: Calibration, scores: FloatArray, targets: IntArray, familiarity: Familiarity
) -> AbstentionPolicy:
    """Fit the thresholds to `scores` and `familiarity`, both out of sample for the same reports."""
    has_findings = familiarity.finding_counts >= MIN_FINDING_COUNT
    uses_findings = has_findings.mean() >= MIN_FINDING_REPORT_FRACTION
    has_findings &= uses_findings
    min_bigram_score = _fit_threshold(familiarity.bigram_scores, MAX_BIGRAM_THRESHOLD_RATIO)
    min_word_ratio = 0.0
    if uses_findings:
        min_word_ratio, strict_bigram_score = (
            _fit_threshold(values, NO_FINDINGS_THRESHOLD_RATIO, has_findings)
            for values in (familiarity.known_word_ratios, familiarity.bigram_scores)
        )
        min_bigram_score = max(min_bigram_score, strict_bigram_score)
    is_familiar = has_findings | (familiarity.bigram_scores >= min_bigram_score)

    probabilities = calibration.compute_probabilities(scores)
    confidence, is_incorrect = probabilities.max(axis=1), probabilities.argmax(axis=1) != targets
    confidence_order = np.flatnonzero(is_familiar)[
        np.argsort(-confidence[is_familiar], kind="stable")
    ]
    labeled_counts = np.arange(1, len(confidence_order) + 1)
    meets_error_target = (
        np.cumsum(is_incorrect[confidence_order]) / labeled_counts
        <= TARGET_ERROR_RATIO * is_incorrect.mean()
    )
    is_within_min_coverage = labeled_counts <= (1 - MAX_REVIEW_FRACTION) * len(targets) + 1
    threshold = confidence[confidence_order[meets_error_target | is_within_min_coverage][-1]]
    return AbstentionPolicy(
        calibration.inverse_temperature,
        float(np.clip(threshold, MIN_PROBABILITY_THRESHOLD, MAX_PROBABILITY_THRESHOLD)),
        min_bigram_score,
        KNOWN_WORD_THRESHOLD_RATIO * float(np.median(familiarity.known_word_ratios)),
        MIN_FINDING_COUNT if uses_findings else None,
        min_word_ratio,
    )


def _fit_threshold(
    values: FloatArray, max_median_ratio: float, is_exempt: BoolArray | bool = False
) -> float:
    """Return the highest threshold that few reports fall under, apart from the exempt ones."""
    quantile = np.quantile(np.where(is_exempt, values.max(), values), MAX_UNFAMILIAR_FRACTION)
    return float(min(quantile, max_median_ratio * np.median(values)))
