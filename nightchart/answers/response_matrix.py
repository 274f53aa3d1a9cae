"""Responses as a matrix of values, with a row for each response and a column for each item."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, compress, count

import numpy as np
from numpy.typing import NDArray

from nightchart.answers.key import Key
from nightchart.answers.normalization import parse_number
from nightchart.answers.records import Response
from nightchart.arrays import FloatArray

_IndexArray = NDArray[np.intp]
_EMPTY_RESPONSE = Response(None, (), ())


class ResponseMatrix:
    """Option values by response and item, with NaN where there is no valid answer.

    Each distinct item name and answer text is parsed only once.
    """

    def __init__(self, key: Key, responses: Sequence[Response]) -> None:
        find_wrong_form_number = cache(key.find_wrong_form_number)
        self.wrong_form_numbers = [
            None if response.skip_reason else find_wrong_form_number(tuple(response.items))
            for response in responses
        ]
        # Skipped responses (withdrawn, or of another form) must not affect shift detection.
        responses = [
            response if number is None and not response.skip_reason else _EMPTY_RESPONSE
            for response, number in zip(responses, self.wrong_form_numbers, strict=True)
        ]
        row_indices, column_indices, text_indices, texts = _index_answers(key, responses)
        self._option_sets = list(key.options)
        self._option_set_indices = np.array(
            [self._option_sets.index(item.options) for item in key.items.values()]
        )
        value_table = np.array(
            [
                [key.get_option_value(option_set, text) for text in texts]
                for option_set in self._option_sets
            ],
            float,
        )
        unknown_table = np.isnan(value_table) & ~np.array(list(map(key.is_blank, texts)), bool)
        table_indices = (self._option_set_indices * len(texts))[column_indices] + text_indices
        answer_values = value_table.take(table_indices)
        is_unknown_answer = unknown_table.take(table_indices)
        is_valid = ~np.isnan(answer_values)

        flat_indices = row_indices * len(key.items) + column_indices
        shape = (len(responses), len(key.items))
        self.values: FloatArray = np.full(shape, np.nan)
        self.values.ravel()[flat_indices[is_valid]] = answer_values[is_valid]
        self.is_asked, self.is_unknown, self.is_conflicting = (
            np.zeros(shape, bool) for _ in range(3)
        )
        self.is_asked.ravel()[flat_indices] = True
        self.is_unknown.ravel()[flat_indices[is_unknown_answer]] = True
        # If an item has two different values, the assignment above retained only one.
        is_overwritten = is_valid & (self.values.take(flat_indices) != answer_values)
        self.is_conflicting.ravel()[flat_indices[is_overwritten]] = True

        numeric_codes = np.array([parse_number(text.strip()) for text in texts], np.float32)
        self._codes = np.full(shape, np.nan, np.float32)
        is_answered = is_valid | is_unknown_answer
        self._codes.ravel()[flat_indices[is_answered]] = numeric_codes[text_indices[is_answered]]

    def get_codes(self, option_set: str) -> NDArray[np.float32]:
        """Return the raw numeric codes of the items that use `option_set`."""
        return self._codes[:, self._option_set_indices == self._option_sets.index(option_set)]


def _index_answers(
    key: Key, responses: Sequence[Response]
) -> tuple[_IndexArray, _IndexArray, _IndexArray, list[str]]:
    """Return the row, column and text index of each answer to a key item, and the unique texts."""
    item_counts = [len(response.items) for response in responses]
    if item_counts != [len(response.values) for response in responses]:
        raise ValueError("Response.items and Response.values must have the same length.")
    column_by_item: dict[str | None, int] = {item: index for index, item in enumerate(key.items)}
    find_column = cache(lambda name: column_by_item.get(key.find_item(name), -1))
    find_columns = cache(lambda names: np.fromiter(map(find_column, names), np.intp))
    column_indices = np.concatenate(
        [find_columns(()), *[find_columns(tuple(response.items)) for response in responses]]
    )
    row_indices = np.repeat(np.arange(len(responses)), item_counts)
    cells: Iterable[str | None] = chain.from_iterable([response.values for response in responses])
    if not (is_key_item := column_indices >= 0).all():  # Drop totals, dates and other non-items.
        row_indices, column_indices = row_indices[is_key_item], column_indices[is_key_item]
        cells = compress(cells, is_key_item.tolist())
    index_by_text: defaultdict[str | None, int] = defaultdict(count().__next__)
    text_indices = np.fromiter(map(index_by_text.__getitem__, cells), np.intp, len(row_indices))
    return row_indices, column_indices, text_indices, [text or "" for text in index_by_text]
