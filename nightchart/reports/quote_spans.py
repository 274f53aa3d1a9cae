"""Expand a word to a readable phrase: the paper's n-gram original text search (NOTS).

Every token keeps its offset, so no search is needed. This module only widens a word to the
surrounding clause, so that the quote preserves the report's meaning. Lengths are counted in
space-separated words.
"""

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import NOT_FOUND, Spans, find_partition_bounds

MIN_PHRASE_WORDS, MAX_PHRASE_WORDS = 3, 12

_LEADING_PADDING, _TRAILING_PADDING = " \t|", " \t|,;:.!?"


def find_phrase_spans(annotated: AnnotatedText, passages: Spans, offsets: IntArray) -> Spans:
    """Return the clause at each of `offsets`, or its nearest words if the clause is long.

    `passages` holds the passage of each offset.
    """
    codes = annotated.tokens.codes
    spaces = np.flatnonzero(codes == ord(" "))
    conjunctions = annotated.get_spans("phrases.linking_words", "phrases.joining_words")

    def count_words(starts: IntArray, ends: IntArray) -> IntArray:
        return spaces.searchsorted(ends - 1) - spaces.searchsorted(starts) + 1

    def skip_conjunction(starts: IntArray) -> IntArray:
        """Move each start past a conjunction that opens a clause within the passage."""
        ends = np.append(conjunctions.ends, 0)[conjunctions.find_enclosing(starts)]
        is_skipped = (starts > passages.starts) & (ends > 0) & (ends < offsets)
        return np.where(is_skipped & (codes[ends] == ord(" ")), ends + 1, starts)

    starts, ends = annotated.find_scope_bounds("clause", offsets)
    # Include a one-word leading clause.
    starts = np.where(count_words(passages.starts, starts) == 1, passages.starts, starts)
    # Extend a short clause by the next one, or else by the previous one.
    is_short = count_words(skip_conjunction(starts), ends) < MIN_PHRASE_WORDS
    previous_starts = annotated.find_scope_bounds("clause", starts - 1)[0]
    starts = np.where(is_short & (ends == passages.ends), previous_starts, starts)
    ends = np.where(is_short, annotated.find_scope_bounds("clause", ends)[1], ends)
    starts = skip_conjunction(np.maximum(starts, passages.starts))
    ends = np.minimum(ends, passages.ends)

    joining_words = annotated.get_spans("phrases.joining_words")
    is_whole_word = (codes[joining_words.starts - 1] == ord(" ")) & (
        codes[joining_words.ends] == ord(" ")
    )
    opening_brackets = np.flatnonzero(codes == ord("("))
    cuts = [
        joining_words.starts[is_whole_word],
        opening_brackets[codes[opening_brackets - 1] == ord(" ")],
    ]
    part_starts, part_ends = find_partition_bounds(
        np.sort(np.concatenate([[0, len(codes)], *cuts])), offsets
    )
    part_starts = np.maximum(starts, skip_conjunction(part_starts))
    part_ends = np.minimum(ends, part_ends)
    is_cut = (count_words(starts, ends) > MAX_PHRASE_WORDS) & (
        count_words(part_starts, part_ends) >= MIN_PHRASE_WORDS
    )
    starts, ends = np.where(is_cut, part_starts, starts), np.where(is_cut, part_ends, ends)

    long_indices = np.flatnonzero(count_words(starts, ends) > MAX_PHRASE_WORDS)
    starts[long_indices], ends[long_indices] = _trim_to_nearest_words(
        annotated, spaces, Spans.from_bounds(starts, ends)[long_indices], offsets[long_indices]
    )

    # End before a bracket that opens after the word and does not close.
    last_openings = find_partition_bounds(np.append(0, opening_brackets), ends - 1)[0]
    last_closings = find_partition_bounds(
        np.append(0, np.flatnonzero(codes == ord(")"))), ends - 1
    )[0]
    ends = np.where(last_openings > np.maximum(offsets, last_closings), last_openings, ends)
    while (is_padding := _is_any_of(codes[starts], _LEADING_PADDING) & (starts < offsets)).any():
        starts = starts + is_padding
    while (
        is_padding := _is_any_of(codes[ends - 1], _TRAILING_PADDING) & (ends > offsets + 1)
    ).any():
        ends = ends - is_padding
    return Spans.from_bounds(starts, ends)


def find_concessive_clauses(annotated: AnnotatedText) -> Spans:
    """Return the clauses that only concede a point to the next or the previous one."""
    codes = annotated.tokens.codes
    endings = annotated.get_spans("phrases.concessive_endings")
    offsets = [
        endings.starts[_is_any_of(codes[endings.ends], " ,")],
        annotated.get_spans("phrases.concessive_words").starts,
        annotated.get_spans("phrases.contrasting_words").starts - 2,
    ]
    return Spans.from_bounds(
        *annotated.find_scope_bounds("clause", np.sort(np.concatenate(offsets)))
    )


def include_column_headings(annotated: AnnotatedText, passages: Spans, phrases: Spans) -> IntArray:
    """Return each passage's start, or if its phrase has no word, the start of its table.

    Numbers that are not in a table are named by the line above them.
    """
    starts = passages.starts.copy()
    if not len(indices := np.flatnonzero(~annotated.tokens.words.any_inside(*phrases.bounds))):
        return starts
    tables, offsets = annotated.tables, phrases.starts[indices]
    first_rows = tables.table_indices.searchsorted(tables.table_indices)
    line_starts = annotated.find_scope_bounds("line", offsets)[0]
    previous_starts = annotated.find_scope_bounds("line", line_starts - 2)[0]
    previous_starts = np.where(
        annotated.tokens.codes[line_starts - 2] == ord("\n"), line_starts, previous_starts
    )
    row_indices = tables.rows.find_enclosing(offsets)
    table_starts = np.append(tables.rows.starts[first_rows], 0)[row_indices]
    has_name = annotated.tokens.words.any_inside(*passages[indices].bounds)
    context_starts = np.where(has_name, starts[indices], previous_starts)
    context_starts = np.where(row_indices == NOT_FOUND, context_starts, table_starts)
    starts[indices] = np.minimum(starts[indices], context_starts)
    return starts


def _trim_to_nearest_words(
    annotated: AnnotatedText, spaces: IntArray, phrases: Spans, offsets: IntArray
) -> tuple[IntArray, IntArray]:
    """Keep the `MAX_PHRASE_WORDS` words around each offset, without loose words at a cut end."""
    # Word i lies between separators[i] and separators[i + 1].
    separators = np.concatenate([[-1], spaces, [len(annotated.text)]])
    first_words, center_words, last_words = spaces.searchsorted(
        [phrases.starts, offsets, phrases.ends - 1]
    )
    starts = np.clip(
        center_words - MAX_PHRASE_WORDS // 2 + 1, first_words, last_words - MAX_PHRASE_WORDS + 1
    )
    ends = starts + MAX_PHRASE_WORDS - 1
    loose_words = annotated.get_spans("phrases.loose_words")

    def is_loose(words: IntArray) -> BoolArray:
        word_starts, word_ends = separators[words] + 1, separators[words + 1]
        indices = loose_words.find_first(word_starts, word_ends)
        lengths = np.append(loose_words.ends - loose_words.starts, 0)[indices]
        is_whole_word: BoolArray = lengths == word_ends - word_starts
        return is_whole_word

    while (is_dropped := (starts > first_words) & (starts < center_words) & is_loose(starts)).any():
        starts = starts + is_dropped
    while (is_dropped := (ends > center_words) & is_loose(ends)).any():
        ends = ends - is_dropped
    return np.maximum(phrases.starts, separators[starts] + 1), np.minimum(
        phrases.ends, separators[ends + 1]
    )


def _is_any_of(codes: IntArray, characters: str) -> BoolArray:
    return np.isin(codes, list(map(ord, characters)))
