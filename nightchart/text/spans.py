"""Sorted, non-overlapping spans of a text, stored as arrays so that a batch is queried at once."""

from collections.abc import Sequence
from functools import cache
from typing import Self

import msgspec
import numpy as np

from nightchart.arrays import BoolArray, IntArray

NOT_FOUND = -1

_ZERO, _INFINITY = np.zeros(1, dtype=np.intp), np.full(1, 2**31 - 1, dtype=np.intp)
_FIELD_BITS = 16  # Of a length or a label in a sort key. Longer spans are cut short.
_FIELD_MASK = 2**_FIELD_BITS - 1


class Spans(msgspec.Struct, frozen=True, eq=False, gc=False):
    """Span i is `starts[i]` to `ends[i]`, end-exclusive, with label `label_names[labels[i]]`.

    The query methods take arrays of windows, and return one value for each window.
    """

    starts: IntArray
    ends: IntArray
    labels: IntArray
    label_names: tuple[str, ...] = ("",)

    @classmethod
    def from_bounds(cls, starts: IntArray, ends: IntArray) -> Self:
        """Build unlabeled spans."""
        return cls(starts, ends, np.zeros(len(starts), dtype=np.int8))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, selection: IntArray | BoolArray | slice) -> Spans:
        if not isinstance(selection, slice) and selection.dtype.kind == "b":
            selection = selection.nonzero()[0]  # Several times faster than masking each array.
        return Spans(
            self.starts[selection], self.ends[selection], self.labels[selection], self.label_names
        )

    @property
    def bounds(self) -> tuple[IntArray, IntArray]:
        return self.starts, self.ends

    @property
    def lengths(self) -> IntArray:
        return self.ends - self.starts

    def select_label(self, *names: str) -> Spans:
        return self[self.has_label(*names)]

    def any_inside(self, starts: IntArray, ends: IntArray) -> BoolArray:
        return self.find_next_ends(starts) <= ends

    def contains(self, offsets: IntArray) -> BoolArray:
        """Return whether a span contains each of `offsets`."""
        indices = self.ends.searchsorted(offsets, side="right")
        return _concatenate(self.starts, _INFINITY).take(indices) <= offsets

    def has_label(self, *names: str) -> BoolArray:
        """Return whether each span's label is one of `names`, or ends in a dot and one of them."""
        return _select_label_names(self.label_names, names).take(self.labels)

    def take_or_empty(self, indices: IntArray, offsets: IntArray) -> Spans:
        """Return the spans at `indices`, with an empty one at `offsets` for each `NOT_FOUND`."""
        is_missing = indices == NOT_FOUND
        return Spans.from_bounds(
            np.where(is_missing, offsets, np.concatenate((self.starts, _ZERO))[indices]),
            np.where(is_missing, offsets, np.concatenate((self.ends, _ZERO))[indices]),
        )

    def find_index_ranges(self, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
        """Return the first index and the end index of the spans that lie inside each window."""
        first_indices = self.starts.searchsorted(starts)
        return first_indices, np.maximum(first_indices, self.ends.searchsorted(ends, side="right"))

    def count_inside(self, starts: IntArray, ends: IntArray) -> IntArray:
        first_indices, end_indices = self.find_index_ranges(starts, ends)
        return end_indices - first_indices

    def find_first(self, starts: IntArray, ends: IntArray) -> IntArray:
        """Return the index of the first span inside each window, or `NOT_FOUND`."""
        first_indices, end_indices = self.find_index_ranges(starts, ends)
        return np.where(first_indices < end_indices, first_indices, NOT_FOUND)

    def find_last(self, starts: IntArray, ends: IntArray) -> IntArray:
        """Return the index of the last span inside each window, or `NOT_FOUND`."""
        first_indices, end_indices = self.find_index_ranges(starts, ends)
        return np.where(first_indices < end_indices, end_indices - 1, NOT_FOUND)

    def find_enclosing(self, offsets: IntArray) -> IntArray:
        """Return the index of the span that contains each of `offsets`, or `NOT_FOUND`."""
        indices = self.ends.searchsorted(offsets, side="right")
        is_inside = _concatenate(self.starts, _INFINITY).take(indices) <= offsets
        return np.where(is_inside, indices, NOT_FOUND)

    def find_previous_ends(self, offsets: IntArray) -> IntArray:
        """Return the end of the last span that ends at or before each offset, or 0."""
        return _concatenate(_ZERO, self.ends).take(self.ends.searchsorted(offsets, side="right"))

    def find_next_starts(self, offsets: IntArray) -> IntArray:
        """Return the start of the first span at or after each offset, or a very large offset."""
        return _concatenate(self.starts, _INFINITY).take(self.starts.searchsorted(offsets))

    def find_next_ends(self, offsets: IntArray) -> IntArray:
        """Return the end of the first span at or after each offset, or a very large offset."""
        return _concatenate(self.ends, _INFINITY).take(self.starts.searchsorted(offsets))

    def skip_forward(self, offsets: IntArray) -> IntArray:
        """Return the end of the span that starts at each offset, or else the offset."""
        if not len(self):
            return offsets
        indices = self.starts[:-1].searchsorted(offsets)
        return np.where(self.starts.take(indices) == offsets, self.ends.take(indices), offsets)

    def skip_backward(self, offsets: IntArray) -> IntArray:
        """Return the start of the span that ends at each offset, or else the offset."""
        if not len(self):
            return offsets
        indices = self.ends[:-1].searchsorted(offsets)
        return np.where(self.ends.take(indices) == offsets, self.starts.take(indices), offsets)


@cache
def _select_label_names(label_names: tuple[str, ...], names: tuple[str, ...]) -> BoolArray:
    suffixes = tuple(f".{name}" for name in names)
    return np.array([f".{name}".endswith(suffixes) for name in label_names], dtype=bool)


def concatenate_spans(parts: Sequence[Spans], label_names: tuple[str, ...] = ("",)) -> Spans:
    """Join `parts` without sorting. Their labels are kept, as indices into `label_names`."""
    return Spans(
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.ends for part in parts]),
        np.concatenate([part.labels for part in parts]),
        label_names,
    )


def select_longest(spans: Spans) -> Spans:
    """Sort unordered `spans` and drop overlaps: the leftmost wins, then the longest.

    Among identical spans, the lowest label wins.
    """
    if len(spans) < 2:
        return spans
    # Sorting one packed key is several times faster than `np.lexsort`.
    keys = spans.starts.astype(np.int64) << 2 * _FIELD_BITS
    keys |= _FIELD_MASK - np.minimum(spans.ends - spans.starts, _FIELD_MASK) << _FIELD_BITS
    keys |= spans.labels
    keys.sort(kind="stable")  # It merges the sorted runs that most callers concatenate.
    starts = keys >> 2 * _FIELD_BITS
    ends = starts + _FIELD_MASK - (keys >> _FIELD_BITS & _FIELD_MASK)
    return drop_overlaps(Spans(starts, ends, keys & _FIELD_MASK, spans.label_names))


def drop_overlaps(spans: Spans) -> Spans:
    """Like `select_longest`, for `spans` that are in order of start, and then longest first."""
    starts, ends = spans.starts, spans.ends
    if not np.count_nonzero(starts[1:] < ends[:-1]):
        return spans
    mask = np.ones(len(starts), dtype=bool)
    np.greater(ends[1:], np.maximum.accumulate(ends)[:-1], out=mask[1:])
    indices = mask.nonzero()[0]
    is_kept = np.ones(len(indices), dtype=bool)
    np.greater_equal(starts.take(indices[1:]), ends.take(indices[:-1]), out=is_kept[1:])
    return spans[indices.compress(is_kept)]


def find_partition_bounds(boundaries: IntArray, offsets: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sorted `boundaries` at or before, and after, each of `offsets`."""
    indices = boundaries.searchsorted(offsets, side="right")
    return boundaries.take(indices - 1, mode="clip"), boundaries.take(indices, mode="clip")


def _concatenate(*parts: IntArray) -> IntArray:
    offsets: IntArray = np.concatenate(parts)
    return offsets
