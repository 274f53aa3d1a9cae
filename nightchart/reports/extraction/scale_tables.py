"""Find the column header above each number of a rating scale's table."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray, shift_right
from nightchart.reports.extraction.scale_mentions import (
    CONDITION,
    INFORMANT,
    INSTRUMENT,
    SCALE,
    TYPE,
    Mentions,
    ScaleNumbers,
)
from nightchart.text.context.temporality import TimeCues
from nightchart.text.spans import NOT_FOUND, Spans, concatenate_spans, select_longest

_OTHER_COLUMNS = (
    *(f"measures.columns.{key}" for key in ("percentile", "interval", "other")),
    "scale_number.other_columns",
    "scale_number.cutoffs",
)
_MAX_ROW_COUNT, _MAX_LINE_LENGTH = 40, 120


class Columns(NamedTuple):
    """Parallel to the numbers."""

    headers: Spans  # Empty for a number with no header.
    is_score: BoolArray  # The header says that its column holds scores.
    is_other: BoolArray  # It holds percentiles, cut-offs or the like.
    is_dated: BoolArray  # The table's columns are sessions.


def find_columns(cues: TimeCues, mentions: Mentions, numbers: ScaleNumbers) -> Columns:
    annotated = cues.annotated
    others = annotated.get_spans(*_OTHER_COLUMNS)
    types = mentions.select_kinds(TYPE)
    others = others[~types.contains(others.starts) & ~mentions.spans.contains(others.starts)]
    informants, names = (
        mentions.select_kinds(INFORMANT),
        mentions.select_kinds(SCALE, INSTRUMENT, CONDITION),
    )
    score_words = annotated.get_spans("scale_number.score_columns", "scale_number.occasions")
    parts = [others, types, informants, cues.spans, score_words]
    terms = select_longest(concatenate_spans([Spans.from_bounds(*part.bounds) for part in parts]))
    headers, lines = _align_headers(cues, numbers, terms, names)

    # In "T score (percentile)", the parenthesis describes the parentheses of the column.
    is_aside = annotated.parentheses.contains(others.starts)
    is_other = others[~is_aside].any_inside(*headers.bounds)
    is_dated = cues.spans.any_inside(*lines.bounds)
    is_score = np.logical_or.reduce(
        [part.any_inside(*headers.bounds) for part in (types, informants, names, score_words)]
    )
    # Beside an informant or a session, an unknown header is another one: a name, or an age.
    is_score |= (is_dated | informants.any_inside(*lines.bounds)) & (headers.lengths > 0)
    first_ends = annotated.tables.cells.skip_forward(lines.starts)
    has_score_column = types.any_inside(first_ends, lines.ends)
    is_other |= has_score_column & ~is_score & (headers.lengths > 0)
    return Columns(headers, is_score & ~is_other, is_other, is_dated & (headers.lengths > 0))


def _align_headers(
    cues: TimeCues, numbers: ScaleNumbers, terms: Spans, names: Spans
) -> tuple[Spans, Spans]:
    """Return the header cell or term above each number, and its line; or else empty spans."""
    annotated, offsets = cues.annotated, numbers.spans.starts
    tables, line_ends = annotated.tables, annotated.line_ends
    lines = Spans.from_bounds(line_ends[:-1] + 1, line_ends[1:])
    cell_counts = np.zeros(len(lines), dtype=np.intp)
    cell_counts[lines.ends.searchsorted(tables.rows.starts)] = np.diff(tables.cell_bounds)
    is_entry = ~numbers.spans.has_label("label") & ~annotated.parentheses.contains(offsets)
    entries = numbers.spans[is_entry]
    entry_counts = entries.count_inside(*lines.bounds)

    # A slot is a cell that has a term, or a term in a line without cells.
    cells = tables.cells
    quantities = numbers.spans[numbers.spans.has_label("label") & ~names.contains(offsets)]
    is_slot = names.any_inside(*cells.bounds) & ~quantities.any_inside(*cells.bounds)
    is_slot |= terms.any_inside(*cells.bounds)
    loose_terms = terms[~tables.rows.contains(terms.starts)]
    slots = select_longest(concatenate_spans([cells[is_slot], loose_terms]))
    slot_counts = slots.count_inside(cells.skip_forward(lines.starts), lines.ends)
    is_prose = (lines.lengths > _MAX_LINE_LENGTH) | annotated.has_character(lines.ends - 1, ".")
    is_prose &= cell_counts == 0
    is_header = slot_counts > np.where(cell_counts > 0, 0, 1)
    is_header &= (entry_counts == 0) & ~is_prose
    # Within a table, a row that only names tests or scales is not another header.
    is_header &= ~shift_right(is_header | (entry_counts * cell_counts > 0)) | terms.any_inside(
        *lines.bounds
    )
    is_barrier = is_header | is_prose | (lines.lengths == 0)
    line_indices = lines.ends.searchsorted(offsets)
    header_indices = np.maximum.accumulate(np.arange(len(lines)) * is_barrier)[line_indices]
    has_header = is_header[header_indices] & (line_indices - header_indices <= _MAX_ROW_COUNT)
    has_header &= is_entry
    header_lines = lines.take_or_empty(np.where(has_header, header_indices, NOT_FOUND), offsets)

    # By cell, if the row has as many cells as the header, or one more for a missing corner.
    shifts = cell_counts[line_indices] - cell_counts[header_indices]
    positions = cells.find_enclosing(offsets) - cells.starts.searchsorted(
        lines.starts[line_indices]
    )
    is_by_cell = has_header & (cell_counts[header_indices] > 0) & (positions >= shifts)
    is_by_cell &= (shifts == 0) | (shifts == 1)
    cell_indices = cells.starts.searchsorted(header_lines.starts) + positions - shifts
    header_cells = cells.take_or_empty(np.where(is_by_cell, cell_indices, NOT_FOUND), offsets)

    # Otherwise by position from the right, if the numbers are as many as the slots.
    row_ends = lines.ends[line_indices]
    first_slots, end_slots = slots.find_index_ranges(*header_lines.bounds)
    counts = entry_counts[line_indices]
    is_counted = (end_slots - first_slots == counts) | (slot_counts[header_indices] == counts)
    first_starts = entries.find_next_starts(lines.starts[line_indices])
    is_counted &= has_header & (counts > 1) & ~names.any_inside(first_starts, row_ends)
    slot_indices: IntArray = end_slots - entries.count_inside(offsets, row_ends)
    header_slots = slots.take_or_empty(np.where(is_counted, slot_indices, NOT_FOUND), offsets)
    is_by_cell &= ~(is_counted & (cells.count_inside(first_starts, row_ends) < counts))
    bounds = np.where(is_by_cell, header_cells.bounds, header_slots.bounds)
    return Spans.from_bounds(*bounds), header_lines
