"""The review page: a night's or a patient's reports with their evidence, as one HTML file."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from pathlib import Path

from config.settings import Settings
from db.registry import get_os_account
from db.results import review
from db.schema import open_database
from db.source.reader import open_source
from db.source.verification import read_report_ids
from db.worklist import access_log
from nightchart.errors import NightchartError
from tasks.pools import RECORD_TYPES
from web.render import TemplateRenderer
from web.review.criteria import read_criteria
from web.review.facts import FactFormatter
from web.review.response_flags import verify_response_flags
from web.review.run_window import get_overdue_since, select_run_window
from web.review.texts import SOURCE_CHANGE_STATES, read_texts
from web.review.translations import load_translations
from web.review.view import ReportView, format_threshold

MAX_REPORTS = 5000
MAX_EXPANDED_REPORTS = 5  # A patient's page with at most this many reports expands them all.
SELECT_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class ReviewSummary:
    displayed_count: int
    omitted_count: int
    source_error: str | None


def write_review(
    settings: Settings,
    path: Path,
    language: str = "en",
    *,
    night: date | None = None,
    patient_id: str | None = None,
    is_demo: bool = False,
) -> ReviewSummary:
    """Write the page for `patient_id`, for the date `night`, or by default for the latest night."""
    zone, translations = settings.schedule.effective_timezone, load_translations(language)
    window = None
    with open_database(settings) as database:
        with database.transaction(read_only=True) as cursor:
            runs = review.read_runs(cursor)
        allowed_ids = _read_allowed_ids(settings, runs)
        with database.transaction(SELECT_TIMEOUT_SECONDS, read_only=True) as cursor:
            if patient_id is None:
                window = select_run_window(runs, settings.schedule, zone, night)
                run_range = window.first_run, window.next_run
                selection = review.select_run_reports(cursor, *run_range, MAX_REPORTS, allowed_ids)
                response_flags = review.select_response_flags(cursor, run_range, MAX_REPORTS)
            else:
                selection = review.select_patient_reports(
                    cursor, patient_id, MAX_REPORTS, allowed_ids
                )
                response_flags = review.select_response_flags(cursor, patient_id, MAX_REPORTS)
            if allowed_ids is not None:  # `where` selects reports, and says nothing of responses.
                response_flags = []
            criteria = read_criteria(
                cursor, (report.model_version for _, report in selection.reports)
            )
        with database.transaction() as cursor:
            access_log.record_access(
                cursor, get_os_account(), "review", (report.id for _, report in selection.reports)
            )
    if patient_id is not None and not selection.reports:
        raise NightchartError(
            "No current report has the patient id in --patient. Pass it exactly as the source "
            "stores it, including leading zeros. A new report appears after the next run."
        )

    verified_reports, source_error = read_texts(
        settings, [report for _, report in selection.reports]
    )
    response_flags, answers_error = verify_response_flags(settings, response_flags)
    counts, views = selection.counts.copy(), []
    allowed_id_set = set(allowed_ids or ())
    for (group, stored_report), (report, text) in zip(
        selection.reports, verified_reports, strict=True
    ):
        counts[group, stored_report.state, stored_report.label, bool(stored_report.open_flags)] -= 1
        if allowed_ids is not None:
            report.restrict_flags(allowed_id_set)
        counts[group, report.state, report.label, bool(report.open_flags)] += 1
        view = ReportView(report, translations, zone, criteria.get(report.model_version), text)
        views.append((group, view))
    groups, states, labels = (_sum_counts(counts, key_index) for key_index in range(3))
    summary = ReviewSummary(len(views), counts.total() - len(views), source_error or answers_error)
    now = datetime.now(zone)
    renderer = TemplateRenderer()
    renderer.write_page(
        path,
        "review.html",
        script=renderer.load_script("review.js"),
        language=language,
        translations=translations,
        window=window,
        patient_id=patient_id,
        is_demo=is_demo,
        summary=summary,
        written_at=now,
        overdue_since=None if night else get_overdue_since(runs, now),
        zone=zone,
        thresholds=sorted(
            {format_threshold(model_criteria) for model_criteria in criteria.values()}
        ),
        groups=groups,
        facts=FactFormatter(language),
        response_flags=response_flags,
        flagged_count=sum(count for (*_, is_flagged), count in counts.items() if is_flagged),
        states={
            state: states[state]
            for state in review.STATES_BY_URGENCY + SOURCE_CHANGE_STATES
            if state in states
        },
        labels=dict(sorted(labels.items())),
        sections=groupby(views, lambda pair: pair[0]),
        expand_all=patient_id is not None and len(views) <= MAX_EXPANDED_REPORTS,
    )
    return summary


def _sum_counts(counts: Counter[review.CountKey], key_index: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    for count_key, count in counts.items():
        if count and (name := count_key[key_index]):
            totals[str(name)] += count
    return totals


def _read_allowed_ids(settings: Settings, runs: list[review.ReviewRun]) -> list[str] | None:
    """Return the report ids that `reports.where` allows, or None if no filtering is needed.

    Filtering is needed if the source settings differ from those of the last discovery.
    """
    if not settings.reports.where:
        return None
    digest = next((run.source_digest for run in reversed(runs) if run.source_digest), None)
    try:
        with open_source(settings, RECORD_TYPES["reports"]) as source:
            return None if source.fingerprint.source_digest == digest else read_report_ids(source)
    except NightchartError as error:
        raise NightchartError(
            "No page was written: `where` under [reports] cannot be applied without the source. "
            f"{error}"
        ) from None
