"""Store and read physicians' corrections. The view `report_results` applies the current ones."""

from dataclasses import asdict, dataclass
from typing import Any

from msgspec import convert

from db.binary_copy import copy_rows
from db.connection import Cursor, fetch_all, fetch_one
from nightchart.exports.rows import ReportCorrection
from nightchart.reports.corrections.patterns import FactKind


@dataclass(frozen=True)
class FactEdit:
    """The columns of `corrections` that say what changes."""

    fact: FactKind
    action: str
    supersedes: int | None = None
    original: dict[str, Any] | None = None
    original_pattern: dict[str, Any] | None = None
    replacement: dict[str, Any] | None = None
    replacement_pattern: dict[str, Any] | None = None


@dataclass(frozen=True)
class CorrectionContext:
    """The other columns of `corrections`: who corrects which version of which report."""

    record_id: int
    follows: int
    patient_id: str | None
    content_hashes: list[str]
    text_digest: str | None
    note: str
    username: str


class StoredCorrection(ReportCorrection, gc=False):
    """A row of `record_corrections`."""

    supersedes: int | None
    original_pattern: dict[str, Any] | None
    is_current: bool


def insert_correction(cursor: Cursor, edit: FactEdit, context: CorrectionContext) -> bool:
    """Insert `edit`, or return False if `context.follows` is not the latest correction's id."""
    cursor.execute(
        "SELECT pg_advisory_xact_lock(hashtext('nightchart correction'), hashtext(%s::text))",
        [context.record_id],
    )
    if get_latest_correction_id(cursor, context.record_id) != context.follows:
        return False
    values = asdict(edit) | asdict(context)
    copy_rows(cursor, "nightchart.corrections", list(values), [list(values.values())])
    return True


def get_latest_correction_id(cursor: Cursor, record_id: int) -> int:
    query = "SELECT coalesce(max(id), 0) FROM nightchart.corrections WHERE record_id = %(id)s"
    return int(fetch_one(cursor, query, id=record_id)[0])


def read_corrections(cursor: Cursor, record_id: int) -> list[StoredCorrection]:
    """Return the record's corrections, newest first, except those made for another patient."""
    query = f"""
        SELECT {", ".join(StoredCorrection.__struct_fields__)} FROM nightchart.record_corrections
        WHERE record_id = %(id)s ORDER BY correction_id DESC
    """
    rows = fetch_all(cursor, query, id=record_id)
    return [convert(row._asdict(), StoredCorrection) for row in rows]
