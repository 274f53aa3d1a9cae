"""Select the passages to quote as evidence, and the finding that each is quoted for.

If the labels are diagnoses, a passage is quoted for a finding, and only if the model weighs it in
that finding's clinical direction. Other wording can support the top label but never oppose it.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, FloatArray, IntArray, find_run_starts
from nightchart.reports.contrast import Contrast
from nightchart.reports.extraction.diagnosis_names import label_with_diagnoses
from nightchart.reports.tokenization import NO_PASSAGE, TextAnalysis
from nightchart.results import MAX_QUOTES_PER_REPORT
from nightchart.text.spans import NOT_FOUND

RESERVED_QUOTES_PER_SIDE = 2  # A side is quoted even if its evidence is far weaker.
MAX_WORDING_QUOTES = 3  # For a diagnosis's label that no symptom or score supports.


class Selection(NamedTuple):
    """Each array has one value for each quoted passage, sorted by text and rank."""

    passages: IntArray
    text_indices: IntArray
    ranks: IntArray
    finding_indices: IntArray  # `NOT_FOUND` for a passage that is quoted for its wording.
    diagnosis_indices: IntArray  # Into `Contrast.diagnoses`, or `NOT_FOUND` likewise.


def select_passages(
    analysis: TextAnalysis,
    contrast: Contrast,
    passage_attributions: FloatArray,
    position_attributions: FloatArray,
) -> Selection:
    selector = _PassageSelector(analysis, contrast, passage_attributions)
    indices = selector.select_findings(position_attributions)
    finding_indices = np.full(len(passage_attributions), NOT_FOUND)
    finding_indices[selector.finding_passages[indices]] = indices
    diagnosis_indices = np.append(selector.diagnosis_indices, NOT_FOUND)[finding_indices]
    is_candidate = (finding_indices != NOT_FOUND) | selector.select_wording(indices)
    passages, text_indices, ranks = select_strongest_passages(
        passage_attributions * is_candidate, selector.passage_texts, diagnosis_indices
    )
    return Selection(
        passages, text_indices, ranks, finding_indices[passages], diagnosis_indices[passages]
    )


class _PassageSelector:
    def __init__(
        self, analysis: TextAnalysis, contrast: Contrast, attributions: FloatArray
    ) -> None:
        self._analysis, self._contrast, self._attributions = analysis, contrast, attributions
        passage_counts, findings = np.diff(analysis.first_passage_indices), analysis.findings
        self.passage_texts = np.arange(len(passage_counts)).repeat(passage_counts)
        # The remaining arrays have one value for each finding.
        self.finding_passages = analysis.position_passages[analysis.first_finding_position :]
        self.diagnosis_indices = self._get_diagnosis_indices(
            [concept.diagnosis for concept in findings.concepts]
        )
        self._directions = np.array([concept.direction for concept in findings.concepts], int)
        self._kinds = np.array([concept.kind for concept in findings.concepts], object)
        is_relevant = (self.diagnosis_indices != NOT_FOUND) & (self.finding_passages != NO_PASSAGE)
        is_relevant[is_relevant] = contrast.is_explained[
            findings.text_indices[is_relevant], self.diagnosis_indices[is_relevant]
        ]
        self._relevant_findings = np.flatnonzero(is_relevant)

    def select_findings(self, position_attributions: FloatArray) -> IntArray:
        """Return each passage's strongest finding, of those that agree with its attribution."""
        indices, findings = self._relevant_findings, self._analysis.findings
        passages, columns = self.finding_passages[indices], self.diagnosis_indices[indices]
        directions = self._directions[indices]
        is_in_top_label = self._contrast.is_in_top_label[findings.text_indices[indices], columns]
        expected_signs = np.where(is_in_top_label, directions, -directions)
        is_quotable = np.sign(self._attributions[passages]) == expected_signs
        is_quotable &= findings.is_quotable[indices]
        # A passage with any evidence for a diagnosis is never quoted against it.
        has_support = np.zeros((len(self._attributions), len(self._contrast.diagnoses)), bool)
        has_support[passages[directions > 0], columns[directions > 0]] = True
        is_quotable &= (directions > 0) | ~(
            has_support[passages, columns] | self._has_unextracted_sign[passages, columns]
        )
        indices, passages = indices[is_quotable], passages[is_quotable]
        strengths = np.abs(position_attributions[self._analysis.first_finding_position + indices])
        order = np.lexsort((-strengths, passages))
        strongest: IntArray = indices[order[find_run_starts(passages[order])]]
        return strongest

    def select_wording(self, selected_findings: IntArray) -> BoolArray:
        """Return whether each passage may be quoted for its wording."""
        contrast, is_positive = self._contrast, self._attributions > 0
        is_explained = contrast.is_explained.any(axis=1)[self.passage_texts]
        observations = selected_findings[self._kinds[selected_findings] != "diagnosis"]
        is_supported = self._mark_texts(self._mark_passages(observations) & is_positive)
        # The wording of a label such as "other" is seldom clinical, so it is the last resort.
        has_diagnosis = contrast.is_in_top_label.any(axis=1)[self.passage_texts]
        is_supported |= ~has_diagnosis & self._mark_texts(self._mark_passages(selected_findings))
        mask = is_explained & is_positive & ~is_supported
        mask &= ~self._mark_passages(self._relevant_findings)
        passages = np.flatnonzero(mask)
        is_rival_diagnosis = ~contrast.is_in_top_label[self.passage_texts[passages]]
        passages = passages[
            ~(self._has_unextracted_sign[passages] & is_rival_diagnosis).any(axis=1)
        ]
        passages = passages[np.argsort(-self._attributions[passages], kind="stable")]

        # Whatever the labels mean, only a finding may oppose them in a report of test results.
        has_scores = self._mark_texts(self._mark_passages(np.flatnonzero(self._kinds == "score")))
        has_finding = self._mark_passages(np.arange(len(self._kinds)))
        mask = ~is_explained & (is_positive | has_finding | ~has_scores)
        mask[passages] = _rank_in_groups(self.passage_texts[passages]) <= MAX_WORDING_QUOTES
        return mask

    @cached_property
    def _has_unextracted_sign(self) -> BoolArray:
        """By passage and diagnosis: whether a `signs` word is asserted outside every finding.

        These words are too ambiguous to be findings, but they catch a symptom that was missed.
        """
        annotated, findings = self._analysis.annotated, self._analysis.findings
        mask = np.zeros((len(self._attributions), len(self._contrast.diagnoses)), bool)
        if not mask.size:
            return mask
        signs = label_with_diagnoses(annotated.matches.get_all_matches("diagnoses.signs"))
        open_finding_counts = np.sort(findings.starts).searchsorted(signs.starts, side="right")
        open_finding_counts -= np.sort(findings.ends).searchsorted(signs.starts, side="right")
        passages = annotated.passages.find_enclosing(signs.starts)
        columns = self._get_diagnosis_indices(signs.label_names).take(signs.labels)
        is_sign = annotated.has_assertion(signs, "present", "possible") & (open_finding_counts == 0)
        is_sign &= (passages != NOT_FOUND) & (columns != NOT_FOUND)
        mask[passages[is_sign], columns[is_sign]] = True
        return mask

    def _get_diagnosis_indices(self, diagnoses: Sequence[str | None]) -> IntArray:
        indices = {name: index for index, name in enumerate(self._contrast.diagnoses)}
        return np.array([indices.get(name or "", NOT_FOUND) for name in diagnoses], np.intp)

    def _mark_passages(self, finding_indices: IntArray) -> BoolArray:
        mask = np.zeros(len(self._attributions) + 1, bool)  # The last one stands for NO_PASSAGE.
        mask[self.finding_passages[finding_indices]] = True
        return mask[:-1]

    def _mark_texts(self, passage_mask: BoolArray) -> BoolArray:
        """Return whether each passage's text has a passage in `passage_mask`."""
        text_mask = np.zeros(len(self._analysis.facts), bool)
        text_mask[self.passage_texts[passage_mask]] = True
        return text_mask.take(self.passage_texts)


def select_strongest_passages(
    attributions: FloatArray, passage_texts: IntArray, topics: IntArray
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the passages to quote, their text indices and their ranks, sorted by text and rank.

    The passages of a text that have the same sign and the same value in `topics` form a side.
    """
    passages = np.flatnonzero(attributions)
    passages = passages[np.lexsort((-np.abs(attributions[passages]), passage_texts[passages]))]
    text_indices = passage_texts[passages]
    side_ranks = _rank_in_groups(text_indices, topics[passages], attributions[passages] < 0)
    priority_order = np.argsort(side_ranks.clip(max=RESERVED_QUOTES_PER_SIDE + 1), kind="stable")
    is_selected = np.empty(len(passages), dtype=bool)
    is_selected[priority_order] = (
        _rank_in_groups(text_indices[priority_order]) <= MAX_QUOTES_PER_REPORT
    )
    text_indices = text_indices[is_selected]
    return passages[is_selected], text_indices, _rank_in_groups(text_indices)


def _rank_in_groups(*keys: IntArray | BoolArray) -> IntArray:
    """Return each row's rank, from 1, among the rows that have the same `keys`."""
    order = np.lexsort(keys)
    starts = find_run_starts(*(key[order].astype(np.intp) for key in keys))
    ranks = np.empty(len(order), dtype=np.intp)
    ranks[order] = np.arange(1, len(order) + 1) - starts.repeat(np.diff(starts, append=len(order)))
    return ranks
