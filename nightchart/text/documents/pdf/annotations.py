"""Inspect a PDF page's annotations and form fields, which are not part of its text."""

import ctypes

import pypdfium2 as pdfium
from pypdfium2 import raw

from nightchart.text.documents.errors import DocumentExtractionError

_EDITING_SUBTYPES = (
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STRIKEOUT,
    raw.FPDF_ANNOT_CARET,
    raw.FPDF_ANNOT_REDACT,
)


def read_unchecked_boxes(page: pdfium.PdfPage) -> list[tuple[float, float, float, float]]:
    """Return the left, bottom, right and top of each unchecked checkbox or radio button.

    Raise if `page` has a filled form field, or an annotation that adds or deletes text.
    """
    boxes = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if _changes_text(annotation):
                raise DocumentExtractionError("unsupported_format")
            box = raw.FS_RECTF()
            if (
                _get_string(annotation, b"AS") == "Off"
                and not _is_hidden(annotation)
                and raw.FPDFAnnot_GetRect(annotation, box)
            ):
                boxes.append((box.left, box.bottom, box.right, box.top))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return boxes


def _changes_text(annotation: raw.FPDF_ANNOTATION) -> bool:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_WIDGET:
        # A signature's value is not a string, so it is empty here.
        state, value = _get_string(annotation, b"AS"), _get_string(annotation, b"V")
        return state != "Off" and bool(state or value)
    if _is_hidden(annotation):
        return False
    if subtype == raw.FPDF_ANNOT_SQUARE:  # An interior color without `CA` (opacity) hides text.
        opacity = ctypes.c_float(1)
        raw.FPDFAnnot_GetNumberValue(annotation, b"CA", opacity)
        return bool(raw.FPDFAnnot_HasKey(annotation, b"IC")) and opacity.value == 1
    return subtype in _EDITING_SUBTYPES


def _is_hidden(annotation: raw.FPDF_ANNOTATION) -> bool:
    return bool(raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN)


def _get_string(annotation: raw.FPDF_ANNOTATION, key: bytes) -> str:
    byte_count = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (byte_count // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, byte_count)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
