"""Read the stored facts from which flags are derived, and store the flags of `flag_batch`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Raw, Struct

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all
from db.results.current import ANSWERS_VIEW, REPORTS_VIEW, iter_view_rows


class ReportFacts(Struct, gc=False):
    """JSON stays unparsed, so that a value that cannot be parsed fails only its own patient."""

    id: str
    patient_id: str | None
    content_hash: str
    authored_at: datetime | None
    age_years: float | None
    fsiq: float | None
    adaptive_score: float | None
    scores: Raw
    diagnoses: Raw
    symptoms: Raw
    text_flags: Raw


class ResponseFacts(Struct, gc=False):
    patient_id: str | None
    content_hash: str
    answered_at: datetime | None
    age_years: float | None
    informant: str | None
    key: str | None
    screens: Raw
    symptoms: Raw


class FlagRow(NamedTuple):
    """A row of `nightchart.flags`."""

    id: str
    patient_id: str | None
    report_record_id: int | None
    report_hash: str | None
    response_record_id: int | None
    response_hash: str | None
    rule: str
    rule_rank: int
    message: str
    details: dict[str, str | float]
    start_char: int | None
    end_char: int | None
    quote: str | None
    evidence_digest: str


class FlagCount(Struct):
    rule: str
    flags: int


_COLUMN_TYPES = dict.fromkeys(FlagRow._fields, "text") | {
    "report_record_id": "bigint",
    "response_record_id": "bigint",
    "rule_rank": "int",
    "details": "json",
    "start_char": "int",
    "end_char": "int",
}
_HAS_RECORD_ID_SQL = "record_id = ANY(%(ids)s::bigint[])"


def load_report_facts(cursor: Cursor, record_ids: Sequence[int]) -> dict[int, ReportFacts]:
    """Return the facts by ledger id.

    A result from before schema 0009 is omitted: its empty diagnoses would raise false flags.
    """
    condition = f"{_HAS_RECORD_ID_SQL} AND has_facts"
    return dict(iter_view_rows(cursor, REPORTS_VIEW, ReportFacts, condition, ids=record_ids))


def load_response_facts(cursor: Cursor, record_ids: Sequence[int]) -> dict[int, ResponseFacts]:
    condition = f"{_HAS_RECORD_ID_SQL} AND state = 'scored' AND content_hash IS NOT NULL"
    return dict(iter_view_rows(cursor, ANSWERS_VIEW, ResponseFacts, condition, ids=record_ids))


def load_coded_diagnoses(cursor: Cursor) -> dict[int, list[Any]]:
    """Return the rows (diagnosis, diagnosed_at) of each patient index of `flag_batch`."""
    query = """
        SELECT patient_index, diagnosis, diagnosed_at FROM flag_batch AS batch, LATERAL (
            SELECT * FROM nightchart.coded_diagnoses WHERE patient_id = batch.patient_id OFFSET 0
        ) AS coded
    """
    rows_by_patient = defaultdict(list)
    for row in fetch_all(cursor, query):
        rows_by_patient[row.patient_index].append(row)
    return rows_by_patient


def load_closed_evidence(cursor: Cursor, record_ids: Sequence[int]) -> dict[str, str]:
    """Return the evidence digest of each flag id that was closed for a record's present patient."""
    query = f"""
        SELECT flag_id, evidence_digest
        FROM nightchart.flag_closures c JOIN nightchart.ledger l ON l.id = c.record_id
        WHERE {_HAS_RECORD_ID_SQL} AND evidence_digest IS NOT NULL AND (
            c.patient_id IS NOT DISTINCT FROM l.patient_id OR EXISTS (
                SELECT FROM nightchart.patient_merges m
                WHERE m.patient_id = l.patient_id AND m.former_patient_id = c.patient_id
            )
        )
        ORDER BY flag_id
    """
    return dict(fetch_all(cursor, query, ids=record_ids))


def replace_flags(cursor: Cursor, run_id: int, rows: Iterable[FlagRow]) -> None:
    """Make `rows` the flags of the patients in `flag_batch`. One that stays keeps `raised_at`."""
    copy_to_temporary_table(cursor, "new_flags", _COLUMN_TYPES, rows)
    columns = FlagRow._fields[1:]
    old_values, new_values = (
        ", ".join(f"{table}.{column}::text" for column in columns) for table in ("old", "excluded")
    )
    cursor.execute(
        f"""
        DELETE FROM nightchart.flags WHERE id = ANY(ARRAY(
            SELECT id FROM flag_batch AS batch, LATERAL (
                SELECT id FROM nightchart.flags WHERE patient_id = batch.patient_id
                UNION ALL SELECT id FROM (
                    SELECT id, patient_id FROM nightchart.flags
                    WHERE batch.record_id IN (report_record_id, response_record_id) OFFSET 0
                ) AS of_record WHERE patient_id IS NULL
            ) AS stored
            EXCEPT SELECT id FROM new_flags
        ));

        INSERT INTO nightchart.flags AS old ({", ".join(FlagRow._fields)}, raised_in)
        SELECT *, %s FROM new_flags
        ON CONFLICT (id) DO UPDATE
        SET ({", ".join(columns)}) = ({", ".join(f"excluded.{column}" for column in columns)})
        WHERE ({old_values}) IS DISTINCT FROM ({new_values})
        """,
        [run_id],
    )


def count_flags(cursor: Cursor) -> list[FlagCount]:
    """Count the current flags of each rule that has any, the most urgent rule first."""
    return [FlagCount(*row) for row in fetch_all(cursor, "TABLE nightchart.flag_counts")]
