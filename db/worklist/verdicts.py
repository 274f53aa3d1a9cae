"""Physicians' verdicts on results. The view `current_verdicts` has those that are still valid."""

from dataclasses import asdict, dataclass
from datetime import datetime

from db.binary_copy import copy_rows
from db.connection import Cursor, fetch_all, fetch_one
from db.source.verification import StoredVersion


@dataclass(frozen=True)
class NewVerdict:
    record_id: int
    follows: int
    patient_id: str | None
    content_hashes: list[str]
    text_digest: str | None
    agrees: bool
    label: str
    note: str
    seen_state: str
    seen_reason: str | None
    seen_label: str | None
    model_version: str | None
    username: str


@dataclass(frozen=True)
class Verdict:
    id: int
    agrees: bool
    label: str
    note: str
    seen_state: str
    seen_label: str | None
    model_version: str | None
    username: str
    given_at: datetime
    is_current: bool


def build_has_verdict_sql(id_column: str) -> str:
    """Return an SQL condition: the record whose id is in `id_column` has a current verdict."""
    # OFFSET 0 forces an index lookup per row; a join would read all verdicts.
    return f"""EXISTS (
        SELECT FROM nightchart.current_verdicts v WHERE v.record_id = {id_column} OFFSET 0
    )"""


def build_is_open_sql(id_column: str) -> str:
    """Return an SQL condition: the report in `id_column` awaits a verdict, whatever its age."""
    return f"(state IN ('needs_review', 'quarantined') AND NOT {build_has_verdict_sql(id_column)})"


def insert_verdict(cursor: Cursor, verdict: NewVerdict) -> bool:
    """Insert `verdict`, or return False if `verdict.follows` is not the latest verdict's id."""
    cursor.execute(
        "SELECT pg_advisory_xact_lock(hashtext('nightchart verdict'), hashtext(%s::text))",
        [verdict.record_id],
    )
    if get_latest_verdict_id(cursor, verdict.record_id) != verdict.follows:
        return False
    values = asdict(verdict)
    copy_rows(cursor, "nightchart.verdicts", list(values), [list(values.values())])
    return True


def get_latest_verdict_id(cursor: Cursor, record_id: int) -> int:
    query = "SELECT coalesce(max(id), 0) FROM nightchart.verdicts WHERE record_id = %(id)s"
    return int(fetch_one(cursor, query, id=record_id)[0])


def read_current_labels(cursor: Cursor) -> list[tuple[StoredVersion, str]]:
    """Return the label of each current verdict, with the report version that it holds for."""
    query = """
        SELECT l.key, l.patient_id, l.content_hash, l.reason, v.label
        FROM nightchart.current_verdicts v JOIN nightchart.ledger l ON l.id = v.record_id
        ORDER BY l.id
    """
    return [
        (StoredVersion(("", key), patient_id, content_hash, reason), label)
        for key, patient_id, content_hash, reason, label in fetch_all(cursor, query)
    ]


def read_verdicts(cursor: Cursor, record_ids: list[int]) -> dict[int, list[Verdict]]:
    """Return each record's verdicts, newest first, except those given for another patient."""
    rows = fetch_all(
        cursor,
        """
        SELECT record_id, verdict_id, agrees, label, note, seen_state, seen_label, model_version,
               username, given_at, EXISTS (
                   SELECT FROM nightchart.current_verdicts WHERE verdict_id = v.verdict_id OFFSET 0
               )
        FROM nightchart.record_verdicts v WHERE record_id = ANY(%(ids)s::bigint[])
        ORDER BY verdict_id DESC
        """,
        ids=record_ids,
    )
    verdicts_by_record: dict[int, list[Verdict]] = {record_id: [] for record_id in record_ids}
    for record_id, *fields in rows:
        verdicts_by_record[record_id].append(Verdict(*fields))
    return verdicts_by_record
