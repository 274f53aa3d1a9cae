"""Tokenize texts into morphemes, with the offsets that map each token to its word and passage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Literal

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.reports.chunking import iter_chunks
from nightchart.reports.concepts import get_score_bins, iter_finding_features
from nightchart.reports.extraction import Facts, extract_facts
from nightchart.reports.findings import FindingTable, locate_findings
from nightchart.reports.korean import KoreanAnalyzer
from nightchart.reports.morphemes import END_OF_WORD
from nightchart.reports.token_cache import END_OF_WORD_ID, TokenCache
from nightchart.text.annotated_text import ASSERTIONS, AnnotatedText
from nightchart.text.pipeline import annotate_texts

FeatureMode = Literal["clinical", "paper"]
"""The feature set. "paper" uses only words: no concepts, checkboxes, assertions or headings."""

# In clinical mode a morpheme has three forms: affirmed, negated, and about another person.
FORM_PREFIXES = ("", "not:", "other:")
_FORM_INDEX_BY_ASSERTION = np.array(
    [{"negated": 1, "other_person": 2}.get(assertion, 0) for assertion in ASSERTIONS]
)
NO_PASSAGE = -1


@dataclass(frozen=True)
class TokenBatch:
    """The content morphemes of several texts in order, each text followed by its concepts."""

    form_ids: IntArray  # morpheme id * len(FORM_PREFIXES) + prefix index.
    segment_ids: IntArray  # An n-gram never spans two segments. Concepts have negative ids.
    text_indices: IntArray
    text_count: int

    @property
    def morpheme_counts(self) -> IntArray:
        """The number of morphemes in each text, excluding concepts."""
        return np.bincount(self.text_indices[self.segment_ids >= 0], minlength=self.text_count)

    def select_tokens(self, mask: BoolArray) -> TokenBatch:
        return TokenBatch(
            self.form_ids[mask], self.segment_ids[mask], self.text_indices[mask], self.text_count
        )


@dataclass(frozen=True)
class TextAnalysis:
    """Tokens with their source locations. A position is a word, a usable score or a finding."""

    tokens: TokenBatch
    token_positions: IntArray  # The position of each token.
    position_offsets: IntArray  # Offsets in the joined normalized texts, in that order.
    position_passages: IntArray  # Passage of each position, numbered across all texts.
    word_count: int
    first_passage_indices: IntArray  # Each text's first passage, followed by the passage count.
    annotated: AnnotatedText
    facts: list[Facts]
    findings: FindingTable

    @property
    def first_finding_position(self) -> int:
        return len(self.position_offsets) - len(self.findings.starts)


def analyze_texts(
    texts: Sequence[str],
    token_cache: TokenCache,
    feature_mode: FeatureMode,
    has_finding_features: bool = True,
) -> TextAnalysis:
    """Tokenize `texts` and extract their facts, for both training and scoring.

    Each word is analyzed without context, so the state of `token_cache` cannot affect the result.
    Without `has_finding_features`, the only concepts are score bins, as in models of format 2.
    """
    annotated = annotate_texts(texts)
    facts = extract_facts(annotated)
    words, passages = annotated.tokens.words, annotated.passages
    text_offsets = np.append(annotated.text_spans.starts, len(annotated.text))
    boundaries = np.column_stack([passages.starts, passages.ends]).ravel()

    # Intervals lie between boundaries: odd intervals are passages, and even ones hold headings.
    interval_indices = _count_preceding_boundaries(words.starts, boundaries)
    morpheme_ids, token_positions = token_cache.encode_words(annotated.tokens)
    form_ids: IntArray = morpheme_ids * len(FORM_PREFIXES)
    if feature_mode == "clinical":
        passage_tokens = np.flatnonzero(interval_indices[token_positions] & 1)
        form_ids, token_positions = form_ids[passage_tokens], token_positions[passage_tokens]
        word_assertions: IntArray = annotated.assertion_indices[words.starts]
        word_forms: IntArray = _FORM_INDEX_BY_ASSERTION[word_assertions]
        token_forms: IntArray = word_forms[token_positions]
        form_ids += token_forms
    text_indices = _count_preceding_boundaries(words.starts[token_positions], text_offsets[1:])
    segment_ids: IntArray = interval_indices[token_positions] + text_indices

    findings = locate_findings(annotated, facts)
    score_offsets = [offset for text_facts in facts for _, _, offset in text_facts.usable]
    score_array = np.array(score_offsets, dtype=np.intp)
    concept_offsets: IntArray = np.append(score_array, findings.anchors)
    if feature_mode == "clinical" and len(concept_offsets):
        names, sources = _collect_concepts(facts, findings if has_finding_features else None)
        concept_texts = annotated.find_text_indices(concept_offsets).take(sources)
        insertion_indices = np.searchsorted(text_indices, concept_texts, side="right")
        concept_ids = np.fromiter(token_cache.encode_morphemes(names), int, len(names))
        # Texts without words share an insertion index, so their concepts must be in text order.
        order = np.argsort(concept_texts, kind="stable")
        indices: IntArray = insertion_indices.take(order)
        concept_forms: IntArray = concept_ids.take(order) * len(FORM_PREFIXES)
        concept_segments: IntArray = -1 - order
        concept_positions: IntArray = sources.take(order) + len(words)
        form_ids = np.insert(form_ids, indices, concept_forms)
        segment_ids = np.insert(segment_ids, indices, concept_segments)
        text_indices = np.insert(text_indices, indices, concept_texts.take(order))
        token_positions = np.insert(token_positions, indices, concept_positions)
    offsets = np.append(words.starts, concept_offsets)
    concept_intervals: IntArray = boundaries.searchsorted(concept_offsets, side="right")
    interval_indices = np.append(interval_indices, concept_intervals)
    position_passages: IntArray = interval_indices >> 1
    position_passages[interval_indices & 1 == 0] = NO_PASSAGE
    return TextAnalysis(
        tokens=TokenBatch(form_ids, segment_ids, text_indices, len(texts)),
        token_positions=token_positions,
        position_offsets=offsets,
        position_passages=position_passages,
        word_count=len(words.starts),
        first_passage_indices=passages.starts.searchsorted(text_offsets),
        annotated=annotated,
        facts=facts,
        findings=findings,
    )


@dataclass(frozen=True)
class Corpus:
    morphemes: list[str]
    tokens: TokenBatch
    facts: list[Facts]

    def get_form_name(self, form_id: int) -> str:
        morpheme_id, prefix_index = divmod(form_id, len(FORM_PREFIXES))
        return FORM_PREFIXES[prefix_index] + self.morphemes[morpheme_id]


class CorpusTokenizer:
    """Tokenizes training texts with one cache, so that repeated passes analyze each word once."""

    def __init__(self, korean_analyzer: KoreanAnalyzer) -> None:
        self._morpheme_ids = defaultdict(count().__next__, {END_OF_WORD: END_OF_WORD_ID})
        self._token_cache = TokenCache(
            korean_analyzer, lambda morphemes: map(self._morpheme_ids.__getitem__, morphemes)
        )

    def tokenize_texts(self, texts: Sequence[str], feature_mode: FeatureMode) -> Corpus:
        chunk_arrays = [np.empty((3, 0), dtype=np.int32)]
        facts: list[Facts] = []
        segment_offset = 0
        for chunk in iter_chunks(texts):
            analysis = analyze_texts(chunk, self._token_cache, feature_mode)
            tokens = analysis.tokens
            segment_ids = np.where(
                tokens.segment_ids < 0, tokens.segment_ids, tokens.segment_ids + segment_offset
            )
            chunk_arrays.append(
                np.array(
                    [tokens.form_ids, segment_ids, tokens.text_indices + len(facts)], dtype=np.int32
                )
            )
            segment_offset = int(segment_ids.max(initial=segment_offset)) + 1
            facts += analysis.facts
        form_ids, segment_ids, text_indices = np.concatenate(chunk_arrays, axis=1)
        return Corpus(
            list(self._morpheme_ids)[1:],
            TokenBatch(form_ids, segment_ids, text_indices, len(texts)),
            facts,
        )


def _count_preceding_boundaries(offsets: IntArray, boundaries: IntArray) -> IntArray:
    """Count the `boundaries` at or before each of `offsets`. Both arrays must be sorted."""
    interval_sizes = np.diff(np.searchsorted(offsets, boundaries), prepend=0, append=len(offsets))
    return np.repeat(np.arange(len(interval_sizes)), interval_sizes)


def _collect_concepts(
    facts: list[Facts], findings: FindingTable | None
) -> tuple[list[str], IntArray]:
    """Return each concept's name and source: an index into the usable scores, then `findings`."""
    names_by_source: list[Sequence[str]] = [
        get_score_bins(measure, value)
        for text_facts in facts
        for measure, value, _ in text_facts.usable
    ]
    if findings is not None:
        for text_findings in findings.by_text:
            names_by_source += iter_finding_features(text_findings)
    sources = np.arange(len(names_by_source)).repeat(np.fromiter(map(len, names_by_source), int))
    return list(chain.from_iterable(names_by_source)), sources
