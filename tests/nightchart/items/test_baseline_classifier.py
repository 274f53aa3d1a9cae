"""Test the items paper's two-stage classifier."""

import pytest

from nightchart.items.baseline_classifier import BaselineClassifier
from nightchart.items.training_data import get_domain, load_contrast_statements, load_criteria

pytestmark = pytest.mark.slow


def test_baseline_classifier_fits_its_50_training_statements(item_model):
    baseline, statements = (
        BaselineClassifier(item_model.layers),
        load_criteria() + load_contrast_statements(),
    )
    assert len(statements) == 50
    for name in ("rf", "svm", "lr"):
        predictions = baseline.classify(name, baseline.statements)
        is_correct = [
            prediction.domain == get_domain(statement.label)
            for prediction, statement in zip(predictions, statements, strict=True)
        ]
        assert all(is_correct[18:])
        assert sum(is_correct[:18]) >= 15  # Three features do not always separate the domains.
