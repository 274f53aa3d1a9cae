"""The rows of a list that are questionnaire responses, for patients who may have no report."""

from dataclasses import dataclass

from flask import g

from db.worklist import entries, flags, scope
from db.worklist.entries import StoredResponse
from db.worklist.flags import WorklistFlag
from web.worklist.answers import PatientAnswers, verify_answers
from web.worklist.answers.view import ResponseForm
from web.worklist.service import get_service
from web.worklist.verified_entries import verify_entries


@dataclass(frozen=True)
class ResponseRow:
    response: StoredResponse
    open_flags: list[WorklistFlag]
    page_record_id: int  # Of the patient's page: the response, or the report that grants access.


def load_response_rows(record_ids: list[int]) -> tuple[list[ResponseRow], PatientAnswers]:
    """Return the rows that the source still has in the user's scope, and the answers to log."""
    if not record_ids:
        return [], PatientAnswers([], is_verified=True)
    with get_service().open_transaction() as cursor:
        responses = entries.read_responses(cursor, record_ids)
        granting_ids = scope.find_granting_reports(cursor, g.user, record_ids)
        granting_entries = entries.read_entries(cursor, g.user, list({*granting_ids.values()}))
        visible_ids = scope.find_visible_flag_ids(cursor, g.user, record_ids)
        open_flags = [
            flag
            for flag in flags.read_flags(cursor, record_ids)
            if flag.flag_id in visible_ids and not flag.closed_at
        ]
    verified_entries, _ = verify_entries(g.user, granting_entries)
    forms = [
        ResponseForm(response, None)
        for response in responses
        if response.record_id not in granting_ids
        or granting_ids[response.record_id] in verified_entries
    ]
    answers = verify_answers(g.user, PatientAnswers(forms))
    rows = [
        ResponseRow(
            response,
            [
                flag
                for flag in open_flags
                if flag.record_id == response.record_id and response.scales
            ],
            granting_ids.get(response.record_id, response.record_id),
        )
        for response in (form.response for form in answers.forms)
    ]
    return rows, answers


def keep_one_row_per_patient(
    rows: list[ResponseRow], excluded_patient_ids: set[str | None]
) -> list[ResponseRow]:
    """Return each patient's first row, unless the patient is in `excluded_patient_ids`."""
    first_rows: dict[str | None, ResponseRow] = {}
    for row in rows:
        if row.response.patient_id not in excluded_patient_ids:
            first_rows.setdefault(row.response.patient_id, row)
    return list(first_rows.values())
