"""Choose what stands for a record's version, and build the queries that read it.

A version is a number that changes whenever its record does. Versions are only compared for
equality, key by key, so commit order, clocks and transaction id wraparound do not matter.
"""

import hashlib
from dataclasses import dataclass
from typing import Any, Literal

from psycopg2.sql import SQL, Composable
from psycopg2.sql import Literal as SqlLiteral

from db.source.dates import DATE_TYPES
from db.source.partitions import can_partition
from db.source.reader import Source
from db.source.relation import (
    METADATA_ROLES,
    NORMALIZED_KEY_COLUMNS,
    ColumnExpressions,
    Relation,
    build_select_list,
)

VersionMethod = Literal["xmin", "updated_at", "hash"]

# The version of a row of `Relation.build_metadata_query`, for the method `hash`.
HASH_VERSION_SQL = """hashtextextended(content_hash COLLATE "C",
    hashtextextended(key COLLATE "C", hashtext(instrument COLLATE "C") # details_hash))"""

# A view often takes these from other tables, whose changes do not move its `updated_at`.
_JOINED_ROLES = ("patient_id", "status", "informant", *METADATA_ROLES)
# Two edits within one tick of `updated_at`, which may be a date, have the same value. A record is
# therefore hashed once more when its timestamp has become this old.
_SETTLED_AGE_SQL = "interval '2 days'"

_RELATION_QUERY = """
    WITH RECURSIVE root AS (
        SELECT oid, relkind FROM pg_class WHERE oid = to_regclass(format('%I.%I', {}, {}))
    ), family AS (
        SELECT oid FROM root
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
    )
    SELECT date_part('epoch', pg_postmaster_start_time())::numeric::text, relkind = 'm',
           -- A foreign partition or another access method than heap has no usable xmin.
           (SELECT bool_and(relkind = 'p' OR relkind IN ('r', 'm') AND relam IN (0, 2))
            FROM pg_class WHERE oid IN (TABLE family))
           AND has_table_privilege(oid, 'SELECT'),
           -- Whatever can change a record without changing its rows.
           concat_ws(' ', pg_get_viewdef(oid), current_setting('TimeZone'),
                     current_setting('DateStyle'), ARRAY(
               SELECT concat_ws(' ', attname, attnum, atttypid, atttypmod, attcollation, ARRAY(
                   SELECT enumlabel FROM pg_enum WHERE enumtypid IN (atttypid, typbasetype)
                   ORDER BY oid
               ))
               FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
               WHERE attrelid = root.oid AND attname = ANY({}::name[]) ORDER BY attname
           ))
    FROM (SELECT) AS server LEFT JOIN root ON true
"""


@dataclass(frozen=True)
class SourceLayout:
    """What a source relation allows discovery to do."""

    version_method: VersionMethod
    can_partition: bool
    signature: str  # Stored versions and partitions are valid only while this is unchanged.
    server_started_at: str


def inspect_layout(source: Source, partition_row_count: int) -> SourceLayout:
    relation = source.required_relation
    mapping = relation.mapping
    column_names = [*(name for _, name in mapping.columns if name), *mapping.where]
    query = SQL(_RELATION_QUERY).format(
        *map(SqlLiteral, (mapping.schema_name, mapping.table, column_names))
    )
    [(started_at, is_materialized_view, has_xmin, definition)] = source.fetch_rows(query)
    method: VersionMethod = "xmin" if has_xmin else "hash"
    # A refresh gives every row of a materialized view a new xmin.
    if "updated_at" in relation.roles and (is_materialized_view or not has_xmin):
        method = "updated_at"
    is_partitionable = can_partition(source)
    # The query's text covers the mapping, the time zone and this release's definition of a hash.
    digest = hashlib.sha256(definition + source.encode_query(relation.build_metadata_query("*")))
    properties = (source.fingerprint.source_digest, method, is_partitionable, partition_row_count)
    digest.update(repr(properties).encode())
    return SourceLayout(method, is_partitionable, digest.hexdigest()[:32], started_at.decode())


def build_versions_query(
    relation: Relation[Any], method: VersionMethod, seed: int, condition: Composable
) -> Composable:
    """Build a query for instrument, key, version and row_count of the rows that match `condition`.

    A record's version is the sum over its key, so it also changes when one of its rows is deleted.
    Only the method `hash` reads any text. Another `seed` changes every other method's versions.
    """
    if method == "hash":
        return relation.build_metadata_query(
            f"instrument, key, {HASH_VERSION_SQL} AS version, 1 AS row_count", condition
        )
    columns: ColumnExpressions = {
        name: expression + SQL(' COLLATE "C"')
        for name, expression in relation.build_key_columns().items()
    }
    version_sql = f"hashtextextended(coalesce(instrument, ''), {seed})"
    version_sql = f"hashtextextended(coalesce(key, ''), {version_sql})"
    if method == "xmin":  # One transaction can fill two tables, which may be swapped later.
        columns |= {"transaction_id": SQL("xmin"), "table_oid": SQL("tableoid")}
        version_sql = f"hash_array_extended(ARRAY[transaction_id], {version_sql} # table_oid::int8)"
    else:
        tracked_columns, version_sql = _track_columns(relation, version_sql)
        columns |= tracked_columns
    rows_query = relation.build_table_query(columns, condition)
    weight_sql = "1"
    if relation.spans_rows:  # A record's rows are mostly alike, so hash each kind once.
        rows_query = SQL("SELECT *, count(*) AS row_count FROM ({}) AS parts GROUP BY {}").format(
            rows_query, SQL(", ".join(columns))
        )
        version_sql, weight_sql = f"{version_sql}::numeric * row_count", "row_count"
    return SQL(
        f"SELECT {{}}, {version_sql} AS version, {weight_sql} AS row_count FROM ({{}}) AS versions"
    ).format(build_select_list(NORMALIZED_KEY_COLUMNS), rows_query)


def _track_columns(relation: Relation[Any], hash_sql: str) -> tuple[ColumnExpressions, str]:
    """Return the columns of a view's version, and `hash_sql` extended to cover them."""
    columns: ColumnExpressions = {}
    for role in ("updated_at", relation.date_role, *_JOINED_ROLES):
        column_type = relation.get_column_type(role)
        if column_type in DATE_TYPES:  # Formatting a date as text is slow.
            columns[role] = relation.get_column(role)
            hash_sql = f"hashfloat8extended(coalesce(date_part('epoch', {role}), 0), {hash_sql})"
        elif column_type:
            columns[role] = SQL('{}::text COLLATE "C"').format(relation.get_column(role))
            hash_sql = f"hashtextextended(coalesce({role}, chr(31)), {hash_sql})"
    if relation.get_column_type("updated_at") in DATE_TYPES:
        is_recent_sql = f"(updated_at > now() - {_SETTLED_AGE_SQL} IS TRUE)::int"
        hash_sql = f"hashint4extended({is_recent_sql}, {hash_sql})"
    return columns, hash_sql
