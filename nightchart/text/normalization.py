"""The Unicode, case and whitespace normalizations of short strings: names, labels and headings.

Whole reports go through `folding`, which also keeps each character's original offset. This module
does not import NumPy.
"""

import re
import unicodedata

# Soft hyphens, zero-width, direction and byte-order marks, object placeholders, and emoji parts.
INVISIBLE_PATTERN = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u20e3\ufe00-\ufe0f\ufeff\ufffc"
    "\U000e0000-\U000e007f]"
)
# Unicode normalization insertion-sorts each run of combining marks, which takes quadratic time.
# No language stacks 30 marks, so longer runs are normalized in pieces.
_LONG_RUN_PATTERN = re.compile(r"([^\w\0-\x7f]{30})")
_NOT_ALPHANUMERIC_PATTERN = re.compile(r"[\W_]+")


def normalize_nfc(text: str) -> str:
    """Compose accents and Hangul jamo. Use this for text that is stored or displayed as typed."""
    return unicodedata.normalize("NFC", text)


def normalize_nfkc(text: str) -> str:
    """Compose `text` and replace full-width and other compatibility forms, in linear time."""
    if len(text) < 500 or text.isascii():
        return unicodedata.normalize("NFKC", text)
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _LONG_RUN_PATTERN.split(text))


def normalize_case(text: str) -> str:
    """Return `text` in NFKC and case-folded, with typographic apostrophes made straight."""
    return normalize_nfkc(text).casefold().replace("’", "'")


def normalize_key(text: str) -> str:
    """Return the case-folded letters and digits of `text`: "F90.0" and "f 900" give one key."""
    return _NOT_ALPHANUMERIC_PATTERN.sub("", normalize_case(text))


def normalize_cell(text: str | None) -> str:
    """Return `text` in NFKC and case-folded, without whitespace or invisible characters.

    Punctuation is kept, so "F90.0" and "F900" differ. None gives an empty string.
    """
    visible_text = INVISIBLE_PATTERN.sub("", normalize_nfkc(text or ""))
    return "".join(visible_text.casefold().split())


def collapse_whitespace(text: str) -> str:
    """Replace each run of whitespace with one space, and strip both ends."""
    return " ".join(text.split())
