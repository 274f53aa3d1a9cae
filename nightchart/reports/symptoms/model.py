"""The symptom model: linear classifiers with 8-bit weights, over the features of a clause.

The weights are summed as integers, so a clause has the same result in any batch and on any CPU.
"""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from nightchart.arrays import FloatArray, IntArray, expand_ranges, find_run_starts, sort_pairs
from nightchart.hash_index import HashIndex
from nightchart.modelfile import ModelFile
from nightchart.reports.symptoms.features import ClauseFeatures, compute_features
from nightchart.reports.symptoms.prefilter import select_passages
from nightchart.reports.symptoms.reranking import (
    MIN_CANDIDATE_MARGIN,
    ClauseCandidates,
    compute_reranking_features,
)
from nightchart.reports.symptoms.terms import TermMatcher
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans

SHIPPED_MODEL_PATH = Path(__file__).with_name("model.zip")

_CHUNK_PASSAGE_COUNT = 1024  # Bounds the memory of the features.


class SymptomModel:
    def __init__(self, file: ModelFile) -> None:
        self._settings, self._arrays = file.settings, file.arrays
        self._matcher = TermMatcher(dict(file.settings["terms"]))
        self._key_index = HashIndex(file.arrays["keys"])
        self._mention_weights = file.arrays["mention_weights"].astype(np.int32)

    def find_candidates(self, annotated: AnnotatedText) -> ClauseCandidates:
        """Return the symptoms that the clauses of the batch may mention, each judged alone."""
        passages = select_passages(
            annotated, self._arrays["prefilter_weights"], self._settings["prefilter_threshold"]
        )
        integers, floats = np.zeros(0, dtype=np.intp), np.zeros(0)
        parts = [ClauseCandidates(integers, integers, integers, integers, floats, floats, floats)]
        for start in range(0, len(passages), _CHUNK_PASSAGE_COUNT):
            parts.append(self._classify(annotated, passages[start : start + _CHUNK_PASSAGE_COUNT]))
        return ClauseCandidates(*map(np.concatenate, zip(*parts, strict=True)))

    def score_candidates(
        self, annotated: AnnotatedText, candidates: ClauseCandidates
    ) -> FloatArray:
        """Return a score from 0 to 1 that each clause mentions its symptom, given its neighbors."""
        features = compute_reranking_features(annotated, candidates)
        # A matrix product would round differently for different numbers of candidates.
        terms = map(np.multiply, features, self._arrays["reranking_weights"], strict=True)
        return _compute_sigmoid(sum(terms, self._arrays["reranking_bias"]))

    def _classify(self, annotated: AnnotatedText, passages: Spans) -> ClauseCandidates:
        arrays = self._arrays
        features = compute_features(annotated, passages, self._matcher)
        feature_clauses, columns = index_features(features, self._key_index)
        row_bounds = feature_clauses.searchsorted(np.arange(len(features.clauses) + 1))
        shape = len(features.clauses), len(self._mention_weights)
        matrix = csr_array((np.ones(len(columns), np.int32), columns >> 1, row_bounds), shape)
        sums = matrix @ self._mention_weights
        margins = sums * arrays["mention_scales"] * compute_length_factors(features)[:, None]
        margins += arrays["mention_biases"]
        clauses, codes = np.nonzero(margins > MIN_CANDIDATE_MARGIN)

        feature_counts = np.diff(row_bounds).take(clauses)
        indices, detections = expand_ranges(row_bounds.take(clauses), feature_counts)
        # Every clause has an assertion feature, so no range is empty.
        range_starts = feature_counts.cumsum() - feature_counts
        output_count = arrays["context_weights"].shape[1]
        offsets = columns.take(indices) * output_count
        context_scores = []
        for outputs in (codes, np.full(len(codes), output_count - 1)):
            weights = arrays["context_weights"].take(offsets + outputs.take(detections))
            logits = np.add.reduceat(weights.astype(np.int32), range_starts)
            logits = logits * arrays["context_scales"][outputs] + arrays["context_biases"][outputs]
            context_scores.append(_compute_sigmoid(logits))
        return ClauseCandidates(
            *features.clauses[clauses].bounds,
            features.word_counts[clauses],
            codes,
            margins[clauses, codes],
            *context_scores,
        )


@cache
def load_symptom_model() -> SymptomModel:
    return SymptomModel(ModelFile.load(SHIPPED_MODEL_PATH))


def index_features(
    features: ClauseFeatures, key_index: HashIndex[np.uint32]
) -> tuple[IntArray, IntArray]:
    """Return the sorted, distinct pairs of a clause and a column, for features in `key_index`.

    A feature's column is twice its key's index, plus 1 if it is negated.
    """
    hits, key_indices = key_index.find_hashes(features.keys)
    columns = key_indices << 1 | features.is_negated.take(hits)
    clause_indices, columns = sort_pairs(features.clause_indices.take(hits), columns)
    indices = find_run_starts(clause_indices, columns)
    return clause_indices.take(indices), columns.take(indices)


def compute_length_factors(features: ClauseFeatures) -> FloatArray:
    """Return the factor of each clause's features, which is lower for a clause of many words."""
    factors: FloatArray = np.sqrt(np.sqrt(8 / (features.word_counts + 3)))
    return factors


def _compute_sigmoid(logits: FloatArray) -> FloatArray:
    return (1 + np.tanh(logits / 2)) / 2
