"""Read input reports from a table, a single document or a directory of documents."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.files import Row, read_table
from nightchart.files.encodings import check_encoding, detect_encoding
from nightchart.text.documents import Format, Unreadable, read_document
from nightchart.text.documents.errors import MAX_DOCUMENT_MEGABYTES
from nightchart.text.documents.signatures import detect_signature

_FORMAT_BY_SUFFIX: dict[str, Format] = {
    ".txt": "text",
    ".htm": "html",
    ".html": "html",
    ".xhtml": "html",
    ".xml": "html",
    ".rtf": "rtf",
    ".pdf": "pdf",
    ".doc": "docx",
    ".docx": "docx",
    ".hwp": "hwp",
    ".hwpx": "hwpx",
}
_METADATA_COLUMNS = ("label", "authored_at", "department", "age_years")
_IGNORED_NAME_PATTERN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)
# Excel saves its tab-separated tables as .txt.
_TEXT_HEADING_PATTERN = re.compile(
    r'[,;\t|][ "]*text[ "]*[,;\t|:\r\n]|^[ "{]*text[ "]*[,;\t|]', re.I | re.M
)


@dataclass(frozen=True)
class InputReport:
    id: str | None
    patient_id: str | None
    content_hash: str
    text: str | Unreadable
    metadata: Row = field(default_factory=dict)  # The `_METADATA_COLUMNS` that the table has.


def read_reports(
    path: Path, body_format: Format = "text", encoding: str | None = None
) -> Iterator[InputReport]:
    """Return a lazy iterator of the reports at `path`. `body_format` applies to table cells."""
    if encoding:
        check_encoding(encoding)
    if path.is_dir():
        files = sorted(_iter_report_files(path))
        return (_read_report_file(file, file.relative_to(path), encoding) for file in files)
    if _is_document(path):
        return iter([_read_report_file(path, Path(path.name), encoding)])
    rows = read_table(
        path, ["id", "text"], ["patient_id", *_METADATA_COLUMNS], {"report_id": "id"}, encoding
    )
    bodies = ((row["text"] or "").encode() for row in rows)
    return (
        InputReport(
            row["id"],
            row.get("patient_id"),
            _hash_content(body),
            read_document(body, body_format, "utf-8"),
            {name: row[name] for name in _METADATA_COLUMNS if name in row},
        )
        for row, body in zip(rows, bodies, strict=True)
    )


def _iter_report_files(directory: Path) -> Iterator[Path]:
    def raise_read_error(error: OSError) -> None:
        raise NightchartError(
            f"Cannot read {error.filename}: {error.strerror}. Check its permissions."
        )

    # `walk` lists a symlink to a directory as a file, so it is reported as `cannot_open`.
    for parent, subdirectories, names in directory.walk(on_error=raise_read_error):
        subdirectories[:] = [
            name for name in subdirectories if not _IGNORED_NAME_PATTERN.match(name)
        ]
        yield from (parent / name for name in names if not _IGNORED_NAME_PATTERN.match(name))


def _is_document(path: Path) -> bool:
    with suppress(OSError):  # `read_table` then reports the error.
        if path.is_file():  # A pipe can be read only once.
            with path.open("rb") as file:
                prefix = file.read(4096)
            if path.suffix.lower() == ".txt":
                return not _TEXT_HEADING_PATTERN.search(
                    prefix.replace(b"\0", b"").decode("ascii", "ignore")
                )
            has_document_signature = detect_signature(prefix) in ("pdf", "rtf")
            return path.suffix.lower() in _FORMAT_BY_SUFFIX or has_document_signature
    return False


def _read_report_file(file: Path, relative_path: Path, encoding: str | None) -> InputReport:
    report_id = os.fsencode(relative_path.as_posix()).decode(errors="backslashreplace")
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                body = stream.read(MAX_DOCUMENT_MEGABYTES * 2**20 + 1)
            return InputReport(
                report_id,
                None,
                _hash_content(body),
                _extract_text(body, file.suffix.lower(), encoding),
            )
    return InputReport(report_id, None, _hash_content(b""), Unreadable("cannot_open"))


def _extract_text(body: bytes, suffix: str, encoding: str | None) -> str | Unreadable:
    if len(body) > MAX_DOCUMENT_MEGABYTES * 2**20:
        return Unreadable("too_large")
    body_format = _FORMAT_BY_SUFFIX.get(suffix, "text")
    if detect_signature(body):
        return read_document(body, body_format, encoding or "utf-8")
    if suffix and suffix not in _FORMAT_BY_SUFFIX:
        return Unreadable("unsupported_format")
    if body_format in ("text", "html", "rtf"):
        encoding = encoding or detect_encoding(body)
    return read_document(body.removeprefix(b"\xef\xbb\xbf"), body_format, encoding or "utf-8")


def _hash_content(body: bytes) -> str:
    return sha256(body).hexdigest()[:32]
