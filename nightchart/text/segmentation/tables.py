"""The only cell parser. Tabs and vertical bars separate cells; folding makes a wide gap a tab."""

from dataclasses import dataclass

import numpy as np

from nightchart.arrays import BoolArray, IntArray, expand_ranges, find_run_starts
from nightchart.text.folding import Codes, encode_code_points
from nightchart.text.spans import Spans

_SPACE, _TAB, _LINE_FEED, _BAR = map(ord, " \t\n|")
_BORDER_CODES = encode_code_points("-=_─━═")
_BORDER_PADDING_CODES = encode_code_points(" \t|:+┼├┤┬┴╋╪╬")
_BORDER_AND_PADDING_CODES = np.append(_BORDER_CODES, _BORDER_PADDING_CODES)


@dataclass(frozen=True)
class Tables:
    """The rows and cells of a batch. A table is a run of rows with at most a border between two.

    Folding removes the tabs at both ends of a line, so such a row has fewer cells than its header.
    """

    rows: Spans  # Whole lines that contain a separator. A border such as "|---|---|" is not a row.
    cells: Spans  # Without padding, so an empty cell has `start == end`.
    table_indices: IntArray  # By row.
    cell_bounds: IntArray  # The cells of row i are `cell_bounds[i]` to `cell_bounds[i + 1]`.
    row_indices: IntArray  # By cell.
    column_indices: IntArray  # By cell.


def parse_tables(codes: Codes) -> Tables:
    """Parse the folded text `codes`, which must begin and end with two line feeds."""
    separators = np.flatnonzero((codes == _TAB) | (codes == _BAR))
    if not len(separators):
        empty = Spans.from_bounds(separators, separators)
        return Tables(empty, empty, separators, np.zeros(1, dtype=np.intp), separators, separators)
    line_ends = np.flatnonzero(codes == _LINE_FEED)
    line_indices = line_ends.searchsorted(separators)
    line_indices = line_indices.take(find_run_starts(line_indices))
    line_indices = line_indices[~_is_border(codes, line_ends, line_indices)]
    rows = Spans.from_bounds(line_ends[line_indices - 1] + 1, line_ends[line_indices])
    line_gaps = np.diff(line_indices, prepend=-2)
    is_continuation = line_gaps == 1
    is_continuation[line_gaps == 2] = _is_border(codes, line_ends, line_indices[line_gaps == 2] - 1)

    # A tab beside a bar is padding, and a bar at either end of a row is its frame.
    is_beside_bar = (codes[separators - 1] == _BAR) | (codes[separators + 1] == _BAR)
    separators = separators[(codes[separators] == _BAR) | ~is_beside_bar]
    is_frame = (codes[separators - 1] == _LINE_FEED) | (codes[separators + 1] == _LINE_FEED)
    separators = separators[~is_frame & (rows.find_enclosing(separators) >= 0)]
    starts = np.sort(np.append(rows.starts + (codes[rows.starts] == _BAR), separators + 1))
    ends = np.sort(np.append(rows.ends - (codes[rows.ends - 1] == _BAR), separators))
    ends = np.maximum(starts, ends)
    starts += (starts < ends) & (codes[starts] <= _SPACE)
    ends -= (starts < ends) & (codes[ends - 1] <= _SPACE)

    cell_bounds = np.append(starts.searchsorted(rows.starts), len(starts))
    row_indices = np.arange(len(rows)).repeat(np.diff(cell_bounds))
    return Tables(
        rows=rows,
        cells=Spans.from_bounds(starts, ends),
        table_indices=np.cumsum(~is_continuation) - 1,
        cell_bounds=cell_bounds,
        row_indices=row_indices,
        column_indices=np.arange(len(starts)) - cell_bounds[row_indices],
    )


def _is_border(codes: Codes, line_ends: IntArray, line_indices: IntArray) -> BoolArray:
    """Return whether each line has three or more dashes, and otherwise only padding."""
    starts = line_ends[line_indices - 1] + 1
    lengths = line_ends[line_indices] - starts
    # The character in the middle excludes nearly all rows, which then need no scan.
    may_be_border = np.isin(codes[starts + lengths // 2], _BORDER_AND_PADDING_CODES)
    offsets, owners = expand_ranges(starts, lengths * may_be_border)
    dash_counts, padding_counts = (
        np.bincount(owners[np.isin(codes[offsets], selected)], minlength=len(starts))
        for selected in (_BORDER_CODES, _BORDER_PADDING_CODES)
    )
    return (dash_counts >= 3) & (dash_counts + padding_counts == lengths)
