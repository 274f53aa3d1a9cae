"""Detect a large picture on a PDF page of text."""

from collections.abc import Iterable, Iterator, Sequence

import pypdfium2 as pdfium

from nightchart.text.documents.pdf.visibility import get_transform
from nightchart.text.documents.pictures import is_large_picture

_Bounds = tuple[float, float, float, float]  # Left, bottom, right and top, on the upright page.

_LETTERHEAD_HEIGHT_RATIO = 0.17  # Fraction of the page height, at the top and at the bottom.
_MIN_BACKGROUND_GLYPHS = 50  # A picture under this much text is a background or a watermark.
_MAX_STRIP_GAP_POINTS = 1.5


def has_large_picture(
    page: pdfium.PdfPage,
    objects: Sequence[pdfium.PdfObject],
    rotation: pdfium.PdfMatrix,
    glyph_origins: Iterable[tuple[float, float]],
) -> bool:
    """Return whether `page` has a large picture that is neither a letterhead nor a background."""
    _, page_bottom, _, page_top = rotation.on_rect(*page.get_bbox())
    margin = _LETTERHEAD_HEIGHT_RATIO * (page_top - page_bottom)
    images = [
        get_transform(item).multiply(rotation).on_rect(0, 0, 1, 1)
        for item in objects
        if item.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE
    ]
    origins = list(glyph_origins) if images else []
    return any(
        sum(left < x < right and bottom < y < top for x, y in origins) < _MIN_BACKGROUND_GLYPHS
        for left, bottom, right, top in _merge_strips(images)
        if is_large_picture(right - left, top - bottom)
        and bottom < page_top - margin
        and top > page_bottom + margin
    )


def _merge_strips(images: Sequence[_Bounds]) -> Iterator[_Bounds]:
    """Join vertically adjacent images of one width, into which printer drivers cut a picture."""
    merged = None
    for left, bottom, right, top in sorted(images, key=lambda box: (round(box[0]), box[1])):
        if merged and max(abs(left - merged[0]), abs(right - merged[2]), bottom - merged[3]) < (
            _MAX_STRIP_GAP_POINTS
        ):
            merged = (left, merged[1], right, max(top, merged[3]))
            continue
        if merged:
            yield merged
        merged = (left, bottom, right, top)
    if merged:
        yield merged
