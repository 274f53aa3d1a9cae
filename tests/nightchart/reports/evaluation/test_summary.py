"""Test evaluation metrics and the accuracy trend."""

import pytest

from nightchart.reports.evaluation.metrics import EvaluationCase
from nightchart.reports.evaluation.summary import evaluate_cases
from nightchart.synthetic.patients import ADHD, DISABILITY
from tests.support.seeded_deployment import LABELS


def build_cases(count, label, outcome, **overrides):
    fields = {"model": "m", "top_label": label or ADHD, "probability": 0.8} | overrides
    return [
        EvaluationCase(patient=f"p{index}", label=label, outcome=outcome, **fields)
        for index in range(count)
    ]


def test_metrics_count_reviewed_reports_and_other_outcomes():
    cases = (
        build_cases(6, ADHD, ADHD) + build_cases(2, DISABILITY, ADHD) + build_cases(2, None, ADHD)
    )
    cases += (
        build_cases(3, ADHD, "autism") + build_cases(1, None, "Autism") + build_cases(6, ADHD, None)
    )
    evaluation = evaluate_cases(cases, {"m": LABELS})
    assert (
        evaluation.results,
        evaluation.with_outcome,
        evaluation.evaluated_count,
        evaluation.errors,
    ) == (20, 14, 11, 5)
    adhd_metrics = evaluation.labels[ADHD]
    estimates = [
        adhd_metrics.sensitivity,
        adhd_metrics.sensitivity_with_review,
        adhd_metrics.ppv,
        evaluation.review_share,
    ]
    assert [estimate.value for estimate in estimates] == [6 / 8, 6 / 10, 6 / 9, 3 / 20]
    assert evaluation.other_outcomes["autism"].predicted_counts == {ADHD: 3}
    assert evaluation.calibration_error == pytest.approx(0.8 - 8 / 14)


def test_each_model_is_evaluated_against_its_own_labels():
    cases = build_cases(1, DISABILITY, "F70") + build_cases(1, ADHD, "autism")
    cases += build_cases(1, "F71", "F70", model="finer") + build_cases(
        1, "adhd", ADHD, model="finer"
    )
    cases += build_cases(1, "autism", "autism", model="finer")
    evaluation = evaluate_cases(cases, {"m": LABELS, "finer": ["F70", "F71", "adhd", "autism"]})
    assert [metrics.errors for metrics in evaluation.by_model.values()] == [1, 1]
    assert [evaluation.labels[label].correct_count for label in (*LABELS, "F70", "autism")] == [
        1,
        1,
        0,
        1,
    ]
    assert evaluation.other_outcomes["autism"].outcomes == 1


def test_trend_baseline_excludes_training_patients():
    def compute_accuracy_drop(was_trained_on):
        cases = build_cases(500, ADHD, ADHD, was_trained_on=was_trained_on)
        for _ in range(40):
            cases += build_cases(4, ADHD, ADHD) + build_cases(1, ADHD, DISABILITY)
        return evaluate_cases(cases, {"m": LABELS}).trend.accuracy_drop

    assert (compute_accuracy_drop(True), compute_accuracy_drop(False)) == (0, pytest.approx(0.2))
