"""The page on which a physician corrects a report's scores, diagnoses and symptoms."""

import logging
from dataclasses import dataclass

from flask import Blueprint, g, redirect, request
from werkzeug import Response

from db.connection import DatabaseError, OutageError
from db.worklist import access_log, corrections, entries, scope
from db.worklist.corrections import CorrectionContext, StoredCorrection
from nightchart.reports.corrections.entries import InvalidEntryError
from nightchart.text.normalization import collapse_whitespace, normalize_nfc
from tasks.update_flags import update_patient_flags
from web.review.texts import NoTextReason
from web.worklist.corrections.edits import FactRow, list_fact_rows, parse_edit
from web.worklist.corrections.view import CorrectionsView
from web.worklist.lists import abort_not_found
from web.worklist.pages import get_corrections_path, get_language, render_page
from web.worklist.service import get_service
from web.worklist.verified_entries import VerifiedEntry, verify_entry_with_text

MAX_NOTE_LENGTH = 1000
_CORRECTIONS_RULE = "/corrections/<text:report_id>"
# By action: the error that it raises if its result already holds.
_REPEAT_ERROR_CODES = {
    "change": "unchanged", "add": "listed_already", "remove": "gone", "withdraw": "gone",
}  # fmt: skip

blueprint = Blueprint("corrections", __name__)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CorrectionsDetail:
    """The data of the page. Access to it has already been logged."""

    verified_entry: VerifiedEntry
    history: list[StoredCorrection]  # Newest first.
    rows: list[FactRow]
    last_correction_id: int


@blueprint.get(_CORRECTIONS_RULE)
def show_corrections(report_id: str) -> Response:
    return _render_corrections(_load_detail(report_id))


@blueprint.post(_CORRECTIONS_RULE)
def save_correction(report_id: str) -> Response:
    detail, form = _load_detail(report_id), request.form
    verified_entry, entry = detail.verified_entry, detail.verified_entry.entry
    note = collapse_whitespace(normalize_nfc(form.get("note", "")).replace("\0", ""))
    if not entry.accepts_corrections or form.get("result") != entry.report.content_hash:
        return _render_corrections(detail, InvalidEntryError("changed"), 409)
    if verified_entry.text is NoTextReason.SOURCE_UNREACHABLE:
        return _render_corrections(detail, InvalidEntryError("source_down"), 503)
    if len(note) > MAX_NOTE_LENGTH:
        return _render_corrections(detail, InvalidEntryError("too_long", MAX_NOTE_LENGTH), 400)
    if form.get("follows", type=int) != detail.last_correction_id:
        return _resolve_conflict(detail, note)
    try:
        edit = parse_edit(form, detail.rows, detail.history)
    except InvalidEntryError as error:
        return _render_corrections(detail, error, 409 if error.code == "gone" else 400)
    context = CorrectionContext(
        entry.record_id,
        detail.last_correction_id,
        entry.report.patient_id,
        verified_entry.content_hashes,
        verified_entry.text_digest,
        note,
        g.user.name,
    )
    service = get_service()
    with service.open_transaction() as cursor:
        if is_saved := corrections.insert_correction(cursor, edit, context):
            summary = f"{edit.action} {edit.fact}"
            access_log.record_access(cursor, g.user.name, "correction", [report_id], summary)
    if not is_saved:
        return _resolve_conflict(_load_detail(report_id), note)
    try:
        with service.open_transaction() as cursor:
            update_patient_flags(service.settings, cursor, entry.record_id)
    except OutageError, DatabaseError:
        log.exception("Cannot update the flags after a correction. The next run will")
        return _render_corrections(_load_detail(report_id), has_outdated_flags=True)
    return redirect(get_corrections_path(report_id), 303)


def _resolve_conflict(detail: CorrectionsDetail, note: str) -> Response:
    """Refuse a form that a later correction has outdated, unless a double click repeated it."""
    latest = detail.history[0] if detail.history else None
    try:
        parse_edit(request.form, detail.rows, detail.history)
    except InvalidEntryError as error:
        is_repeated = error.code == _REPEAT_ERROR_CODES.get(request.form.get("action", ""))
        if is_repeated and latest and (latest.username, latest.note) == (g.user.name, note):
            return redirect(get_corrections_path(detail.verified_entry.entry.report.id), 303)
    return _render_corrections(detail, InvalidEntryError("overtaken"), 409)


def _load_detail(report_id: str) -> CorrectionsDetail:
    service = get_service()
    with service.open_transaction() as cursor:
        record_id = scope.find_record_by_report_id(cursor, g.user, report_id) or 0
        # Read first, so that a correction made during the other reads outdates the form.
        last_correction_id = corrections.get_latest_correction_id(cursor, record_id)
        stored_entries = entries.read_entries(cursor, g.user, [record_id])
        history = corrections.read_corrections(cursor, record_id)
    # The source is read between transactions, so that a slow source holds none open.
    verified_entry = verify_entry_with_text(g.user, stored_entries[0]) if stored_entries else None
    if not verified_entry:
        abort_not_found()
    report = verified_entry.entry.report
    with service.open_transaction() as cursor:
        access_log.record_access(cursor, g.user.name, "report", [report.id])
    history = history if verified_entry.entry.accepts_corrections else []
    return CorrectionsDetail(
        verified_entry, history, list_fact_rows(report, history), last_correction_id
    )


def _render_corrections(
    detail: CorrectionsDetail,
    error: InvalidEntryError | None = None,
    status: int = 200,
    has_outdated_flags: bool = False,
) -> Response:
    return render_page(
        "corrections.html",
        status,
        detail=detail,
        view=CorrectionsView(get_language()),
        error=error,
        form_data=request.form if error else {},
        has_outdated_flags=has_outdated_flags,
    )
