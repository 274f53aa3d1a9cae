"""Scored responses as CSV, and as FHIR R4 Observation resources under fixed ids."""

from collections.abc import Iterable, Iterator

from msgspec import Raw
from msgspec.json import decode, encode
from msgspec.structs import astuple

from nightchart.answers.records import ScaleScore, SymptomCount, SymptomSummary
from nightchart.exports.fhir import (
    SURVEY_CATEGORY,
    FhirElement,
    PatientReferences,
    build_concept,
    build_reference,
    build_resource_id,
    format_state,
    replace_control_characters,
)
from nightchart.exports.rows import CurrentResponse
from nightchart.exports.tables import iter_csv_lines

_DISCLAIMER_NOTE = {
    "text": "A screen is not a diagnosis. A range spans all the ways to fill the blanks."
}


def iter_responses_csv(responses: Iterable[CurrentResponse]) -> Iterator[bytes]:
    rows = (
        [*map(_encode_json_cell, astuple(response)), _get_total_score(response)]
        for response in responses
    )
    return iter_csv_lines([*CurrentResponse.__struct_fields__, "total"], rows)


def build_observation(
    response: CurrentResponse, patient_references: PatientReferences, generation: int = 0
) -> FhirElement:
    """Build the Observation for `response`, with a stable id that replaces any earlier export."""
    identity = encode(["nightchart response", response.instrument, response.id])
    is_current = response.state in ("scored", "needs_review")
    resource: FhirElement = {
        "resourceType": "Observation",
        "id": build_resource_id(identity, generation),
        "status": "preliminary" if is_current else "entered-in-error",
        "category": [{"coding": [SURVEY_CATEGORY]}],
        "code": build_concept(f"Scores of {response.instrument}"),
        "subject": patient_references.build_subject(response.patient_id),
        "derivedFrom": [build_reference(response.id, "Questionnaire response")],
    }
    if not is_current:
        return resource | {"note": [{"text": f"No result stands: {format_state(response)}."}]}
    if response.answered_at:
        resource["effectiveDateTime"] = response.answered_at
    if informant := (response.informant or "").strip():
        resource["performer"] = [{"display": replace_control_characters(informant)}]
    resource["issued"] = response.scored_at
    key_description = f"nightchart key {response.key}, version {response.key_version}"
    resource["method"] = build_concept(f"{key_description}, reading {response.reading_revision}")
    if response.state == "needs_review":
        return resource | {"note": [{"text": f"No score is given: {format_state(response)}."}]}
    return resource | {"component": list(_iter_components(response)), "note": [_DISCLAIMER_NOTE]}


def _iter_components(response: CurrentResponse) -> Iterator[FhirElement]:
    for name, scale in response.scales.items():
        yield {"code": build_concept(f"Scale {name}")} | _build_value(scale)
    for name, outcome in response.screens.items():
        code = build_concept(f"Screen {name} ({response.rules[name]})")
        yield {"code": code, "valueCodeableConcept": build_concept(outcome)}
    if symptoms := decode(response.symptoms, type=SymptomSummary | None):
        for domain in ("inattention", "hyperactivity_impulsivity"):
            count: SymptomCount = getattr(symptoms, domain)
            component = {"code": build_concept(f"DSM-5 symptoms of {domain}")} | _build_value(count)
            if count.screen:
                interpretation = f"{count.screen} against a threshold of {symptoms.threshold}"
                component["interpretation"] = [build_concept(interpretation)]
            yield component


def _build_value(score: ScaleScore | SymptomCount) -> FhirElement:
    if score.value is not None:
        return {"valueQuantity": {"value": score.value}}
    return {"valueRange": {"low": {"value": score.low}, "high": {"value": score.high}}}


def _encode_json_cell(value: object) -> object:
    if not isinstance(value, dict | Raw):
        return value
    return None if (json_text := encode(value).decode()) in ("{}", "null") else json_text


def _get_total_score(response: CurrentResponse) -> float | None:
    return response.scales["total"].value if response.scales else None
