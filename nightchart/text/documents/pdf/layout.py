"""Reconstruct paragraphs and table rows from the positioned characters of PDF pages."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from nightchart.text.documents.pdf.grids import Box, find_grids
from nightchart.text.documents.pdf.page_regions import find_headers_and_footers, set_margins
from nightchart.text.documents.pdf.pages import (
    PageContent,
    PdfCharacter,
    PdfLine,
    RulingLine,
    has_explicit_spaces,
)
from nightchart.text.documents.text_builder import BULLET_CHARACTER_CLASS, TextBuilder

_Table = list[list[TextBuilder | None]]

_SNAP_TOLERANCE_POINTS = 3  # The maximum gap at which two ruling lines intersect.
_LIST_ITEM_PATTERN = re.compile(
    rf"{BULLET_CHARACTER_CLASS}|[-–*※○□■①-⑳]|\(?\d{{1,2}}[.)](?!\d)|[^\s:]{{1,20}} ?: "
)
_PAGE_NUMBER_PATTERN = re.compile(
    r"(?:- ?|page )?\d{1,3}(?: ?(?:/|of) ?\d{1,3})?(?: ?-)?", re.IGNORECASE
)
_UNSPACED_NUMBER_PATTERN = re.compile(
    r"^(\d{1,2}[.)]|[a-z가-하]\)|[IVX]{1,4}\.(?!\w\.))(?=[^\W\d])"
)
_HANGUL_PAIR_PATTERN = re.compile("[가-힣]{2}")


def reconstruct_text(pages: Sequence[PageContent]) -> TextBuilder:
    """Return the text of `pages`, with headers and footers last so that they split no sentence."""
    blocks_by_page = [_extract_blocks(page) for page in pages]
    lines_by_page = [
        (page, [block for block in blocks if isinstance(block, PdfLine)])
        for page, blocks in zip(pages, blocks_by_page, strict=True)
    ]
    repeated_lines = dict.fromkeys(find_headers_and_footers(lines_by_page))
    set_margins(
        [
            (page, [line for line in page_lines if line not in repeated_lines])
            for page, page_lines in lines_by_page
        ]
    )
    builder = _join_blocks(
        [
            block
            for blocks in blocks_by_page
            for block in blocks
            if not (isinstance(block, PdfLine) and block in repeated_lines)
        ]
    )
    for text in dict.fromkeys(line.text for line in repeated_lines):
        builder.end_line()
        builder.write(text)
    builder.has_large_picture = any(page.has_large_picture for page in pages)
    return builder


def _extract_blocks(page: PageContent) -> list[PdfLine | _Table]:
    grids, strokes = find_grids(page.ruling_lines, _SNAP_TOLERANCE_POINTS)
    characters = _erase_struck_characters(page.characters, strokes)

    grid_index_by_box = {box: grid_index for grid_index, grid in enumerate(grids) for box in grid}
    cells: dict[Box, list[PdfCharacter]] = {box: [] for box in grid_index_by_box}
    reading_order: list[PdfLine | int] = []
    for box, run_characters in _split_by_cell(characters, list(grid_index_by_box)):
        if box is None:
            reading_order += _group_into_lines(run_characters, page.width)
            continue
        cells[box] += run_characters
        if grid_index_by_box[box] not in reading_order:
            reading_order.append(grid_index_by_box[box])
    return [
        _build_table(grids[block], cells) if isinstance(block, int) else block
        for block in reading_order
        if isinstance(block, int) or not _is_page_number(block, characters)
    ]


def _is_page_number(line: PdfLine, page_characters: Sequence[PdfCharacter]) -> bool:
    if len(line.characters) > 20 or not _PAGE_NUMBER_PATTERN.fullmatch(line.text.strip()):
        return False
    return all(
        character.top < line.characters[0].bottom
        for character in page_characters
        if not character.text.isspace()
    )


def _erase_struck_characters(
    characters: list[PdfCharacter], strokes: Sequence[RulingLine]
) -> list[PdfCharacter]:
    """Empty the text of each character that a stroke crosses, as in a printed tracked deletion."""
    if not strokes:
        return characters
    result: list[PdfCharacter] = []
    for (top, bottom), run in groupby(characters, attrgetter("top", "bottom")):
        crossing_strokes = [
            stroke
            for stroke in strokes
            if abs(stroke["top"] - (top + bottom) / 2) < (bottom - top) / 6
        ]
        run_characters = list(run)
        if crossing_strokes:
            run_characters = [_erase_if_struck(item, crossing_strokes) for item in run_characters]
        result += run_characters
    return result


def _erase_if_struck(character: PdfCharacter, strokes: Sequence[RulingLine]) -> PdfCharacter:
    center = (character.left + character.right) / 2
    is_struck = any(stroke["x0"] < center < stroke["x1"] for stroke in strokes)
    return character._replace(text="") if is_struck and not character.text.isspace() else character


def _split_by_cell(
    characters: list[PdfCharacter], boxes: Sequence[Box]
) -> Iterator[tuple[Box | None, list[PdfCharacter]]]:
    """Yield runs of `characters` with their cell or None. A word is in the cell where it starts."""
    boxes = sorted(boxes, key=lambda box: (box[2] - box[0]) * (box[3] - box[1]))
    run_box, run_start = None, 0
    previous_right = previous_top = math.inf
    for index, (text, left, top, right, bottom) in enumerate(characters if boxes else ()):
        if text.isspace():
            continue
        if abs(left - previous_right) > 1 or abs(top - previous_top) > _SNAP_TOLERANCE_POINTS:
            box = _find_cell(boxes, (left + right) / 2, (top + bottom) / 2)
            if box != run_box:
                yield run_box, characters[run_start:index]
                run_box, run_start = box, index
        previous_right, previous_top = right, top
    yield run_box, characters[run_start:]


def _find_cell(boxes: Sequence[Box], x: float, y: float) -> Box | None:
    for box in boxes:
        if box[1] <= y < box[3] and box[0] <= x < box[2]:
            return box
    return None


def _build_table(grid: Sequence[Box], cells: dict[Box, list[PdfCharacter]]) -> _Table:
    column_lefts = sorted({box[0] for box in grid})
    cell_by_origin = {
        box[:2]: _join_blocks(_group_into_lines(cells[box], box[2] - 2 * _SNAP_TOLERANCE_POINTS))
        for box in grid
    }
    row_tops = sorted({box[1] for box in grid})
    return [[cell_by_origin.get((left, top)) for left in column_lefts] for top in row_tops]


def _group_into_lines(characters: list[PdfCharacter], margin: float) -> list[PdfLine]:
    starts = []
    previous_top = previous_bottom = math.inf
    for index, (text, _, top, _, bottom) in enumerate(characters):
        # An upright character with the previous one's extent is on the same line.
        if (
            top != previous_top or bottom != previous_bottom or bottom < top
        ) and not text.isspace():
            overlap = min(bottom, previous_bottom) - max(top, previous_top)
            if overlap < min((bottom - top) / 2, _SNAP_TOLERANCE_POINTS):
                starts.append(index)
            previous_top, previous_bottom = top, bottom
    return [
        PdfLine(_sort_left_to_right(characters[start:end]), margin)
        for start, end in pairwise([*starts, len(characters)])
    ]


def _sort_left_to_right(characters: list[PdfCharacter]) -> list[PdfCharacter]:
    """Sort `characters` by position, since fallback font glyphs may follow the rest of a line."""
    glyphs = [character for character in characters if not character.text.isspace()]
    if all(right_glyph.right > left_glyph.left for left_glyph, right_glyph in pairwise(glyphs)):
        return characters
    glyphs.sort(key=lambda character: character.left)
    min_space_width = max(character.bottom - character.top for character in glyphs) / 4
    sorted_characters = glyphs[:1]
    for left_glyph, right_glyph in pairwise(glyphs):
        if right_glyph.left - left_glyph.right > min_space_width:
            sorted_characters.append(right_glyph._replace(text=" "))
        sorted_characters.append(right_glyph)
    return sorted_characters


def _join_blocks(blocks: Sequence[PdfLine | _Table]) -> TextBuilder:
    # Hangul may wrap inside a word, which is detectable only if the PDF retains trailing spaces.
    line_characters = [block.characters for block in blocks if isinstance(block, PdfLine)]
    keeps_spaces = any(line[-1].text == " " for line in line_characters) and has_explicit_spaces(
        character for line in line_characters for character in line
    )
    builder = TextBuilder()
    previous_line, previous_text = None, ""
    for block in blocks:
        if not isinstance(block, PdfLine):
            for row in block:
                builder.add_row(row)
            previous_line = None
            continue
        text = _UNSPACED_NUMBER_PATTERN.sub(r"\1 ", block.text)
        if (
            not previous_line
            or "\t" in previous_text + text
            or _LIST_ITEM_PATTERN.match(text)
            or not _is_wrapped(previous_line, block)
        ):
            builder.end_line()
        elif not previous_text.endswith("-") and not (
            keeps_spaces and _HANGUL_PAIR_PATTERN.match(previous_text[-1:] + text[:1])
        ):
            builder.write(" ")
        builder.write(text)
        previous_line, previous_text = block, text
    return builder


def _is_wrapped(previous_line: PdfLine, next_line: PdfLine) -> bool:
    """Return whether the first word of `next_line` would not have fit on `previous_line`."""
    last_character = next(
        character
        for character in reversed(previous_line.characters)
        if not character.text.isspace()
    )
    first_character = next_line.characters[0]
    height = last_character.bottom - last_character.top
    if (
        previous_line.characters[-1].text in (".", "!", "?", ":")
        or first_character.top - last_character.bottom > 1.2 * height
    ):
        return False
    word = next(groupby(next_line.characters, lambda character: character.text.isspace()))[1]
    return (
        last_character.right
        + height
        + max(character.right for character in word)
        - first_character.left
        > previous_line.margin
    )
