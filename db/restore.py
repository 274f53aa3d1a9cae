"""Detect that nightchart's own database was restored from a backup, and make it safe to use."""

from db.connection import Cursor, fetch_one
from db.registry import get_os_account
from db.worklist import access_log

# Ids that were assigned after the backup are lost, but OMOP rows may still be numbered by them.
# The gap also grows by one per ten seconds of the backup's age, so two restores of it do not
# overlap. It at most doubles, because the ids of OMOP's fact rows allow only 6.9 million records.
MIN_LEDGER_ID_GAP = 1_000_000

RESTORE_MESSAGE = (
    "This database was restored from a backup. All sessions were ended, and new reports get new "
    "OMOP ids. Repeat every purge made since the backup. Then compare `nightchart users list` with "
    "your own records, and admit each user again with `nightchart users confirm`."
)
INCOMPLETE_RESTORE_MESSAGE = (
    "This database was restored from a backup. Run `nightchart migrate`, and then `users confirm` "
    "or `users remove` for each user: an unconfirmed user cannot use the worklist."
)


def handle_restore(cursor: Cursor, is_declared: bool = False) -> bool:
    """Return whether the database was restored since the last call, or `is_declared` says so.

    If so, end all sessions, mark all users as unconfirmed and advance the ledger's ids.
    """
    cursor.execute("LOCK TABLE nightchart.database_stamp IN SHARE ROW EXCLUSIVE MODE")
    query = "SELECT is_restored FROM nightchart.database_state"
    is_restored: bool = is_declared or fetch_one(cursor, query).is_restored
    if is_restored:
        access_log.record_access(cursor, get_os_account(), "restore")  # Marks the gap in the log.
        cursor.execute(f"""
            DELETE FROM nightchart.sessions;
            UPDATE nightchart.users SET is_confirmed = false;
            SELECT setval('nightchart.ledger_id_seq',
                nextval('nightchart.ledger_id_seq') + {MIN_LEDGER_ID_GAP} + greatest(0, (
                    SELECT least(
                        extract(epoch FROM now() - stamped_at)::bigint / 10, {MIN_LEDGER_ID_GAP}
                    )
                    FROM nightchart.database_stamp
                ))
            )
        """)
    cursor.execute("""
        DELETE FROM nightchart.database_stamp;
        INSERT INTO nightchart.database_stamp (database_oid, timeline, transaction_id, stamped_at)
        SELECT database_oid, timeline, txid_current(), now() FROM nightchart.database_state
    """)
    return is_restored


def is_restore_incomplete(cursor: Cursor) -> bool:
    """Return whether a restore is unhandled, or any user is still unconfirmed after one."""
    query = """
        SELECT is_restored OR EXISTS (SELECT FROM nightchart.users WHERE NOT is_confirmed)
        FROM nightchart.database_state
    """
    return bool(fetch_one(cursor, query)[0])
