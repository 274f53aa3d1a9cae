"""Recognize a picture that is large enough to hold a table of scores. Lengths are in points."""

import re

LARGE_PICTURE_MARKER = "\n\n\ufffc"
"""Ends the text of a document with a large picture. U+FFFC is the object replacement character."""

_POINTS_PER_CENTIMETER = 72 / 2.54
_MIN_SIDE_POINTS = 2.5 * _POINTS_PER_CENTIMETER
_MIN_AREA_POINTS = 30 * _POINTS_PER_CENTIMETER**2
_MAX_ASPECT_RATIO = 5  # A wider picture is a letterhead's banner.

_POINTS_BY_UNIT = {
    "": 0.75,
    "px": 0.75,
    "pt": 1,
    "in": 72,
    "cm": _POINTS_PER_CENTIMETER,
    "mm": _POINTS_PER_CENTIMETER / 10,
    "%": 4.5,  # Of the text width of an A4 page.
}
_LENGTH_PATTERN = re.compile(r"\s*+(\d{1,9}(?:\.\d++)?|\.\d++)\s*+([a-z%]*+)\s*+")
_SIZE_DECLARATION_PATTERN = re.compile(r"(?<![\w-])(width|height)\s*+:([^;!]*+)")


def is_large_picture(width: float, height: float) -> bool:
    return (
        min(width, height) >= _MIN_SIDE_POINTS
        and width * height >= _MIN_AREA_POINTS
        and width <= _MAX_ASPECT_RATIO * height
    )


def parse_css_size(style: str) -> tuple[float, float]:
    """Return the width and height that `style` declares. Either is 0 if it is unknown."""
    lengths = {}
    for name, value in _SIZE_DECLARATION_PATTERN.findall(style.lower()):
        match = _LENGTH_PATTERN.fullmatch(value)
        lengths[name] = float(match[1]) * _POINTS_BY_UNIT.get(match[2], 0) if match else 0
    return lengths.get("width", 0), lengths.get("height", 0)
