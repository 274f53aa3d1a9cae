"""NumPy array type aliases and shared array operations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.integer]
FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]


def iter_rows(*columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """Iterate over the rows of equally long `columns`, as tuples of Python scalars."""
    return zip(*(column.tolist() for column in columns), strict=True)


def shift_right[T: np.generic](values: NDArray[T], fill_value: int = 0) -> NDArray[T]:
    """Return the element before each of `values`, and `fill_value` for the first."""
    return np.concatenate((np.array([fill_value], dtype=values.dtype), values))[:-1]


def shift_left[T: np.generic](values: NDArray[T], fill_value: int = 0) -> NDArray[T]:
    """Return the element after each of `values`, and `fill_value` for the last."""
    return np.concatenate((values, np.array([fill_value], dtype=values.dtype)))[1:]


def find_run_starts(*columns: IntArray) -> IntArray:
    """Return the start index of each run of consecutive rows that are equal in all `columns`."""
    is_run_start = np.zeros(len(columns[0]), dtype=bool)
    is_run_start[:1] = True
    for column in columns:
        is_run_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_run_start)


def sort_pairs(keys: IntArray, indices: IntArray) -> tuple[IntArray, IntArray]:
    """Sort non-negative (key, index) pairs by key and then by index."""
    index_bits = int(indices.max(initial=0)).bit_length()
    if (bit_count := int(keys.max(initial=0)).bit_length() + index_bits) > 63:
        order = np.lexsort((indices, keys))
        return keys[order], indices[order]
    # NumPy's SIMD sort of packed integers is several times faster than an argsort.
    packed_pairs = keys.astype(np.int64, copy=False) << index_bits
    packed_pairs |= indices
    if bit_count <= 32:  # Twice as fast again.
        packed_pairs[:] = np.sort(packed_pairs.astype(np.uint32))
    else:
        packed_pairs.sort()
    return packed_pairs >> index_bits, packed_pairs & ((1 << index_bits) - 1)


def expand_ranges(starts: IntArray, lengths: IntArray) -> tuple[IntArray, IntArray]:
    """Return the concatenated indices of all ranges, and the range that each index belongs to."""
    range_indices = np.repeat(np.arange(len(starts)), lengths)
    shifts = starts - (np.cumsum(lengths) - lengths)
    return np.arange(len(range_indices)) + shifts[range_indices], range_indices


def softmax(scores: FloatArray) -> FloatArray:
    """Return the softmax over the last axis, without the import time of `scipy.special`."""
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities: FloatArray = exponentials / exponentials.sum(axis=-1, keepdims=True)
    return probabilities
