"""Normalize option codes, labels and headings, so that variants of one compare equal."""

import re
import tomllib
from pathlib import Path

from nightchart.text.normalization import normalize_nfkc

WORD_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))

_NUMBER_PATTERN = re.compile(r"[+-]?\d{1,9}(?:\.\d+)?(?:[eE][+-]?0*\d)?")
# Punctuation next to a digit is retained: it may be a sign, or distinguish "1.1" from "11".
_SEPARATOR_PATTERN = re.compile(r"(?<=[^\W\d_])[\W_]+|(?<=\d)[\W_]++(?!\d)|^[\W_]++(?!\d)")


def parse_number(text: str) -> float | None:
    return float(text) if _NUMBER_PATTERN.fullmatch(text) else None


def normalize_text(text: str) -> str:
    """Return a comparison key for `text` that ignores case, separators and number format.

    `2.0` equals `2`, and `Very often` equals `veryOften`. `2?` and `②` do not equal `2`.
    """
    text = text.casefold().strip()
    if (value := parse_number(text)) is not None:
        return f"{value:.12g}"
    if not any(map(str.isalpha, text)):
        return text
    return _SEPARATOR_PATTERN.sub("", normalize_nfkc(text))


def get_normalized_words(list_name: str) -> frozenset[str]:
    return frozenset(map(normalize_text, WORD_LISTS[list_name]))


BLANK_VALUES = get_normalized_words("blank")
