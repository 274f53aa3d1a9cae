"""Read the flags of records that `scope` selected, and store a physician's closing of one."""

from datetime import datetime

from msgspec import convert

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all
from nightchart.results import Flag


class WorklistFlag(Flag, gc=False):
    flag_id: str
    record_id: int  # Its report, or else its response.
    patient_id: str | None
    report_id: str | None
    authored_at: datetime | None
    closed_by: str | None
    closed_at: datetime | None
    close_reason: str | None

    @property
    def response_ids(self) -> set[int]:
        """The ledger ids of the responses of a flag that has no report."""
        return {self.record_id, int(self.details.get("other_response_id", self.record_id))}


def read_flags(cursor: Cursor, record_ids: list[int]) -> list[WorklistFlag]:
    """Return the flags of `record_ids`: the open ones first, then by urgency and newest first."""
    query = """
        SELECT rule, message, details, coalesce(start_char, 0) AS start_char,
               coalesce(end_char, 0) AS end_char, coalesce(quote, '') AS quote, flag_id, record_id,
               patient_id, report_id, authored_at, closed_by, closed_at, close_reason
        FROM nightchart.flag_results WHERE flag_id IN (
            SELECT id FROM nightchart.flags WHERE report_record_id = ANY(%(ids)s::bigint[])
               OR response_record_id = ANY(%(ids)s::bigint[]) AND report_record_id IS NULL
        )
        ORDER BY status = 'closed', rule_rank, authored_at DESC NULLS LAST, flag_id
    """
    return [
        convert(row._asdict(), WorklistFlag) for row in fetch_all(cursor, query, ids=record_ids)
    ]


def close_flags(
    cursor: Cursor, flags: list[WorklistFlag], reason: str, username: str
) -> list[WorklistFlag]:
    """Close `flags`, and return those that were not closed already."""
    # These values are sent with COPY, because Postgres may log statement text.
    column_types = {"flag_id": "text", "record_id": "int8", "patient_id": "text", "reason": "text"}
    rows = [(flag.flag_id, flag.record_id, flag.patient_id, reason) for flag in flags]
    copy_to_temporary_table(cursor, "new_closures", column_types, rows)
    statement = """
        INSERT INTO nightchart.flag_closures (
            flag_id, record_id, patient_id, reason, username, evidence_digest
        )
        SELECT *, %(username)s, (SELECT evidence_digest FROM nightchart.flags WHERE id = flag_id)
        FROM new_closures ORDER BY flag_id ON CONFLICT DO NOTHING RETURNING flag_id
    """
    closed_ids = {row.flag_id for row in fetch_all(cursor, statement, username=username)}
    return [flag for flag in flags if flag.flag_id in closed_ids]
