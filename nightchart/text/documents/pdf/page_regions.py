"""Detect the regions of PDF pages: headers, footers and text columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile

from nightchart.text.documents.pdf.pages import PageContent, PdfLine

_HEADER_FOOTER_HEIGHT_RATIO = 0.13  # Fraction of the page height, at the top and at the bottom.
_MIN_COLUMN_WIDTH_RATIO = 0.2  # Fraction of page width. A narrower region is a table cell.


def find_headers_and_footers(
    pages: Sequence[tuple[PageContent, Sequence[PdfLine]]],
) -> list[PdfLine]:
    """Return lines that repeat at the top or bottom of most `pages`, ignoring page numbers."""
    edge_lines_by_page = [
        {
            line: _build_match_keys(line, page_number)
            for line in lines
            if not _HEADER_FOOTER_HEIGHT_RATIO
            < (line.top - page.top) / page.height
            < 1 - _HEADER_FOOTER_HEIGHT_RATIO
        }
        for page_number, (page, lines) in enumerate(pages, 1)
    ]
    counts = Counter(
        match_key
        for edge_lines in edge_lines_by_page
        for match_key in set().union(*edge_lines.values())
    )
    repeated_keys = {
        match_key for match_key, count in counts.items() if count >= max(2, len(pages) * 2 / 3)
    }
    return [
        line
        for edge_lines in edge_lines_by_page
        for line, match_keys in edge_lines.items()
        if match_keys & repeated_keys
    ]


def _build_match_keys(line: PdfLine, page_number: int) -> set[tuple[int, str]]:
    text = line.text.strip()
    matches = re.finditer(rf"(?<!\d){page_number}(?!\d)", text)
    masked_texts = (f"{text[: match.start()]}#{text[match.end() :]}" for match in matches)
    return {(round(line.top), match_key) for match_key in (text, *masked_texts)}


def set_margins(pages: Sequence[tuple[PageContent, Sequence[PdfLine]]]) -> None:
    """Set each line's `margin` to the right edge of its text column."""
    next_column_left = 0.0
    for page, lines in pages:
        # The last page may have text only in its first column.
        is_one_column = all(line.right < next_column_left for line in lines)
        _set_common_margin(lines, 0 if is_one_column else 0.8 * page.width)
        for column, column_left in _iter_completed_columns(page, lines):
            _set_common_margin(column, 0)
            next_column_left = column_left


def _iter_completed_columns(
    page: PageContent, lines: Sequence[PdfLine]
) -> Iterator[tuple[list[PdfLine], float]]:
    """Yield the lines of each column that another follows, with the next column's left edge.

    A column ends where the next line is above it and to its right.
    """
    start = 0
    for end, (previous_line, next_line) in enumerate(pairwise(lines), 1):
        if next_line.top < previous_line.top and next_line.left > previous_line.right:
            column = _take_column_lines(next_line, reversed(lines[start:end]))
            if (
                len(column) > 3
                and max(line.right - line.left for line in column)
                > _MIN_COLUMN_WIDTH_RATIO * page.width
            ):
                yield column, next_line.left
            start = end


def _take_column_lines(top_line: PdfLine, lines: Iterable[PdfLine]) -> list[PdfLine]:
    return list(takewhile(lambda line: line.right < top_line.left, lines))


def _set_common_margin(lines: Sequence[PdfLine], min_margin: float) -> None:
    margin = max([min_margin, *(line.right for line in lines)])
    for line in lines:
        line.margin = margin
