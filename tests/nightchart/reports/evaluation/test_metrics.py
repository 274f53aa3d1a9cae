"""Test that each model's results are evaluated at the granularity of its own labels."""

from nightchart.reports.evaluation.metrics import EvaluationCase
from nightchart.reports.evaluation.summary import evaluate_cases


def test_each_model_is_evaluated_at_its_own_granularity():
    rows = [
        ("coarse", "ID", "F71"),
        ("fine", "mild ID", "F70"),
        ("fine", "mild ID", "F71"),
        ("fine", "moderate ID", "F79"),
        ("fine", "ADHD", "F79"),
    ]
    cases = [
        EvaluationCase(
            patient=str(index),
            model=model,
            label=label,
            top_label=label,
            probability=1,
            outcome=outcome,
        )
        for index, (model, label, outcome) in enumerate(rows)
    ]
    labels_by_model = {"coarse": ["ADHD", "ID"], "fine": ["ADHD", "mild ID", "moderate ID"]}
    evaluation = evaluate_cases(cases, labels_by_model)
    assert [case.label == case.outcome for case in cases] == [True, True, False, True, False]
    assert [metrics.errors for metrics in evaluation.by_model.values()] == [0, 2]
    assert any("lack the severity" in note for note in evaluation.notes)
