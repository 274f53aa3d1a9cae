"""Attribute a classification margin to the words and passages of each text."""

import numpy as np

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.ngrams import NgramMatches
from nightchart.reports.quote_spans import find_concessive_clauses
from nightchart.reports.tokenization import NO_PASSAGE, TextAnalysis

_CONCESSION_WEIGHT = 0.01  # A concessive clause is marked only if the main clause weighs nothing.


def compute_position_attributions(
    analysis: TextAnalysis, matches: NgramMatches, contributions: FloatArray
) -> FloatArray:
    """Split each n-gram's contribution equally among both ends of all its occurrences."""
    half_contributions = np.repeat(contributions / (2 * matches.counts.data), matches.counts.data)
    position_count = len(analysis.position_offsets)
    attributions = np.zeros(position_count)
    for tokens in (matches.start_tokens, matches.last_tokens):
        attributions += np.bincount(
            analysis.token_positions[tokens], half_contributions, position_count
        )
    return attributions


def compute_passage_attributions(
    analysis: TextAnalysis, position_attributions: FloatArray
) -> FloatArray:
    """Sum attributions by passage. Those of headings, which only paper mode has, are dropped."""
    passage_count = analysis.first_passage_indices[-1]
    attributions = np.bincount(
        analysis.position_passages - NO_PASSAGE, position_attributions, passage_count + 1
    )
    return attributions[1:].astype(np.float64, copy=False)


def find_peak_positions(
    analysis: TextAnalysis, position_attributions: FloatArray, passages: IntArray, signs: FloatArray
) -> IntArray:
    """Return each passage's position with the largest smoothed attribution of its sign."""
    # The last element stands for NO_PASSAGE.
    selection_indices = np.full(analysis.first_passage_indices[-1] + 1, -1)
    selection_indices[passages] = np.arange(len(passages))
    positions = np.flatnonzero(
        (selection_indices[analysis.position_passages] >= 0) & (position_attributions != 0)
    )
    passage_indices = selection_indices[analysis.position_passages[positions]]
    signed_attributions = position_attributions[positions] * signs[passage_indices]

    # Add half of each neighbor's attribution, so that a cluster outweighs an isolated word.
    neighbor_weights = (passage_indices[1:] == passage_indices[:-1]) / 2
    smoothed_attributions = signed_attributions.copy()
    smoothed_attributions[1:] += neighbor_weights * signed_attributions[:-1]
    smoothed_attributions[:-1] += neighbor_weights * signed_attributions[1:]
    is_conceded = find_concessive_clauses(analysis.annotated).contains(
        analysis.position_offsets[positions]
    )
    smoothed_attributions[is_conceded] *= _CONCESSION_WEIGHT
    smoothed_attributions[signed_attributions < 0] = -np.inf

    peak_values = np.full(len(passages), -np.inf)
    np.maximum.at(peak_values, passage_indices, smoothed_attributions)
    # Reversed, so that the first position wins a tie.
    peak_indices = np.flatnonzero(smoothed_attributions == peak_values[passage_indices])[::-1]
    peak_positions = np.empty(len(passages), dtype=np.intp)
    peak_positions[passage_indices[peak_indices]] = positions[peak_indices]
    return peak_positions
