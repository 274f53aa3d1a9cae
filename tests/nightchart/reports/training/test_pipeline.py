import gc
import json
import random

import numpy as np
import pytest

from nightchart.errors import NightchartError
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.synthetic.patients import ADHD, DISABILITY
from nightchart.text.annotated_text import AnnotatedText


def test_oversized_cohorts_and_unknown_names_are_rejected(training_rows):
    with pytest.raises(NightchartError, match="up to 100,000 reports"):
        train(training_rows * 501)
    with pytest.raises(NightchartError, match="nb, lr, rf, xgb, lgbm"):
        train(training_rows, "svm")
    with pytest.raises(NightchartError, match="mecab, okt"):
        train(training_rows, analyzer="kiwi")


@pytest.mark.slow
def test_holdout_does_not_leak_into_tuning_or_vocabulary(training_rows, train_cached):
    original_training = train_cached("lr")
    holdout_texts = {
        report.text
        for report, is_held_out in zip(
            original_training.cohort.reports, original_training.holdout_mask, strict=True
        )
        if is_held_out
    }
    marked_rows = [
        row | {"text": f"{row['text']} {row['label']} zebra"}
        if row["text"] in holdout_texts
        else row
        for row in training_rows
    ]
    marked_training = train(marked_rows, "lr", trials=1)
    np.testing.assert_allclose(
        marked_training.selected_model.candidate.scores,
        original_training.selected_model.candidate.scores,
    )


@pytest.mark.slow
def test_words_unique_to_one_patient_are_not_stored(training_rows):
    rows_with_name = [
        row | {"text": f"Zebulon 홍길동. {row['text']}", "patient_id": "one"}
        for row in training_rows[:3]
    ]
    model_file = train(rows_with_name + training_rows[3:50], "nb", trials=1).file
    stored_json = json.dumps(
        [model_file.settings, model_file.probes, model_file.about], ensure_ascii=False
    ).lower()
    assert "zebulon" not in stored_json
    assert "홍길동" not in stored_json


@pytest.mark.extra
@pytest.mark.parametrize("analyzer", ["okt", "komoran"])
def test_konlpy_analyzer_trains_and_scores(training_rows, held_out_reports, analyzer):
    pytest.importorskip("konlpy")
    model_file = train(training_rows[:80], "nb", trials=1, analyzer=analyzer).file
    assert {"검사", "않"} <= set(model_file.settings["morphemes"])
    korean_reports = [report for report in held_out_reports if report.language == "ko"]
    predictions = ReportModel(model_file).score([report.text for report in korean_reports])
    is_correct = [
        prediction.label == report.label
        for prediction, report in zip(predictions, korean_reports, strict=True)
    ]
    assert np.mean(is_correct) > 0.6


def generate_table_and_checklist_row(rng):
    """Generate a report whose label is determined only by its IQ and its checklist marks."""
    is_low, is_hyperactive = rng.random() < 0.5, rng.random() < 0.5
    iq = rng.randint(45, 68) if is_low else rng.randint(82, 120)
    scores = [f"{name} | {iq + rng.randint(-9, 9)}" for name in ("VCI", "WMI", "PSI")]
    presence_by_sign = dict.fromkeys(
        ["Fidgeting", "Careless mistakes", "Interrupting"], is_hyperactive
    )
    presence_by_sign |= {
        sign: rng.random() < 0.5 for sign in ("Poor sleep", "Nail biting", "Worry")
    }
    checklist = [
        f"- {sign} ({'+' if is_present else '-'})" for sign, is_present in presence_by_sign.items()
    ]
    lines = ["WISC-V", "Index | Score", f"FSIQ | {iq}", *scores, "", *checklist]
    label = [["other", ADHD], [DISABILITY, "both"]][is_low][is_hyperactive]
    return {"text": "\n".join(lines), "label": label}


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["nb", "lr", "rf", "xgb", "lgbm"])
def test_labels_are_learned_from_a_score_table_and_a_checklist(classifier):
    rng = random.Random(0)
    training_rows, test_rows = (
        [generate_table_and_checklist_row(rng) for _ in range(count)] for count in (160, 60)
    )
    predictions = ReportModel(train(training_rows, classifier, trials=1).file).score(
        [row["text"] for row in test_rows]
    )
    is_correct = [
        prediction.label == row["label"]
        for prediction, row in zip(predictions, test_rows, strict=True)
    ]
    assert np.mean(is_correct) > 0.9


@pytest.mark.slow
def test_annotations_are_released_before_tuning(training_rows):
    def count_annotations():
        return sum(type(instance) is AnnotatedText for instance in gc.get_objects())

    gc.collect()
    initial_count, retained_counts = count_annotations(), []

    def record_progress(stage, completed_count, total):
        if stage.startswith("Tuning") and completed_count == total:
            retained_counts.append(count_annotations() - initial_count)

    train(training_rows[:40], "nb", trials=1, progress=record_progress)
    assert retained_counts == [0]
