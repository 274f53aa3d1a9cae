"""The items paper's statistics on score matrices, whose rows are pairs and columns are layers.

SciPy and scikit-learn are imported on use: they load slowly and `items compare` needs neither.
"""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import FloatArray
from nightchart.items.similarity import LAYER_NAMES, SEMANTIC_INDEX

PAPER_WEIGHTS: FloatArray = np.mean([[0.35, 0.16, 0.49], [0.21, 0.04, 0.75]], axis=0)
"""The mean of the paper's layer weights for inattention and hyperactivity (section 2.6)."""
NEAR_VERBATIM_COSINE = 0.90
"""The minimum cosine at which the paper treats an item as a copy of a statement (section 2.8)."""
MIN_PAIRS = 3


class LayerTest(NamedTuple):
    """Tests of whether a layer adds information to the semantic layer (section 2.5)."""

    layer: str
    wilcoxon: float
    p_value: float
    mutual_information: float


def compute_entropy_weights(scores: FloatArray) -> FloatArray:
    """Return layer weights that increase as the entropy of a layer's scores decreases (2.6).

    A layer with fewer than `MIN_PAIRS` scores has weight 0. If no layer varies, returns
    `PAPER_WEIGHTS`.
    """
    from scipy.stats import entropy

    divergence = np.zeros(len(LAYER_NAMES))
    for layer, column in enumerate(scores.T):
        values = column[~np.isnan(column)].clip(0)
        if len(values) >= MIN_PAIRS and values.any():
            divergence[layer] = 1 - entropy(values, base=len(values))
    divergence = divergence.round(12).clip(0)
    return divergence / divergence.sum() if divergence.any() else PAPER_WEIGHTS


def combine_scores(scores: FloatArray, weights: FloatArray = PAPER_WEIGHTS) -> FloatArray:
    """Return each pair's weighted mean over the layers that are not NaN."""
    weight_sums = ~np.isnan(scores) @ weights
    combined_scores = scores[..., SEMANTIC_INDEX].copy()
    np.divide(
        np.nan_to_num(scores) @ weights, weight_sums, out=combined_scores, where=weight_sums > 0
    )
    return combined_scores


def compute_threshold(combined_scores: FloatArray) -> float:
    """Return the threshold for the most similar pairs: the 99th percentile minus 0.03 (3.1)."""
    return float(np.percentile(combined_scores, 99)) - 0.03


def run_layer_tests(scores: FloatArray) -> list[LayerTest]:
    """Test each layer against the semantic layer. Returns [] if too few pairs are English."""
    complete_rows = scores[~np.isnan(scores).any(axis=1)]
    if len(complete_rows) < 2 * MIN_PAIRS:
        return []
    from scipy.stats import wilcoxon
    from sklearn.feature_selection import mutual_info_regression

    semantic_scores, tests = complete_rows[:, SEMANTIC_INDEX], []
    mutual_information = mutual_info_regression(
        complete_rows[:, :SEMANTIC_INDEX], semantic_scores, random_state=0
    )
    for layer, values, information in zip(
        LAYER_NAMES, complete_rows.T, mutual_information, strict=False
    ):
        if not np.allclose(values, semantic_scores):
            statistic, p_value = wilcoxon(semantic_scores, values)
            tests.append(LayerTest(layer, float(statistic), float(p_value), float(information)))
    return tests


def compute_agreement(
    cosines: FloatArray, reference_cosines: FloatArray
) -> tuple[float, float] | None:
    """Return Spearman's rho between two encoders' cosines and its p-value (2.2), if defined."""
    if len(cosines) < MIN_PAIRS or not (np.ptp(cosines) and np.ptp(reference_cosines)):
        return None
    from scipy.stats import spearmanr

    rho, p_value = spearmanr(cosines, reference_cosines)
    return float(rho), float(p_value)
