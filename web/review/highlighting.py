"""Render a report's text as HTML, highlighting its evidence and facts.

Annotations are drawn by CSS, so that copying from the page yields only the report's text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from html import escape
from operator import attrgetter
from typing import NamedTuple

from markupsafe import Markup

from db.results.review import StoredReport
from nightchart.results import Diagnosis, Flag, PsychometricScore, Quote, Symptom
from web.review.tables import PlainTextTable, find_tables

_TABLE_ROW_PATTERN = re.compile(r"[\t|│]|  \d")
_CELL_SEPARATOR_PATTERN = re.compile(r" ?[\t|│][\s|│]*|(?<![.?! ]) {2,}")
_WORD_PATTERN = re.compile(r"\w+|\S")
_NUMBER_PATTERN = re.compile(r"\d+(?:\.\d+)?")
_LINE_BREAK_PATTERN = re.compile(r"(?<=[^\s.,:;])[^\S\n]{0,9}\n\s*(?![a-z\s])")
_BULLET_PATTERN = re.compile(r"^[\s|│]*(?:[-•○●◦▪■□·*]\s+)?")
_get_start, _get_end = attrgetter("start"), attrgetter("end")
_TEXT_FLAG_RULES = ("self_harm_mentioned", "invalid_session")  # The others quote a marked fact.

_Finding = Diagnosis | Flag | PsychometricScore | Symptom


class RankedQuote(NamedTuple):
    quote: Quote
    side: str  # "for" or "against" the most probable label.
    rank: int  # 1-based rank within its side, strongest first.
    is_extra: bool  # Hidden until the user expands the list.


class _Highlight(NamedTuple):
    start: int
    end: int
    tag: str
    attributes: str = ""
    final_attributes: str = ""  # Added only to the last fragment if table cells split the span.


def highlight_text(
    text: str, quotes: Sequence[RankedQuote], report: StoredReport, has_anchors: bool = False
) -> Markup:
    """Mark `quotes` and the facts of `report`. A finding's anchor is "at-" and its offset."""
    symptoms = [
        symptom
        for symptom in report.symptoms
        if symptom.quote and symptom.assertion in ("present", "negated")
    ]
    layers = [
        _merge_findings([flag for flag in report.flags if flag.rule in _TEXT_FLAG_RULES]),
        [_build_passage_highlight(ranked_quote) for ranked_quote in quotes],
        _merge_findings(symptoms),
        [
            _Highlight(ranked_quote.quote.start_char, ranked_quote.quote.end_char, "b")
            for ranked_quote in quotes
        ],
        [_build_score_highlight(score) for score in report.scores if score.quote],
    ]
    if has_anchors:
        findings: list[_Finding] = [*symptoms, *report.flags, *report.diagnoses, *report.scores]
        words = (
            _WORD_PATTERN.match(text, finding.start_char) for finding in findings if finding.quote
        )
        layers.append(
            [*{_Highlight(*word.span(), "a", f" id=at-{word.start()}") for word in words if word}]
        )
    layers = [sorted(layer) for layer in layers]
    parts, offset = [], 0
    for table in find_tables(text):
        parts += [
            _render_paragraphs(text, offset, table.start, layers),
            _render_table(text, table, layers),
        ]
        offset = table.end
    return Markup("".join([*parts, _render_paragraphs(text, offset, len(text), layers)]))


def highlight_passage(quote: Quote) -> Markup:
    """Return the quote's sentence as one line of HTML, with the quoted phrase in bold."""
    sentence = quote.sentence if quote.quote in quote.sentence else quote.quote
    if quote.sentence_start is None:
        start = sentence.index(quote.quote)
    else:
        start = quote.start_char - quote.sentence_start
    prefix, suffix = sentence[:start], sentence[start + len(quote.quote) :]
    pieces = _BULLET_PATTERN.sub("", prefix), quote.quote, suffix.rstrip(" \t|│")
    if _TABLE_ROW_PATTERN.search(sentence):
        pieces = flatten_cells(pieces[0]), flatten_cells(pieces[1]), flatten_cells(pieces[2])
    return Markup("{}<b>{}</b>{}".format(*[escape(piece, False) for piece in pieces]))


def flatten_cells(text: str) -> str:
    """Replace the cell separators in `text` with " · ", to show a table row inline."""
    return _CELL_SEPARATOR_PATTERN.sub(" · ", text) if _TABLE_ROW_PATTERN.search(text) else text


def flatten_lines(text: str) -> str:
    """Join the lines of `text` with " / " and flatten its cells.

    With a space, "Depression, moderate" above "ADHD not supported" would read "moderate ADHD".
    """
    return flatten_cells(_LINE_BREAK_PATTERN.sub(" / ", text))


def _build_passage_highlight(ranked_quote: RankedQuote) -> _Highlight:
    """Highlight the quote's sentence, or its phrase if an older result has no sentence offsets."""
    quote = ranked_quote.quote
    start = quote.start_char if quote.sentence_start is None else quote.sentence_start
    css_classes = f'"{ranked_quote.side} extra"' if ranked_quote.is_extra else ranked_quote.side
    end = quote.sentence_end or quote.end_char
    return _Highlight(start, end, "mark", f" class={css_classes}", f" data-n={ranked_quote.rank}")


def _merge_findings(findings: Sequence[_Finding]) -> list[_Highlight]:
    """Highlight each run of overlapping `findings` once, with the codes of its present symptoms."""
    runs: list[tuple[int, int, list[_Finding]]] = []
    for finding in sorted(findings, key=attrgetter("start_char")):
        if runs and finding.start_char < runs[-1][1]:
            start, end, members = runs.pop()
            runs.append((start, max(end, finding.end_char), [*members, finding]))
        else:
            runs.append((finding.start_char, finding.end_char, [finding]))
    highlights = []
    for start, end, members in runs:
        codes = " ".join(
            dict.fromkeys(
                member.symptom.replace("adaptive_", "")
                for member in members
                if isinstance(member, Symptom) and member.assertion == "present"
            )
        )
        css_class = "flag" if isinstance(members[0], Flag) else "symptom" if codes else "intact"
        suffix = f' data-code="{escape(codes)}"' if codes else ""
        highlights.append(_Highlight(start, end, "span", f" class={css_class}", suffix))
    return highlights


def _build_score_highlight(score: PsychometricScore) -> _Highlight:
    """Highlight only the number: in a table, the measure's name also labels other tests' scores."""
    number_spans = [
        match.span()
        for match in _NUMBER_PATTERN.finditer(score.quote)
        if float(match[0]) == score.value
    ]
    start, end = (
        score.start_char + offset for offset in (number_spans or [(0, len(score.quote))])[-1]
    )
    return _Highlight(start, end, "u", "" if score.is_current else " class=earlier")


def _render_paragraphs(text: str, start: int, end: int, layers: list[list[_Highlight]]) -> str:
    segment = text[start:end]
    start, end = end - len(segment.lstrip("\r\n")), start + len(segment.rstrip())
    return f"<p>{_render_span(text, start, end, layers)}</p>" if start < end else ""


def _render_table(text: str, table: PlainTextTable, layers: list[list[_Highlight]]) -> str:
    if not table.rows:
        return f"<pre>{_render_span(text, table.start, table.end, layers)}</pre>"
    rows = []
    for cells in table.rows:
        # A row's passage ends at its last non-empty cell, even if separators follow.
        last_cell = max((cell for cell in cells if cell[0] < cell[1]), default=None)
        row = (_render_span(text, *cell, layers, is_last_cell=cell == last_cell) for cell in cells)
        rows.append("<tr><td>" + "<td>".join(row))
    return f"<div class=grid><table>{''.join(rows)}</table></div>"


def _render_span(
    text: str, start: int, end: int, layers: Sequence[list[_Highlight]], is_last_cell: bool = False
) -> str:
    """Render text[start:end], nesting each layer in the previous one and splitting overlaps."""
    for depth, highlights in enumerate(layers):
        first_index = bisect_right(highlights, start, key=_get_end)
        if first_index < len(highlights) and highlights[first_index].start < end:
            inner_layers = layers[depth + 1 :]
            break
    else:
        return escape(text[start:end], False)
    html = ""
    for index in range(first_index, bisect_left(highlights, end, key=_get_start)):
        highlight_start, highlight_end, tag, attributes, final_attributes = highlights[index]
        if is_last_cell or highlight_end <= end:
            attributes += final_attributes
        highlight_start, highlight_end = max(start, highlight_start), min(end, highlight_end)
        if highlight_start >= highlight_end:
            continue
        if start < highlight_start:
            html += _render_span(text, start, highlight_start, inner_layers)
        inner_html = _render_span(text, highlight_start, highlight_end, inner_layers)
        html += f"<{tag}{attributes}>{inner_html}</{tag}>"
        start = highlight_end
    return html + _render_span(text, start, end, inner_layers) if start < end else html
