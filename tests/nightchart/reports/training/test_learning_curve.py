"""Test the learning curve's sampling and its conclusion."""

import numpy as np
import pytest

from nightchart.reports.training.learning_curve import CurvePoint, describe_gain, sample_patients
from nightchart.reports.training.metrics import estimate_true_fraction


@pytest.mark.parametrize("seed", range(5))
def test_samples_are_nested_whole_patients_from_every_stratum(seed):
    patient_indices = np.random.default_rng(seed).integers(0, 100, 300)
    strata = np.minimum(patient_indices, 3)
    small, large = (sample_patients(patient_indices, strata, share, seed) for share in (0.1, 0.5))
    assert small.sum() < large.sum() < 300
    assert large[small].all()
    assert set(strata[small]) == set(strata)
    assert not set(patient_indices[small]) & set(patient_indices[~small])


@pytest.mark.parametrize(
    ("patient_count", "error_counts", "expected"),
    [
        (200, (40, 20), "would probably help"),
        (200, (4, 3), "add little"),
        (20, (0, 0), "could be chance"),
        (2, (40, 20), "could be chance"),
    ],
)
def test_conclusion_follows_the_paired_gain(patient_count, error_counts, expected):
    masks = [np.arange(200) >= error_count for error_count in error_counts]
    points = [CurvePoint(80, estimate_true_fraction(mask)) for mask in masks]
    assert expected in describe_gain(points, masks, np.arange(200) * patient_count // 200)


def test_curve_ends_at_the_cross_validated_accuracy(train_cached):
    training = train_cached("nb")
    points = training.learning_curve.points
    assert points[-1].accuracy.value == training.selected_model.candidate.accuracy
    assert 1.5 < points[-1].report_count / points[-2].report_count <= 2.2
