"""Classify the words between a measure's name and a number, by `[words]` of `measures.toml`."""

import numpy as np

from nightchart.arrays import BoolArray, IntArray, expand_ranges, shift_left
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import LATIN_LETTER

_UNKNOWN, _BREAK, _LINK, _JOIN = range(4)
_CLASS_BY_LIST = {"stems": _LINK, "links": _LINK, "joins": _JOIN, "breaks": _BREAK}
_MAX_UNKNOWN_WORDS = 2


def follows_unknown_word(annotated: AnnotatedText, offsets: IntArray) -> BoolArray:
    """Return whether a word that is neither a link nor a conjunction precedes each offset."""
    words, ends = annotated.tokens.words, offsets - annotated.has_character(offsets - 1, " ")
    ends, indices = np.unique(ends, return_inverse=True)
    starts = words.take_or_empty(words.find_enclosing(ends - 1), ends).starts
    return ((starts < ends) & (_classify_words(annotated, starts, ends) <= _BREAK)).take(indices)


def describe_gaps(annotated: AnnotatedText, gaps: Spans, *ignored: Spans) -> dict[str, BoolArray]:
    """Return flags for the sorted, disjoint `gaps`, without `ignored` and closed parentheses."""
    tokens, has_character = annotated.tokens.spans, annotated.has_character
    first_indices = tokens.ends.searchsorted(gaps.starts, side="right")
    counts = np.maximum(tokens.starts.searchsorted(gaps.ends) - first_indices, 0)
    indices, gap_indices = expand_ranges(first_indices, counts)
    starts = np.maximum(tokens.starts[indices], gaps.starts[gap_indices])
    mask = has_character(starts, ",;") | (tokens.labels[indices] == LATIN_LETTER)
    for spans in ignored:
        mask &= ~spans.contains(starts)
    closing_offsets = np.append(annotated.parentheses.ends, len(annotated.text))
    mask &= closing_offsets[annotated.parentheses.find_enclosing(starts)] > gaps.ends[gap_indices]
    starts, ends, gap_indices = starts[mask], tokens.ends[indices[mask]], gap_indices[mask]

    classes = np.where(has_character(starts, ",;"), _JOIN, _classify_words(annotated, starts, ends))
    is_turn = (classes == _JOIN) | has_character(ends - 1, "며고나데만") & (ends - starts > 1)
    turn_counts = np.cumsum(is_turn) - is_turn
    is_subject = has_character(ends - 1, "은는이가도") & ~has_character(ends - 2, "하되")
    is_subject |= turn_counts > turn_counts[gap_indices.searchsorted(gap_indices)]
    is_last, word_gaps = np.zeros(len(starts), dtype=bool), gap_indices[classes != _JOIN]
    is_last[classes != _JOIN] = word_gaps != shift_left(word_gaps, NOT_FOUND)

    def count(mask: BoolArray) -> IntArray:
        return np.bincount(gap_indices[mask], minlength=len(gaps))

    return {
        "has_break": count(classes == _BREAK) > 0,
        "has_unknown_word": count(classes <= _BREAK) > 0,
        "has_many_unknown_words": count(classes == _UNKNOWN) > _MAX_UNKNOWN_WORDS,
        "has_new_subject": count((classes == _UNKNOWN) & is_subject) > 0,
        "ends_in_unknown_word": count((classes == _UNKNOWN) & is_last) > 0,
    }


def _classify_words(annotated: AnnotatedText, starts: IntArray, ends: IntArray) -> IntArray:
    """Return the class of each word. The lists match too often to sort, so this filters them."""
    classes = np.where(annotated.has_character(ends - 2, "'"), _LINK, _UNKNOWN)  # A possessive.
    has_word = np.zeros(len(annotated.text), dtype=bool)
    has_word[starts] = True
    for key, word_class in _CLASS_BY_LIST.items():
        matches = annotated.matches.get_all_matches(f"measures.words.{key}")
        matches = matches[np.flatnonzero(has_word.take(matches.starts))]
        indices = starts.searchsorted(matches.starts)
        is_match = (matches.ends >= ends[indices]) | (key in ("stems", "breaks"))
        classes[indices[is_match]] = word_class
    return classes
