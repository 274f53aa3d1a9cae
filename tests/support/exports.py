"""Run the export writers on a deployment's database, in the test's process."""

import csv
import json
from datetime import UTC

from fhir.resources.R4B.observation import Observation

from db.results.current import NO_FILTER, ROW_READERS
from db.schema import open_transaction
from nightchart.exports.fhir import PatientReferences
from nightchart.exports.omop import NoteNlpWriter
from nightchart.exports.writers import build_writers


def export_rows(deployment, export_format, view):
    writer = build_writers(NoteNlpWriter(1, UTC), PatientReferences())[export_format, view]
    with open_transaction(deployment.settings, read_only=True) as cursor:
        output = b"".join(writer.iter_lines(ROW_READERS[writer.row_set](cursor, NO_FILTER)))
    lines = output.decode("utf-8-sig").splitlines(keepends=True)
    return list(
        csv.DictReader(lines) if export_format in ("csv", "omop") else map(json.loads, lines)
    )


def export_observations(deployment):
    resources = export_rows(deployment, "fhir", "scores")
    for resource in resources:
        Observation.model_validate(resource)
    return {
        resource["id"]: (resource["status"], resource.get("valueQuantity", {}).get("value"))
        for resource in resources
    }
