"""Build the SQL that scans `search_index`, newest record first.

A GIN index returns all its matches, unordered. The scan therefore searches the latest periods one
at a time, and ends when its consumer has enough rows. Only keys that are too rare to fill a page
from those periods are searched in all earlier ones, so neither case reads many rows.
"""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from db.worklist.search.keys import compute_period

RECENT_PERIOD_COUNT = 8


def build_keys_condition(key_groups: Sequence[Collection[int]], has_search_keys: bool) -> str:
    """Return an SQL condition: `keys` has one key of each group, and all keys of the search.

    GIN intersects conditions in their order, so the first group should be a selective one. Single
    keys share one condition, within which GIN starts from the rarest.
    """
    single_keys = [key for key_group in key_groups if len(key_group) == 1 for key in key_group]
    required_sql = f"ARRAY{single_keys}::int[]"
    if has_search_keys:  # They are not in the statement, because a hash of a word can be guessed.
        required_sql += " || (SELECT search_keys::int[] FROM pg_temp.lookup_value)"
    conditions = [f"keys && ARRAY{list(group)}::int[]" for group in key_groups if len(group) != 1]
    if single_keys or has_search_keys:
        index = int(bool(key_groups) and len(key_groups[0]) != 1)
        conditions.insert(index, f"keys @> ({required_sql})")
    return " AND ".join(conditions)


def build_scan_sql(keys_condition: str, since: datetime | None, before: datetime | None) -> str:
    """Return a query for (record_id, content_hash), which may exceed `since` and `before`."""
    first_period = compute_period(since) if since else 0
    last_period = compute_period(before or datetime.max.replace(tzinfo=UTC))
    rows_sql = "SELECT record_id, content_hash, authored_at FROM nightchart.search_index"
    return f"""
        WITH RECURSIVE periods (number, rank) AS (  -- Loose index scan. It is evaluated lazily.
            SELECT max(period), 0 FROM nightchart.search_index WHERE period <= {last_period}
            UNION ALL
            SELECT (SELECT max(period) FROM nightchart.search_index WHERE period < number),
                   -- A few records that are misdated in the future must not use up the count.
                   rank + (number <= {compute_period(datetime.now(UTC))})::int
            FROM periods WHERE number > {first_period} AND rank < {RECENT_PERIOD_COUNT}
        )
        SELECT record_id, content_hash FROM periods, LATERAL (
            {rows_sql}
            WHERE rank < {RECENT_PERIOD_COUNT} AND keys @> ARRAY[number] AND {keys_condition}
            UNION ALL {rows_sql}
            WHERE rank = {RECENT_PERIOD_COUNT} AND {keys_condition}
                -- The addition keeps the planner from using the index on `period`.
                AND period + 0 BETWEEN {first_period} AND number
            ORDER BY authored_at DESC NULLS LAST, record_id DESC
        ) AS matches
        WHERE number IS NOT NULL
    """
