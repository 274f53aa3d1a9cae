"""Predictions as FHIR R4 RiskAssessment resources: one for each report, under a fixed id."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from nightchart.exports.corrections import format_correction, is_label_rejected
from nightchart.exports.rows import (
    CurrentReport,
    CurrentResponse,
    ReportCorrection,
    ReportScores,
    ReportVerdict,
    decode_corrections,
    decode_probabilities,
    decode_quotes,
    decode_verdict,
    format_quote,
)
from nightchart.text.normalization import collapse_whitespace

FhirElement = dict[str, Any]

RESULT_STATES = ("scored", "needs_review", "extracted")
SURVEY_CATEGORY = {
    "system": "http://terminology.hl7.org/CodeSystem/observation-category",
    "code": "survey",
}

_FHIR_ID_PATTERN = re.compile(r"[A-Za-z0-9.-]{1,64}")
_CONTROL_PATTERN = re.compile(r"[\x00-\x1f]")
_ASSESSMENT_CODE = {"text": "Resemblance of a psychological report's wording to past reports"}
_DISCLAIMER_NOTE = {
    "text": "Decision support, not a diagnosis. A probability says how far the wording resembles "
    "past reports, and one label does not exclude another."
}


@dataclass(frozen=True)
class PatientReferences:
    """Builds each resource's `subject`: an identifier in `system`, and optionally a reference."""

    system: str | None = None
    link_patients: bool = False

    def build_subject(self, patient_id: str | None) -> FhirElement:
        subject = build_reference(patient_id, "Patient without a usable id")
        subject["type"] = "Patient"
        if "identifier" in subject:
            del subject["display"]
            if self.system:
                subject["identifier"]["system"] = self.system
        # Opt-in, because a chart number may equal another patient's id on the FHIR server.
        if self.link_patients and _FHIR_ID_PATTERN.fullmatch(patient_id or ""):
            subject["reference"] = f"Patient/{patient_id}"
        return subject


def build_risk_assessment(
    report: CurrentReport, patient_references: PatientReferences, generation: int = 0
) -> FhirElement:
    """Build the resource for `report`, with a stable id that replaces any earlier export."""
    verdict = decode_verdict(report.verdict)
    is_rejected = is_label_rejected(report, verdict)
    is_current = report.state in RESULT_STATES and not is_rejected
    resource: FhirElement = {
        "resourceType": "RiskAssessment",
        "id": build_resource_id(f"nightchart report {report.id}".encode(), generation),
        "status": "preliminary" if is_current else "entered-in-error",
        "code": _ASSESSMENT_CODE,
        "subject": patient_references.build_subject(report.patient_id),
        "basis": [build_reference(report.id, "Psychological report")],
    }
    if is_rejected:
        return resource | {"note": _build_physician_notes(report, verdict)}
    if not is_current:
        return resource | {"note": [{"text": f"No result stands: {format_state(report)}."}]}
    resource["occurrenceDateTime"] = report.scored_at
    model = f"model {report.model_version}" if report.model_version else "without a model"
    resource["method"] = {"text": f"nightchart {model}, reading {report.reading_revision}"}
    notes = [*_build_fact_notes(report), *_build_physician_notes(report, verdict), _DISCLAIMER_NOTE]
    if report.state == "extracted":
        return resource | {"note": [{"text": "No model was active, so there is no label."}, *notes]}
    if report.state == "needs_review":
        subject = "The model gave" if report.model_version else "There is"
        abstention = {"text": f"{subject} no label: {format_state(report)}."}
        return resource | {"note": [abstention, *notes]}
    return resource | {"prediction": _build_predictions(report), "note": notes}


def build_resource_id(identity: bytes, generation: int) -> str:
    """Return a digest of `identity`. `generation` counts the earlier records with the same key."""
    prefix = b"%d " % generation if generation else b""
    return hashlib.sha256(prefix + identity).hexdigest()


def build_concept(text: str) -> FhirElement:
    """Build a CodeableConcept or an Annotation that has only `text`."""
    return {"text": replace_control_characters(text)}


def build_reference(value: str | None, display: str) -> FhirElement:
    """Build a Reference, omitting a `value` that FHIR forbids: a sanitized id could collide."""
    if value and not value.isspace() and not _CONTROL_PATTERN.search(value):
        return {"identifier": {"value": value}, "display": display}
    return {"display": display}


def _build_predictions(report: CurrentReport) -> list[FhirElement]:
    probabilities, quotes = (
        decode_probabilities(report.probabilities),
        decode_quotes(report.evidence),
    )
    predictions = []
    for label in sorted(probabilities, key=probabilities.__getitem__, reverse=True):
        percentage = round(100 * probabilities[label], 2)
        prediction = {"outcome": {"text": label}, "probabilityDecimal": percentage}
        if passages := [format_quote(quote) for quote in quotes if quote.supports == label]:
            prediction["rationale"] = replace_control_characters("; ".join(passages))
        predictions.append(prediction)
    return predictions


def _build_fact_notes(report: CurrentReport) -> list[FhirElement]:
    """Return a note with the scores and impression extracted from `report`, if it has any."""
    scores = {"Full-scale IQ": report.fsiq, "Adaptive score": report.adaptive_score}
    sentences = [f"{name}: {value:g}." for name, value in scores.items() if value is not None]
    if report.impression:
        sentences.append(
            f"The psychologist's impression: “{collapse_whitespace(report.impression)}”"
        )
    return [{"text": replace_control_characters(" ".join(sentences))}] if sentences else []


def _build_physician_notes(
    report: CurrentReport, verdict: ReportVerdict | None
) -> list[FhirElement]:
    """Return an Annotation with its author for the verdict and for each correction."""
    notes: list[tuple[ReportVerdict | ReportCorrection, str]] = [
        (correction, f"A physician's correction: {format_correction(correction)}.")
        for correction in decode_corrections(report.corrections)
    ]
    if verdict:
        text = f"A physician's verdict: {verdict.label}."
        if is_label_rejected(report, verdict):
            text = f"No result stands: a physician rejected the label, and chose {verdict.label}."
        notes.insert(0, (verdict, text))
    return [
        {"authorString": source.username, "time": source.given_at} | build_concept(text)
        for source, text in notes
    ]


def replace_control_characters(text: str) -> str:
    return _CONTROL_PATTERN.sub(" ", text)


def format_state(result: CurrentReport | CurrentResponse | ReportScores) -> str:
    return f"{result.state} ({result.reason})" if result.reason else result.state
