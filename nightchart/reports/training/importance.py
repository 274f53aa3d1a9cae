"""Explain a model globally, as in the paper: important n-grams, examples and frequent words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.stats import binom

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.abstention import (
    AbstentionPolicy,
    build_margin_weights,
    find_top_two_labels,
)
from nightchart.reports.attribution import compute_position_attributions
from nightchart.reports.chunking import iter_chunks
from nightchart.reports.evidence import quote_strongest_passages
from nightchart.reports.linear import LinearClassifier
from nightchart.reports.model import Classifier
from nightchart.reports.ngrams import Vocabulary
from nightchart.reports.token_cache import TokenCache
from nightchart.reports.tokenization import FeatureMode, analyze_texts
from nightchart.reports.training.calibration import compute_log_losses
from nightchart.reports.training.classifiers import FittedModel
from nightchart.reports.training.cohort import Cohort
from nightchart.reports.training.features import CohortFeatures, Fold

TOP_WORD_COUNT = 20
RANKED_FEATURE_COUNT = 30
MAX_DISPLAYED_FEATURES = 10
MAX_SAMPLED_REPORTS = 300
MAX_SHAP_FEATURES = 2000
MAX_PERMUTED_FEATURES = 200  # The top features by SHAP. Permuting all would take hours.
PERMUTATION_COUNT = 3
SIGNIFICANCE_LEVEL = 0.01

FeatureStatus = Literal["kept", "duplicate", "irrelevant", "spare"]
FEATURE_STATUSES: tuple[FeatureStatus, ...] = ("duplicate", "irrelevant", "spare", "kept")


@dataclass(frozen=True)
class RankedFeature:
    feature: int  # Index in the cohort's vocabulary.
    ngram: str
    importance: float
    label: int  # Index of the label in whose reports the n-gram is most enriched.
    status: FeatureStatus


def rank_features(
    model: FittedModel, policy: AbstentionPolicy, fold: Fold, vocabulary: Vocabulary, seed: int
) -> dict[str, list[RankedFeature]]:
    """Rank features by SHAP and by permutation importance, on the test reports of `fold`."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(fold.test.targets))[:MAX_SAMPLED_REPORTS]
    values, targets = fold.test.compute_tfidf_values(model.tfidf)[rows], fold.test.targets[rows]
    columns, shap = compute_mean_shap(model.classifier, values)
    top_columns = columns[np.argsort(-shap, kind="stable")[:MAX_PERMUTED_FEATURES]]
    loss_increases = _compute_permutation_importance(
        model.classifier, policy, values, targets, top_columns, random
    )
    return {
        "SHAP": list(_filter_ranking(columns, shap, fold, vocabulary)),
        "permutation importance": list(
            _filter_ranking(top_columns, loss_increases, fold, vocabulary)
        ),
    }


def compute_mean_shap(classifier: Classifier, values: csr_array) -> tuple[IntArray, FloatArray]:
    """Return candidate columns and their mean absolute SHAP values for the margin.

    The mean includes the reports in which the feature is absent.
    """
    if isinstance(classifier, LinearClassifier):
        expected_effects = np.ptp(classifier.weights, axis=1) * values.mean(axis=0)
        columns = np.argsort(-expected_effects, kind="stable")[:MAX_SHAP_FEATURES]
        dense_values = values[:, columns].toarray()
        # A linear model's SHAP value is the weight times the deviation from the mean.
        dense_values -= dense_values.mean(axis=0)
    else:
        columns = np.unique(classifier.feature)
        dense_values = values[:, columns].toarray()
    row, index = np.indices(dense_values.shape).reshape(2, -1)
    all_cells = coo_array((dense_values.ravel(), (row, columns[index])), shape=values.shape)
    scores = classifier.compute_scores(values.tocoo())
    margin_weights = build_margin_weights(*find_top_two_labels(scores), scores.shape[1])
    shap = classifier.compute_contributions(all_cells, margin_weights)
    return columns, np.abs(shap).reshape(dense_values.shape).mean(axis=0)


def _compute_permutation_importance(
    classifier: Classifier,
    policy: AbstentionPolicy,
    values: csr_array,
    targets: IntArray,
    columns: IntArray,
    random: np.random.Generator,
) -> FloatArray:
    """Return the increase in mean log loss from shuffling each column, rescoring changed rows."""

    def compute_losses(row_values: csr_array, rows: IntArray) -> FloatArray:
        return compute_log_losses(
            policy.compute_probabilities(classifier.compute_scores(row_values.tocoo())),
            targets[rows],
        )

    baseline_losses = compute_losses(values, np.arange(len(targets)))
    loss_increases = np.zeros(len(columns))
    for index, column in enumerate(values[:, columns].toarray().T):
        changes = random.permuted(np.tile(column, (PERMUTATION_COUNT, 1)), axis=1) - column
        _, rows = np.nonzero(changes)
        coordinates = (np.arange(len(rows)), np.full(len(rows), columns[index]))
        change_matrix = csr_array(
            (changes[changes != 0], coordinates), shape=(len(rows), values.shape[1])
        )
        loss_increases[index] = (
            compute_losses(values[rows] + change_matrix, rows) - baseline_losses[rows]
        ).sum() / changes.size
    return loss_increases


def _filter_ranking(
    columns: IntArray, importance: FloatArray, fold: Fold, vocabulary: Vocabulary
) -> Iterator[RankedFeature]:
    """Yield the top features with a status, by fixed rules in place of the paper's manual review.

    A feature is irrelevant if it has no importance or is not significantly enriched in a label.
    It is a duplicate if it contains, or is contained in, a selected n-gram of higher rank, or if
    it is another threshold of the same score or count.
    """
    counts, targets = fold.train.counts, fold.train.targets
    prevalence = np.bincount(targets) / len(targets)
    top_indices = np.argsort(-importance, kind="stable")[:RANKED_FEATURE_COUNT]
    presence_masks = counts.tocsc()[:, columns[top_indices]].toarray().T > 0
    selected_keys: list[str] = []
    for index, is_present in zip(top_indices, presence_masks, strict=True):
        feature = int(fold.feature_indices[columns[index]])
        ngram = vocabulary.get_feature_name(feature)
        label_counts = np.bincount(targets[is_present], minlength=fold.label_count)
        p_values = binom.sf(label_counts - 1, label_counts.sum(), prevalence)
        is_concept = feature < vocabulary.concept_count
        duplicate_key = " {} ".format(re.split("[<≥]", ngram)[0] if is_concept else ngram)
        status: FeatureStatus = "kept" if len(selected_keys) < MAX_DISPLAYED_FEATURES else "spare"
        if importance[index] <= 0 or p_values.min() > SIGNIFICANCE_LEVEL:
            status = "irrelevant"
        elif any(
            duplicate_key in selected_key or selected_key in duplicate_key
            for selected_key in selected_keys
        ):
            status = "duplicate"
        else:
            selected_keys.append(duplicate_key)
        yield RankedFeature(
            feature, ngram, float(importance[index]), int(p_values.argmin()), status
        )


@dataclass(frozen=True)
class FeatureExample:
    """An evidence passage, split around the quote that contains a feature."""

    prefix: str
    quote: str
    suffix: str


def find_top_words(features: CohortFeatures, label: int) -> list[tuple[str, int]]:
    vocabulary = features.vocabulary
    totals = ((features.all_reports.targets == label) @ features.all_reports.counts.tocsr()) * (
        vocabulary.ngram_lengths == 1
    )
    top_indices = np.argsort(-totals, kind="stable")[:TOP_WORD_COUNT]
    return [(vocabulary.morphemes[word], int(totals[word])) for word in top_indices if totals[word]]


def find_examples(
    ranked_features: list[RankedFeature],
    cohort: Cohort,
    features: CohortFeatures,
    token_cache: TokenCache,
    feature_mode: FeatureMode,
) -> dict[int, FeatureExample]:
    """Map each feature to a passage of the report of its label where it occurs most often.

    In the "paper" feature mode a feature may occur only in headings, and then has no example.
    """
    vocabulary, counts = features.vocabulary, features.all_reports.counts.tocsc()
    example_features, texts = [], []
    for feature, label in sorted({(entry.feature, entry.label) for entry in ranked_features}):
        occurrence_counts = counts[:, [feature]].toarray().ravel() * (
            features.all_reports.targets == label
        )
        example_features.append(feature)
        texts.append(cohort.reports[int(occurrence_counts.argmax())].text)

    examples, chunk_start = {}, 0
    for chunk in iter_chunks(texts):
        chunk_features = np.array(example_features[chunk_start : chunk_start + len(chunk)])
        chunk_start += len(chunk)
        analysis = analyze_texts(chunk, token_cache, feature_mode)
        matches = vocabulary.find_matches(analysis.tokens)
        attributions = compute_position_attributions(
            analysis, matches, 1.0 * (matches.counts.col == chunk_features[matches.counts.row])
        )
        for index, quote in quote_strongest_passages(analysis, vocabulary, attributions).items():
            prefix = chunk[index][quote.sentence_start : quote.start_char]
            suffix = chunk[index][quote.end_char : quote.sentence_end]
            examples[int(chunk_features[index])] = FeatureExample(prefix, quote.quote, suffix)
    return examples
