"""Fit the symptom model's linear classifiers, and quantize their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from nightchart.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    expand_ranges,
    find_run_starts,
    iter_rows,
)
from nightchart.hash_index import HashIndex
from nightchart.modelfile import ModelFile
from nightchart.reports.symptoms.codes import SYMPTOM_CODES
from nightchart.reports.symptoms.features import KIND_BITS, FeatureKind, Keys
from nightchart.reports.symptoms.model import SymptomModel, compute_length_factors, index_features
from nightchart.reports.symptoms.prefilter import BUCKET_BITS, compute_word_buckets
from nightchart.reports.symptoms.reranking import compute_reranking_features
from nightchart.reports.symptoms.terms import TermMatcher
from nightchart.reports.symptoms.training.data import (
    LabeledText,
    compose_sentences,
    load_bank,
    load_item_statements,
)
from nightchart.reports.symptoms.training.examples import (
    NEGATED,
    NO_SYMPTOM,
    OTHER_PERSON,
    UNLABELED_WEIGHT,
    Examples,
    build_examples,
)
from nightchart.text.pipeline import annotate_texts

type Arrays = dict[str, NDArray[Any]]

# The value of a feature in each classifier, by `FeatureKind`. A higher one is regularized less.
_MENTION_VALUES = np.array([1.6, 1, 1.1, 0.9, 0.6, 1])
_CONTEXT_VALUES = np.array([0.3, 0.5, 1, 0.7, 0.7, 2])
_SIGNED_CONTEXT_VALUES = np.array([0.4, 0, 1.4, 0.7, 0, 0])
_MENTION_C, _CONTEXT_C, _PREFILTER_C, _RERANKING_C = 0.02, 0.3, 0.02, 10
_POSITIVE_WEIGHT = 2
_MIN_PREFILTER_MARGIN = -0.42
_PREFILTER_BANK_WEIGHT = 0.1
_COMPOSITION_COUNT = 2  # How many sentences each clause of the bank is used in.
_MIN_WEIGHT, _MAX_WEIGHT = 5, 127


def train_symptom_model(
    folds: Sequence[Sequence[LabeledText]], terms: Mapping[str, Sequence[str]]
) -> ModelFile:
    """Train on both banks and on the reports of two or more `folds`, which share no writer.

    The reranker learns from each fold's candidates under a model that has not seen that fold.
    """
    parts = []
    for fold in folds:
        other_reports = [report for other in folds if other is not fold for report in other]
        parts.append(_label_candidates(SymptomModel(_fit_clause_model(other_reports, terms)), fold))
    reranker = LogisticRegression(C=_RERANKING_C, max_iter=1000).fit(
        *map(np.concatenate, zip(*parts, strict=True))
    )
    file = _fit_clause_model([report for fold in folds for report in fold], terms)
    arrays = {"reranking_weights": reranker.coef_[0], "reranking_bias": reranker.intercept_}
    return replace(file, arrays=file.arrays | arrays)


def _label_candidates(
    model: SymptomModel, reports: Sequence[LabeledText]
) -> tuple[FloatArray, BoolArray, FloatArray]:
    """Return each candidate's features, whether its passage has its label, and its weight."""
    annotated = annotate_texts([report.text for report in reports])
    candidates = model.find_candidates(annotated)
    passage_bounds = annotated.find_scope_bounds("passage", candidates.starts)
    is_labeled, weights = [], []
    for report_index, code_index, start, end in iter_rows(
        annotated.find_text_indices(candidates.starts),
        candidates.code_indices,
        *annotated.to_original_spans(*passage_bounds),
    ):
        code = SYMPTOM_CODES[code_index]
        labels = [label for label in reports[report_index].labels if label.code == code]
        is_labeled.append(any(label.start < end and label.end > start for label in labels))
        weights.append(UNLABELED_WEIGHT if labels and not is_labeled[-1] else 1)
    features = compute_reranking_features(annotated, candidates)
    return features.T, np.array(is_labeled), np.array(weights)


def _fit_clause_model(
    reports: Sequence[LabeledText], terms: Mapping[str, Sequence[str]]
) -> ModelFile:
    texts, bank, random = [*reports, *load_item_statements()], load_bank(), Random(0)
    for _ in range(_COMPOSITION_COUNT):
        texts += compose_sentences(bank, random)
    examples = build_examples(texts, TermMatcher(terms))
    keys, counts = np.unique(examples.features.keys, return_counts=True)
    keys = keys[(counts > 1) | (_get_kinds(keys) == FeatureKind.ASSERTION)]
    clause_indices, columns = index_features(examples.features, HashIndex(keys))
    unsigned, signed = (
        sparse.csr_matrix(
            (values, (clause_indices, columns >> 1)), shape=(len(examples.targets), len(keys))
        )
        for values in (np.ones(len(columns)), 1.0 - 2 * (columns & 1))
    )
    prefilter_weights, prefilter_threshold = _fit_prefilter(examples, len(reports))
    arrays: Arrays = {
        "keys": keys,
        "prefilter_weights": prefilter_weights,
        **_fit_mentions(examples, unsigned, _get_kinds(keys)),
        **_fit_context(examples, unsigned, signed, _get_kinds(keys)),
    }
    _prune_features(arrays)
    settings = {"terms": list(terms.items()), "prefilter_threshold": prefilter_threshold}
    return ModelFile("symptoms", settings, arrays)


def _prune_features(arrays: Arrays) -> None:
    """Drop the features whose weights are all small, since each feature costs time to add."""
    keys = arrays["keys"]
    weights = {name: arrays[f"{name}_weights"] for name in ("mention", "context")}
    largest_weights = np.abs(np.hstack([part.reshape(len(keys), -1) for part in weights.values()]))
    is_kept = largest_weights.max(axis=1) >= _MIN_WEIGHT
    is_kept |= _get_kinds(keys) == FeatureKind.ASSERTION
    arrays["keys"] = keys[is_kept]
    for name, part in weights.items():
        arrays[f"{name}_weights"] = part[is_kept.repeat(len(part) // len(keys))]


def _get_kinds(keys: Keys) -> IntArray:
    kinds: IntArray = keys & 2**KIND_BITS - 1
    return kinds


def _fit_mentions(examples: Examples, features: sparse.csr_matrix, kinds: IntArray) -> Arrays:
    """Fit one classifier for each code, of whether a clause mentions it with any assertion."""
    values = _MENTION_VALUES.take(kinds)
    length_factors = sparse.diags(compute_length_factors(examples.features))
    matrix = (length_factors @ features @ sparse.diags(values)).tocsr()
    classifiers = []
    for targets, absence_weights in zip(
        examples.targets.T, examples.absence_weights.T, strict=True
    ):
        sample_weights = absence_weights.copy()
        sample_weights[_select_clauses(examples, matrix, targets)] = _POSITIVE_WEIGHT
        indices = np.flatnonzero(sample_weights)
        classifiers.append(
            _build_svm(_MENTION_C).fit(
                matrix[indices], targets[indices] != NO_SYMPTOM, sample_weights[indices]
            )
        )
    weights = np.vstack([classifier.coef_ for classifier in classifiers]) * values
    biases = np.concatenate([classifier.intercept_ for classifier in classifiers])
    return _quantize("mention", weights.T, biases)


def _select_clauses(
    examples: Examples, matrix: sparse.csr_matrix, targets: NDArray[np.int8]
) -> IntArray:
    """Return, of the labeled clauses of each passage, the one whose features are most typical."""
    indices = np.flatnonzero(targets)
    labeled_sums, sums = (np.asarray(part.sum(axis=0))[0] for part in (matrix[indices], matrix))
    typicalities = matrix[indices] @ (labeled_sums**2 / (labeled_sums + 3) / (sums + 1))
    passage_indices = examples.features.passage_indices.take(indices)
    order = np.lexsort((-typicalities, passage_indices))
    return indices[order[find_run_starts(passage_indices)]]


def _fit_context(
    examples: Examples, unsigned: sparse.csr_matrix, signed: sparse.csr_matrix, kinds: IntArray
) -> Arrays:
    """Fit whether a mention is negated, by code, and then whether it is about another person.

    A signed feature is -1 under a negator, so "sits still" also teaches "never sits still". Each
    negation weight is the sum of one that all codes share and one of its own code.
    """
    values = np.append(_CONTEXT_VALUES.take(kinds), _SIGNED_CONTEXT_VALUES.take(kinds))
    clause_indices, codes = np.nonzero(examples.targets)
    targets = examples.targets[clause_indices, codes]
    matrix = (
        sparse.hstack([unsigned, signed]).tocsr()[clause_indices] @ sparse.diags(values)
    ).tocsr()
    by_code = [sparse.diags(1.0 * (codes == code)) @ matrix for code in range(len(SYMPTOM_CODES))]
    is_patient = targets != OTHER_PERSON
    negation = _build_logistic_regression().fit(
        sparse.hstack([matrix, *by_code]).tocsr()[is_patient], targets[is_patient] == NEGATED
    )
    other_person = _build_logistic_regression().fit(matrix, ~is_patient)
    shared_weights, *code_weights = negation.coef_.reshape(-1, len(values))
    weights = np.vstack([shared_weights + code_weights, other_person.coef_]) * values
    unsigned_weights, signed_weights = np.split(weights.T, 2)
    by_column = np.stack([unsigned_weights + signed_weights, unsigned_weights - signed_weights], 1)
    biases = np.append(negation.intercept_.repeat(len(SYMPTOM_CODES)), other_person.intercept_)
    return _quantize("context", by_column.reshape(-1, len(biases)), biases)


def _fit_prefilter(examples: Examples, report_count: int) -> tuple[NDArray[np.int8], float]:
    """Return the weights of the buckets, and the lowest sum for which a passage is kept.

    The banks' negatives are left out: they resemble symptoms, and are for the model to reject.
    """
    tokens, passages = examples.annotated.tokens, examples.annotated.passages
    first_indices, end_indices = tokens.words.find_index_ranges(*passages.bounds)
    word_indices, passage_indices = expand_ranges(first_indices, end_indices - first_indices)
    matrix: sparse.csr_matrix = sum(
        sparse.csr_matrix(
            (np.ones(len(word_indices)), (passage_indices, buckets.take(word_indices))),
            shape=(len(passages), 2**BUCKET_BITS),
        )
        for buckets in compute_word_buckets(tokens)
    )
    has_symptom = np.zeros(len(passages), dtype=bool)
    has_symptom[examples.features.passage_indices[examples.targets.any(axis=1)]] = True
    is_report = examples.annotated.find_text_indices(passages.starts) < report_count
    weights = np.where(is_report, 1 + _POSITIVE_WEIGHT * has_symptom, _PREFILTER_BANK_WEIGHT)
    indices = np.flatnonzero(is_report | has_symptom)
    svm = _build_svm(_PREFILTER_C).fit(matrix[indices], has_symptom[indices], weights[indices])
    scale = np.abs(svm.coef_).max() / _MAX_WEIGHT
    threshold = (_MIN_PREFILTER_MARGIN - svm.intercept_[0]) / scale
    return (svm.coef_[0] / scale).round().astype(np.int8), float(threshold)


def _build_svm(inverse_regularization: float) -> LinearSVC:
    return LinearSVC(
        C=inverse_regularization, dual=True, tol=0.1, intercept_scaling=5, random_state=0
    )


def _build_logistic_regression() -> LogisticRegression:
    return LogisticRegression(C=_CONTEXT_C, solver="liblinear", dual=True, random_state=0)


def _quantize(name: str, weights: FloatArray, biases: FloatArray) -> Arrays:
    """Round each column of `weights` to multiples of its own scale."""
    scales = np.abs(weights).max(axis=0) / _MAX_WEIGHT
    return {
        f"{name}_weights": np.ascontiguousarray((weights / scales).round(), dtype=np.int8),
        f"{name}_scales": scales,
        f"{name}_biases": biases,
    }
