"""Collect row counts, a text sample and index usage from the source, for `nightchart check`.

A relation with more than `MAX_COUNTED_ROWS` rows is sampled, so the cost does not grow with it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from psycopg2.sql import SQL, Composable, Identifier, Literal

from db.source.reader import Source
from db.source.relation import RecordKey
from nightchart.text.documents import Unreadable

MAX_COUNTED_ROWS = 50_000
RECORD_SAMPLE_SIZE = 2000
TEXT_SAMPLE_SIZE = 500
MAX_KEY_FILTER_COST = 100  # In the planner's units: a sequential scan of a few thousand rows.

# Keys that are valid in a column of any of these types, and recognizable in a query plan.
_PROBE_KEYS = ("32123", "32321")
_PROBE_KEY_TYPES = ("text", "varchar", "bpchar", "citext", "int2", "int4", "int8", "numeric")
_ESTIMATES_PATTERN = re.compile(rb"\(cost=[\d.]+\.\.([\d.]+) rows=(\d+) width=\d+\)$")


class _PlanNode(NamedTuple):
    total_cost: float
    row_count: int
    details: list[str]


@dataclass(frozen=True)
class SourceSample:
    """The part of a large relation that was read."""

    estimated_row_count: int  # The planner's estimate for the whole relation.
    is_random: bool  # False for a view or a foreign table, of which the first rows are read.
    keys: list[RecordKey]


@dataclass(frozen=True)
class SourceDiagnostics:
    """If `sample` is set, every count is of the sample."""

    sample: SourceSample | None
    row_counts_by_reason: dict[str | None, int]  # The key None counts scorable rows.
    status_counts: dict[str | None, int]  # In lower case, the most frequent first.
    where_counts: dict[str, dict[str, int]]  # Table rows by `where` column and value.
    invalid_date_count: int
    duplicate_key_count: int
    sample_texts: list[str | Unreadable]
    needs_sequential_scan: bool


def collect_source_diagnostics(source: Source) -> SourceDiagnostics:
    relation = source.required_relation
    sample = _sample_source(source) if is_source_large(source) else None
    condition: Composable = SQL("true")
    if sample:
        condition = relation.build_key_filter(sample.keys) if sample.keys else SQL("false")
    reason_counts: Counter[str | None] = Counter()
    status_counts: Counter[str | None] = Counter()
    groups = source.fetch_rows(
        relation.build_records_query(
            "reason, status, count(*), count(*) FILTER (WHERE authored = '-infinity')", condition
        )
        + SQL(" GROUP BY reason, status")
    )
    for reason, status, row_count, _ in groups:
        reason_counts[reason and reason.decode()] += row_count
        status_counts[None if status is None else source.decode(status)] += row_count
    [(duplicate_key_count,)] = source.fetch_rows(
        SQL(
            "SELECT count(*) FROM ({} GROUP BY instrument, key HAVING count(*) > 1) AS keys"
        ).format(relation.build_records_query("1", condition))
    )
    text_rows = source.fetch_rows(
        relation.build_records_query("instrument, key, body", condition)
        + SQL(f" WHERE reason IS NULL LIMIT {TEXT_SAMPLE_SIZE}")
    )
    keys = [(source.decode(instrument), source.decode(key)) for instrument, key, _ in text_rows]
    return SourceDiagnostics(
        sample,
        reason_counts,
        dict(status_counts.most_common()),
        {
            column: _count_where_values(source, column, condition)
            for column in relation.mapping.where
        },
        sum(invalid_date_count for *_, invalid_date_count in groups),
        duplicate_key_count,
        [source.try_extract_text(bytes(body or b"")) for _, _, body in text_rows],
        needs_sequential_scan=bool(keys) and _needs_sequential_scan(source, keys[:2]),
    )


def is_source_large(source: Source) -> bool:
    """Return whether the mapping selects more than `MAX_COUNTED_ROWS` rows."""
    query = SQL("SELECT FROM ({}) AS source_rows OFFSET {} LIMIT 1").format(
        source.required_relation.build_rows_query(SQL("true"), ()), Literal(MAX_COUNTED_ROWS)
    )
    return bool(source.fetch_rows(query))


def _sample_source(source: Source) -> SourceSample:
    """Sample keys and not rows, so that a record that spans rows is then read whole."""
    relation, mapping = source.required_relation, source.required_relation.mapping
    [root, *_] = _explain_query(source, relation.build_rows_query(SQL("true"), ()))
    estimated_row_count = max(root.row_count, MAX_COUNTED_ROWS)
    [(is_table,)] = source.fetch_rows(
        SQL("""
            SELECT relkind IN ('r', 'p', 'm') FROM pg_class
            WHERE oid = to_regclass(format('%I.%I', {}, {}))
        """).format(Literal(mapping.schema_name), Literal(mapping.table))
    )
    # This selects a quarter of MAX_COUNTED_ROWS, which leaves room for a low estimate.
    percentage = 25 * MAX_COUNTED_ROWS / estimated_row_count
    sample_clause = f"TABLESAMPLE SYSTEM ({percentage}) REPEATABLE (0)" if is_table else ""
    where_filters = [
        SQL("{} IN {}").format(Identifier(column), Literal(tuple(values)))
        for column, values in mapping.where.items()
    ]
    key_rows = source.fetch_rows(
        SQL("""
            SELECT instrument, key FROM (
                SELECT {}::text AS instrument, {}::text AS key FROM {} {} WHERE {} LIMIT {}
            ) AS keys
            WHERE instrument || key IS NOT NULL
            GROUP BY instrument, key ORDER BY hashtext(key COLLATE "C") LIMIT {}
        """).format(
            relation.get_column(role) if (role := relation.instrument_role) else Literal(""),
            relation.get_column(relation.key_role),
            Identifier(mapping.schema_name, mapping.table),
            SQL(sample_clause),
            SQL(" AND ").join([SQL("true"), *where_filters]),
            Literal(MAX_COUNTED_ROWS),
            Literal(RECORD_SAMPLE_SIZE),
        )
    )
    keys = [(source.decode(instrument), source.decode(key)) for instrument, key in key_rows]
    return SourceSample(estimated_row_count, is_table, keys)


def _needs_sequential_scan(source: Source, keys: list[RecordKey]) -> bool:
    """Return whether a worker's query would compare its keys with many rows, one at a time.

    An index scan somewhere in the plan proves nothing, since a view may use one only for a join.
    """
    relation = source.required_relation
    if relation.get_column_type(relation.key_role) in _PROBE_KEY_TYPES:
        keys = [(keys[0][0], key) for key in _PROBE_KEYS]
    lookup_query = relation.build_records_query("body", relation.build_key_filter(keys))
    return any(
        node.total_cost > MAX_KEY_FILTER_COST
        and any("Filter: " in line and keys[0][1] in line for line in node.details)
        for node in _explain_query(source, lookup_query)
    )


def _explain_query(source: Source, query: Composable) -> list[_PlanNode]:
    """Return the plan's nodes, the root first. Only a text plan can be read in any encoding."""
    nodes = []
    for (line,) in source.fetch_rows(SQL("EXPLAIN ") + query):
        if estimates := _ESTIMATES_PATTERN.search(line):
            nodes.append(_PlanNode(float(estimates[1]), int(estimates[2]), []))
        else:
            nodes[-1].details.append(source.decode(line))
    return nodes


def _count_where_values(source: Source, column: str, condition: Composable) -> dict[str, int]:
    mapping = source.required_relation.mapping
    values = mapping.where[column]
    query = SQL("""
        SELECT ARRAY[{counts}] FROM {table} WHERE {column} IN {values} AND {condition}
    """).format(
        counts=SQL(", ").join(
            SQL("count(*) FILTER (WHERE {} = {})").format(Identifier(column), Literal(value))
            for value in values
        ),
        table=Identifier(mapping.schema_name, mapping.table),
        column=Identifier(column),
        values=Literal(tuple(values)),
        condition=condition,
    )
    [(counts,)] = source.fetch_rows(query)
    return dict(zip(values, counts, strict=True))
