"""The default item classifier: a small classification head over a frozen encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nightchart.arrays import FloatArray, softmax
from nightchart.items import kernel_ridge
from nightchart.items.encoder import Embedding, normalize_vectors
from nightchart.items.kernel_ridge import ModelArrays
from nightchart.items.training_data import DOMAINS, SYMPTOMS, get_domain
from nightchart.results import Domain

# "Is impulsive" belongs to a domain but to none of its nine symptoms. The symptom is None only if
# the general label has at least this fraction of the domain's probability.
_GENERAL_PROBABILITY_THRESHOLD = 0.7


class ItemPrediction(NamedTuple):
    """A classifier's prediction for one item."""

    domain: Domain
    probabilities: tuple[float, ...]  # In the order of `DOMAINS`.
    symptom: str | None
    reverse_worded: bool | None
    symptom_probability: float | None = None  # None with no symptom, or from a baseline.

    @property
    def confidence(self) -> float:
        return self.probabilities[DOMAINS.index(self.domain)]

    def get_review_reason(self, domain_threshold: float, symptom_threshold: float) -> str | None:
        """Return a reason code if the domain's or symptom's probability is below its threshold."""
        if self.confidence < domain_threshold:
            return "low_confidence"
        if self.symptom_probability is not None and self.symptom_probability < symptom_threshold:
            return "ambiguous_symptom"
        return None


def normalize_embeddings(embeddings: Sequence[Embedding]) -> list[FloatArray]:
    """Return one matrix of unit vectors for each field of `Embedding`."""
    return [normalize_vectors(part) for part in zip(*embeddings, strict=True)]


def build_features(embeddings: Sequence[Embedding], arrays: ModelArrays) -> FloatArray:
    """Concatenate the embedding fields, each centered and normalized to have equal weight."""
    parts = zip(Embedding._fields, normalize_embeddings(embeddings), strict=True)
    return normalize_vectors(
        np.hstack([normalize_vectors(part - arrays[f"{name}_centre"]) for name, part in parts])
    )


class ClassifierHead:
    def __init__(self, labels: Sequence[str], arrays: ModelArrays, uses_jamo: bool) -> None:
        self._uses_jamo = uses_jamo
        self._labels = np.array(labels)
        self._arrays = {name: array.astype(np.float64) for name, array in arrays.items()}
        self._domain_masks = np.array(
            [[get_domain(label) == domain for label in labels] for domain in DOMAINS]
        )
        self._is_symptom = np.isin(self._labels, SYMPTOMS)

    def predict(
        self, texts: Sequence[str], embeddings: Sequence[Embedding]
    ) -> list[ItemPrediction]:
        arrays = self._arrays
        feature_matrix = build_features(embeddings, arrays)
        scores = feature_matrix @ arrays["label_weights"] + arrays["label_bias"]
        if self._uses_jamo:
            texts = list(map(kernel_ridge.decompose_hangul, texts))
        if "examples" in arrays:  # An older stored model has only the linear layer.
            scores += kernel_ridge.compute_scores(texts, feature_matrix, arrays)
        hidden_activations = (
            feature_matrix @ arrays["hidden_weights"] + arrays["hidden_bias"]
        ).clip(0)
        is_reversed = hidden_activations @ arrays["reverse_weights"] + arrays["reverse_bias"] > 0
        return list(
            map(self._build_prediction, softmax(scores), is_reversed.ravel().tolist(), strict=True)
        )

    def _build_prediction(
        self, label_probabilities: FloatArray, is_reversed: bool
    ) -> ItemPrediction:
        probabilities = self._domain_masks @ label_probabilities
        domain_index = int(probabilities.argmax())
        symptom_probabilities = label_probabilities * (
            self._domain_masks[domain_index] & self._is_symptom
        )
        has_symptom = (
            symptom_probabilities.sum()
            > (1 - _GENERAL_PROBABILITY_THRESHOLD) * probabilities[domain_index]
        )
        return ItemPrediction(
            DOMAINS[domain_index],
            tuple(probabilities.tolist()),
            str(self._labels[symptom_probabilities.argmax()]) if has_symptom else None,
            is_reversed and DOMAINS[domain_index] != "non_adhd",
            float(symptom_probabilities.max()) if has_symptom else None,
        )
