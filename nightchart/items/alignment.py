"""Vectorized lexical and syntactic similarity (items paper, sections 2.3.2 and 2.4.2)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import FloatArray
from nightchart.items.parser import DependencyParse
from nightchart.items.wordnet import WordNet

_WordIds = NDArray[np.intp]
_Terms = Sequence[Sequence[tuple[str, ...]]]
"""The terms to align in each sentence: single words, or a triple's (head, dependent)."""


def score_lexical(
    rows: Sequence[DependencyParse], columns: Sequence[DependencyParse], wordnet: WordNet
) -> FloatArray:
    """Score aligned content words, times the length penalty 1 - |m - n| / max(m, n)."""
    left, right = (
        [[(word,) for word in parse.content_words] for parse in side] for side in (rows, columns)
    )
    left_lengths, right_lengths = (
        np.array([[len(words)] for words in left]),
        np.array([len(words) for words in right]),
    )
    length_ratios: FloatArray = np.minimum(left_lengths, right_lengths) / np.maximum(
        left_lengths, right_lengths
    ).clip(1)
    return _align_terms(left, right, wordnet) * length_ratios


def score_syntactic(
    rows: Sequence[DependencyParse], columns: Sequence[DependencyParse], wordnet: WordNet
) -> FloatArray:
    """Score aligned triples, each pair by the mean of its four head and dependent similarities."""
    left, right = (
        [[triple[::2] for triple in parse.triples] for parse in side] for side in (rows, columns)
    )
    return _align_terms(left, right, wordnet)


def compute_greedy_means(cells: FloatArray) -> FloatArray:
    """Return the mean of a greedy one-to-one assignment for each matrix in `cells`.

    Each step selects the largest cell and excludes its row and column. Overwrites `cells`.
    """
    matrix_count, height, width = cells.shape
    matrix_indices, total = np.arange(matrix_count), np.zeros(matrix_count)
    for _ in range(min(height, width)):
        row, column = np.divmod(cells.reshape(matrix_count, -1).argmax(axis=1), width)
        total += cells[matrix_indices, row, column]
        cells[matrix_indices, row, :] = cells[matrix_indices, :, column] = -1
    total /= min(height, width)
    return total


def _align_terms(left: _Terms, right: _Terms, wordnet: WordNet) -> FloatArray:
    scores = np.zeros((len(left), len(right)))  # A sentence with no terms scores 0.
    (left_words, left_groups), (right_words, right_groups) = (
        _group_by_length(left),
        _group_by_length(right),
    )
    word_similarities = wordnet.compute_similarities(left_words, right_words)
    for (rows, left_ids), (columns, right_ids) in product(left_groups, right_groups):
        end_pairs = list(product(range(left_ids.shape[2]), repeat=2))
        cells = np.zeros((len(left_ids), len(right_ids), left_ids.shape[1], right_ids.shape[1]))
        for left_end, right_end in end_pairs:
            cells += word_similarities[
                left_ids[:, None, :, None, left_end], right_ids[None, :, None, :, right_end]
            ]
        # Round so that summation order cannot break a tie, which keeps the score symmetric.
        means = compute_greedy_means(cells.round(12).reshape(-1, *cells.shape[2:])) / len(end_pairs)
        scores[np.ix_(rows, columns)] = means.reshape(len(left_ids), len(right_ids))
    return scores


def _group_by_length(sentences: _Terms) -> tuple[list[str], list[tuple[list[int], _WordIds]]]:
    """Return the vocabulary, and the (sentence indices, word ids) for each sentence length."""
    word_ids: dict[str, int] = {}
    groups = defaultdict[int, dict[int, list[list[int]]]](dict)
    for index, terms in enumerate(sentences):
        if terms:
            groups[len(terms)][index] = [
                [word_ids.setdefault(word, len(word_ids)) for word in term] for term in terms
            ]
    return list(word_ids), [
        (list(group), np.array(list(group.values()))) for group in groups.values()
    ]
