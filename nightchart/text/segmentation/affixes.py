"""Test many offsets of a batch against a word list at once, before the batch is tokenized."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, IntArray
from nightchart.text import lexicon
from nightchart.text.folding import LINE_FEED, SPACE, Codes, encode_code_points, fold_texts


class AffixMatcher:
    """Matches strings that start at an offset, or with `is_suffix` end there.

    A space in an affix also matches a line feed, and with `letters_only` any non-letter.
    """

    def __init__(
        self, affixes: Iterable[str], *, is_suffix: bool = False, letters_only: bool = False
    ) -> None:
        self._letters_only = letters_only
        direction = -1 if is_suffix else 1
        affixes = list(affixes)
        width = max(map(len, affixes))
        codes = encode_code_points("".join(affix[::direction].ljust(width) for affix in affixes))
        padded_keys = self._to_strings(codes.reshape(-1, width)).tolist()
        # No key is a prefix of another, so only a string's predecessor in sort order can match it.
        keys: list[str] = []
        for key in sorted(k[: len(a)] for k, a in zip(padded_keys, affixes, strict=True)):
            if not keys or not key.startswith(keys[-1]):
                keys.append(key)
        self._keys = np.array(keys, dtype=f"<U{width}")
        self._steps = np.arange(width) * direction - is_suffix

    def match_offsets(self, codes: Codes, offsets: IntArray, mask: BoolArray) -> BoolArray:
        """Return `mask`, cleared for each of `offsets` at which no affix matches."""
        is_match = mask.copy()
        if len(offsets := offsets[mask]):
            strings = self._to_strings(codes.take(offsets[:, None] + self._steps, mode="clip"))
            keys = self._keys.take(self._keys.searchsorted(strings, side="right") - 1)
            is_match[mask] = np.strings.startswith(strings, keys)
        return is_match

    def _to_strings(self, rows: Codes) -> NDArray[np.str_]:
        np.putmask(rows, ~is_letter(rows) if self._letters_only else rows == LINE_FEED, SPACE)
        return rows.view(f"<U{rows.shape[1]}").ravel()


def is_letter(codes: Codes) -> BoolArray:
    """Return whether each of the folded `codes` is an ASCII letter or a Hangul syllable."""
    # The subtractions are unsigned, so a code below the range wraps around.
    return (codes - ord("a") < 26) | (codes - ord("가") <= ord("힣") - ord("가"))


@cache
def load_sentence_words() -> dict[str, list[str]]:
    """Return the lists of `lexicon/sentences.toml`, with each entry folded as a text is."""
    return {
        name: [word for entry in fold_texts(entries).text.split("\n") if (word := entry.strip())]
        for name, entries in lexicon.load("sentences").items()
    }


@cache
def load_word_matcher(words_key: str, affixes_key: str = "", *, is_suffix: bool) -> AffixMatcher:
    """Build the matcher of a list of whole words and a list of affixes in `sentences.toml`."""
    lists = load_sentence_words()
    words = [f" {word}" if is_suffix else f"{word} " for word in lists.get(words_key, [])]
    return AffixMatcher([*words, *lists.get(affixes_key, [])], is_suffix=is_suffix)
