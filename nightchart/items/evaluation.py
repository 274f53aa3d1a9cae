"""Evaluate the default classifier and the items paper's three, following its section 2.8."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics

from nightchart.arrays import FloatArray
from nightchart.errors import NightchartError
from nightchart.items.baseline_classifier import RANDOM_SEED, BaselineClassifier
from nightchart.items.classifier import ItemPrediction
from nightchart.items.forms import Item
from nightchart.items.model import ItemModel
from nightchart.items.preprocessing import validate_item_text
from nightchart.items.similarity import compute_cosines
from nightchart.items.statistics import NEAR_VERBATIM_COSINE
from nightchart.items.training_data import DOMAINS, SYMPTOMS
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.results import ItemMapping
from nightchart.statistics import compute_mcnemar_p_value
from nightchart.text.normalization import normalize_nfkc

RESAMPLE_COUNT = 30
SUBSET_ALL, SUBSET_WITHOUT_OVERLAP = "all", "without_overlap"

_DOMAINS_BY_KEY = {domain.replace("_", "").upper(): domain for domain in DOMAINS}
_Mask = NDArray[np.bool_]


class RocCurve(Struct):
    auc: float
    false_positive_rate: list[float]
    true_positive_rate: list[float]


class ClassifierMetrics(Struct):
    """The metrics of one classifier on one subset. Per-domain lists are in `DOMAINS` order."""

    classifier: str
    subset: str
    items: int
    accuracy: float
    accuracy_by_language: dict[str, float]
    symptom_accuracy: float | None
    precision: list[float | None]  # None for a domain that was never predicted.
    recall: list[float | None]  # None, like F1, for a domain that has no items.
    f1: list[float | None]
    confusion: list[list[int]]  # Rows are true labels and columns are predictions.
    filter_roc: RocCurve | None  # ADHD versus non-ADHD.
    domain_roc: RocCurve | None  # Hyperactivity versus inattention, among ADHD items.
    bootstrap: list[float]


class ItemPairedTest(Struct):
    """A paired t-test on bootstrap accuracies, plus McNemar's exact test if the items match."""

    first: str
    second: str
    difference: float  # The difference between the two observed accuracies.
    interval: tuple[float, float]  # The 95% interval, from the bootstrap differences.
    t: float | None
    p_value: float | None
    mcnemar_p_value: float | None = None


class MisclassifiedItem(Struct):
    """An item whose domain or labeled symptom the default classifier predicted incorrectly."""

    id: str
    instrument: str | None
    text: str
    domain: str
    symptom: str | None
    answer: ItemMapping


class ItemEvaluation(Struct):
    model_version: str
    skipped: list[str]
    overlapping: list[str]
    scores: list[ClassifierMetrics]
    between_classifiers: list[ItemPairedTest]
    before_and_after: list[ItemPairedTest]
    needs_review: int
    wrong: list[MisclassifiedItem]  # `scored` items come first, since nobody would review them.


def parse_labels(items: Sequence[Item]) -> list[tuple[str, str]]:
    """Return each item's (domain, symptom), ignoring case, character width and punctuation."""
    labels = []
    for item in items:
        raw_domain, symptom = (
            normalize_nfkc(value or "").upper() for value in (item.domain, item.symptom)
        )
        domain = _DOMAINS_BY_KEY.get(re.sub("[^A-Z]", "", raw_domain), "")
        if not validate_item_text(item.text)[1] and (not domain or symptom not in ["", *SYMPTOMS]):
            raise NightchartError(
                f"Item {item.id!r} has the domain {item.domain!r} and the symptom "
                f"{item.symptom!r}. The domain must be one of {', '.join(DOMAINS)}, and the "
                "symptom must be IA1-IA9, HI1-HI9 or empty."
            )
        labels.append((domain, symptom))
    return labels


def evaluate(
    items: Sequence[Item], model: ItemModel, progress: ProgressCallback = ignore_progress
) -> ItemEvaluation:
    """Evaluate all classifiers on labeled `items`. Items that need review use the top label."""
    valid_items = [item for item in items if not validate_item_text(item.text)[1]]
    if not valid_items:
        raise NightchartError(
            f"None of the {len(items)} items contains a word to classify. Check the `text` column."
        )
    labels = parse_labels(valid_items)
    domains, symptoms = np.array(labels).T
    encoded_items = model.layers.encode_items(
        [validate_item_text(item.text)[0] for item in valid_items], progress
    )
    languages = np.array([encoded_item.language for encoded_item in encoded_items])
    baseline = BaselineClassifier(model.layers)
    predictions = {name: baseline.classify(name, encoded_items) for name in ("rf", "svm", "lr")}
    predictions["default"] = model.classify(encoded_items)

    overlap_mask = (
        compute_cosines(encoded_items, baseline.statements).max(axis=1) >= NEAR_VERBATIM_COSINE
    )
    subsets = {SUBSET_ALL: np.full(len(valid_items), True), SUBSET_WITHOUT_OVERLAP: ~overlap_mask}
    subsets = {subset: mask for subset, mask in subsets.items() if mask.any()}
    resample_counts = _draw_resample_counts(overlap_mask)
    scores = {
        (name, subset): _compute_metrics(
            name,
            subset,
            classifier_predictions,
            mask,
            resample_counts,
            domains,
            symptoms,
            languages,
        )
        for subset, mask in subsets.items()
        for name, classifier_predictions in predictions.items()
    }
    strictest_subset = list(subsets)[-1]
    is_correct = {
        name: (np.array([prediction.domain for prediction in classifier_predictions]) == domains)[
            subsets[strictest_subset]
        ]
        for name, classifier_predictions in predictions.items()
    }
    classifier_tests = []
    for first, second in combinations(predictions, 2):
        test = _run_paired_t_test(scores[first, strictest_subset], scores[second, strictest_subset])
        test.mcnemar_p_value = compute_mcnemar_p_value(
            int((is_correct[first] & ~is_correct[second]).sum()),
            int((is_correct[second] & ~is_correct[first]).sum()),
        )
        classifier_tests.append(test)
    mappings = model.map_items(encoded_items)
    wrong_items = [
        MisclassifiedItem(
            item.id, item.instrument, encoded_item.text, domain, symptom or None, mapping
        )
        for item, encoded_item, (domain, symptom), mapping in zip(
            valid_items, encoded_items, labels, mappings, strict=True
        )
        if mapping.domain != domain or symptom not in ("", mapping.symptom)
    ]
    return ItemEvaluation(
        model.file.version,
        [item.id for item in items if validate_item_text(item.text)[1]],
        [
            item.id
            for item, is_overlapping in zip(valid_items, overlap_mask, strict=True)
            if is_overlapping
        ],
        list(scores.values()),
        classifier_tests,
        [
            _run_paired_t_test(scores[name, SUBSET_ALL], scores[name, strictest_subset])
            for name in predictions
            if strictest_subset != SUBSET_ALL
        ],
        sum(mapping.state == "needs_review" for mapping in mappings),
        sorted(wrong_items, key=lambda wrong_item: wrong_item.answer.state != "scored"),
    )


def _draw_resample_counts(overlap_mask: _Mask) -> NDArray[np.int64]:
    """Return how often each item is drawn, indexed by [resample, item].

    The paired tests require that all classifiers and both subsets use the same resamples. They are
    stratified by `overlap_mask`, so that each restricts to a resample of the non-overlapping items.
    """
    generator = np.random.default_rng(RANDOM_SEED)
    counts = np.zeros((RESAMPLE_COUNT, len(overlap_mask)), np.int64)
    for stratum_mask in (~overlap_mask, overlap_mask):
        if size := int(stratum_mask.sum()):
            counts[:, stratum_mask] = generator.multinomial(
                size, np.full(size, 1 / size), RESAMPLE_COUNT
            )
    return counts


def _compute_metrics(
    name: str,
    subset: str,
    predictions: Sequence[ItemPrediction],
    mask: _Mask,
    resample_counts: NDArray[np.int64],
    *columns: NDArray[Any],
) -> ClassifierMetrics:
    domains, symptoms, languages = (column[mask] for column in columns)
    predicted_labels = np.array(
        [(prediction.domain, prediction.symptom or "") for prediction in predictions]
    )[mask]
    inattention, hyperactivity, _ = np.array(
        [prediction.probabilities for prediction in predictions]
    )[mask].T
    is_correct = predicted_labels[:, 0] == domains
    is_adhd = domains != "non_adhd"
    adhd_probabilities = inattention + hyperactivity
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        domains, predicted_labels[:, 0], labels=DOMAINS, zero_division=np.nan
    )
    f1[np.isnan(recall)] = np.nan
    is_symptom_correct = (predicted_labels[:, 1] == symptoms)[symptoms != ""]
    return ClassifierMetrics(
        name,
        subset,
        len(is_correct),
        float(is_correct.mean()),
        {
            str(language): float(is_correct[languages == language].mean())
            for language in np.unique(languages)
        },
        float(is_symptom_correct.mean()) if len(is_symptom_correct) else None,
        _replace_nan_with_none(precision),
        _replace_nan_with_none(recall),
        _replace_nan_with_none(f1),
        metrics.confusion_matrix(domains, predicted_labels[:, 0], labels=DOMAINS).tolist(),
        _compute_roc_curve(is_adhd, adhd_probabilities),
        _compute_roc_curve(
            (domains == DOMAINS[1])[is_adhd],
            (hyperactivity / adhd_probabilities.clip(1e-300))[is_adhd],
        ),
        (resample_counts[:, mask] @ is_correct / len(is_correct)).tolist(),
    )


def _replace_nan_with_none(values: FloatArray) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _compute_roc_curve(is_positive: _Mask, scores: FloatArray) -> RocCurve | None:
    if is_positive.all() or not is_positive.any():
        return None
    false_positive_rates, true_positive_rates, _ = metrics.roc_curve(is_positive, scores.round(9))
    return RocCurve(
        float(metrics.auc(false_positive_rates, true_positive_rates)),
        false_positive_rates.tolist(),
        true_positive_rates.tolist(),
    )


def _run_paired_t_test(first: ClassifierMetrics, second: ClassifierMetrics) -> ItemPairedTest:
    names = [f"{score.classifier} ({score.subset})" for score in (first, second)]
    differences = np.subtract(first.bootstrap, second.bootstrap)
    observed_difference = first.accuracy - second.accuracy
    if np.allclose(differences, differences[0]):  # t is undefined at zero variance.
        return ItemPairedTest(
            names[0],
            names[1],
            observed_difference,
            (observed_difference, observed_difference),
            None,
            None,
        )
    interval = stats.t.interval(
        0.95, RESAMPLE_COUNT - 1, observed_difference, differences.std(ddof=1)
    )
    low, high = np.clip(interval, -1, 1).tolist()
    t_statistic, p_value = map(float, stats.ttest_rel(first.bootstrap, second.bootstrap))
    return ItemPairedTest(
        names[0], names[1], observed_difference, (low, high), t_statistic, p_value
    )
