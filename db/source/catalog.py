"""Query the source's system catalog for the database's identity, position and snapshot validity."""

from db.connection import Cursor


def get_database_identity(cursor: Cursor) -> tuple[bytes, int | None]:
    """Return the database name and the system identifier, or None if that is not readable."""
    cursor.execute("""
        SELECT current_database()::text, has_function_privilege('pg_control_system()', 'EXECUTE')
    """)
    [(database_name, can_read_system_id)] = cursor.fetchall()
    if not can_read_system_id:
        return database_name, None
    cursor.execute("SELECT system_identifier FROM pg_control_system()")
    return database_name, cursor.fetchall()[0][0]


def was_replaced_under_snapshot(cursor: Cursor) -> bool:
    """Return whether a table read by this transaction was replaced, and may have appeared empty.

    TRUNCATE, REFRESH and a table swap hide a table's rows from every older snapshot, and a
    statement takes its snapshot before it waits for their lock. pg_class has each table's file as
    of the snapshot, and pg_relation_filenode the file that was read. Unlike a prior LOCK TABLE,
    this also works for materialized views, tables behind functions and column-level grants.
    """
    cursor.execute("""
        SELECT FROM pg_locks LEFT JOIN pg_class ON pg_class.oid = relation
        WHERE pid = pg_backend_pid() AND relfilenode IS DISTINCT FROM 0
          AND pg_relation_filenode(relation) <> coalesce(relfilenode, 0)
    """)
    return cursor.rowcount > 0


def get_transaction_horizon(cursor: Cursor) -> int:
    """Return the id that follows the latest completed transaction's. It includes the epoch."""
    cursor.execute("SELECT txid_snapshot_xmax(txid_current_snapshot())")
    return int(cursor.fetchall()[0][0])


def get_replication_state(cursor: Cursor) -> tuple[int, float]:
    """Return the WAL position in bytes, and the replication lag in seconds (0 on a primary).

    A connected standby that has replayed all it received has no lag, however idle its primary is.
    """
    cursor.execute("""
        SELECT (CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
                     ELSE pg_current_wal_flush_lsn() END - '0/0')::bigint,
               CASE WHEN NOT pg_is_in_recovery() THEN 0
                    WHEN EXISTS (SELECT FROM pg_stat_wal_receiver)
                         AND pg_last_wal_receive_lsn() <= pg_last_wal_replay_lsn() THEN 0
                    ELSE date_part('epoch', now() - coalesce(
                        pg_last_xact_replay_timestamp(), pg_postmaster_start_time()
                    )) END
    """)
    [(wal_bytes, lag_seconds)] = cursor.fetchall()
    return wal_bytes, max(lag_seconds, 0)
