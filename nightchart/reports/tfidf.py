"""TF-IDF. The default `TfidfWeighting` matches scikit-learn's, with smoothing and the L2 norm."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import coo_array

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.ngrams import NgramMatches
from nightchart.reports.tokenization import TokenBatch

# The key of each `TfidfWeighting` field in model files. Keys are part of the model's version.
_STORED_KEYS = {
    "sublinear": "sublinear",
    "opening_boost": "opening",
    "opening_length": "opening_length",
    "idf_power": "rarity",
    "length_decay": "length_decay",
    "concept_value": "bands",
}


@dataclass(frozen=True)
class TfidfWeighting:
    sublinear: bool = False  # Use 1 + ln(count) instead of the count.
    opening_boost: float = 0  # Extra weight at the start of a text, where the referral reason is.
    opening_length: float = 30  # The boost decays by a factor of e over this many morphemes.
    idf_power: float = 1  # The exponent of the inverse document frequency.
    length_decay: float = 1  # A factor per morpheme after the first, as long n-grams are redundant.
    concept_value: float = 0  # The value of each concept, independent of the report's length.

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """Build a weighting from a model file's `settings["weighting"]`."""
        return cls(**{name: settings[key] for name, key in _STORED_KEYS.items()})

    def to_settings(self) -> dict[str, Any]:
        """Return the fields under the keys that model files use."""
        return {key: getattr(self, name) for name, key in _STORED_KEYS.items()}


@dataclass(frozen=True)
class Tfidf:
    scale: FloatArray  # Per feature: the product of the factors that are independent of the report.
    weighting: TfidfWeighting
    concept_count: int  # Concepts are the first features.

    @classmethod
    def fit(cls, counts: coo_array, ngram_lengths: IntArray, weighting: TfidfWeighting) -> Self:
        """Fit each feature's scale. `ngram_lengths` is the number of morphemes in each feature."""
        text_count, feature_count = counts.shape
        idf = np.log((1 + text_count) / (1 + np.bincount(counts.col, minlength=feature_count))) + 1
        scale = idf**weighting.idf_power * weighting.length_decay ** (ngram_lengths - 1.0)
        return cls(
            scale * (ngram_lengths > 0), weighting, int(np.count_nonzero(ngram_lengths == 0))
        )

    def transform(self, counts: coo_array, first_token_offsets: IntArray) -> coo_array:
        """Return TF-IDF values with the same entries as `counts`, in the same order."""
        values = self.scale.take(counts.col)
        values *= 1 + np.log(counts.data) if self.weighting.sublinear else counts.data
        if self.weighting.opening_boost:
            values *= 1 + self.weighting.opening_boost * np.exp(
                first_token_offsets / -self.weighting.opening_length
            )
        norms = np.sqrt(np.bincount(counts.row, values**2, minlength=counts.shape[0]))
        values /= np.where(norms, norms, 1).take(counts.row)
        if self.concept_count:
            values[counts.col < self.concept_count] = self.weighting.concept_value
        return coo_array((values, counts.coords), shape=counts.shape)


def compute_first_token_offsets(
    tokens: TokenBatch, matches: NgramMatches
) -> tuple[IntArray, IntArray]:
    """Return each text's morpheme count, and each entry's first token offset within its text."""
    text_starts = np.searchsorted(tokens.text_indices, np.arange(tokens.text_count))
    return tokens.morpheme_counts, matches.first_tokens - text_starts.take(matches.counts.row)
