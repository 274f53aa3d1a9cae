"""The items paper's two-stage classifier (sections 2.7 and 2.8), used as a baseline."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from imblearn.over_sampling import ADASYN
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from nightchart.arrays import FloatArray
from nightchart.items.classifier import ItemPrediction
from nightchart.items.similarity import SEMANTIC_INDEX, EncodedItem, SimilarityLayers
from nightchart.items.training_data import DOMAINS, SYMPTOMS, load_contrast_statements

RANDOM_SEED = 42
_SYMPTOMS_PER_DOMAIN = len(SYMPTOMS) // 2


class BaselineClassifier:
    """An ADHD filter on embeddings, followed by a domain classifier on three similarities."""

    def __init__(self, layers: SimilarityLayers) -> None:
        self._layers = layers
        self.statements = layers.criteria + layers.encode_items(
            [statement.text for statement in load_contrast_statements()]
        )
        vectors = _stack_sentence_vectors(self.statements)
        is_adhd = np.arange(len(vectors)) < len(SYMPTOMS)
        # ADASYN raises if the classes are so well separated that there is nothing to resample.
        with suppress(RuntimeError, ValueError):
            vectors, is_adhd = ADASYN(random_state=RANDOM_SEED).fit_resample(vectors, is_adhd)
        self._filter = LogisticRegression(max_iter=1000).fit(vectors, is_adhd)

        self._domain_classifiers: dict[str, Any] = {
            "rf": RandomForestClassifier(100, random_state=RANDOM_SEED),
            # Platt scaling, which `SVC(probability=True)` did before it was deprecated.
            "svm": CalibratedClassifierCV(SVC(), ensemble=False),
            "lr": LogisticRegression(),
        }
        features = _build_domain_features(layers.score_matrix(layers.criteria, layers.criteria))
        for estimator in self._domain_classifiers.values():
            estimator.fit(features, np.arange(len(SYMPTOMS)) >= _SYMPTOMS_PER_DOMAIN)

    def classify(self, name: str, encoded_items: Sequence[EncodedItem]) -> list[ItemPrediction]:
        """Predict with the domain classifier `name`: "rf", "svm" or "lr".

        The paper predicts only the domain, so the symptom is that domain's nearest criterion.
        """
        scores = self._layers.score_matrix(encoded_items, self._layers.criteria)
        adhd_probabilities = self._filter.predict_proba(_stack_sentence_vectors(encoded_items))[
            :, 1
        ]
        domain_probability_matrix = self._domain_classifiers[name].predict_proba(
            _build_domain_features(scores)
        )
        predictions = []
        for adhd_probability, domain_probabilities, cosines in zip(
            adhd_probabilities, domain_probability_matrix, scores[..., SEMANTIC_INDEX], strict=True
        ):
            probabilities = (
                *(adhd_probability * domain_probabilities).tolist(),
                float(1 - adhd_probability),
            )
            if adhd_probability > 0.5:
                domain_index = int(domain_probabilities.argmax())
                symptom_index = domain_index * _SYMPTOMS_PER_DOMAIN + int(
                    np.split(cosines, 2)[domain_index].argmax()
                )
                predictions.append(
                    ItemPrediction(
                        DOMAINS[domain_index], probabilities, SYMPTOMS[symptom_index], None
                    )
                )
            else:
                predictions.append(ItemPrediction("non_adhd", probabilities, None, None))
        return predictions


def _stack_sentence_vectors(encoded_items: Sequence[EncodedItem]) -> FloatArray:
    return np.array([item.embedding.sentence for item in encoded_items], np.float64)


def _build_domain_features(scores: FloatArray) -> FloatArray:
    """Return, per layer, the mean similarity to inattention minus that to hyperactivity."""
    inattention, hyperactivity = np.split(np.nan_to_num(scores), 2, axis=1)
    difference: FloatArray = inattention.mean(axis=1) - hyperactivity.mean(axis=1)
    return difference
