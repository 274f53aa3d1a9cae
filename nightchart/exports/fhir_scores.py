"""A report's test scores as FHIR R4 Observation resources, under fixed ids."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from msgspec.json import encode

from nightchart.exports.fhir import (
    RESULT_STATES,
    SURVEY_CATEGORY,
    FhirElement,
    PatientReferences,
    build_concept,
    build_reference,
    build_resource_id,
    format_state,
)
from nightchart.exports.rows import ReportScores, StoredScore, decode_scores
from nightchart.text.normalization import collapse_whitespace

_INTERPRETATION_SYSTEM = "http://terminology.hl7.org/CodeSystem/v3-ObservationInterpretation"
_INTERPRETATION_CODES = {"normal": "N", "clinical": "A"}  # The system has none for "borderline".


def iter_score_observations(
    report: ReportScores, patient_references: PatientReferences, generation: int = 0
) -> Iterator[FhirElement]:
    """Yield an Observation for each score, and one in error for each that the report has lost.

    An id is a digest of the report id, the measure and the score's ordinal within that measure.
    For a physician's score, the correction's id replaces the ordinal.
    """
    build_base = partial(_build_base, report, generation, patient_references)
    has_result = report.state in RESULT_STATES
    score_counts = Counter[str]()
    lost_corrections = dict(report.corrected_measures or {})
    for score in decode_scores(report.scores) if has_result else ():
        if score.correction_id:
            lost_corrections.pop(score.correction_id)
            resource = build_base(score.measure, f"correction {score.correction_id}")
        else:
            score_counts[score.measure] += 1
            resource = build_base(score.measure, score_counts[score.measure])
        yield resource | _build_score_elements(report, score)
    cause = "the report no longer states it, or a physician corrected it"
    for measure, earlier_count in sorted((report.earlier_score_counts or {}).items()):
        for ordinal in range(score_counts[measure] + 1, earlier_count + 1):
            yield build_base(measure, ordinal) | _build_retraction(report, cause)
    for correction_id, measure in lost_corrections.items():
        retraction = _build_retraction(report, "the physician's correction no longer applies")
        yield build_base(measure, f"correction {correction_id}") | retraction


def _build_retraction(report: ReportScores, cause: str) -> FhirElement:
    """`cause` applies if `report` has a result. Otherwise its state is the cause."""
    cause = cause if report.state in RESULT_STATES else format_state(report)
    return {"status": "entered-in-error", "note": [{"text": f"No score stands: {cause}."}]}


def _build_base(
    report: ReportScores,
    generation: int,
    patient_references: PatientReferences,
    measure: str,
    ordinal: int | str,
) -> FhirElement:
    return {
        "resourceType": "Observation",
        "id": build_resource_id(
            encode(["nightchart score", report.id, measure, ordinal]), generation
        ),
        "status": "preliminary",
        "category": [{"coding": [SURVEY_CATEGORY]}],
        "code": build_concept(measure),
        "subject": patient_references.build_subject(report.patient_id),
        "derivedFrom": [build_reference(report.id, "Psychological report")],
    }


def _build_score_elements(report: ReportScores, score: StoredScore) -> FhirElement:
    elements: FhirElement = {}
    if tested_on := score.tested_on or (score.is_current and report.authored_at):
        elements["effectiveDateTime"] = tested_on
    elements["issued"] = report.scored_at
    if score.informant:
        elements["performer"] = [{"display": score.informant}]
    note = f"Read from the report: “{collapse_whitespace(score.quote)}”"
    method, author = f"nightchart reading {report.reading_revision}", {}
    if score.corrected_by:
        note, method = "Entered by a physician, to correct the extraction", "physician's correction"
        author = {"authorString": score.corrected_by}
    if score.is_valid is False:  # A consumer that ignores notes must not chart this value.
        elements["dataAbsentReason"] = build_concept("The report says that it is not valid")
    else:
        elements["valueQuantity"] = {"value": score.value}
        if score.interpretation:
            elements["interpretation"] = [_build_interpretation(score.interpretation)]
        if not score.is_current:
            note += ". It is not a current result of this evaluation."
    return elements | {
        "method": build_concept(f"{score.instrument}; {method}" if score.instrument else method),
        "note": [author | build_concept(note)],
    }


def _build_interpretation(interpretation: str) -> FhirElement:
    concept = build_concept(interpretation)
    if code := _INTERPRETATION_CODES.get(interpretation):
        concept["coding"] = [{"system": _INTERPRETATION_SYSTEM, "code": code}]
    return concept
