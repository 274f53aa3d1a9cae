"""Fit the model arrays that `ClassifierHead` uses."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import linalg, sparse
from scipy.optimize import minimize
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from nightchart.arrays import FloatArray, softmax
from nightchart.items import kernel_ridge
from nightchart.items.classifier import build_features, normalize_embeddings
from nightchart.items.encoder import Embedding, normalize_vectors
from nightchart.items.kernel_ridge import ModelArrays
from nightchart.items.training_data import Statement, get_domain
from nightchart.progress import ProgressCallback, ignore_progress

IndexArray = NDArray[np.intp]

_FOLD_COUNT = 5
_PRINCIPAL_AXIS_COUNT = 192
_NGRAM_KERNEL_WEIGHT = 0.8  # Relative to a weight of 1 for the embedding kernel.
_RIDGE_PENALTY = 0.2
_NGRAM_RIDGE_PENALTY = 0.4


class FoldFit(NamedTuple):
    """A calibrated fit on `train_indices`, without the reverse wording network."""

    train_indices: IndexArray
    test_indices: IndexArray
    arrays: ModelArrays


class _Scorers(NamedTuple):
    """The three uncalibrated scorers of one fit."""

    weights: FloatArray
    bias: FloatArray
    kernel_arrays: dict[str, FloatArray]
    ngram_weights: FloatArray


def fit_classifier(
    examples: Sequence[Statement],
    origin_indices: IndexArray,
    calibration_statements: Sequence[Statement],
    embeddings: Sequence[Embedding],
    progress: ProgressCallback = ignore_progress,
) -> ModelArrays:
    """Fit the classifier on `examples`, and return its arrays by stored key.

    `origin_indices` maps each example to the statement that it was derived from.
    `calibration_statements` are used only for calibration. `embeddings` are those of `examples`
    followed by those of `calibration_statements`.
    """
    fits = fit_folds(examples, origin_indices, calibration_statements, embeddings, progress)
    return add_reverse_wording_network(fits[-1], examples, embeddings)


def fit_folds(
    examples: Sequence[Statement],
    origin_indices: IndexArray,
    calibration_statements: Sequence[Statement],
    embeddings: Sequence[Embedding],
    progress: ProgressCallback = ignore_progress,
) -> list[FoldFit]:
    """Return a fit for each cross-validation fold, and then the fit on all `examples`.

    All share one calibration, which uses each statement's scores from the fit that excludes it.
    The parameters are those of `fit_classifier`.
    """
    statements, example_count = [*examples, *calibration_statements], len(examples)
    parts = zip(Embedding._fields, normalize_embeddings(embeddings[:example_count]), strict=True)
    centers = {f"{name}_centre": part.mean(axis=0) for name, part in parts}
    feature_matrix = build_features(embeddings, centers).astype(np.float32)
    texts = [kernel_ridge.decompose_hangul(statement.text) for statement in statements]
    ngram_matrix = _count_ngrams(texts)
    label_names, labels = np.unique([example.label for example in examples], return_inverse=True)
    scores = np.empty((3, len(statements), len(label_names)))
    fold_scorers = []
    with threadpool_limits(1):
        splits = [
            *iter_folds(feature_matrix[:example_count], labels, origin_indices),
            (np.arange(example_count), np.arange(example_count, len(statements))),
        ]
        for split_index, (train_indices, test_indices) in enumerate(splits):
            progress("Training on the bank", split_index, len(splits))
            scorers = _fit_scorers(
                ngram_matrix[train_indices], feature_matrix[train_indices], labels[train_indices]
            )
            scores[:, test_indices] = _compute_scores(
                scorers, [texts[index] for index in test_indices], feature_matrix[test_indices]
            )
            fold_scorers.append(scorers)
        scales, bias_shift = _calibrate_scores(
            scores, statements, label_names.tolist(), example_count
        )
    progress("Training on the bank", len(splits), len(splits))
    return [
        FoldFit(
            *split, _merge_scorers(scorers, scales, bias_shift) | _cast_arrays(centers, np.float32)
        )
        for split, scorers in zip(splits, fold_scorers, strict=True)
    ]


def add_reverse_wording_network(
    fit: FoldFit, examples: Sequence[Statement], embeddings: Sequence[Embedding]
) -> ModelArrays:
    """Return the arrays of `fit`, with a reverse wording network fitted on the same examples."""
    feature_matrix = build_features([embeddings[index] for index in fit.train_indices], fit.arrays)
    with threadpool_limits(1):
        network = _fit_reverse_wording_network(
            feature_matrix.astype(np.float32), [examples[index] for index in fit.train_indices]
        )
    return {**fit.arrays, **_cast_arrays(network, np.float32)}


def iter_folds(
    feature_matrix: NDArray[Any], labels: IndexArray, origin_indices: IndexArray
) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Yield (train, test) indices, keeping near-duplicates such as translations in one fold."""
    groups = np.zeros(len(labels), int)
    for label in np.unique(labels):
        members = np.unique(origin_indices[labels == label])
        clusters = AgglomerativeClustering(max(2, len(members) // 2)).fit_predict(
            feature_matrix[members]
        )
        groups[members] = groups.max() + 1 + clusters
    yield from GroupKFold(_FOLD_COUNT, shuffle=True, random_state=0).split(
        feature_matrix, groups=groups[origin_indices]
    )


def _count_ngrams(texts: Sequence[str]) -> sparse.csr_array:
    buckets, counts = zip(*map(kernel_ridge.hash_ngrams, texts), strict=True)
    return sparse.csr_array(
        (np.concatenate(counts), np.concatenate(buckets), np.cumsum([0, *map(len, buckets)])),
        shape=(len(texts), kernel_ridge.BUCKET_COUNT),
        dtype=np.float32,
    )


def _fit_scorers(
    ngram_matrix: sparse.csr_array, feature_matrix: NDArray[Any], labels: IndexArray
) -> _Scorers:
    return _Scorers(
        *_fit_linear_layer(feature_matrix, labels),
        *_fit_ridge_regressions(ngram_matrix, feature_matrix, labels),
    )


def _compute_scores(
    scorers: _Scorers, texts: Sequence[str], feature_matrix: NDArray[Any]
) -> list[FloatArray]:
    """Return the linear, kernel and n-gram scores, each indexed by [text, label]."""
    return [
        feature_matrix @ scorers.weights + scorers.bias,
        kernel_ridge.compute_scores(texts, feature_matrix, scorers.kernel_arrays),
        kernel_ridge.compute_ngram_scores(
            texts, scorers.kernel_arrays["piece_rarity"], scorers.ngram_weights
        ),
    ]


def _merge_scorers(
    scorers: _Scorers, scales: FloatArray, bias_shift: FloatArray
) -> dict[str, NDArray[Any]]:
    """Return the stored arrays of the scaled sum. The two sets of n-gram weights become one."""
    linear_scale, kernel_scale, ngram_scale = scales
    arrays = scorers.kernel_arrays
    kernel_arrays = arrays | {
        "example_weights": kernel_scale * arrays["example_weights"],
        "piece_weights": kernel_scale * arrays["piece_weights"]
        + ngram_scale * scorers.ngram_weights,
    }
    linear_arrays = {
        "label_weights": linear_scale * scorers.weights,
        "label_bias": linear_scale * scorers.bias + bias_shift,
    }
    return _cast_arrays(kernel_arrays, np.float16) | _cast_arrays(linear_arrays, np.float32)


def _cast_arrays(arrays: ModelArrays, dtype: DTypeLike) -> dict[str, NDArray[Any]]:
    return {name: array.astype(dtype) for name, array in arrays.items()}


def _fit_linear_layer(
    feature_matrix: NDArray[Any], labels: IndexArray
) -> tuple[FloatArray, FloatArray]:
    """Return the weights and bias that average logistic regression and a linear discriminant.

    Logistic regression is more accurate on domains, and the discriminant on symptoms.
    """
    logistic = LogisticRegression(C=20, class_weight="balanced", max_iter=500).fit(
        feature_matrix, labels
    )
    means = np.array([feature_matrix[labels == label].mean(axis=0) for label in logistic.classes_])
    scatter = np.cov(feature_matrix - means[labels], rowvar=False)
    scatter += np.eye(len(scatter)) * scatter.diagonal().mean()
    discriminant = np.linalg.solve(scatter, means.T)
    discriminant /= np.sqrt((means.T * discriminant).sum(axis=0))
    return logistic.coef_.T / 2 + discriminant, logistic.intercept_ / 2


def _fit_ridge_regressions(
    ngram_matrix: sparse.csr_array, feature_matrix: NDArray[Any], labels: IndexArray
) -> tuple[dict[str, FloatArray], FloatArray]:
    """Return the arrays of kernel ridge regression, and the weights of one on n-grams alone.

    Embeddings are reduced by PCA to keep the model small.
    """
    axes = np.linalg.eigh(feature_matrix.T @ feature_matrix).eigenvectors[
        :, -_PRINCIPAL_AXIS_COUNT:
    ]
    points = normalize_vectors(feature_matrix @ axes)
    transformer = TfidfTransformer()
    tfidf_matrix = transformer.fit_transform(ngram_matrix)
    ngram_kernel = (tfidf_matrix @ tfidf_matrix.T).toarray()
    kernel = kernel_ridge.compute_rbf_kernel(points, points).astype(np.float32)
    kernel += _NGRAM_KERNEL_WEIGHT * ngram_kernel
    weights = _solve_ridge(kernel, labels, _RIDGE_PENALTY)
    arrays = {
        "axes": axes,
        "examples": points,
        "example_weights": weights,
        "piece_rarity": transformer.idf_,
        "piece_weights": _NGRAM_KERNEL_WEIGHT * tfidf_matrix.T @ weights,
    }
    return arrays, tfidf_matrix.T @ _solve_ridge(ngram_kernel, labels, _NGRAM_RIDGE_PENALTY)


def _solve_ridge(kernel: NDArray[Any], labels: IndexArray, penalty: float) -> FloatArray:
    """Return the dual weights for one-hot `labels`. `kernel` is overwritten."""
    kernel[np.diag_indices(len(kernel))] += penalty
    targets = np.eye(labels.max() + 1, dtype=kernel.dtype)[labels]
    weights: FloatArray = linalg.cho_solve(linalg.cho_factor(kernel.T, overwrite_a=True), targets)
    return weights


def _calibrate_scores(
    scores: FloatArray,
    statements: Sequence[Statement],
    label_names: Sequence[str],
    example_count: int,
) -> tuple[FloatArray, FloatArray]:
    """Return a scale for each scorer, and a bias shift for the non-ADHD labels.

    A non-ADHD topic is much broader than a symptom, so a new item is further from its examples,
    and any non-ADHD label counts as correct for it. The few calibration statements have the same
    total weight as the training examples, since users' items also differ in style from the bank.
    """
    is_non_adhd = np.array([get_domain(name) == "non_adhd" for name in label_names])
    is_accepted_label = np.array(
        [
            is_non_adhd
            if get_domain(statement.label) == "non_adhd"
            else np.equal(label_names, statement.label)
            for statement in statements
        ]
    )

    def compute_loss(parameters: FloatArray) -> float:
        probabilities = softmax(
            np.tensordot(parameters[:-1], scores, 1) + is_non_adhd * parameters[-1]
        )
        losses = -np.log((probabilities * is_accepted_label).sum(axis=1))
        return float(losses[:example_count].mean() + losses[example_count:].mean())

    bounds = [(0, 5), (0, 30), (0, 30), (-3, 3)]
    parameters = minimize(compute_loss, [0.5, 10, 0, 0], bounds=bounds).x
    return parameters[:-1], is_non_adhd * parameters[-1]


def _fit_reverse_wording_network(
    feature_matrix: NDArray[Any], examples: Sequence[Statement]
) -> dict[str, FloatArray]:
    """Fit an MLP that detects reverse wording.

    The problem is nonlinear: "never" reverses "loses things" but not "finishes things".
    """
    adhd_indices = [
        index for index, example in enumerate(examples) if get_domain(example.label) != "non_adhd"
    ]
    network = MLPClassifier(
        (64,), alpha=0.01, learning_rate_init=0.003, max_iter=1000, random_state=0
    )
    network.fit(
        feature_matrix[adhd_indices], [examples[index].reverse_worded for index in adhd_indices]
    )
    return {
        "hidden_weights": network.coefs_[0],
        "hidden_bias": network.intercepts_[0],
        "reverse_weights": network.coefs_[1],
        "reverse_bias": network.intercepts_[1],
    }
