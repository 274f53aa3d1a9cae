"""Extract the text to score from a stored body. Document libraries are imported lazily."""

from typing import Literal

from nightchart.text.documents.errors import MAX_DOCUMENT_MEGABYTES, UNREADABLE_REASONS, Unreadable
from nightchart.text.documents.signatures import (
    REASON_BY_UNSUPPORTED_SIGNATURE,
    decode_declared_html,
    detect_signature,
    has_markup,
    is_html,
    is_rtf,
)

__all__ = ["UNREADABLE_REASONS", "Format", "Unreadable", "read_document"]

Format = Literal["text", "html", "rtf", "pdf", "docx", "hwp", "hwpx"]
"""The body format that a source declares. A body's own signature takes precedence."""


def read_document(body: bytes, body_format: Format, encoding: str) -> str | Unreadable:
    """Return the text of `body`, to which offsets refer, or `Unreadable` if it is invalid."""
    if signature := detect_signature(body):
        return (
            Unreadable(REASON_BY_UNSUPPORTED_SIGNATURE[signature])
            if signature in REASON_BY_UNSUPPORTED_SIGNATURE
            else _extract_text(signature, body, encoding)
        )
    try:
        text = body.decode(encoding).replace("\0", " ")  # Postgres cannot store a NUL.
        if is_rtf(text):  # UTF-16 RTF, whose bytes do not match the signature.
            return _extract_text("rtf", text.encode())
        if is_html(text) or (body_format == "html" and has_markup(text)):
            return _extract_text("html", text.encode())
    except UnicodeError, LookupError:
        if markup := decode_declared_html(body):
            return _extract_text("html", markup.replace("\0", " ").encode())
        is_text = body_format in ("text", "html", "rtf")
        return Unreadable("bad_encoding" if is_text else "unsupported_format")
    return text


def _extract_text(signature: str, body: bytes, encoding: str = "utf-8") -> str | Unreadable:
    # Deferred, so that plain text does not load `subprocess` and `multiprocessing`.
    from nightchart.text.documents.subprocess_client import extract_in_subprocess

    if len(body) > MAX_DOCUMENT_MEGABYTES * 2**20:
        return Unreadable("too_large")
    return extract_in_subprocess(signature, body, encoding)
