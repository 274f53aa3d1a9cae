"""Read CSV that is delimited by commas, tabs, semicolons or vertical bars."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from nightchart.files.columns import (
    MAX_HEADER_SEARCH_ROWS,
    ColumnSpec,
    RawTable,
    TableFormatError,
    TableHeader,
)

DELIMITERS = ",\t;|"
_NO_DELIMITER = "\uffff"  # A Unicode noncharacter, so it does not occur in text.


def read_delimited(text: str, columns: ColumnSpec) -> RawTable:
    csv.field_size_limit(2**31 - 1)
    # StringIO uses four bytes per character, and `splitlines` also splits at form feeds and U+2028.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    leading_lines = list(islice(lines, MAX_HEADER_SEARCH_ROWS))
    delimiter, header = _find_header(leading_lines, columns)
    preamble_reader = csv.reader(leading_lines, delimiter=delimiter)
    for _ in range(header.index + 1):
        next(preamble_reader)
    body = chain(leading_lines[preamble_reader.line_num :], lines)
    return RawTable(header, _iter_data_rows(body, preamble_reader.line_num + 1, delimiter, header))


def _find_header(leading_lines: list[str], columns: ColumnSpec) -> tuple[str, TableHeader]:
    """Return the delimiter whose header matches the most requested columns, and that header."""
    rows_by_delimiter = {
        delimiter: list(csv.reader(leading_lines, delimiter=delimiter)) for delimiter in DELIMITERS
    }
    candidates = [
        (delimiter, header)
        for delimiter, rows in rows_by_delimiter.items()
        for header in columns.iter_header_candidates(rows)
    ]
    if not candidates:
        raise columns.build_missing_columns_error(chain.from_iterable(rows_by_delimiter.values()))
    return max(
        candidates,
        key=lambda candidate: (
            len(candidate[1].column_indices),
            -candidate[1].index,
            len(candidate[1].cells),
        ),
    )


def _iter_data_rows(
    body: Iterable[str], first_line_number: int, delimiter: str, header: TableHeader
) -> Iterator[list[str]]:
    width = len(header.cells)
    heading_count = max(index for index, heading in enumerate(header.cells) if heading.strip()) + 1
    rows = csv.reader(
        body,
        delimiter=delimiter if width > 1 else _NO_DELIMITER,
        skipinitialspace=width > 1 and all(cell.startswith(" ") for cell in header.cells[1:]),
        strict=True,
    )
    line_number, first_width = first_line_number, 0
    try:
        for cells in rows:
            if header.is_data_row(cells):
                first_width = first_width or len(cells)
                # A trailing delimiter on every row is padding. On one row, it means shifted cells.
                is_padded = len(cells) == first_width and not "".join(cells[width:]).strip()
                if len(cells) < heading_count or (len(cells) > width and not is_padded):
                    raise TableFormatError(
                        f"the header has {heading_count} columns, but line {line_number} has "
                        f"{len(cells)}. Provide one cell per column, and double-quote any cell "
                        f"that contains {delimiter!r} or a line break."
                    )
                yield cells
            line_number = first_line_number + rows.line_num
    except csv.Error:
        raise TableFormatError(
            f"a quoted cell in the row that starts on line {line_number} is not closed correctly. "
            "Enclose the whole cell in double quotes, and double each quote inside it."
        ) from None
