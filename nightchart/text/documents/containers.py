"""Open a ZIP or OLE compound file, and dispatch to the DOCX or HWPX reader by its contents."""

from io import BytesIO
from zipfile import ZipFile

from nightchart.text.documents.errors import MAX_UNPACKED_MEGABYTES, DocumentExtractionError
from nightchart.text.documents.hwpx import read_hwpx
from nightchart.text.documents.text_builder import TextBuilder

_ROOT_ENTRY_NAME = "Root Entry".encode("utf-16-le")
_REASON_BY_STREAM = {"EncryptedPackage": "locked", "WordDocument": "word_97"}
_TEXT_LOSS_PREFIXES = ("control-", "table-", "form-")  # Unconverted elements that contain text.
_REASON_BY_HWP_ERROR = {
    "hwp5-password": "locked",
    "hwp5-distribution": "locked",
    "hwp5-drm": "locked",
    "hwp5-limit-exceeded": "too_large",
    "hwp5-not-hwp5": "unsupported_format",
    "hwp5-version-unsupported": "unsupported_format",
}


def read_zip(body: bytes) -> TextBuilder:
    with ZipFile(BytesIO(body)) as archive:
        entries = archive.infolist()
        # zipfile decompresses at most an entry's declared size, so this sum is a true limit.
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise DocumentExtractionError("too_large")
        if any(entry.flag_bits & 1 for entry in entries):
            raise DocumentExtractionError("locked")
        parts = {entry.filename: archive.read(entry) for entry in entries}
    if any(name.startswith("word/document") for name in parts):
        # Deferred, so that only DOCX loads anydoc.
        from nightchart.text.documents.docx import read_docx

        return read_docx(parts)
    if "Contents/header.xml" not in parts:
        raise DocumentExtractionError("unsupported_format")
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise DocumentExtractionError("locked")
    return read_hwpx(parts)


def read_compound_file(body: bytes) -> TextBuilder:
    if "FileHeader".encode("utf-16-le") not in body and b"HWP Document File" not in body:
        reasons = (
            reason for name, reason in _REASON_BY_STREAM.items() if name.encode("utf-16-le") in body
        )
        raise DocumentExtractionError(
            next(reasons, "unsupported_format" if _ROOT_ENTRY_NAME in body else "damaged")
        )

    # Deferred, so that only HWP loads python-hwpx.
    from hwpx.errors import Hwp5Error
    from hwpx.hwp5.package import convert

    try:
        conversion = convert(body)
    except Hwp5Error as error:
        raise DocumentExtractionError(_REASON_BY_HWP_ERROR.get(error.code, "damaged")) from None
    if any(kind.startswith(_TEXT_LOSS_PREFIXES) for kind in conversion.report.unconverted):
        raise DocumentExtractionError("unsupported_format")
    return read_hwpx(conversion.files)
