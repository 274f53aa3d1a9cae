"""Collect a patient's scores into series by informant, and lay each chart out for SVG."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property
from math import ceil, floor
from typing import NamedTuple

from db.results.review import StoredReport
from nightchart.results import PsychometricScore
from nightchart.text.lexicon.instruments import get_construct
from web.review.facts import FactFormatter
from web.worklist.answers.view import AnswersView, ResponseForm

WIDTH, HEIGHT = 320, 130

_MARGIN_LEFT, _MARGIN_RIGHT, _MARGIN_TOP, _MARGIN_BOTTOM = 44, 22, 10, 20
_LOW_STANDARD_SCORE = 70
_STANDARD_MEASURES = ("fsiq", "nviq", "adaptive_composite", "sq")
_CHARTED_CONSTRUCTS = ("adhd", "inattention", "hyperactivity", "depression", "anxiety", "autism")
_CHARTED_SCALES = ("total", "inattention", "hyperactivity_impulsivity", "part_a")


class Point(NamedTuple):
    day: date
    date_text: str  # A day, or a year that is charted at its middle.
    value: float
    is_valid: bool
    is_clinical: bool = False
    report_id: str | None = None  # None for a response.
    start_char: int = 0
    corrected_by: str | None = None


class ChartRow(NamedTuple):
    date_text: str
    cells: list[list[Point]]  # By series.


@dataclass(frozen=True)
class Chart:
    title: str
    series: dict[str, list[Point]]  # By name, oldest first.
    is_standard: bool  # It has the IQ and adaptive scores, rather than a rating scale.

    @property
    def reference(self) -> float | None:
        """The value of a horizontal line."""
        return _LOW_STANDARD_SCORE if self.is_standard else None

    @property
    def instrument(self) -> str:
        return self.title.partition(" · ")[0]

    @cached_property
    def points(self) -> list[Point]:
        """The points of all series, oldest first."""
        points = (point for points in self.series.values() for point in points)
        return sorted(points, key=_get_sort_key)

    @cached_property
    def rows(self) -> list[ChartRow]:
        """The chart as a table, with a row for each date, oldest first."""
        cells: dict[str, list[list[Point]]] = {
            point.date_text: [[] for _ in self.series] for point in self.points
        }
        for series_index, points in enumerate(self.series.values()):
            for point in points:
                cells[point.date_text][series_index].append(point)
        return [ChartRow(*row) for row in cells.items()]

    @property
    def spans_time(self) -> bool:
        return self.points[0].day != self.points[-1].day

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """Round bounds with some room around the values and the reference."""
        values = [point.value for point in self.points]
        values += [] if self.reference is None else [self.reference]
        step = 10 if max(values) > 15 else 1
        low = step * (ceil(min(values) / step) - 1)
        return low if min(values) < 0 else max(0, low), step * (floor(max(values) / step) + 1)

    def get_x(self, day: date) -> float:
        first, last = self.points[0].day, self.points[-1].day
        fraction = (day - first) / (last - first)
        return round(_MARGIN_LEFT + fraction * (WIDTH - _MARGIN_LEFT - _MARGIN_RIGHT), 1)

    def get_y(self, value: float) -> float:
        low, high = self.value_range
        fraction = (high - value) / (high - low)
        return round(_MARGIN_TOP + fraction * (HEIGHT - _MARGIN_TOP - _MARGIN_BOTTOM), 1)


def compute_change(points: Sequence[Point]) -> float | None:
    """Return the last valid value less the first, or None unless each is alone on its day."""
    valid_points = [point for point in points if point.is_valid]
    days = [point.day for point in valid_points]
    if len(days) < 2 or days[0] == days[1] or days[-2] == days[-1]:
        return None
    return round(valid_points[-1].value - valid_points[0].value, 2)


def build_charts(
    reports: Sequence[StoredReport],
    forms: Sequence[ResponseForm],
    facts: FactFormatter,
    standard_title: str,
    zone: tzinfo,
) -> list[Chart]:
    """Return the IQ chart, and then the others, those with the latest point first."""
    series_by_title: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    charted_keys = set()
    for title, name, point in [
        *_iter_report_points(reports, facts, standard_title, zone),
        *_iter_response_points(forms, facts.language, zone),
    ]:
        # A later report may cite a score that is charted already, with only its year.
        key = title, name, point.value, point.is_valid
        if (key, point.date_text) not in charted_keys:
            charted_keys |= {(key, point.date_text), (key, point.date_text[:4])}
            series_by_title[title][name].append(point)
    charts = []
    for title, series in series_by_title.items():
        # Sorting gives an informant the same marker in most charts.
        names = series if title == standard_title else sorted(series)
        sorted_series = {name: sorted(series[name], key=_get_sort_key) for name in names}
        charts.append(Chart(title, sorted_series, title == standard_title))
    return sorted(charts, key=lambda chart: (chart.is_standard, chart.points[-1].day), reverse=True)


def _get_sort_key(point: Point) -> tuple[date, float]:
    return point.day, point.value


def _iter_report_points(
    reports: Iterable[StoredReport], facts: FactFormatter, standard_title: str, zone: tzinfo
) -> Iterator[tuple[str, str, Point]]:
    """Yield the title, series name and point of each score, those of the oldest report first."""
    informants = facts.translations["informants"]
    for report in reversed(list(reports)):
        authored_on = str(report.authored_at.astimezone(zone).date()) if report.authored_at else ""
        for score in sorted(report.scores, key=lambda score: score.measure != "fsiq"):
            is_standard = score.measure in _STANDARD_MEASURES
            construct = get_construct(score.instrument, score.measure)
            date_text = _get_date_text(score, authored_on)
            if not (date_text and (is_standard or construct in _CHARTED_CONSTRUCTS)):
                continue
            point = Point(
                _parse_day(date_text),
                date_text,
                score.value,
                score.is_valid is not False,
                score.interpretation == "clinical",
                report.id,
                score.start_char,
                score.corrected_by,
            )
            measure = facts.format_measure(score.measure)
            informant = informants.get(score.informant, "")
            if not is_standard:
                yield f"{score.instrument} · {measure}", informant.capitalize(), point
            elif score.informant in ("teacher", "self"):  # A carer is the usual informant.
                yield standard_title, f"{measure}, {informant}", point
            else:
                yield standard_title, measure, point


def _get_date_text(score: PsychometricScore, authored_on: str) -> str:
    """An earlier score has only its year, since its own report may be dated weeks after it."""
    if score.is_current or score.is_valid is False:
        return authored_on or score.tested_on or ""
    return (score.tested_on or "")[:4]


def _parse_day(date_text: str) -> date:
    """Return the day `date_text`, or the middle of that year or month."""
    return date.fromisoformat(date_text + {4: "-07-01", 7: "-15"}.get(len(date_text), ""))


def _iter_response_points(
    forms: Sequence[ResponseForm], language: str, zone: tzinfo
) -> Iterator[tuple[str, str, Point]]:
    view = AnswersView([], language)
    for form in forms:
        response = form.response
        for scale, score in response.scales.items():
            if response.answered_at and score.value is not None and scale in _CHARTED_SCALES:
                day = response.answered_at.astimezone(zone).date()
                title = f"{response.instrument} · {view.format_name(scale)}"
                is_clinical = response.screens.get(scale) == "positive"
                point = Point(
                    day, str(day), round(score.value, 2), not response.reason, is_clinical
                )
                yield title, view.format_informant(form), point
