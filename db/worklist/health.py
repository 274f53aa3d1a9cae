"""Worklist statistics for `check` and the metrics. No result identifies a person or a report."""

from typing import Any

from db.connection import Cursor, fetch_all, fetch_one

WORKLIST_ROLE = "nightchart_worklist"
_REQUIRED_GRANTS = {
    "alembic_version": "SELECT",
    "models": "SELECT",
    "runs": "SELECT",
    "run_pools": "SELECT",
    "ledger": "SELECT",
    "predictions": "SELECT",
    "report_results": "SELECT",
    "answer_results": "SELECT",
    "answer_keys": "SELECT",
    "current_verdicts": "SELECT",
    "record_verdicts": "SELECT",
    "database_state": "SELECT",
    "users": "SELECT UPDATE",
    "sessions": "SELECT INSERT UPDATE",
    "verdicts": "SELECT INSERT",
    "corrections": "SELECT INSERT",
    "record_corrections": "SELECT",
    "flags": "SELECT INSERT UPDATE",
    "flag_queue": "INSERT",
    "search_index": "SELECT INSERT UPDATE",
    "search_queue": "SELECT INSERT",
    "accesses": "INSERT",
}


def count_users(cursor: Cursor) -> int:
    return int(fetch_one(cursor, "SELECT count(id) FROM nightchart.users")[0])


def count_recent_accesses(cursor: Cursor) -> dict[str, int]:
    query = """
        SELECT action, count(*) FROM nightchart.accesses
        WHERE accessed_at > now() - interval '1 day' GROUP BY action
    """
    return dict(fetch_all(cursor, query))


def count_recent_verdicts(cursor: Cursor) -> dict[str, int]:
    query = """
        SELECT count(*) FILTER (WHERE agrees) AS agrees,
               count(*) FILTER (WHERE NOT agrees) AS disagrees
        FROM nightchart.verdicts WHERE given_at > now() - interval '7 days'
    """
    return dict(fetch_one(cursor, query)._asdict())


def count_unmatched_users(cursor: Cursor) -> Any:
    """Count users with no scope (`unscoped`) and users whose scope is empty (`mismatched`)."""
    has_reports_sql = """EXISTS (
        SELECT FROM nightchart.ledger l
        WHERE pool = 'reports' AND state <> 'pending' AND state <> 'withdrawn' AND {}
    )"""
    in_extra_scopes_sql = """l.extra_scopes && (
        ARRAY(SELECT 'department:' || unnest(departments)) || ('physician:' || users.physician)
    )"""
    query = f"""
        SELECT count(*) FILTER (WHERE NOT has_scope) AS unscoped,
               count(*) FILTER (WHERE has_scope AND NOT has_reports) AS mismatched
        FROM (
            SELECT departments <> '{{}}' OR physician IS NOT NULL AS has_scope,
                   {has_reports_sql.format("l.department = ANY(departments)")}
                   OR {has_reports_sql.format("l.physician = users.physician")}
                   OR {has_reports_sql.format(in_extra_scopes_sql)} AS has_reports
            FROM nightchart.users WHERE NOT sees_all
        ) AS scoped
    """
    return fetch_one(cursor, query)


def find_missing_grants(cursor: Cursor) -> list[str]:
    """Return the required grants that WORKLIST_ROLE lacks, or [] if the role does not exist."""
    required_grants = [
        (table, privilege)
        for table, privileges in _REQUIRED_GRANTS.items()
        for privilege in privileges.split()
    ]
    query = """
        SELECT privilege || ' ON ' || name AS missing
        FROM pg_roles, unnest(%(tables)s, %(privileges)s) AS required (name, privilege)
        WHERE rolname = %(role)s
          AND NOT has_any_column_privilege(oid, 'nightchart.' || name, privilege)
    """
    tables, privileges = map(list, zip(*required_grants, strict=True))
    return [
        row[0]
        for row in fetch_all(
            cursor, query, role=WORKLIST_ROLE, tables=tables, privileges=privileges
        )
    ]
