"""Select the records that a user may see. `_build_scope_conditions` alone defines her scope."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from db.binary_copy import copy_rows
from db.connection import Cursor, fetch_all
from db.worklist import filters as list_filters
from db.worklist.filters import DATE_ORDER_SQL, LIST_DEFINITIONS, LOOKUP_VALUE_SQL, WorklistFilters
from db.worklist.search.keys import NO_SCOPE, compute_facet_key, format_keys
from db.worklist.search.scan import build_keys_condition, build_scan_sql
from db.worklist.users import User

MAX_RECORDS_PER_PATIENT = 500

_HAS_NO_SCOPE_SQL = "num_nonnulls(department, physician, extra_scopes) = 0"
_ORDER_COLUMNS_SQL = "id, authored_at, arrived_in, priority"
_SAME_PATIENT_SQL = """patient_id COLLATE "C" = (
    SELECT patient_id FROM nightchart.ledger WHERE id = %(id)s AND btrim(patient_id) <> ''
)"""
_RESPONSE_STATES_SQL = ("'scored', 'needs_review'", "'pending', 'skipped', 'quarantined'")


def select_list(
    cursor: Cursor,
    user: User,
    list_name: str,
    filters: WorklistFilters,
    new_after: int,
    limit: int,
    position_id: int | None = None,
    is_index_current: bool = False,
) -> list[int]:
    """Return the first `limit` record ids of the list `list_name` in LIST_DEFINITIONS.

    The record `position_id` is included at its position even if it has left the list. Unless
    `is_index_current`, the search index is read only for filters that the ledger cannot evaluate.
    """
    _, order, pool = LIST_DEFINITIONS[list_name]
    condition = list_filters.build_list_condition(list_name, filters)
    key_groups = list_filters.list_key_groups(list_name, filters)
    if has_search_keys := filters.search_term is not None:
        if not (search_keys := list_filters.compute_search_keys(list_name, filters)):
            return []
        _set_lookup_value(cursor, filters.search_term or "", search_keys)
        # A new report is not indexed until it is processed, and `condition` tests its ids.
        has_search_keys = (list_name, filters.search_in) != ("pending", "ids")
    inherits_scope = pool == "answers" and bool(filters.flag)
    scan_sql = None
    redundant_groups = list_filters.list_redundant_key_groups(list_name, filters)
    needs_index = key_groups or has_search_keys
    if order == DATE_ORDER_SQL and (needs_index or (is_index_current and redundant_groups)):
        key_groups += redundant_groups
        if not user.sees_all:
            scopes = user.scopes + [NO_SCOPE] * inherits_scope
            key_groups.insert(0, [compute_facet_key("scope", scope) for scope in scopes])
        keys_condition = build_keys_condition(key_groups, has_search_keys)
        scan_sql = build_scan_sql(keys_condition, filters.since, filters.before)
    elif needs_index:
        condition += f""" AND (
            SELECT {build_keys_condition(key_groups, has_search_keys)} FROM nightchart.search_index
            WHERE record_id = l.id AND content_hash IS NOT DISTINCT FROM l.content_hash
        )"""
    parameters: dict[str, Any] = vars(filters) | {"new_after": new_after, "search_term": None}
    return _select_in_scope(
        cursor,
        user,
        condition,
        order,
        limit,
        pool=pool,
        inherits_scope=inherits_scope,
        scan_sql=scan_sql,
        position_id=position_id,
        **parameters,
    )


def find_record_by_report_id(cursor: Cursor, user: User, report_id: str) -> int | None:
    _set_lookup_value(cursor, report_id)
    record_ids = _select_in_scope(
        cursor, user, f"key = {LOOKUP_VALUE_SQL} AND instrument = ''", is_selective=True
    )
    return record_ids[0] if record_ids else None


def find_visible_flag_ids(cursor: Cursor, user: User, record_ids: list[int]) -> set[str]:
    """Return the ids of the flags of `record_ids` that `user` may see."""
    scope_conditions, scope_parameters = _build_scope_conditions(user)
    query = f"""
        WITH {_build_visible_flags_sql(scope_conditions)}
        SELECT flag_id FROM visible_flags WHERE report_record_id = ANY(%(ids)s::bigint[])
        UNION ALL SELECT flag_id FROM visible_flags
        WHERE response_record_id = ANY(%(ids)s::bigint[]) AND report_record_id IS NULL
    """
    return {row.flag_id for row in fetch_all(cursor, query, ids=record_ids, **scope_parameters)}


def find_by_patient_id(cursor: Cursor, user: User, patient_id: str) -> list[int]:
    """Return the ids of the patient's reports or, if there are none, of the responses."""
    _set_lookup_value(cursor, patient_id)
    condition = f'patient_id COLLATE "C" = {LOOKUP_VALUE_SQL}'
    return _select_in_scope(cursor, user, condition, is_selective=True) or _select_in_scope(
        cursor, user, condition, is_selective=True, pool="answers"
    )


def find_same_patient_reports(cursor: Cursor, user: User, record_id: int) -> list[int]:
    """Return the record ids of the reports of the patient of a report or response `record_id`.

    Returns [] if `record_id` is outside the user's scope.
    """
    if not (pool := _find_pool(cursor, user, record_id)):
        return []
    record_ids = _select_in_scope(cursor, user, _SAME_PATIENT_SQL, is_selective=True, id=record_id)
    return record_ids or [record_id] * (pool == "reports")


def find_same_patient_responses(
    cursor: Cursor, user: User, record_id: int, limit: int
) -> list[list[int]]:
    """Return the ids of the patient's newest responses: up to `limit` scored, and unscored."""
    if not (pool := _find_pool(cursor, user, record_id)):
        return []
    conditions = (f"{_SAME_PATIENT_SQL} AND state IN ({states})" for states in _RESPONSE_STATES_SQL)
    return [
        _select_in_scope(
            cursor,
            user,
            condition,
            limit=limit,
            is_selective=True,
            pool="answers",
            inherits_scope=pool == "reports",
            id=record_id,
        )
        for condition in conditions
    ]


def find_granting_reports(cursor: Cursor, user: User, response_ids: list[int]) -> dict[int, int]:
    """Map each response that is in scope only through its patient's reports to the newest one."""
    if user.sees_all:
        return {}
    scope_conditions, scope_parameters = _build_scope_conditions(user)
    query = f"""
        SELECT response.id, coalesce((
            SELECT id FROM (
                SELECT * FROM nightchart.ledger
                WHERE patient_id COLLATE "C" = response.patient_id OFFSET 0
            ) AS records
            WHERE pool = 'reports' AND NOT is_superseded AND ({" OR ".join(scope_conditions)})
            ORDER BY {DATE_ORDER_SQL} LIMIT 1
        ), 0) AS report_record_id
        FROM nightchart.ledger AS response
        WHERE id = ANY(%(ids)s::bigint[]) AND {_HAS_NO_SCOPE_SQL}
    """
    return dict(fetch_all(cursor, query, ids=response_ids, **scope_parameters))


def find_unmatched_scopes(cursor: Cursor, user: User) -> list[str]:
    """Return the user's departments that have no report, as after a rename in the source.

    A physician id is tested only if it is the user's whole scope.
    """
    narrowed_users = {
        department: replace(user, departments=[department], physician=None)
        for department in user.departments
    } or ({user.physician: user} if user.physician else {})
    return [
        name
        for name, narrowed_user in narrowed_users.items()
        if not any(
            select_list(cursor, narrowed_user, list_name, WorklistFilters(), new_after=0, limit=1)
            for list_name in ("all", "pending")
        )
    ]


def get_user_departments(cursor: Cursor, user: User) -> list[str]:
    """Return the departments by which `user` can filter."""
    return read_departments(cursor) if user.sees_all else user.departments


def read_departments(cursor: Cursor) -> list[str]:
    first_department_sql = """
        SELECT min(department) FROM nightchart.ledger
        WHERE pool = 'reports' AND state <> 'pending' AND department IS NOT NULL
    """
    query = f"""
        WITH RECURSIVE departments (name) AS (  -- Loose index scan: one probe per department.
            ({first_department_sql}) UNION ALL
            SELECT ({first_department_sql} AND department > name)
            FROM departments WHERE name IS NOT NULL
        )
        SELECT name FROM departments WHERE name IS NOT NULL LIMIT 1000
    """
    return [row.name for row in fetch_all(cursor, query)]


def _find_pool(cursor: Cursor, user: User, record_id: int) -> str | None:
    """Return the pool of `record_id`, or None if the record's own scope excludes `user`."""
    for pool in ("reports", "answers"):
        if _select_in_scope(
            cursor, user, "id = %(id)s", is_selective=True, pool=pool, id=record_id
        ):
            return pool
    return None


def _select_in_scope(
    cursor: Cursor,
    user: User,
    condition: str,
    order: str = DATE_ORDER_SQL,
    limit: int = MAX_RECORDS_PER_PATIENT,
    is_selective: bool = False,
    pool: str = "reports",
    inherits_scope: bool = False,
    scan_sql: str | None = None,
    position_id: int | None = None,
    **parameters: Any,
) -> list[int]:
    """Return the ledger ids that match `condition` and are in the user's scope.

    Set `is_selective` if `condition` matches few rows and an index finds them directly. With
    `inherits_scope`, a response with no department or physician is in scope if a report of its
    patient is. `scan_sql` is a query of the search index for the candidates, in `order`.
    """
    scope_conditions, scope_parameters = _build_scope_conditions(user)
    if not scope_conditions:
        return []
    visible_flags_sql = _build_visible_flags_sql(scope_conditions)
    if inherits_scope:
        inherited_sql = f"""{_HAS_NO_SCOPE_SQL} AND btrim(patient_id) <> '' AND EXISTS (
            SELECT FROM nightchart.ledger WHERE patient_id COLLATE "C" = matching.patient_id
              AND (pool = 'reports' AND NOT is_superseded AND ({" OR ".join(scope_conditions)}))
                  IS TRUE OFFSET 0
        )"""
        scope_conditions = [*scope_conditions, inherited_sql]
    # The key of a superseded record now identifies another patient's.
    matching_sql = f"""
        SELECT * FROM nightchart.ledger l
        WHERE pool = '{pool}' AND NOT is_superseded AND {condition}
    """
    in_scope_sql = " OR ".join(scope_conditions)
    if scan_sql:
        # OFFSET 0 keeps the join a nested loop, which preserves the scan's order and ends it early.
        parts = [
            f"""SELECT record.* FROM ({scan_sql} OFFSET 0) AS candidate, LATERAL (
                    SELECT {_ORDER_COLUMNS_SQL} FROM matching
                    WHERE id = candidate.record_id AND ({in_scope_sql}) IS TRUE
                      AND content_hash IS NOT DISTINCT FROM candidate.content_hash OFFSET 0
                ) AS record"""
        ]
    else:  # One index scan per scope condition: with OR, Postgres would sort all matching rows.
        parts = [
            f"SELECT {_ORDER_COLUMNS_SQL} FROM matching WHERE {scope_condition} ORDER BY {order}"
            for scope_condition in scope_conditions
        ]
    if position_id:
        parts.append(f"""
            SELECT {_ORDER_COLUMNS_SQL} FROM nightchart.ledger AS matching
            WHERE id = {position_id:d} AND NOT is_superseded AND ({in_scope_sql}) IS TRUE
        """)
    union_sql = " UNION ".join(f"({part} LIMIT %(limit)s)" for part in parts)
    query = f"""
        -- The search index has no statistics on its keys.
        {"SET LOCAL enable_seqscan = off;" if scan_sql else ""}
        WITH {visible_flags_sql},
        matching AS {"" if is_selective else "NOT"} MATERIALIZED ({matching_sql})
        SELECT id FROM ({union_sql}) AS parts ORDER BY {order} LIMIT %(limit)s
    """
    return [
        row.id for row in fetch_all(cursor, query, limit=limit, **parameters, **scope_parameters)
    ]


def _build_visible_flags_sql(scope_conditions: Sequence[str]) -> str:
    """Return the CTE `visible_flags`: the flags that disclose no other record outside the scope."""
    in_scope_sql = f"NOT is_superseded AND ({' OR '.join(scope_conditions) or 'false'})"
    response_sql = f"""
        SELECT FROM nightchart.ledger
        WHERE ({in_scope_sql} OR NOT is_superseded AND {_HAS_NO_SCOPE_SQL}) IS TRUE
    """
    return f"""visible_flags AS NOT MATERIALIZED (
        SELECT * FROM nightchart.flag_results AS flag JOIN (
            SELECT id AS flag_id, response_record_id FROM nightchart.flags
        ) AS stored USING (flag_id)
        WHERE (response_record_id IS NULL
               OR EXISTS ({response_sql} AND id = response_record_id OFFSET 0))
          AND (details->>'other_response_id' IS NULL
               OR EXISTS ({response_sql} AND id = (details->>'other_response_id')::bigint OFFSET 0))
          AND (details->>'previous_report_id' IS NULL OR EXISTS (
               SELECT FROM nightchart.ledger
               WHERE key = details->>'previous_report_id' AND instrument = '' AND pool = 'reports'
                 AND ({in_scope_sql}) IS TRUE OFFSET 0
          ))
    )"""


def _build_scope_conditions(user: User) -> tuple[Sequence[str], dict[str, Any]]:
    """Return SQL conditions, any one of which grants access to a record, and their parameters."""
    if user.sees_all:
        return ["true"], {}
    grants = [("department", department) for department in user.departments]
    grants += [("physician", user.physician)] if user.physician else []
    conditions = [f"{column} = %(scope{index})s" for index, (column, _) in enumerate(grants)]
    return (
        [*conditions, "extra_scopes && %(scopes)s::text[]"] if grants else [],
        {f"scope{index}": value for index, (_, value) in enumerate(grants)}
        | {"scopes": user.scopes},
    )


def _set_lookup_value(cursor: Cursor, value: str, search_keys: Iterable[int] = ()) -> None:
    """Send `value` to a temporary table with COPY, because Postgres may log statement text."""
    cursor.execute("""
        CREATE TEMP TABLE IF NOT EXISTS lookup_value (value text, search_keys text) ON COMMIT DROP;
        DELETE FROM pg_temp.lookup_value
    """)
    rows = [] if "\0" in value else [[value, format_keys(search_keys)]]
    copy_rows(cursor, "pg_temp.lookup_value", ["value", "search_keys"], rows)
