"""Measure the text extraction time of one document, at a typical size and ten times that size."""

import timeit
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks.data import format_table, read_dataset
from nightchart.text.documents import read_document
from nightchart.text.normalization import collapse_whitespace
from tests.support.document_writers import DOCUMENT_WRITERS

SAMPLE_PDF_PATH = Path(__file__).parents[1] / "tests/nightchart/text/documents/saved/report.pdf"
TYPICAL_LENGTH = 5000
TYPICAL_PAGE_COUNT = (
    10  # This many copies of the sample page contain about TYPICAL_LENGTH characters.
)


def measure(data_directory: Path) -> str:
    prose = " ".join(row["text"] for row in read_dataset(data_directory, "ko_papers")[:10])
    typical_text = collapse_whitespace(prose)[:TYPICAL_LENGTH].replace(". ", ".\n") + "\n"
    bodies = {
        name: (write(typical_text), write(typical_text * 10))
        for name, write in DOCUMENT_WRITERS.items()
    }
    bodies["pdf"] = (_build_pdf(TYPICAL_PAGE_COUNT), _build_pdf(TYPICAL_PAGE_COUNT * 10))
    typical_timings, large_timings = (
        [f"{_time_extraction_ms(pair[index]):.1f}" for pair in bodies.values()] for index in (0, 1)
    )
    rows = [["Usual size", *typical_timings], ["Ten times that", *large_timings]]
    return format_table(["Milliseconds", *map(str.upper, bodies)], rows)


def _time_extraction_ms(body: bytes) -> float:
    assert isinstance(read_document(body, "text", "utf-8"), str)
    return 1000 * min(timeit.repeat(lambda: read_document(body, "text", "utf-8"), number=1))


def _build_pdf(page_count: int) -> bytes:
    document, buffer = pdfium.PdfDocument.new(), BytesIO()
    document.import_pages(pdfium.PdfDocument(SAMPLE_PDF_PATH), [0] * page_count)
    document.save(buffer)
    return buffer.getvalue()
