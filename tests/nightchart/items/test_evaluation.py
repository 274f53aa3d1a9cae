"""Test the evaluation of item classifiers on labeled items."""

import pytest

from nightchart.items.evaluation import evaluate
from nightchart.items.forms import Item
from nightchart.items.training_data import get_domain, load_criteria
from web.pages.item_evaluation import write_evaluation

pytestmark = pytest.mark.slow


def test_evaluation_removes_overlap_and_counts_errors(item_model, tmp_path):
    items = [
        Item(criterion.label, criterion.text, None, get_domain(criterion.label))
        for criterion in load_criteria()[::3]
    ]
    items += [
        Item("sad", "Cries at bedtime", None, "Non-ADHD"),
        Item("keys", "I cannot find my car keys", None, "Inattention", "ia7"),
        Item("mislabelled", "Chatters all through dinner", None, "inattention", "IA1"),
        Item("blank", None),
    ]
    result = evaluate(items, item_model)
    all_metrics, without_overlap_metrics = (
        score for score in result.scores if score.classifier == "default"
    )
    assert (result.skipped, result.overlapping) == (["blank"], [item.id for item in items[:6]])
    assert (all_metrics.accuracy, without_overlap_metrics.accuracy) == pytest.approx((8 / 9, 2 / 3))
    assert without_overlap_metrics.confusion == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert (
        without_overlap_metrics.symptom_accuracy,
        without_overlap_metrics.filter_roc.auc,
        without_overlap_metrics.domain_roc,
    ) == (0.5, 1, None)
    assert (len(result.between_classifiers), len(result.before_and_after)) == (6, 4)
    # Paired resamples differ only by the 6 overlapping items, which are all classified correctly.
    assert all_metrics.bootstrap == pytest.approx(
        [(3 * accuracy + 6) / 9 for accuracy in without_overlap_metrics.bootstrap]
    )
    paired_test = result.before_and_after[-1]
    assert (
        paired_test.interval[0]
        < paired_test.difference
        == all_metrics.accuracy - without_overlap_metrics.accuracy
        < paired_test.interval[1]
    )
    assert (
        without_overlap_metrics.precision,
        without_overlap_metrics.recall,
        without_overlap_metrics.f1[1],
    ) == ([1, 0, 1], [0.5, None, 1], None)
    [wrong_item] = result.wrong
    assert (wrong_item.id, wrong_item.symptom, wrong_item.answer.symptom) == (
        "mislabelled",
        "IA1",
        "HI6",
    )
    write_evaluation(tmp_path / "page", "Form", result)
    assert "Chatters all through dinner" in (tmp_path / "page").read_text(encoding="utf-8")
