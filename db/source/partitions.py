"""Divide a source relation into ranges of its key column, which can be scanned independently.

Only the source compares keys with these bounds, in the column's own type and collation.
"""

import re
from typing import Any, NamedTuple

from psycopg2.sql import SQL, Composable, Literal

from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Cursor, DatabaseError
from db.source.reader import Source
from db.source.relation import Relation, is_searchable_key

MAX_PARTITION_BYTES = 2**30  # Of text, all of which a partition's first scan hashes.
_SAMPLE_ROW_COUNT = 100
_PLAN_TIMEOUT_SECONDS = 30


class KeyRange(NamedTuple):
    """The keys from `lower_key` up to, but excluding, `upper_key`. None is unbounded."""

    lower_key: str | None = None
    upper_key: str | None = None

    def build_filter(self, relation: Relation[Any]) -> Composable:
        """Build a condition for this range. A NULL key belongs to the first range."""
        lower_key, upper_key = self
        if lower_key is None:
            template = "true" if upper_key is None else "({0} < {2} OR {0} IS NULL)"
        else:
            template = "{0} >= {1}" if upper_key is None else "{0} >= {1} AND {0} < {2}"
        return SQL(template).format(
            relation.get_column(relation.key_role), Literal(lower_key), Literal(upper_key)
        )


def can_partition(source: Source) -> bool:
    """Return whether an index orders the keys. Without one, each range would cost a full scan."""
    query = SQL("EXPLAIN (COSTS OFF) ") + _build_key_query(source, SQL("true"), offset=0)

    def read_plan(cursor: Cursor) -> bytes:
        cursor.execute("SET LOCAL enable_sort = off; SET LOCAL enable_seqscan = off")
        cursor.execute(source.encode_query(query))
        return b"\n".join(line for (line,) in cursor.fetchall())

    try:
        plan = source.read_in_snapshot(read_plan, _PLAN_TIMEOUT_SECONDS)
    except DatabaseError:  # The key's type has no ordering.
        return False
    return b"Index" in plan and not re.search(rb"Sort$|Foreign Scan", plan, re.MULTILINE)


def estimate_row_limit(
    source: Source, cursor: Cursor, key_range: KeyRange, max_row_count: int
) -> int:
    """Return the rows per partition, which are fewer than `max_row_count` if the texts are long."""
    relation = source.required_relation
    query = SQL(f"SELECT avg(octet_length(body)) FROM ({{}} LIMIT {_SAMPLE_ROW_COUNT}) AS sample")
    rows_query = relation.build_rows_query(key_range.build_filter(relation), ())
    cursor.execute(source.encode_query(query.format(rows_query)))
    [(mean_bytes,)] = cursor.fetchall()
    return min(max_row_count, int(MAX_PARTITION_BYTES / (mean_bytes or 1)) + 1)


def has_more_rows(source: Source, cursor: Cursor, key_range: KeyRange, row_count: int) -> bool:
    """Return whether `key_range` has more than `row_count` rows, reading no more than that."""
    relation = source.required_relation
    rows_query = relation.build_table_query({}, key_range.build_filter(relation))
    cursor.execute(source.encode_query(rows_query + SQL(f" OFFSET {row_count} LIMIT 1")))
    return cursor.rowcount > 0


def split_range(
    source: Source, key_range: KeyRange, max_row_count: int
) -> tuple[list[KeyRange], int]:
    """Split `key_range` into consecutive ranges, one query for each. Also return their size."""
    row_limit = source.read_in_snapshot(
        lambda cursor: estimate_row_limit(source, cursor, key_range, max_row_count),
        LONG_STATEMENT_TIMEOUT_SECONDS,
    )
    relation = source.required_relation
    ranges: list[KeyRange] = []
    previous_key = key_range.lower_key
    while True:
        condition = KeyRange(None, key_range.upper_key).build_filter(relation)
        if previous_key is not None:
            key_column = relation.get_column(relation.key_role)
            condition += SQL(" AND {} > {}").format(key_column, Literal(previous_key))
        rows = source.fetch_rows(_build_key_query(source, condition, row_limit))
        keys = (source.decode(key) for (key,) in rows)
        if (previous_key := next(filter(is_searchable_key, keys), None)) is None:
            return [*ranges, key_range], row_limit
        ranges.append(KeyRange(key_range.lower_key, previous_key))
        key_range = KeyRange(previous_key, key_range.upper_key)


def _build_key_query(source: Source, condition: Composable, offset: int) -> Composable:
    """Build a query for the few keys that follow the first `offset` rows in key order."""
    relation = source.required_relation
    key_column = relation.get_column(relation.key_role)
    condition = SQL("{} IS NOT NULL AND {}").format(key_column, condition)
    return SQL("SELECT key::text FROM ({} ORDER BY 1 OFFSET {} LIMIT 10) AS keys").format(
        relation.build_table_query({"key": key_column}, condition), Literal(offset)
    )
