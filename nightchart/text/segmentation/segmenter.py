"""The only segmenter. A passage is a sentence, a list item or a table row, but never a heading."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.folding import SPACE, FoldedText, decode_code_points
from nightchart.text.segmentation.headings import (
    classify_lines,
    list_line_headings,
    strip_inline_headings,
)
from nightchart.text.segmentation.line_joining import find_wraps
from nightchart.text.segmentation.lines import Lines, shift_to_previous
from nightchart.text.segmentation.section_names import NOT_A_HEADING, OTHER, SECTION_KINDS
from nightchart.text.segmentation.sentences import split_long_passages, split_sentences
from nightchart.text.spans import Spans


class Segmentation(NamedTuple):
    passages: Spans  # Labeled with the kind of their section.
    headings: Spans  # Labeled likewise. Each text starts with an empty one, of kind "other".
    heading_indices: IntArray  # By passage.


def segment_texts(folded: FoldedText) -> tuple[str, Segmentation]:
    """Return the text with a space for each line wrap, which moves no offset, and its passages.

    A heading that has no passage is omitted.
    """
    lines = Lines(folded)
    kinds = classify_lines(lines)
    is_heading = kinds != NOT_A_HEADING
    is_wrap = find_wraps(lines, is_heading)
    lines.codes[lines.ends[is_wrap]] = SPACE
    text = decode_code_points(lines.codes) if is_wrap.any() else lines.text
    starts, ends = split_sentences(
        text,
        lines.codes,
        lines.starts[~(is_heading | shift_to_previous(is_wrap))],
        lines.ends[~(is_heading | is_wrap)],
    )
    headings = [(start, start, OTHER) for start in folded.text_spans.starts.tolist()]
    headings += list_line_headings(lines, kinds)
    inline_headings = strip_inline_headings(lines, text, starts, ends)
    starts, ends = split_long_passages(text, starts[starts < ends], ends[starts < ends])

    heading_table = np.array(headings + inline_headings, dtype=np.intp).reshape(-1, 3)
    order = np.argsort(heading_table[:, 0], kind="stable")
    heading_starts, heading_ends, heading_kinds = heading_table[order].T
    heading_spans = Spans(heading_starts, heading_ends, heading_kinds, SECTION_KINDS)
    indices = _assign_headings(lines, starts, heading_starts, order >= len(headings))
    is_kept = order < len(folded.text_spans)
    is_kept[indices] = True
    passages = Spans(starts, ends, heading_kinds.take(indices), SECTION_KINDS)
    return text, Segmentation(passages, heading_spans[is_kept], is_kept.cumsum().take(indices) - 1)


def _assign_headings(
    lines: Lines, passage_starts: IntArray, heading_starts: IntArray, is_inline: BoolArray
) -> IntArray:
    """Return the index of each passage's heading.

    An inline heading applies only to the paragraph of its first passage. The last heading that is
    not inline then applies again.
    """
    indices = heading_starts.searchsorted(passage_starts, side="right") - 1
    if not is_inline.any():
        return indices
    paragraphs = lines.starts[lines.follows_blank].searchsorted(passage_starts, side="right")
    first_passages = passage_starts.searchsorted(heading_starts).take(indices)
    enclosing = np.maximum.accumulate(np.arange(len(is_inline)) * ~is_inline)
    return np.where(paragraphs == paragraphs.take(first_passages), indices, enclosing.take(indices))
