"""Look up many hashes at once, several times faster than a binary search."""

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray

_BUCKETS_PER_KEY = 4  # At least this many, so that most lookups need no second probe.


class HashIndex[T: np.unsignedinteger]:
    """An index of sorted, distinct hashes, whose high bits must be evenly distributed."""

    def __init__(self, keys: NDArray[T]) -> None:
        limits = np.iinfo(keys.dtype)
        bucket_bits = (len(keys) * _BUCKETS_PER_KEY + 1).bit_length()
        self._shift = limits.bits - bucket_bits
        self._keys = np.append(keys, keys.dtype.type(limits.max))  # The sentinel ends a probe.
        key_counts = np.bincount(self._compute_buckets(keys) + 1, minlength=2**bucket_bits)
        self._first_index_by_bucket = key_counts.cumsum(dtype=np.int32)

    def __len__(self) -> int:
        return len(self._keys) - 1

    def find_hashes(self, hashes: NDArray[T]) -> tuple[IntArray, IntArray]:
        """Return the indices of the `hashes` that are keys, and their indices among the keys."""
        key_indices = self._first_index_by_bucket.take(self._compute_buckets(hashes))
        keys = self._keys.take(key_indices)
        probing_indices = (keys < hashes).nonzero()[0]
        while len(probing_indices):
            key_indices[probing_indices] = next_indices = key_indices.take(probing_indices) + 1
            keys[probing_indices] = next_keys = self._keys.take(next_indices)
            probing_indices = probing_indices.compress(next_keys < hashes.take(probing_indices))
        hits = (keys == hashes).nonzero()[0]
        key_indices = key_indices.take(hits)
        if len(hits) and key_indices.max() == len(self):  # A hash equals the sentinel.
            is_key = key_indices < len(self)
            return hits[is_key], key_indices[is_key]
        return hits, key_indices

    def _compute_buckets(self, hashes: NDArray[T]) -> IntArray:
        buckets: IntArray = (hashes >> self._shift).view(f"i{hashes.itemsize}")
        return buckets
