"""Hash the stem, prefixes and suffixes of each word."""

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import OTHER_LETTER, Hashes, Tokens

ABSENT_KEY = 0  # In place of an affix that a word is too short to have.
STEM_ROW = 0

_ROW_COUNT = 7
_MIN_STEM_LENGTH = 3
_FIRST_SYLLABLE, _SYLLABLES_PER_INITIAL = ord("가"), 588
_SALT = np.uint64(0xD6E8FEB86659FD93)


def compute_word_keys(tokens: Tokens) -> Hashes:
    """Return a matrix of keys with one column for each word. `STEM_ROW` has no `ABSENT_KEY`."""
    words = tokens.words
    keys = np.full((_ROW_COUNT, len(words)), ABSENT_KEY, dtype=np.uint64)
    is_korean = tokens.character_classes.take(words.starts) == OTHER_LETTER
    for mask, compute_keys in [(is_korean, _hash_korean_words), (~is_korean, _hash_english_words)]:
        if len(indices := np.flatnonzero(mask)):
            for row, row_keys in enumerate(compute_keys(tokens, words[indices])):
                keys[row, indices] = row_keys
    return keys


def _hash_korean_words(tokens: Tokens, words: Spans) -> list[Hashes]:
    """Conjugation changes a stem's last syllable but not its initial consonant: 마치고, 마쳤다."""
    (starts, ends), lengths = words.bounds, words.lengths
    prefixes = [_hash_prefixes(tokens, words, length) for length in (1, 2, 3)]
    keys = [np.where(lengths > 1, prefixes[1], ~prefixes[0] * _SALT), prefixes[0], prefixes[2]]
    for length in (1, 2):
        codes = tokens.codes.take(np.minimum(starts + length, ends))
        initials = (codes - _FIRST_SYLLABLE) // _SYLLABLES_PER_INITIAL + 1
        keys.append((prefixes[length - 1] + initials) * _SALT * (lengths > length))
    return keys + [_hash_suffixes(tokens, words, length) for length in (1, 2)]


def _hash_english_words(tokens: Tokens, words: Spans) -> list[Hashes]:
    return [
        tokens.compute_hashes(words.starts, _find_stem_ends(tokens, words)) * _SALT,
        _hash_prefixes(tokens, words, 5),
        tokens.compute_hashes(*words.bounds) * _SALT + np.uint64(1),
    ]


def _hash_prefixes(tokens: Tokens, words: Spans, length: int) -> Hashes:
    ends = np.minimum(words.ends, words.starts + length)
    return tokens.compute_hashes(words.starts, ends) * (words.lengths >= length)


def _hash_suffixes(tokens: Tokens, words: Spans, length: int) -> Hashes:
    starts = np.maximum(words.starts, words.ends - length)
    return ~tokens.compute_hashes(starts, words.ends) * (words.lengths > length)


def _find_stem_ends(tokens: Tokens, words: Spans) -> IntArray:
    """Return each word's end without a regular inflection or a final "e"."""

    def has_suffix(ends: IntArray, suffix: str) -> BoolArray:
        is_match = ends - len(suffix) >= words.starts + _MIN_STEM_LENGTH
        for distance, letter in enumerate(reversed(suffix), 1):
            is_match &= tokens.codes.take(ends - distance) == ord(letter)
        return is_match

    ends = words.ends - 2 * has_suffix(words.ends, "'s")
    ends -= has_suffix(ends, "s") & (tokens.codes.take(ends - 2) != ord("s"))
    suffix_lengths = 3 * has_suffix(ends, "ing") + 2 * has_suffix(ends, "ed")
    ends -= suffix_lengths + has_suffix(ends, "e")
    last_codes = tokens.codes.take(ends - 1)
    is_doubled = (suffix_lengths > 0) & (last_codes == tokens.codes.take(ends - 2))
    is_doubled &= (last_codes != ord("l")) & (last_codes != ord("s"))
    stem_ends: IntArray = ends - (is_doubled & (ends - words.starts > _MIN_STEM_LENGTH))
    return stem_ends
