"""Test which passages are quoted for and against each diagnosis, by new and released models."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.clinical_data import read_fictional_reports
from benchmarks.generalization import OTHER_LANGUAGE_TEXTS
from nightchart.modelfile import ModelFile
from nightchart.reports.concepts import parse_concept
from nightchart.reports.consistency.label_mapping import map_labels
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.synthetic.reports import INVALID_TEXTS

RELEASES_DIRECTORY = Path(__file__).parents[2] / "compatibility/releases"
RELEASED_MODELS = ["0.1.0/reports-1-lr.zip", "0.2.0/reports-2-lr.zip", "0.2.0/reports-2-xgb.zip"]
REPORTS = read_fictional_reports("development")
UNSEEN_REPORTS = [report for report in REPORTS if report["id"][2] == "c"]
TABLE_REPORT = """CONFIDENTIAL: not to be copied without the consent of the family.
He is right-handed and sleeps well. He fidgeted and squirmed constantly during testing.
He often loses his books and blurts out answers. He sat well for 90 minutes on the second day.

Results
VCI\tWMI\tPSI\tFSIQ
111\t112\t99\t103

Conners 3 teacher ratings: Inattention T = 76, Hyperactivity T = 74."""


@pytest.fixture(scope="module")
def model_file():
    rows = [
        {"text": report["text"], "label": report["label"]}
        for report in REPORTS
        if report not in UNSEEN_REPORTS
    ]
    return train(rows, "lr", trials=1).file


@pytest.fixture(scope="module", params=["new", *RELEASED_MODELS])
def predictions(request, model_file):
    is_new = request.param == "new"
    file = model_file if is_new else ModelFile.load(RELEASES_DIRECTORY / request.param)
    return ReportModel(file).score([report["text"] for report in UNSEEN_REPORTS] + [TABLE_REPORT])


def iter_overlapping(entries, start, end):
    return (entry for entry in entries if entry.start_char < end and start < entry.end_char)


def test_each_quote_is_on_the_side_that_its_finding_implies(predictions):
    diagnosis_quotes = 0
    for prediction in filter(lambda prediction: prediction.evidence, predictions):
        meanings = map_labels(list(prediction.probabilities))
        top_label = max(prediction.probabilities, key=prediction.probabilities.get)
        for quote in prediction.evidence:
            assert (quote.contribution > 0) == (quote.supports == top_label)
            if quote.diagnosis is None:
                assert quote.contribution > 0
                assert quote.bearing != "sign"
                continue
            diagnosis_quotes += 1
            is_in_label = quote.diagnosis in meanings[quote.supports].diagnoses
            assert is_in_label == (quote.direction == "for")
    assert diagnosis_quotes > 30


def test_present_symptom_is_never_quoted_against_its_diagnosis(predictions):
    for prediction in predictions:
        for quote in prediction.evidence:
            present_diagnoses = {
                parse_concept(f"#symptom.{symptom.symptom}=present").diagnosis
                for symptom in iter_overlapping(
                    prediction.symptoms, quote.start_char, quote.sentence_end
                )
                if symptom.assertion == "present"
            }
            assert quote.direction != "against" or quote.diagnosis not in present_diagnoses


def test_only_a_present_symptom_or_a_clinical_score_is_a_sign(predictions):
    for prediction in predictions:
        signs = [symptom for symptom in prediction.symptoms if symptom.assertion == "present"] + [
            score
            for score in prediction.scores
            if score.interpretation == "clinical" or (score.is_current and score.value <= 70)
        ]
        for quote in prediction.evidence:
            if quote.bearing == "sign":
                assert any(iter_overlapping(signs, quote.start_char, quote.end_char)), quote


def test_report_is_explained_by_its_findings_with_their_measures(model_file):
    [prediction] = ReportModel(model_file).score([TABLE_REPORT])
    assert max(prediction.probabilities, key=prediction.probabilities.get) == "ADHD"
    quotes = {quote.quote: quote for quote in prediction.evidence}
    assert quotes["103"].sentence == "VCI\tWMI\tPSI\tFSIQ\n111\t112\t99\t103"
    assert (quotes["103"].direction, quotes["103"].diagnosis) == (
        "against",
        "intellectual_disability",
    )
    [symptom] = [quote for quote in prediction.evidence if "squirmed" in quote.sentence]
    assert (symptom.bearing, symptom.diagnosis, symptom.supports) == ("sign", "adhd", "ADHD")
    for quote in prediction.evidence:
        assert not quote.sentence.startswith(("CONFIDENTIAL", "He is right-handed"))
        assert "sat well" not in quote.quote or quote.direction == "against"


def test_weights_of_concepts_follow_their_directions(model_file):
    labels, weights = model_file.settings["labels"], model_file.arrays["weights"]
    meanings, checked_count = map_labels(labels), 0
    for feature, name in enumerate(model_file.settings["morphemes"]):
        if name.startswith("#") and (concept := parse_concept(name)).direction:
            has_diagnosis = np.array(
                [concept.diagnosis in meanings[label].diagnoses for label in labels]
            )
            if has_diagnosis.any():
                signed_weights = concept.direction * weights[feature]
                assert signed_weights[has_diagnosis].min() >= signed_weights[~has_diagnosis].max()
                checked_count += 1
    assert checked_count > 40


def test_other_writers_are_judged_and_foreign_text_is_not(model_file):
    model = ReportModel(model_file)
    predictions = model.score([report["text"] for report in UNSEEN_REPORTS])
    is_correct = [
        prediction.label == report["label"]
        for prediction, report in zip(predictions, UNSEEN_REPORTS, strict=True)
        if prediction.label
    ]
    assert len(is_correct) > 0.6 * len(predictions)
    assert np.mean(is_correct) > 0.9
    foreign_predictions = model.score([*OTHER_LANGUAGE_TEXTS, INVALID_TEXTS[-1]])
    assert {prediction.reason for prediction in foreign_predictions} <= {
        "unfamiliar",
        "unrecognised",
    }
