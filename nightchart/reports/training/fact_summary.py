"""Collect what training needs from the facts of its reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

from nightchart.arrays import BoolArray
from nightchart.reports.chunking import iter_chunks
from nightchart.reports.consistency.checks import Checks
from nightchart.reports.consistency.score_ranges import Ranges, learn_ranges
from nightchart.reports.extraction import Facts
from nightchart.reports.training.ablations import (
    compile_name_pattern,
    remove_diagnosis_names,
    remove_impressions,
)
from nightchart.reports.training.cohort import Cohort
from nightchart.text.pipeline import annotate_texts


@dataclass(frozen=True)
class LabelConflicts:
    """The number of training reports whose facts conflict with their own label, by label."""

    counts: Counter[str]
    low_iq_counts: Counter[str]  # The label rules out intellectual disability despite the IQ.

    @classmethod
    def from_facts(cls, labels: list[str], facts: list[Facts], checks: Checks) -> Self:
        reasons = map(checks.find_conflict, labels, facts, strict=True)
        return cls(
            Counter(
                compress(labels, (reason not in (None, "invalid_session") for reason in reasons))
            ),
            Counter(
                compress(labels, map(checks.has_unexplained_low_iq, labels, facts, strict=True))
            ),
        )


@dataclass(frozen=True)
class FactSummary:
    """Learned score ranges, and per report its FSIQ and the texts for the ablations."""

    ranges: Ranges
    ranges_without_holdout: Ranges
    fsiq: list[float | None]
    masked_texts: list[str]
    texts_without_impression: list[str]
    label_conflicts: LabelConflicts

    @classmethod
    def from_facts(
        cls,
        cohort: Cohort,
        facts: list[Facts],
        holdout_mask: BoolArray,
        masked_names: Sequence[str],
    ) -> Self:
        labels = [report.label for report in cohort.reports]
        pattern = compile_name_pattern(masked_names)
        masked_texts: list[str] = []
        texts_without_impression: list[str] = []
        for texts in iter_chunks([report.text for report in cohort.reports]):
            annotated, start = annotate_texts(texts), len(masked_texts)
            masked_texts += remove_diagnosis_names(annotated, pattern)
            texts_without_impression += remove_impressions(
                annotated, facts[start : start + len(texts)]
            )
        ranges = learn_ranges(labels, facts)
        return cls(
            ranges,
            learn_ranges(compress(labels, ~holdout_mask), compress(facts, ~holdout_mask)),
            [report_facts.fsiq for report_facts in facts],
            masked_texts,
            texts_without_impression,
            LabelConflicts.from_facts(labels, facts, Checks(cohort.labels, ranges)),
        )
