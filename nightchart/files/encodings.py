"""Detect and validate the text encoding of an input file."""

import math
import re

from charset_normalizer import from_bytes

from nightchart.errors import NightchartError

# Most byte pairs are valid CP949 and nearly all bytes are valid Windows-1252, so these two are
# ranked by charset_normalizer's `chaos` score, not by order. EUC-KR is the strict subset of CP949.
_STRICT_ENCODINGS = ["utf_8", "utf_16", "euc_kr"]
_PERMISSIVE_ENCODINGS = ["cp949", "cp1252"]
# Corrupt UTF-8 and CP949 also decode as Windows-1252. Match two Korean syllables or a UTF-8 quote.
_MOJIBAKE_PATTERN = re.compile(rb"[\xa1-\xfe]{4}|(?:[\xea-\xed][\x80-\xbf]{2}){2}|\xe2\x80")


def detect_encoding(content: bytes) -> str | None:
    """Return the encoding of `content`, or None if it is corrupt or in an unsupported encoding."""
    # Disable heuristics, so that one garbled report or an HTML charset cannot decide the encoding.
    matches = from_bytes(
        content,
        cp_isolation=_STRICT_ENCODINGS + _PERMISSIVE_ENCODINGS,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    chaos_by_encoding = {
        name: match.chaos for match in matches for name in match.could_be_from_charset
    }
    if strict_encoding := next(
        (name for name in _STRICT_ENCODINGS if name in chaos_by_encoding), None
    ):
        return "cp949" if strict_encoding == "euc_kr" else strict_encoding
    if "cp1252" in chaos_by_encoding and _MOJIBAKE_PATTERN.search(content):
        del chaos_by_encoding["cp1252"]
    return min(
        (name for name in _PERMISSIVE_ENCODINGS if name in chaos_by_encoding),
        key=chaos_by_encoding.__getitem__,
        default=None,
    )


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except LookupError, UnicodeError:
        raise NightchartError(
            f"Unknown encoding {name!r}. Specify one such as utf-8, cp949 or cp1252."
        ) from None
