"""Find the phrases of every word list in one pass over a batch.

The text is cut into units: a run of Latin letters, a run of digits, or any other character. So a
Latin phrase matches whole words, and a Korean one may begin or end inside a word. All phrases of
one length in units are looked up at once, by hash, so no Python object is created for a match. In a
phrase, a space also stands for a hyphen or for nothing, and a final `*` for the rest of a word.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from nightchart.arrays import IntArray, expand_ranges
from nightchart.hash_index import HashIndex
from nightchart.text.folding import fold_texts
from nightchart.text.spans import NOT_FOUND, Spans, drop_overlaps, select_longest
from nightchart.text.tokenizer import (
    LATIN_LETTER,
    OTHER_LETTER,
    PUNCTUATION,
    Tokens,
    find_runs,
    tokenize_text,
)

# With more spaces than this, or in Latin script, a phrase loses at most one space or all of them.
_MAX_INDEPENDENT_SPACES = 5


class PhraseMatcher:
    """Matches labeled word lists. A label is a dotted path, such as "wording.time.now"."""

    def __init__(self, phrases_by_label: Mapping[str, Iterable[str]]) -> None:
        self.label_names = tuple(phrases_by_label)
        pairs = [
            (label, variant)
            for label, phrases in enumerate(phrases_by_label.values())
            for phrase in phrases
            for variant in _iter_spacing_variants(phrase)
        ]
        normalized = fold_texts([variant.removesuffix("*") or variant for _, variant in pairs])
        tokens = tokenize_text(normalized.text)
        phrases = normalized.text_spans
        unit_starts, unit_ends = _find_units(tokens)
        unit_phrases = phrases.find_enclosing(unit_starts)
        in_phrase = unit_phrases != NOT_FOUND
        prefix_hashes = tokens.compute_hashes(
            phrases.starts[unit_phrases[in_phrase]], unit_ends[in_phrase]
        )
        phrase_hashes = tokens.compute_hashes(phrases.starts, phrases.ends)

        # A stem is looked up letter by letter, under complemented hashes.
        is_stem = np.array([variant.endswith("*") for _, variant in pairs], dtype=bool)
        is_stem &= tokens.character_classes[phrases.ends - 1] == LATIN_LETTER
        phrase_hashes[is_stem] = ~phrase_hashes[is_stem]
        stems = phrases[is_stem]
        stem_lengths = stems.ends - unit_starts[unit_ends.searchsorted(stems.ends)]
        self._min_stem_length = min(stem_lengths.tolist(), default=0)
        letter_ends, stem_indices = expand_ranges(stems.ends - stem_lengths + 1, stem_lengths)
        stem_hashes = ~tokens.compute_hashes(stems.starts[stem_indices], letter_ends)

        keys = np.union1d(prefix_hashes, stem_hashes)
        self._index = HashIndex(keys)
        self._has_extension = np.zeros(len(keys), dtype=bool)
        is_proper_prefix = unit_ends[in_phrase] < phrases.ends[unit_phrases[in_phrase]]
        self._has_extension[self._index.find_hashes(prefix_hashes[is_proper_prefix])[1]] = True

        is_phrase = phrases.starts < phrases.ends
        key_indices = self._index.find_hashes(phrase_hashes[is_phrase])[1]
        labels = np.array([label for label, _ in pairs], dtype=np.int32)[is_phrase]
        self._labels_by_key = csr_array(
            (np.ones(len(labels), dtype=bool), (key_indices, labels)),
            shape=(len(keys), len(self.label_names)),
        )
        self._is_phrase = np.diff(self._labels_by_key.indptr) > 0
        self._labels_by_selector: dict[str, list[int]] = {}
        self._selections: dict[tuple[str, ...], tuple[list[int], tuple[str, ...]]] = {}

    def match_phrases(self, tokens: Tokens) -> PhraseMatches:
        unit_starts, unit_ends = _find_units(tokens)
        starts, ends, last_units = unit_starts, unit_ends, np.arange(len(unit_starts))
        levels: list[tuple[IntArray, IntArray, IntArray]] = [(starts[:0],) * 3]
        while len(starts):
            if self._min_stem_length:
                levels += self._match_stems(tokens, starts, unit_starts.take(last_units), ends)
            hits, key_indices = self._index.find_hashes(tokens.compute_hashes(starts, ends))
            levels.append(self._select_phrases(starts, ends, hits, key_indices))
            hits = hits.compress(self._has_extension.take(key_indices))
            last_units = last_units.take(hits) + 1
            last_units = last_units[: last_units.searchsorted(len(unit_ends))]
            starts, ends = starts.take(hits[: len(last_units)]), unit_ends.take(last_units)
        starts, ends, key_indices = map(np.concatenate, zip(*levels[::-1], strict=True))
        order = starts.argsort(kind="stable")
        # Transposing a sparse matrix is a counting sort, which keeps each label's matches in order.
        by_label = self._labels_by_key[key_indices.take(order)].tocsc()
        return PhraseMatches(
            self, starts.take(order), ends.take(order), by_label.indices, by_label.indptr.tolist()
        )

    def resolve_selectors(self, selectors: tuple[str, ...]) -> tuple[list[int], tuple[str, ...]]:
        """Return the labels of all `selectors`, in order, and their names."""
        if selectors not in self._selections:
            labels = [label for selector in selectors for label in self.select_labels(selector)]
            self._selections[selectors] = labels, tuple(self.label_names[label] for label in labels)
        return self._selections[selectors]

    def select_labels(self, selector: str) -> list[int]:
        """Return the labels that are `selector` or lie under it. A `*` stands for any one part."""
        if selector not in self._labels_by_selector:
            parts, literal_prefix = selector.split("."), selector.partition("*")[0]
            self._labels_by_selector[selector] = [
                label
                for label, name in enumerate(self.label_names)
                if name.startswith(literal_prefix)
                and len(name_parts := name.split(".")) >= len(parts)
                and all(
                    part in ("*", other) for part, other in zip(parts, name_parts, strict=False)
                )
            ]
        if not self._labels_by_selector[selector]:
            raise KeyError(f"No word list is named {selector!r}.")
        return self._labels_by_selector[selector]

    def _match_stems(
        self, tokens: Tokens, starts: IntArray, word_starts: IntArray, word_ends: IntArray
    ) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
        """Yield the starts, word ends and key indices of the phrases that end inside each word."""
        ends = word_starts + self._min_stem_length
        while len(indices := (ends <= word_ends).nonzero()[0]):
            hashes = tokens.compute_hashes(starts.take(indices), ends.take(indices))
            hits, key_indices = self._index.find_hashes(~hashes)
            hits = indices.take(hits)
            yield self._select_phrases(starts, word_ends, hits, key_indices)
            starts, word_ends, ends = starts.take(hits), word_ends.take(hits), ends.take(hits) + 1

    def _select_phrases(
        self, starts: IntArray, ends: IntArray, hits: IntArray, key_indices: IntArray
    ) -> tuple[IntArray, IntArray, IntArray]:
        """Return the starts, ends and key indices of the `hits` that are whole phrases."""
        indices = self._is_phrase.take(key_indices).nonzero()[0]
        hits = hits.take(indices)
        return starts.take(hits), ends.take(hits), key_indices.take(indices)


@dataclass(frozen=True)
class PhraseMatches:
    """Every match in a text, in order of start and then longest first. Matches may overlap."""

    matcher: PhraseMatcher
    starts: IntArray
    ends: IntArray
    match_indices: IntArray  # Those of label i are at `label_bounds[i]` to `label_bounds[i + 1]`.
    label_bounds: list[int]
    _spans_by_selectors: dict[tuple[str, ...], Spans] = field(default_factory=dict)

    def get_spans(self, *selectors: str) -> Spans:
        """Return the matches of the lists that `selectors` name, without overlaps.

        The leftmost match wins, then the longest, and then that of the first selector.
        """
        if (spans := self._spans_by_selectors.get(selectors)) is None:
            spans = self.get_all_matches(*selectors)
            spans = drop_overlaps(spans) if len(spans.label_names) == 1 else select_longest(spans)
            self._spans_by_selectors[selectors] = spans
        return spans

    def get_all_matches(self, *selectors: str) -> Spans:
        """Return the matches of the lists that `selectors` name, by label and with overlaps."""
        (labels, names), bounds = self.matcher.resolve_selectors(selectors), self.label_bounds
        parts = [self.match_indices[bounds[label] : bounds[label + 1]] for label in labels]
        indices = np.concatenate(parts, dtype=np.intp)
        span_labels = (
            np.zeros(len(indices), dtype=np.intp)
            if len(parts) == 1
            else np.arange(len(parts)).repeat([*map(len, parts)])
        )
        return Spans(self.starts.take(indices), self.ends.take(indices), span_labels, names)


def _find_units(tokens: Tokens) -> tuple[IntArray, IntArray]:
    classes = tokens.character_classes
    return find_runs(classes, (classes == PUNCTUATION) | (classes == OTHER_LETTER))


def _iter_spacing_variants(phrase: str) -> Iterator[str]:
    first_word, *words = phrase.split() or [""]
    if not phrase.isascii() and len(words) <= _MAX_INDEPENDENT_SPACES:
        for pieces in product(*[(word, f" {word}") for word in words]):
            yield first_word + "".join(pieces)
        return
    words.insert(0, first_word)
    for index in range(len(words)):
        yield " ".join(words[:index]) + " ".join(words[index:])
    if len(words) > 2:
        yield "".join(words)
