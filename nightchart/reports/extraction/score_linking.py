"""Link each number to the name of the measure that it is a score of."""

import re
from dataclasses import dataclass

import numpy as np

from nightchart.arrays import BoolArray, FloatArray, IntArray, iter_rows, shift_left, shift_right
from nightchart.reports.extraction.gaps import describe_gaps
from nightchart.reports.extraction.measure_names import EXPLICIT, SQ, TEST, MeasureNames
from nightchart.reports.extraction.numbers import find_numbers
from nightchart.reports.extraction.score_tables import MAX_ROW_LENGTH, TableReader
from nightchart.text.context.temporality import UNSTATED, TimeCues
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

_MAX_DISTANCE = 170
# Each of these is matched at the end of a name or a number, or at the start of a passage.
_SEPARATED_ROW = re.compile(
    r"(?: ?\([^()]*\))?\)?:?(?: [<>]?\d[\d.~-]*+(?:st|nd|rd|th|%)?){2}"
    r"|\)?(?:(?:[,;]\d[\d.-]*+)+|(?: ?[,;/] [<>]?\d[\d.-]*+){2,})(?: ?[,;/][^,;/.\n]*)*\n"
)
_SEPARATOR = r"(?:[,/·] ?| ?[과와] |,? (?:and|및|&) | / | )"
_NAME_SEPARATOR = re.compile(rf"(?: index| 지표| ?지수)?(?: ?\))?{_SEPARATOR}")
_VALUE_SEPARATOR = re.compile(rf"점?(?: ?\([^()]*\))?{_SEPARATOR}")
_LINK_TO_NAME = re.compile(
    r"(?: \([^()]{1,50}\))?(?: was \w+ed)? (?:on|for) (?:the |his |her )?(?:[\w-]+ )?"
    r"| in |점?의 |점? ?\("
)
_APPOSITIVE = re.compile(r"[^,]{0,30}, [^,]*,(?= (?:is|was|f[ae]ll|came))")
_FULL_STOPS = re.compile(r"[^.\d\n]{0,20}(?:(?: ?\.){3,}|\b(?:stand|std|comp)\. score:?)[ \t]?")
_SEQUEL = re.compile(  # "The FSIQ is derived from seven subtests. Her score of 93 is average."
    r"(?:(?:his|her|\w+'s|\w+ (?:obtained|earned) a) (?:standard |composite )?score (?:of|was|is)"
    r"|(?:\w+의 )?(?:표준 ?)?점수는) "
)


@dataclass(frozen=True)
class LinkedScores:
    """Parallel arrays, in order of the numbers."""

    numbers: Spans  # Labeled "superseded" for the first number of "from 71 to 96".
    values: FloatArray
    padded: Spans
    names: Spans  # Labeled with `MEASURES`.
    kinds: IntArray
    time_headers: Spans  # The header cell or row label that dates a score, or an empty span.

    def __getitem__(self, selection: IntArray | BoolArray) -> LinkedScores:
        return LinkedScores(*(column[selection] for column in vars(self).values()))


class ScoreLinker:
    """Holds, for each number, the index of its name and whether their link is confirmed."""

    def __init__(self, cues: TimeCues, names: MeasureNames) -> None:
        self._annotated, self._cues, self._names = cues.annotated, cues, names
        self._numbers = find_numbers(cues.annotated, names.spans, cues.spans)
        self._spans = spans = self._numbers.spans
        self._is_plain = spans.has_label("plain", "superseded") & (self._numbers.values >= 10)
        self._name_indices = np.full(len(spans), NOT_FOUND)
        self._is_linked = np.zeros(len(spans), dtype=bool)

    def link_scores(self) -> LinkedScores | None:
        """Return the numbers that have a measure, whoever's they are, or None if there are none."""
        if not self._is_plain.any():
            return None
        names, numbers, spans = self._names, self._numbers, self._spans
        name_indices, is_linked = self._name_indices, self._is_linked
        gap_starts, list_lengths = self._find_preceding_names(), self._count_listed_names()
        self._link_following_names()
        reader = TableReader(self._cues, names, numbers)
        mask = (name_indices == NOT_FOUND) | (names.kinds[name_indices] == TEST)
        mask &= ~self._annotated.has_character(spans.starts - 1, "(")
        times = Spans.from_bounds(spans.starts.copy(), spans.starts.copy())
        indices, column_names, labels = reader.read_columns(mask)
        name_indices[indices], is_linked[indices] = column_names, True
        times.starts[indices], times.ends[indices] = labels.bounds

        is_row = self._find_row_names(spans[reader.is_value]) & (list_lengths == 1)
        is_in_row = np.append(is_row, False)[name_indices] & ~is_linked & reader.is_value
        is_possible, is_in_column = self._find_possible(), is_in_row.copy()
        is_rejected = is_in_row.copy()
        if len(indices := np.flatnonzero(is_in_row)):
            chosen = reader.read_rows(indices, name_indices[indices], is_possible[indices])
            is_rejected[indices], is_in_column[indices] = ~chosen[0], chosen[1]
            times.starts[indices], times.ends[indices] = chosen[2].bounds
        rejected = spans[is_possible & is_rejected]
        self._annotated.record_trace("score_link", rejected, "other_table_column", "unlinked")

        indices = np.flatnonzero(is_possible & ~is_rejected & ~is_linked)
        flags = {"is_in_row": is_in_row[indices], "is_in_score_column": is_in_column[indices]}
        is_linked[indices] = self._apply_rules(indices, gap_starts[indices], flags)
        self._distribute_lists(list_lengths)
        columns = (names.spans[name_indices], names.kinds[name_indices], times)
        scores = LinkedScores(spans, numbers.values, numbers.padded, *columns)
        return scores[mask] if (mask := is_linked & self._find_possible()).any() else None

    def _find_possible(self) -> BoolArray:
        """Only a social quotient, which is a ratio, has decimals. An IQ with them is a mean."""
        values, is_sq = self._numbers.values, self._names.spans.labels[self._name_indices] == SQ
        is_standard = (values >= 20) & (values <= 170) & (values == values.round())
        has_name = self._is_plain & (self._name_indices != NOT_FOUND)
        is_possible: BoolArray = has_name & np.where(is_sq, values <= 200, is_standard)
        return is_possible

    def _find_preceding_names(self) -> IntArray:
        """Give each number the name before it in its passage. Return where their gaps start."""
        annotated, (names, kinds, _), starts = self._annotated, self._names, self._spans.starts
        plain, previous_ends = self._spans[self._is_plain], shift_right(names.ends, 1)
        # A test between a measure and its number, as in "IQ on the WISC was 80", is in the gap.
        is_adaptive = names.has_label("sq", "adaptive_composite")
        is_in_gap = (kinds == TEST) & (shift_right(kinds, TEST) != TEST)
        is_in_gap &= is_adaptive == shift_right(is_adaptive)
        is_in_gap &= annotated.find_scope_bounds("passage", previous_ends - 1)[1] > names.starts
        is_in_gap &= annotated.find_scope_bounds("line", previous_ends)[1] > names.starts
        owners = np.flatnonzero(~is_in_gap | plain.any_inside(previous_ends, names.starts))
        text_starts = annotated.find_scope_bounds("text", starts)[0]
        name_indices = np.append(owners, NOT_FOUND)[names[owners].find_last(text_starts, starts)]
        gap_starts: IntArray = names.ends[name_indices]
        stops = annotated.passages.ends
        is_near = (name_indices != NOT_FOUND) & (starts - gap_starts <= _MAX_DISTANCE)
        distances = stops.searchsorted(starts, "right") - stops.searchsorted(gap_starts)
        has_name = is_near & (distances == 0)
        has_name &= gap_starts > annotated.find_scope_bounds("line", starts)[0]
        mask = is_near & self._is_plain & (distances > 0) & (kinds[name_indices] == EXPLICIT)
        indices = np.flatnonzero(mask & ~plain.any_inside(gap_starts, starts))
        passage_starts = annotated.find_scope_bounds("passage", starts[indices])[0]
        for index, start, end in iter_rows(indices, passage_starts, starts[indices]):
            is_sequel = distances[index] == 1 and _SEQUEL.fullmatch(annotated.text, start, end)
            if is_sequel or _FULL_STOPS.fullmatch(annotated.text, gap_starts[index], end):
                has_name[index], gap_starts[index] = True, end
        self._name_indices[has_name] = name_indices[has_name]
        return gap_starts

    def _link_following_names(self) -> None:
        """Link numbers as in "66 on the GAC". Such a name takes no number after it."""
        text, (names, kinds, _), spans = self._annotated.text, self._names, self._spans
        next_indices = np.minimum(names.starts.searchsorted(spans.ends), len(names) - 1)
        mask = self._is_plain & self._annotated.has_character(spans.ends, " (점의")
        mask &= names.starts[next_indices] - spans.ends < 80
        rows = iter_rows(np.flatnonzero(mask), next_indices[mask], *spans[mask].bounds)
        for index, name, start, end in rows:
            if link := _LINK_TO_NAME.fullmatch(text, end, names.starts[name]):
                is_whole = text[names.ends[name]] in (")" if "(" in link[0][-1] else ".,;\n")
                if kinds[name] == TEST and text[names.ends[name]] == " " and name + 1 < len(names):
                    name += names.starts[name + 1] == names.ends[name] + 1  # "on the WISC FSIQ"
                is_test_score = is_whole and text.endswith("scored ", 0, start)
                if is_test_score if kinds[name] == TEST else is_whole or link[0][-1] != "(":
                    self._name_indices[index], self._is_linked[index] = name, True
        is_taken = np.isin(self._name_indices, self._name_indices[self._is_linked])
        self._name_indices[is_taken & ~self._is_linked] = NOT_FOUND

    def _count_listed_names(self) -> IntArray:
        """Return the length of the list, such as "VIQ, PIQ and FSIQ", that ends at each name."""
        names, kinds, _ = self._names
        gaps = Spans.from_bounds(names.ends, shift_left(names.starts, names.ends[-1] + 14))
        lengths = np.ones(len(names), dtype=np.intp)
        is_prefix = (kinds == TEST) & (gaps.lengths < 2) & (shift_left(kinds) != TEST)
        is_explicit = kinds == EXPLICIT
        mask = (gaps.lengths < 14) & is_explicit & shift_left(is_explicit | is_prefix)
        for index, start, end in iter_rows(np.flatnonzero(mask), *gaps[mask].bounds):
            # A test may be part of the next name, as in "IQ and Vineland composite".
            if _NAME_SEPARATOR.fullmatch(self._annotated.text, start, end):
                lengths[index + 1 + is_prefix[index + 1]] = lengths[index] + 1
        return lengths

    def _distribute_lists(self, list_lengths: IntArray) -> None:
        """Pair a list of names with a list of as many numbers. Unlink any other list."""
        annotated, (names, kinds, _), spans = self._annotated, self._names, self._spans
        name_indices, text = self._name_indices, self._annotated.text
        indices = np.flatnonzero(self._is_linked & (name_indices != shift_right(name_indices, -1)))
        starts, name_starts = spans.starts[indices], names.starts[name_indices[indices]]
        passage_ends = annotated.find_scope_bounds("passage", starts)[1]
        mask = annotated.get_spans("measures.words.respectively").any_inside(starts, passage_ends)
        mask |= list_lengths[name_indices[indices]] > 1
        line_starts = annotated.find_scope_bounds("line", starts)[0]
        mask &= (line_starts <= name_starts) & (name_starts < starts)
        for first, last_name in iter_rows(indices[mask], name_indices[indices[mask]]):
            end, length = first + 1, list_lengths[last_name]
            while end < len(spans) and _VALUE_SEPARATOR.fullmatch(
                text, spans.ends[end - 1], spans.starts[end]
            ):
                end += 1
            self._is_linked[first:end] = False
            # The last name has the last number, as in "Verbal, Performance and Full Scale IQs".
            is_last = length == 1 and text.endswith((" and ", " 및 "), 0, names.starts[last_name])
            if is_last or end - first == length:
                earlier = range(max(0, last_name - 2 * length), last_name)
                listed = [*(index for index in earlier if kinds[index] != TEST), last_name]
                name_indices[end - length : end] = listed[-length:]
                self._is_linked[end - length : end] = True

    def _find_row_names(self, values: Spans) -> BoolArray:
        """Return whether each name has a table cell to itself, or only numbers after it."""
        names, cells, text = self._names.spans, self._annotated.tables.cells, self._annotated.text
        starts, ends = self._annotated.find_scope_bounds("line", names.starts)
        cell_ends = cells.take_or_empty(cells.find_enclosing(names.starts), ends).ends
        is_row = (cell_ends + 2 < ends) & ~values.any_inside(names.ends, cell_ends)
        limits = np.minimum(ends, shift_left(names.starts, len(text)))
        mask = ~is_row & (values.count_inside(names.ends, limits) > 1)
        for index, end in iter_rows(np.flatnonzero(mask), names.ends[mask]):
            is_row[index] = bool(_SEPARATED_ROW.match(text, end, end + MAX_ROW_LENGTH))
        has_change = values.select_label("superseded").any_inside(names.ends, ends)
        return is_row & ~has_change & (ends - starts <= MAX_ROW_LENGTH)

    def _apply_rules(
        self, indices: IntArray, gap_starts: IntArray, flags: dict[str, BoolArray]
    ) -> BoolArray:
        """Return whether the words before each number at `indices` keep to its name."""
        annotated, cues, (names, kinds, _) = self._annotated, self._cues, self._names
        spans, name_indices = self._spans[indices], self._name_indices[indices]
        is_first = name_indices != shift_right(name_indices, NOT_FOUND)
        is_implicit = (kinds[name_indices] != EXPLICIT) | (gap_starts > names.ends[name_indices])
        gap_starts = np.where(is_first, gap_starts, shift_right(spans.ends))
        # After a first score, only the last clause counts, and not the particle of that score.
        clause_starts = annotated.get_spans("phrases.separators").find_previous_ends(spans.starts)
        word_ends = annotated.tokens.words.skip_forward(gap_starts)
        starts = np.where(is_first, gap_starts, np.maximum(word_ends, clause_starts))
        for index in np.flatnonzero(is_first & (clause_starts - starts > 12)).tolist():
            if match := _APPOSITIVE.match(annotated.text, starts[index], spans.starts[index]):
                starts[index] = match.end()
        fillers = annotated.get_spans("measures.words.peers", "score_link.fillers")
        ignored = (names, cues.spans, fillers, *self._numbers.annotations)
        flags |= describe_gaps(annotated, Spans.from_bounds(starts, spans.starts), *ignored)

        limits = annotated.find_scope_bounds("passage", spans.starts)[1] * (is_implicit | ~is_first)
        has_trailing_time = cues.find_trailing_times(spans.ends, limits) != UNSTATED
        is_near = self._spans.select_label("plain").find_next_starts(spans.ends) <= spans.ends + 2
        flags |= {
            "is_later": ~is_first,
            "is_implicit": is_implicit,
            "is_dated": has_trailing_time | cues.spans.any_inside(gap_starts, spans.starts),
            "has_trailing_time": has_trailing_time,
            "follows_superseded": shift_right(spans.has_label("superseded")) & ~is_first,
            "starts_list": is_near & annotated.has_character(spans.ends, ",/"),
        }
        bounds = self._spans.select_label("bound")
        named_spans = {"bounds": bounds[~annotated.parentheses.contains(bounds.starts)]}
        anchors = {"gap": Spans.from_bounds(gap_starts, spans.starts)}
        candidates = Candidates(spans, anchors, flags, named_spans)
        is_unlinked = apply_rules("score_link", annotated, candidates).has_label("unlinked")
        # A name's numbers end at the first that is not linked.
        counts = np.cumsum(is_unlinked)
        is_linked: BoolArray = counts == np.maximum.accumulate((counts - is_unlinked) * is_first)
        return is_linked
