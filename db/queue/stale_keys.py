"""Forget the stored versions of keys whose ledger row was rehashed or deleted outside discovery.

A trigger lists them in `stale_keys`. The next scan takes a forgotten key for a new one.
"""

from config.settings import POOL_NAMES
from db.connection import Cursor, disable_nested_loops, fetch_one
from db.queue.scans import cancel_rounds
from db.source.buckets import BUCKET_SQL


def mark_staged_keys(cursor: Cursor, condition: str, **parameters: object) -> None:
    """Stop every scan, and mark the keys of the staged records that match `condition` as stale."""
    cancel_rounds(cursor, POOL_NAMES)
    cursor.execute(
        f"""
        INSERT INTO nightchart.stale_keys
        SELECT pool, instrument, key FROM nightchart.staged_records
        JOIN nightchart.source_partitions ON id = partition_id WHERE {condition}
        """,
        parameters,
    )


def forget_stale_keys(cursor: Cursor, pool: str) -> None:
    """Remove the stale keys of `pool` from the scan's state. No round may be in progress.

    Nothing remains of a key that has no ledger row, so this also completes a purge.
    """
    query = "SELECT 1 FROM nightchart.stale_keys WHERE pool = %(pool)s LIMIT 1"
    if not fetch_one(cursor, query, pool=pool):
        return
    cursor.execute(
        """
        CREATE TEMP TABLE forgotten_keys ON COMMIT DROP AS
        WITH stale AS (
            DELETE FROM nightchart.stale_keys WHERE pool = %(pool)s RETURNING instrument, key
        )
        SELECT *, false AS is_removed, (
            SELECT true FROM nightchart.ledger
            WHERE (key, instrument, pool) = (stale.key, stale.instrument, %(pool)s) LIMIT 1
        ) IS NOT NULL AS is_in_ledger
        FROM (SELECT DISTINCT * FROM stale) AS stale
        """,
        {"pool": pool},
    )
    # The source computes a key's bucket, and differs from this server if its encoding does.
    expected_buckets = f"bucket = ANY(ARRAY(SELECT {BUCKET_SQL} FROM forgotten_keys))"
    _remove_from_buckets(cursor, pool, expected_buckets)
    if fetch_one(cursor, "SELECT 1 FROM forgotten_keys WHERE NOT is_removed LIMIT 1"):
        _remove_from_buckets(cursor, pool, "true")
    with disable_nested_loops(cursor):
        cursor.execute(
            """
            DELETE FROM nightchart.staged_records
            USING nightchart.source_partitions WHERE id = partition_id AND pool = %(pool)s
              AND (key, instrument) IN (SELECT key, instrument FROM forgotten_keys);

            DELETE FROM nightchart.missing_keys WHERE pool = %(pool)s AND (key, instrument) IN (
                SELECT key, instrument FROM forgotten_keys WHERE NOT is_in_ledger
            );

            UPDATE nightchart.source_scans SET is_rebuilding = true WHERE pool = %(pool)s
            AND EXISTS (SELECT FROM forgotten_keys WHERE is_in_ledger AND NOT is_removed);

            -- A purged key must not remain as the bound of a partition.
            DELETE FROM nightchart.source_scans WHERE pool = %(pool)s AND EXISTS (
                SELECT FROM nightchart.source_partitions JOIN forgotten_keys ON key = lower_key
                WHERE pool = %(pool)s AND NOT is_in_ledger
            );

            DROP TABLE forgotten_keys
            """,
            {"pool": pool},
        )


def _remove_from_buckets(cursor: Cursor, pool: str, bucket_condition: str) -> None:
    """Move the forgotten keys from the matching buckets to `missing_keys`."""
    with disable_nested_loops(cursor):
        cursor.execute(
            f"""
            CREATE TEMP TABLE removed_keys ON COMMIT DROP AS
            SELECT partition_id, bucket, instrument, key FROM (
                SELECT partition_id, bucket, unnest(instruments) AS instrument, unnest(keys) AS key
                FROM nightchart.source_buckets WHERE {bucket_condition} AND partition_id = ANY(
                    ARRAY(SELECT id FROM nightchart.source_partitions WHERE pool = %(pool)s)
                )
            ) AS stored JOIN forgotten_keys USING (key, instrument);

            UPDATE forgotten_keys SET is_removed = true
            WHERE (key, instrument) IN (SELECT key, instrument FROM removed_keys)
            """,
            {"pool": pool},
        )
    cursor.execute(
        """
        INSERT INTO nightchart.missing_keys SELECT %s, bucket, instrument, key FROM removed_keys;

        UPDATE nightchart.source_buckets AS stored SET (instruments, keys, versions) = (
            SELECT array_agg(instrument), array_agg(key), array_agg(version)
            FROM unnest(stored.instruments, stored.keys, stored.versions)
                AS entry (instrument, key, version)
            WHERE (instrument, key) NOT IN (SELECT * FROM unnest(removed.instruments, removed.keys))
        ) FROM (
            SELECT partition_id, bucket, array_agg(instrument) AS instruments,
                   array_agg(key) AS keys
            FROM removed_keys GROUP BY partition_id, bucket
        ) AS removed
        WHERE (stored.partition_id, stored.bucket) = (removed.partition_id, removed.bucket);

        UPDATE nightchart.source_partitions
        SET checksums = checksums || void_checksums, record_count = record_count - key_count
        FROM (
            SELECT partition_id, count(*) AS key_count,
                   jsonb_object_agg(bucket, NULL::int) AS void_checksums
            FROM removed_keys GROUP BY partition_id
        ) AS removed
        WHERE id = partition_id;

        DROP TABLE removed_keys
        """,
        [pool],
    )
