"""Choose the column of a table that holds a measure's score, or its row if the names run across."""

from itertools import groupby
from statistics import NormalDist

import numpy as np

from nightchart.arrays import BoolArray, IntArray, shift_right
from nightchart.reports.extraction.gaps import describe_gaps
from nightchart.reports.extraction.measure_names import TEST, MeasureNames
from nightchart.reports.extraction.numbers import Numbers
from nightchart.text.context.temporality import TimeCues
from nightchart.text.spans import NOT_FOUND, Spans, select_longest

MAX_ROW_LENGTH = 300

_UNKNOWN, _SCORE, _TIME, _SUM, _OTHER = range(5)  # What a column holds. The highest wins.
_ROLE_BY_LIST = {"measures.columns.score": _SCORE, "measures.columns.sum": _SUM}
_MAX_ROW_COUNT = 30
_IQ_DISTRIBUTION = NormalDist(100, 15)


class TableReader:
    """Aligns numbers with header lines: by cell if the cell counts agree, and else by position."""

    def __init__(self, cues: TimeCues, names: MeasureNames, numbers: Numbers) -> None:
        annotated = cues.annotated
        self._annotated, self._names, self._numbers = annotated, names, numbers
        line_ends, tables = annotated.line_ends, annotated.tables
        self._lines = lines = Spans.from_bounds(line_ends[:-1] + 1, line_ends[1:])
        self._line_indices = lines.ends.searchsorted(numbers.spans.starts)
        self._cell_counts = np.zeros(len(lines), dtype=np.intp)
        self._cell_counts[lines.ends.searchsorted(tables.rows.starts)] = np.diff(tables.cell_bounds)
        self.is_value = ~numbers.spans.has_label("label", "age")

        words = annotated.get_spans("measures.columns")
        roles = np.array([_ROLE_BY_LIST.get(name, _OTHER) for name in words.label_names])
        bounds = [spans.bounds for spans in (words, cues.spans, numbers.spans.select_label("age"))]
        starts, ends = np.concatenate(bounds, axis=1)
        labels = np.append(roles[words.labels], np.full(len(starts) - len(words), _TIME))
        self._terms = terms = select_longest(Spans(starts, ends, labels))
        is_aside = (terms.labels == _OTHER) & annotated.parentheses.contains(terms.starts)
        self._asides, terms = terms[is_aside], terms[~is_aside]  # As in "Score (95% CI)".
        self._terms_by_role = [terms[terms.labels == role] for role in range(_OTHER + 1)]

        is_bare = self.is_value & ~annotated.parentheses.contains(numbers.spans.starts)
        has_value = np.bincount(self._line_indices[is_bare], minlength=len(lines)) > 0
        ends_sentence = annotated.has_character(lines.ends - 1, ".")
        self._is_prose = (lines.lengths > MAX_ROW_LENGTH) | ends_sentence
        self._may_be_header = ~(has_value | self._is_prose)
        # A header applies until prose, a caption after a blank line, or the end of its text.
        is_caption = ~has_value & (lines.lengths > 0) & (shift_right(lines.lengths) == 0)
        is_barrier = shift_right(self._is_prose) | is_caption
        is_barrier[lines.ends.searchsorted(annotated.text_spans.starts)] = True
        self._block_starts = np.maximum.accumulate(np.arange(len(lines)) * is_barrier)

    def read_rows(
        self, indices: IntArray, row_ids: IntArray, is_possible: BoolArray
    ) -> tuple[BoolArray, BoolArray, Spans]:
        """Return whether each number is its row's score, whether by its header, and its time."""
        term_counts = self._terms.count_inside(*self._lines.bounds)
        header_indices = self._find_headers(term_counts + (self._cell_counts > 1) > 1)[indices]
        headers = self._lines.take_or_empty(header_indices, indices * 0)
        has_time = self._terms_by_role[_TIME].any_inside(*headers.bounds)
        columns = self._align(indices, header_indices, self._terms, row_ids, has_time)
        roles = self._find_roles(columns)

        def count_in_row(mask: BoolArray) -> IntArray:
            return np.bincount(row_ids[mask], minlength=row_ids[-1] + 1)[row_ids]

        time_counts, score_counts = count_in_row(roles == _TIME), count_in_row(roles == _SCORE)
        # Beside one session's column, a column with an unknown header is the other session's.
        is_other = (columns.lengths > 0) & (roles == _UNKNOWN) & is_possible
        is_other &= (time_counts == 1) & (score_counts == 0) & (count_in_row(is_other) == 1)
        is_chosen = (roles == _SCORE) | (roles == _TIME) | is_other
        corner_ends = self._annotated.tables.cells.skip_forward(headers.starts)
        has_score_column = self._terms_by_role[_SCORE].any_inside(corner_ends, headers.ends)
        has_score_column &= count_in_row(columns.lengths > 0) > 0
        is_open = (time_counts + score_counts == 0) & ~has_score_column
        is_score = is_possible & (is_chosen | is_open & (roles != _OTHER))
        is_ambiguous = (count_in_row(is_score) > 1) & (time_counts == 0)
        for _, group in groupby(np.flatnonzero(is_ambiguous).tolist(), row_ids.__getitem__):
            row = list(group)
            position = self._find_corroborated(indices[row], is_score[row])
            if position != NOT_FOUND or is_open[row[0]]:
                is_score[row] = np.arange(len(row)) == position
        columns.ends[roles != _TIME] = columns.starts[roles != _TIME]
        return is_score, is_chosen, columns

    def read_columns(self, mask: BoolArray) -> tuple[IntArray, IntArray, Spans]:
        """Return the numbers in `mask` that are scores of a name above, the names and the times."""
        annotated, lines, names = self._annotated, self._lines, self._names
        measure_indices = np.flatnonzero(names.kinds != TEST)
        measures = names.spans[measure_indices]
        last_ends = measures.find_previous_ends(lines.ends)
        is_header = (self._cell_counts > 1) | (lines.ends - last_ends < 12)
        header_indices = self._find_headers(is_header & (last_ends > lines.starts))
        if not len(indices := np.flatnonzero(mask & self.is_value & (header_indices != NOT_FOUND))):
            return indices, indices, measures[:0]
        header_indices, line_indices = header_indices[indices], self._line_indices[indices]
        is_longer = self._cell_counts[line_indices] > self._cell_counts[header_indices]
        columns = self._align(indices, header_indices, measures, line_indices, is_longer)
        is_named = measures.count_inside(*columns.bounds) == 1

        line_indices, first_positions, row_ids = np.unique(line_indices, True, True)
        rows, values = lines[line_indices], self._numbers.spans[self.is_value]
        labels = Spans.from_bounds(rows.starts, values.find_next_starts(rows.starts))
        roles, patients = self._find_roles(labels), annotated.get_spans("measures.words.patient")
        # A row without a label holds scores only if it is the first, and no number is too small.
        is_score = ~describe_gaps(annotated, labels, names.spans, patients)["has_unknown_word"]
        is_score &= np.bincount(row_ids, is_named & (self._numbers.values[indices] < 20)) == 0
        is_score &= np.diff(header_indices[first_positions], prepend=NOT_FOUND) != 0
        is_score = (is_score | names.tests.any_inside(*rows.bounds) | (roles > 0)) & (roles < _SUM)
        # A line of numbers may have been joined to the sentence under it.
        is_named &= (is_score & (~self._is_prose[line_indices] | (labels.lengths == 0)))[row_ids]
        has_time = self._terms_by_role[_TIME].any_inside(*rows.bounds)
        labels.ends[roles != _TIME] = np.where(has_time, rows.ends, rows.starts)[roles != _TIME]
        name_indices = measure_indices[measures.starts.searchsorted(columns.starts[is_named])]
        return indices[is_named], name_indices, labels[row_ids[is_named]]

    def _find_headers(self, is_header: BoolArray) -> IntArray:
        """Return the index of the nearest header line above each number, or `NOT_FOUND`."""
        indices = np.where(is_header & self._may_be_header, np.arange(len(is_header)), NOT_FOUND)
        indices = np.maximum.accumulate(indices)[self._line_indices]
        is_near = self._line_indices - indices <= _MAX_ROW_COUNT
        is_in_block = indices >= self._block_starts[self._line_indices]
        return np.where(is_near & is_in_block, indices, NOT_FOUND)

    def _align(
        self,
        indices: IntArray,
        header_indices: IntArray,
        terms: Spans,
        row_ids: IntArray,
        may_differ: BoolArray,
    ) -> Spans:
        """Return the header cell, or else the one of `terms`, above each number; or an empty span.

        Where `may_differ`, a row may lack its last cells, and a header may have or lack a corner.
        """
        cells, offsets = self._annotated.tables.cells, self._numbers.spans.starts[indices]
        line_indices = self._line_indices[indices]
        headers = self._lines.take_or_empty(header_indices, offsets)
        first_terms, end_terms = terms.find_index_ranges(*headers.bounds)
        row_starts, row_ends = row_ids.searchsorted(row_ids), row_ids.searchsorted(row_ids, "right")
        surplus = (end_terms - first_terms) - (row_ends - row_starts)
        header_counts = self._cell_counts[header_indices] * (header_indices != NOT_FOUND)
        has_corner = terms.contains(headers.starts) & (header_counts == 0)
        is_counted = (surplus == 0) | (surplus == 1) & may_differ & has_corner
        term_indices = end_terms + np.arange(len(indices)) - row_ends
        columns = terms.take_or_empty(np.where(is_counted, term_indices, NOT_FOUND), offsets)

        cell_indices, shifts = cells.find_enclosing(offsets), self._cell_counts[line_indices]
        shifts -= header_counts
        has_cells = (shifts == 0) | may_differ & ~is_counted & (shifts <= 1)
        has_cells &= (header_counts > 1) & (cell_indices != NOT_FOUND)
        # A gap of one or two spaces does not separate cells.
        is_merged = (cell_indices == shift_right(cell_indices, NOT_FOUND)) & has_cells
        has_cells &= ~(is_counted & (np.bincount(row_starts, is_merged)[row_starts] > 0))
        first_cells = cells.starts.searchsorted(self._lines.starts[line_indices])
        positions = cell_indices - first_cells - np.maximum(shifts, 0)
        has_header_cell = has_cells & (positions >= 0) & ~is_merged
        cell_indices = np.where(
            has_header_cell, cells.starts.searchsorted(headers.starts) + positions, -1
        )
        header_cells = cells.take_or_empty(cell_indices, offsets)
        return Spans.from_bounds(*np.where(has_cells, header_cells.bounds, columns.bounds))

    def _find_roles(self, headers: Spans) -> IntArray:
        """Return what each header's column holds: "2020 score" a time, "2020 percentile" other."""
        roles = np.where(self._asides.any_inside(*headers.bounds), _OTHER, _UNKNOWN)
        for role, terms in enumerate(self._terms_by_role):
            roles[terms.any_inside(*headers.bounds)] = role
        return roles

    def _find_corroborated(self, indices: IntArray, is_candidate: BoolArray) -> int:
        """Return the position of the last candidate that fits the row's interval or percentile."""
        values = self._numbers.values[indices].tolist()
        is_range = self._numbers.spans[indices].has_label("range").tolist()
        for position in reversed(np.flatnonzero(is_candidate).tolist()):
            percentile = 100 * _IQ_DISTRIBUTION.cdf(values[position])
            for index, value in enumerate(values):
                is_rank = index > position and abs(percentile - value) <= 4
                if 0 <= values[position] - value <= 12 if is_range[index] else is_rank:
                    return int(position)
        return NOT_FOUND
