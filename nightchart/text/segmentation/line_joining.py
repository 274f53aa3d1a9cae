"""Decide which line breaks are only wraps, and which separate list items, rows or paragraphs.

Letter case is no evidence, since it must change no result. The evidence is how a line ends, and
whether the next line's first word would have fitted on it. Element i of an array describes line i
and the break after it. A block is a run of lines with no certain break between them.
"""

import re
from itertools import repeat
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.segmentation.affixes import is_letter, load_word_matcher
from nightchart.text.segmentation.lines import (
    Lines,
    contains_offset,
    is_any_of,
    match_windows,
    shift_to_next,
    shift_to_previous,
)
from nightchart.text.segmentation.section_names import (
    NOT_A_HEADING,
    classify_heading,
    load_heading_prefilter,
)

# With the next word, a wrapped line fills this fraction of the widest. Fonts make it less than 1.
_MIN_PROSE_FILL, _MIN_LIST_FILL = 0.55, 0.85
_MIN_PAGE_WIDTH, _MAX_PAGE_WIDTH = 20, 130
_MAX_ANSWER_LENGTH = 24

_FIELD_PATTERN = re.compile(r"((?:[^\W\d][\w/&'()-]*+ ?){1,5}+):(?!\d\d)")
_ANSWER_PATTERN = re.compile(r"(?:\( ?[-+±] ?\)|: ?[^ .]++(?: [^ .]++)?\.?)$")
_SENTENCE_END_PATTERN = re.compile(r"""[.!?](?<!\.\.)(?!\.)["')\]]*+(?![^ \n])""")


class _Evidence(NamedTuple):
    """What the words at each break suggest, in order of precedence."""

    is_wrap: BoolArray
    is_break: BoolArray  # Between two answered fields of a form.
    is_finished: BoolArray  # The line has a Korean sentence ending.
    is_complete: BoolArray  # The line may be a whole statement.
    is_form_entry: BoolArray  # Either line may be an entry of a form or a table.


def find_wraps(lines: Lines, is_heading: BoolArray) -> BoolArray:
    """Return whether the break after each line is a wrap."""
    is_separate = lines.is_row | is_heading
    mask = ~(lines.precedes_blank | is_separate | shift_to_next(is_separate | lines.has_marker))
    if not mask.any():
        return mask
    mask &= ~_precedes_inline_heading(lines, mask)
    may_end = mask & ~(lines.is_unfinished & is_letter(lines.last_codes))
    mask &= ~_match_entry_prefixes(lines, lines.ends + 1, may_end)
    # A line that ends in a stop is joined, and the sentence splitter then judges the stop.
    has_stop = is_any_of(lines.last_codes, ".?!")
    is_wrap = mask & has_stop & (lines.ends - lines.starts <= _MAX_PAGE_WIDTH)
    if (is_wrap == mask).all():
        return is_wrap
    evidence = _collect_evidence(lines, mask & ~has_stop)
    is_wrap |= evidence.is_wrap
    if (is_wrap | evidence.is_break | ~mask).all():
        return is_wrap
    evidence = evidence._replace(is_wrap=is_wrap, is_complete=evidence.is_complete | has_stop)
    return _decide_by_layout(lines, mask, evidence)


def _collect_evidence(lines: Lines, mask: BoolArray) -> _Evidence:
    text, codes, starts, ends = lines.text, lines.codes, lines.starts, lines.ends
    is_adjacent = mask | shift_to_previous(mask)
    is_field = match_windows(
        _FIELD_PATTERN.match, text, starts, ends, is_adjacent & lines.has_colon
    )
    tail_starts = np.maximum(starts, ends - _MAX_ANSWER_LENGTH)
    ends_in_parenthesis = lines.last_codes == ord(")")
    is_adjacent &= ends_in_parenthesis | contains_offset(lines.colons, tail_starts, ends)
    is_answered = match_windows(_ANSWER_PATTERN.search, text, tail_starts, ends, is_adjacent)
    are_answered = is_answered & shift_to_next(is_answered)

    matcher = load_word_matcher("continuing_words", "continuing_beginnings", is_suffix=False)
    is_label = codes.take(ends - 1 - (lines.last_codes == ord(","))) == ord(":")
    is_wrap = mask & (lines.is_unfinished | (is_label & ~shift_to_next(lines.has_colon)))
    is_wrap |= matcher.match_offsets(codes, ends + 1, mask & ~is_wrap)
    is_finished = lines.match_finished(mask)
    is_entry = _match_entry_prefixes(lines, starts, mask) | (lines.marker_styles == ord("#"))
    ends_in_digit = lines.last_codes - ord("0") < 10
    are_numeric = ends_in_digit & shift_to_next(ends_in_digit)
    return _Evidence(
        is_wrap=is_wrap & ~are_answered,
        is_break=mask & are_answered & is_field & shift_to_next(is_field),
        is_finished=is_finished,
        is_complete=are_answered | is_finished | (is_answered & ends_in_parenthesis),
        is_form_entry=is_entry | is_answered | shift_to_next(is_answered | is_field) | are_numeric,
    )


def _decide_by_layout(lines: Lines, mask: BoolArray, evidence: _Evidence) -> BoolArray:
    """Return the wraps among `mask`, deciding by line widths where `evidence` does not decide."""
    is_undecided = mask & ~(evidence.is_wrap | evidence.is_break)
    is_block_start = ~shift_to_previous(mask)
    blocks = is_block_start.cumsum() - 1
    first_lines, last_lines = np.flatnonzero(is_block_start), np.flatnonzero(~mask)
    block_widths = np.maximum.reduceat(lines.widths, first_lines).take(blocks)
    is_list_item = lines.has_marker.take(first_lines).take(blocks)
    is_prose = match_windows(
        _SENTENCE_END_PATTERN.search,
        lines.text,
        lines.starts.take(first_lines),
        lines.ends.take(last_lines),
        np.logical_or.reduceat(is_undecided, first_lines),
    ).take(blocks)

    page_widths = np.zeros(lines.text_indices[-1] + 1, dtype=np.intp)
    np.maximum.at(page_widths, lines.text_indices, lines.widths * ~lines.is_row)
    page_widths = page_widths.take(lines.text_indices)
    is_narrow = page_widths < _MIN_PAGE_WIDTH
    has_full_stop = lines.last_codes == ord(".")
    extended_widths = _compute_extended_widths(lines, is_undecided | (mask & ~has_full_stop))
    is_full = extended_widths > page_widths
    is_certain_wrap = is_full & ~(has_full_stop | evidence.is_finished | is_narrow)
    is_certain_wrap &= is_list_item | lines.is_unfinished | shift_to_next(has_full_stop)
    is_wrapped_text = np.bincount(lines.text_indices, is_certain_wrap).take(lines.text_indices) > 0

    is_neutral = is_undecided & ~(evidence.is_complete | evidence.is_form_entry)
    # A short list item may be the widest line of its block, so it is compared with the page.
    full_widths = np.where(is_list_item, np.minimum(page_widths, _MAX_PAGE_WIDTH), 0)
    is_nearly_full = extended_widths > _MIN_PROSE_FILL * np.maximum(block_widths, full_widths)
    is_wrap = evidence.is_wrap | is_undecided & (
        (is_narrow & ~is_list_item & has_full_stop.take(last_lines).take(blocks))
        | (is_wrapped_text & is_full & (is_prose | ~evidence.is_complete))
        | (is_neutral & is_prose & is_nearly_full)
    )
    # A list item continues until the first break that is not a wrap.
    is_item_wrap = is_neutral & is_list_item & is_wrapped_text & ~is_prose
    is_item_wrap &= extended_widths > _MIN_LIST_FILL * page_widths
    is_break = ~(is_wrap | is_item_wrap)
    break_counts = is_break.cumsum() - is_break
    is_wrap |= is_item_wrap & (break_counts == break_counts.take(first_lines).take(blocks))
    return is_wrap


def _compute_extended_widths(lines: Lines, mask: BoolArray) -> IntArray:
    """Return the width of each line of `mask` with the next line's first word, and 0 for others."""
    ends, next_ends = lines.ends[mask], shift_to_next(lines.ends)[mask]
    spaces = np.fromiter(map(lines.text.find, repeat(" "), ends.tolist(), next_ends.tolist()), int)
    widths = np.zeros(len(mask), dtype=np.intp)
    widths[mask] = lines.widths[mask] + np.where(spaces < 0, next_ends, spaces) - ends
    return widths


def _match_entry_prefixes(lines: Lines, offsets: IntArray, mask: BoolArray) -> BoolArray:
    """Return `mask`, cleared for each of `offsets` at which no prefix such as "Axis II" starts."""
    matcher = load_word_matcher("", "entry_prefixes", is_suffix=False)
    return matcher.match_offsets(lines.codes, offsets, mask)


def _precedes_inline_heading(lines: Lines, mask: BoolArray) -> BoolArray:
    """Return `mask`, cleared unless the next line starts with a heading, as in "Plan: rest"."""
    mask = mask & shift_to_next(lines.has_colon) & ~lines.is_unfinished
    mask = load_heading_prefilter().match_offsets(lines.codes, lines.ends + 1, mask)
    return match_windows(_is_heading_next, lines.text, lines.starts, lines.ends, mask)


def _is_heading_next(text: str, line_start: int, line_end: int) -> bool:
    field = _FIELD_PATTERN.match(text, line_end + 1)
    if not field or classify_heading(field[1], False) == NOT_A_HEADING:
        return False
    # A wrap may have split the heading, whose first words then end this line.
    tail = text[line_start:line_end].rpartition(".")[2].lstrip(" ,")
    return ":" in tail or classify_heading(f"{tail} {field[1]}", False) == NOT_A_HEADING
