import numpy as np

from nightchart.arrays import softmax
from nightchart.reports.abstention import Familiarity
from nightchart.reports.training.calibration import fit_abstention_policy, fit_calibration
from nightchart.reports.training.metrics import HoldoutPredictions


def test_overconfident_shifted_scores_are_calibrated_and_review_halves_errors():
    rng = np.random.default_rng(0)
    true_scores = rng.normal(size=(6000, 2)) * 5
    targets = (rng.random(6000) < softmax(true_scores)[:, 1]).astype(int)
    scores = true_scores * 7 + [9, 0]
    familiarity = Familiarity(
        np.full(6000, 99), np.ones(6000), rng.uniform(0.5, 0.6, 6000), np.zeros(6000)
    )

    calibration = fit_calibration(scores, targets)
    np.testing.assert_allclose(
        calibration.compute_probabilities(scores), softmax(true_scores), atol=0.05
    )
    probabilities = calibration.compute_probabilities(scores)
    reasons = fit_abstention_policy(calibration, scores, targets, familiarity).get_reasons(
        probabilities, familiarity
    )
    predictions = HoldoutPredictions(targets, probabilities, reasons)
    assert set(reasons) == {"", "unsure"}
    assert predictions.calibration_error < 0.02
    assert predictions.coverage.value > 0.8
    assert 1 - predictions.accuracy_when_scored.value < (1 - predictions.accuracy.value) / 2
