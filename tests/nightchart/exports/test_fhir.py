"""RiskAssessment resources are valid, and a removed result is retracted."""

import json
from datetime import UTC, datetime
from functools import partial

import pytest

# R4B leaves this resource unchanged from R4, and is the closest release in the library.
from fhir.resources.R4B.riskassessment import RiskAssessment
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw
from msgspec.json import encode

from nightchart.exports.fhir import PatientReferences, build_risk_assessment
from nightchart.exports.rows import CurrentReport
from tests.support.in_process_night import discover


def export_resources(deployment, *arguments):
    """Run the FHIR export, validate its resources, and return them by report id."""
    resources = {}
    for line in deployment.run_command(
        "export", "--format", "fhir", *arguments
    ).stdout.splitlines():
        RiskAssessment.model_validate_json(line)
        resource = json.loads(line)
        assert resource["resourceType"] == "RiskAssessment"
        resources[resource["basis"][0]["identifier"]["value"]] = resource
    return resources


def build_current_report(report_id="r", patient_id="p", state="scored", reason=None):
    probabilities = Raw(b'{"ADHD":0.6,"other":0.4}')
    label = None if reason else "ADHD"
    now = datetime.now(UTC)
    return CurrentReport(
        report_id, patient_id, state, reason, label, probabilities, 0, "h", "v", now, 0, Raw(b"[]")
    )


def test_classified_reports_are_preliminary_with_percentages(export_deployment):
    resources = export_resources(export_deployment, "--patient-system", "urn:oid:1.2.3")
    rows = export_deployment.get_predictions()

    assert set(resources) == set(rows) - {"empty", "draft"}
    for report_id, resource in resources.items():
        assert resource["status"] == "preliminary"
        identifier = {"system": "urn:oid:1.2.3", "value": rows[report_id].patient_id}
        assert resource["subject"] == {"type": "Patient", "identifier": identifier}
        assert "not a diagnosis" in resource["note"][-1]["text"]
        assert ("prediction" in resource) == (rows[report_id].state == "scored")
        provenance = (
            f"model {rows[report_id].model_version}, reading {rows[report_id].reading_revision}"
        )
        assert resource["method"] == {"text": f"nightchart {provenance}"}
    scored_row = next(row for row in rows.values() if row.label)
    predictions = resources[scored_row.report_id]["prediction"]
    assert predictions[0]["outcome"]["text"] == scored_row.label
    assert predictions[0]["rationale"]
    probabilities = {
        prediction["outcome"]["text"]: prediction["probabilityDecimal"] / 100
        for prediction in predictions
    }
    assert probabilities == pytest.approx(scored_row.probabilities, abs=1e-4)


def test_removed_result_is_retracted_under_same_id_even_after_purge(export_deployment):
    resources_before = export_resources(export_deployment)
    export_deployment.execute_sql("""
        DELETE FROM emr.reports WHERE report_id = 'r0';
        UPDATE emr.reports SET status = 'retracted' WHERE report_id = 'r1';
        UPDATE emr.reports SET status = 'draft' WHERE report_id = 'r2';
        UPDATE emr.reports SET text = '별첨 참조' WHERE report_id = 'r3';
        UPDATE emr.reports SET patient_id = 'moved' WHERE report_id = 'r4';
    """)
    export_deployment.run_night()
    export_deployment.execute_sql(
        "UPDATE emr.reports SET text = text || ' Addendum.' WHERE report_id = 'r5'"
    )
    discover(export_deployment)
    assert export_deployment.get_predictions()["r5"].state == "pending"

    resources_after = export_resources(export_deployment)
    assert set(resources_after) == set(resources_before)
    export_deployment.run_command("purge", "--older-than", 0)

    for resources in (resources_after, export_resources(export_deployment, "--link-patients")):
        for report_id, previous_resource in resources_before.items():
            resource = resources[report_id]
            is_retracted = report_id in ("r0", "r1", "r2", "r3", "r5")
            assert resource["id"] == previous_resource["id"]
            assert resource["status"] == ("entered-in-error" if is_retracted else "preliminary")
            assert not (is_retracted and "prediction" in resource)
        assert resources["r4"]["subject"]["identifier"]["value"] == "moved"
    assert resources["r4"]["subject"]["reference"] == "Patient/moved"


def test_abstention_exports_no_probability():
    resource = build_risk_assessment(
        build_current_report(state="needs_review", reason="unsure"), PatientReferences()
    )
    assert b"probabilityDecimal" not in encode(resource)
    assert "unsure" in resource["note"][0]["text"]


@given(st.text(max_size=300), st.none() | st.text())
def test_arbitrary_ids_produce_valid_resource_with_unique_id(report_id, patient_id):
    build_resource = partial(
        build_risk_assessment, patient_references=PatientReferences(link_patients=True)
    )
    resource = build_resource(build_current_report(report_id, patient_id))
    validated_resource = RiskAssessment.model_validate_json(encode(resource))
    assert len(validated_resource.id) <= 64
    assert validated_resource.id.isalnum()
    assert (
        validated_resource.id
        != build_resource(build_current_report(report_id + " ", patient_id))["id"]
    )
    assert validated_resource.subject.reference in (None, f"Patient/{patient_id}")
