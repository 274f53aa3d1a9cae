"""The resource limits for document extraction, and the reasons why a body is unreadable."""

from dataclasses import dataclass

MAX_DOCUMENT_MEGABYTES = 16
MAX_UNPACKED_MEGABYTES = 128
MAX_PAGES = 300
MAX_NESTING_DEPTH = 5000
CPU_TIMEOUT_SECONDS = 5  # CPU time, not wall time, so that system load causes no skips.
WALL_TIMEOUT_SECONDS = 60  # For a blocked process, which uses no CPU time.
MAX_MEMORY_MEGABYTES = 1024

UNREADABLE_REASONS = {
    "bad_encoding": "The body is not in the configured or declared encoding. Set the correct "
    "`encoding`, or save it as UTF-8.",
    "scanned": "The document, or one of its pages, is an image with no reliable text. "
    "Store the original document or its text.",
    "locked": "The document is password-protected or locked for distribution. Store an unlocked "
    "copy.",
    "damaged": "The document is truncated or corrupt. Save it again.",
    "too_large": f"The document exceeds {MAX_DOCUMENT_MEGABYTES} MB, {MAX_UNPACKED_MEGABYTES} MB "
    f"uncompressed or {MAX_PAGES} pages. Store only the report, with smaller images.",
    "too_complex": f"The document is nested too deeply, or takes over {CPU_TIMEOUT_SECONDS} "
    f"seconds or {MAX_MEMORY_MEGABYTES} MB to read. Save it again, or store its text.",
    "out_of_memory": "This machine had too little memory to read the document. Allow each reading "
    f"process {MAX_MEMORY_MEGABYTES} MB. The next run tries again.",
    "word_97": "The document is a Word 97-2003 file (.doc), which is unsupported. Save it as DOCX.",
    "hwp_3": "The document is a Hangul 97 file (HWP 3), which is unsupported. Save it as HWPX.",
    "unsupported_format": "The body, or a part of it, is not text, HTML, RTF, PDF, DOCX, HWP or "
    "HWPX. Save it in one of these formats.",
    "cannot_open": "The file cannot be opened. Check its permissions, and that it is not locked.",
}
"""The cause and remedy for each reason code."""


@dataclass(frozen=True)
class Unreadable:
    reason: str  # A key of `UNREADABLE_REASONS`.


class DocumentExtractionError(Exception):
    """A reader cannot extract the full text. The argument is a key of `UNREADABLE_REASONS`."""
