"""Describe each mention of a diagnosis by hashes of the tokens around it and of its rule."""

import zlib
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nightchart.arrays import BoolArray, IntArray, expand_ranges, iter_rows, shift_right
from nightchart.hash_index import HashIndex
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import load_rule_sets
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import DIGIT, PUNCTUATION, Hashes

_WINDOW_TOKEN_COUNT = 12  # On each side of the phrase.
_STEM_LENGTH, _KOREAN_STEM_LENGTH, _KOREAN_PREFIX_LENGTH = 5, 2, 4
_DISTANCE_BINS = np.array([0, 1, 2, 2] + [3] * _WINDOW_TOKEN_COUNT, dtype=np.uint64)
_MULTIPLIER = np.uint64(0x9FB21C651E98DF25)
_START_STEM, _END_STEM, _NUMBER_STEM = np.arange(1, 4, dtype=np.uint64)


class _Kind(IntEnum):
    NAME, WORD, DISTANCE, BIGRAM, FIRST_SYLLABLE, SUFFIX = range(6)


class MentionFeatures(NamedTuple):
    """Features in no order. One may be repeated."""

    mention_indices: IntArray
    keys: Hashes
    is_decision: BoolArray  # The feature is the rule that decided the mention, or its outcome.

    def build_matrix(self, key_index: HashIndex[np.uint64], mention_count: int) -> csr_array:
        """Return whether each mention has each key of `key_index`."""
        hits, columns = key_index.find_hashes(self.keys)
        return csr_array(
            (np.ones(len(hits), dtype=bool), (self.mention_indices.take(hits), columns)),
            shape=(mention_count, len(key_index)),
        )


def compute_features(annotated: AnnotatedText, statuses: Spans, phrases: Spans) -> MentionFeatures:
    """Describe each mention. `statuses` is labeled by the rules."""
    mention_indices, text = np.arange(len(statuses)), annotated.text
    names_diagnosis = [
        "diagnos" in text[start:end] or "criteria" in text[start:end]
        for start, end in iter_rows(*phrases.bounds)
    ]
    bias_key, diagnosis_key = _hash_names(["bias", "names diagnosis"])
    blocks = [
        (mention_indices, _hash_names(list_rule_ids(), "rule ").take(statuses.labels)),
        (mention_indices, _hash_names(statuses.label_names, "outcome ").take(statuses.labels)),
        (mention_indices, np.full(len(statuses), bias_key)),
        (mention_indices.compress(names_diagnosis), np.full(sum(names_diagnosis), diagnosis_key)),
        *_describe_side(annotated, statuses, phrases, is_after=False),
        *_describe_side(annotated, statuses, phrases, is_after=True),
    ]
    indices, keys = map(np.concatenate, zip(*blocks, strict=True))
    return MentionFeatures(indices, keys, np.arange(len(keys)) < 2 * len(statuses))


@cache
def list_rule_ids() -> list[str]:
    return [*(rule.id for rule in load_rule_sets()["diagnosis_status"].rules), "default"]


def _describe_side(
    annotated: AnnotatedText, statuses: Spans, phrases: Spans, *, is_after: bool
) -> list[tuple[IntArray, Hashes]]:
    """Return blocks of mention indices and keys, for the tokens on one side of each phrase."""
    tokens, hash_spans = annotated.tokens.spans, annotated.tokens.compute_hashes
    passage_starts, passage_ends = annotated.find_scope_bounds("passage", statuses.starts)
    if is_after:
        nearest_indices = tokens.ends.searchsorted(phrases.ends, side="right")
        counts = tokens.starts.searchsorted(passage_ends) - nearest_indices
    else:
        nearest_indices = tokens.starts.searchsorted(phrases.starts) - 1
        counts = nearest_indices + 1 - tokens.ends.searchsorted(passage_starts, side="right")
    # Each window has one more element, which marks its end.
    counts = counts.clip(0, _WINDOW_TOKEN_COUNT)
    distances, mentions = expand_ranges(np.zeros_like(counts), counts + 1)
    is_end = distances == counts.take(mentions)
    token_indices = nearest_indices.take(mentions) + (distances if is_after else -distances)
    window = tokens[token_indices.clip(0, len(tokens) - 1)]
    starts, ends = window.bounds
    # A Korean phrase may begin or end inside a word.
    if is_after:
        clause_ends = annotated.find_scope_bounds("clause", phrases.ends - 1)[1]
        is_outside_clause = starts >= clause_ends.take(mentions)
        starts = np.maximum(starts, phrases.ends.take(mentions))
    else:
        clause_starts = annotated.find_scope_bounds("clause", phrases.starts)[0]
        is_outside_clause = starts < clause_starts.take(mentions)
        ends = np.minimum(ends, phrases.starts.take(mentions))

    first_codes = annotated.tokens.codes.take(starts)
    is_korean = (first_codes >= ord("가")) & ~is_end
    stem_ends = np.minimum(ends, starts + np.where(is_korean, _KOREAN_STEM_LENGTH, _STEM_LENGTH))
    stems = np.where(window.labels == PUNCTUATION, first_codes, hash_spans(starts, stem_ends))
    stems[window.labels == DIGIT] = _NUMBER_STEM
    stems[is_end] = _END_STEM
    previous_stems = np.where(distances == 0, _START_STEM, shift_right(stems))
    side = np.uint64(is_after)
    positions = side + np.uint64(2) * (is_outside_clause & ~is_end)
    blocks = [
        (mentions, _build_keys(_Kind.WORD, positions, stems)),
        (mentions, _build_keys(_Kind.DISTANCE, side + 2 * _DISTANCE_BINS.take(distances), stems)),
        (mentions, _build_keys(_Kind.BIGRAM, side, previous_stems * _MULTIPLIER + stems)),
    ]
    word_ends = np.where(is_korean, np.minimum(ends, starts + _KOREAN_PREFIX_LENGTH), ends)
    for kind, mask, part_starts, part_ends in [
        (_Kind.WORD, (word_ends > stem_ends) & ~is_end, starts, word_ends),
        (_Kind.FIRST_SYLLABLE, is_korean, starts, starts + 1),
        (_Kind.SUFFIX, is_korean, np.maximum(starts, ends - 2), ends),
    ]:
        indices = mask.nonzero()[0]
        hashes = hash_spans(part_starts.take(indices), part_ends.take(indices))
        blocks.append((mentions.take(indices), _build_keys(kind, positions.take(indices), hashes)))
    return blocks


def _build_keys(kind: _Kind, variants: Hashes | np.uint64, values: Hashes) -> Hashes:
    """Return a key for each of `values`, which differs by `kind` and by variant, from 0 to 7."""
    keys: Hashes = (values * _MULTIPLIER + (variants + np.uint64(8 * kind))) * _MULTIPLIER
    return keys


def _hash_names(names: Iterable[str], prefix: str = "") -> Hashes:
    checksums = np.array([zlib.crc32(f"{prefix}{name}".encode()) for name in names], np.uint64)
    return _build_keys(_Kind.NAME, np.uint64(0), checksums)
