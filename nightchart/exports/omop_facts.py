"""The cells of NOTE_NLP that describe a report's facts, flags, corrections and verdict."""

from collections.abc import Callable
from typing import NamedTuple

from nightchart.exports.corrections import format_fact_fields, is_label_rejected
from nightchart.exports.rows import (
    CurrentReport,
    StoredDiagnosis,
    StoredFlag,
    StoredScore,
    StoredSymptom,
    decode_corrections,
    decode_diagnoses,
    decode_flags,
    decode_scores,
    decode_symptoms,
    decode_verdict,
)
from nightchart.results import Assertion

ASSERTION_MODIFIERS: dict[Assertion, str] = {
    "present": "negated=false,uncertain=false,subject=patient",
    "negated": "negated=true,uncertain=false,subject=patient",
    "possible": "negated=false,uncertain=true,subject=patient",
    "other_person": "negated=false,uncertain=false,subject=other",
}
_ASSERTIONS_BY_STATUS: dict[str, Assertion] = {
    "suspected": "possible",
    "deferred": "possible",
    "excluded": "negated",
}

type _Entry = StoredDiagnosis | StoredFlag | StoredScore | StoredSymptom


class Term(NamedTuple):
    offset: str  # Empty if `text` is no quote of the report, as for a fact that a physician added.
    text: str
    term_exists: str
    term_temporal: str
    term_modifiers: str


class FactList(NamedTuple):
    """How one list of a report is written. `name` is the view that selects it."""

    name: str
    id_count: int  # The ids reserved in each report. Sites store ids, so none may move.
    list_terms: Callable[[CurrentReport], list[Term]]


def _list_diagnosis_terms(report: CurrentReport) -> list[Term]:
    terms = []
    for entry in decode_diagnoses(report.diagnoses):
        assertion = _ASSERTIONS_BY_STATUS.get(entry.status, "present")
        fields = _format_fields(entry, "diagnosis", "icd10", "status", "severity", "presentation")
        terms.append(
            Term(
                *_locate_entry(entry, entry.diagnosis),
                "Y" if entry.status == "affirmed" else "N",
                "past" if entry.status == "historical" else "",
                f"{ASSERTION_MODIFIERS[assertion]},fact=diagnosis,{fields}",
            )
        )
    return terms + _list_removal_terms(report, "diagnosis")


def _list_symptom_terms(report: CurrentReport) -> list[Term]:
    return [
        Term(
            *_locate_entry(entry, entry.symptom),
            "Y" if entry.assertion == "present" else "N",
            "",
            f"{ASSERTION_MODIFIERS[entry.assertion]},fact=symptom,"
            f"{_format_fields(entry, 'symptom', 'informant', 'setting')},"
            f"confidence={entry.confidence:.3f}",
        )
        for entry in decode_symptoms(report.symptoms)
    ] + _list_removal_terms(report, "symptom")


def _list_score_terms(report: CurrentReport) -> list[Term]:
    names = "measure value is_current is_valid instrument informant tested_on interpretation"
    return [
        Term(
            *_locate_entry(entry, entry.measure),
            "Y" if entry.is_current and entry.is_valid is not False else "N",
            "past" if entry.is_valid and not entry.is_current else "",
            f"fact=score,{_format_fields(entry, *names.split())}",
        )
        for entry in decode_scores(report.scores)
    ] + _list_removal_terms(report, "score")


def _list_flag_terms(report: CurrentReport) -> list[Term]:
    return [
        Term(
            *_locate_entry(entry, entry.rule),
            "",
            "",
            f"fact=flag,{_format_fields(entry, 'rule', 'status')}",
        )
        for entry in decode_flags(report.flags)
    ]


def _list_verdict_terms(report: CurrentReport) -> list[Term]:
    if not (verdict := decode_verdict(report.verdict)):
        return []
    modifiers = (
        f"fact=verdict,rejects_label={_format_value(is_label_rejected(report, verdict))},"
        f"physician={_format_value(verdict.username)},label={_format_value(verdict.label)}"
    )
    return [Term("", verdict.label, "", "", modifiers)]


def _list_removal_terms(report: CurrentReport, fact: str) -> list[Term]:
    """Return a term for each `fact` that a physician struck out, which its list no longer has."""
    return [
        Term(
            "",
            format_fact_fields(correction.original),
            "N",
            "",
            f"fact=correction,removed={fact},corrected_by={_format_value(correction.username)}",
        )
        for correction in decode_corrections(report.corrections)
        if correction.fact == fact and correction.original and not correction.replacement
    ]


def _locate_entry(entry: _Entry, name: str) -> tuple[str, str]:
    """Return the offset and the quote of `entry`, or no offset and `name` if it has no quote."""
    return (str(entry.start_char), entry.quote) if entry.quote else ("", name)


def _format_fields(entry: _Entry, *names: str) -> str:
    """Format `end_char`, `names` and `corrected_by` as name=value pairs, omitting absent ones."""
    names = (*(("end_char",) if entry.quote else ()), *names, "corrected_by")
    values = {name: getattr(entry, name, None) for name in names}
    return ",".join(
        f"{name}={_format_value(value)}" for name, value in values.items() if value is not None
    )


def _format_value(value: str | float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value.replace(",", " ") if isinstance(value, str) else f"{value:.10g}"


FACT_LISTS = (
    FactList("diagnoses", 20, _list_diagnosis_terms),
    FactList("symptoms", 110, _list_symptom_terms),
    FactList("scores", 150, _list_score_terms),
    FactList("flags", 19, _list_flag_terms),
    FactList("verdict", 1, _list_verdict_terms),
)
FACT_IDS_PER_REPORT = sum(fact_list.id_count for fact_list in FACT_LISTS)
