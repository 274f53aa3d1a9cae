"""Find an instrument's latest records during a discovery, without reading the source."""

from db.connection import Cursor, fetch_all
from db.source.relation import RecordKey


def list_recent_keys(
    cursor: Cursor, pool: str, instruments: list[str], limit: int
) -> list[RecordKey]:
    """Return the latest `limit` final records of `instruments`, after the pending changes."""
    query = f"""
        SELECT instrument, key FROM (
            SELECT instrument, key, authored FROM differences_{pool}
            WHERE instrument = ANY(%(instruments)s) AND reason IS NULL
            UNION ALL
            SELECT latest.* FROM unnest(%(instruments)s) AS name, LATERAL (
                SELECT instrument, key, date_part('epoch', authored_at) FROM nightchart.ledger
                WHERE pool = %(pool)s AND instrument = name
                  AND (result_batch IS NOT NULL OR state NOT IN ('withdrawn', 'skipped'))
                  AND NOT EXISTS (SELECT FROM differences_{pool} WHERE id = ledger.id)
                ORDER BY authored_at DESC NULLS LAST LIMIT %(limit)s
            ) AS latest
        ) AS records
        ORDER BY authored DESC NULLS LAST, key LIMIT %(limit)s
    """
    rows = fetch_all(cursor, query, pool=pool, instruments=instruments, limit=limit)
    return [(row.instrument, row.key) for row in rows]
