"""Cross-validate the default items model on the model-written statements used to tune it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.items_ngram_baseline import BASELINE_NAME, predict_labels
from nightchart import assets
from nightchart.assets.paths import get_encoder_asset_name, locate_asset
from nightchart.items import fitting, training
from nightchart.items.classifier import ClassifierHead, ItemPrediction
from nightchart.items.encoder import SentenceEncoder
from nightchart.items.training_data import (
    SYMPTOMS,
    Statement,
    get_domain,
    load_calibration_statements,
    load_training_statements,
)


class _Outcome(NamedTuple):
    statement: Statement
    prediction: ItemPrediction
    baseline_label: str


def measure(data_directory: Path) -> str:
    """Return the results table. `data_directory` is unused: the statements are packaged."""
    assets.fetch()
    statements, held_out_statements = load_training_statements(), load_calibration_statements()
    examples, origin_indices = training.augment_statements(statements)
    encoder = SentenceEncoder(
        locate_asset(get_encoder_asset_name(assets.DEFAULT_ENCODER)), quantized=True
    )
    all_statements = examples + held_out_statements
    embeddings = encoder.encode([statement.text for statement in all_statements])
    label_names = sorted({example.label for example in examples})
    outcomes: dict[int, _Outcome] = {}
    for fit in fitting.fit_folds(examples, origin_indices, held_out_statements, embeddings):
        arrays = fitting.add_reverse_wording_network(fit, examples, embeddings)
        texts = [all_statements[index].text for index in fit.test_indices]
        predictions = ClassifierHead(label_names, arrays, uses_jamo=True).predict(
            texts, [embeddings[index] for index in fit.test_indices]
        )
        baseline_labels = predict_labels(
            [statements[index] for index in fit.train_indices if index < len(statements)], texts
        )
        for index, prediction, label in zip(
            fit.test_indices.tolist(), predictions, baseline_labels, strict=True
        ):
            outcomes[index] = _Outcome(all_statements[index], prediction, label)
    indices_by_set = {
        "Bank": range(len(statements)),
        "Unlike the bank": range(len(examples), len(all_statements)),
    }

    lines = [
        "| Synthetic statements | Count | Domain | Symptom | Reverse wording | Sent to review "
        f"| Wrong and `scored` | {BASELINE_NAME}: domain | {BASELINE_NAME}: symptom |",
        "| --- " * 9 + "|",
    ]
    for name, indices in indices_by_set.items():
        for language, is_english in [("English", True), ("Korean", False)]:
            selected_outcomes = [
                outcomes[index]
                for index in indices
                if all_statements[index].text.isascii() == is_english
            ]
            metric_cells = _format_metrics(selected_outcomes)
            lines.append(f"| {name}, {language} | {len(selected_outcomes)} | {metric_cells} |")
    return "\n".join(lines)


def _format_metrics(outcomes: list[_Outcome]) -> str:
    statements, predictions, baseline_labels = zip(*outcomes, strict=True)
    labels = np.array([statement.label for statement in statements])
    domains = np.array([get_domain(label) for label in labels])
    has_symptom = np.isin(labels, SYMPTOMS)
    is_domain_correct = domains == [prediction.domain for prediction in predictions]
    is_symptom_correct = labels == [prediction.symptom or "" for prediction in predictions]
    is_direction_correct = np.equal(
        [statement.reverse_worded for statement in statements],
        [prediction.reverse_worded for prediction in predictions],
    )
    thresholds = training.REVIEW_THRESHOLD, training.SYMPTOM_REVIEW_THRESHOLD
    needs_review = np.array(
        [bool(prediction.get_review_reason(*thresholds)) for prediction in predictions]
    )
    indicators = [
        is_domain_correct,
        is_symptom_correct[has_symptom],
        is_direction_correct[has_symptom],
        needs_review,
        ~needs_review & (~is_domain_correct | (has_symptom & ~is_symptom_correct)),
        domains == [get_domain(label) for label in baseline_labels],
        (labels == baseline_labels)[has_symptom],
    ]
    return " | ".join(f"{indicator.mean():.3f}" for indicator in indicators)
