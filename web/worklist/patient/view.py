"""The view model of the patient's page: flags, diagnoses over time, charts, and a summary."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import groupby
from typing import NamedTuple

from db.results.review import StoredReport
from db.worklist.flags import WorklistFlag
from nightchart.dsm5 import DOMAINS_BY_PREFIX
from nightchart.exports.rows import StoredDiagnosis
from web.review.facts import FactFormatter
from web.review.translations import load_translations
from web.worklist.answers.view import AnswersView, ResponseForm
from web.worklist.patient import charts

MAX_CHARTS = 6
MAX_SUMMARY_DIAGNOSES = 6
MAX_SUMMARY_INSTRUMENTS = 3


class DiagnosisPeriod(NamedTuple):
    """Consecutive conclusions that say the same of a diagnosis. `entry` is the last one's."""

    first_report: StoredReport
    last_report: StoredReport
    entry: StoredDiagnosis


class DiagnosisHistory(NamedTuple):
    name: str
    periods: list[DiagnosisPeriod]  # Oldest first.


class PatientView:
    def __init__(
        self,
        reports: Sequence[StoredReport],
        forms: Sequence[ResponseForm],
        flags: Sequence[WorklistFlag],
        language: str,
        zone: tzinfo,
    ) -> None:
        """`reports` are newest first."""
        self.translations = load_translations(language, "web.worklist.patient")
        self._facts, self._zone = FactFormatter(language), zone
        self._reports, self._flags = reports, flags
        self._forms_by_id = {form.response.record_id: form for form in forms}
        title = self.translations["standard_scores"]
        self._all_charts = charts.build_charts(reports, forms, self._facts, title, zone)
        self.charts = [chart for chart in self._all_charts if chart.spans_time][:MAX_CHARTS]
        drawn_titles = {chart.title for chart in self.charts}
        self.other_charts = [chart for chart in self._all_charts if chart.title not in drawn_titles]
        self.chart_size = charts.WIDTH, charts.HEIGHT
        self.histories = self._group_diagnoses()

    def format_date(self, timestamp: datetime | None) -> str:
        if not timestamp:
            return str(self.translations["no_date"])
        return str(timestamp.astimezone(self._zone).date())

    def format_response(self, record_id: int) -> str:
        form = self._forms_by_id[record_id]
        informant = AnswersView([], self._facts.language).format_informant(form)
        return f"{informant} · {form.response.instrument}"

    def format_change(self, points: Sequence[charts.Point]) -> str:
        change = charts.compute_change(points)
        if change is None:
            return ""
        return f"{change:+g}".replace("-", "\N{MINUS SIGN}") if change else "0"

    def group_open_flags(self) -> list[list[WorklistFlag]]:
        """Group the flags that one reason closes: disagreements with the same description."""
        groups: dict[str, list[WorklistFlag]] = {}
        for flag in self._flags:
            if not flag.closed_at:
                is_grouped = flag.rule == "informant_disagreement"
                groups.setdefault(flag.message if is_grouped else flag.flag_id, []).append(flag)
        return list(groups.values())

    def iter_summary_lines(self) -> Iterator[str]:
        """Yield a few lines for the physician's own note."""
        text, facts = self.translations["summary"], self._facts
        if diagnoses := list(self._iter_diagnosis_summaries()):
            if (other_count := len(diagnoses) - MAX_SUMMARY_DIAGNOSES) > 0:
                diagnoses[MAX_SUMMARY_DIAGNOSES:] = [text["other_diagnoses"].format(other_count)]
            yield text["diagnoses"].format("; ".join(diagnoses))
        if report := next((report for report in self._reports if report.symptoms), None):
            counts = (
                facts.translations["domain_count"].format(
                    facts.translations["domains"][domain.key].lower(), len(domain.present)
                )
                for domain in facts.group_symptoms(report.symptoms)
                if domain.key in DOMAINS_BY_PREFIX.values()
            )
            yield text["symptoms"].format(self.format_date(report.authored_at), ", ".join(counts))
        charts_by_instrument: dict[str, charts.Chart] = {}
        for chart in self._all_charts:
            charts_by_instrument.setdefault(chart.instrument, chart)
        for chart in list(charts_by_instrument.values())[:MAX_SUMMARY_INSTRUMENTS]:
            scores = (self._summarize_series(*series) for series in chart.series.items())
            yield f"{chart.title}: {'; '.join(scores)}."
        if groups := self.group_open_flags():
            # The first flag of a rule is its newest.
            flags_by_rule = {group[0].rule: group[0] for group in reversed(groups)}
            rules = dict.fromkeys(group[0].rule for group in groups)
            messages = [facts.format_flag(flags_by_rule[rule]) for rule in rules]
            if other_count := len(groups) - len(rules):
                messages.append(text["other_flags"].format(other_count))
            yield text["flags"].format(" ".join(messages))
        if any(report.corrections for report in self._reports):
            yield text["corrected"]

    def _group_diagnoses(self) -> list[DiagnosisHistory]:
        """Return each diagnosis under its latest name, those that stand now first."""
        groups: dict[str, list[tuple[StoredReport, StoredDiagnosis]]] = {}
        for report in reversed(self._reports):
            for entry in report.diagnoses:
                groups.setdefault(self._facts.get_diagnosis_key(entry), []).append((report, entry))
        recency = {report.id: index for index, report in enumerate(self._reports)}
        newest_first = sorted(groups.values(), key=lambda group: recency[group[-1][0].id])
        latest = {id(group[-1][1]): group for group in newest_first}
        return [
            DiagnosisHistory(
                self._facts.format_diagnosis_name(entry.diagnosis, entry.quote),
                _merge_periods(latest[id(entry)]),
            )
            for entry in self._facts.sort_diagnoses(group[-1][1] for group in newest_first)
        ]

    def _iter_diagnosis_summaries(self) -> Iterator[str]:
        for _, report, entry in (history.periods[-1] for history in self.histories):
            if entry.status != "excluded" or report is self._reports[0]:
                status = self._facts.translations["statuses"][entry.status]
                day = self.format_date(report.authored_at)
                yield f"{self._facts.format_diagnosis(entry)} ({status}, {day})"

    def _summarize_series(self, name: str, points: list[charts.Point]) -> str:
        """Give the last valid value, and say if a later session was invalid."""
        text, parts = self.translations["summary"], [name]
        if valid_points := [point for point in points if point.is_valid]:
            first, last = valid_points[0], valid_points[-1]
            values = "/".join(f"{point.value:g}" for point in valid_points if point.day == last.day)
            change = self.format_change(valid_points)
            suffix = text["change"].format(change, first.date_text) if change else ""
            parts.append(f"{values} ({last.date_text}{suffix})")
        if not valid_points or valid_points[-1].day < points[-1].day:
            parts.append(text["invalid"].format(points[-1].date_text))
        return " ".join(filter(None, parts))


def _merge_periods(entries: list[tuple[StoredReport, StoredDiagnosis]]) -> list[DiagnosisPeriod]:
    runs = groupby(
        entries,
        lambda item: (item[1].status, item[1].severity, item[1].presentation, item[1].corrected_by),
    )
    return [DiagnosisPeriod(run[0][0], *run[-1]) for run in (list(items) for _, items in runs)]
