"""Predict what a discovery would do to stored results, by scoring a sample of changed records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby
from typing import Any

from db import registry
from db.connection import Cursor
from db.queue import loss_counts
from db.queue.loss_counts import SampledRecord, SampleGroup
from db.record_type import RecordType, ScoringModel
from db.source.reader import Source

SAMPLE_SIZE = 200
KEYS_PER_READ = 20
# The share of a sample that may differ. It is higher if a result came from another reading
# revision or a removed model, which cause differences of their own.
MAX_DIFFERENT_RATIO = 1 / 50
MAX_APPROXIMATE_DIFFERENT_RATIO = 1 / 10


@dataclass
class SampleComparison:
    """The effects on a sample: the counts of `unreadable`, `skipped` and `different` records."""

    population_count: int
    sample_count: int
    effect_counts: Counter[str] = field(default_factory=Counter)
    is_approximate: bool = False

    @property
    def has_same_results(self) -> bool:
        ratio = MAX_APPROXIMATE_DIFFERENT_RATIO if self.is_approximate else MAX_DIFFERENT_RATIO
        return self.effect_counts.total() <= ratio * self.sample_count

    def estimate_counts(self) -> Counter[str]:
        """Return `effect_counts`, scaled to the population."""
        return Counter(
            {
                effect: round(count * self.population_count / self.sample_count)
                for effect, count in self.effect_counts.items()
            }
        )


def compare_sample(cursor: Cursor, source: Source, group: SampleGroup) -> SampleComparison:
    """Read a sample of `group`, and score each changed record with the model of its stored result.

    An unchanged record is only tested for readability, since an upgrade may change its result.
    """
    record_type = source.record_type
    population_count, sample = loss_counts.sample_records(cursor, record_type, group, SAMPLE_SIZE)
    comparison = SampleComparison(population_count, len(sample))
    has_same_outcome = None if group == "unchanged" else record_type.has_same_outcome
    for version, records in groupby(sample, lambda record: record.model_version):
        if has_same_outcome is None:
            comparison.effect_counts.update(
                "unreadable" for _, text in _iter_texts(source, list(records)) if text is None
            )
            continue
        model, is_same_model = _load_model(cursor, record_type, version)
        for batch in batched(_iter_texts(source, list(records)), KEYS_PER_READ, strict=False):
            results: Iterator[Any] = iter(
                model.score([text for _, text in batch if text is not None])
            )
            for record, text in batch:
                is_same_scorer = (
                    is_same_model and record.reading_revision == source.fingerprint.reading_revision
                )
                comparison.is_approximate |= not is_same_scorer
                if text is None:
                    comparison.effect_counts["unreadable"] += 1
                elif (result := next(results)).state == "skipped":
                    comparison.effect_counts["skipped"] += 1
                elif not has_same_outcome(record.result, result, is_same_scorer):
                    comparison.effect_counts["different"] += 1
    return comparison


def _load_model(
    cursor: Cursor, record_type: RecordType, version: str | None
) -> tuple[ScoringModel, bool]:
    """Return (model `version`, True), or (the active model, False) if `version` was removed."""
    is_available = version is None or registry.is_model_loadable(cursor, version)
    if not is_available:
        version = registry.get_active_version(cursor, record_type.name)
    if version:
        return record_type.build_model(registry.load_model_file(cursor, version)), is_available
    assert record_type.build_extractor
    return record_type.build_extractor(), is_available


def _iter_texts(
    source: Source, sample: Sequence[SampledRecord]
) -> Iterator[tuple[SampledRecord, str | None]]:
    """Yield each record that the source still has, with its text or None if it has none."""
    for batch in batched(sample, KEYS_PER_READ, strict=False):
        source_records = source.read_records([record.key for record in batch])
        for record in batch:
            if source_record := source_records.get(record.key):
                text = source.try_extract_text(source_record.body)
                yield record, text if isinstance(text, str) and text.strip() else None
