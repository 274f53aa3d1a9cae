"""Test the layer statistics against the paper's Tables 5 and 6 (`published_similarity.csv`)."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from nightchart.items import statistics

PUBLISHED_SCORES = np.loadtxt(
    Path(__file__).with_name("published_similarity.csv"),
    delimiter=",",
    skiprows=1,
    usecols=(3, 4, 5, 6),
)

INATTENTION_SCORES, HYPERACTIVITY_SCORES = np.split(PUBLISHED_SCORES, 2)


@pytest.mark.parametrize(
    ("table", "expected_weights", "expected_pairs", "expected_wilcoxon"),
    [
        (INATTENTION_SCORES, [0.349, 0.158, 0.493], [(2, 5), (5, 7)], [141, 79]),
        (HYPERACTIVITY_SCORES, [0.209, 0.041, 0.749], [(1, 2)], [88, 86]),
    ],
)
def test_the_published_layers_give_the_published_analysis(
    table, expected_weights, expected_pairs, expected_wilcoxon
):
    scores = table[:, :3]
    actual_weights = statistics.compute_entropy_weights(scores)
    combined_scores = statistics.combine_scores(scores, actual_weights)
    is_above_threshold = combined_scores >= statistics.compute_threshold(combined_scores)
    pairs = list(combinations(range(1, 10), 2))
    assert actual_weights == pytest.approx(expected_weights, abs=0.001)
    assert combined_scores == pytest.approx(table[:, 3], abs=1e-5)
    assert [pairs[index] for index in np.flatnonzero(is_above_threshold)] == expected_pairs
    assert [test.wilcoxon for test in statistics.run_layer_tests(scores)] == expected_wilcoxon


def test_weights_and_scores_use_only_the_layers_that_apply():
    scores = np.array([[np.nan, np.nan, value] for value in (-0.2, 0.4, 0.9)])
    assert statistics.compute_entropy_weights(scores).tolist() == [0, 0, 1]
    assert statistics.combine_scores(scores) == pytest.approx([-0.2, 0.4, 0.9])
    assert statistics.run_layer_tests(scores) == []


def test_constant_scores_get_the_published_weights():
    assert statistics.compute_entropy_weights(np.ones((6, 3))) == pytest.approx([0.28, 0.10, 0.62])
