"""Kernel ridge regression on embedding and character n-gram similarity to training statements.

A linear layer reduces a broad topic such as "the body" to one direction, and the encoder
represents colloquial Korean words such as 건망증 poorly. The two kernels compensate for these.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import FloatArray
from nightchart.items.encoder import normalize_vectors

ModelArrays = Mapping[str, NDArray[Any]]

# Stored models depend on the values of these three constants.
BUCKET_COUNT = 2**14
_MAX_NGRAM_LENGTH = 5
_RBF_GAMMA = 2


def decompose_hangul(text: str) -> str:
    """Split syllables into jamo, so that inflections such as 버린다 and 버림 share n-grams."""
    return unicodedata.normalize("NFD", text)


def hash_ngrams(text: str) -> tuple[list[int], FloatArray]:
    """Return the hash buckets of the character n-grams in `text`, and their sublinear counts."""
    counts = Counter(
        crc32(word[start : start + length].encode()) % BUCKET_COUNT
        for word in map(" {} ".format, text.lower().split())
        for length in range(1, _MAX_NGRAM_LENGTH + 1)
        for start in range(len(word) - length + 1)
    )
    return list(counts), 1 + np.log(list(counts.values()))


def compute_rbf_kernel(points: FloatArray, examples: FloatArray) -> FloatArray:
    """Return the Gaussian kernel matrix between the unit vectors `points` and `examples`."""
    kernel: FloatArray = np.exp(_RBF_GAMMA * (points @ examples.T - 1))
    return kernel


def compute_scores(
    texts: Sequence[str], feature_matrix: FloatArray, arrays: ModelArrays
) -> FloatArray:
    """Return scores indexed by [item, label]. `feature_matrix` has one row per text."""
    points = normalize_vectors(feature_matrix @ arrays["axes"])
    label_scores: FloatArray = (
        compute_rbf_kernel(points, arrays["examples"]) @ arrays["example_weights"]
    )
    return label_scores + compute_ngram_scores(
        texts, arrays["piece_rarity"], arrays["piece_weights"]
    )


def compute_ngram_scores(texts: Sequence[str], idf: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the TF-IDF vector of each text times `weights`, indexed by [text, label]."""
    scores = np.empty((len(texts), weights.shape[1]))
    for row, (buckets, counts) in zip(scores, map(hash_ngrams, texts), strict=True):
        row[:] = normalize_vectors(counts * idf[buckets]) @ weights[buckets]
    return scores
