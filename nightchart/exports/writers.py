"""The table of export writers, keyed by format and view."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nightchart.errors import NightchartError
from nightchart.exports import tables
from nightchart.exports.answers import build_observation, iter_responses_csv
from nightchart.exports.fhir import FhirElement, PatientReferences, build_risk_assessment
from nightchart.exports.fhir_scores import iter_score_observations
from nightchart.exports.omop import NoteNlpWriter
from nightchart.exports.rows import ReportScores, RowSet


class ExportFormat(StrEnum):
    jsonl = "jsonl"
    csv = "csv"
    omop = "omop"
    fhir = "fhir"


class ExportView(StrEnum):
    predictions = "predictions"
    evidence = "evidence"
    scores = "scores"
    diagnoses = "diagnoses"
    symptoms = "symptoms"
    flags = "flags"
    corrections = "corrections"
    items = "items"
    answers = "answers"


class ExportWriter(NamedTuple):
    """A function that converts rows to output lines, and the set of rows that it needs."""

    row_set: RowSet
    iter_lines: Callable[[Iterable[Any]], Iterator[bytes]]


def build_writers(
    note_nlp_writer: NoteNlpWriter, patient_references: PatientReferences
) -> dict[tuple[str, str], ExportWriter]:
    """Return the writer of each supported pair of an `ExportFormat` and an `ExportView`."""
    iter_risk_assessments = partial(_iter_fhir_lines, build_risk_assessment, patient_references)
    iter_observations = partial(_iter_fhir_lines, build_observation, patient_references)
    writers = {
        ("jsonl", "predictions"): ExportWriter("reports", tables.iter_json_lines),
        ("jsonl", "flags"): ExportWriter("flags", tables.iter_json_lines),
        ("jsonl", "items"): ExportWriter("items", tables.iter_json_lines),
        ("jsonl", "answers"): ExportWriter("responses", tables.iter_json_lines),
        ("csv", "predictions"): ExportWriter("reports", tables.iter_predictions_csv),
        ("csv", "flags"): ExportWriter("flags", tables.iter_flags_csv),
        ("csv", "items"): ExportWriter("items", tables.iter_items_csv),
        ("csv", "answers"): ExportWriter("responses", iter_responses_csv),
        ("omop", "predictions"): ExportWriter("read_reports", note_nlp_writer.iter_lines),
        ("fhir", "predictions"): ExportWriter("ever_read_reports", iter_risk_assessments),
        ("fhir", "scores"): ExportWriter(
            "ever_read_scores", partial(_iter_score_lines, patient_references)
        ),
        ("fhir", "answers"): ExportWriter("ever_scored_responses", iter_observations),
    }
    for name in tables.ENTRY_CLASSES:
        iter_json_lines = partial(tables.iter_entries_json_lines, name)
        writers["jsonl", name] = ExportWriter("reports", iter_json_lines)
        writers["csv", name] = ExportWriter("reports", partial(tables.iter_entries_csv, name))
    for name in ("evidence", "scores", "diagnoses", "symptoms", "flags"):
        iter_note_nlp_lines = partial(note_nlp_writer.iter_lines, list_name=name)
        writers["omop", name] = ExportWriter("read_reports", iter_note_nlp_lines)
    return writers


def _iter_score_lines(
    patient_references: PatientReferences, reports: Iterable[tuple[int, ReportScores]]
) -> Iterator[bytes]:
    return tables.iter_json_lines(
        resource
        for generation, report in reports
        for resource in iter_score_observations(report, patient_references, generation)
    )


def _iter_fhir_lines[Row](
    build_resource: Callable[[Row, PatientReferences, int], FhirElement],
    patient_references: PatientReferences,
    rows: Iterable[tuple[int, Row]],
) -> Iterator[bytes]:
    return tables.iter_json_lines(
        build_resource(row, patient_references, generation) for generation, row in rows
    )


def infer_format(output_path: Path | None) -> ExportFormat:
    suffix = output_path.suffix.lower() if output_path else ""
    if suffix in (".xlsx", ".xls"):
        raise NightchartError(
            f"--out ends in {suffix}, but nightchart writes no workbooks. Name a .csv file, which "
            "Excel opens."
        )
    return ExportFormat.csv if suffix == ".csv" else ExportFormat.jsonl
