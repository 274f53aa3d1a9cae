"""Inference and attribution for linear classifiers: naive Bayes and logistic regression."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from nightchart.arrays import FloatArray


@dataclass
class LinearClassifier:
    weights: NDArray[np.floating]  # One row per feature, one column per label.
    bias: FloatArray

    def __post_init__(self) -> None:
        # Files store float32, which SciPy would otherwise convert again for every batch.
        self.weights = np.ascontiguousarray(self.weights, dtype=np.float64)

    @cached_property
    def _weight_sums(self) -> FloatArray:
        weight_sums: FloatArray = self.weights.sum(axis=1)
        return weight_sums

    def to_arrays(self) -> dict[str, NDArray[np.generic]]:
        return {"weights": self.weights.astype(np.float32), "bias": self.bias}

    def compute_scores(self, values: coo_array) -> FloatArray:
        """Return uncalibrated scores, with one row per text and one column per label."""
        scores: FloatArray = (values @ self.weights).reshape(-1, len(self.bias)) + self.bias
        return scores

    def compute_contributions(self, values: coo_array, margin_weights: FloatArray) -> FloatArray:
        """Return each entry's contribution to its text's scores, weighted by `margin_weights`."""
        weights, row_starts = self.weights.ravel(), values.col * len(self.bias)
        contributions = np.zeros(len(values.data))
        # All but two labels have the same weight, usually 0. Their sum is computed once per model.
        median_weights = np.median(margin_weights, axis=1, keepdims=True)
        if median_weights.any():
            contributions += median_weights.take(values.row) * self._weight_sums.take(values.col)
            margin_weights = margin_weights - median_weights
        nonzero_labels = np.argsort(margin_weights == 0, kind="stable")[
            :, : np.count_nonzero(margin_weights, axis=1).max()
        ]
        for label_indices in nonzero_labels.T:
            label_weights = margin_weights[np.arange(len(margin_weights)), label_indices].take(
                values.row
            )
            contributions += label_weights * weights.take(
                row_starts + label_indices.take(values.row)
            )
        contributions *= values.data
        return contributions
