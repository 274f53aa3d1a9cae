import hashlib
import json

import numpy as np
import pytest

from nightchart.reports.training.metadata import is_better_than_chance


def test_permutation_test_separates_signal_from_chance_with_imbalanced_labels():
    targets, patients = np.repeat([0, 1], [980, 20]), np.arange(1000)
    # Less accurate than always predicting the majority label.
    half_sensitivity_labels = np.repeat([0, 1, 0], [968, 22, 10])
    assert is_better_than_chance(half_sensitivity_labels, targets, patients)
    assert not is_better_than_chance(np.zeros_like(targets), targets, patients)
    rng = np.random.default_rng(0)
    permutations = (rng.permutation(half_sensitivity_labels) for _ in range(20))
    assert not any(
        is_better_than_chance(permutation, targets, patients) for permutation in permutations
    )
    duplicated_labels = np.repeat([0, 0, 1, 1], 50)
    assert not is_better_than_chance(
        duplicated_labels, duplicated_labels, np.repeat(np.arange(4), 50)
    )


@pytest.mark.slow
def test_model_file_records_metrics_and_patient_digests(training_rows, train_cached):
    training = train_cached("lr")
    metadata = json.loads(json.dumps(training.file.about, allow_nan=False))
    metrics, salt = metadata["figures"], metadata["trained_on"]["salt"]
    assert metrics["is_better_than_guess"] is True
    assert metrics["guess_accuracy"] < metrics["cv_accuracy_low"] < metrics["cv_accuracy"]
    assert metrics["cv_accuracy"] == training.selected_model.candidate.accuracy
    assert metrics["holdout_accuracy"] == training.selected_model.predictions.accuracy.value
    assert (
        sum(label_metrics["reports"] for label_metrics in metrics["labels"].values())
        == metrics["reports"]
        == 200
    )
    digests = {
        hashlib.sha256((salt + row["patient_id"]).encode()).hexdigest()[:16]
        for row in training_rows
    }
    assert metadata["trained_on"]["patients"] == sorted(digests)
