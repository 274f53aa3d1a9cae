"""Locate the findings of a batch in its normalized text, as columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.reports.concepts import Concept, Finding, list_findings, parse_concept
from nightchart.reports.extraction import Facts
from nightchart.text.annotated_text import AnnotatedText


@dataclass(frozen=True)
class FindingTable:
    """Each array has one value for each finding, in the order of `by_text`."""

    by_text: list[list[Finding]]
    text_indices: IntArray
    starts: IntArray  # Offsets in the joined normalized texts.
    ends: IntArray
    is_quotable: BoolArray

    @property
    def anchors(self) -> IntArray:
        """The offset that decides each finding's passage. A score's name may lie in a heading."""
        return self.ends - 1

    @cached_property
    def concepts(self) -> list[Concept]:
        return [parse_concept(finding[0]) for findings in self.by_text for finding in findings]


def locate_findings(annotated: AnnotatedText, facts: list[Facts]) -> FindingTable:
    by_text, folded = list(map(list_findings, facts)), annotated.folded
    text_indices = np.arange(len(facts)).repeat(np.fromiter(map(len, by_text), int))
    starts, ends, is_quotable = (
        np.array(
            [value for findings in by_text for finding in findings for value in finding[1:]],
            dtype=folded.original_starts.dtype,
        )
        .reshape(-1, 3)
        .T
    )
    text_starts = folded.original_text_starts.take(text_indices)
    # With another dtype, `searchsorted` would first convert all of `original_starts`.
    offsets = np.array([text_starts + starts, text_starts + ends], folded.original_starts.dtype)
    starts, ends = folded.original_starts.searchsorted(offsets)
    return FindingTable(by_text, text_indices, starts, ends, is_quotable > 0)
