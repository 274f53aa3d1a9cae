"""Test that the statement bank is consistent, and matches the shipped model."""

from nightchart.items.model import default_model_file
from nightchart.items.preprocessing import clean_item_text
from nightchart.items.training_data import (
    compute_bank_digest,
    load_calibration_statements,
    load_training_statements,
)


def test_shipped_model_matches_the_bank_digest():
    assert default_model_file().about["bank"] == compute_bank_digest(), (
        "Run python -m nightchart.items.training"
    )


def test_bank_statements_are_preprocessed_and_unique():
    texts = [
        statement.text for statement in load_training_statements() + load_calibration_statements()
    ]
    assert [text for text in texts if clean_item_text(text) != text] == []
    assert len(set(texts)) == len(texts)
