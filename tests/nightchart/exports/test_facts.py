"""Every export has a report's facts and flags, with or without a model."""

import csv
import json
from datetime import UTC, datetime

import pytest
from fhir.resources.R4B.observation import Observation
from fhir.resources.R4B.riskassessment import RiskAssessment
from msgspec import Raw
from msgspec.json import encode

from db.results.purge import purge_history
from db.schema import open_transaction
from nightchart.errors import NightchartError
from nightchart.exports.fhir import PatientReferences, build_risk_assessment
from nightchart.exports.fhir_scores import iter_score_observations
from nightchart.exports.omop import NoteNlpWriter
from nightchart.exports.rows import CurrentReport, ReportScores, ReportVerdict
from nightchart.results import PsychometricScore, Quote, Symptom
from tasks.pools import RECORD_TYPES
from tests.support.exports import export_observations, export_rows
from tests.support.flagged_reports import ADHD_REPORT, LOW_IQ_REPORT
from tests.support.in_process_night import run_night

NOW = datetime(2026, 3, 1, tzinfo=UTC)


def build_report(**fields):
    values = dict.fromkeys(CurrentReport.__struct_fields__[:12]) | {
        "id": "1",
        "state": "scored",
        "label": "ADHD",
        "probabilities": Raw('{"ADHD": 0.9, "other": 0.1}'),
        "evidence": Raw("[]"),
        "scored_at": NOW,
    }
    return CurrentReport(**values | fields)


def test_exports_have_facts_without_a_model_and_retract_lost_scores(empty_deployment):
    deployment = empty_deployment.initialize()
    texts = {"1": LOW_IQ_REPORT, "2": ADHD_REPORT}
    rows = [(key, f"p{key}", text) for key, text in texts.items()]
    deployment.insert_rows("reports", "report_id patient_id text", rows)
    run_night(deployment)

    reports = export_rows(deployment, "jsonl", "predictions")
    assert [(report["state"], report["verdict"]) for report in reports] == 2 * [("extracted", None)]
    note_rows = export_rows(deployment, "omop", "predictions")
    for view in ("diagnoses", "symptoms", "scores", "flags"):
        entries = [{"id": report["id"]} | entry for report in reports for entry in report[view]]
        assert entries or view == "symptoms"
        for entry, row in zip(entries, export_rows(deployment, "jsonl", view), strict=True):
            assert entry.items() <= row.items()
        quotes = [entry["quote"] for entry in entries]
        assert [row["quote"] for row in export_rows(deployment, "csv", view)] == quotes
        view_rows = export_rows(deployment, "omop", view)
        assert [row["lexical_variant"] for row in view_rows] == quotes
        assert all(row in note_rows for row in view_rows)
    assert len({row["note_nlp_id"] for row in note_rows}) == len(note_rows)
    for row in note_rows:
        assert texts[row["note_id"]].startswith(row["lexical_variant"], int(row["offset"]))
    assert "IQ 62" in export_rows(deployment, "csv", "predictions")[0]["flags"]
    for resource in export_rows(deployment, "fhir", "predictions"):
        assert RiskAssessment.model_validate(resource).prediction is None

    deployment.execute_sql("""
        INSERT INTO nightchart.verdicts (
            record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state,
            username
        )
        SELECT id, 0, patient_id, jsonb_build_array(content_hash), false, 'ID', '', state, 'kim'
        FROM nightchart.ledger WHERE key = '1'
    """)
    assert export_rows(deployment, "jsonl", "predictions")[0]["verdict"]["username"] == "kim"
    assert [row["verdict"] for row in export_rows(deployment, "csv", "predictions")] == ["ID", ""]

    observations = export_observations(deployment)
    assert list(observations.values()) == [("preliminary", 62), ("preliminary", 101)]
    deployment.execute_sql("""
        UPDATE emr.reports SET status = 'retracted' WHERE report_id = '1';
        UPDATE emr.reports SET text = replace(text, 'Full Scale IQ', 'Working Memory Index')
    """)
    run_night(deployment)
    amended_observations = export_observations(deployment)
    assert [amended_observations[key] for key in observations] == 2 * [("entered-in-error", None)]
    assert len(amended_observations) == 3
    with open_transaction(deployment.settings) as cursor:
        assert purge_history(cursor, RECORD_TYPES.values(), 0) == 2
    assert export_observations(deployment) == amended_observations


def test_invalid_score_has_no_value_and_earlier_score_has_its_own_date():
    scores = [
        PsychometricScore("fsiq", 55, False, 0, 2, "55", is_valid=False),
        PsychometricScore("fsiq", 90, False, 0, 2, "90", tested_on="2021", is_valid=True),
        PsychometricScore("total", 31, True, 0, 2, "31", "k_ars", "parent", None, True, "clinical"),
    ]
    report = ReportScores("1", "p", "extracted", None, NOW, NOW, "6", Raw(encode(scores)), None)
    invalid, earlier, rating = json.loads(
        encode(list(iter_score_observations(report, PatientReferences())))
    )
    for resource in (invalid, earlier, rating):
        Observation.model_validate(resource)
    assert "valueQuantity" not in invalid
    assert earlier["effectiveDateTime"] == "2021"
    assert invalid["id"] != earlier["id"]
    assert rating["interpretation"][0]["coding"][0]["code"] == "A"


@pytest.mark.parametrize(("label", "status"), [("ADHD", "preliminary"), ("ID", "entered-in-error")])
def test_rejected_label_is_not_sent(label, status):
    verdict = ReportVerdict(label == "ADHD", label, "", "kim", NOW, "ADHD")
    report = build_report(verdict=Raw(encode(verdict)))
    resource = build_risk_assessment(report, PatientReferences())
    assert (resource["status"], "prediction" in resource) == (status, label == "ADHD")
    assert resource["note"][0]["authorString"] == "kim"

    quote = Quote(1, "ADHD", 0.5, "fidgets", 0, 7, "Fidgets", "Fidgets.", "present")
    report.evidence = Raw(encode([quote]))
    lines = b"".join(NoteNlpWriter(1, UTC).iter_lines([(1, report)])).decode().splitlines()
    *passage_rows, verdict_row = csv.DictReader(lines)
    assert len(passage_rows) == (label == "ADHD")
    assert verdict_row["term_modifiers"] == (
        f"fact=verdict,rejects_label={str(label != 'ADHD').lower()},physician=kim,label={label}"
    )


def test_fact_ids_never_overlap_another_reports_or_the_evidence():
    symptoms = 111 * [Symptom("IA1", "negated", None, None, 0.9, 0, 4, "calm")]
    report = build_report(symptoms=Raw(encode(symptoms)))
    writer = NoteNlpWriter(1, UTC)
    lines = b"".join(writer.iter_lines([(1, report), (2, report)])).decode().splitlines()
    rows = list(csv.DictReader(lines))
    assert len({row["note_nlp_id"] for row in rows}) == 220
    assert writer.omitted_fact_count == 2
    assert {row["term_exists"] for row in rows} == {"N"}
    with pytest.raises(NightchartError, match="another --last-id"):
        list(NoteNlpWriter(1000, UTC, last_id=1305).iter_lines([(1, report)]))
