import numpy as np
import pytest

from nightchart.hash_index import HashIndex


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
@pytest.mark.parametrize("key_count", [0, 1, 5, 3000])
def test_finds_the_same_hashes_as_a_dict(dtype, key_count):
    generator, maximum = np.random.default_rng(key_count), np.iinfo(dtype).max
    # Small values share one bucket, and the maximum is also the sentinel.
    special_hashes = np.array([0, 1, 2, 3, maximum - 1, maximum], dtype)
    hashes = np.append(special_hashes, generator.integers(0, maximum, 2 * key_count, dtype))
    for _ in range(20):
        keys = np.unique(generator.choice(hashes, key_count))
        index_by_key = {key: index for index, key in enumerate(keys.tolist())}

        hits, key_indices = HashIndex(keys).find_hashes(hashes)

        assert dict(zip(hits.tolist(), key_indices.tolist(), strict=True)) == {
            index: index_by_key[value]
            for index, value in enumerate(hashes.tolist())
            if value in index_by_key
        }
