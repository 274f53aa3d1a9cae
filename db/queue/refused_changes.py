"""The counts that the guard last showed for each stopped pool. A confirmation covers only these."""

from collections import Counter
from collections.abc import Mapping

from psycopg2.extras import Json

from db.connection import Cursor, fetch_all, fetch_one


def load_shown_counts(cursor: Cursor, pool: str) -> Counter[str]:
    query = "SELECT counts FROM nightchart.refused_changes WHERE pool = %(pool)s"
    row = fetch_one(cursor, query, pool=pool)
    return Counter(row.counts if row else {})


def record_shown_counts(
    cursor: Cursor, counts_by_pool: Mapping[str, Counter[str]], is_unattended: bool = False
) -> None:
    """Store `counts_by_pool`, the record counts by cause, as shown to the operator.

    If `is_unattended`, they are stored only if no other counts are, because an operator who has
    read the earlier ones would otherwise confirm counts that nobody has seen.
    """
    if not counts_by_pool or (
        is_unattended and fetch_all(cursor, "SELECT pool FROM nightchart.refused_changes")
    ):
        return
    cursor.executemany(
        """
        INSERT INTO nightchart.refused_changes (pool, counts) VALUES (%s, %s)
        ON CONFLICT (pool) DO UPDATE SET counts = excluded.counts
        """,
        [(pool, Json(counts)) for pool, counts in counts_by_pool.items()],
    )


def clear_shown_counts(cursor: Cursor, pool: str) -> None:
    cursor.execute("DELETE FROM nightchart.refused_changes WHERE pool = %s", [pool])
