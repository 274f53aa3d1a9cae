"""Parse the free-form values in the optional columns of a training file."""

import re
import tomllib
from datetime import date
from importlib.resources import files

from nightchart.text.normalization import normalize_cell, normalize_nfkc

_COLUMN_CONFIG = tomllib.loads(
    files(__package__).joinpath("columns.toml").read_text(encoding="utf-8")
)

# The labels that a verdict is offered while no model is active.
DEFAULT_LABELS = ("ADHD", "intellectual disability", "both", "other")
OPTIONAL_COLUMNS: list[str] = list(_COLUMN_CONFIG["headings"])
COLUMN_ALIASES: dict[str, str] = {
    alias: name for name, aliases in _COLUMN_CONFIG["headings"].items() for alias in aliases
}
MAX_AGE_YEARS = 130

_SEX_BY_ALIAS = {
    alias: sex for sex, aliases in _COLUMN_CONFIG["sexes"].items() for alias in aliases
}
_YEAR_UNITS, _MONTH_UNITS = (
    "|".join(_COLUMN_CONFIG["age_units"][unit]) for unit in ("years", "months")
)
_AGE_PATTERN = re.compile(
    rf"""[만>≥]?(?:
        (?P<years>\d{{1,3}}(?:\.\d+|,\d)?)\+?
        (?:(?:{_YEAR_UNITS}|[;:]),?(?:(?P<and_months>\d\d?)(?:{_MONTH_UNITS})?)?)?
      | (?P<months>\d{{1,3}})(?:{_MONTH_UNITS})
    )(?:old)?""",
    re.VERBOSE,
)
_DATE_PATTERN = re.compile(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-./년](\d\d?)[-./월](\d\d?))")


def is_missing(cell: str | None) -> bool:
    return normalize_cell(cell) in ("", *_COLUMN_CONFIG["missing"])


def parse_sex(cell: str | None) -> str | None:
    """Return the canonical sex for `cell`, or `cell` unchanged if it is not a listed alias."""
    return _SEX_BY_ALIAS.get(normalize_cell(cell), cell)


def parse_age(cell: str | None) -> float | None:
    """Parse an age in years from a value such as 9, "9y 3m", "9;03", "만 9세" or "48개월"."""
    if not (match := _AGE_PATTERN.fullmatch(normalize_cell(cell))):
        return None
    months = int(match["months"] or match["and_months"] or 0)
    age = float((match["years"] or "0").replace(",", ".")) + months / 12
    return age if age < MAX_AGE_YEARS else None


def parse_date(cell: str | None) -> date | None:
    """Parse a year-first date. Other orders give None, since 03/04/2024 depends on the locale."""
    match = _DATE_PATTERN.match(re.sub(r"(?<=\D) ", "", normalize_nfkc(cell or "").strip()))
    try:
        return match and date(*map(int, filter(None, match.groups())))
    except ValueError:
        return None
