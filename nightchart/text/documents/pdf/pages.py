"""Extract one PDF page's content with PDFium. The y axis points down, as in pdfplumber."""

import ctypes
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, repeat
from statistics import mode
from typing import Any, NamedTuple, cast

import pypdfium2 as pdfium
from pypdfium2 import raw

from nightchart.text.documents.errors import DocumentExtractionError
from nightchart.text.documents.pdf.annotations import read_unchecked_boxes
from nightchart.text.documents.pdf.images import has_large_picture
from nightchart.text.documents.pdf.visibility import (
    check_covered_text,
    deactivate_invisible_text,
    get_transform,
)
from nightchart.text.documents.text_builder import SUPERSCRIPT_END, SUPERSCRIPT_START

RulingLine = dict[str, Any]
"""A horizontal or vertical line, in pdfplumber's edge format."""

_GENERATED_SPACE = "\x1f"  # Marks a space that PDFium inferred from a gap. `isspace` is true.
_MAX_RULING_WIDTH_POINTS = 3
_MAX_STAMP_CHARACTERS = 200  # The text that a fax header or a print stamp adds to a scan.
_MAX_PATH_SEGMENTS = 1000  # On a page without text, more segments indicate outlined glyphs.
_BOX_STRUCT = struct.Struct("4f")  # The fields of FS_RECTF: left, top, right and bottom.


def _bind_unchecked(function: Any) -> Callable[..., int]:
    """Bind a PDFium function without argument conversion, which is half the cost of a short call.

    Callers must pass only ints and ctypes pointers.
    """
    unchecked_function: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(ctypes.c_int))
    unchecked_function.argtypes = None
    return cast(Callable[..., int], unchecked_function)


# These are called for every character.
_get_unicode = _bind_unchecked(raw.FPDFText_GetUnicode)
_get_loose_char_box = _bind_unchecked(raw.FPDFText_GetLooseCharBox)
_has_unicode_map_error = _bind_unchecked(raw.FPDFText_HasUnicodeMapError)
_is_generated = _bind_unchecked(raw.FPDFText_IsGenerated)


class PdfCharacter(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(eq=False)
class PdfLine:
    """One printed line. A struck-out character retains its box, with empty `text`."""

    characters: list[PdfCharacter]
    margin: float

    @cached_property
    def text(self) -> str:
        fragments: list[str] = []
        previous_right = None
        base_height = base_bottom = 0.0  # Of the last character that is not a superscript.
        for text, left, top, right, bottom in self.characters:
            if not text.isspace():
                if previous_right is not None and left - previous_right > 2 * (bottom - top):
                    fragments.append("\t")
                previous_right = right
                if bottom - top < 0.85 * base_height and base_bottom - bottom > 0.2 * base_height:
                    fragments.append(SUPERSCRIPT_START + text + SUPERSCRIPT_END)
                    continue
                base_height, base_bottom = bottom - top, bottom
            fragments.append(text)
        return "".join(fragments)

    @property
    def top(self) -> float:
        return self.characters[0].top

    @property
    def left(self) -> float:
        return self.characters[0].left

    @cached_property
    def right(self) -> float:
        return next(
            character.right
            for character in reversed(self.characters)
            if not character.text.isspace()
        )


@dataclass(frozen=True)
class PageContent:
    top: float
    width: float
    height: float
    characters: list[PdfCharacter]  # In content stream order.
    ruling_lines: list[RulingLine]
    has_large_picture: bool


def read_page(page: pdfium.PdfPage) -> PageContent:
    unchecked_boxes = read_unchecked_boxes(page)
    text_page, rotation = _rotate_upright(page)
    character_rotation = rotation if page.get_rotation() else None
    characters = _read_characters(text_page, character_rotation)
    glyph_count = _count_glyphs(characters)
    objects = list(page.get_objects())
    paths = [page_object for page_object in objects if page_object.type == raw.FPDF_PAGEOBJ_PATH]
    if _is_scan(page, objects, glyph_count):
        raise DocumentExtractionError("scanned")
    if deactivate_invisible_text(objects):
        text_page = page.get_textpage()
        characters = _read_characters(text_page, character_rotation)
        if _count_glyphs(characters) < glyph_count / 2:  # A text layer over outlined glyphs.
            raise DocumentExtractionError("scanned")
    check_covered_text(page, text_page, objects)
    characters = _remove_script_gaps(_remove_overprints(characters))
    for box in unchecked_boxes:
        left, bottom, right, top = rotation.on_rect(*box)
        _insert_checkbox(characters, PdfCharacter("☐", left, -top, right, -bottom))
    ruling_lines = [
        ruling_line for path in paths for ruling_line in _iter_ruling_lines(path, rotation)
    ]
    glyph_origins = (
        (character.left, -character.bottom)
        for character in characters
        if not character.text.isspace()
    )
    return PageContent(
        -rotation.on_rect(*page.get_bbox())[3],
        page.get_width(),
        page.get_height(),
        characters,
        ruling_lines,
        has_large_picture(page, objects, rotation, glyph_origins),
    )


def _remove_overprints(characters: list[PdfCharacter]) -> list[PdfCharacter]:
    """Remove characters that are printed again at almost the same position to simulate bold."""
    retained: list[PdfCharacter] = []
    lefts_by_row: dict[int, dict[str, list[float]]] = {}  # By rounded top, and then by text.
    previous_top = None
    for character in characters:
        text, left, top, right, _ = character
        if text != _GENERATED_SPACE:
            if top != previous_top:
                previous_top, row = top, round(top)
                row_lefts = lefts_by_row.setdefault(row, {})
                nearby_rows = [
                    lefts_by_row[index]
                    for index in (row - 1, row, row + 1)
                    if index in lefts_by_row
                ]
            # The letters of a ligature, such as "ff", share one box.
            if _has_overprint(nearby_rows, text, left, right) and retained[-1] != character:
                if retained[-1].text == _GENERATED_SPACE:
                    retained.pop()
                continue
            row_lefts.setdefault(text, []).append(left)
        retained.append(character)
    return retained


def _has_overprint(
    rows: list[dict[str, list[float]]], text: str, left: float, right: float
) -> bool:
    tolerance = (right - left) / 3
    for row_lefts in rows:  # Not `any`: a generator for each character costs several times more.
        for other_left in row_lefts.get(text, ()):
            if -tolerance < left - other_left < tolerance:
                return True
    return False


def _insert_checkbox(characters: list[PdfCharacter], checkbox: PdfCharacter) -> None:
    """Insert `checkbox` beside the nearest character on its line, if there is one."""
    indexes = [
        index
        for index, character in enumerate(characters)
        if character.top < (checkbox.top + checkbox.bottom) / 2 < character.bottom
        and not character.text.isspace()
    ]
    if indexes:
        index = min(indexes, key=lambda index: abs(characters[index].left - checkbox.left))
        neighbor = characters[index]
        if neighbor.text not in "☐□":  # The page may print the box itself.
            characters.insert(
                index + (neighbor.left < checkbox.left),
                checkbox._replace(top=neighbor.top, bottom=neighbor.bottom),
            )


def _count_glyphs(characters: Iterable[PdfCharacter]) -> int:
    return len([character for character in characters if not character.text.isspace()])


def _rotate_upright(page: pdfium.PdfPage) -> tuple[pdfium.PdfTextPage, pdfium.PdfMatrix]:
    """Rotate `page` so that most text is horizontal, since printers rotate landscape pages."""
    text_page = page.get_textpage()
    angles = (
        raw.FPDFText_GetCharAngle(text_page, index)
        for index in range(0, text_page.count_chars(), 20)
    )
    degrees = -90 * mode([round(angle * 2 / math.pi) for angle in angles] or [0]) % 360
    if degrees != page.get_rotation():
        page.set_rotation(degrees)
        text_page = page.get_textpage()
    rotation = pdfium.PdfMatrix().rotate(degrees)
    return text_page, rotation.translate(
        -rotation.on_rect(*page.get_bbox())[0] if degrees else 0, 0
    )


def _read_characters(
    text_page: pdfium.PdfTextPage, rotation: pdfium.PdfMatrix | None
) -> list[PdfCharacter]:
    handle, indexes = text_page.raw, range(text_page.count_chars())
    unmapped_count = list(map(_has_unicode_map_error, repeat(handle), indexes)).count(1)
    if unmapped_count > len(indexes) / 50:  # A smaller ratio is normal for symbol font bullets.
        raise DocumentExtractionError("scanned")
    box = raw.FS_RECTF()
    box_pointer = ctypes.byref(box)
    characters = []
    for index, letter in enumerate(map(chr, map(_get_unicode, repeat(handle), indexes))):
        text = letter
        if letter <= " ":
            if letter in "\r\n":
                continue
            if letter == "\x02":  # PDFium's code for a hyphen at the end of a line.
                text = "-"
            elif letter == " " and _is_generated(handle, index) == 1:
                text = _GENERATED_SPACE
        _get_loose_char_box(handle, index, box_pointer)
        if rotation:
            box.left, box.bottom, box.right, box.top = rotation.on_rect(
                box.left, box.bottom, box.right, box.top
            )
        left, top, right, bottom = _BOX_STRUCT.unpack(box)
        characters.append(PdfCharacter(text, left, -top, right, -bottom))
    return characters


def has_explicit_spaces(characters: Iterable[PdfCharacter]) -> bool:
    """Return whether the spaces in `characters` are mostly explicit, not inferred from gaps."""
    texts = [character.text for character in characters]
    return texts.count(" ") > 3 * texts.count(_GENERATED_SPACE)


def _is_hangul(character: PdfCharacter) -> bool:
    return "가" <= character.text <= "힣"


def _remove_script_gaps(characters: list[PdfCharacter]) -> list[PdfCharacter]:
    """Remove spaces inferred from the gap between Hangul and digits or Latin: "5대", not "5 대"."""
    # Word processors make that gap 0.2-0.25 of a syllable's width. A real space is at least 0.25.
    space_ratios, script_gaps = [], []
    for index in [index for index, item in enumerate(characters[1:-1], 1) if item.text.isspace()]:
        before, after = characters[index - 1], characters[index + 1]
        gap = after.left - before.right
        if (is_after_hangul := _is_hangul(before)) != _is_hangul(after):
            syllable = before if is_after_hangul else after
            script_gaps.append((index, gap, syllable.right - syllable.left))
        elif is_after_hangul and after.left > before.right > before.left:
            space_ratios.append(gap / (before.right - before.left))
    if not script_gaps:
        return characters
    has_distinct_spaces = (
        has_explicit_spaces(characters)
        or sum(ratio < 0.3 for ratio in space_ratios) < len(space_ratios) / 10
    )
    removed_indexes = set()
    for index, gap, syllable_width in script_gaps:
        is_inferred = has_distinct_spaces and characters[index].text == _GENERATED_SPACE
        if 0 < gap < (0.3 if is_inferred else 0.23) * syllable_width:
            removed_indexes.add(index)
    return [item for index, item in enumerate(characters) if index not in removed_indexes]


def _is_scan(page: pdfium.PdfPage, objects: list[pdfium.PdfObject], character_count: int) -> bool:
    """Return whether `page` is a scan, with or without an invisible OCR layer.

    A letterhead image does not make a text page a scan.
    """
    image_area = 0.0
    segment_count = visible_count = invisible_count = 0
    for page_object in objects:
        if page_object.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix = get_transform(page_object)
            image_area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif page_object.type == raw.FPDF_PAGEOBJ_PATH:
            segment_count += raw.FPDFPath_CountSegments(page_object)
        elif page_object.type == raw.FPDF_PAGEOBJ_TEXT:
            is_invisible = (
                raw.FPDFTextObj_GetTextRenderMode(page_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            )
            invisible_count += is_invisible
            visible_count += not is_invisible
    image_ratio = image_area / (page.get_width() * page.get_height())
    if not character_count:
        return image_ratio > 0.1 or segment_count > _MAX_PATH_SEGMENTS
    return image_ratio > 0.4 and (
        character_count < _MAX_STAMP_CHARACTERS or invisible_count > visible_count
    )


def _iter_ruling_lines(path: pdfium.PdfObject, rotation: pdfium.PdfMatrix) -> Iterator[RulingLine]:
    matrix = get_transform(path).multiply(rotation)
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, is_stroked)
    shapes: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    # A filled shape is a ruling line only if the whole shape is thin. Otherwise it is shading.
    for points in (
        [endpoints for shape in shapes for endpoints in pairwise(shape)]
        if is_stroked.value
        else shapes
    ):
        xs, ys = zip(*points, strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        if min(width, height) < _MAX_RULING_WIDTH_POINTS < max(width, height):
            yield build_ruling_line(min(xs), -max(ys), max(xs), -min(ys))


def build_ruling_line(left: float, top: float, right: float, bottom: float) -> RulingLine:
    return {
        "orientation": "h" if right - left > bottom - top else "v",
        "x0": left,
        "x1": right,
        "top": top,
        "bottom": bottom,
        "width": right - left,
        "height": bottom - top,
    }
