import random

import pytest

from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.reports.training.model_warnings import list_model_warnings
from nightchart.synthetic.patients import ADHD, DISABILITY


@pytest.mark.slow
def test_minimal_cohort_trains_all_classifiers_with_a_size_warning(training_rows):
    minimal_rows = [
        row
        for label in (ADHD, DISABILITY)
        for row in [row for row in training_rows if row["label"] == label][:5]
    ]
    training = train(
        [{"text": row["text"], "label": row["label"]} for row in minimal_rows], trials=2
    )
    assert [model.candidate.name for model in training.evaluated_models] == [
        "nb",
        "lr",
        "rf",
        "xgb",
        "lgbm",
    ]
    assert "Only 2 reports were held out, so figures are rough." in list_model_warnings(training)


@pytest.mark.slow
def test_random_labels_cause_a_warning_and_abstention(training_rows, held_out_reports):
    rng = random.Random(0)
    random_label_rows = [row | {"label": rng.choice(["first", "second"])} for row in training_rows]
    training = train(random_label_rows, "lr", trials=2)
    assert "not clearly better" in list_model_warnings(training)[0]
    predictions = ReportModel(training.file).score([report.text for report in held_out_reports])
    assert sum(prediction.state == "scored" for prediction in predictions) < 10


@pytest.mark.slow
def test_warnings_cover_impression_age_drift_and_low_sensitivity(training_rows):
    def build_row(index, row):
        label = "rare" if index % 40 == 1 else "ab"[index % 2]
        word = ["Zebra", "Walrus"][(index + (index >= 180)) % 2]  # Reversed in the latest reports.
        return {
            "text": f"{row['text'][:300]}\n\nImpression:\n{word} syndrome.",
            "label": label,
            "age_years": f"{48 + index % 30}개월" if label == "a" else f"{7 + index % 3}",
            "authored_at": f"{2000 + index // 10}-01-15",
        }

    rows = [build_row(index, row) for index, row in enumerate(training_rows)]
    messages = " ".join(list_model_warnings(train(rows, "lr", trials=1)))
    for expected in ("Age alone gives 9", "Without the impression", "since 2016-01-15", "'rare'"):
        assert expected in messages


def test_undiagnosed_low_iq_is_counted_and_sent_to_review(training_rows):
    text = "Referred for slow speech, he cooperated with every task. Impression: Language disorder."
    rows = [
        row | {"label": "other", "text": f"His FSIQ was 66. Case {index}: {text}"}
        for index, row in enumerate(training_rows[:12])
    ]
    training = train([*rows, *training_rows[12:50]], "nb", trials=1)
    assert training.label_conflicts.low_iq_counts["other"] == 12
    assert any("IQ under 70" in warning for warning in training.file.about["warnings"])
    [prediction] = ReportModel(training.file).score([rows[0]["text"]])
    assert max(prediction.probabilities, key=prediction.probabilities.get) == "other"
    assert prediction.reason == "conflicting_scores"
