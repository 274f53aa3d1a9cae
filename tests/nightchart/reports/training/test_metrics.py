import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from nightchart.reports.training.metrics import estimate_auc
from nightchart.statistics import estimate_proportion


@pytest.mark.slow
def test_metrics_agree_with_scikit_learn_and_with_newcombe(train_cached):
    predictions = train_cached("nb", 3).selected_model.predictions
    predicted_labels = predictions.probabilities.argmax(axis=1)
    expected = precision_recall_fscore_support(predictions.targets, predicted_labels)
    for label, (ppv, sensitivity, f1, report_count) in enumerate(zip(*expected, strict=True)):
        metrics = predictions.compute_label_metrics(label)
        values = (
            metrics.ppv.value,
            metrics.sensitivity.value,
            metrics.f1.value,
            metrics.report_count,
        )
        assert values == pytest.approx((ppv, sensitivity, f1, report_count))
    false_positive_rates, true_positive_rates = predictions.compute_roc_curve()
    assert np.trapezoid(true_positive_rates, false_positive_rates) == pytest.approx(
        predictions.auc.value
    )
    wilson = estimate_proportion(81, 263)
    assert (wilson.low, wilson.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    perfect_auc = estimate_auc(np.arange(20) > 9, np.arange(20))
    assert 0.7 < perfect_auc.low < 0.95 < perfect_auc.value == perfect_auc.high == 1
