"""Audit one questionnaire for symptom coverage, redundant items and items unrelated to ADHD."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from nightchart.arrays import FloatArray
from nightchart.items import patterns, statistics
from nightchart.items.compare import check_comparison_size
from nightchart.items.encoder import SentenceEncoder, normalize_vectors
from nightchart.items.forms import Item, remove_shared_stems
from nightchart.items.model import ItemModel
from nightchart.items.preprocessing import validate_item_text
from nightchart.items.similarity import SEMANTIC_INDEX, EncodedItem, compute_cosines
from nightchart.items.training_data import DOMAINS, SYMPTOMS
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.results import Domain, ItemMapping


class AuditedItem(NamedTuple):
    id: str
    encoded_item: EncodedItem
    mapping: ItemMapping
    compared_item: EncodedItem  # `encoded_item` without a stem that other items share.


class SymptomCoverage(NamedTuple):
    symptom: str
    criterion: str
    entries: list[AuditedItem]
    over_represented: bool

    @property
    def doubtful(self) -> bool:
        """Whether the symptom has items and all of them need review."""
        return bool(self.entries) and all(entry.mapping.reason for entry in self.entries)


class NearVerbatimItem(NamedTuple):
    """An item that is a near-verbatim copy of a DSM-5 criterion."""

    entry: AuditedItem
    symptom: str
    cosine: float


class ScoredPair(NamedTuple):
    first: AuditedItem
    second: AuditedItem
    layers: list[float]
    combined: float


class _ItemMeaning(NamedTuple):
    """The aspects of meaning in which two items can differ despite similar embeddings."""

    symptom: str | None
    is_reversed: bool
    polarities: list[int]  # Per antonym pair: 1 or -1 if the item has only one term, else 0.

    def agrees_with(self, other: _ItemMeaning) -> bool:
        has_opposite_terms = any(
            polarity * other_polarity < 0
            for polarity, other_polarity in zip(self.polarities, other.polarities, strict=True)
        )
        has_same_direction = self.is_reversed == other.is_reversed and not has_opposite_terms
        return self.symptom == other.symptom and has_same_direction


@dataclass(frozen=True)
class DomainSimilarity:
    """The paper's similarity analysis of one domain, with pairs in `combinations` order."""

    domain: Domain
    entries: list[AuditedItem]
    scores: FloatArray
    weights: FloatArray
    combined: FloatArray
    threshold: float | None  # None if there are too few pairs for a percentile.
    tests: list[statistics.LayerTest]
    agreement: tuple[float, float] | None

    def get_most_similar_pairs(self) -> list[ScoredPair]:
        """Return the pairs at or above `threshold`. Some always are, even if none is redundant."""
        return [] if self.threshold is None else self._select_pairs(self.combined >= self.threshold)

    def find_redundant_pairs(self) -> list[ScoredPair]:
        """Return the near-verbatim pairs that have the same symptom, direction and polarity."""
        close_pairs = self._select_pairs(
            self.scores[:, SEMANTIC_INDEX] >= statistics.NEAR_VERBATIM_COSINE
        )
        meanings = {entry.encoded_item: _extract_meaning(entry) for entry in self.entries}
        return [
            pair
            for pair in close_pairs
            if meanings[pair.first.encoded_item].agrees_with(meanings[pair.second.encoded_item])
        ]

    def _select_pairs(self, mask: np.ndarray) -> list[ScoredPair]:
        first_indices, second_indices = np.triu_indices(len(self.entries), 1)
        pair_indices = sorted(np.flatnonzero(mask), key=lambda index: -self.combined[index])
        return [
            ScoredPair(
                self.entries[first_indices[index]],
                self.entries[second_indices[index]],
                self.scores[index].tolist(),
                float(self.combined[index]),
            )
            for index in pair_indices
        ]


@dataclass(frozen=True)
class QuestionnaireAudit:
    model_version: str
    entries: list[AuditedItem]
    skipped: list[tuple[str, str]]  # (item id, skip reason) pairs.
    coverage: list[SymptomCoverage]
    copies: list[NearVerbatimItem]
    domains: list[DomainSimilarity]  # Only the domains with two or more items.

    @property
    def missing(self) -> list[str]:
        return [coverage.symptom for coverage in self.coverage if not coverage.entries]

    @property
    def doubtful(self) -> list[str]:
        return [coverage.symptom for coverage in self.coverage if coverage.doubtful]

    @property
    def covered(self) -> list[str]:
        return [
            coverage.symptom
            for coverage in self.coverage
            if coverage.entries and not coverage.doubtful
        ]

    @property
    def not_adhd(self) -> list[AuditedItem]:
        return [entry for entry in self.entries if entry.mapping.domain == "non_adhd"]


def audit(
    items: Sequence[Item],
    model: ItemModel,
    progress: ProgressCallback = ignore_progress,
    reference_encoder: SentenceEncoder | None = None,
) -> QuestionnaireAudit:
    """Audit `items` as one questionnaire.

    If `reference_encoder` is set, also measure its agreement with the encoder of `model`.
    """
    check_comparison_size(items)
    skip_reasons = [validate_item_text(item.text)[1] for item in items]
    valid_items = [item for item, reason in zip(items, skip_reasons, strict=True) if not reason]
    # `encode_items` encodes each distinct text once, so an item without a stem costs nothing more.
    encodings = model.layers.encode_items(
        [
            validate_item_text(item.text)[0]
            for item in valid_items + remove_shared_stems(valid_items)
        ],
        progress,
    )
    encoded_items, compared_items = encodings[: len(valid_items)], encodings[len(valid_items) :]
    mappings = model.map_items(encoded_items) if encoded_items else []
    entries = list(
        map(
            AuditedItem,
            [item.id for item in valid_items],
            encoded_items,
            mappings,
            compared_items,
            strict=True,
        )
    )

    comparable_entries = [
        entry for entry in entries if not model.layers.get_exclusion_reason(entry.encoded_item.text)
    ]
    criteria = model.layers.get_criteria(encoded_items)
    groups = {
        domain: [entry for entry in comparable_entries if entry.mapping.domain == domain]
        for domain in DOMAINS
    }
    return QuestionnaireAudit(
        model.file.version,
        entries,
        [(item.id, reason) for item, reason in zip(items, skip_reasons, strict=True) if reason],
        _compute_coverage(entries, criteria),
        _find_near_verbatim_items(comparable_entries, criteria) if comparable_entries else [],
        [
            _analyze_domain(domain, group, model, reference_encoder)
            for domain, group in groups.items()
            if len(group) > 1
        ],
    )


def _compute_coverage(
    entries: Sequence[AuditedItem], criteria: Sequence[EncodedItem]
) -> list[SymptomCoverage]:
    """Group `entries` by symptom.

    A symptom is over-represented if it has at least twice the median number of scored items among
    the covered symptoms.
    """
    groups = [
        [entry for entry in entries if entry.mapping.symptom == symptom] for symptom in SYMPTOMS
    ]
    counts = [sum(not entry.mapping.reason for entry in group) for group in groups]
    median_count = median([count for count in counts if count] or [1])
    return [
        SymptomCoverage(symptom, criterion.text, group, count >= 2 * median_count)
        for symptom, criterion, group, count in zip(SYMPTOMS, criteria, groups, counts, strict=True)
    ]


def _extract_meaning(entry: AuditedItem) -> _ItemMeaning:
    """Return the meaning of `entry`.

    The model predicts reverse wording only for ADHD items, so other items use a negation pattern.
    """
    text, mapping = entry.encoded_item.text, entry.mapping
    negation = patterns.NEGATION_PATTERN.search(text) if mapping.domain == "non_adhd" else None
    polarities = [
        bool(pattern.search(text)) - bool(opposite_pattern.search(text))
        for pattern, opposite_pattern in patterns.ANTONYM_PATTERNS
    ]
    return _ItemMeaning(mapping.symptom, bool(negation or mapping.reverse_worded), polarities)


def _find_near_verbatim_items(
    entries: Sequence[AuditedItem], criteria: Sequence[EncodedItem]
) -> list[NearVerbatimItem]:
    scores = compute_cosines([entry.encoded_item for entry in entries], criteria)
    return [
        NearVerbatimItem(entry, SYMPTOMS[row.argmax()], float(row.max()))
        for entry, row in zip(entries, scores, strict=True)
        if row.max() >= statistics.NEAR_VERBATIM_COSINE
    ]


def _analyze_domain(
    domain: Domain,
    entries: list[AuditedItem],
    model: ItemModel,
    reference_encoder: SentenceEncoder | None,
) -> DomainSimilarity:
    scores = model.layers.score_pairs([entry.compared_item for entry in entries])
    weights = statistics.compute_entropy_weights(scores)
    combined = statistics.combine_scores(scores, weights)
    agreement = None
    if reference_encoder:
        embeddings = reference_encoder.encode([entry.compared_item.text for entry in entries])
        vectors = normalize_vectors([embedding.sentence for embedding in embeddings])
        reference_cosines = (vectors @ vectors.T)[np.triu_indices(len(entries), 1)]
        agreement = statistics.compute_agreement(scores[:, SEMANTIC_INDEX], reference_cosines)
    threshold = (
        statistics.compute_threshold(combined) if len(scores) >= statistics.MIN_PAIRS else None
    )
    tests = statistics.run_layer_tests(scores)
    return DomainSimilarity(domain, entries, scores, weights, combined, threshold, tests, agreement)
