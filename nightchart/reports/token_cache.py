"""Cache each distinct word's morpheme ids, so that the word is analyzed only once.

The cache consists of arrays keyed by a 64-bit fingerprint, because creating a Python string for
every word and looking it up in a large dict costs more than all the rest of scoring. The
probability that a new word collides with a full cache is about one in 10^13.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray, expand_ranges
from nightchart.hash_index import HashIndex
from nightchart.reports.korean import KoreanAnalyzer
from nightchart.reports.morphemes import END_OF_WORD, analyze_script_runs, split_script_runs
from nightchart.text.tokenizer import Tokens

# A full cache takes under 100 MB, and is then cleared.
MAX_CACHED_WORDS = 500_000
MAX_CACHED_CHARACTERS = 4_000_000

END_OF_WORD_ID = -1
MorphemeEncoder = Callable[[list[str]], Iterator[int]]
"""Maps morphemes to non-negative ids, and END_OF_WORD to END_OF_WORD_ID."""

_UNCACHED = -1
_PACKED_END_OF_WORD = END_OF_WORD_ID.to_bytes(4, signed=True)


class TokenCache:
    _keys: NDArray[np.uint64]  # Sorted.
    _key_index: HashIndex[np.uint64]
    _spans: IntArray  # Per key: start in `_morpheme_ids` (high 32 bits) and id count (low 32).
    _morpheme_ids: IntArray
    _packed_ids_by_run: dict[str, bytes]  # Many forms of a word reduce to the same run.
    _character_count: int

    def __init__(self, korean_analyzer: KoreanAnalyzer, encode_morphemes: MorphemeEncoder) -> None:
        self._korean_analyzer = korean_analyzer
        self.encode_morphemes = encode_morphemes
        self._clear_entries()

    def encode_words(self, tokens: Tokens) -> tuple[IntArray, IntArray]:
        """Return the morpheme ids of the words of `tokens`, and the word index of each id."""
        if len(self._keys) > MAX_CACHED_WORDS or self._character_count > MAX_CACHED_CHARACTERS:
            self._clear_entries()
        fingerprints = tokens.compute_hashes(tokens.words.starts, tokens.words.ends)
        spans = np.full(len(fingerprints), _UNCACHED)
        hits, key_indices = self._key_index.find_hashes(fingerprints)
        spans[hits] = self._spans.take(key_indices)
        if len(hits) < len(spans):
            misses = np.flatnonzero(spans == _UNCACHED)
            keys, first_indices, groups = np.unique(
                fingerprints.take(misses), return_index=True, return_inverse=True
            )
            new_spans = self._add_words(tokens.join_words(misses.take(first_indices), END_OF_WORD))
            spans[misses] = new_spans.take(groups)
            insertion_indices = self._keys.searchsorted(keys)
            self._keys = np.insert(self._keys, insertion_indices, keys)
            self._spans = np.insert(self._spans, insertion_indices, new_spans)
            self._key_index = HashIndex(self._keys)
        indices, word_indices = expand_ranges(spans >> 32, spans & 0xFFFF_FFFF)
        return self._morpheme_ids.take(indices), word_indices

    def _add_words(self, joined_words: str) -> IntArray:
        """Analyze and cache `joined_words`, and return each word's packed span."""
        runs = split_script_runs(joined_words)
        self._add_runs(sorted(set(runs).difference(self._packed_ids_by_run)))
        ids = np.frombuffer(b"".join(map(self._packed_ids_by_run.__getitem__, runs)), "<i4")
        ends = np.flatnonzero(ids == END_OF_WORD_ID)
        lengths = np.diff(ends, prepend=-1) - 1
        starts = len(self._morpheme_ids) + np.cumsum(lengths) - lengths
        self._morpheme_ids = np.concatenate([self._morpheme_ids, ids[ids != END_OF_WORD_ID]])
        self._character_count += len(joined_words)
        return starts << 32 | lengths

    def _add_runs(self, runs: list[str]) -> None:
        morphemes = f" {END_OF_WORD} ".join(
            analyze_script_runs(runs, self._korean_analyzer)
        ).split()
        packed_ids = np.fromiter(self.encode_morphemes(morphemes), "<i4", len(morphemes)).tobytes()
        # No id ends in a byte of the separator, so a match never starts inside an id.
        self._packed_ids_by_run.update(
            zip(runs, packed_ids.split(_PACKED_END_OF_WORD), strict=bool(runs))
        )

    def _clear_entries(self) -> None:
        self._keys = np.empty(0, dtype=np.uint64)
        self._key_index = HashIndex(self._keys)
        self._spans = np.empty(0, dtype=np.int64)
        self._morpheme_ids = np.empty(0, dtype=np.int32)
        self._packed_ids_by_run = {END_OF_WORD: _PACKED_END_OF_WORD}
        self._character_count = 0
