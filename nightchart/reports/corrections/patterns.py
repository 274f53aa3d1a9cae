"""Identify a fact by its fields, so that a correction still matches it after a rescore."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from msgspec.structs import asdict

from nightchart.results import Diagnosis, PsychometricScore, Symptom

type FactKind = Literal["score", "diagnosis", "symptom"]
type Fact = PsychometricScore | Diagnosis | Symptom
type FactFields = Mapping[str, Any]

LIST_NAMES: dict[FactKind, str] = {
    "diagnosis": "diagnoses",
    "score": "scores",
    "symptom": "symptoms",
}

# The fields that every pattern has, and those that it has only to exclude another fact.
_REQUIRED_FIELDS = {
    "score": ("measure", "value"),
    "diagnosis": ("diagnosis",),
    "symptom": ("symptom",),
}
_OPTIONAL_FIELDS = {
    "score": ("instrument", "informant", "is_current", "is_valid", "tested_on"),
    "diagnosis": ("icd10", "status"),
    "symptom": (),
}
_UNSTORED_FIELDS = ("start_char", "end_char", "corrected_by", "correction_id")


def get_fields(fact: Fact) -> dict[str, Any]:
    """Return the fields of `fact` that a correction stores. Offsets change with line endings."""
    return {name: value for name, value in asdict(fact).items() if name not in _UNSTORED_FIELDS}


def get_identity(kind: FactKind, fields: FactFields) -> tuple[Any, ...]:
    """Return a key that is equal for all mentions of one fact in a report."""
    return tuple(fields.get(name) for name in (*_REQUIRED_FIELDS[kind], *_OPTIONAL_FIELDS[kind]))


def build_pattern(
    kind: FactKind, fields: FactFields, other_facts: Iterable[FactFields]
) -> dict[str, Any]:
    """Return a small subset of `fields` that matches none of `other_facts`, if there is one.

    A smaller pattern is more likely to match the same fact as a later release extracts it.
    """
    pattern = {name: fields[name] for name in _REQUIRED_FIELDS[kind]}
    matches = [other for other in other_facts if pattern.items() <= other.items()]
    for name in _OPTIONAL_FIELDS[kind]:
        if any(other[name] != fields[name] for other in matches):
            pattern[name] = fields[name]
            matches = [other for other in matches if other[name] == fields[name]]
    return pattern
