"""Measure the concordance of psychologists' suggested labels with true labels, as in the paper."""

import re
from collections import Counter
from functools import cache

from nightchart.reports.consistency.label_mapping import LabelMeaning, map_labels
from nightchart.reports.training.cohort import Cohort
from nightchart.text import lexicon
from nightchart.text.normalization import normalize_cell

CONCORDANCE_CATEGORIES = ("consistent", "inconsistent", "both")

_NAME_SEPARATOR_PATTERN = re.compile(r"[,;/+&|]|\band\b|및")


def compute_concordance(cohort: Cohort) -> dict[str, Counter[str]]:
    """Count, per label, how often `suggested_label` matches it, differs, or adds a diagnosis."""
    pair_counts = Counter(
        (report.label, report.row.get("suggested_label")) for report in cohort.reports
    )
    label_meanings = map_labels(cohort.labels)
    counts_by_label: dict[str, Counter[str]] = {}
    for (label, suggestion), count in pair_counts.items():
        if suggestion:
            counts_by_label.setdefault(label, Counter())[
                _classify_agreement(label, suggestion, label_meanings)
            ] += count
    return dict(sorted(counts_by_label.items()))


def _classify_agreement(
    label: str, suggestion: str, label_meanings: dict[str, LabelMeaning]
) -> str:
    if normalize_cell(suggestion) == normalize_cell(label):
        return "consistent"
    # The cohort's labels determine which two diagnoses "both" refers to.
    context = label_meanings if _is_comorbid_label(suggestion) else []
    label_meaning = label_meanings[label]
    suggestion_meaning = map_labels([*context, suggestion])[suggestion]
    if label_meaning.diagnoses and suggestion_meaning.diagnoses:
        covers_label = (
            suggestion_meaning.diagnoses == label_meaning.diagnoses or not label_meaning.needs_all
        )
        if suggestion_meaning.diagnoses <= label_meaning.diagnoses and covers_label:
            return "consistent"
        return "both" if label_meaning.diagnoses < suggestion_meaning.diagnoses else "inconsistent"
    if label_meaning.excluded and not label_meaning.diagnoses:  # A label such as "other".
        return (
            "inconsistent"
            if suggestion_meaning.diagnoses & label_meaning.excluded
            else "consistent"
        )

    # Labels that are not in the lexicon are compared as normalized strings.
    parts = set(map(normalize_cell, _NAME_SEPARATOR_PATTERN.split(suggestion)))
    if _is_comorbid_label(label):
        return (
            "consistent"
            if len(parts & set(map(normalize_cell, label_meanings))) > 1
            else "inconsistent"
        )
    return (
        "both"
        if normalize_cell(label) in parts or _is_comorbid_label(suggestion)
        else "inconsistent"
    )


@cache
def _is_comorbid_label(name: str) -> bool:
    return normalize_cell(name) in map(normalize_cell, lexicon.load("diagnoses")["labels"]["both"])
