"""Fit the linear classifiers, each as one weight per n-gram and label.

The keyword parameters are hyperparameters, whose names are stored in model files.
"""

import warnings

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from nightchart.arrays import BoolArray, FloatArray
from nightchart.reports.linear import LinearClassifier
from nightchart.reports.training.features import Fold
from nightchart.reports.training.fit_concepts import add_concept_regression, constrain_directions


def fit_naive_bayes(values: csr_array, fold: Fold, seed: int, smoothing: float) -> LinearClassifier:
    estimator = MultinomialNB(alpha=smoothing).fit(values, fold.train.targets)
    classifier = LinearClassifier(
        _center_weights(estimator.feature_log_prob_.T), estimator.class_log_prior_
    )
    return constrain_directions(classifier, fold.concept_directions)


def fit_logistic_regression(
    values: csr_array,
    fold: Fold,
    seed: int,
    c: float,
    focus: float,
    topics: float,
    bayes_share: float,
    wording_share: float,
) -> LinearClassifier:
    """Fit one-vs-rest logistic regression, regularized for few reports and many n-grams.

    `c` is the inverse regularization strength. LSA topics are extra inputs, scaled to `topics`
    times the norm of the n-gram inputs, so that co-occurring n-grams share their weight. The other
    two methods are from Wang and Manning (2012). Each input is scaled by its Naive Bayes log ratio
    to the power `focus`, which favors a few discriminative words over many weak ones. The Naive
    Bayes weights are then added, scaled to `bayes_share` times the regression's score deviation.
    If the labels are diagnoses, `wording_share` times the result is added to a concept regression.
    """
    # With two labels, one regression scores both.
    membership = fold.train.targets[:, None] == np.arange(fold.label_count)[fold.label_count == 2 :]
    # Mixing precisions would copy the topics, the largest array here, to float64.
    topic_values = (values.astype(np.float32) @ fold.topics).astype(np.float64)
    topic_scale = topics / np.sqrt((topic_values**2).sum(axis=1).mean())
    inputs = hstack([values, csr_array(topic_values * topic_scale)], format="csr")
    scales = np.abs(_compute_log_ratios(values.sign(), membership, smoothing=1)) ** focus
    scales /= np.sqrt(values.power(2).mean(axis=0) @ scales**2) + 1e-9
    scales = np.vstack([scales, np.ones((topic_values.shape[1], membership.shape[1]))])

    # The dual problem has one unknown per report, not one per n-gram. With no intercept, a label's
    # score is attributed to n-grams, which can be quoted; calibration adds any remaining bias.
    solver = LogisticRegression(
        C=c, solver="liblinear", dual=True, tol=0.1, fit_intercept=False, random_state=seed
    )
    coefficients, scaled_inputs = [], inputs.copy()
    for is_member, scale in zip(membership.T, scales.T.copy(), strict=True):
        scaled_inputs.data = inputs.data * scale[inputs.indices]
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            coefficients.append(solver.fit(scaled_inputs, is_member).coef_[0] * scale)
    weights, topic_weights = np.split(np.array(coefficients).T, [values.shape[1]])
    weights += fold.topics @ (topic_scale * topic_weights).astype(np.float32)
    bias = np.zeros(membership.shape[1])

    if bayes_share:
        ratios = _compute_log_ratios(values, membership, smoothing=0.02)
        ratios *= (
            bayes_share
            * _compute_rms_deviation(values @ weights)
            / _compute_rms_deviation(values @ ratios)
        )
        weights, bias = weights + ratios, -(values @ ratios).mean(axis=0)
    if fold.label_count == 2:
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    directions = fold.concept_directions
    classifier = constrain_directions(LinearClassifier(weights, bias), directions)
    return add_concept_regression(classifier, values, fold.train.targets, directions, wording_share)


def _compute_log_ratios(values: csr_array, membership: BoolArray, smoothing: float) -> FloatArray:
    """Return the Naive Bayes log-count ratios of each label against the rest."""
    positive_totals, negative_totals = (
        values.T @ mask + smoothing for mask in (membership, ~membership)
    )
    ratios: FloatArray = np.log(
        positive_totals
        / negative_totals
        * (negative_totals.sum(axis=0) / positive_totals.sum(axis=0))
    )
    return ratios


def _compute_rms_deviation(scores: FloatArray) -> float:
    return float(np.sqrt(scores.var(axis=0).mean())) + 1e-9


def _center_weights(weights: FloatArray) -> FloatArray:
    """Subtract each row's mean, which changes no margin and reduces float32 rounding error."""
    centered_weights: FloatArray = weights - weights.mean(axis=1, keepdims=True)
    return centered_weights
