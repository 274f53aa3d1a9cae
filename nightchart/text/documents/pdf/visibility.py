"""Detect PDF text that is in the content stream but is not displayed."""

import ctypes
from collections.abc import Iterator, Sequence

import pypdfium2 as pdfium
from pypdfium2 import raw

from nightchart.text.documents.errors import DocumentExtractionError

_Bounds = tuple[float, float, float, float]  # Left, bottom, right and top, in page coordinates.

_RENDER_SCALE = 2
_MAX_RENDER_PIXELS = 2500  # On the page's longer side.
_MIN_COVER_POINTS = 3  # A thinner shape is a ruling line.
_WHITE = (255, 255, 255, 255)


def get_transform(page_object: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """Return the matrix from the coordinates of `page_object` to those of its page."""
    matrix = page_object.get_matrix()
    return (
        matrix.multiply(get_transform(page_object.container)) if page_object.container else matrix
    )


def deactivate_invisible_text(objects: Sequence[pdfium.PdfObject]) -> bool:
    """Deactivate unpainted text and white text on no background. Return whether there was any."""
    texts = [item for item in objects if item.type == raw.FPDF_PAGEOBJ_TEXT]
    candidates = [text for text in texts if _is_unpainted(text) or _is_white(text)]
    if not candidates:
        return False
    backgrounds = [
        (item, _get_bounds(item))
        for item in objects
        if item.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING)
        or (item.type == raw.FPDF_PAGEOBJ_PATH and not _is_white(item))
    ]
    invisible_count = 0
    for text in candidates:
        bounds = _get_bounds(text)
        overlapping = [item for item, other in backgrounds if _overlaps(bounds, other)]
        if _is_unpainted(text):  # On an image, it is the transcript of what the image displays.
            overlapping = [item for item in overlapping if item.type == raw.FPDF_PAGEOBJ_IMAGE]
        if not overlapping:
            raw.FPDFPageObj_SetIsActive(text, False)
            invisible_count += 1
    return invisible_count > 0


def check_covered_text(
    page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, objects: Sequence[pdfium.PdfObject]
) -> None:
    """Raise if a later shape or image hides a character.

    The displayed text cannot be recovered: where a correction is typed over the original, PDFium
    discards the characters that they share. Overlap alone is not proof, because of clipping and
    transparency, so the page is rendered with and without the overlapped text.
    """
    texts = list(_iter_overlapped_texts(objects))
    if not texts:
        return
    addresses = {ctypes.addressof(text.raw.contents) for text in texts}
    boxes = [
        text_page.get_charbox(index)
        for index in range(text_page.count_chars())
        if chr(raw.FPDFText_GetUnicode(text_page, index)).isalnum()
        and (handle := raw.FPDFText_GetTextObject(text_page, index))
        and ctypes.addressof(handle.contents) in addresses
    ]
    scale = min(_RENDER_SCALE, _MAX_RENDER_PIXELS / max(page.get_size()))
    bitmap = page.render(scale=scale, grayscale=True, draw_annots=False)
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text, False)
    background = page.render(scale=scale, grayscale=True, draw_annots=False)
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text, True)
    pixels, background_pixels = bytes(bitmap.buffer), bytes(background.buffer)
    converter = bitmap.get_posconv(page)
    for left, bottom, right, top in boxes:
        corners = converter.to_bitmap(left, bottom), converter.to_bitmap(right, top)
        (min_x, max_x), (min_y, max_y) = map(sorted, zip(*corners, strict=True))
        if not (0 <= min_x < max_x <= bitmap.width and 0 <= min_y < max_y <= bitmap.height):
            continue
        rows = (
            slice(offset + min_x * bitmap.n_channels, offset + max_x * bitmap.n_channels)
            for offset in range(min_y * bitmap.stride, max_y * bitmap.stride, bitmap.stride)
        )
        if all(pixels[row] == background_pixels[row] for row in rows):
            raise DocumentExtractionError("unsupported_format")


def _iter_overlapped_texts(objects: Sequence[pdfium.PdfObject]) -> Iterator[pdfium.PdfObject]:
    """Yield each painted text object that a later image or opaque filled path overlaps."""
    covers: list[_Bounds] = []
    for item in reversed(objects):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE or _is_opaque_path(item):
            left, bottom, right, top = _get_bounds(item)
            if min(right - left, top - bottom) > _MIN_COVER_POINTS:
                covers.append((left, bottom, right, top))
        elif covers and item.type == raw.FPDF_PAGEOBJ_TEXT:
            left, bottom, right, top = _get_bounds(item)
            inset = min(right - left, top - bottom) / 3  # Ignore a shape that touches an edge.
            core = (left + inset, bottom + inset, right - inset, top - inset)
            if any(_overlaps(core, cover) for cover in covers) and not (
                _is_unpainted(item) or _is_white(item)
            ):
                yield item


def _is_opaque_path(page_object: pdfium.PdfObject) -> bool:
    return (
        page_object.type == raw.FPDF_PAGEOBJ_PATH
        and _get_draw_mode(page_object)[0]
        and not raw.FPDFPageObj_HasTransparency(page_object)
    )


def _get_draw_mode(path: pdfium.PdfObject) -> tuple[bool, bool]:
    """Return whether `path` is filled, and whether it is stroked."""
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, is_stroked)
    return bool(fill_mode.value), bool(is_stroked.value)


def _is_unpainted(text: pdfium.PdfObject) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text.raw) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _is_white(page_object: pdfium.PdfObject) -> bool:
    """Return whether a text or path object has a white fill and no stroke."""
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFPageObj_GetFillColor(page_object.raw, red, green, blue, alpha)
    if (red.value, green.value, blue.value, alpha.value) != _WHITE:
        return False
    if page_object.type == raw.FPDF_PAGEOBJ_PATH:
        return not _get_draw_mode(page_object)[1]
    return bool(raw.FPDFTextObj_GetTextRenderMode(page_object) == raw.FPDF_TEXTRENDERMODE_FILL)


def _get_bounds(page_object: pdfium.PdfObject) -> _Bounds:
    bounds: _Bounds = page_object.get_bounds()
    if page_object.container:
        bounds = get_transform(page_object.container).on_rect(*bounds)
    return bounds


def _overlaps(first: _Bounds, second: _Bounds) -> bool:
    return (
        first[0] <= second[2]
        and second[0] <= first[2]
        and first[1] <= second[3]
        and second[1] <= first[3]
    )
