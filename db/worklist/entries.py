"""Read the reports and questionnaire responses with the record ids that `scope` selected."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import Struct

from db.connection import Cursor, fetch_all
from db.results import current
from db.results.current import ANSWERS_VIEW
from db.results.review import StoredReport
from db.worklist import scope, verdicts
from db.worklist.users import User
from db.worklist.verdicts import Verdict
from nightchart.answers.records import ScaleScore, ScreenOutcome, SymptomState


@dataclass(frozen=True)
class WorklistEntry:
    record_id: int
    report: StoredReport
    source_change: str | None  # "amended", "merged" or "reassigned", after its first result.
    verdicts: list[Verdict]

    @property
    def verdict(self) -> Verdict | None:
        return next((verdict for verdict in self.verdicts if verdict.is_current), None)

    @property
    def accepts_verdict(self) -> bool:
        return self.report.state in ("scored", "needs_review", "extracted", "quarantined")

    @property
    def accepts_corrections(self) -> bool:
        report = self.report
        return report.has_facts and report.state in ("scored", "needs_review", "extracted")

    @property
    def top_label(self) -> str | None:
        """The assigned label, or the most probable label if the result was withheld."""
        probabilities = self.report.probabilities or {}
        return self.report.label or max(probabilities, key=probabilities.__getitem__, default=None)


def read_entries(cursor: Cursor, user: User, record_ids: list[int]) -> list[WorklistEntry]:
    """Read `record_ids`, without the flags that rest on a record outside the scope of `user`."""
    condition = "record_id = ANY(%(ids)s::bigint[])"
    reports = dict(
        current.iter_view_rows(
            cursor, current.REPORTS_VIEW, StoredReport, condition, ids=record_ids
        )
    )
    if flagged_ids := [record_id for record_id, report in reports.items() if report.flags]:
        visible_ids = scope.find_visible_flag_ids(cursor, user, flagged_ids)
        for report in reports.values():
            report.flags = [flag for flag in report.flags if flag.flag_id in visible_ids]
    query = """
        SELECT id, CASE loss WHEN 'other_patient' THEN 'reassigned' WHEN 'merged' THEN 'merged'
                        ELSE 'amended' END
        FROM nightchart.ledger
        WHERE id = ANY(%(ids)s::bigint[]) AND changed_in IS NOT NULL AND state <> 'withdrawn'
    """
    changes = dict(fetch_all(cursor, query, ids=record_ids))
    verdicts_by_record = verdicts.read_verdicts(cursor, record_ids)
    return [
        WorklistEntry(
            record_id, reports[record_id], changes.get(record_id), verdicts_by_record[record_id]
        )
        for record_id in record_ids
        if record_id in reports
    ]


class StoredResponse(Struct):
    """A questionnaire response. The optional fields keep their defaults if it has no result."""

    id: str
    instrument: str
    answered_at: datetime | None
    state: str
    reason: str | None
    patient_id: str | None = None
    content_hash: str | None = None
    informant: str | None = None
    item: str | None = None
    key_version: str | None = None
    short_form: bool | None = None
    scales: dict[str, ScaleScore] = {}
    screens: dict[str, ScreenOutcome] = {}
    symptoms: dict[str, Any] | None = None
    symptom_states: dict[str, SymptomState] = {}
    record_id: int = 0


def read_responses(cursor: Cursor, record_ids: list[int]) -> list[StoredResponse]:
    """Return the responses with `record_ids`, newest first."""
    condition = "record_id = ANY(%(ids)s::bigint[])"
    order = "answered_at DESC NULLS LAST, record_id DESC"
    rows = current.iter_view_rows(
        cursor, ANSWERS_VIEW, StoredResponse, condition, order, ids=record_ids
    )
    return [response for _, response in rows]
