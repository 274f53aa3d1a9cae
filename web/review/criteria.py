"""A model's criteria for assigning a label, and the relations between its labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from db import registry
from db.connection import Cursor
from web.review.facts import FactFormatter


@dataclass(frozen=True)
class ModelCriteria:
    """The labeling criteria of one model. They are immutable, so they can be cached by version."""

    min_probability: float
    # (minimum, maximum) by label, then by `fsiq` or `adaptive_score`.
    score_ranges: dict[str, dict[str, tuple[float, float]]]
    combined_labels: dict[str, list[str]]  # Maps a label such as "both" to those it combines.
    excluded_labels: dict[str, list[str]]  # Maps a label such as "other" to those it excludes.
    label_diagnoses: dict[str, list[str]] = field(default_factory=dict)  # Diagnosis ids by label.
    is_familiar_by_findings: bool = False  # Known findings make up for unfamiliar wording.
    # The severities that a label allows, by label and then by diagnosis id.
    label_severities: dict[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)


def read_criteria(
    cursor: Cursor, versions: Iterable[str | None]
) -> dict[str | None, ModelCriteria]:
    return {
        version: build_criteria(registry.load_model_settings(cursor, version))
        for version in set(versions)
        if version
    }


def build_criteria(settings: dict[str, Any]) -> ModelCriteria:
    # Deferred: importing the fact extractors compiles their patterns, which slows start-up.
    from nightchart.reports.consistency.checks import Checks
    from nightchart.reports.consistency.label_mapping import map_labels, name_diagnoses

    labels = settings["labels"]
    checks = Checks(labels, settings["ranges"])
    descriptions = {label: checks.describe(label) for label in labels}
    meanings = map_labels(labels)
    names = name_diagnoses(meanings, FactFormatter("en").format_inline_diagnosis_name)
    single_diagnoses = {
        min(meaning.diagnoses) for meaning in meanings.values() if len(meaning.diagnoses) == 1
    }
    criteria = ModelCriteria(
        settings["judge"]["least_probability"],
        {},
        {},
        {},
        {label: description.diagnoses for label, description in descriptions.items()},
        settings["judge"]["min_finding_count"] is not None,
        {label: meaning.severities for label, meaning in meanings.items()},
    )
    for label, description in descriptions.items():
        criteria.score_ranges[label] = {
            name: (bounds.lowest, bounds.highest) for name, bounds in description.ranges.items()
        }
        diagnoses = description.diagnoses or description.conflicting_diagnoses
        if len(diagnoses) > 1 and set(diagnoses) <= single_diagnoses and not description.severities:
            related_labels = (
                criteria.combined_labels if description.diagnoses else criteria.excluded_labels
            )
            related_labels[label] = [names[diagnosis] for diagnosis in diagnoses]
    return criteria
