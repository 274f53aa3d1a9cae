"""Check whether a report's facts conflict with the label that a model predicted."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from nightchart.reports.consistency.label_mapping import (
    LabelMeaning,
    SeveritiesByDiagnosis,
    map_labels,
)
from nightchart.reports.consistency.label_support import find_severity_conflicts, is_label_supported
from nightchart.reports.consistency.score_ranges import SCORE_FIELDS, Range
from nightchart.reports.extraction import Facts
from nightchart.reports.extraction.diagnosis_names import load_diagnoses

ConflictReason = Literal["invalid_session", "conflicting_impression", "conflicting_scores"]

LOW_IQ_THRESHOLD = 70.0
_LOW_IQ_DIAGNOSIS = "intellectual_disability"
_RANGE_ABOVE_LOW_IQ = LOW_IQ_THRESHOLD, 200.0
_MAX_RANGE_EXTENSION = 10  # How far a learned range may exceed that of its diagnosis.


class Limits(Struct, frozen=True):
    lowest: float
    highest: float
    source: Literal["learnt", "built in"]


class Description(Struct, frozen=True):
    """A label's checks. If both lists are empty, it is not checked against the conclusion."""

    diagnoses: list[str]
    conflicting_diagnoses: list[str]
    ranges: dict[str, Limits]
    severities: SeveritiesByDiagnosis


class Checks:
    """The checks of one model's `labels`. `ranges` are learned, by label and then by field."""

    def __init__(self, labels: Sequence[str], ranges: Mapping[str, Mapping[str, Range]]) -> None:
        self._meanings = map_labels(labels)
        self._is_binary = len(labels) == 2
        self._limits = {
            label: _compute_limits(meaning, ranges.get(label, {}))
            for label, meaning in self._meanings.items()
        }

    def find_conflict(self, label: str, facts: Facts) -> ConflictReason | None:
        meaning = self._meanings[label]
        is_matched = meaning.diagnoses or meaning.excluded
        if facts.is_invalid and (is_matched or facts.is_psychological):
            return "invalid_session"
        if is_matched and (
            not is_label_supported(meaning, facts, self._is_binary)
            or find_severity_conflicts(meaning.severities, facts.diagnoses)
        ):
            return "conflicting_impression"
        for field, limits in self._limits[label].items():
            value = getattr(facts, field)
            if value is not None and not limits.lowest <= value <= limits.highest:
                return "conflicting_scores"
        return None

    def describe(self, label: str) -> Description:
        meaning = self._meanings[label]
        return Description(
            sorted(meaning.diagnoses),
            sorted(meaning.excluded),
            self._limits[label],
            meaning.severities,
        )

    def has_unexplained_low_iq(self, label: str, facts: Facts) -> bool:
        """Return whether `label` rules out intellectual disability despite an IQ in its range."""
        is_low = facts.fsiq is not None and facts.fsiq < LOW_IQ_THRESHOLD
        return is_low and _requires_higher_iq(self._meanings[label])


def _compute_limits(meaning: LabelMeaning, learned: Mapping[str, Range]) -> dict[str, Limits]:
    limits = {}
    for field in SCORE_FIELDS:
        if built_in := _get_built_in_range(meaning, field):
            limits[field] = Limits(*built_in, "built in")
        if field in learned:
            lowest, highest = learned[field]
            if built_in:
                lowest = max(lowest, built_in[0] - _MAX_RANGE_EXTENSION)
                highest = min(highest, built_in[1] + _MAX_RANGE_EXTENSION)
            if built_in == _RANGE_ABOVE_LOW_IQ:
                # Training labels miss diagnoses, so low IQs among them must not lower this bound.
                lowest = max(lowest, LOW_IQ_THRESHOLD)
            # A score beyond the training reports' is no conflict where the diagnosis has no bound.
            if _requires_higher_iq(meaning):
                highest = _RANGE_ABOVE_LOW_IQ[1]
            elif built_in and built_in[0] == 0 and not meaning.severities:
                lowest = 0
            if lowest <= highest:
                limits[field] = Limits(lowest, highest, "learnt")
    return limits


def _get_built_in_range(meaning: LabelMeaning, field: str) -> Range | None:
    diagnoses = [load_diagnoses()[diagnosis_id] for diagnosis_id in meaning.diagnoses]
    ranges: list[Range] = [
        bounds for diagnosis in diagnoses if (bounds := getattr(diagnosis, field))
    ]
    if ranges and (meaning.needs_all or len(ranges) == len(diagnoses)):
        return min(lowest for lowest, _ in ranges), max(highest for _, highest in ranges)
    return _RANGE_ABOVE_LOW_IQ if field == "fsiq" and _requires_higher_iq(meaning) else None


def _requires_higher_iq(meaning: LabelMeaning) -> bool:
    """Return whether the label rules out intellectual disability and explains no low IQ itself."""
    return _LOW_IQ_DIAGNOSIS in meaning.excluded and all(
        load_diagnoses()[diagnosis].is_apart_from_low_iq for diagnosis in meaning.diagnoses
    )
