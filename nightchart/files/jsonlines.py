"""Read JSON Lines, concatenated multi-line JSON objects, or a JSON array of objects."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from nightchart.files.columns import (
    ColumnSpec,
    Row,
    TableFormatError,
    parse_cell,
    replace_surrogates,
)

log = logging.getLogger(__name__)

MAX_INVALID_LINES = 1000
"""A file with more invalid lines than this is rejected as not being JSON."""

_RECORD_SEPARATOR_PATTERN = re.compile(r"(?:[\s,\ufeff]+|(?:#|//|```)[^\r\n]*)*+")
_REST_OF_LINE_PATTERN = re.compile(r"[^\r\n]*")
_JSON_START_PATTERN = re.compile(_RECORD_SEPARATOR_PATTERN.pattern + r'(?:\[\s*)?\{\s*"')

# Unlike msgspec, this decoder preserves digits and duplicate keys, and accepts NaN and lone
# surrogates. Numbers decode as strings, and objects as tuples of (key, value) pairs.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str,
    parse_float=lambda digits: digits.removesuffix(".0"),
    parse_constant=lambda _: None,
    strict=False,
)


def has_json_prefix(text: str) -> bool:
    return _JSON_START_PATTERN.match(text) is not None


def read_json(text: str, columns: ColumnSpec) -> list[Row]:
    locate_columns = cache(columns.locate_columns)
    rows: list[Row] = []
    invalid_rows: list[tuple[int, Row]] = []
    for line_number, json_value in _iter_json_values(text):
        try:
            row = _parse_record(json_value, locate_columns)
        except TableFormatError as error:
            raise TableFormatError(f"on line {line_number}, {error}") from None
        if row is None:
            row = {}
            invalid_rows.append((line_number, row))
        if len(invalid_rows) > MAX_INVALID_LINES:
            break
        rows.append(row)
    if invalid_rows and (len(invalid_rows) == len(rows) or len(invalid_rows) > MAX_INVALID_LINES):
        raise TableFormatError(
            f"line {invalid_rows[0][0]} is not a JSON object with string or number values, and too "
            'few lines are valid. Write one record per line, as in {"id": 1, "text": "..."}.'
        )

    names = [name for name in columns.names if any(name in row for row in rows)]
    if not set(columns.required) <= set(names):
        raise columns.build_missing_columns_error([names])
    for line_number, row in invalid_rows:
        row["id"] = f"line {line_number}"
        log.warning(
            "Line %d is not a valid JSON record. It is read as having no text.", line_number
        )
    return [{name: row.get(name) for name in names} for row in rows]


def _iter_json_values(text: str) -> Iterator[tuple[int, object]]:
    """Yield (line number, value) per top-level value or array element; None if it is invalid."""
    line_break = "\n" if "\n" in text else "\r"
    line_number, counted_offset = 1, 0
    start = _skip_pattern(_RECORD_SEPARATOR_PATTERN, text, 0)
    while start < len(text):
        line_number += text.count(line_break, counted_offset, start)
        counted_offset = start
        try:
            json_value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError, RecursionError:
            json_value = None
        if isinstance(json_value, list) and all(
            isinstance(element, tuple) for element in json_value
        ):
            yield from ((line_number, element) for element in json_value)
        else:
            yield line_number, json_value
            if not isinstance(json_value, tuple):
                end = _skip_pattern(_REST_OF_LINE_PATTERN, text, start)
        start = _skip_pattern(_RECORD_SEPARATOR_PATTERN, text, end)


def _skip_pattern(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _parse_record(
    json_value: object, locate_columns: Callable[[Sequence[str]], dict[str, int]]
) -> Row | None:
    if not isinstance(json_value, tuple):
        return None
    row: Row = {}
    for name, index in locate_columns(tuple(key for key, _ in json_value)).items():
        cell = json_value[index][1]
        if isinstance(cell, list | tuple):
            return None
        if isinstance(cell, bool):
            cell = json.dumps(cell)
        row[name] = parse_cell(name, replace_surrogates(cell or ""))
    return row
