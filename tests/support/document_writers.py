"""Write text in each supported document format, with one paragraph per line."""

import html
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile


def write_html(text: str) -> bytes:
    """Return `text` as HTML with a span per two characters, as Hangul word processors export."""

    page = "<html><style>p { color: red }</style><script>let adhd</script>"
    for line in text.splitlines():
        pairs = (html.escape(line[start : start + 2]) for start in range(0, len(line), 2))
        page += f"<p><span>{'</span><span>'.join(pairs)}</span></p>"
    return f"{page}</html>".encode()


def write_rtf(text: str) -> bytes:
    def escape_character(character: str) -> str:
        if character.isascii():
            return {"\n": "\\par ", "\\": "\\\\", "{": "\\{", "}": "\\}"}.get(character, character)
        return "".join(
            f"\\u{unit}?" for unit in memoryview(character.encode("utf-16")[2:]).cast("h")
        )

    return ("{\\rtf1\\ansi\\ansicpg1252 " + "".join(map(escape_character, text)) + "}").encode()


def build_zip(parts: dict[str, str]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def build_docx(body: str) -> bytes:
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return build_zip({"word/document.xml": document})


def write_docx(text: str) -> bytes:
    paragraph = '<w:p><w:r><w:t xml:space="preserve">{}</w:t></w:r></w:p>'
    return build_docx("".join(paragraph.format(html.escape(line)) for line in text.splitlines()))


def build_pdf(content: str, page_entries: str = "") -> bytes:
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page_entries}"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream\nendobj\n"
        "trailer\n<</Root 1 0 R>>\n%%EOF"
    ).encode()


def write_hangul(text: str, suffix: str) -> bytes:
    from hwpx import HwpxDocument

    document = HwpxDocument.new()
    for line in text.splitlines():
        document.add_paragraph(line)
    with TemporaryDirectory() as directory:
        path = Path(directory, f"report.{suffix}")
        document.save_to_path(path)
        return path.read_bytes()


DOCUMENT_WRITERS: dict[str, Callable[[str], bytes]] = {
    "txt": str.encode,
    "html": write_html,
    "rtf": write_rtf,
    "docx": write_docx,
    "hwpx": lambda text: write_hangul(text, "hwpx"),
    "hwp": lambda text: write_hangul(text, "hwp"),
}
