"""The symptom model's training data, and a small training run."""

from pathlib import Path
from random import Random

import pytest

from nightchart.modelfile import ModelFile
from nightchart.reports.symptoms.extraction import extract_symptoms
from nightchart.reports.symptoms.model import SHIPPED_MODEL_PATH, SymptomModel
from nightchart.reports.symptoms.training import data, fitting
from nightchart.reports.symptoms.training.term_lists import load_terms
from nightchart.text.pipeline import annotate_texts

REPORTS_PATH = Path(__file__).parents[4] / "benchmarks/fictional_reports/development.jsonl"


@pytest.mark.parametrize("line", ["IA10\tloses things", "IA7 loses things", "none\t"])
def test_malformed_bank_line_is_named(tmp_path, monkeypatch, line):
    (tmp_path / "en-test.txt").write_text(f"# A comment\n{line}\n")
    monkeypatch.setattr(data, "BANK_DIRECTORY", tmp_path)
    with pytest.raises(ValueError, match=r"en-test\.txt:2 "):
        data.load_bank()


def test_composed_sentences_label_their_own_clauses():
    bank = data.load_bank()
    labeled_clauses = {
        (clause.text.rstrip("."), label.code) for clause in bank for label in clause.labels
    }
    assertions = set()
    for text, labels, _ in data.compose_sentences(bank, Random(0)):
        for code, assertion, start, end in labels:
            assert (text[start:end], code) in labeled_clauses
            assertions.add(assertion)
    assert assertions == {"present", "negated", "other_person"}


@pytest.mark.slow
def test_shipped_model_has_the_current_terms():
    assert dict(ModelFile.load(SHIPPED_MODEL_PATH).settings["terms"]) == load_terms()


@pytest.mark.slow
def test_trained_model_survives_a_round_trip_and_finds_symptoms(monkeypatch):
    bank = data.load_bank()[::5]
    monkeypatch.setattr(fitting, "load_bank", lambda: bank)
    monkeypatch.setattr(fitting, "load_item_statements", list)
    folds = [fold[::6] for fold in data.load_report_folds(REPORTS_PATH).values()][:2]
    file = fitting.train_symptom_model(folds, load_terms())
    model = SymptomModel(ModelFile.from_bytes(file.to_bytes()))
    annotated = annotate_texts(["He fidgets and squirms constantly.", "He was born at term."])
    with_symptom, without_symptom = extract_symptoms(annotated, model)
    assert [(symptom.symptom, symptom.assertion) for symptom in with_symptom.symptoms] == [
        ("HI1", "present")
    ]
    assert without_symptom.symptoms == []
