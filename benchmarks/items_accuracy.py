"""Measure accuracy on published questionnaires that were not used for training or tuning."""

from pathlib import Path

import numpy as np

from benchmarks.items_ngram_baseline import BASELINE_NAME, predict_labels
from nightchart import assets
from nightchart.items.evaluation import SUBSET_ALL, ClassifierMetrics, evaluate, parse_labels
from nightchart.items.forms import Item, read_items
from nightchart.items.model import ItemModel, default_model_file
from nightchart.items.preprocessing import is_korean, validate_item_text
from nightchart.items.similarity import compute_cosines
from nightchart.items.statistics import NEAR_VERBATIM_COSINE
from nightchart.items.training_data import get_domain, load_training_statements

CLASSIFIER_NAMES = {
    "default": "nightchart",
    "rf": "The paper's random forest",
    "svm": "The paper's SVM",
    "lr": "The paper's logistic regression",
}


def measure(data_directory: Path) -> str:
    assets.fetch()
    items = read_items(data_directory / "items.jsonl", labelled=True)
    model = ItemModel(default_model_file())
    # The items and the training bank describe the same behaviors, so some are near-duplicates.
    encoded_items = model.layers.encode_items([validate_item_text(item.text)[0] for item in items])
    max_cosines = compute_cosines(
        encoded_items,
        model.layers.encode_items([statement.text for statement in load_training_statements()]),
    ).max(axis=1)
    dissimilar_items = [
        item
        for item, cosine in zip(items, max_cosines, strict=True)
        if cosine < NEAR_VERBATIM_COSINE
    ]

    lines = [
        "| Classifier | Items | Domain, English | Domain, Korean | Symptom |",
        "| --- | --- | --- | --- | --- |",
    ]
    results = {
        "": evaluate(items, model),
        " unlike any in the bank": evaluate(dissimilar_items, model),
    }
    for subset_suffix, result in results.items():
        scores = {score.classifier: score for score in result.scores if score.subset == SUBSET_ALL}
        classifiers = list(CLASSIFIER_NAMES)[:1] if subset_suffix else CLASSIFIER_NAMES
        lines += [
            _format_row(CLASSIFIER_NAMES[classifier], subset_suffix, scores[classifier])
            for classifier in classifiers
        ]
    lines.insert(3, _format_baseline_row(items))
    unflagged_error_count = sum(
        wrong_item.answer.state == "scored" for wrong_item in results[""].wrong
    )
    review_summary = f"nightchart sends {results[''].needs_review} of the {len(items)} to review"
    return "\n".join(
        [
            *lines,
            "",
            f"{review_summary}, and scores {unflagged_error_count} with a wrong domain or symptom.",
        ]
    )


def _format_baseline_row(items: list[Item]) -> str:
    texts = [validate_item_text(item.text)[0] for item in items]
    domains, symptoms = np.array(parse_labels(items)).T
    labels = np.array(predict_labels(load_training_statements(), texts))
    is_domain_correct = np.array([get_domain(label) for label in labels]) == domains
    korean_mask = np.array([is_korean(text) for text in texts])
    indicators = [
        is_domain_correct[~korean_mask],
        is_domain_correct[korean_mask],
        (labels == symptoms)[symptoms != ""],
    ]
    accuracy_cells = " | ".join(f"{indicator.mean():.3f}" for indicator in indicators)
    return f"| {BASELINE_NAME} | {len(items)} | {accuracy_cells} |"


def _format_row(name: str, subset_suffix: str, score: ClassifierMetrics) -> str:
    english_accuracy, korean_accuracy = (
        score.accuracy_by_language[language] for language in ("en", "ko")
    )
    accuracy_cells = (
        f"{english_accuracy:.3f} | {korean_accuracy:.3f} | {score.symptom_accuracy:.3f}"
    )
    return f"| {name} | {score.items}{subset_suffix} | {accuracy_cells} |"
