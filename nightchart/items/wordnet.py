"""The paper's word similarity, identical to NLTK's but read from an index built at fetch time."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from nightchart.assets.paths import build_damaged_asset_error

LEXICON_FILE = "lexicon.msgpack"
ANCESTORS_FILE = "ancestors.npz"
PARTS_OF_SPEECH = "nvar"

_MAX_PATH_LENGTH = 9  # A longer path scores below 0.1, where the paper uses Indel similarity.
_UNREACHABLE_DISTANCE = 100  # The sum of two such distances still fits in a uint8.
# NLTK connects two synsets through a simulated root unless both are nouns. Each word therefore has
# two root distances, and one word's nearest sense pairs with the other's nearest non-noun sense.
_ROOT_OF_ANY, _ROOT_OF_NON_NOUN = -1, -2


class WordNetLexicon(msgspec.Struct):
    """WordNet's lemmas and inflection rules by part of speech, and NLTK's stop words.

    The field names are the keys of the stored `lexicon.msgpack`.
    """

    senses: dict[str, dict[str, tuple[int, ...]]]
    exceptions: dict[str, dict[str, tuple[str, ...]]]
    endings: dict[str, list[tuple[str, str]]]
    stop_words: frozenset[str]
    foreign_stop_words: frozenset[str]

    def get_base_forms(self, word: str, part_of_speech: str) -> list[str]:
        """Return the WordNet entries of which `word` may be an inflection (WordNet's morphy)."""
        forms = self.exceptions[part_of_speech].get(word) or [
            word.removesuffix(suffix) + replacement
            for suffix, replacement in self.endings[part_of_speech]
            if word.endswith(suffix)
        ]
        return [form for form in (word, *forms) if form in self.senses[part_of_speech]]

    def lemmatize(self, word: str, part_of_speech: str) -> str:
        return min(self.get_base_forms(word, part_of_speech), key=len, default=word)

    def has_word(self, word: str) -> bool:
        return any(self.get_base_forms(word, part_of_speech) for part_of_speech in PARTS_OF_SPEECH)


class WordNet:
    def __init__(self, directory: Path) -> None:
        try:
            self.lexicon = msgspec.msgpack.decode(
                (directory / LEXICON_FILE).read_bytes(), type=WordNetLexicon
            )
            with np.load(directory / ANCESTORS_FILE) as index:
                self._starts, self._ancestors = index["starts"], index["ancestors"]
                self._distances = index["steps"]
        except OSError, ValueError, EOFError, BadZipFile:
            raise build_damaged_asset_error(directory) from None
        self._get_ancestor_distances = lru_cache(maxsize=20_000)(self._compute_ancestor_distances)

    def compute_similarities(
        self, rows: Sequence[str], columns: Sequence[str]
    ) -> NDArray[np.float64]:
        """Return each word pair's maximum path similarity, or Indel similarity if below 0.1."""
        column_distances = defaultdict[int, NDArray[np.uint8]](
            lambda: np.full(len(columns), _UNREACHABLE_DISTANCE, np.uint8)
        )
        for index, word in enumerate(columns):
            for ancestor, distance in self._get_ancestor_distances(word).items():
                column_distances[ancestor][index] = distance
        column_distances[_ROOT_OF_ANY], column_distances[_ROOT_OF_NON_NOUN] = (
            column_distances[_ROOT_OF_NON_NOUN],
            column_distances[_ROOT_OF_ANY],
        )

        distances = np.full((len(rows), len(columns)), _UNREACHABLE_DISTANCE, np.uint8)
        for row_distances, word in zip(distances, rows, strict=True):
            for ancestor, distance in self._get_ancestor_distances(word).items():
                if ancestor in column_distances:
                    np.minimum(
                        row_distances, column_distances[ancestor] + distance, out=row_distances
                    )
        indel_similarities = cdist(
            rows, columns, scorer=Indel.normalized_similarity, dtype=np.float64
        )
        return np.where(distances <= _MAX_PATH_LENGTH, 1 / (distances + 1.0), indel_similarities)

    def _compute_ancestor_distances(self, word: str) -> dict[int, int]:
        """Return the minimum distance from any sense of `word` to itself and to each hypernym."""
        min_distances: dict[int, int] = {}
        for part_of_speech in PARTS_OF_SPEECH:
            for form in self.lexicon.get_base_forms(word, part_of_speech):
                for sense in self.lexicon.senses[part_of_speech][form]:
                    span = slice(self._starts[sense], self._starts[sense + 1])
                    distances = self._distances[span].tolist()
                    path = dict(zip(self._ancestors[span].tolist(), distances, strict=True))
                    path[_ROOT_OF_ANY] = max(distances) + 1
                    if part_of_speech != "n":
                        path[_ROOT_OF_NON_NOUN] = path[_ROOT_OF_ANY]
                    for ancestor, distance in path.items():
                        if distance < min_distances.get(ancestor, _MAX_PATH_LENGTH + 1):
                            min_distances[ancestor] = distance
        return min_distances
