"""Lexical, syntactic and semantic similarity between items, each of which is encoded once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from nightchart.arrays import FloatArray
from nightchart.assets.paths import PARSER_ASSET, WORDNET_ASSET, locate_asset
from nightchart.items import alignment
from nightchart.items.encoder import Embedding, SentenceEncoder, normalize_vectors
from nightchart.items.parser import DependencyParse, DependencyParser
from nightchart.items.preprocessing import (
    Language,
    detect_language,
    is_korean,
)
from nightchart.items.training_data import load_criteria
from nightchart.items.wordnet import WordNet
from nightchart.progress import ProgressCallback, ignore_progress

LAYER_NAMES = ("lexical", "syntactic", "semantic")
SEMANTIC_INDEX = LAYER_NAMES.index("semantic")

_BLOCK_SIZE = 128  # The number of items aligned at a time, which bounds memory use.
_TRANSLATIONS = {"Sleep": "수면", "School": "학교", "Friend": "친구", "Food": "음식", "Money": "돈"}


@dataclass(frozen=True, eq=False)
class EncodedItem:
    """An item's text with the embedding and parse that similarity and classification need."""

    text: str
    language: Language
    is_within_max_length: bool  # False if the encoder truncated the text.
    embedding: Embedding
    parse: DependencyParse | None  # None unless the text is English and untruncated.


def compute_cosines(rows: Sequence[EncodedItem], columns: Sequence[EncodedItem]) -> FloatArray:
    left, right = (
        normalize_vectors([item.embedding.sentence for item in side]) for side in (rows, columns)
    )
    products: FloatArray = left @ right.T
    return products.clip(-1, 1)


class SimilarityLayers:
    """The three similarity layers. Assets are loaded from disk on demand, and never downloaded.

    Korean items need only the encoder. `criterion_embeddings` has precomputed embeddings by
    criterion text, which avoids encoding those criteria.
    """

    def __init__(
        self, encoder: SentenceEncoder, criterion_embeddings: Mapping[str, Embedding] | None = None
    ) -> None:
        self.encoder = encoder
        self._criterion_embeddings = dict(criterion_embeddings or {})

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet(locate_asset(WORDNET_ASSET))

    @cached_property
    def parser(self) -> DependencyParser:
        return DependencyParser(locate_asset(PARSER_ASSET), self.wordnet.lexicon)

    @cached_property
    def criteria(self) -> list[EncodedItem]:
        unparsed_criteria = self._unparsed_criteria
        parses = self.parser.parse([criterion.text for criterion in unparsed_criteria])
        return [
            replace(criterion, parse=parse)
            for criterion, parse in zip(unparsed_criteria, parses, strict=True)
        ]

    def get_criteria(self, encoded_items: Sequence[EncodedItem]) -> list[EncodedItem]:
        """Return the encoded criteria, with parses only if one of `encoded_items` has a parse."""
        return (
            self.criteria if any(item.parse for item in encoded_items) else self._unparsed_criteria
        )

    @cached_property
    def _unparsed_criteria(self) -> list[EncodedItem]:
        texts = [criterion.text for criterion in load_criteria()]
        uncached_texts = [text for text in texts if text not in self._criterion_embeddings]
        self._criterion_embeddings.update(
            zip(uncached_texts, self.encoder.encode(uncached_texts), strict=True)
        )
        return [
            EncodedItem(
                text,
                "en",
                self.encoder.is_within_max_length(text),
                self._criterion_embeddings[text],
                None,
            )
            for text in texts
        ]

    def supports_language(self, language: Language) -> bool:
        return language == "en" or (language == "ko" and self._supports_korean)

    def get_exclusion_reason(self, text: str) -> str | None:
        """Return the reason code if similarity scores for `text` would be invalid, or else None."""
        if not self.encoder.is_within_max_length(text):
            return "too_long"
        return "other_language" if is_korean(text) and not self._supports_korean else None

    @cached_property
    def _supports_korean(self) -> bool:
        """Whether each Korean probe word is nearest to its English translation.

        Every encoder returns a vector for Korean text, so support has to be tested.
        """
        embeddings = self.encoder.encode([*_TRANSLATIONS, *_TRANSLATIONS.values()])
        english, korean = np.split(
            normalize_vectors([embedding.sentence for embedding in embeddings]), 2
        )
        return np.array_equal((korean @ english.T).argmax(axis=1), range(len(korean)))

    def encode_items(
        self, texts: Sequence[str], progress: ProgressCallback = ignore_progress
    ) -> list[EncodedItem]:
        """Encode and parse `texts`, which must have passed `validate_item_text`."""
        distinct_texts = list(dict.fromkeys(texts))
        languages = {text: self._detect_language(text) for text in distinct_texts}
        is_within_max_length = {
            text: self.encoder.is_within_max_length(text) for text in distinct_texts
        }
        english_texts = [
            text
            for text in distinct_texts
            if languages[text] == "en" and is_within_max_length[text]
        ]
        parses = (
            dict(zip(english_texts, self.parser.parse(english_texts), strict=True))
            if english_texts
            else {}
        )
        embeddings = dict(
            zip(distinct_texts, self.encoder.encode(distinct_texts, progress), strict=True)
        )
        return [
            EncodedItem(
                text,
                languages[text],
                is_within_max_length[text],
                embeddings[text],
                parses.get(text),
            )
            for text in texts
        ]

    def _detect_language(self, text: str) -> Language:
        return "ko" if is_korean(text) else detect_language(text, self.wordnet.lexicon)

    def score_matrix(
        self,
        rows: Sequence[EncodedItem],
        columns: Sequence[EncodedItem],
        upper_triangle_only: bool = False,
    ) -> FloatArray:
        """Return scores indexed by [row, column, layer], with NaN where a layer does not apply.

        With `upper_triangle_only`, only the scores above the diagonal are guaranteed to be set.
        """
        scores = np.full((len(rows), len(columns), len(LAYER_NAMES)), np.nan)
        scores[..., SEMANTIC_INDEX] = compute_cosines(rows, columns)
        for left, right in product(_split_parsed_blocks(rows), _split_parsed_blocks(columns)):
            if upper_triangle_only and min(left) > max(right):
                continue
            for layer, scorer in enumerate([alignment.score_lexical, alignment.score_syntactic]):
                block = scorer([*left.values()], [*right.values()], self.wordnet)
                scores[..., layer][np.ix_([*left], [*right])] = block
        return scores

    def score_pairs(self, encoded_items: Sequence[EncodedItem]) -> FloatArray:
        """Return scores indexed by [pair, layer], with pairs in `itertools.combinations` order."""
        if len(encoded_items) < 2:
            return np.empty((0, len(LAYER_NAMES)))
        return self.score_matrix(encoded_items, encoded_items, upper_triangle_only=True)[
            np.triu_indices(len(encoded_items), 1)
        ]


def _split_parsed_blocks(encoded_items: Sequence[EncodedItem]) -> list[dict[int, DependencyParse]]:
    indexed_parses = [(index, item.parse) for index, item in enumerate(encoded_items) if item.parse]
    return [
        dict(indexed_parses[start : start + _BLOCK_SIZE])
        for start in range(0, len(indexed_parses), _BLOCK_SIZE)
    ]
