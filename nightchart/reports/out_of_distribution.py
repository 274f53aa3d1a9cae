"""Measure a text's similarity to the training reports, and separate its body from boilerplate."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from nightchart.arrays import BoolArray, FloatArray, IntArray, find_run_starts
from nightchart.reports.ngrams import NgramMatches
from nightchart.reports.tokenization import TokenBatch

MAX_BIGRAM_MORPHEMES = 400

# The minimum size of a body between a header and a footer: in morphemes, and relative to the text.
MIN_BODY_MORPHEMES, MIN_BODY_RATIO = 30, 0.25
# Boilerplate's bigram score is at most this fraction of the minimum score for a report.
MAX_BOILERPLATE_BIGRAM_RATIO = 0.4
# Boilerplate's known-word ratio is at least this much lower than the body's.
MIN_KNOWN_WORD_RATIO_GAP = 0.22


@dataclass(frozen=True)
class Familiarity:
    """Each text's morpheme count, in-vocabulary ratio, mean log bigram frequency and findings.

    Bigrams discriminate better than words: other document types combine the same words differently.
    """

    morpheme_counts: IntArray
    known_word_ratios: FloatArray
    bigram_scores: FloatArray
    # Distinct findings in the vocabulary, or 0 unless they include both a symptom and a score.
    # A parent's letter has only symptoms, and a report in another language only scores.
    finding_counts: IntArray


def compute_familiarity(
    counts: coo_array,
    first_token_offsets: IntArray,
    morpheme_counts: IntArray,
    ngram_lengths: IntArray,
    patient_counts: IntArray,
    finding_masks: BoolArray,
) -> Familiarity:
    """Compute each text's familiarity. The last three arguments are per feature.

    Each distinct bigram adds the logarithm of its patient count. Only the first
    `MAX_BIGRAM_MORPHEMES` morphemes count, because a long text repeats its bigrams.
    """
    entry_lengths = ngram_lengths.take(counts.col)
    known_word_counts = np.bincount(
        counts.row, counts.data * (entry_lengths == 1), len(morpheme_counts)
    )
    bigram_entries = np.flatnonzero(
        (entry_lengths == 2) & (first_token_offsets < MAX_BIGRAM_MORPHEMES)
    )
    bigram_totals = np.bincount(
        counts.row[bigram_entries],
        np.log(patient_counts[counts.col[bigram_entries]]),
        len(morpheme_counts),
    )
    concept_entries = np.flatnonzero(entry_lengths == 0)
    symptom_counts, score_counts = (
        np.bincount(counts.row[concept_entries[mask]], minlength=len(morpheme_counts))
        for mask in finding_masks[:, counts.col[concept_entries]]
    )
    return Familiarity(
        morpheme_counts,
        known_word_counts / morpheme_counts.clip(1),
        bigram_totals / morpheme_counts.clip(1, MAX_BIGRAM_MORPHEMES),
        (symptom_counts + score_counts) * (np.minimum(symptom_counts, score_counts) > 0),
    )


def find_body_tokens(
    tokens: TokenBatch,
    matches: NgramMatches,
    bigram_log_frequencies: FloatArray,
    text_indices: IntArray,
    min_bigram_score: float,
) -> BoolArray:
    """Return a token mask of the body of each text in `text_indices` that has boilerplate.

    The body is the most familiar contiguous span. `bigram_log_frequencies` is what each entry of
    `matches` adds to `Familiarity.bigram_scores`. A disclaimer or letterhead is far less familiar
    than its report, whereas foreign text is unfamiliar throughout.
    """
    token_scores = np.bincount(
        matches.first_tokens, bigram_log_frequencies, len(tokens.segment_ids)
    )
    segment_starts = find_run_starts(tokens.segment_ids)
    # Concepts join the last passage, and add nothing to its size.
    cumulative_sizes = np.append(0, np.cumsum(tokens.segment_ids >= 0))
    segment_starts = segment_starts[tokens.segment_ids[segment_starts] >= 0]
    cumulative_scores, segment_bounds = (
        np.append(0, np.cumsum(token_scores)),
        np.append(segment_starts, len(token_scores)),
    )
    first_segments = np.searchsorted(
        tokens.text_indices[segment_starts], np.arange(tokens.text_count + 1)
    )
    in_body = np.zeros(len(token_scores), dtype=bool)
    for text_index in text_indices.tolist():
        boundaries = segment_bounds[first_segments[text_index] : first_segments[text_index + 1] + 1]
        prefix_scores = cumulative_scores[boundaries] - cumulative_scores[boundaries[0]]
        sizes = cumulative_sizes[boundaries] - cumulative_sizes[boundaries[0]]
        gains = prefix_scores - (1 + MAX_BOILERPLATE_BIGRAM_RATIO) / 2 * min_bigram_score * sizes
        end_index = int(np.argmax(gains - np.minimum.accumulate(gains)))
        start_index = int(np.argmin(gains[: end_index + 1]))
        body_size, text_size = sizes[end_index] - sizes[start_index], sizes[-1]
        boilerplate_score = prefix_scores[-1] - (
            prefix_scores[end_index] - prefix_scores[start_index]
        )
        is_boilerplate = boilerplate_score < MAX_BOILERPLATE_BIGRAM_RATIO * min_bigram_score * (
            text_size - body_size
        )
        if is_boilerplate and body_size >= max(MIN_BODY_MORPHEMES, MIN_BODY_RATIO * text_size):
            in_body[boundaries[start_index] : boundaries[end_index]] = True
    return in_body


def has_boilerplate(full_text: Familiarity, body: Familiarity) -> BoolArray:
    """Return whether the text outside each body has a markedly lower known-word ratio.

    This distinguishes boilerplate from a less typical part of the same report.
    """
    boilerplate_sizes = (full_text.morpheme_counts - body.morpheme_counts).clip(1)
    boilerplate_known_ratios = (
        full_text.known_word_ratios * full_text.morpheme_counts
        - body.known_word_ratios * body.morpheme_counts
    ) / boilerplate_sizes
    is_boilerplate: BoolArray = (
        boilerplate_known_ratios <= body.known_word_ratios - MIN_KNOWN_WORD_RATIO_GAP
    )
    return is_boilerplate & (body.morpheme_counts > 0)


def compute_body_offsets(tokens: TokenBatch, in_body: BoolArray) -> IntArray:
    """Return each token's offset within its text's body. Boilerplate tokens get the body's size."""
    body_sizes = np.bincount(tokens.text_indices[in_body], minlength=tokens.text_count)
    body_offsets = (
        np.cumsum(in_body) - 1 - (np.cumsum(body_sizes) - body_sizes)[tokens.text_indices]
    )
    return np.where(in_body, body_offsets, body_sizes[tokens.text_indices])
