"""The patient's page, and the closing of a flag on it."""

from dataclasses import dataclass

from flask import Blueprint, g, redirect, request
from werkzeug import Response

from db.worklist import access_log, entries, flags, scope
from db.worklist.entries import WorklistEntry
from db.worklist.flags import WorklistFlag
from nightchart.text.normalization import collapse_whitespace, normalize_nfc
from web.worklist.answers import PatientAnswers, log_answers_access, read_answers, verify_answers
from web.worklist.lists import abort_not_found
from web.worklist.lists.navigation import navigate_from_patient
from web.worklist.pages import get_language, get_patient_path, render_page
from web.worklist.patient.view import PatientView
from web.worklist.service import get_service
from web.worklist.verdict_labels import load_labels
from web.worklist.verified_entries import verify_entries

MAX_REASON_LENGTH = 1000
_PATIENT_RULE = "/patients/of/<int(max=9223372036854775807):record_id>"

blueprint = Blueprint("patient", __name__)


@dataclass(frozen=True)
class PatientDetail:
    """What the user may see of one patient. Access to it has already been logged."""

    record_id: int
    patient_id: str | None
    entries: list[WorklistEntry]  # Newest first.
    answers: PatientAnswers
    flags: list[WorklistFlag]
    is_verified: bool


@blueprint.get(_PATIENT_RULE)
def show_patient(record_id: int) -> Response:
    return _render_patient(_load_patient(record_id))


@blueprint.post(_PATIENT_RULE)
def close_flag(record_id: int) -> Response:
    detail = _load_patient(record_id)
    reason = collapse_whitespace(normalize_nfc(request.form.get("reason", "")).replace("\0", ""))
    flag_ids = set(request.form.get("flag", "").split())
    if not (selected_flags := [flag for flag in detail.flags if flag.flag_id in flag_ids]):
        return _render_patient(detail, "gone", 409)
    if not reason or len(reason) > MAX_REASON_LENGTH:
        return _render_patient(detail, "bad_reason", 400)
    with get_service().open_transaction() as cursor:
        closed_flags = flags.close_flags(cursor, selected_flags, reason, g.user.name)
        for flag in closed_flags:
            report_ids = filter(None, [flag.report_id])
            access_log.record_access(cursor, g.user.name, "flag_closed", report_ids, flag.rule)
    if not closed_flags:
        detail = _load_patient(record_id)
        closures = [(item.flag_id, item.closed_by, item.close_reason) for item in detail.flags]
        # An identical closure is no conflict: a double click submits the form twice.
        if (selected_flags[0].flag_id, g.user.name, reason) not in closures:
            return _render_patient(detail, "closed_already", 409)
    return redirect(f"{get_patient_path(record_id)}#flags", 303)


def _load_patient(record_id: int) -> PatientDetail:
    service = get_service()
    with service.open_transaction() as cursor:
        report_ids = scope.find_same_patient_reports(cursor, g.user, record_id)
        stored_entries = entries.read_entries(cursor, g.user, report_ids)
        service.load_criteria(cursor, (entry.report.model_version for entry in stored_entries))
        load_labels(cursor, stored_entries)
    # The source is read between transactions, so that a slow source holds none open.
    entries_by_id, is_verified = verify_entries(g.user, stored_entries)
    with service.open_transaction() as cursor:
        anchor_id = next(iter(entries_by_id), record_id)
        answers = PatientAnswers([])
        if entries_by_id or record_id not in report_ids:
            answers = read_answers(cursor, g.user, anchor_id, include_flagged=True)
    answers = verify_answers(g.user, answers)
    patient_entries = list(entries_by_id.values())
    patient_ids = [entry.report.patient_id for entry in patient_entries]
    patient_ids += [form.response.patient_id for form in answers.forms]
    if not patient_ids:
        abort_not_found()
    with service.open_transaction() as cursor:
        shown_ids = [entry.report.id for entry in patient_entries]
        access_log.record_access(cursor, g.user.name, "search", shown_ids)
        log_answers_access(cursor, g.user, shown_ids[:1], answers)
        response_ids = {form.response.record_id for form in answers.forms if form.response.scales}
        stored_flags = flags.read_flags(cursor, [*entries_by_id, *response_ids])
    visible_ids = {flag.flag_id for entry in patient_entries for flag in entry.report.flags}
    return PatientDetail(
        record_id,
        patient_ids[0],
        patient_entries,
        answers,
        [
            flag
            for flag in stored_flags
            if flag.flag_id in visible_ids
            or (flag.report_id is None and flag.response_ids <= response_ids)
        ],
        is_verified,
    )


def _render_patient(
    detail: PatientDetail, error_code: str | None = None, status: int = 200
) -> Response:
    settings = get_service().settings
    view = PatientView(
        [entry.report for entry in detail.entries],
        detail.answers.forms,
        detail.flags,
        get_language(),
        settings.schedule.effective_timezone,
    )
    return render_page(
        "patient.html",
        status,
        detail=detail,
        navigation=navigate_from_patient(detail.record_id, detail.patient_id, detail.is_verified),
        view=view,
        error_code=error_code,
        form_data=request.form,
        max_reason_length=MAX_REASON_LENGTH,
        search_term=detail.patient_id,
    )
