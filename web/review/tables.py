"""Map the pipeline's tables to the original text, so that their columns align in any font."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nightchart.text.folding import encode_code_points, fold_texts
from nightchart.text.segmentation.tables import parse_tables

Span = tuple[int, int]

MAX_ALIGNED_LINE_LENGTH = 130  # A longer line is a paragraph, whatever spaces it contains.

_SEPARATOR_PATTERN = re.compile("[\t|│｜]")
# Folding treats a pictograph as padding, but a page must display it. Borders and dashes are kept.
_SYMBOL_PATTERN = re.compile(r"[^\w\s\x00-\x7f─-╿‐-―｜]")
_LINE_PATTERN = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_ALIGNMENT_GAP_PATTERN = re.compile(r"[^\s.?!]  +\S")


@dataclass(frozen=True)
class PlainTextTable:
    start: int
    end: int
    rows: list[list[Span]]  # Empty if only a monospaced font can tell which column a cell is in.


def find_tables(text: str) -> Iterator[PlainTextTable]:
    """Yield the tables of `text` that have two or more lines, in order."""
    if not (tables := _parse_cells(text)):
        return
    lines = [line.span() for line in _LINE_PATTERN.finditer(text)]
    line_starts = np.array([start for start, _ in lines])
    previous_index = -1  # The last line of the previous table.
    for rows in tables:
        indices = (line_starts.searchsorted([row[0][0] for row in rows], "right") - 1).tolist()
        first, last = indices[0], indices[-1]
        row_lines = [text[slice(*lines[index])] for index in indices]
        if first <= previous_index:
            continue
        if any(_SEPARATOR_PATTERN.search(line.strip(" ")) for line in row_lines):
            rows = _align_delimited_rows(rows, row_lines)
        elif max(len(line.rstrip()) for line in row_lines) > MAX_ALIGNED_LINE_LENGTH:
            continue
        else:
            # The gaps of a heading or a wide row may be too narrow for the pipeline's rule.
            while first > previous_index + 1 and _is_aligned_neighbor(text, lines, first, -1):
                first -= 1
            while last + 1 < len(lines) and _is_aligned_neighbor(text, lines, last, 1):
                last += 1
            is_extended = (first, last) != (indices[0], indices[-1])
            indents = {len(line) - len(line.lstrip()) for line in row_lines}
            if is_extended or len(indents) > 1 or not _is_rectangular(rows):
                rows = []
        if first < last:
            previous_index = last
            yield PlainTextTable(lines[first][0], lines[last][1], rows)


def _parse_cells(text: str) -> list[list[list[Span]]]:
    """Return the offsets in `text` of each cell, by table and row."""
    folded = fold_texts([_SYMBOL_PATTERN.sub("x", text)])
    tables = parse_tables(encode_code_points(folded.text))
    offset = folded.original_text_starts[0]
    starts = folded.original_starts[tables.cells.starts] - offset
    ends = folded.original_ends[tables.cells.ends - 1] - offset
    # An empty cell is placed at the end of the separator before it, which is on its own line.
    starts = np.where(tables.cells.starts < tables.cells.ends, starts, ends)
    cells = list(zip(starts.tolist(), ends.tolist(), strict=True))
    rows_by_table: dict[int, list[list[Span]]] = {}
    for table_index, (first, last) in zip(
        tables.table_indices.tolist(), pairwise(tables.cell_bounds.tolist()), strict=True
    ):
        rows_by_table.setdefault(table_index, []).append(cells[first:last])
    return list(rows_by_table.values())


def _align_delimited_rows(rows: list[list[Span]], lines: list[str]) -> list[list[Span]]:
    """Restore the leading empty cells that folding removes, and collapse tabs used as padding."""
    indents = [line[: len(line) - len(line.lstrip())].count("\t") for line in lines]
    min_indent = min(indents)
    padded_rows, collapsed_rows = [], []
    for row, indent in zip(rows, indents, strict=True):
        padding = [(row[0][0], row[0][0])] * (indent - min_indent)
        padded_rows.append(padding + row)
        collapsed_rows.append(padding[:1] + [cell for cell in row if cell[0] < cell[1]])
    # A bar, or a tab at a line's end, delimits a cell that is really empty.
    is_collapsible = all("\t" in line and not line.endswith("\t") for line in lines)
    if is_collapsible and not _is_rectangular(padded_rows) and _is_rectangular(collapsed_rows):
        return collapsed_rows
    return padded_rows


def _is_aligned_neighbor(text: str, lines: list[Span], index: int, step: int) -> bool:
    """Return whether line `index + step` adjoins line `index` and is aligned with spaces."""
    (_, gap_start), (gap_end, _) = sorted([lines[index], lines[index + step]])
    line = text[slice(*lines[index + step])].rstrip()
    return (
        text[gap_start:gap_end] in ("\n", "\r\n")
        and len(line) <= MAX_ALIGNED_LINE_LENGTH
        and not _SEPARATOR_PATTERN.search(line)
        and bool(_ALIGNMENT_GAP_PATTERN.search(line))
    )


def _is_rectangular(rows: list[list[Span]]) -> bool:
    return len({len(row) for row in rows}) == 1
