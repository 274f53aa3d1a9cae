"""Describe each clause of some passages by hashed features, for both training and scoring."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, IntArray, expand_ranges, find_run_starts, shift_right
from nightchart.reports.symptoms.terms import TermMatcher
from nightchart.reports.symptoms.word_keys import ABSENT_KEY, STEM_ROW, compute_word_keys
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.folding import LINE_FEED, decode_code_points
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import OTHER_LETTER, Hashes, Tokens, tokenize_text

Keys = NDArray[np.uint32]

KIND_BITS = 3  # The low bits of a key are its `FeatureKind`.

_MULTIPLIER = np.uint64(0x9FB21C651E98DF25)
_MAX_PAIR_DISTANCE = 5  # In words.
_MAX_PAIR_SPAN = 9  # In terms, of which one word may have several.
_MAX_NEGATION_DISTANCE = 7  # In words.
_MAX_DOUBLE_NEGATION_DISTANCE = 2
_MAX_FRAGMENT_LENGTH = 2  # In words.
_NEGATOR_GROUPS = ("negation", "inability", "denial")
# These bear on every clause of their sentence.
_FRAME_GROUPS = (
    *_NEGATOR_GROUPS, "advice", "diagnosis", "help", "hypothesis", "independence", "measurement",
    "parent", "reflexive", "relative", "reporting", "still", "teacher",
)  # fmt: skip


class FeatureKind(IntEnum):
    WORD, BIGRAM, TERM, TERM_PAIR, FRAME, ASSERTION = range(6)


class ClauseFeatures(NamedTuple):
    """The clauses, and their features in no order. A feature may be repeated."""

    clauses: Spans  # From the first word to the last, in the batch.
    passage_indices: IntArray  # By clause, into the passages that were described.
    word_counts: IntArray  # By clause.
    clause_indices: IntArray  # By feature.
    keys: Keys
    is_negated: BoolArray  # By feature: an odd number of negators governs it.


def compute_features(
    annotated: AnnotatedText, passages: Spans, matcher: TermMatcher
) -> ClauseFeatures:
    """Describe the clauses of `passages`, which must have at least one word."""
    tokens, offsets = _tokenize_passages(annotated, passages)
    word_starts, word_ends = map(offsets.take, tokens.words.bounds)
    terms = matcher.match_terms(tokens)
    term_words = tokens.words.ends.searchsorted(terms.starts, side="right")
    word_passages = passages.ends.searchsorted(word_starts, side="right")

    first_words = find_run_starts(annotated.find_scope_bounds("clause", word_starts)[0])
    gaps = tokens.words.starts.take(first_words[1:]) - tokens.words.ends.take(first_words[1:] - 1)
    is_clause_start = np.zeros(len(word_starts), dtype=bool)
    is_clause_start[first_words] = True
    # A fragment that ends without punctuation belongs to the next clause: "우산을 두고 온다".
    is_clause_start[first_words[1:]] = (gaps > 1) | (np.diff(first_words) > _MAX_FRAGMENT_LENGTH)
    is_clause_start[term_words[terms.has_label("clause_start")]] = True
    first_words, word_clauses = np.flatnonzero(is_clause_start), is_clause_start.cumsum() - 1
    word_counts = np.diff(first_words, append=len(word_starts))
    clause_passages = word_passages.take(first_words)
    is_word_negated = _find_negated_words(tokens, terms, term_words, word_clauses)

    word_keys = compute_word_keys(tokens)
    rows, key_words = np.nonzero(word_keys != ABSENT_KEY)
    stems = word_keys[STEM_ROW]
    bigram_words = np.flatnonzero(word_passages[1:] == word_passages[:-1])
    bigrams = stems.take(bigram_words) * _MULTIPLIER + stems.take(bigram_words + 1)
    pair_words, pairs = _pair_terms(terms, term_words, word_passages)
    frame_clauses, frames = _spread_frames(terms, word_clauses.take(term_words), clause_passages)
    assertions = annotated.assertion_indices.take(word_starts)
    assertion_words = find_run_starts(word_clauses, assertions)
    blocks = [
        (FeatureKind.WORD, key_words, word_keys[rows, key_words]),
        (FeatureKind.BIGRAM, bigram_words + 1, bigrams),
        (FeatureKind.TERM, term_words, terms.labels),
        (FeatureKind.TERM_PAIR, pair_words, pairs),
        (FeatureKind.FRAME, first_words.take(frame_clauses), frames),
        (FeatureKind.ASSERTION, assertion_words, assertions.take(assertion_words)),
    ]
    feature_words = np.concatenate([word_indices for _, word_indices, _ in blocks])
    return ClauseFeatures(
        Spans.from_bounds(
            word_starts.take(first_words), word_ends.take(first_words + word_counts - 1)
        ),
        clause_passages,
        word_counts,
        word_clauses.take(feature_words),
        np.concatenate([build_keys(kind, values) for kind, _, values in blocks]),
        is_word_negated.take(feature_words),
    )


def build_keys(kind: FeatureKind, values: IntArray | Hashes) -> Keys:
    hashes = values.astype(np.uint64, copy=False) * _MULTIPLIER
    keys: Keys = (hashes >> 32 + KIND_BITS).astype(np.uint32) << KIND_BITS | int(kind)
    return keys


def _tokenize_passages(annotated: AnnotatedText, passages: Spans) -> tuple[Tokens, IntArray]:
    """Tokenize `passages` as one text, and return each of its characters' offset in the batch."""
    lengths = passages.lengths + 2
    offsets = expand_ranges(passages.starts - 1, lengths)[0]
    codes = annotated.tokens.codes.take(offsets)
    ends = lengths.cumsum()
    codes[ends - lengths] = codes[ends - 1] = LINE_FEED
    return tokenize_text(decode_code_points(codes)), offsets


def _find_negated_words(
    tokens: Tokens, terms: Spans, term_words: IntArray, word_clauses: IntArray
) -> BoolArray:
    """A negator governs the nearby words of its clause: later in English, and earlier in Korean.

    The Korean adverbs 안 and 못 also govern the next word.
    """
    is_negator = terms.has_label(*_NEGATOR_GROUPS)
    negators, indices = terms[is_negator], term_words[is_negator]
    is_distinct = negators.starts >= shift_right(negators.ends)
    negators, indices = negators[is_distinct], indices[is_distinct]
    is_korean = tokens.character_classes.take(negators.starts) == OTHER_LETTER
    is_adverb = tokens.words.lengths.take(indices) == 1
    clauses = word_clauses.take(indices)
    starts = np.where(is_korean, indices - _MAX_NEGATION_DISTANCE, indices + 1)
    ends = indices + np.where(is_korean, 2 * is_adverb, _MAX_NEGATION_DISTANCE + 1)
    ends += is_korean & ~is_adverb & (negators.starts > tokens.words.starts.take(indices))
    starts = np.maximum(starts, word_clauses.searchsorted(clauses))
    ends = np.minimum(ends, word_clauses.searchsorted(clauses, side="right"))
    # Only adjacent negators cancel, as in "no difficulty". A distant one ends the other's scope.
    is_distant = np.diff(indices) > _MAX_DOUBLE_NEGATION_DISTANCE
    np.maximum(starts[1:], indices[:-1] + 1, out=starts[1:], where=is_distant)
    np.minimum(ends[:-1], indices[1:], out=ends[:-1], where=is_distant)
    toggle_counts = np.bincount(np.append(starts, ends), minlength=len(word_clauses) + 1)
    is_negated: BoolArray = toggle_counts[:-1].cumsum() & 1 == 1
    return is_negated


def _pair_terms(
    terms: Spans, term_words: IntArray, word_passages: IntArray
) -> tuple[IntArray, IntArray]:
    """Return each unordered pair of nearby groups, once at each of its two words."""
    # Words of different passages are too far apart.
    positions = term_words + word_passages.take(term_words) * _MAX_PAIR_DISTANCE
    end_indices = positions.searchsorted(positions + _MAX_PAIR_DISTANCE, side="right")
    first_indices = terms.starts.searchsorted(terms.starts, side="right")
    second, first = expand_ranges(
        first_indices, np.minimum(end_indices - first_indices, _MAX_PAIR_SPAN)
    )
    groups = terms.labels.take(first), terms.labels.take(second)
    pairs = np.minimum(*groups) * len(terms.label_names) + np.maximum(*groups)
    return term_words.take(np.append(first, second)), np.tile(pairs, 2)


def _spread_frames(
    terms: Spans, term_clauses: IntArray, clause_passages: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the other clauses of each framing term's passage, with its group and their side."""
    is_frame = terms.has_label(*_FRAME_GROUPS)
    groups, clauses = terms.labels[is_frame], term_clauses[is_frame]
    passages = clause_passages.take(clauses)
    first_clauses = clause_passages.searchsorted(passages)
    others, indices = expand_ranges(
        first_clauses, clause_passages.searchsorted(passages, side="right") - first_clauses
    )
    distances = others - clauses.take(indices)
    return others[distances != 0], (groups.take(indices) * 2 + (distances > 0))[distances != 0]
