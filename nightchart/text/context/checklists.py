"""Find the items of checklists, forms and tables, each with the assertion that its answer gives."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

import numpy as np

from nightchart.arrays import BoolArray, iter_rows
from nightchart.text.annotated_text import ASSERTIONS, AnnotatedText
from nightchart.text.context.cues import compile_pattern
from nightchart.text.context.scopes import AssertionScope
from nightchart.text.spans import NOT_FOUND, Spans

# An answer's label is the index of its list. The first three are indices into `ASSERTIONS`.
_WORD_LISTS = ("cues.yes", "cues.unsure", "cues.no")
_YES, _UNSURE, _NO, _TICKED_BOX, _EMPTY_BOX = range(5)
_ASSERTION_BY_LABEL = (*ASSERTIONS[:3], ASSERTIONS[_YES], ASSERTIONS[_NO])
_FIELD_SEPARATOR = re.compile(r"(?:[:\t|]| - )[ ,\t]{0,3}$")
_LETTER = re.compile(r"[^\W\d]")


def find_checklist_items(annotated: AnnotatedText) -> dict[int, list[AssertionScope]]:
    """Return the answered items, including affirmed ones, by passage index."""
    text, passages = annotated.text, annotated.passages
    items: dict[int, list[AssertionScope]] = {}
    for index, group in groupby(_iter_answers(annotated), attrgetter("passage_index")):
        start, end = passages.starts.item(index), passages.ends.item(index)
        first, *_ = answers = list(group)
        prefix, suffix = text[start : first.start].rstrip(" \t|"), text[answers[-1].end : end]
        opens_item = not _LETTER.search(prefix) or prefix[-1] in ":,;" or suffix.startswith(" for ")
        if first.rule == "reply" and first.start == start and index:
            # The segmenter leaves the reply to "Fidgets? No" at the start of the next passage.
            question_start, items[index] = passages.starts.item(index - 1), [first]
            question = AssertionScope(index - 1, question_start, start, first.assertion, "reply")
            items.setdefault(index - 1, []).append(question)
        elif _LETTER.search(suffix) and first.rule in ("box", "sign" if opens_item else "box"):
            items[index] = _extend_forward(text, answers, end)
        else:
            items[index] = _extend_backward(text, answers, start)
    return items | {row.passage_index: [row] for row in _iter_ticked_rows(annotated)}


def _iter_answers(annotated: AnnotatedText) -> Iterator[AssertionScope]:
    """Yield the boxes, and the answer words whose punctuation shows that they answer an item."""
    text, codes, passages = annotated.text, annotated.tokens.codes, annotated.passages
    words = annotated.get_spans(*_WORD_LISTS, "cues.ticked_boxes", "cues.empty_boxes")
    indices = passages.ends.searchsorted(words.starts, side="right")
    is_box = words.labels >= _TICKED_BOX
    # The segmenter treats a leading "■" or "[" as a bullet, which is outside the passage.
    is_in_passage = np.append(passages.starts, len(text))[indices] <= words.starts + 2 * is_box
    previous_offsets = words.starts - 1 - (codes[words.starts - 1] == ord(" "))
    next_offsets = words.ends + (codes[words.ends] == ord(" "))
    is_by_box = is_box | np.isin(next_offsets, words.starts[is_box])
    is_candidate = is_by_box | annotated.has_character(previous_offsets, "([:\t|-,?")
    is_candidate |= annotated.has_character(words.ends, ",;\n")
    is_candidate |= annotated.has_character(words.starts, "+-±")
    is_answer_box = is_box & ~_is_bullet(annotated, words, is_in_passage)
    columns = np.array([indices, words.starts, words.ends, words.labels, previous_offsets])
    columns = np.vstack([columns, next_offsets, is_by_box, is_answer_box])
    previous_end = 0
    for row in columns[:, is_candidate & is_in_passage].T.tolist():
        index, start, end, label, previous_offset, next_offset, may_be_option, is_answer = row
        if start < previous_end:
            continue
        if may_be_option and (options := compile_pattern("{options}").match(text, start)):
            labels = words.labels[slice(*words.starts.searchsorted(options.span()))].tolist()
            # Boxes and words alternate, so the ticked box is paired with its neighbor.
            label = [*labels, _UNSURE, _UNSURE][[*labels, _TICKED_BOX].index(_TICKED_BOX) ^ 1]
            rule, end = "options", options.end()
        elif is_answer:
            rule = "box"
        elif label >= _TICKED_BOX:
            continue
        elif text[previous_offset] in "([" and text[next_offset] in ")]":
            rule, start, end = "sign", previous_offset, next_offset + 1
        elif text[start - 2] == "?" and compile_pattern("{after_reply}").match(text, end):
            rule = "reply"
        elif compile_pattern("{after_field}").match(text, end) and (
            separator := _FIELD_SEPARATOR.search(text, start - 4, start)
        ):
            rule, start = "field", separator.start()
        elif compile_pattern("{bare_sign}").match(text, start):
            rule = "sign"
        else:
            continue
        previous_end = end
        yield AssertionScope(index, start, end, _ASSERTION_BY_LABEL[label], rule)


def _is_bullet(annotated: AnnotatedText, words: Spans, is_in_passage: BoolArray) -> BoolArray:
    """Return whether each word is a "□" in a text with no ticked box, outside a named checklist."""
    is_bullet: BoolArray = annotated.tokens.codes[words.starts] == ord("□")
    if len(offsets := words.starts[is_bullet]):
        ticked_boxes = words[is_in_passage & (words.labels == _TICKED_BOX)]
        titles, headings = annotated.get_spans("cues.checklist"), annotated.segmentation.headings
        headings = headings[headings.starts.searchsorted(offsets, side="right") - 1]
        counts = ticked_boxes.count_inside(*annotated.find_scope_bounds("text", offsets))
        is_bullet[is_bullet] = counts + titles.count_inside(headings.starts, headings.ends) == 0
    return is_bullet


def _iter_ticked_rows(annotated: AnnotatedText) -> Iterator[AssertionScope]:
    """Yield the rows that have one tick under a header such as "Sign | Yes | No"."""
    tables, passages = annotated.tables, annotated.passages
    if not len(cells := tables.cells):
        return
    words = annotated.get_spans("cues.ticks", "cues.ticked_boxes", *_WORD_LISTS)
    indices = cells.find_enclosing(words.starts)
    is_cell = (cells.starts[indices] == words.starts) & (cells.ends[indices] == words.ends)
    words, indices = words[is_cell], indices[is_cell]
    keys = tables.table_indices[tables.row_indices[indices]], passages.find_enclosing(words.starts)
    answers = iter_rows(*keys, tables.column_indices[indices], words.labels - 2)  # A tick is < 0.
    headers: dict[int, dict[int, int]] = {}
    for (table_index, index), row in groupby(answers, itemgetter(0, 1)):
        labels, header = {cell[2]: cell[3] for cell in row}, headers.get(table_index, {})
        ticked = [header[key] for key in labels if labels[key] < 0 <= header.get(key, -1)]
        if len(ticked) == 1 and index != NOT_FOUND:
            start, end = passages.starts.item(index), passages.ends.item(index)
            yield AssertionScope(index, start, end, ASSERTIONS[ticked[0]], "ticked_column")
        elif {_YES, _NO} <= set(labels.values()):
            shift = 0 in labels  # Folding removed the header's empty first cell.
            headers[table_index] = {column + shift: label for column, label in labels.items()}


def _extend_forward(text: str, answers: list[AssertionScope], limit: int) -> list[AssertionScope]:
    """Extend each answer over its term, as in "(+) fidgets, (-) tics"."""
    for answer, end in zip(answers, [*(item.start for item in answers[1:]), limit], strict=True):
        stops = compile_pattern(r"[;\t|]" if answer.rule == "box" else r"[,;\t|]")
        letter = _LETTER.search(text, answer.end, end)
        stop = letter and stops.search(text, letter.end(), end)
        answer.end = stop.start() if stop else end
    return answers


def _extend_backward(text: str, answers: list[AssertionScope], limit: int) -> list[AssertionScope]:
    """Extend each answer over its term, as in "fidgets (+), tics: none"."""
    items: list[AssertionScope] = []
    for answer in answers:
        start = items[-1].end if items else limit
        term = text[start : answer.start].rstrip(" \t|:,;/")
        if items and (not _LETTER.search(term) or compile_pattern(r"\W*{raters}").fullmatch(term)):
            # Several raters answer for one item, which is denied only if all of them deny it.
            items[-1].end = answer.end
            items[-1].assertion = min(items[-1].assertion, answer.assertion, key=ASSERTIONS.index)
            continue
        if answer.rule == "field" and text[answer.end - 1] == "-" and term[-1:].isdigit():
            continue  # After a score, a dash is an empty cell.
        if not compile_pattern(r"[:\t|] ?{raters}$").search(term):
            edges = "{row_edge}" if text[answer.start] in "\t|" else "{field_edge}"
            stops = compile_pattern("{item_edge}" if answer.rule in ("sign", "box") else edges)
            start += max((stop.end() for stop in stops.finditer(term)), default=0)
        answer.start = start
        items.append(answer)
    return items
