"""Build SQL that converts a source's date column to an instant.

A value with no offset is local time at the hospital, whatever the source server's time zone is.
"""

from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from psycopg2.sql import SQL, Composable, Literal

from db.connection import Cursor

DATE_TYPES = ("date", "timestamp", "timestamptz")

_YEAR_PATTERN = "(?:19|20)[0-9][0-9]"
_LEAP_YEAR_PATTERN = "(?:(?:19|20)(?:0[48]|[2468][048]|[13579][26])|2000)"
_CLOCK_PATTERN = "(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9])?"
_COMPACT_CLOCK_PATTERN = "(?:[01][0-9]|2[0-3])[0-5][0-9](?:[0-5][0-9])?"
_TIME_PATTERN = f"(?:{_CLOCK_PATTERN}(?:(?<=:..:..)[.][0-9]{{1,9}})?|{_COMPACT_CLOCK_PATTERN})"
_OFFSET_PATTERN = "(?:Z| ?UTC| ?GMT| ?[-+](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)"


def _build_date_pattern(separator: str, zero: str = "0?") -> str:
    """Return a regular expression for exactly the dates that exist, so that no cast can fail."""
    month_and_day = (
        f"(?:{zero}[1-9]|1[0-2]){separator}(?:{zero}[1-9]|1[0-9]|2[0-8])"
        f"|(?:{zero}[13-9]|1[0-2]){separator}(?:29|30)|(?:{zero}[13578]|1[02]){separator}31"
    )
    return (
        f"(?:{_YEAR_PATTERN}{separator}(?:{month_and_day})"
        f"|{_LEAP_YEAR_PATTERN}{separator}{zero}2{separator}29)"
    )


_ISO_DATE_PATTERN = _build_date_pattern("-")


def build_epoch_expression(value: Composable, type_name: str | None, zone: ZoneInfo) -> Composable:
    """Build an expression for `value` in seconds since 1970: -infinity if it is not a date."""
    if type_name in ("date", "timestamp"):
        instant = _build_local_instant(value, zone)
    elif type_name in ("timestamptz", None):
        instant = value + SQL("::timestamptz")
    else:
        instant = _build_text_parser(SQL('(btrim({}::text) COLLATE "C")').format(value), zone)
    return SQL("date_part('epoch', {})").format(instant)


def build_local_date_expression(epoch: Composable, zone: ZoneInfo) -> Composable:
    """Build an expression for the date of `epoch` in `zone` as ISO 8601 text, or NULL."""
    return SQL("to_char(to_timestamp({}) AT TIME ZONE {}, 'YYYY-MM-DD')").format(
        epoch, _build_zone_literal(zone)
    )


def set_time_zone(cursor: Cursor, zone: ZoneInfo) -> None:
    """Return this transaction's timestamps in `zone`, so that each shows the hospital's date."""
    if _has_name(zone):
        cursor.execute("SET LOCAL TIME ZONE %s", [zone.key])


def _build_text_parser(text: Composable, zone: ZoneInfo) -> Composable:
    """Build an expression that parses year-first `text`. No value can fail the statement."""
    # `20260112…` and `2026. 1. 12. …` become `2026-01-12 …` and `2026-1-12 …`.
    normalized = SQL("regexp_replace(regexp_replace({}, {}, {}), {}, {})").format(
        text,
        Literal("^([0-9]{4})([0-9][0-9])([0-9][0-9])"),
        Literal(r"\1-\2-\3 "),
        Literal("^([0-9]{4})[^0-9]{1,5}([0-9][0-9]?)[^0-9]{1,5}([0-9][0-9]?)(?![0-9])[^0-9 ]* *T?"),
        Literal(r"\1-\2-\3 "),
    )
    dashed = SQL("translate({}, '/.', '--')").format(text)
    compact = SQL("overlay({} PLACING ' ' FROM 9 FOR 0)").format(text)
    date_only = SQL("split_part({}, ' ', 1)").format(normalized)
    # Each case is (subject, pattern, instant). The first three avoid regexp_replace, which is slow.
    cases = [
        (
            text,
            f"{_build_date_pattern('[-/.]')}(?:[ T]{_CLOCK_PATTERN})?",
            _build_local_instant(dashed, zone),
        ),
        (
            text,
            f"{_build_date_pattern('', zero='0')}(?:{_COMPACT_CLOCK_PATTERN})?",
            _build_local_instant(compact, zone),
        ),
        (text, f"{_ISO_DATE_PATTERN}[ T]{_TIME_PATTERN}{_OFFSET_PATTERN}", text),
        (normalized, f"{_ISO_DATE_PATTERN} {_TIME_PATTERN}{_OFFSET_PATTERN}", normalized),
        (
            normalized,
            f"{_ISO_DATE_PATTERN} {_TIME_PATTERN}",
            _build_local_instant(normalized, zone),
        ),
        (normalized, f"{_ISO_DATE_PATTERN} .*", _build_local_instant(date_only, zone)),
    ]
    branches = (
        SQL("WHEN {} ~ {} THEN {}::timestamptz").format(subject, Literal(f"^{pattern}$"), instant)
        for subject, pattern, instant in cases
    )
    # All zeros or nines means no date.
    return SQL("CASE {} WHEN btrim({}, '09-/.:T ') <> '' THEN '-infinity' END").format(
        SQL(" ").join(branches), text
    )


def _build_local_instant(value: Composable, zone: ZoneInfo) -> Composable:
    return SQL("({}::timestamp AT TIME ZONE {})").format(value, _build_zone_literal(zone))


def _build_zone_literal(zone: ZoneInfo) -> Composable:
    """Return the name of `zone`, or its current offset if it has none."""
    return Literal(zone.key if _has_name(zone) else datetime.now(zone).utcoffset())


@cache
def _has_name(zone: ZoneInfo) -> bool:
    """Return False for a zone that was read from the machine's /etc/localtime by its contents."""
    return "/" in str(zone.key) or zone.key in available_timezones()
