"""Count the ledger's records without reading it. Triggers append increments to `ledger_counts`."""

from typing import Any

from db.connection import Cursor, fetch_all, fetch_one


def count_by_outcome(cursor: Cursor) -> list[Any]:
    """Return pool, state, reason and record_count for each combination that has records."""
    query = """
        SELECT pool, state, reason, sum(record_count)::bigint AS record_count
        FROM nightchart.ledger_counts GROUP BY 1, 2, 3 HAVING sum(record_count) > 0
    """
    return fetch_all(cursor, query)


def count_records(cursor: Cursor, pool: str, condition: str) -> int:
    """Count the records of `pool` that match `condition`, an SQL predicate on state and reason."""
    query = f"""
        SELECT coalesce(sum(record_count), 0) FROM nightchart.ledger_counts
        WHERE pool = %(pool)s AND {condition}
    """
    return int(fetch_one(cursor, query, pool=pool)[0])


def fold_increments(cursor: Cursor) -> None:
    """Replace the increments with their sums."""
    cursor.execute("""
        WITH increments AS (DELETE FROM nightchart.ledger_counts RETURNING *)
        INSERT INTO nightchart.ledger_counts
        SELECT pool, instrument, state, reason, sum(record_count) FROM increments
        GROUP BY 1, 2, 3, 4 HAVING sum(record_count) <> 0
    """)
