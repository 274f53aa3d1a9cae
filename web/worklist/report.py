"""The report page and its verdict form."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask import Blueprint, g, redirect, request
from werkzeug import Response

from db.worklist import access_log, entries, scope, verdicts
from db.worklist.entries import WorklistEntry
from db.worklist.verdicts import NewVerdict
from nightchart.text.normalization import collapse_whitespace, normalize_nfc
from web.review.texts import NoTextReason
from web.worklist.answers import PatientAnswers, log_answers_access, read_answers, verify_answers
from web.worklist.lists import abort_not_found
from web.worklist.lists.navigation import navigate_from_report
from web.worklist.pages import get_report_path, render_page
from web.worklist.service import get_service
from web.worklist.verdict_labels import load_labels
from web.worklist.verified_entries import VerifiedEntry, verify_entries, verify_entry_with_text

MAX_NOTE_LENGTH = 10_000
MAX_LABEL_LENGTH = 200

blueprint = Blueprint("report", __name__)


@dataclass(frozen=True)
class ReportDetail:
    """The data of a report page. Access to it has already been logged."""

    verified_entry: VerifiedEntry
    other_entries: list[WorklistEntry]  # The patient's other reports, newest first.
    labels: list[str]
    last_verdict_id: int
    answers: PatientAnswers

    @property
    def entry(self) -> WorklistEntry:
        return self.verified_entry.entry

    @property
    def result_token(self) -> str:
        """A value that changes when the report's text or patient changes, or it is rescored."""
        scored_at = self.entry.report.scored_at
        return f"{self.entry.report.content_hash} {scored_at and scored_at.timestamp()}"


@blueprint.get("/reports/<text:report_id>")
def show_report(report_id: str) -> Response:
    return _render_report(_load_report_detail(report_id))


@blueprint.post("/reports/<text:report_id>")
def give_verdict(report_id: str) -> Response:
    detail, form = _load_report_detail(report_id), request.form
    report, top_label = detail.entry.report, detail.entry.top_label
    label, note = _parse_label(form, detail.labels), _normalize_input(form.get("note", ""))
    if not detail.entry.accepts_verdict or form.get("result") != detail.result_token:
        return _render_report(detail, "changed", 409)
    if detail.verified_entry.text is NoTextReason.SOURCE_UNREACHABLE:
        return _render_report(detail, "source_down", 503)
    if not label:
        return _render_report(detail, "no_label", 400)
    if len(note) > MAX_NOTE_LENGTH or len(label) > MAX_LABEL_LENGTH:
        return _render_report(detail, "too_long", 400)
    verdict = NewVerdict(
        record_id=detail.entry.record_id,
        follows=form.get("follows", -1, type=int),
        patient_id=report.patient_id,
        content_hashes=detail.verified_entry.content_hashes,
        text_digest=detail.verified_entry.text_digest,
        agrees=label == top_label,
        label=label,
        note=note,
        seen_state=report.state,
        seen_reason=report.reason,
        seen_label=top_label,
        model_version=report.model_version,
        username=g.user.name,
    )
    with get_service().open_transaction() as cursor:
        if is_saved := verdicts.insert_verdict(cursor, verdict):
            access_log.record_access(cursor, g.user.name, "verdict", [report.id])
    if not is_saved:
        detail = _load_report_detail(report_id)
        current_verdict = detail.entry.verdict
        # An identical verdict is not a conflict: a double click submits the form twice.
        if not current_verdict or (
            current_verdict.username,
            current_verdict.label,
            current_verdict.note,
        ) != (g.user.name, label, note):
            return _render_report(detail, "overtaken", 409)
    return redirect(f"{get_report_path(report.id)}#verdict", 303)


def _load_report_detail(report_id: str) -> ReportDetail:
    with get_service().open_transaction() as cursor:
        record_id = scope.find_record_by_report_id(cursor, g.user, report_id) or 0
        record_ids = scope.find_same_patient_reports(cursor, g.user, record_id)
        entries_by_id = {
            displayed_entry.record_id: displayed_entry
            for displayed_entry in entries.read_entries(cursor, g.user, [record_id, *record_ids])
        }
        entry = entries_by_id.pop(record_id, None)
        if entry:
            answers = read_answers(cursor, g.user, record_id)
            displayed_entries = [entry, *entries_by_id.values()]
            active_labels = load_labels(cursor, displayed_entries)
            labels = sorted(entry.report.probabilities or ()) or active_labels
            get_service().load_criteria(
                cursor,
                (displayed_entry.report.model_version for displayed_entry in displayed_entries),
            )
            last_verdict_id = verdicts.get_latest_verdict_id(cursor, record_id)
    # Read the source after the commit, so that a slow source does not hold a transaction open.
    if not entry or not (verified_entry := verify_entry_with_text(g.user, entry)):
        abort_not_found()
    if verified_entry.text is not NoTextReason.SOURCE_UNREACHABLE:
        entries_by_id, _ = verify_entries(g.user, list(entries_by_id.values()))
        answers = verify_answers(g.user, answers)
    with get_service().open_transaction() as cursor:
        access_log.record_access(cursor, g.user.name, "report", [entry.report.id])
        if other_ids := [other_entry.report.id for other_entry in entries_by_id.values()]:
            access_log.record_access(cursor, g.user.name, "list", other_ids)
        log_answers_access(cursor, g.user, [entry.report.id], answers)
    return ReportDetail(
        verified_entry, list(entries_by_id.values()), labels, last_verdict_id, answers
    )


def _render_report(
    detail: ReportDetail, error_code: str | None = None, status: int = 200
) -> Response:
    is_source_readable = detail.verified_entry.text is not NoTextReason.SOURCE_UNREACHABLE
    limits = (MAX_LABEL_LENGTH, MAX_NOTE_LENGTH)
    return render_page(
        "report.html",
        status,
        detail=detail,
        navigation=navigate_from_report(detail.entry.record_id, is_source_readable),
        error_code=error_code,
        form_data=request.form,
        limits=limits,
    )


def _parse_label(form: Mapping[str, str], known_labels: list[str]) -> str:
    """Return the selected or the custom label, or "" unless `form` has exactly one of them."""
    selected_label = _normalize_input(form.get("label", ""))
    custom_label = collapse_whitespace(_normalize_input(form.get("other", "")))
    if selected_label and custom_label:
        return ""
    matching_labels = [
        label
        for label in known_labels
        if _normalize_input(label).casefold() == (selected_label or custom_label).casefold()
    ]
    return matching_labels[0] if len(matching_labels) == 1 else selected_label or custom_label


def _normalize_input(text: str) -> str:
    return normalize_nfc(text).replace("\r\n", "\n").replace("\0", "").strip()
