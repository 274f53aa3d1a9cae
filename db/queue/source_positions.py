"""Reject a source that is at an earlier point in its history than one that was already read."""

from db.connection import Cursor, fetch_one
from db.source.reader import SourcePosition
from nightchart.errors import NightchartError

MAX_SOURCE_LAG_SECONDS = 3600  # A longer replication lag is reported as a warning.


def require_source_not_behind(cursor: Cursor, position: SourcePosition) -> None:
    is_behind = fetch_one(
        cursor,
        """
        SELECT 1 FROM nightchart.source_positions WHERE source_database = %(database_name)s
          AND (transaction_id > %(transaction_id)s OR wal_bytes > %(wal_bytes)s)
        """,
        **position._asdict(),
    )
    if is_behind:
        raise NightchartError(
            "The source has gone backwards: it lacks transactions that an earlier run or purge "
            "saw, so nothing was changed. Point NIGHTCHART_SOURCE_URL at the live database, or "
            "wait until this standby has caught up. If the EMR itself was restored, use "
            "`nightchart run --accept-source`, and then repeat any recent purge."
        )


def record_source_position(
    cursor: Cursor, position: SourcePosition, allow_rewind: bool = False
) -> None:
    """Store `position`. It moves backwards only if `allow_rewind` is set."""
    cursor.execute(
        """
        INSERT INTO nightchart.source_positions AS stored
        VALUES (%(database_name)s, %(transaction_id)s, %(wal_bytes)s)
        ON CONFLICT (source_database) DO UPDATE
        SET transaction_id = excluded.transaction_id, wal_bytes = excluded.wal_bytes
        WHERE %(allow_rewind)s OR stored.transaction_id <= excluded.transaction_id
        """,
        {"allow_rewind": allow_rewind} | position._asdict(),
    )


def describe_source_lag(lag_seconds: float | None) -> str | None:
    """Return a warning if `lag_seconds` exceeds MAX_SOURCE_LAG_SECONDS."""
    if not lag_seconds or lag_seconds <= MAX_SOURCE_LAG_SECONDS:
        return None
    return (
        f"The source is a standby that is {lag_seconds / 3600:,.1f} hours behind its primary, so "
        "newer reports and retractions are missing. Check its replication."
    )
