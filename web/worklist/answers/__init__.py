"""Load a patient's questionnaire responses for the report's and the patient's page."""

import logging
from dataclasses import dataclass, replace

from db import answer_keys
from db.connection import Cursor
from db.source.verification import SourceStatus, StoredVersion, read_scopes, verify_records
from db.worklist import access_log, flags, scope
from db.worklist.entries import StoredResponse, read_responses
from db.worklist.users import User
from nightchart.answers.normalization import normalize_text
from nightchart.errors import NightchartError
from web.worklist.answers.view import AnswersView, ResponseForm
from web.worklist.service import get_service
from web.worklist.verified_entries import LIST_TIMEOUT_SECONDS

# The limit applies to scored and unscored responses separately, so that none displaces a score.
MAX_RESPONSES = 24

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PatientAnswers:
    forms: list[ResponseForm]  # Newest first.
    has_more: bool = False
    is_verified: bool = False  # Verified against the source during this request.

    def build_view(self, language: str) -> AnswersView:
        return AnswersView(self.forms, language)


def read_answers(
    cursor: Cursor, user: User, record_id: int, include_flagged: bool = False
) -> PatientAnswers:
    """Read the newest responses of the patient of `record_id` that `user` may see.

    With `include_flagged`, also read the older ones on which an open flag rests.
    """
    limit = scope.MAX_RECORDS_PER_PATIENT if include_flagged else MAX_RESPONSES + 1
    id_groups = scope.find_same_patient_responses(cursor, user, record_id, limit)
    visible_ids = {response_id for id_group in id_groups for response_id in id_group}
    record_ids = {response_id for id_group in id_groups for response_id in id_group[:MAX_RESPONSES]}
    if not record_ids:
        return PatientAnswers([])
    if include_flagged and record_ids != visible_ids:
        for flag in flags.read_flags(cursor, list(visible_ids)):
            if not flag.closed_at and flag.response_ids <= visible_ids:
                record_ids |= flag.response_ids
    stored_responses = read_responses(cursor, list(record_ids))
    approvals = answer_keys.load_approvals_by_version(
        cursor, [response.key_version for response in stored_responses]
    )
    forms = [
        ResponseForm(
            response, approvals.get((normalize_text(response.instrument), response.key_version))
        )
        for response in stored_responses
    ]
    return PatientAnswers(forms, has_more=record_ids != visible_ids)


def log_answers_access(
    cursor: Cursor, user: User, report_ids: list[str], answers: PatientAnswers
) -> None:
    # Log ledger ids: a response id may contain the patient id, as in REDCap.
    if record_ids := sorted(form.response.record_id for form in answers.forms):
        detail = " ".join(map(str, record_ids))
        access_log.record_access(cursor, user.name, "answers", report_ids, detail)


def verify_answers(user: User, answers: PatientAnswers) -> PatientAnswers:
    """Remove the scores of each response that changed in the source after it was scored.

    A response is omitted if the source now has it outside the scope of `user`.
    """
    versions = [
        StoredVersion(form.source_key, response.patient_id, response.content_hash, response.reason)
        for form in answers.forms
        if (response := form.response).scales
    ]
    if not answers.forms:
        return replace(answers, is_verified=True)
    try:
        with get_service().open_source(LIST_TIMEOUT_SECONDS, "answers") as source:
            verifications = verify_records(source, versions, timeout_seconds=LIST_TIMEOUT_SECONDS)
            keys = [form.source_key for form in answers.forms]
            scopes_by_key = read_scopes(source, keys, LIST_TIMEOUT_SECONDS)
    except NightchartError:
        log.exception("Cannot read the source to verify questionnaire responses")
        return answers
    stale_keys = {
        version.key
        for version, verification in zip(versions, verifications, strict=True)
        if verification.status is not SourceStatus.UNCHANGED
    }
    forms = [
        _remove_scores(form) if form.source_key in stale_keys else form
        for form in answers.forms
        if not (scopes := scopes_by_key.get(form.source_key)) or user.can_see(scopes)
    ]
    return replace(answers, forms=forms, is_verified=True)


def _remove_scores(form: ResponseForm) -> ResponseForm:
    response = form.response
    unscored_response = StoredResponse(
        response.id,
        response.instrument,
        response.answered_at,
        "skipped",
        "changed",
        response.patient_id,
        record_id=response.record_id,
    )
    return ResponseForm(unscored_response, None)
