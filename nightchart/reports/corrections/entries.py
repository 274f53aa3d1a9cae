"""Validate the values that a physician enters, and build the fact that they describe."""

import re
from collections.abc import Collection, Mapping
from datetime import date
from functools import cache
from typing import Any, get_args

from nightchart.reports.corrections.patterns import Fact, FactKind
from nightchart.reports.extraction.diagnoses import UNLISTED_DIAGNOSIS
from nightchart.reports.extraction.diagnosis_list import complete_diagnosis
from nightchart.reports.extraction.diagnosis_names import load_diagnoses
from nightchart.reports.extraction.measure_names import MEASURES
from nightchart.reports.extraction.score_interpretation import (
    interpret_cognitive_score,
    interpret_scale_score,
)
from nightchart.reports.symptoms.codes import SYMPTOM_CODES
from nightchart.results import (
    Assertion,
    Diagnosis,
    DiagnosisStatus,
    Informant,
    Interpretation,
    Presentation,
    PsychometricScore,
    Severity,
    Symptom,
)
from nightchart.text.lexicon.instruments import ScoreDefinition, load_instruments
from nightchart.text.normalization import normalize_nfkc

SESSIONS = ("current", "earlier", "invalid")

_COGNITIVE_DEFINITION = ScoreDefinition("standard", [], (20, 170))
_SQ_DEFINITION = ScoreDefinition("standard", [], (1, 200), has_decimals=True)
_NUMBER_PATTERN = re.compile(r"[-+]?\d{1,6}(?:\.\d{1,4})?", re.ASCII)
_DATE_PATTERN = re.compile(r"((?:19|20)\d\d)(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)

type MeasureKey = tuple[str | None, str]  # An instrument, which is None for an IQ, and a measure.


class InvalidEntryError(ValueError):
    """`code` is the message's translation key, and `message_arguments` fill its placeholders."""

    def __init__(self, code: str, *message_arguments: float) -> None:
        self.code, self.message_arguments = code, message_arguments


def build_fact(kind: FactKind, values: Mapping[str, str], old_fact: Any) -> Fact:
    """Return `old_fact` with the entered `values`, or a new fact if `old_fact` is None."""
    match kind:
        case "score":
            return _build_score(values, old_fact)
        case "diagnosis":
            return _build_diagnosis(values, old_fact)
        case "symptom":
            return _build_symptom(values, old_fact)


@cache
def load_score_definitions() -> dict[MeasureKey, list[ScoreDefinition]]:
    """Return the types of score that each measure can have."""
    definitions: dict[MeasureKey, list[ScoreDefinition]] = {
        (None, measure): [_SQ_DEFINITION if measure == "sq" else _COGNITIVE_DEFINITION]
        for measure in MEASURES
        if measure not in ("iq", "total")  # Extraction resolves these names to other measures.
    }
    for instrument in load_instruments().instruments.values():
        for definition in instrument.scores:
            for condition in (None, *instrument.conditions):
                for scale in definition.scales:
                    key = instrument.name, definition.format_measure(scale, condition)
                    definitions.setdefault(key, []).append(definition)
    return definitions


def list_diagnosis_ids() -> list[str]:
    return [diagnosis for diagnosis in load_diagnoses() if diagnosis != UNLISTED_DIAGNOSIS]


def format_measure_key(key: MeasureKey) -> str:
    return f"{key[1]} {key[0] or ''}".strip()


def get_session(score: PsychometricScore) -> str:
    return "invalid" if score.is_valid is False else "current" if score.is_current else "earlier"


def _build_score(
    values: Mapping[str, str], old_score: PsychometricScore | None
) -> PsychometricScore:
    definitions = load_score_definitions()
    if old_score:
        instrument, measure = old_score.instrument, old_score.measure
    else:
        keys = {format_measure_key(key): key for key in definitions}
        instrument, measure = keys[_parse_choice(values, "measure", keys)]
    if not (candidates := definitions.get((instrument, measure), definitions.get((None, measure)))):
        raise InvalidEntryError("unknown_measure")
    value, definition = _parse_value(values.get("value", ""), candidates)
    session = _parse_choice(values, "session", SESSIONS)
    informant = _parse_choice(values, "informant", ("", *get_args(Informant))) or None
    interpretation: Interpretation | None
    if old_score and (old_score.value, old_score.informant) == (value, informant):
        interpretation = old_score.interpretation
    elif (instrument, measure) in definitions and instrument:
        interpretation = interpret_scale_score(definition, informant, value, None, None)
    else:
        interpretation = interpret_cognitive_score(value, None)
    return PsychometricScore(
        *(measure, value, session == "current", 0, 0, ""),
        instrument=instrument,
        informant=informant,
        tested_on=_parse_date(values.get("tested_on", "")),
        is_valid=session != "invalid",
        interpretation=interpretation,
    )


def _build_diagnosis(values: Mapping[str, str], old_entry: Diagnosis | None) -> Diagnosis:
    diagnosis = (
        old_entry.diagnosis
        if old_entry
        else _parse_choice(values, "diagnosis", list_diagnosis_ids())
    )
    status = _parse_choice(values, "status", get_args(DiagnosisStatus))
    severity = _parse_choice(values, "severity", ("", *get_args(Severity))) or None
    presentation = _parse_choice(values, "presentation", ("", *get_args(Presentation))) or None
    if presentation and diagnosis != "adhd":
        raise InvalidEntryError("presentation_without_adhd")
    entry = Diagnosis(diagnosis, None, status, severity, presentation, 0, 0, "")
    specifiers = {severity, presentation}
    if old_entry:
        specifiers ^= {old_entry.severity, old_entry.presentation}
    # The report's own code is kept, unless a specifier that determines the code has changed.
    known_entry = load_diagnoses().get(diagnosis)
    if old_entry and not (known_entry and specifiers & known_entry.icd10.keys()):
        entry.icd10 = old_entry.icd10
        return entry
    return complete_diagnosis(entry)


def _build_symptom(values: Mapping[str, str], old_entry: Symptom | None) -> Symptom:
    code = old_entry.symptom if old_entry else _parse_choice(values, "symptom", SYMPTOM_CODES)
    assertion = _parse_choice(values, "assertion", get_args(Assertion))
    informant = _parse_choice(values, "informant", ("", *get_args(Informant))) or None
    setting = old_entry.setting if old_entry else None
    return Symptom(code, assertion, informant, setting, 1.0, 0, 0, "")


def _parse_choice(values: Mapping[str, str], name: str, choices: Collection[str]) -> Any:
    if (choice := values.get(name, "")) not in choices:
        raise InvalidEntryError("no_choice")
    return choice


def _parse_value(text: str, candidates: list[ScoreDefinition]) -> tuple[float, ScoreDefinition]:
    """Return the number in `text`, and the first of `candidates` that allows it."""
    text = normalize_nfkc(text[:100]).strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER_PATTERN.fullmatch(text):
        value = float(text)
        for definition in candidates:
            minimum, maximum = definition.range
            if minimum <= value <= maximum and (definition.has_decimals or value.is_integer()):
                return value, definition
    code = "impossible_score" if candidates[0].has_decimals else "impossible_integer_score"
    raise InvalidEntryError(code, *candidates[0].range)


def _parse_date(text: str) -> str | None:
    """Return `text` if it is a past year, month or day in ISO 8601, or None if it is blank."""
    if not (text := text.strip()):
        return None
    try:
        match = _DATE_PATTERN.fullmatch(text)
        first_day = match and date(*(int(part or 1) for part in match.groups()))
    except ValueError:
        first_day = None
    # One day of tolerance, since the physician's time zone may be ahead of the server's.
    if not first_day or (first_day - date.today()).days > 1:
        raise InvalidEntryError("bad_date")
    return text
