"""The shared representation of a batch of texts, which facts and features are both read from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, IntArray, iter_rows
from nightchart.results import Assertion
from nightchart.text.folding import FoldedText
from nightchart.text.phrase_matcher import PhraseMatches
from nightchart.text.segmentation.clauses import find_clause_starts
from nightchart.text.segmentation.segmenter import Segmentation
from nightchart.text.segmentation.tables import Tables, parse_tables
from nightchart.text.spans import Spans, find_partition_bounds
from nightchart.text.tokenizer import Tokens

# In order of precedence: "no sign of possible ADHD" is negated, and "his brother has no ADHD" is
# about another person.
ASSERTIONS: tuple[Assertion, ...] = ("present", "possible", "negated", "other_person")

Scope = Literal["clause", "passage", "line", "paragraph", "section", "text"]


class TraceEntry(NamedTuple):
    """One candidate and the rule that decided it. The offsets are those of the batch."""

    kind: str
    start: int
    end: int
    rule: str
    outcome: str


@dataclass
class AnnotatedText:
    """One or more texts, normalized and joined with blank lines, and their annotations.

    Every offset is an index into `text`, until `to_original_spans` maps it back. Nothing that is
    derived from one text may depend on its neighbors.
    """

    original_texts: Sequence[str]
    folded: FoldedText
    text: str  # With wrapped lines joined, so a line feed always separates passages or headings.
    segmentation: Segmentation
    tokens: Tokens
    matches: PhraseMatches
    trace: list[TraceEntry] | None = None  # If this is a list, rules append their decisions.
    assertion_indices: NDArray[np.int8] = field(init=False)  # By character, into `ASSERTIONS`.

    @property
    def text_spans(self) -> Spans:
        return self.folded.text_spans

    @property
    def passages(self) -> Spans:
        """The sentences, list lines and table rows, labeled with the kind of their section."""
        return self.segmentation.passages

    @cached_property
    def tables(self) -> Tables:
        return parse_tables(self.tokens.codes)

    @cached_property
    def parentheses(self) -> Spans:
        """The innermost pairs of parentheses that close on the line that opens them."""
        codes = self.tokens.codes
        offsets = np.flatnonzero((codes | 1 == ord(")")) | (codes == ord("\n")))
        is_pair = (codes[offsets[:-1]] == ord("(")) & (codes[offsets[1:]] == ord(")"))
        return Spans.from_bounds(offsets[:-1][is_pair], offsets[1:][is_pair] + 1)

    def get_spans(self, *selectors: str) -> Spans:
        """Return the matches of the word lists that `selectors` name, without overlaps."""
        return self.matches.get_spans(*selectors)

    def find_text_indices(self, offsets: IntArray) -> IntArray:
        return self.text_spans.starts.searchsorted(offsets, side="right") - 1

    def find_scope_bounds(self, scope: Scope, offsets: IntArray) -> tuple[IntArray, IntArray]:
        """Return the start and end of the `scope` around each of `offsets`.

        For an offset in a heading, the passage is all that lies between two passages of its text.
        """
        return find_partition_bounds(getattr(self, f"_{scope}_boundaries"), offsets)

    def find_headings(self, offsets: IntArray) -> Spans:
        """Return the heading of the section around each of `offsets`, labeled with its kind."""
        headings = self.segmentation.headings
        return headings[headings.starts.searchsorted(offsets, side="right") - 1]

    def has_character(self, offsets: IntArray, characters: str) -> BoolArray:
        """Return whether the character at each of `offsets` is one of `characters`."""
        return _build_code_mask(characters).take(self.tokens.codes.take(offsets), mode="clip")

    def record_trace(self, kind: str, spans: Spans, rule: str, outcome: str) -> None:
        """Record that an algorithm decided `spans`, if the batch is traced."""
        if self.trace is not None:
            for start, end in iter_rows(*spans.bounds):
                self.trace.append(TraceEntry(kind, start, end, rule, outcome))

    def has_assertion(self, spans: Spans, *assertions: Assertion) -> BoolArray:
        """Return whether the middle of each span has one of `assertions`."""
        is_selected = np.array([assertion in assertions for assertion in ASSERTIONS])
        return is_selected.take(self.assertion_indices.take((spans.starts + spans.ends) // 2))

    def is_latin(self, spans: Spans) -> BoolArray:
        """Return whether each span starts with an ASCII character, as English text does."""
        return self.tokens.codes.take(spans.starts) < 128

    def to_original_spans(self, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
        """Map non-empty spans to offsets in the original text that each belongs to."""
        text_starts = self.folded.original_text_starts.take(self.find_text_indices(starts))
        return (
            self.folded.original_starts.take(starts) - text_starts,
            self.folded.original_ends.take(ends - 1) - text_starts,
        )

    def get_quotes(self, starts: IntArray, ends: IntArray) -> list[str]:
        """Return the original text of each span, or an empty string for an empty span."""
        original_starts, original_ends = self.to_original_spans(starts, ends)
        return [
            self.original_texts[text_index][start:end]
            for text_index, start, end in zip(
                self.find_text_indices(starts).tolist(),
                original_starts.tolist(),
                np.where(starts < ends, original_ends, 0).tolist(),
                strict=True,
            )
        ]

    @cached_property
    def _text_boundaries(self) -> IntArray:
        return _merge_offsets(self.text_spans.starts, self.text_spans.ends)

    @cached_property
    def _section_boundaries(self) -> IntArray:
        return _merge_offsets(self._text_boundaries, self.segmentation.headings.starts)

    @cached_property
    def line_ends(self) -> IntArray:
        return np.flatnonzero(self.tokens.codes == ord("\n"))

    @cached_property
    def _line_boundaries(self) -> IntArray:
        return _merge_offsets(self.line_ends, self.line_ends + 1)

    @cached_property
    def _paragraph_boundaries(self) -> IntArray:
        line_ends = self.line_ends
        return _merge_offsets(self._section_boundaries, line_ends[1:][np.diff(line_ends) == 1] + 1)

    @cached_property
    def _passage_boundaries(self) -> IntArray:
        return _merge_offsets(self._text_boundaries, self.passages.starts, self.passages.ends)

    @cached_property
    def _clause_boundaries(self) -> IntArray:
        return _merge_offsets(
            self._passage_boundaries, find_clause_starts(self.tokens, self.matches)
        )


@cache
def _build_code_mask(characters: str) -> BoolArray:
    """Return a mask by code point. Its last element is false, and stands for all higher ones."""
    mask = np.zeros(ord(max(characters)) + 2, dtype=bool)
    mask[[*map(ord, characters)]] = True
    return mask


def _merge_offsets(*offsets: IntArray) -> IntArray:
    """Sort `offsets` into one array. Duplicates stay, since removing them is slow."""
    return np.sort(np.concatenate(offsets))
