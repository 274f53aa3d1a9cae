"""A large picture is marked in every format, and is a reason for review if no IQ is found."""

from base64 import b64encode
from io import BytesIO

import pytest
from hwpx import HwpxDocument
from PIL import Image

from nightchart.reports.facts import FactExtractor
from nightchart.reports.model import ReportModel
from nightchart.text.documents import read_document
from nightchart.text.documents.pictures import LARGE_PICTURE_MARKER
from tests.support.document_writers import build_docx, build_pdf
from tests.support.flagged_reports import ADHD_REPORT, LOW_IQ_REPORT

TEXT = "The scores follow."
PDF_TEXT = "BT/F 12 Tf 50 600 Td(" + "He worked steadily on every task. " * 2 + ")Tj ET"


def build_png(width, height):
    file = BytesIO()
    Image.new("1", (width, height)).save(file, "PNG")
    return file.getvalue()


def build_pdf_image(left, bottom, width, height):
    return f" q {width} 0 0 {height} {left} {bottom} cm BI/W 1/H 1/BPC 8/CS/G/F/AHx ID c8> EI Q "


def build_word_file(run):
    return build_docx(f"<w:p><w:r><w:t>{TEXT}</w:t></w:r>{run}</w:p>")


def build_drawing(width, height):
    return (
        f'<w:r><w:drawing><inline xmlns="urn:drawing"><extent cx="{width * 12700}" '
        f'cy="{height * 12700}"/><graphic><blip/></graphic></inline></w:drawing></w:r>'
    )


def build_rtf_picture(width, height):
    return rf"{{\pict\pngblip\picscalex50\picwgoal{width * 40}\pichgoal{height * 20} 00}}"


def build_data_url(width, height):
    return f"data:image/png;base64,{b64encode(build_png(width, height)).decode()}"


def build_hangul_file(width, height, path):
    document = HwpxDocument.new()
    document.add_paragraph(TEXT)
    document.add_picture(build_png(4, 4), "png", width=width * 100, height=height * 100)
    document.save_to_path(path)
    return path.read_bytes()


BUILDERS = {  # Each takes the displayed width and height in points.
    "pdf": lambda width, height: build_pdf(PDF_TEXT + build_pdf_image(50, 300, width, height)),
    "pdf strips": lambda width, height: build_pdf(
        PDF_TEXT + "".join(build_pdf_image(50, 300 + y, width, 10) for y in range(0, height, 10))
    ),
    "docx": lambda width, height: build_word_file(build_drawing(width, height)),
    "docx vml": lambda width, height: build_word_file(
        f'<w:r><w:pict><shape xmlns="urn:vml" style="width:{width}pt;height:{height / 72}in">'
        "<imagedata/></shape></w:pict></w:r>"
    ),
    "rtf": lambda width, height: rf"{{\rtf1 {TEXT}{build_rtf_picture(width, height)}}}".encode(),
    "html": lambda width, height: (
        f"<table><tr><td>{TEXT}<td><img src=a.png width={width / 0.75} "
        f"style='max-width:9px;height:{height}pt'></table>"
    ).encode(),
    "html data": lambda width, height: (
        f"<p>{TEXT}<img src='{build_data_url(width * 4 // 3, height * 4 // 3)}'></p>"
    ).encode(),
}
SIZES = {"table": (420, 160), "logo": (110, 110), "signature": (170, 60), "banner": (480, 80)}


def has_marker(body):
    return read_document(body, "text", "utf-8").endswith(LARGE_PICTURE_MARKER)


@pytest.mark.parametrize("name", [*BUILDERS, "hwpx", "hwp"])
def test_only_a_large_picture_is_marked(name, tmp_path):
    build = BUILDERS.get(name, lambda *size: build_hangul_file(*size, tmp_path / f"a.{name}"))
    assert [kind for kind, size in SIZES.items() if has_marker(build(*size))] == ["table"]


def test_picture_outside_the_displayed_body_is_not_marked():
    picture = build_rtf_picture(420, 160)
    bodies = [
        build_pdf(build_pdf_image(40, 500, 420, 160) + PDF_TEXT),
        build_pdf(build_pdf_image(40, 680, 420, 110) + PDF_TEXT),
        build_word_file(f"<w:del>{build_drawing(420, 160)}</w:del>"),
        rf"{{\rtf1{{\headerf{picture}}}{TEXT}{{\v{picture}}}}}".encode(),
        f"<p>{TEXT}<img hidden width=600 height=300><img src='data:;base64,AAAA'></p>".encode(),
    ]
    assert list(map(has_marker, bodies)) == [False] * len(bodies)


def test_large_picture_needs_review_only_if_no_iq_is_found(report_model):
    texts = [ADHD_REPORT.replace("Full Scale IQ", "room"), LOW_IQ_REPORT]
    marked_texts = [text + LARGE_PICTURE_MARKER for text in texts]
    for scorer in (FactExtractor(), ReportModel(report_model)):
        no_iq, with_iq, marked_no_iq, marked_with_iq = scorer.score(texts + marked_texts)
        assert (no_iq.fsiq, marked_with_iq) == (None, with_iq)
        assert no_iq.reason != "unread_picture"
        assert (marked_no_iq.state, marked_no_iq.reason) == ("needs_review", "unread_picture")
        assert (marked_no_iq.label, marked_no_iq.diagnoses) == (None, no_iq.diagnoses)
