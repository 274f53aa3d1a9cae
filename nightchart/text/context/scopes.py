"""Choose each cue's reading, and find its scope and the list that it may introduce."""

import re
from collections.abc import Iterator

import msgspec
import numpy as np

from nightchart.arrays import IntArray, iter_rows
from nightchart.results import Assertion
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.cues import Reading, compile_pattern, compile_readings
from nightchart.text.spans import Spans

_KOREAN_ENDING = re.compile("(?<=[가-힣])[가-힣]+")
_LATIN_CONTEXT_LENGTH, _KOREAN_CONTEXT_LENGTH = 36, 20  # In characters, for `preceded_by`.
_MAX_LABEL_LENGTH = 60


class AssertionScope(msgspec.Struct, gc=False):
    """A span of one passage, its assertion, and the id of the rule that gave it."""

    passage_index: int
    start: int
    end: int
    assertion: Assertion
    rule: str


class CueScope(AssertionScope, gc=False):
    cue_start: int
    reading: Reading


def iter_cue_scopes(annotated: AnnotatedText) -> Iterator[CueScope]:
    """Yield the scope of each cue. The experiencer engine extends that of a subject."""
    words = annotated.get_spans("cues.words")
    indices = annotated.passages.ends.searchsorted(words.starts, side="right")
    # Of headings, only one on the line of the passage counts, as in "잠정 진단: ADHD".
    line_ends = annotated.find_scope_bounds("line", words.starts)[1]
    limits = np.minimum(line_ends, words.starts + _MAX_LABEL_LENGTH)
    is_kept = np.append(annotated.passages.starts, len(annotated.text))[indices] < limits
    if not is_kept.any():
        return
    words, indices = words[is_kept], indices[is_kept]
    passages = annotated.passages[indices]
    # The patterns' anchors refer to the passage, so they get a slice of `text` and offsets in it.
    origins = np.minimum(passages.starts, words.starts)
    lengths = np.where(annotated.is_latin(words), _LATIN_CONTEXT_LENGTH, _KOREAN_CONTEXT_LENGTH)
    windows = _find_windows(annotated, words, Spans.from_bounds(origins, passages.ends))
    offsets = np.array([words.starts - lengths, words.starts, words.ends, *windows]) - origins
    rows = iter_rows(indices, words.labels, origins, passages.ends, *offsets)
    text, previous_end = annotated.text.replace("\t", " "), 0
    for index, label, origin, limit, context_start, cue_start, cue_end, start, end in rows:
        if origin + cue_start < previous_end:
            continue
        sentence = text[origin:limit]
        for reading, preceded_by, followed_by in compile_readings(label):
            suffix = followed_by.match(sentence, cue_end) if reading.followed_by else None
            if (suffix or not reading.followed_by) and (
                not reading.preceded_by or preceded_by.search(sentence, context_start, cue_start)
            ):
                break
        else:
            continue
        cue_end = suffix.end() if suffix else cue_end
        previous_end = origin + cue_end
        if reading.back:
            for stop in compile_pattern(reading.back).finditer(sentence, start, cue_start):
                start = stop.end()
        else:
            start = cue_start
        if reading.ahead and (reading.back or reading.means != "other_person"):
            next_stop = compile_pattern(reading.ahead).search(sentence, cue_end, end)
            end = next_stop.start() if next_stop else max(end, cue_end)
        else:
            ending = reading.back and _KOREAN_ENDING.match(sentence, cue_end)
            end = ending.end() if ending else cue_end
        start, end, cue_start = origin + start, origin + end, origin + cue_start
        yield CueScope(index, start, end, reading.means, reading.id, cue_start, reading)


def find_lead_in_offsets(annotated: AnnotatedText) -> dict[int, int]:
    """Return, by passage index, the offset of a final colon or a phrase such as "as follows"."""
    passages = annotated.passages
    colon_offsets = passages.ends[annotated.tokens.codes[passages.ends - 1] == ord(":")] - 1
    offsets = np.append(annotated.get_spans("cues.points_below").starts, colon_offsets)
    return dict(zip(passages.find_enclosing(offsets).tolist(), offsets.tolist(), strict=True))


def iter_list_items(annotated: AnnotatedText, lead_in_index: int, end_index: int) -> Iterator[int]:
    """Yield the indices of the passages listed under a lead-in, such as "Denies the following:".

    The list ends at `end_index`, or where its marker or its line spacing changes.
    """
    text, (passages, _, heading_indices) = annotated.text, annotated.segmentation
    has_colon = text[passages.ends[lead_in_index] - 1] == ":"
    list_marker, is_double_spaced = None, False
    for index in range(lead_in_index + 1, end_index):
        gap = text[passages.ends[index - 1] : passages.starts[index]]
        line = text[passages.starts[index] : passages.ends[index]]
        if heading_indices[index] != heading_indices[lead_in_index] or line.endswith(":"):
            return
        if gap == " ":  # A further sentence of the same item, or prose after the list.
            if list_marker:
                continue
            return
        marker = re.sub(r"\w+", "1", gap.strip())
        if list_marker is None:
            list_marker, is_double_spaced = marker, bool(marker) and "\n\n" in gap
        elif marker != list_marker or ("\n\n" in gap and not (is_double_spaced or "1" in marker)):
            return
        if not marker and (":" in line or line.endswith(".") or not has_colon):
            return
        yield index


def _find_windows(annotated: AnnotatedText, cues: Spans, passages: Spans) -> tuple[IntArray, ...]:
    """Return the outer bounds of each cue's scope: its passage, table cell and parentheses."""
    codes, cells, parentheses = (
        annotated.tokens.codes,
        annotated.tables.cells,
        annotated.parentheses,
    )
    cells = cells[cells.starts < cells.ends]
    # A cue at the edge of its cell covers the next one. A tab in a full sentence is only a gap.
    starts = np.append(0, cells.starts)[cells.starts.searchsorted(cues.starts - 1)]
    ends = np.append(cells.ends, len(codes) - 1)[cells.ends.searchsorted(cues.ends + 2)]
    is_sentence = codes[passages.ends - 1] == ord(".")
    starts[is_sentence & (codes[starts - 1] == ord("\t"))] = 0
    ends[is_sentence & (codes[ends] == ord("\t"))] = len(codes)
    closing_ends = np.append(parentheses.ends, len(codes))[parentheses.find_enclosing(cues.starts)]
    return np.maximum(starts, passages.starts), np.min([ends, closing_ends, passages.ends], axis=0)
