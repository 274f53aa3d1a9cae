"""Fit and match a vocabulary of 1- to 7-grams for a whole batch, one n-gram length at a time.

An n-gram's key is (its prefix's feature id, its last morpheme). Every prefix of an n-gram that two
patients share is shared too, so the vocabulary is a trie, stored as one sorted array of keys.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from nightchart.arrays import BoolArray, IntArray, find_run_starts, sort_pairs
from nightchart.reports.concepts import CONCEPT_PREFIX, parse_concept
from nightchart.reports.morphemes import END_OF_WORD
from nightchart.reports.token_cache import END_OF_WORD_ID
from nightchart.reports.tokenization import FORM_PREFIXES, Corpus, TokenBatch

MAX_NGRAM_LENGTH = 7
NO_FEATURE = -1

FeatureResolver = Callable[[IntArray, IntArray, IntArray], IntArray]
"""Maps distinct keys to feature ids, given each key's run start and the runs' token indices."""


@dataclass(frozen=True)
class NgramMatches:
    """The n-gram counts of each text and their locations. Occurrences are sorted by entry."""

    counts: coo_array
    first_tokens: IntArray  # Per entry, the first token of its first occurrence.
    start_tokens: IntArray  # The first token of each occurrence.
    last_tokens: IntArray  # The last token of each occurrence.


@dataclass(frozen=True)
class Vocabulary:
    """An n-gram trie. Feature i has key `keys[i]`; the first features are `morphemes`, in order."""

    morphemes: list[str]
    keys: IntArray

    @classmethod
    def fit(cls, corpus: Corpus, patient_indices: IntArray) -> tuple[Self, NgramMatches]:
        """Keep the n-grams of two or more patients. `patient_indices` has one entry per text."""
        tokens = corpus.tokens
        patient_by_token = patient_indices[tokens.text_indices]

        def find_shared_runs(starts: IntArray, positions: IntArray) -> IntArray:
            token_patients = patient_by_token[positions]
            is_shared = np.minimum.reduceat(token_patients, starts) != np.maximum.reduceat(
                token_patients, starts
            )
            return np.flatnonzero(is_shared)

        sorted_forms, positions = sort_pairs(tokens.form_ids, np.arange(len(patient_by_token)))
        starts = find_run_starts(sorted_forms)
        shared_forms = sorted_forms[starts[find_shared_runs(starts, positions)]]
        # Sort alphabetically, so that the model file does not leak any report's word order.
        vocabulary_forms = sorted(shared_forms.tolist(), key=corpus.get_form_name)
        morpheme_indices = np.full(
            len(corpus.morphemes) * len(FORM_PREFIXES), len(vocabulary_forms)
        )
        morpheme_indices[vocabulary_forms] = np.arange(len(vocabulary_forms))

        key_arrays = [np.empty(0, dtype=np.int64)]

        def add_features(keys: IntArray, starts: IntArray, positions: IntArray) -> IntArray:
            shared_runs = find_shared_runs(starts, positions)
            features = np.full(len(keys), NO_FEATURE)
            features[shared_runs] = sum(map(len, key_arrays)) + np.arange(len(shared_runs))
            key_arrays.append(keys[shared_runs].astype(np.int64))
            return features

        # These are the largest arrays in training, so they are stored as int32.
        entries: list[tuple[IntArray, ...]] = [
            tuple(column.astype(np.int32) for column in columns)
            for columns in _iter_ngram_levels(
                morpheme_indices[tokens.form_ids], tokens, len(vocabulary_forms), add_features
            )
        ]
        vocabulary = cls(
            list(map(corpus.get_form_name, vocabulary_forms)), np.concatenate(key_arrays)
        )
        return vocabulary, vocabulary._build_matches(entries, tokens)

    def __len__(self) -> int:
        return len(self.keys)

    def encode_morphemes(self, morphemes: list[str]) -> Iterator[int]:
        """Map `morphemes` to ids. All out-of-vocabulary morphemes get the id after the last."""
        return map(self._morpheme_ids.get, morphemes, repeat(len(self._morpheme_ids) - 1))

    def get_morpheme_indices(self, tokens: TokenBatch) -> IntArray:
        """Return each token's index in `morphemes`, or `len(morphemes)` if it is not there."""
        return self._morpheme_index_by_form.take(tokens.form_ids)

    def find_matches(self, tokens: TokenBatch) -> NgramMatches:
        def look_up_features(keys: IntArray, starts: IntArray, positions: IntArray) -> IntArray:
            insertion_indices = np.searchsorted(self.keys, keys)
            return np.where(
                self.keys.take(insertion_indices, mode="clip") == keys,
                insertion_indices,
                NO_FEATURE,
            )

        entries = _iter_ngram_levels(
            self.get_morpheme_indices(tokens), tokens, len(self.morphemes), look_up_features
        )
        return self._build_matches(list(entries), tokens)

    def get_feature_name(self, feature: int) -> str:
        """Return the space-separated morphemes of `feature`."""
        prefix, last_morpheme = divmod(int(self.keys[feature]), len(self.morphemes))
        return (
            f"{self.get_feature_name(prefix - 1)} {self.morphemes[last_morpheme]}"
            if prefix
            else self.morphemes[last_morpheme]
        )

    @cached_property
    def ngram_lengths(self) -> IntArray:
        """The number of morphemes in each feature, which is 0 for a concept."""
        lengths = np.zeros(len(self), dtype=np.int8)
        start = 0
        while start < len(self):
            lengths[start:] += 1
            start = int(np.searchsorted(self.keys, (start + 1) * len(self.morphemes)))
        lengths[: self.concept_count] = 0
        return lengths

    @cached_property
    def concept_count(self) -> int:
        return sum(name.startswith(CONCEPT_PREFIX) for name in self.morphemes)

    @cached_property
    def finding_masks(self) -> BoolArray:
        """Whether each feature is a symptom (row 0), and whether an interpreted score (row 1)."""
        masks = np.zeros((2, len(self)), dtype=bool)
        for feature, concept in enumerate(map(parse_concept, self.morphemes[: self.concept_count])):
            masks[int(concept.kind == "score"), feature] = not concept.operator
        return masks

    @cached_property
    def unprefixed_morphemes(self) -> NDArray[np.object_]:
        """Each of `morphemes` without its assertion prefix."""
        return np.array([name.rpartition(":")[2] for name in self.morphemes], dtype=object)

    @cached_property
    def _morpheme_ids(self) -> dict[str, int]:
        morphemes = dict.fromkeys(self.unprefixed_morphemes.tolist())
        return dict(zip(morphemes, count())) | {END_OF_WORD: END_OF_WORD_ID}

    @cached_property
    def _morpheme_index_by_form(self) -> IntArray:
        morpheme_indices = np.full(
            len(self._morpheme_ids) * len(FORM_PREFIXES), len(self.morphemes)
        )
        form_ids = [
            self._morpheme_ids[morpheme] * len(FORM_PREFIXES)
            + FORM_PREFIXES.index(name.removesuffix(morpheme))
            for name, morpheme in zip(
                self.morphemes, self.unprefixed_morphemes.tolist(), strict=True
            )
        ]
        morpheme_indices[form_ids] = np.arange(len(form_ids))
        return morpheme_indices

    def _build_matches(
        self, entries: list[tuple[IntArray, ...]], tokens: TokenBatch
    ) -> NgramMatches:
        empty_columns = (np.empty(0, dtype=np.int32),) * 6
        text_indices, features, counts, *token_columns = map(
            np.concatenate, zip(empty_columns, *entries, strict=True)
        )
        shape = (tokens.text_count, len(self))
        return NgramMatches(
            coo_array((counts, (text_indices, features)), shape=shape), *token_columns
        )


def _iter_ngram_levels(
    morpheme_indices: IntArray,
    tokens: TokenBatch,
    morpheme_count: int,
    resolve_features: FeatureResolver,
) -> Iterator[tuple[IntArray, ...]]:
    """Yield, for each n-gram length, the matches that `resolve_features` accepts.

    Each tuple holds the text, feature, count and first token of every entry, and then the first and
    last token of every occurrence.
    """
    is_in_vocabulary = morpheme_indices < morpheme_count
    can_extend = np.append(
        is_in_vocabulary[1:] & (tokens.segment_ids[1:] == tokens.segment_ids[:-1]), False
    )
    positions: IntArray = np.flatnonzero(is_in_vocabulary)
    keys = morpheme_indices[positions]
    for length in range(1, MAX_NGRAM_LENGTH + 1):
        if not len(keys):
            return
        # Sorting groups the occurrences by n-gram, and within each n-gram by text.
        keys, positions = sort_pairs(keys, positions)
        starts = find_run_starts(keys)
        features = resolve_features(keys[starts], starts, positions)
        features = np.repeat(features, np.diff(starts, append=len(keys)))
        matched_indices = np.flatnonzero(features != NO_FEATURE)
        features, positions = features[matched_indices], positions[matched_indices]

        text_indices = tokens.text_indices[positions]
        entry_starts = find_run_starts(features, text_indices)
        counts = np.diff(entry_starts, append=len(text_indices))
        last_tokens = positions + (length - 1)
        yield (
            text_indices[entry_starts],
            features[entry_starts],
            counts,
            positions[entry_starts],
            positions,
            last_tokens,
        )

        extendable_indices = np.flatnonzero(can_extend[last_tokens])
        positions = positions[extendable_indices]
        keys = (features[extendable_indices] + 1) * morpheme_count + morpheme_indices[length:][
            positions
        ]
