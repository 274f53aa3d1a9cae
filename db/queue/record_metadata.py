"""Copy each record's metadata (date, age, sex, department, physician) from source to ledger.

Metadata is excluded from the content hash, so changing it does not invalidate a result.
"""

from collections import Counter

from db.connection import Cursor, fetch_all
from db.source.relation import METADATA_ROLES, SCOPE_ROLES

COLUMNS_SQL = f"details_hash, authored_at, {', '.join(METADATA_ROLES)}, extra_scopes"

_MAX_VALUE_LENGTH = 200


def _build_trim_sql(column: str) -> str:
    return f"nullif(left(btrim({column}), {_MAX_VALUE_LENGTH}), '')"


def build_scopes_sql(table: str) -> str:
    """Return an SQL array of the scopes, such as 'department:Child', of a row of `table`."""
    scopes = (f"'{role}:' || {_build_trim_sql(f'{table}.{role}')}" for role in SCOPE_ROLES)
    return f"array_remove(ARRAY[{', '.join(scopes)}], NULL)"


_OLD_SCOPES_SQL, _NEW_SCOPES_SQL = (
    f'coalesce({table}.extra_scopes, {build_scopes_sql(table)}) COLLATE "C"'
    for table in ("ledger", "changes")
)
_NUMBER_PATTERN = r"^\s*(\d{1,3}(?:\.\d+)?)\s*"
AGE_YEARS_SQL = rf"""coalesce(
    substring(lower(changes.age_years) FROM '{_NUMBER_PATTERN}(?:세|y|yrs?|years?)?\s*$')::float,
    substring(lower(changes.age_years) FROM '{_NUMBER_PATTERN}(?:개월|mo|months?)\s*$')::float / 12
)"""
# These expressions parse the source's text values. No input value can make them raise an error.
_METADATA_EXPRESSIONS = [
    "CASE WHEN authored BETWEEN -2e9 AND 2e11 THEN to_timestamp(authored) END",
    AGE_YEARS_SQL,
    *(_build_trim_sql(f"changes.{name}") for name in METADATA_ROLES[1:]),
    "changes.extra_scopes",
]
# A record first seen as retracted gets no metadata, which would restore a purged patient's data.
VALUES_SQL = ", ".join(
    [
        "changes.details_hash",
        *(
            f"CASE WHEN NOT is_withdrawn THEN {expression} END"
            for expression in _METADATA_EXPRESSIONS
        ),
    ]
)


def count_scope_exits(cursor: Cursor, pool: str) -> Counter[tuple[str, str]]:
    """Count the active records that would leave each scope, by its role and value."""
    query = f"""
        SELECT scope, count(*) FROM differences_{pool} AS changes
        JOIN nightchart.ledger USING (id), unnest({_OLD_SCOPES_SQL}) AS scope
        WHERE has_new_details AND had_stake AND changes.loss IS NULL
          AND scope <> ALL({_NEW_SCOPES_SQL})
          -- A response that already has no scope in the source only retains its last one.
          AND (ledger.department IS NOT NULL OR ledger.physician IS NOT NULL
               OR ledger.pool <> 'answers' OR {_NEW_SCOPES_SQL} <> '{{}}')
        GROUP BY scope
    """
    return Counter({scope.partition(":")[::2]: count for scope, count in fetch_all(cursor, query)})


def update_metadata(cursor: Cursor, pool: str, run_id: int) -> None:
    """Update the ledger rows of `pool` whose metadata differs from the source's.

    A record that enters a scope counts as arrived in `run_id`, so that it is listed as new there. A
    withdrawn record retains its metadata, so that it stays in the access scope of the same users.
    """
    if pool == "answers":
        # A response with no scope is visible with any report of its patient, so retain the last.
        cursor.execute(f"""
            UPDATE differences_{pool} AS changes
            SET extra_scopes = nullif({_OLD_SCOPES_SQL}, '{{}}') FROM nightchart.ledger
            WHERE ledger.id = changes.id AND has_new_details AND {_NEW_SCOPES_SQL} = '{{}}'
        """)
    cursor.execute(f"""
        UPDATE nightchart.ledger SET ({COLUMNS_SQL}) = ({VALUES_SQL}),
            -- A zero details_hash means that no metadata was stored, as in schema 0003.
            arrived_in = CASE WHEN ledger.details_hash = 0 OR {_NEW_SCOPES_SQL} <@ {_OLD_SCOPES_SQL}
                              THEN arrived_in ELSE {run_id} END
        FROM differences_{pool} AS changes
        WHERE ledger.id = changes.id AND has_new_details AND NOT is_withdrawn;

        UPDATE nightchart.ledger SET details_hash = changes.details_hash
        FROM differences_{pool} AS changes
        WHERE ledger.id = changes.id AND has_new_details AND is_withdrawn
    """)
