"""Random forests and boosted trees as arrays, with exact SHAP values for a report's n-grams.

Each leaf is a set of rules, one for each feature on its path. For a leaf of value v, where the
report satisfies rule j or not (m_j is 1 or 0) and a fraction s_j of the training reports do,
TreeSHAP (Lundberg et al., 2020) gives the feature of rule i

    v * (m_i - s_i) * integral from 0 to 1 of the product over j != i of (s_j * (1 - t) + m_j * t).

The integrand is a polynomial, so Gauss-Legendre quadrature is exact. The products for an empty
report are precomputed, and a real report changes only the rules of the n-grams that it contains.
The cost therefore scales with the report, not the vocabulary, and a worker needs no tree library.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from nightchart.arrays import BoolArray, FloatArray, IntArray, expand_ranges, sort_pairs

# The name of each `TreeEnsemble` array in model files. Names are part of the model's version.
_STORED_NAMES = {
    "feature": "feature",
    "leaf": "leaf",
    "lower_bound": "above",
    "upper_bound": "up_to",
    "is_satisfied_if_absent": "met_if_absent",
    "cover_fraction": "share",
    "leaf_values": "leaf_values",
    "bias": "bias",
}


@dataclass
class TreeEnsemble:
    """A tree ensemble as leaf rules. The first six arrays are per rule, sorted by feature."""

    feature: IntArray
    leaf: IntArray
    lower_bound: FloatArray  # A value satisfies the rule if lower_bound < value <= upper_bound.
    upper_bound: FloatArray
    is_satisfied_if_absent: BoolArray  # XGBoost treats an absent n-gram as missing, not as zero.
    cover_fraction: FloatArray
    leaf_values: FloatArray  # One row per leaf, one column per label.
    bias: FloatArray

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(**{field: arrays[name] for field, name in _STORED_NAMES.items()})

    def to_arrays(self) -> dict[str, NDArray[np.generic]]:
        return {name: getattr(self, field) for field, name in _STORED_NAMES.items()}

    def compute_scores(self, values: coo_array) -> FloatArray:
        """Return uncalibrated scores, with one row per text and one column per label."""
        scores = np.tile(self.bias, (values.shape[0], 1))
        for text_index, (_, _, rules, satisfied_flags) in enumerate(
            self._iter_rules_by_text(values)
        ):
            satisfied_deltas = np.bincount(
                self.leaf[rules],
                satisfied_flags - self._satisfied_if_absent[rules],
                len(self.leaf_values),
            )
            scores[text_index] += self.leaf_values[
                np.flatnonzero(satisfied_deltas == self._unsatisfied_counts)
            ].sum(axis=0)
        return scores

    def compute_contributions(self, values: coo_array, margin_weights: FloatArray) -> FloatArray:
        """Return each entry's SHAP value for its text's scores, weighted by `margin_weights`."""
        points, weights = self._quadrature
        contributions = np.zeros(len(values.data))
        for text_index, (entries, entry_indices, rules, satisfied_flags) in enumerate(
            self._iter_rules_by_text(values)
        ):
            leaf_margins = self.leaf_values @ margin_weights[text_index]
            relevant_indices = np.flatnonzero(leaf_margins[self.leaf[rules]])
            entry_indices, rules, satisfied_flags = (
                entry_indices[relevant_indices],
                rules[relevant_indices],
                satisfied_flags[relevant_indices],
            )
            leaves, cover_fraction = self.leaf[rules], self.cover_fraction[rules]
            changed_indices = np.flatnonzero(satisfied_flags != self._satisfied_if_absent[rules])

            integrals = np.zeros(len(rules))
            for point, weight, empty_products in zip(
                points, weights, self._empty_products, strict=True
            ):
                factors = _compute_factors(cover_fraction, satisfied_flags, point)
                products = empty_products.copy()
                empty_factors = _compute_factors(
                    cover_fraction[changed_indices], 1 - satisfied_flags[changed_indices], point
                )
                np.multiply.at(
                    products, leaves[changed_indices], factors[changed_indices] / empty_factors
                )
                integrals += weight * products[leaves] / factors
            rule_contributions = (
                leaf_margins[leaves] * (satisfied_flags - cover_fraction) * integrals
            )
            contributions[entries] = np.bincount(entry_indices, rule_contributions, len(entries))
        return contributions

    def _iter_rules_by_text(
        self, values: coo_array
    ) -> Iterator[tuple[IntArray, IntArray, IntArray, FloatArray]]:
        """Yield each text's entries and, per rule on them, the entry, rule and satisfied flag."""
        columns = np.minimum(values.col, len(self._first_rules) - 2)
        starts = self._first_rules[columns]
        rule_counts = self._first_rules[columns + 1] - starts
        text_indices, used_entries = sort_pairs(
            values.row[rule_counts > 0], np.flatnonzero(rule_counts)
        )
        float32_values = values.data.astype(np.float32)  # The trees were trained on float32.
        for start, end in pairwise(np.searchsorted(text_indices, np.arange(values.shape[0] + 1))):
            entries = used_entries[start:end]
            rules, entry_indices = expand_ranges(starts[entries], rule_counts[entries])
            rule_values = float32_values[entries][entry_indices]
            is_in_range = (self.lower_bound[rules] < rule_values) & (
                rule_values <= self.upper_bound[rules]
            )
            yield (
                entries,
                entry_indices,
                rules,
                np.where(rule_values == 0, self._satisfied_if_absent[rules], is_in_range),
            )

    @cached_property
    def _first_rules(self) -> IntArray:
        """Each feature's first rule, plus one empty slot that stands for all later features."""
        return np.searchsorted(self.feature, np.arange(self.feature.max(initial=0) + 3))

    @cached_property
    def _satisfied_if_absent(self) -> FloatArray:
        return self.is_satisfied_if_absent.astype(np.float64)

    @cached_property
    def _unsatisfied_counts(self) -> IntArray:
        """The number of rules of each leaf that an empty report does not satisfy."""
        return np.bincount(self.leaf[~self.is_satisfied_if_absent], minlength=len(self.leaf_values))

    @cached_property
    def _quadrature(self) -> tuple[FloatArray, FloatArray]:
        max_path_length = int(np.bincount(self.leaf).max(initial=1))
        points, weights = np.polynomial.legendre.leggauss((max_path_length + 1) // 2)
        return (points + 1) / 2, weights / 2

    @cached_property
    def _empty_products(self) -> FloatArray:
        """The factor products of an empty report, by quadrature point (row) and leaf (column)."""
        points, _ = self._quadrature
        products = np.ones((len(points), len(self.leaf_values)))
        for row, point in zip(products, points, strict=True):
            np.multiply.at(
                row,
                self.leaf,
                _compute_factors(self.cover_fraction, self._satisfied_if_absent, point),
            )
        return products


def _compute_factors(
    cover_fraction: FloatArray, satisfied_flags: FloatArray, point: float
) -> FloatArray:
    return cover_fraction * (1 - point) + satisfied_flags * point
