"""Compute masks over the passages of a batch, and reduce them within each text."""

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans

_MAX_SHORT_LINE_LENGTH = 90


class PassageTable:
    """Every array has one value for each passage, and so has the result of every method."""

    def __init__(self, annotated: AnnotatedText) -> None:
        self.spans = spans = annotated.passages
        self.indices = np.arange(len(spans))
        self.text_indices = annotated.find_text_indices(spans.starts)
        heading_indices = annotated.segmentation.heading_indices
        self.headings = annotated.segmentation.headings[heading_indices]
        # After the paragraph of an inline heading, the enclosing section resumes in name only.
        self.is_resumed = heading_indices < np.maximum.accumulate(heading_indices)
        self.section_indices = np.cumsum(np.diff(heading_indices, prepend=0) != 0)
        self.line_starts, self.line_ends = annotated.find_scope_bounds("line", spans.starts)
        self.is_sentence = annotated.tokens.codes[spans.ends - 1] == ord(".")
        self.starts_line = np.append(0, spans.ends)[:-1] <= self.line_starts
        self.is_short_line = self.starts_line | ~self.is_sentence
        self.is_short_line &= spans.ends - spans.starts <= _MAX_SHORT_LINE_LENGTH
        self._text_count = len(annotated.text_spans)

    def contains(self, offsets: IntArray) -> BoolArray:
        mask = np.zeros(len(self.spans) + 1, dtype=bool)
        mask[self.spans.find_enclosing(offsets)] = True
        return mask[:-1]

    def contains_label(self, spans: Spans, *labels: str) -> BoolArray:
        return self.contains(spans.starts[spans.has_label(*labels)])

    def find_max(self, values: IntArray, mask: BoolArray) -> IntArray:
        """Return the maximum of the masked, non-negative `values` in the same text, or -1."""
        maxima = np.full(self._text_count, -1)
        np.maximum.at(maxima, self.text_indices[mask], values[mask])
        text_maxima: IntArray = maxima.take(self.text_indices)
        return text_maxima

    def find_last(self, mask: BoolArray) -> IntArray:
        """Return the index of the last masked passage of the same text, or -1."""
        return self.find_max(self.indices, mask)

    def has_any(self, mask: BoolArray) -> BoolArray:
        """Return whether the same text has a masked passage."""
        return self.find_last(mask) >= 0

    def is_at_or_after(self, mask: BoolArray) -> BoolArray:
        """Return whether this passage or an earlier one of the same text is masked."""
        return np.maximum.accumulate(np.where(mask, self.text_indices, -1)) == self.text_indices
