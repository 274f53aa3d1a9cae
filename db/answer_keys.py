"""Approvals of scoring keys. From its start date on, an approval replaces all earlier ones."""

from datetime import date, datetime
from typing import NamedTuple

from db.connection import Cursor, fetch_all


class KeyApproval(NamedTuple):
    instrument: str
    key: str
    key_version: str
    approved_by: str
    approved_at: datetime
    wording: str | None  # A digest of the form's item texts, if the source had them at approval.
    content: str
    applies_from: date | None = None  # None applies the key to responses of any date.


_COLUMNS = ", ".join(KeyApproval._fields)


def insert_approval(cursor: Cursor, normalized_instrument: str, approval: KeyApproval) -> None:
    cursor.execute(
        f"INSERT INTO nightchart.answer_keys (folded_instrument, {_COLUMNS}) VALUES %s",
        [(normalized_instrument, *approval)],
    )


def load_current_approvals(cursor: Cursor) -> dict[str, list[KeyApproval]]:
    """Return the effective approvals in date order, keyed by normalized instrument name."""
    query = f"""
        SELECT folded_instrument, {_COLUMNS} FROM nightchart.answer_keys AS approval
        WHERE NOT EXISTS (
            SELECT FROM nightchart.answer_keys
            WHERE folded_instrument = approval.folded_instrument AND id > approval.id
              AND (applies_from IS NULL OR applies_from <= approval.applies_from)
        )
        ORDER BY folded_instrument, id
    """
    approvals: dict[str, list[KeyApproval]] = {}
    for name, *fields in fetch_all(cursor, query):
        approvals.setdefault(name, []).append(KeyApproval(*fields))
    return approvals


def load_approvals_by_version(
    cursor: Cursor, versions: list[str | None]
) -> dict[tuple[str, str | None], KeyApproval]:
    """Return the latest approval of each key in `versions`, by (normalized instrument, version)."""
    query = f"""
        SELECT folded_instrument, {_COLUMNS} FROM nightchart.answer_keys
        WHERE key_version = ANY(%(versions)s::text[]) ORDER BY id
    """
    rows = fetch_all(cursor, query, versions=versions)
    return {(row.folded_instrument, row.key_version): KeyApproval(*row[1:]) for row in rows}


def count_awaiting_approval(cursor: Cursor) -> list[tuple[str, str, int]]:
    """Return (instrument, reason, response count) for responses that await a key approval."""
    query = """
        SELECT instrument, reason, count(*) AS responses FROM nightchart.ledger
        WHERE pool = 'answers' AND reason IN ('no_key', 'wording_changed')
        GROUP BY instrument, reason ORDER BY responses DESC, instrument
    """
    return fetch_all(cursor, query)
