"""Find the headings of a batch: those on a line of their own, and those that start a sentence."""

import re

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.segmentation.affixes import load_word_matcher
from nightchart.text.segmentation.lines import (
    Lines,
    contains_offset,
    is_any_of,
    match_windows,
    shift_to_next,
    shift_to_previous,
)
from nightchart.text.segmentation.section_names import (
    MAX_HEADING_LENGTH,
    NOT_A_HEADING,
    OTHER,
    SECTION_KINDS,
    classify_heading,
    load_heading_prefilter,
)

Heading = tuple[int, int, int]  # The start and end of the name, and the kind of section.

_HEADING_MARKERS = "#[<《〈【〔ⅰ"
_ITEM_MARKERS = "-*•·"
_NAME_DELIMITERS = " :]>》〉】〕|*"
_CONCLUDING_KINDS = SECTION_KINDS.index("impression"), SECTION_KINDS.index("summary")
_PLAIN_NAME_PATTERN = re.compile(
    r"[^\W\d_]+(?:[ /&·,-]{1,3}[^\W\d_]+){0,4}(?: ?\([^\d()]+\))?[\]>》〉】〕:]?$"
)
# A name that starts a sentence, as in "Impression: ADHD" or "Imp) ADHD", or in a row's first cell.
_INLINE_NAME_PATTERN = re.compile(
    r"(?:\| ?)?([^\W\d_]{2,4}(?=\))|[^\W\d_][^:\t|.,\]]{0,50}+)"
    r"(?:[\])]:?|[:\t|])[ \t,|]*+(?:\d\. )?"
)
_MAX_INLINE_NAME_LENGTH = 54  # With its delimiters.


def classify_lines(lines: Lines) -> IntArray:
    """Return the kind of section that each line opens, or `NOT_A_HEADING`."""
    codes, starts, ends = lines.codes, lines.starts, lines.ends
    unframed_starts = starts + (codes.take(starts) == ord("|"))
    unframed_ends = ends - (lines.last_codes == ord("|"))
    is_candidate = (
        (ends - starts <= MAX_HEADING_LENGTH)
        & ~is_any_of(lines.last_codes, ".,")
        & ~contains_offset(lines.colons, starts, ends - 1)
        & ~(lines.is_row & contains_offset(lines.cell_separators, unframed_starts, unframed_ends))
    )
    kinds = np.full(len(starts), NOT_A_HEADING)
    if not is_candidate.any():
        return kinds
    is_item = is_any_of(lines.marker_styles, _ITEM_MARKERS)
    mask = load_heading_prefilter().match_offsets(codes, starts, is_candidate)
    kinds[mask] = [
        classify_heading(lines.text[start:end], allow_topic)
        for start, end, allow_topic in zip(
            starts[mask].tolist(), ends[mask].tolist(), (~is_item[mask]).tolist(), strict=True
        )
    ]
    kinds[_is_inside_sentence(lines, kinds != NOT_A_HEADING)] = NOT_A_HEADING
    is_candidate &= lines.has_marker & ~is_item & (kinds == NOT_A_HEADING)
    if is_candidate.any():
        kinds[_is_formatted_as_heading(lines, kinds, is_candidate)] = OTHER
    return kinds


def list_line_headings(lines: Lines, kinds: IntArray) -> list[Heading]:
    """Return the heading of each line that has one of `kinds`, without brackets or a colon."""
    mask = kinds != NOT_A_HEADING
    headings = []
    for start, end, kind in zip(
        lines.starts[mask].tolist(), lines.ends[mask].tolist(), kinds[mask].tolist(), strict=True
    ):
        name = lines.text[start:end].lstrip(_NAME_DELIMITERS)
        name_start = end - len(name)
        headings.append((name_start, name_start + len(name.rstrip(_NAME_DELIMITERS)), kind))
    return headings


def strip_inline_headings(
    lines: Lines, text: str, starts: IntArray, ends: IntArray
) -> list[Heading]:
    """Return the headings that start a sentence, and advance its `starts` entry past each."""
    name_ends = np.minimum(ends, starts + _MAX_INLINE_NAME_LENGTH)
    is_candidate = contains_offset(lines.colons, starts, name_ends)
    is_candidate |= contains_offset(lines.cell_separators, starts, name_ends)
    heads = lines.codes.take(starts + np.arange(2, 5)[:, None], mode="clip")
    is_candidate |= (heads == ord(")")).any(axis=0)
    line_indices = lines.ends.searchsorted(starts)
    is_candidate |= lines.marker_styles.take(line_indices) == ord("[")
    name_starts = starts + (lines.codes.take(starts) == ord("|"))
    name_starts += lines.codes.take(name_starts) == ord(" ")
    mask = load_heading_prefilter().match_offsets(lines.codes, name_starts, is_candidate)
    headings = []
    for index, start, end in zip(
        np.flatnonzero(mask).tolist(), starts[mask].tolist(), ends[mask].tolist(), strict=True
    ):
        if match := _INLINE_NAME_PATTERN.match(text, start, end):
            name = match[1].rstrip()
            if (kind := classify_heading(name, False)) != NOT_A_HEADING:
                headings.append((match.start(1), match.start(1) + len(name), kind))
                starts[index] = match.end()
    return headings


def _is_inside_sentence(lines: Lines, is_named: BoolArray) -> BoolArray:
    """Return which of the `is_named` lines are only words that a wrap has left alone on a line."""
    is_unmarked = is_named & ~lines.has_marker
    may_continue = is_unmarked & ~lines.precedes_blank & (lines.last_codes != ord(":"))
    may_continue &= ~shift_to_next(lines.has_marker)
    is_subject = load_word_matcher("verbs", is_suffix=False).match_offsets(
        lines.codes, lines.ends + 1, may_continue
    )
    is_start = is_subject | (may_continue & lines.is_unfinished)
    is_heading = is_named & ~is_start
    return is_start | (is_unmarked & shift_to_previous(lines.is_unfinished & ~is_heading))


def _is_formatted_as_heading(lines: Lines, kinds: IntArray, mask: BoolArray) -> BoolArray:
    """Return which lines of `mask` have a plain name and the marker of their text's headings."""
    styles, is_heading = lines.marker_styles, kinds != NOT_A_HEADING
    has_next = np.append(lines.text_indices[1:] == lines.text_indices[:-1], False)
    # A list item has a neighbor with its marker, and a line under a conclusion is its content.
    is_content = (styles == shift_to_next(styles)) | shift_to_next(is_heading) | ~has_next
    is_concluding = (kinds == _CONCLUDING_KINDS[0]) | (kinds == _CONCLUDING_KINDS[1])
    is_content |= ~lines.follows_blank & (
        (styles == shift_to_previous(styles)) | shift_to_previous(is_concluding)
    )
    # Under a conclusion, "# ADHD" is a problem list's entry, unless the heading is of its level.
    heading_indices = np.maximum.accumulate(np.arange(len(kinds)) * is_heading)
    marker_widths = lines.widths - (lines.ends - lines.starts)
    is_content |= (
        (styles == ord("#"))
        & is_concluding[heading_indices]
        & (lines.text_indices[heading_indices] == lines.text_indices)
        & ((styles[heading_indices] != styles) | (marker_widths[heading_indices] < marker_widths))
    )
    mask = mask & ~is_content
    keys = styles * (lines.text_indices[-1] + 1) + lines.text_indices
    has_heading_marker = contains_offset(np.sort(keys[is_heading]), keys, keys + 1)
    mask &= has_heading_marker | is_any_of(styles, _HEADING_MARKERS)
    mask &= ~lines.match_finished(mask)
    return match_windows(_PLAIN_NAME_PATTERN.match, lines.text, lines.starts, lines.ends, mask)
