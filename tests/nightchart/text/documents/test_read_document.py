"""Test text extraction from documents. LibreOffice generated `saved/` from synthetic text."""

import os
import random
import signal
import subprocess
import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import psutil
import pypdfium2 as pdfium
import pytest
from PIL import Image

from nightchart.errors import NightchartError
from nightchart.text.documents import (
    UNREADABLE_REASONS,
    Unreadable,
    read_document,
    subprocess_client,
)
from tests.support.document_writers import DOCUMENT_WRITERS, build_docx, build_pdf, build_zip
from tests.support.manual import read_page
from web.review.translations import load_translations

TEST_DIRECTORY = Path(__file__).parent
ENGLISH_SENTENCE, KOREAN_SENTENCE = "Restless in class.", "수업 중 산만하다."
YES_NO_TABLE = "Hyperactivity\tNo\nInattention\tYes"
EXPECTED_TEXT_BY_CASE = {
    "html-cda-words-fused": "- Findings\nNo tics\nRestless in class",
    "html-span-splits-word": "과잉행동은 관찰되지 않았다. He is inattentive.",
    "html-table-cells-interleaved": "At home he shows no aggression at all.\t"
    "Restless and loud in every lesson.",
    "html-yes-no-table": YES_NO_TABLE,
    "rtf-byte-order-mark": ENGLISH_SENTENCE,
    "rtf-default-charset-garbled": "Seen in a één-op-één setting.",
    "rtf-default-font-korean": KOREAN_SENTENCE,
    "rtf-emr-default-font": "Temp 37° today. He is restless.",
    "rtf-font-without-charset": KOREAN_SENTENCE,
    "rtf-hidden-text": "Attention: marked inattention.",
    "rtf-korean-ascii-trail-byte": "말끝마다 똠방각하를 외친다.",
    "rtf-libreoffice-bullet": f"- {ENGLISH_SENTENCE}",
    "rtf-mac-korean": KOREAN_SENTENCE,
    "rtf-no-codepage-apostrophe": "He doesn’t wait his turn.",
    "rtf-styled-run-lost": "The boy is restless and impulsive in class.",
    "rtf-symbol-bullet": f"- {ENGLISH_SENTENCE}",
    "rtf-text-box": f"Summary.\n{ENGLISH_SENTENCE}",
    "rtf-tracked-deletion": "He is clearly hyperactive.",
    "rtf-unknown-codepage": "A naïve, restless boy.",
    "rtf-yes-no-table": YES_NO_TABLE,
}
EXPECTED_REPORT_TEXT = """심리평가 보고서
과잉행동은 관찰되지 않았다. 수업 중에는 자리에 앉아 있었으나 과제를 끝까지 마치지 못하였고 \
준비물을 자주 잃어버렸으며 담임 교사의 지시를 여러 차례 되묻는 모습이 관찰되었다고 어머니가 \
보고하였다.
He doesn’t wait his turn at the café (37°, IQ < 70). He is clearly hyperactive. His teacher \
reports that over the whole of the last school year there has been no aggression towards other \
children.
Attention: marked inattention.
- Restless in class
- 산만하다
1. Parent training
2. Review in a year
Hyperactivity\t\tNo
At home he shows no aggression at all.\tLoud in lessons.\tYes
"""


def extract_text(body, body_format="text", encoding="utf-8"):
    return read_document(body.encode() if isinstance(body, str) else body, body_format, encoding)


def read_saved_file(name):
    return (TEST_DIRECTORY / "saved" / name).read_bytes()


def build_rtf(content):
    return r"{\rtf1\ansi\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset129 G;}}" + content + "}"


def merge_pdfs(*files, copies=1):
    document, file = pdfium.PdfDocument.new(), BytesIO()
    for source_pdf in files:
        document.import_pages(pdfium.PdfDocument(source_pdf), [0] * copies)
    document.save(file)
    return file.getvalue()


TWO_LINE_CONTENT_STREAM = "BT/F 12 Tf 50 400 Td(He is not loud.)Tj 0 -14 Td(Tics are seen.)Tj ET"


def build_image(image_format):
    file = BytesIO()
    Image.new("L", (600, 800), 200).save(file, image_format)
    return file.getvalue()


def build_hwpx(content, **extra_parts):
    section = f"<sec>{content}</sec>"
    return build_zip(
        {"Contents/header.xml": "<head/>", "Contents/section0.xml": section} | extra_parts
    )


def build_docx_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def build_docx_field(data="", end=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
        f'<w:r><w:instrText>X</w:instrText></w:r><w:r>{end}<w:fldChar w:fldCharType="end"/></w:r>'
    )


def build_docx_row(*cells, properties=""):
    content = "".join(f"<w:tc><w:p>{build_docx_run(cell)}</w:p></w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def build_locked_hwp(flag):
    body = bytearray(DOCUMENT_WRITERS["hwp"](KOREAN_SENTENCE))
    body[body.index(b"HWP Document File") + 36] |= flag
    return bytes(body)


@pytest.mark.parametrize(
    "path", sorted((TEST_DIRECTORY / "cases").iterdir()), ids=lambda path: path.stem
)
def test_each_case_file_yields_the_expected_text(path):
    assert (
        extract_text(path.read_bytes())
        == extract_text(path.read_bytes(), "html")
        == EXPECTED_TEXT_BY_CASE[path.stem]
    )


@pytest.mark.parametrize("suffix", ["rtf", "docx", "pdf", "html"])
def test_libreoffice_files_yield_the_expected_text(suffix):
    # LibreOffice's HTML export does not mark tracked deletions.
    expected = (
        EXPECTED_REPORT_TEXT.replace("is clearly", "is not clearly")
        if suffix == "html"
        else EXPECTED_REPORT_TEXT
    )
    text = extract_text(read_saved_file(f"report.{suffix}"))
    assert text[: len(expected)] == expected
    assert all(phrase in text for phrase in ("In a box.", "Summary.", "The end.", "A footnote."))
    assert "comment" not in text


def test_pdf_font_change_adds_no_spaces():
    assert (
        extract_text(read_saved_file("mixed.pdf"))
        == "만 7세 남아로, ADHD가 의심되어 ‘산만 하다’는 말을 들었다."
    )


@pytest.mark.parametrize(
    ("name", "start", "remainder"),
    [
        ("columns", "Dr. Kim", " found a Full Scale IQ of 85, which does not suggest intellectual "
         "disability."),
        ("pages", "K-WISC-V", "로 측정한 전체 지능은 85로 평균 하 수준에 해당하며 지적장애를 "
         "시사하는 소견은 없었다."),
    ],
    ids=["columns", "pages"],
)  # fmt: skip
def test_sentence_continues_across_columns_and_pages(name, start, remainder):
    text = extract_text(read_saved_file(f"{name}.pdf"))
    assert text.count(start + remainder) == text.count(start) > 30
    assert text.count("ADHD Clinic") == 1


@pytest.mark.parametrize("suffix", DOCUMENT_WRITERS)
def test_any_text_round_trips(suffix):
    words = ["산만", "똠", "no", "<b>", "a<b", "&amp;", "{", "}", "\\par", "é’", "😀", "*", "|"]
    choose_words = random.Random(1).choices
    text = "\n".join("x " + " ".join(choose_words(words, k=9)) for _ in range(40))
    assert extract_text(DOCUMENT_WRITERS[suffix](text)) == text


READABLE_CASES = [
    ("<p>He is <del>not </del><ins>very</ins> <s>calm</s>loud</p>", "He is very loud"),
    ("<style>.g {display: none}</style><p>a <i class=g>b</i><i hidden>c</i> d</p>", "a d"),
    ("<html><body><p>a</p></body></html>b<p>c", "a\nb\nc"),
    ("<html><head><title>T</title></head><p>a</p></html>" * 2, "a\na"),
    ("<p>" + "<font size=2>a " * 3000 + "</p><p>b", "a " * 2999 + "a\nb"),
    (f'<p>a<img src="data:image/png;base64,{"A" * 11_000_000}"></p><p>b</p>', "a\nb"),
    ("<p>IQ<average and <Summary> x<b and y</p><p>z</p>", "IQ<average and <Summary> x<b and y\nz"),
    ('<section><title>A</title><title/>b<content revised="delete">c</content></section>', "A\nb"),
    ("<pre>a\nb</pre><ol start=3><li>c<li>d</ol>", "a\nb\n3. c\n4. d"),
    ("<table><tr><td rowspan=2>a<td>b<td><tr><td>c<td>d</table>", "a\tb\t\n\tc\td"),
    ("<table><tr><td>a<p>b<table><tr><td>c<td>d</table></table>", "a\nb\nc\td"),
    (
        "<table>" + f"<tr><td>{'a' * 9000}<td>b" + "<tr><td>c<td>d" * 130 + "</table>",
        "a" * 9000 + "\tb" + "\nc\td" * 130,
    ),
    ("<p><input type=checkbox checked>a<input type=checkbox>b</p>", "☑ a ☐ b"),
    (build_rtf("a} b\\par c"), "a b\nc"),
    (build_rtf("a") + "\r\n" + build_rtf("\\f1\\'bc\\'f6") + "\0", "a\n수"),
    (build_rtf("\\f1\\'bc\r\n\\'f6"), "수"),
    (build_rtf("a \\v no\\u54620? \\v0 b {\\strike c }{\\deleted\\tab d}e"), "a b e"),
    (build_rtf("산만 😀"), "산만 😀"),
    (build_rtf("산만").encode("utf-16"), "산만"),
    ("{\\rtf1\\ansi \\'bb\\'ea\\'b8\\'b8}", "산만"),
    (build_rtf("a{\\pict\\pngblip " + "ab" * 5_500_000 + "}b"), "ab"),
    (build_rtf("a{\\pict\\bin3 }{\xff}b").encode("latin-1"), "ab"),
    (
        build_rtf('{\\field{\\*\\fldinst{HYPERLINK "x"}}{\\fldrslt{a}}} ' * 3000),
        " ".join("a" * 3000),
    ),
    (build_rtf("\\trowd\\cellx1\\cellx2\\intbl a\\cell b\\cell"), "a\tb"),
    (build_rtf("a{\\*\\do\\dptxbx{\\dptxbxtext b\\par}}c"), "a\nb\nc"),
    (
        build_rtf("a{\\shp{\\*\\shpinst{\\shptxt b\\par}}{\\shprslt{\\*\\do{\\dptxbxtext b}}}}"),
        "a\nb",
    ),
    (build_rtf("a{\\upr{?}{\\*\\ud{\\u54620?}}}"), "a한"),
    (
        build_rtf(
            "{\\field{\\*\\fldinst FORMCHECKBOX{\\*\\formfield\\fftype1\\ffres1}}{\\fldrslt}} a"
        ),
        "☑ a",
    ),
    (
        build_docx(
            "<w:p><w:moveFrom><w:r><w:t>a</w:t></w:r></w:moveFrom><w:sdt><w:sdtContent><w:r>"
            "<w:t>b</w:t></w:r></w:sdtContent></w:sdt></w:p>"
        ),
        "b",
    ),
    (
        build_docx(
            '<w:p><w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/>'
            "</w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX"
            '</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
            "<w:r><w:t>a</w:t></w:r></w:p>"
        ),
        "☑a",
    ),
    (
        build_hwpx(
            "<p><run><t>a <deleteBegin/>b</t></run></p><p><run><t>c<deleteEnd/>d</t></run></p>"
        ),
        "a\nd",
    ),
    (
        build_hwpx(
            "<tbl><tr><tc><p><t>a</t></p><p><t>b</t></p></tc><tc/><tc><t>c</t></tc></tr></tbl>"
        ),
        "a b\t\tc",
    ),
    ("<style>.t.on {display: block} .t {display: none}</style><p class='t on'>a<p class=t>b", "a"),
    ("<p>a<a class=msocomanchor>[K1]</a></p><div style='mso-element:comment'>b</div>", "a"),
    ("<p style='text-line-through:none'>a</p><script>x = '<!--'</script><p>b", "a\nb"),
    ("<body style='white-space: pre-wrap'>a\nb<br>c</body>", "a\nb\nc"),
    ("<p><span style='font-family:Wingdings'>þ</span>a</p>", "☑ a"),
    *[
        (
            merge_pdfs(
                build_pdf(f"{transform} cm {TWO_LINE_CONTENT_STREAM}", f"/Rotate {degrees}")
            ),
            "He is not loud.\nTics are seen.",
        )
        for transform, degrees in [
            ("0 1 -1 0 600 0", 90),
            ("0 -1 1 0 0 800", 0),
            ("1 0 0 1 0 0", 90),
        ]
    ],
    ("<table><tr><td>A<td><p>b<p>no c<p>d</table>", "A\nb\nno c\nd"),
    (
        r"{\rtf1\ansi\ansicpg949{\fonttbl{\f0\fcharset129 G;}{\f1\fcharset2 Wingdings;}}"
        r"{\f1\'fe} a {\f1\'a8} b {\f1\u-3842\'fe} c}",
        "☑ a ☐ b ☑ c",
    ),
    (build_rtf(r'{\field{\*\fldinst SYMBOL 168 \\f "Wingdings"}{\fldrslt}} a'), "☐ a"),
    (
        build_rtf(
            r"a {\field{\*\fldinst FORMDROPDOWN{\*\formfield"
            r"{\fftype2\ffres1{\*\ffl Yes}{\*\ffl No}}}}"
            r"{\fldrslt}}"
        ),
        "a No",
    ),
    (
        build_docx(
            '<w:p><w:r><w:sym w:font="Wingdings" w:char="F0A8"/><w:t>a</w:t><w:noBreakHyphen/>'
            "</w:r>" + build_docx_run("þ", '<w:rFonts w:ascii="Wingdings"/>') + "</w:p>"
        ),
        "☐a-☑",
    ),
    (
        build_docx(
            f"<w:p>{build_docx_run('a')}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
            "<w:sdtContent>"
            f"{build_docx_run('Type here')}</w:sdtContent></w:sdt></w:p>"
        ),
        "a",
    ),
    (
        build_docx(
            f"<w:tbl><w:sdt><w:sdtContent>{build_docx_row('a', 'b')}</w:sdtContent></w:sdt>"
            f"{build_docx_row('c', 'd', properties='<w:del/>')}</w:tbl>"
        ),
        "a\tb",
    ),
    (
        build_docx(
            "<w:p>"
            + build_docx_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Yes"/>'
                '<w:listEntry w:val="No"/></w:ddList>'
            )
            + "</w:p>"
        ),
        "No",
    ),
    (
        build_docx(
            f"<w:p>{build_docx_field(end='<w:rPr><w:vanish/></w:rPr>')}{build_docx_run('a')}</w:p>"
        ),
        "a",
    ),
    (
        build_docx(
            f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{build_docx_run('no ')}</w:p>"
            f"<w:p>{build_docx_run('tics')}</w:p>"
        ),
        "no tics",
    ),
]


@pytest.mark.parametrize(("body", "text"), READABLE_CASES, ids=range(len(READABLE_CASES)))
def test_readable_document_yields_its_full_text(body, text):
    assert extract_text(body, encoding="utf-16" if body[:2] == b"\xff\xfe" else "utf-8") == text


@pytest.mark.parametrize("body_format", ["text", "html", "rtf", "pdf"])
def test_plain_text_is_unchanged(body_format):
    text = "<Summary>\r\n  IQ <70,  a<b and c>d\n\n<검사 결과> R&D {x}"
    assert extract_text(text, body_format) == text


def test_text_with_a_little_markup_keeps_its_lines():
    assert (
        extract_text("IQ &lt; 70\nis <b>low</b>, a<c\nend", "html") == "IQ < 70\nis low, a<c\nend"
    )


UNREADABLE_CASES = [
    ("bad_encoding", lambda: b"\xff\xfe\xfd"),
    ("bad_encoding", lambda: build_rtf("\\f1\\'bc\\'20 a")),
    (
        "bad_encoding",
        lambda: build_rtf("\\f0 산만하다").replace("ansi", "ansicpg1252").encode("cp949"),
    ),
    ("scanned", lambda: "<html><body><img src=page.png></body></html>"),
    ("damaged", lambda: "<html><body><p>a</p><p>there is no"),
    ("unsupported_format", lambda: "<p>a</p><iframe src=report.html></iframe>"),
    ("unsupported_format", lambda: b64encode(read_saved_file("report.pdf"))),
    (
        "unsupported_format",
        lambda: merge_pdfs(build_pdf(TWO_LINE_CONTENT_STREAM, "/Annots[<</Subtype/Widget/V(a)>>]")),
    ),
    ("scanned", lambda: build_image("PDF")),
    ("scanned", lambda: build_image("TIFF")),
    ("scanned", lambda: merge_pdfs(read_saved_file("report.pdf"), build_image("PDF"))),
    ("locked", lambda: read_saved_file("locked.pdf")),
    ("locked", lambda: build_locked_hwp(2)),
    ("locked", lambda: build_locked_hwp(4)),
    ("locked", lambda: build_hwpx("", **{"META-INF/manifest.xml": "<encryption-data/>"})),
    ("damaged", lambda: build_rtf("a\\u99999999?")),
    ("damaged", lambda: read_saved_file("report.rtf")[:-900]),
    ("damaged", lambda: read_saved_file("report.pdf")[:-900]),
    (
        "damaged",
        lambda: (
            read_saved_file("report.pdf")[:300] + bytes(50) + read_saved_file("report.pdf")[350:]
        ),
    ),
    ("damaged", lambda: read_saved_file("report.docx")[:-900]),
    ("damaged", lambda: DOCUMENT_WRITERS["hwp"](KOREAN_SENTENCE)[:3000]),
    ("damaged", lambda: build_docx("<w:p><w:r><w:t>a</w:t></w:r></w:p><w:p>")),
    ("damaged", lambda: "<p>a</p><!-- b"),
    ("damaged", lambda: "<p>a</p><style>b"),
    ("too_large", lambda: build_docx(" " * 130 * 2**20)),
    ("too_large", lambda: merge_pdfs(build_image("PDF"), copies=301)),
    ("too_large", lambda: build_rtf("a" * 2**24)),
    ("too_complex", lambda: build_rtf("{" * 10**6 + "}" * 10**6)),
    ("too_complex", lambda: "<b>" * 10_000 + "a</b>"),
    ("too_complex", lambda: build_docx("<w:sdt>" * 10_000 + "</w:sdt>" * 10_000)),
    ("too_complex", lambda: build_hwpx("<p/>" * 20_000_000)),  # Exceeds the memory limit.
    ("too_complex", lambda: "<div>" * 10**6),  # Exceeds the CPU timeout.
    ("word_97", lambda: read_saved_file("old.doc")),
    ("hwp_3", lambda: b"HWP Document File V3.00 \x1a\x01"),
    ("unsupported_format", lambda: build_zip({"xl/workbook.xml": "<a/>"})),
    ("unsupported_format", lambda: build_docx("<w:altChunk/>")),
]


@pytest.mark.slow
@pytest.mark.parametrize(("reason", "build_body"), UNREADABLE_CASES)
def test_unreadable_document_does_not_affect_the_next(reason, build_body):
    assert extract_text(build_body()) == Unreadable(reason)
    assert extract_text(build_rtf("next")) == "next"


UNSUPPORTED = Unreadable("unsupported_format")
EMPTY_CELL_TABLE = (
    "WISC-V results\nVCI\tVSI\tFRI\tWMI\tPSI\tFSIQ\n95\t\t102\t68\t71\t88\nImpression: ADHD."
)
EXPECTED_RESULT_BY_FILE = {
    "annotations.pdf": UNSUPPORTED,
    "covered.pdf": UNSUPPORTED,
    "declared-euc-kr.html": "주의가 산만하다",
    "embedded-sheet.docx": UNSUPPORTED,
    "empty-click-here.hwp": "검사 결과\nK-WISC-V를 실시하였다.\n진단적 인상",
    "empty-click-here.hwpx": "검사 결과\nK-WISC-V를 실시하였다.\n진단적 인상",
    "leading-bytes.pdf": "On the WISC-V the Full Scale IQ was 68.",
    "overprinted-bold.pdf": "The boy was seen on two mornings and worked steadily on every task.\n"
    "Result: Full Scale IQ 68 on the WISC-V.",
    "ruby.hwpx": "검사 결과 전체 지능은 68로 지적장애 수준이다.",
    "superscript.docx": "On the WISC-V the Full Scale IQ was 68 [1].",
    "superscript.pdf": "On the WISC-V the Full Scale IQ was 68 [1]",
    "tab-table-empty-cell.docx": EMPTY_CELL_TABLE,
    "tab-table-empty-cell.rtf": EMPTY_CELL_TABLE,
    "tab-table-previous-current.docx": "WISC-V results\nIndex\tPrevious\tCurrent\nVCI\t90\t95\n"
    "FSIQ\t68\t\nImpression: ADHD.",
}


@pytest.mark.parametrize(
    ("name", "expected"), EXPECTED_RESULT_BY_FILE.items(), ids=list(EXPECTED_RESULT_BY_FILE)
)
def test_regression_file_yields_the_expected_result(name, expected):
    assert extract_text((TEST_DIRECTORY / "regressions" / name).read_bytes()) == expected


@pytest.mark.parametrize(
    ("dirty", "content", "expected"),
    [("0", "IQ 65", "a"), ("1", "IQ 65", "a IQ 65"), ("0", "IQ 98", "a IQ 98")],
)
def test_click_here_field_is_omitted_only_if_unfilled(dirty, content, expected):
    body = build_hwpx(
        f'<p><t>a </t><fieldBegin type="CLICK_HERE" dirty="{dirty}"><stringParam name="Command">'
        "Clickhere:set:9:Direction:wstring:5:IQ 65 HelpState:wstring:0:</stringParam></fieldBegin>"
        f"<t>{content}</t><fieldEnd/></p>"
    )
    assert extract_text(body) == expected


def test_hangul_edit_box_and_combo_box_are_read():
    body = build_hwpx(
        '<p><t>IQ:</t><edit><text>98</text></edit><comboBox selectedValue="n">'
        '<listItem displayText="있음" value="y"/><listItem displayText="없음" value="n"/>'
        "</comboBox></p>"
    )
    assert extract_text(body) == "IQ: 98 없음"


FORMATTING_CASES = [
    ("<p>68<sup>1</sup><sup>,2</sup>, 70<sup>a</sup>, 2<sup>nd</sup></p>", "68 [1,2], 70 [a], 2nd"),
    ("<p>68.<span style='vertical-align:super'>1)</span> a</p>", "68. [1] a"),
    ("<table><tr><td>IQ<td><sup>68</sup></table>", "IQ\t68"),
    (build_rtf(r"68{\super 1}, 70\super 2\nosupersub  3{\super rd}"), "68 [1], 70 [2] 3rd"),
    (
        build_hwpx(
            '<p><run><t>68</t></run><run charPrIDRef="1"><t>1)</t></run></p>',
            **{"Contents/header.xml": '<head><charPr id="1"><supscript/></charPr></head>'},
        ),
        "68 [1]",
    ),
    (build_rtf(r"\tab Old\tab New\par\tab a\par\tab\bullet\tab b"), "\tOld\tNew\na\n- b"),
    (build_rtf("\\f1 a\t\t\\'bc\\'f6\\tab b"), "a\t\t수\tb"),
    (
        "<style>@media screen {.a {display: none}} @media print {.b {display: none}}"
        "@media screen and (max-width: 9px) {.b {display: none}}</style>"
        "<p class=a>a<p class=b>b</p>",
        "b",
    ),
    (b"<html><meta charset=windows-1252><p>doesn\x92t</p>", "doesn’t"),
    ("<html><meta charset=euc-kr><p>산만</p>", "산만"),
    (b"<html><meta charset=iso-8859-1><p>\xec\x82\xb0\xff</p>", Unreadable("bad_encoding")),
    ("Saved as %PDF-1.4 by the clinic.", "Saved as %PDF-1.4 by the clinic."),
    (build_rtf(r"a{\object\objemb{\*\objclass Excel.Sheet.12}{\*\objdata 00}}"), UNSUPPORTED),
    (build_rtf(r"a{\object\objemb{\*\objclass PBrush}{\*\objdata 00}}"), "a"),
    (build_hwpx("<p><t>a</t><ole/></p>", **{"BinData/ole1.ole": "Excel.Sheet.8"}), UNSUPPORTED),
]


@pytest.mark.parametrize(("body", "expected"), FORMATTING_CASES, ids=range(len(FORMATTING_CASES)))
def test_formatting_yields_the_displayed_text(body, expected):
    assert extract_text(body) == expected


TWO_LINES = "He is not loud.\nTics are seen."
COVER_PATH = "75 396 20 14 re f"


@pytest.mark.parametrize(
    ("content", "page_entries", "expected"),
    [
        ("@ BT 3 Tr/F 12 Tf 50 300 Td(IQ 68)Tj ET", "", TWO_LINES),
        ("@ 1 g BT/F 12 Tf 50 300 Td(IQ 68)Tj ET", "", TWO_LINES),
        ("40 290 90 30 re f @ 1 g BT/F 12 Tf 50 300 Td(IQ 68)Tj ET", "", TWO_LINES + "\nIQ 68"),
        ("3 Tr @", "", Unreadable("scanned")),
        (f"@ 1 g {COVER_PATH}", "", UNSUPPORTED),
        (f"0 1 -1 0 600 0 cm @ {COVER_PATH}", "/Rotate 90", UNSUPPORTED),
        (f"0.8 g {COVER_PATH} 0 g @", "", TWO_LINES),
        ("@ 0 0 9 9 re W n 1 g 0 0 600 800 re f", "", TWO_LINES),
        ("0 1 -1 0 600 0 cm @ 0 0 9 9 re W n 1 g 0 0 600 800 re f", "/Rotate 90", TWO_LINES),
        ("@", "/Annots[<</Subtype/StrikeOut/Rect[75 396 95 410]>>]", UNSUPPORTED),
        ("@", "/Annots[<</Subtype/Square/IC[1 1 1]/Rect[75 396 95 410]>>]", UNSUPPORTED),
        ("@", "/Annots[<</Subtype/Highlight/Rect[75 396 95 410]>>]", TWO_LINES),
        ("@", "/Annots[<</Subtype/Widget/AS/Yes/Rect[38 385 48 395]>>]", UNSUPPORTED),
        (
            "@",
            "/Annots[<</Subtype/Widget/AS/Off/Rect[38 385 48 395]>>]",
            "He is not loud.\n☐Tics are seen.",
        ),
    ],
)
def test_pdf_is_read_as_displayed_or_skipped(content, page_entries, expected):
    body = build_pdf(content.replace("@", TWO_LINE_CONTENT_STREAM), page_entries)
    assert extract_text(merge_pdfs(body)) == expected


def test_blocked_extraction_process_times_out_and_is_restarted(monkeypatch):
    extract_text(build_rtf("a"))
    blocked = subprocess_client._process_by_parent_pid[os.getpid()]
    blocked.process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(subprocess_client, "WALL_TIMEOUT_SECONDS", 0.2)
        with pytest.raises((EOFError, OSError)):
            blocked.request_text("rtf", b"a" * 2**22, "utf-8")  # Exceeds the socket's buffer.
    assert extract_text(build_rtf("b")) == "b"


@pytest.mark.parametrize("change", ["del table.merge_edges", "table.cells_to_tables = list"])
def test_incompatible_pdfplumber_is_an_error_that_names_it(change, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(f"from pdfplumber import table\n{change}")
    monkeypatch.syspath_prepend(tmp_path)
    subprocess_client._stop_process()
    try:
        with pytest.raises(NightchartError, match=r"pdfplumber.*version is incompatible"):
            extract_text(read_saved_file("report.pdf"))
    finally:
        subprocess_client._stop_process()


def test_corrupt_bytes_never_raise():
    generator = random.Random(2)
    for suffix in ("rtf", "docx", "pdf", "html"):
        for _ in range(15):
            body = bytearray(read_saved_file(f"report.{suffix}"))
            for _ in range(5):
                body[generator.randrange(len(body))] = generator.randrange(128)
            result = extract_text(bytes(body))
            assert (
                result.reason in UNREADABLE_REASONS
                if isinstance(result, Unreadable)
                else "\0" not in result
            )


def test_killed_extraction_process_is_restarted():
    extract_text(build_rtf("a"))
    psutil.Process(subprocess_client._process_by_parent_pid[os.getpid()].process.pid).kill()
    assert extract_text(build_rtf("b")) == "b"


@pytest.mark.slow
def test_plain_text_imports_no_library_and_forks_use_separate_processes():
    script = r"""
import os, sys
from nightchart.text.documents import read_document
read_document(b"plain", "html", "utf-8")
assert not {"lxml", "anydoc", "selectolax", "pypdfium2", "subprocess"} & set(sys.modules)
read_document(b"<p>a</p>", "text", "utf-8")
child = os.fork()
for n in range(200):
    assert read_document(b"<p>%d %d</p>" % (child, n), "text", "utf-8") == f"{child} {n}"
assert not child or os.waitpid(child, 0)[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_every_reason_is_documented_and_translated():
    manual = read_page("reference/reasons")
    assert all(f"`{reason}`" in manual for reason in UNREADABLE_REASONS)
    assert set(UNREADABLE_REASONS) <= set(load_translations("en")["reasons"])
