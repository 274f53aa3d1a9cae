"""Download the reports of a filtered list as CSV."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import batched

from flask import Blueprint, Response, g, request

from db.worklist import access_log, entries, scope, users
from db.worklist.entries import WorklistEntry
from nightchart.exports.tables import iter_csv_lines
from web.worklist.indexer import update_index
from web.worklist.lists.query import ListQuery, parse_list_query
from web.worklist.pages import RequestRejectedError
from web.worklist.service import get_service
from web.worklist.verified_entries import verify_entries

MAX_COHORT_SIZE = 5000
REPORTS_PER_READ = 200  # The source must verify this many within the timeout of a list.
COLUMN_NAMES = (
    "patient_id", "report_id", "authored_on", "age_years", "sex", "department", "state", "fsiq",
    "adaptive_score", "affirmed_diagnoses", "other_diagnoses", "open_flags", "label", "verdict",
    "verdict_by", "corrected_by",
)  # fmt: skip

blueprint = Blueprint("cohort", __name__)


@blueprint.post("/cohort")
def download_cohort() -> Response:
    """A file cannot warn that it is incomplete or unverified, so either case is refused."""
    query, service = parse_list_query(request.args), get_service()
    if not update_index(service):
        raise RequestRejectedError("cohort_not_indexed", 503)
    zone = service.settings.schedule.effective_timezone
    rows = [(entry.report.id, _build_row(entry, zone)) for entry in _iter_verified_entries(query)]
    with service.open_transaction() as cursor:
        report_ids = [report_id for report_id, _ in rows]
        access_log.record_access(cursor, g.user.name, "cohort", report_ids, _format_for_log(query))
    response = Response(
        b"".join(iter_csv_lines(COLUMN_NAMES, (row for _, row in rows))), mimetype="text/csv"
    )
    file_name = f"cohort-{datetime.now(zone):%Y-%m-%d}.csv"
    response.headers.set("Content-Disposition", "attachment", filename=file_name)
    return response


def _iter_verified_entries(query: ListQuery) -> Iterator[WorklistEntry]:
    """Yield the reports that the source has in the user's scope, as the list shows them.

    A report that was amended since it matched has no facts, and its state says so.
    """
    for record_ids in batched(_select_reports(query), REPORTS_PER_READ, strict=False):
        with get_service().open_transaction() as cursor:
            stored_entries = entries.read_entries(cursor, g.user, list(record_ids))
        verified_entries, is_verified = verify_entries(g.user, stored_entries)
        if not is_verified:
            raise RequestRejectedError("cohort_not_verified", 503)
        for entry in verified_entries.values():
            if entry.report.state not in ("withdrawn", "reassigned"):
                yield entry


def _select_reports(query: ListQuery) -> list[int]:
    with get_service().open_transaction() as cursor:
        new_after = users.read_new_report_cutoff(cursor, g.user).run_id
        record_ids = dict.fromkeys(
            record_id
            for section in query.list_sections()
            if not section.has_responses
            for record_id in scope.select_list(
                cursor, g.user, section.list_name, section.filters, new_after, MAX_COHORT_SIZE + 1
            )
        )
    if len(record_ids) > MAX_COHORT_SIZE:
        raise RequestRejectedError("cohort_too_large", 400, f"{MAX_COHORT_SIZE:,}")
    return list(record_ids)


def _build_row(entry: WorklistEntry, zone: tzinfo) -> tuple[object, ...]:
    report, verdict = entry.report, entry.verdict
    name_lists = (
        [item.diagnosis for item in report.diagnoses if item.status == "affirmed"],
        [
            f"{item.diagnosis} ({item.status})"
            for item in report.diagnoses
            if item.status != "affirmed"
        ],
        [flag.rule for flag in report.open_flags],
    )
    return (
        report.patient_id,
        report.id,
        report.authored_at and report.authored_at.astimezone(zone).date(),
        report.age_years,
        report.sex,
        report.department,
        report.state,
        report.fsiq,
        report.adaptive_score,
        *map(_join_distinct, name_lists),
        report.label,
        verdict and verdict.label,
        verdict and verdict.username,
        _join_distinct([correction.username for correction in report.corrections]),
    )


def _join_distinct(names: list[str]) -> str | None:
    return "; ".join(dict.fromkeys(names)) or None


def _format_for_log(query: ListQuery) -> str:
    """Format the filters. A search is logged without its term, which may be a patient id."""
    return "; ".join(
        name if name == "search" else f"{name} {value}" for name, value in query.fields.items()
    )
