"""Date each score: by its own date, or else by the day that the report gives for its testing."""

import re
from calendar import monthrange

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows
from nightchart.text.context.temporality import EARLIER, TimeCues
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MAX_PREFIX_LENGTH = 32
# Each of these is matched at a date that `find_time_cues` has found.
_YEAR_FIRST = re.compile(r"\d{4}(?:[./-]|년) ?(\d\d?)(?!\d)(?:(?:[./-]|월) ?(\d\d?)(?!\d))?")
_YEAR_LAST = re.compile(r"(\d\d?)[/.](?:(\d\d?)[/.])?\d{4}")
_MONTH_NAME = re.compile(
    rf"\b(?:{_DAY}(?: (?:and|&) \d+\w*|-\d+)? (?:of )?)?"
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
    rf"(?: {_DAY}(?: (?:and|&) \d+\w*|-\d+)?)?,? $"
)


def find_test_dates(
    cues: TimeCues, numbers: Spans, times: IntArray, is_recent: BoolArray
) -> list[str | None]:
    """Return the ISO 8601 date of each score. `is_recent` marks those of this evaluation."""
    annotated, dates = cues.annotated, cues.spans[cues.spans.labels > EARLIER]
    ends_line = annotated.find_scope_bounds("line", dates.starts)[1] - dates.ends < 10
    candidates = Candidates(dates, flags={"ends_line": ends_line}, named_spans={"dates": dates})
    is_tested = apply_rules("test_date", annotated, candidates).has_label("tested")
    text_starts, text_ends = annotated.find_scope_bounds("text", numbers.starts)
    indices = dates[is_tested].find_first(text_starts, text_ends)
    indices = np.where(is_recent, np.append(np.flatnonzero(is_tested), NOT_FOUND)[indices], -1)
    # A score's own date is the last one with its time, up to the end of its passage.
    keys = dates.labels.astype(np.int64) << 32 | dates.starts
    order = keys.argsort()
    limits = annotated.find_scope_bounds("passage", numbers.starts)[1]
    positions = keys[order].searchsorted(times.astype(np.int64) << 32 | limits) - 1
    own_indices = np.append(order, NOT_FOUND)[positions]
    years = np.append(dates.labels // 12, NOT_FOUND)
    has_own = np.append(dates.labels, NOT_FOUND)[own_indices] == times
    has_own &= np.append(dates.starts, NOT_FOUND)[own_indices] >= text_starts
    indices = np.where(has_own & (years[indices] != times // 12), own_indices, indices)

    used = np.unique(indices[indices != NOT_FOUND])
    formatted = {
        index: _format_date(annotated.text, start, year)
        for index, start, year in iter_rows(used, dates.starts[used], years[used])
    }
    return [formatted.get(index) for index in indices.tolist()]


def _format_date(text: str, start: int, year: int) -> str:
    """Return the date at `start`, as precise as it is certain: "3/4/2025" gives only the year."""
    month = day = 0
    if match := _YEAR_FIRST.match(text, start):
        month, day = int(match[1]), int(match[2] or 0)
    elif match := _YEAR_LAST.match(text, start):
        month, day = sorted((int(match[1]), int(match[2]))) if match[2] else (int(match[1]), 0)
        month *= day == 0 or day > 12 or day == month
    elif match := _MONTH_NAME.search(text, max(start - _MAX_PREFIX_LENGTH, 0), start):
        month, day = _MONTHS.index(match[2][:3]) + 1, int(match[1] or match[3] or 0)
    if not 1 <= month <= 12:
        return str(year)
    is_day = 1 <= day <= monthrange(year, month)[1]
    return f"{year}-{month:02}-{day:02}" if is_day else f"{year}-{month:02}"
