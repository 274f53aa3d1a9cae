"""Read PDF. PDFium extracts characters and ruling lines, and pdfplumber detects tables."""

import zlib
from io import BytesIO

import pypdfium2 as pdfium
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import LITERALS_FLATE_DECODE, resolve1

from nightchart.text.documents.errors import MAX_PAGES, DocumentExtractionError
from nightchart.text.documents.pdf.layout import reconstruct_text
from nightchart.text.documents.pdf.pages import read_page
from nightchart.text.documents.text_builder import TextBuilder

_ENCRYPTION_ERROR_CODES = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read_pdf(body: bytes) -> TextBuilder:
    body = body[body.index(b"%PDF-") :]
    if b"%%EOF" not in body.rstrip(b"\0 \r\n")[-1024:]:
        raise DocumentExtractionError("damaged")
    try:
        document = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        raise DocumentExtractionError(
            "locked" if error.err_code in _ENCRYPTION_ERROR_CODES else "damaged"
        ) from None
    with document:
        if len(document) > MAX_PAGES:
            raise DocumentExtractionError("too_large")
        _check_content_streams(body)
        return reconstruct_text([read_page(page) for page in document])


def _check_content_streams(body: bytes) -> None:
    """Raise if a content stream is missing or corrupt. PDFium would return partial text."""
    for page in PDFPage.get_pages(BytesIO(body)):
        for stream in map(resolve1, page.contents):
            filters = [name for name, _ in stream.get_filters()]
            if filters and filters[0] in LITERALS_FLATE_DECODE and not stream.decipher:
                zlib.decompressobj().decompress(stream.rawdata or b"")
