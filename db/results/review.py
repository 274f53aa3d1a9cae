"""Select a night's or a patient's reports for the review page."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from msgspec import Struct, convert

from db.connection import Cursor, fetch_all, hash_patient_id
from db.results import current
from db.worklist.verdicts import build_is_open_sql
from nightchart.exports.rows import (
    ReportCorrection,
    StoredDiagnosis,
    StoredFlag,
    StoredScore,
    StoredSymptom,
)
from nightchart.results import Quote

STATES_BY_URGENCY = ("needs_review", "quarantined", "scored", "extracted", "skipped", "pending")
# These reasons concern the patient, so they sort before reasons that only concern the model.
CLINICAL_REASONS = (
    "conflicting_scores",
    "conflicting_impression",
    "invalid_session",
    "unread_picture",
    "unsure",
)
# new: new or amended. open: older, awaiting a verdict. earlier: older, just scored or rescored.
REPORT_GROUPS = ("new", "open", "earlier")
IS_OPEN_SQL = build_is_open_sql("report_results.record_id")
_IS_RAISED_IN_WINDOW_SQL = """
    status = 'open' AND raised_in >= %(first_run_id)s AND (raised_in >= %(next_run_id)s) IS NOT TRUE
"""

CountKey = tuple[str, str, str | None, bool]
"""The key by which reports are counted: (group, state, label, is_flagged)."""


class StoredReport(Struct, gc=False):
    id: str
    patient_id: str | None
    state: str
    reason: str | None = None
    bytes: int = 0
    content_hash: str | None = None  # Hash of the version that was scored.
    label: str | None = None
    probabilities: dict[str, float] | None = None
    unquoted: float | None = None
    model_version: str | None = None
    scored_at: datetime | None = None
    evidence: list[Quote] = []
    fsiq: float | None = None
    adaptive_score: float | None = None
    impression: str | None = None
    scores: list[StoredScore] = []
    authored_at: datetime | None = None
    age_years: float | None = None
    sex: str | None = None
    department: str | None = None
    diagnoses: list[StoredDiagnosis] = []
    symptoms: list[StoredSymptom] = []
    flags: list[StoredFlag] = []  # The most urgent first.
    has_facts: bool = True  # False without a result, or if it predates diagnoses and symptoms.
    corrections: list[ReportCorrection] = []  # The facts above already reflect them.

    @property
    def open_flags(self) -> list[StoredFlag]:
        return [flag for flag in self.flags if flag.status == "open"]

    def restrict_flags(self, allowed_ids: Container[str]) -> None:
        """Remove each flag that would disclose a response, or a report not in `allowed_ids`."""
        self.flags = [
            flag
            for flag in self.flags
            if not flag.response_id
            and flag.details.get("previous_report_id", self.id) in allowed_ids
        ]


class ResponseFlag(Struct, gc=False):
    """A flag that rests on responses alone, and the version of the latest of them."""

    patient_id: str | None
    instrument: str
    content_hash: str | None
    authored_at: datetime | None
    flag: StoredFlag


@dataclass(frozen=True)
class ReportSelection:
    reports: list[tuple[str, StoredReport]]  # (group, report), most urgent first.
    counts: Counter[CountKey]  # Includes the reports beyond the limit.


@dataclass(frozen=True)
class ReviewRun:
    id: int
    night: date | None
    state: str
    started_at: datetime
    had_reports: bool  # Reports were queued, whether or not the run scored them.
    has_problem: bool
    source_digest: str | None = None  # None unless the run synchronized the ledger with the source.
    is_daytime: bool = False
    origin_run_id: int | None = None  # The first of the open runs that a daytime run took over.


def read_runs(cursor: Cursor) -> list[ReviewRun]:
    """Return all runs, oldest first."""
    query = """
        SELECT id, night, state, started_at, coalesce(queued > 0, false), problem IS NOT NULL,
               source_digest, is_daytime, origin_run_id
        FROM nightchart.runs LEFT JOIN nightchart.run_pools ON run_id = id AND pool = 'reports'
        ORDER BY id
    """
    return [ReviewRun(*row) for row in fetch_all(cursor, query)]


def select_run_reports(
    cursor: Cursor,
    first_run: ReviewRun,
    next_run: ReviewRun | None,
    limit: int,
    allowed_ids: list[str] | None = None,
) -> ReportSelection:
    """Select the reports scored or discovered from `first_run` up to, but excluding, `next_run`.

    So are those on which these runs raised a flag. If `next_run` is None, open reports are
    included too. `allowed_ids` restricts the report ids.
    """
    candidates_sql = f"""
        WITH run_batches AS (
            SELECT id FROM nightchart.batches
            WHERE run_id >= %(first_run_id)s AND (run_id >= %(next_run_id)s) IS NOT TRUE
        ), newly_flagged AS (
            SELECT report_record_id FROM nightchart.flag_results WHERE {_IS_RAISED_IN_WINDOW_SQL}
        ), moved_reports AS (
            -- A restricted page lists a report that entered a department or physician's scope.
            SELECT id FROM nightchart.ledger
            WHERE %(allowed_ids)s::text[] IS NOT NULL AND pool = 'reports' AND state <> 'pending'
              AND arrived_in >= %(first_run_id)s AND (arrived_in >= %(next_run_id)s) IS NOT TRUE
              AND queued_at < %(since)s
        ), candidates AS MATERIALIZED (
            SELECT record_id, id, state, reason, label, content_hash, authored_at,
                   queued_at >= %(since)s AND is_in_window AS is_recent, {IS_OPEN_SQL} AS is_open,
                   is_moved
            FROM {current.REPORTS_VIEW}, LATERAL (SELECT CASE WHEN result_batch IS NULL
                THEN queued_at >= %(since)s AND (queued_at >= %(until)s) IS NOT TRUE
                ELSE result_batch IN (SELECT id FROM run_batches) END AS is_in_window,
                record_id IN (SELECT id FROM moved_reports) AS is_moved
            ) AS membership
            WHERE is_current AND (is_in_window OR %(next_run_id)s IS NULL AND {IS_OPEN_SQL}
                                  OR is_moved OR record_id IN (TABLE newly_flagged))
        ), earlier_results AS MATERIALIZED (
            -- An index-only scan, so that only the few matching results are read from the table.
            SELECT batch_id, record_id FROM nightchart.predictions
            WHERE batch_id < (SELECT min(id) FROM run_batches)
              AND record_id IN (SELECT record_id FROM candidates WHERE is_recent)
        ), earlier_hashes AS (
            SELECT DISTINCT record_id, content_hash
            FROM earlier_results JOIN nightchart.predictions USING (batch_id, record_id)
        )
        SELECT candidates.*,
               CASE WHEN is_moved OR is_recent AND earlier_hashes.record_id IS NULL THEN 'new'
                    WHEN is_open THEN 'open' ELSE 'earlier' END AS report_group
        FROM candidates LEFT JOIN earlier_hashes USING (record_id, content_hash)
    """
    return _select_reports(
        cursor,
        candidates_sql,
        order="""
            array_position(%(groups)s, report_group), flag_rank, array_position(%(states)s, state),
            array_position(%(reasons)s, reason)
        """,
        limit=limit,
        allowed_ids=allowed_ids,
        groups=list(REPORT_GROUPS),
        reasons=list(CLINICAL_REASONS),
        first_run_id=first_run.id,
        since=first_run.started_at,
        next_run_id=next_run and next_run.id,
        until=next_run and next_run.started_at,
    )


def select_patient_reports(
    cursor: Cursor, patient_id: str, limit: int, allowed_ids: list[str] | None = None
) -> ReportSelection:
    """Select the reports of `patient_id`, newest first, as a single group."""
    candidates_sql = f"""
        SELECT record_id, id, state, label, authored_at, 'new' AS report_group
        FROM {current.REPORTS_VIEW}
        WHERE is_current AND sha256(textsend(patient_id)) = %(digest)s
    """
    digest = hash_patient_id(patient_id)
    return _select_reports(
        cursor,
        candidates_sql,
        order="report_group",
        limit=limit,
        allowed_ids=allowed_ids,
        digest=digest,
    )


def select_response_flags(
    cursor: Cursor, selection: tuple[ReviewRun, ReviewRun | None] | str, limit: int
) -> list[ResponseFlag]:
    """Select the flags that rest on no report: of a range of runs, or of a patient id."""
    parameters: dict[str, Any]
    if isinstance(selection, str):
        condition = "status = 'open' AND sha256(textsend(f.patient_id)) = %(digest)s"
        parameters = {"digest": hash_patient_id(selection)}
    else:
        condition, (first_run, next_run) = _IS_RAISED_IN_WINDOW_SQL, selection
        parameters = {"first_run_id": first_run.id, "next_run_id": next_run and next_run.id}
    query = f"""
        SELECT f.patient_id, a.instrument, a.content_hash, f.authored_at, json_build_object(
            'rule', rule, 'message', message, 'details', details, 'response_id', response_id,
            'start_char', 0, 'end_char', 0, 'quote', ''
        ) AS flag
        FROM nightchart.flag_results f JOIN {current.ANSWERS_VIEW} a USING (record_id)
        WHERE report_record_id IS NULL AND {condition}
        ORDER BY rule_rank, f.authored_at DESC NULLS LAST, flag_id LIMIT %(limit)s
    """
    rows = fetch_all(cursor, query, limit=limit, **parameters)
    return [convert(row._asdict(), ResponseFlag) for row in rows]


def _select_reports(
    cursor: Cursor, candidates_sql: str, order: str, **parameters: Any
) -> ReportSelection:
    """Return the candidates within the limit, sorted by `order` and then newest first.

    This runs two queries, so `cursor` must be in a transaction with a single snapshot.
    """
    rows = fetch_all(
        cursor,
        f"""
        WITH allowed AS (
            SELECT *, (SELECT min(rule_rank) FROM nightchart.flag_results
                       WHERE report_record_id = all_candidates.record_id AND status = 'open')
                     AS flag_rank
            FROM ({candidates_sql}) AS all_candidates
            WHERE %(allowed_ids)s::text[] IS NULL OR id = ANY(%(allowed_ids)s::text[])
        ), displayed AS (
            SELECT report_group, record_id,
                   row_number() OVER (ORDER BY {order}, authored_at DESC NULLS LAST, record_id)
            FROM allowed ORDER BY row_number LIMIT %(limit)s
        )
        SELECT *, NULL AS state, NULL AS label, NULL AS is_flagged, NULL AS count FROM displayed
        UNION ALL
        SELECT report_group, NULL, NULL, state, label, flag_rank IS NOT NULL, count(*) FROM allowed
        GROUP BY report_group, state, label, flag_rank IS NOT NULL ORDER BY row_number
        """,
        states=list(STATES_BY_URGENCY),
        **parameters,
    )
    groups = {row.record_id: row.report_group for row in rows if row.record_id}
    condition = "record_id = ANY(%(ids)s::bigint[])"
    reports = dict(
        current.iter_view_rows(
            cursor, current.REPORTS_VIEW, StoredReport, condition, ids=list(groups)
        )
    )
    return ReportSelection(
        [(group, reports[record_id]) for record_id, group in groups.items()],
        Counter(
            {
                (row.report_group, row.state, row.label, row.is_flagged): row.count
                for row in rows
                if not row.record_id
            }
        ),
    )
