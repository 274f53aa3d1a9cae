"""Score the similarity of every pair of items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from msgspec import Struct

from nightchart.errors import NightchartError
from nightchart.items.forms import Item, remove_shared_stems
from nightchart.items.model import round_score
from nightchart.items.preprocessing import validate_item_text
from nightchart.items.similarity import SimilarityLayers
from nightchart.items.statistics import combine_scores
from nightchart.progress import ProgressCallback, ignore_progress

MAX_ITEMS = 1500
"""The maximum item count, which gives 1,124,250 pairs."""
MAX_WORDS = 40_000
"""The maximum total word count. Alignment time is quadratic in it."""


class ItemPair(Struct, gc=False):
    first: str
    second: str
    lexical: float | None
    syntactic: float | None
    semantic: float | None
    combined: float | None


def check_comparison_size(items: Sequence[Item]) -> None:
    """Raise if `items` exceeds `MAX_ITEMS` or `MAX_WORDS`, since comparison time is quadratic."""
    if len(items) > MAX_ITEMS:
        violation = f"{len(items):,} items, and the limit is {MAX_ITEMS:,}"
    elif (
        word_count := sum(len(validate_item_text(item.text)[0].split()) for item in items)
    ) > MAX_WORDS:
        violation = f"{word_count:,} words, and the limit is {MAX_WORDS:,}"
    else:
        return
    raise NightchartError(
        f"Too many pairs: there are {violation}. Process one questionnaire at a time, or use "
        "`nightchart items map`, which has no such limit."
    )


def partition_comparable_items(
    items: Sequence[Item], layers: SimilarityLayers
) -> tuple[list[Item], list[tuple[str, str]]]:
    """Return the comparable items, and (id, reason) for each excluded item.

    The texts of the comparable items are cleaned, and have no shared stem.
    """
    has_duplicate_ids = len({item.id for item in items}) < len(items)
    comparable_items, excluded_items = [], []
    for item in remove_shared_stems(items):
        item_id = (
            f"{item.instrument}/{item.id}" if has_duplicate_ids and item.instrument else item.id
        )
        text, reason = validate_item_text(item.text)
        if reason := reason or layers.get_exclusion_reason(text):
            excluded_items.append((item_id, reason))
        else:
            comparable_items.append(replace(item, id=item_id, text=text))
    return comparable_items, excluded_items


def compare(
    items: Sequence[Item], layers: SimilarityLayers, progress: ProgressCallback = ignore_progress
) -> Iterator[ItemPair]:
    """Return the scores of every pair of comparable `items`, in input order."""
    check_comparison_size(items)
    comparable_items, _ = partition_comparable_items(items, layers)
    scores = layers.score_pairs(
        layers.encode_items([item.text or "" for item in comparable_items], progress)
    )
    table = np.column_stack([scores, combine_scores(scores)])
    return (
        ItemPair(first.id, second.id, *map(round_score, row.tolist()))
        for (first, second), row in zip(combinations(comparable_items, 2), table, strict=True)
    )
