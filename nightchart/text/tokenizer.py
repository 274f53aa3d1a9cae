"""Split a normalized text into words, numbers and punctuation, and hash any of its substrings."""

import sys
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray, expand_ranges
from nightchart.text.folding import Codes, decode_code_points, encode_code_points
from nightchart.text.spans import Spans

Hashes = NDArray[np.uint64]

UNCLASSIFIED, SPACE, PUNCTUATION, DIGIT, LATIN_LETTER, OTHER_LETTER = range(6)
TOKEN_KINDS = ("", "", "punctuation", "number", "word")  # Indexed by character class.

_END_OF_LATIN = 0x250
_HASH_BASE = 0x9E3779B97F4A7C15  # Odd, so it has an inverse modulo 2^64.
# Filled lazily, since classifying all of Unicode would take most of a second.
_CLASS_BY_CODE_POINT = np.zeros(sys.maxunicode + 1, dtype=np.uint8)


@dataclass(frozen=True)
class Tokens:
    """The tokens of a text. Tabs and line feeds are punctuation.

    A word is a run of letters, as in the reports paper, and may contain an apostrophe. A number is
    a run of digits, and may contain full stops.
    """

    codes: Codes
    character_classes: NDArray[np.uint8]  # A hyphen between letters or digits counts as a space.
    spans: Spans  # Labeled with `TOKEN_KINDS`.
    words: Spans
    _hash_prefix_sums: Hashes

    def compute_hashes(self, starts: IntArray, ends: IntArray) -> Hashes:
        """Return the Karp-Rabin hash of each substring, in which a hyphen equals a space."""
        # Start one character early, so that the first character also affects the high bits.
        preceding_offsets = starts - 1
        hashes = self._hash_prefix_sums.take(ends - 1)
        hashes -= self._hash_prefix_sums.take(preceding_offsets)
        hashes *= _compute_powers(len(self.codes).bit_length())[1].take(preceding_offsets)
        return hashes

    def join_words(self, word_indices: IntArray, separator: str) -> str:
        """Return the words at `word_indices`, each followed by `separator`."""
        starts = self.words.starts[word_indices]
        lengths = self.words.ends[word_indices] - starts + 1
        codes = self.codes[expand_ranges(starts, lengths)[0]]
        codes[np.cumsum(lengths) - 1] = ord(separator)
        return decode_code_points(codes)


def tokenize_text(text: str) -> Tokens:
    """Tokenize `text`, which must begin and end with a space or a line feed."""
    codes = encode_code_points(text)
    character_classes = _classify_characters(codes)
    kinds = np.minimum(character_classes, LATIN_LETTER)
    symbol_offsets = np.flatnonzero(kinds[1:-1] == PUNCTUATION) + 1
    symbols = codes[symbol_offsets]
    previous_kinds, next_kinds = kinds[symbol_offsets - 1], kinds[symbol_offsets + 1]
    for symbol, kind in [("'", LATIN_LETTER), (".", DIGIT)]:
        is_inner = (symbols == ord(symbol)) & (previous_kinds == kind) & (next_kinds == kind)
        kinds[symbol_offsets[is_inner]] = kind
    starts, ends = find_runs(kinds, kinds == PUNCTUATION)
    spans = Spans(starts, ends, kinds.take(starts), TOKEN_KINDS)

    is_inner = (symbols == ord("-")) & (previous_kinds >= DIGIT) & (next_kinds >= DIGIT)
    character_classes[symbol_offsets[is_inner]] = SPACE
    prefix_sums = codes.astype(np.uint64)
    prefix_sums[symbol_offsets[is_inner]] = ord(" ")
    prefix_sums *= _compute_powers(len(codes).bit_length())[0][: len(codes)]
    np.cumsum(prefix_sums, out=prefix_sums)
    words = spans[np.flatnonzero(spans.labels == LATIN_LETTER)]
    return Tokens(codes, character_classes, spans, words, prefix_sums)


def find_runs(
    classes: NDArray[np.uint8], is_single: NDArray[np.bool_]
) -> tuple[IntArray, IntArray]:
    """Return the starts and ends of the runs of one class, without spaces and the text's ends.

    A character for which `is_single` is true is a run of its own.
    """
    is_boundary = classes[1:] != classes[:-1]
    is_boundary |= is_single[1:]
    boundaries = np.flatnonzero(is_boundary) + 1
    run_indices = np.flatnonzero(classes.take(boundaries[:-1]) != SPACE)
    return boundaries.take(run_indices), boundaries[1:].take(run_indices)


def _classify_characters(codes: Codes) -> NDArray[np.uint8]:
    character_classes = _CLASS_BY_CODE_POINT.take(codes)
    if character_classes.min() == UNCLASSIFIED:
        unclassified_indices = np.flatnonzero(character_classes == UNCLASSIFIED)
        for code in set(codes[unclassified_indices].tolist()):
            _CLASS_BY_CODE_POINT[code] = _classify_character(chr(code))
        character_classes[unclassified_indices] = _CLASS_BY_CODE_POINT[codes[unclassified_indices]]
    return character_classes


def _classify_character(character: str) -> int:
    if unicodedata.category(character)[0] == "L":
        return LATIN_LETTER if ord(character) < _END_OF_LATIN else OTHER_LETTER
    return SPACE if character == " " else DIGIT if "0" <= character <= "9" else PUNCTUATION


@cache
def _compute_powers(length_bits: int) -> Hashes:
    """Return the first 2 ** `length_bits` powers of the hash base, and of its inverse."""
    bases = np.array([[_HASH_BASE], [pow(_HASH_BASE, -1, 2**64)]], dtype=np.uint64)
    return np.cumprod(np.broadcast_to(bases, (2, 1 << length_bits)), axis=1, dtype=np.uint64)
