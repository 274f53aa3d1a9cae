"""The integer keys of `search_index`. Changing them needs a migration that queues every record.

Negative keys are hashes of id and word fragments. Keys below `_FIRST_FACET_KEY` are periods. The
others are hashes of facets, such as a diagnosis, which therefore never collide with a word.
"""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from zlib import crc32

from db.worklist.search import words
from nightchart.text.normalization import normalize_case

MAX_IQ = 200
NO_SCOPE = "none"  # The value of the facet `scope` without any department or physician.
PERIOD_SECONDS = 16 * 24 * 3600
UNDATED_RECORDS_PER_PERIOD = 4096

_EPOCH_PERIOD = 2**24  # The periods of undated records are far below it.
_FIRST_FACET_KEY = 2**25


def compute_period(authored_at: datetime | None, record_id: int = 0) -> int:
    """Return a number that ascends with the date, and among undated records with `record_id`."""
    if authored_at is None:
        return record_id // UNDATED_RECORDS_PER_PERIOD
    return _EPOCH_PERIOD + int(authored_at.timestamp() // PERIOD_SECONDS)


def compute_facet_key(name: str, value: object = "") -> int:
    return _FIRST_FACET_KEY + crc32(f"{name}\0{value}".encode()) % (2**31 - _FIRST_FACET_KEY)


def compute_iq_keys(fsiq: float) -> list[int]:
    return [compute_facet_key("iq", int(fsiq)), compute_facet_key("iq_decade", int(fsiq) // 10)]


def compute_iq_range_keys(minimum: int, maximum: int) -> list[int]:
    """Return keys of which a report has one if its IQ is in this inclusive range."""
    return list(
        {
            compute_iq_keys(fsiq)[minimum <= fsiq // 10 * 10 <= maximum - 9]
            for fsiq in range(minimum, maximum + 1)
        }
    )


def compute_id_keys(pool: str, identifier: str) -> set[int]:
    folded_id = normalize_case(identifier)
    return _hash_fragments(pool, words.list_ngrams(folded_id, 2) + words.list_ngrams(folded_id, 3))


def compute_id_search_keys(pool: str, search_term: str) -> set[int]:
    """Return keys that every record of `pool` has whose id contains `search_term`."""
    folded_term = normalize_case(search_term)
    return _hash_fragments(pool, words.list_ngrams(folded_term, 3) or [folded_term])


def compute_quote_keys(quotes: Iterable[str]) -> set[int]:
    return set().union(*map(_compute_word_keys, set(words.split_words("\n".join(quotes)))))


def compute_quote_search_keys(search_term: str) -> set[int]:
    stems = words.split_stems(search_term)
    fragments = (fragment for stem in stems for fragment in words.list_searched_fragments(stem))
    return _hash_fragments("word", fragments)


def format_keys(keys: Iterable[int]) -> str:
    """Return `keys` as a Postgres array literal."""
    return f"{{{','.join(map(str, sorted(keys)))}}}"


@lru_cache(maxsize=2**14)
def _compute_word_keys(word: str) -> tuple[int, ...]:
    return tuple(_hash_fragments("word", words.list_indexed_fragments(word)))


def _hash_fragments(namespace: str, fragments: Iterable[str]) -> set[int]:
    seed = crc32(f"{namespace}\0".encode())
    return {-1 - crc32(fragment.encode(), seed) % 2**31 for fragment in fragments}
