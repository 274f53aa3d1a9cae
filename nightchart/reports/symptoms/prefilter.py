"""Select the passages that may describe a symptom, at a fraction of the model's cost."""

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray, shift_left, shift_right
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import OTHER_LETTER, Tokens

BUCKET_BITS = 18

_NEIGHBOR_WEIGHT, _MAX_NEIGHBOR_BONUS = 0.3, 90
_PREFIX_LENGTHS = ((2, 4), (3, 7))  # Each is a length in Korean and one in English.


def compute_word_buckets(tokens: Tokens) -> list[IntArray]:
    """Return the hash buckets of a short and of a longer prefix of each word."""
    starts, ends = tokens.words.bounds
    is_korean = tokens.character_classes.take(starts) == OTHER_LETTER
    prefix_ends = [
        np.minimum(ends, starts + np.where(is_korean, *lengths)) for lengths in _PREFIX_LENGTHS
    ]
    return [
        (tokens.compute_hashes(starts, ends) >> 64 - BUCKET_BITS).view(np.int64)
        for ends in prefix_ends
    ]


def select_passages(annotated: AnnotatedText, weights: NDArray[np.int8], threshold: float) -> Spans:
    """Return the passages with words whose score reaches `threshold`, outside sections of advice.

    A neighbor that is over the threshold adds to the score, and so does either end of a text.
    """
    passages = annotated.passages
    word_ranges = annotated.tokens.words.find_index_ranges(*passages.bounds)
    margins = _sum_weights(annotated.tokens, weights, *word_ranges) - threshold
    bonuses = (margins * _NEIGHBOR_WEIGHT).clip(0, _MAX_NEIGHBOR_BONUS)
    text_indices = annotated.find_text_indices(passages.starts)
    for shift in (shift_right, shift_left):
        is_same_text = shift(text_indices, -1) == text_indices
        margins += np.where(is_same_text, shift(bonuses), _MAX_NEIGHBOR_BONUS / 2)
    return passages[(margins >= 0) & np.less(*word_ranges) & ~passages.has_label("plan")]


def _sum_weights(
    tokens: Tokens, weights: NDArray[np.int8], first_indices: IntArray, end_indices: IntArray
) -> IntArray:
    """Return the sum of the `weights` of the buckets of each range of words."""
    sums = np.zeros(len(tokens.words) + 1, dtype=np.int64)
    for buckets in compute_word_buckets(tokens):
        sums[1:] += weights.take(buckets)
    sums.cumsum(out=sums)
    scores: IntArray = sums.take(end_indices) - sums.take(first_indices)
    return scores
