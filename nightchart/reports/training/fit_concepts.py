"""Fit weights for the concepts whose clinical direction is known, and impose it on a linear model.

A few hundred reports cannot settle the weights of thousands of n-grams. They can settle one
non-negative weight for each concept, shared by all labels that name the concept's diagnosis.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.concepts import parse_concept
from nightchart.reports.consistency.label_mapping import map_labels
from nightchart.reports.linear import LinearClassifier

_PRIOR_VARIANCE = 1.0  # Of a concept's weight, in log odds.


def build_direction_matrix(concept_names: Sequence[str], labels: Sequence[str]) -> FloatArray:
    """Return the direction of each concept (row) for each label (column) that names its diagnosis.

    A row is zero unless some labels name the diagnosis and some do not.
    """
    meanings = map_labels(labels).values()
    directions = np.array(
        [
            [concept.direction * (concept.diagnosis in meaning.diagnoses) for meaning in meanings]
            for concept in map(parse_concept, concept_names)
        ],
        dtype=float,
    ).reshape(len(concept_names), len(labels))
    directions[directions.all(axis=1)] = 0
    return directions


def constrain_directions(classifier: LinearClassifier, directions: FloatArray) -> LinearClassifier:
    """Clip the concepts' weights, so that none favors a label that its direction disfavors."""
    weights, rows = classifier.weights.copy(), np.flatnonzero(directions.any(axis=1))
    row_weights = weights[rows]
    means = row_weights.mean(axis=1, keepdims=True)
    is_favored = directions[rows] == directions[rows].max(axis=1, keepdims=True)
    # One nested expression would take the type checker minutes.
    raised_weights = np.maximum(row_weights, means)
    lowered_weights = np.minimum(row_weights, means)
    clipped_weights = np.where(is_favored, raised_weights, lowered_weights)
    weights[rows] = clipped_weights
    return LinearClassifier(weights, classifier.bias)


def add_concept_regression(
    classifier: LinearClassifier,
    values: csr_array,
    targets: IntArray,
    directions: FloatArray,
    wording_share: float,
) -> LinearClassifier:
    """Return the sum of a multinomial regression on concepts and `wording_share` × `classifier`."""
    rows = np.flatnonzero(directions.any(axis=1))
    if not len(rows):
        return classifier
    inputs = values[:, rows]
    presence, row_directions = inputs.sign(), directions[rows]
    one_hot = np.eye(directions.shape[1])[targets]

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        magnitudes, bias = np.split(parameters, [len(rows)])
        label_weights: FloatArray = magnitudes[:, None] * row_directions
        log_probabilities = log_softmax(presence @ label_weights + bias, axis=1)
        residuals = np.exp(log_probabilities) - one_hot
        gradient = ((presence.T @ residuals) * row_directions).sum(axis=1)
        prior_gradient: FloatArray = magnitudes / _PRIOR_VARIANCE
        penalty = float(magnitudes @ prior_gradient) / 2
        loss = penalty - (one_hot * log_probabilities).sum()
        gradient += prior_gradient
        return loss, np.append(gradient, residuals.sum(axis=0))

    bounds = [(0, None)] * len(rows) + [(None, None)] * directions.shape[1]
    solution = minimize(compute_loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    weights = wording_share * classifier.weights
    # Every concept has the same value in every report that has it.
    concept_weights: FloatArray = solution[: len(rows), None] * row_directions / inputs.max()
    weights[rows] += concept_weights
    return LinearClassifier(weights, wording_share * classifier.bias + solution[len(rows) :])
