"""Turn labeled texts into the features and targets of their clauses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray
from nightchart.reports.symptoms.codes import SYMPTOM_CODES
from nightchart.reports.symptoms.features import ClauseFeatures, compute_features
from nightchart.reports.symptoms.terms import TermMatcher
from nightchart.reports.symptoms.training.data import LabeledText
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.pipeline import annotate_texts

NO_SYMPTOM, PRESENT, NEGATED, OTHER_PERSON = range(4)
UNLABELED_WEIGHT = 0.3  # Of a negative example for one of its text's `unlabeled_codes`.

_TARGETS = {"present": PRESENT, "negated": NEGATED, "other_person": OTHER_PERSON}


class Examples(NamedTuple):
    """Every clause of some texts. `targets` and `absence_weights` are by clause and code."""

    annotated: AnnotatedText
    features: ClauseFeatures
    text_indices: IntArray  # By clause.
    targets: NDArray[np.int8]
    absence_weights: NDArray[np.float64]  # How surely the clause does not describe the code.


def build_examples(texts: Sequence[LabeledText], matcher: TermMatcher) -> Examples:
    """Give each label to the clauses that it overlaps, of which at least one shows the symptom."""
    annotated = annotate_texts([text.text for text in texts])
    features = compute_features(annotated, annotated.passages, matcher)
    starts, ends = annotated.to_original_spans(*features.clauses.bounds)
    text_indices = annotated.find_text_indices(features.clauses.starts)
    bounds = text_indices.searchsorted(np.arange(len(texts) + 1))
    targets = np.zeros((len(starts), len(SYMPTOM_CODES)), dtype=np.int8)
    weights = np.ones(targets.shape)
    for text, first, end in zip(texts, bounds, bounds[1:], strict=False):
        for code in text.unlabeled_codes:
            weights[first:end, SYMPTOM_CODES.index(code)] = UNLABELED_WEIGHT
        for code, assertion, label_start, label_end in text.labels:
            overlaps = (starts[first:end] < label_end) & (ends[first:end] > label_start)
            targets[first:end][overlaps, SYMPTOM_CODES.index(code)] = _TARGETS[assertion]
    weights[targets != NO_SYMPTOM] = 0
    return Examples(annotated, features, text_indices, targets, weights)
