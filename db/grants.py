"""Verify that a login has the privileges that a run requires, for `nightchart check`."""

from collections.abc import Iterable

from db.connection import Cursor, fetch_all
from db.record_type import RecordType

_REQUIRED_GRANTS = {
    "models": "SELECT INSERT UPDATE",  # A run promotes built-in and derived models.
    "promotions": "SELECT INSERT",
    "answer_keys": "SELECT",
    "runs": "SELECT INSERT UPDATE",
    "run_pools": "SELECT INSERT UPDATE",
    "daytime_changes": "SELECT INSERT UPDATE DELETE",
    "priority_limits": "SELECT",
    "batches": "SELECT INSERT UPDATE",
    "ledger": "SELECT INSERT UPDATE",
    "workers": "SELECT INSERT UPDATE DELETE",
    "refused_changes": "SELECT INSERT UPDATE DELETE",
    "claimable_pools": "SELECT",
    "served_results": "SELECT",
    "evaluations": "SELECT INSERT UPDATE",
    "flags": "SELECT INSERT UPDATE DELETE",
    "flag_queue": "SELECT INSERT DELETE",
    "search_queue": "INSERT",
    "flag_parameters": "SELECT INSERT UPDATE",
    "coded_diagnoses": "SELECT INSERT DELETE",
    "report_results": "SELECT",
    "answer_results": "SELECT",
    "patient_merges": "SELECT INSERT",
    "source_positions": "SELECT INSERT UPDATE",
    "source_scans": "SELECT INSERT UPDATE DELETE",
    "source_partitions": "SELECT INSERT UPDATE DELETE",
    "source_buckets": "SELECT INSERT UPDATE DELETE",
    "staged_records": "SELECT INSERT DELETE",
    "missing_keys": "SELECT INSERT DELETE",
    "stale_keys": "SELECT INSERT DELETE",
    "ledger_counts": "SELECT INSERT DELETE",
    "database_stamp": "INSERT DELETE",
    "comparisons": "SELECT",
    "shadow_results": "SELECT UPDATE",
}


def find_missing_grants(cursor: Cursor, record_types: Iterable[RecordType]) -> list[str]:
    """Return the privileges that a run requires and the current login lacks, in GRANT syntax."""
    privileges_by_table = {
        f"nightchart.{table}": privileges for table, privileges in _REQUIRED_GRANTS.items()
    }
    privileges_by_table |= {
        record_type.result_table: "SELECT INSERT DELETE" for record_type in record_types
    }
    required_grants = [
        (table, privilege)
        for table, privileges in privileges_by_table.items()
        for privilege in privileges.split()
    ]
    rows = fetch_all(
        cursor,
        """
        SELECT privilege || ' ON ' || name AS missing_grant
        FROM unnest(%(tables)s, %(privileges)s) AS required (name, privilege)
        WHERE NOT has_table_privilege(name, privilege)
        UNION ALL SELECT 'EXECUTE ON FUNCTION nightchart.analyze_ledger'
        WHERE NOT has_function_privilege('nightchart.analyze_ledger()', 'EXECUTE')
        UNION ALL SELECT 'EXECUTE ON FUNCTION nightchart.delete_idle_runs'
        WHERE NOT has_function_privilege('nightchart.delete_idle_runs()', 'EXECUTE')
        UNION ALL SELECT 'TEMPORARY ON DATABASE ' || current_database()
        WHERE NOT has_database_privilege(current_database(), 'TEMPORARY')
        """,
        tables=[table for table, _ in required_grants],
        privileges=[privilege for _, privilege in required_grants],
    )
    return [row.missing_grant for row in rows]
