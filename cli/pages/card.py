"""Write the model card: a report model's cohort, held-out metrics and most important features."""

from itertools import groupby
from pathlib import Path

from cli.pages.card_figures import draw_figures
from nightchart.reports.abstention import REASON_DESCRIPTIONS
from nightchart.reports.concepts import CONCEPT_PREFIX, Concept, parse_concept
from nightchart.reports.extraction.diagnosis_names import load_diagnoses
from nightchart.reports.training import TrainingResult
from nightchart.reports.training.concordance import CONCORDANCE_CATEGORIES
from nightchart.reports.training.importance import FEATURE_STATUSES
from web.render import TemplateRenderer

MAX_LABEL_COLUMNS = 6

_CONTEXT_SUFFIXES = {"": "", "not": " (denied)", "other": " (of someone else)"}
_MEASURE_NAMES = {
    "fsiq": "full-scale IQ",
    "adaptive": "adaptive score",
    "viq": "verbal IQ",
    "piq": "performance IQ",
    "nviq": "nonverbal IQ",
}


def write_card(path: Path, training: TrainingResult) -> None:
    """Write the card to `path` with owner-only permissions, since it quotes patients' reports."""
    labels = training.cohort.labels
    TemplateRenderer("cli.pages").write_page(
        path,
        "card.html",
        **vars(training),
        labels=labels,
        has_few_labels=len(labels) <= MAX_LABEL_COLUMNS,
        checks_by_label={
            label: check
            for label in labels
            if (check := training.checks.describe(label)).diagnoses
            or check.conflicting_diagnoses
            or check.ranges
        },
        warnings=training.file.about["warnings"],
        figures=draw_figures(training),
        reason_descriptions=REASON_DESCRIPTIONS,
        concordance_categories=CONCORDANCE_CATEGORIES,
        feature_statuses=FEATURE_STATUSES,
        format_feature=format_feature,
        format_diagnosis=format_diagnosis,
    )


def format_feature(ngram: str) -> str:
    if ngram.startswith(CONCEPT_PREFIX):
        return _format_concept(parse_concept(ngram))
    partitions = (morpheme.rpartition(":") for morpheme in ngram.split(" "))
    return " ".join(
        " ".join(word for _, _, word in words) + _CONTEXT_SUFFIXES[prefix]
        for prefix, words in groupby(partitions, key=lambda parts: parts[0])
    )


def _format_concept(concept: Concept) -> str:
    kind, subject, value, operator, threshold, *_ = concept
    if subject is None:
        name = _MEASURE_NAMES.get(kind, kind.upper())
        return f"{name} under {threshold}" if operator == "<" else f"{name} {threshold} or over"
    name = format_diagnosis(subject) if subject in load_diagnoses() else subject.replace("_", " ")
    return (
        f"{threshold} or more {value} {kind}s of {name}" if operator else f"{value} {kind}: {name}"
    )


def format_diagnosis(diagnosis: str) -> str:
    is_acronym = len(diagnosis) <= 4 and diagnosis in load_diagnoses()[diagnosis].names
    return diagnosis.upper() if is_acronym else diagnosis.replace("_", " ")
