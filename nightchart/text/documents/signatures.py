"""Detect a body's format from its leading bytes or characters."""

import re

_SIGNATURE_PATTERN = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?P<rtf>\{\\rtf)|(?P<pdf>%PDF-\d))"
    rb"|(?P<zip>PK\x03\x04)"
    rb"|(?P<compound>\xd0\xcf\x11\xe0)"
    rb"|(?P<hwp3>HWP Document File V)"
    rb"|(?P<picture>\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a)"
    rb"|(?P<compressed>\x1f\x8b|\xfd7zXZ)"
    # A web archive; or a PDF, RTF, zip or compound file in Base64.
    rb"|(?P<wrapped>MIME-Version:|JVBERi0|e1xydGY|UEsDB|0M8R4KGx)"
)
REASON_BY_UNSUPPORTED_SIGNATURE = {
    "hwp3": "hwp_3",
    "picture": "scanned",
    "compressed": "unsupported_format",
    "wrapped": "unsupported_format",
}
"""The reason code for each signature that has no reader."""

# A print spooler may write up to 1,024 bytes before the header.
_OFFSET_PDF_PATTERN = re.compile(rb".{1,1024}?%PDF-\d\.\d\s.{0,200}?\d \d++ obj", re.DOTALL)
_CHARSET_PATTERN = re.compile(
    rb"<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*+=[\s\"']*+([\w-]++)", re.IGNORECASE
)
# As in browsers, each label selects the superset that Windows writes.
_ENCODING_BY_CHARSET = {
    **dict.fromkeys(("euc-kr", "ks_c_5601-1987", "cp949", "ms949", "windows-949"), "cp949"),
    **dict.fromkeys(("windows-1252", "iso-8859-1"), "cp1252"),
}
_RTF_START_PATTERN = re.compile(r"[\s\ufeff]*+\{\\rtf")
# Plain text may also start with a heading in angle brackets, such as <Summary> or <검사 결과>.
_LEADING_TAG_PATTERN = re.compile(r"[\s\ufeff]*+<[a-z!?]", re.IGNORECASE)
_HTML_TAG_PATTERN = re.compile(
    r"</[a-z][a-z0-9:]*+\s*+>|<!doctype html|<(?:html|body|br|p|div|li|td)\s*+/?>"
    r"|<(?:html|body|br|p|div|li|td|font|span|img)\s++[a-z:-]++=",
    re.IGNORECASE,
)
_ENTITY_PATTERN = re.compile(r"&(?:[a-z]{2,8}|#x?[0-9a-f]{1,7});", re.IGNORECASE)


def detect_signature(body: bytes) -> str | None:
    match = _SIGNATURE_PATTERN.match(body)
    if match:
        return match.lastgroup
    return "pdf" if _OFFSET_PDF_PATTERN.match(body) else None


def decode_declared_html(body: bytes) -> str | None:
    """Return `body` decoded in the charset that it declares, or None if it is not such HTML."""
    match = _CHARSET_PATTERN.search(body[:4096])
    encoding = _ENCODING_BY_CHARSET.get(match[1].decode().lower()) if match else None
    # cp1252 accepts nearly any bytes, including corrupt UTF-8 under an outdated declaration.
    if not encoding or (encoding == "cp1252" and not body.decode("utf-8", "ignore").isascii()):
        return None
    try:
        text = body.decode(encoding)
    except UnicodeError:
        return None
    return text if is_html(text) else None


def is_rtf(text: str) -> bool:
    return bool(_RTF_START_PATTERN.match(text))


def is_html(text: str) -> bool:
    """Return whether `text` is unambiguously HTML, regardless of the declared format."""
    return bool(_LEADING_TAG_PATTERN.match(text) and _HTML_TAG_PATTERN.search(text))


def has_markup(text: str) -> bool:
    return bool(_HTML_TAG_PATTERN.search(text) or _ENTITY_PATTERN.search(text))
