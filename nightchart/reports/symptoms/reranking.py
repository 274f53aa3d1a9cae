"""Describe each candidate symptom by the candidates around it, since symptoms are told together."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.symptoms.codes import ADHD_CODES, SYMPTOM_CODES
from nightchart.text.annotated_text import AnnotatedText

MIN_CANDIDATE_MARGIN = -0.35

_NEIGHBOR_DISTANCES = (1, 2)  # In passages.
# The support of a passage beyond a text's ends. With 0, a short text would lose its symptoms.
_MISSING_NEIGHBOR_SUPPORT = 0.5
# The end of a long report has its summary and advice, under headings that may be unknown.
_MIN_LATE_FRACTION, _MIN_LATE_INDEX = 0.65, 25


class ClauseCandidates(NamedTuple):
    """One entry for each clause and code whose margin is over `MIN_CANDIDATE_MARGIN`, in order."""

    starts: IntArray
    ends: IntArray
    word_counts: IntArray
    code_indices: IntArray  # Into `SYMPTOM_CODES`.
    margins: FloatArray  # Of the classifier for whether the clause mentions the symptom.
    negation_scores: FloatArray  # From 0 to 1: it denies the symptom, or shows the intact ability.
    other_person_scores: FloatArray


def compute_reranking_features(
    annotated: AnnotatedText, candidates: ClauseCandidates
) -> FloatArray:
    """Return one row for each feature, with one column for each of `candidates`."""
    passages, codes = annotated.passages, candidates.code_indices
    passage_indices = passages.find_enclosing(candidates.starts)
    first_indices, end_indices = passages.find_index_ranges(
        *annotated.find_scope_bounds("text", candidates.starts)
    )
    supports = np.minimum(candidates.margins - MIN_CANDIDATE_MARGIN, 1)
    is_adaptive = codes >= len(ADHD_CODES)
    domain_keys = passage_indices * 2 + is_adaptive
    domain_supports = np.bincount(domain_keys, supports, minlength=2 * len(passages))
    code_supports = _sum_by_key(passage_indices * len(SYMPTOM_CODES) + codes, supports)

    def get_neighbor_supports(shift: int) -> FloatArray:
        indices = passage_indices + shift
        return np.where(
            (indices >= first_indices) & (indices < end_indices),
            np.minimum(domain_supports.take(domain_keys + 2 * shift, mode="clip"), 1),
            _MISSING_NEIGHBOR_SUPPORT,
        )

    late_indices = np.maximum((end_indices - first_indices) * _MIN_LATE_FRACTION, _MIN_LATE_INDEX)
    return np.array(
        [
            candidates.margins,
            np.minimum(_sum_by_key(candidates.starts, supports) - supports, 1),
            np.minimum(domain_supports.take(domain_keys) - code_supports, 1),
            *(get_neighbor_supports(-n) + get_neighbor_supports(n) for n in _NEIGHBOR_DISTANCES),
            passage_indices - first_indices > late_indices,
            np.log(candidates.word_counts),
            is_adaptive,
            np.abs(candidates.negation_scores - 0.5),
        ]
    )


def _sum_by_key(keys: IntArray, values: FloatArray) -> FloatArray:
    """Return, for each element, the sum of the `values` that have its key."""
    key_indices = np.unique(keys, return_inverse=True)[1]
    sums: FloatArray = np.bincount(key_indices, values).take(key_indices)
    return sums
