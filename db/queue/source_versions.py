"""Compare one partition's versions with the stored ones, and stage what differs from the ledger.

The functions share these temporary tables, which `create_work_tables` makes:

    listed_rows      the source's versions in the buckets whose checksum changed
    partition_keys   those versions by key, beside the stored ones
    hashed_rows      the source's hashed records
"""

import time
from collections.abc import Collection
from typing import TextIO

from db.connection import Cursor, disable_nested_loops, fetch_all, fetch_one
from db.queue.scans import ClaimedPartition
from db.source.buckets import Checksums, parse_checksums
from db.source.partitions import MAX_PARTITION_BYTES
from db.source.relation import METADATA_ROLES, RECORD_COLUMNS, UNDECODABLE_CHARACTER
from db.source.versions import HASH_VERSION_SQL

_SECONDS_PER_DAY = 24 * 3600
_COPY_BUFFER_BYTES = 2**18


def load_checksums(cursor: Cursor, partition_id: int) -> Checksums:
    query = "SELECT checksums::text FROM nightchart.source_partitions WHERE id = %(id)s"
    row = fetch_one(cursor, query, id=partition_id)
    return parse_checksums(row.checksums) if row else {}


def create_work_tables(cursor: Cursor) -> None:
    """Create the temporary tables, or empty them. A dry run has only one transaction."""
    if fetch_one(cursor, "SELECT to_regclass('pg_temp.listed_rows')")[0]:
        # Unlike dropping them, this takes no further locks.
        cursor.execute("TRUNCATE listed_rows, partition_keys, hashed_rows, differing_keys")
        return
    cursor.execute(f"""
        CREATE TEMP TABLE listed_rows (
            instrument text, key text, bucket int, version numeric, row_count bigint
        ) ON COMMIT DROP;
        CREATE TEMP TABLE partition_keys (
            instrument text, key text, bucket int, version numeric, has_moved boolean,
            was_stored boolean
        ) ON COMMIT DROP;
        CREATE TEMP TABLE hashed_rows ON COMMIT DROP AS
        SELECT {", ".join(RECORD_COLUMNS)}, 0 AS bucket FROM nightchart.staged_records LIMIT 0;
        CREATE TEMP TABLE differing_keys (
            instrument text, key text, is_comparable boolean, is_anonymous boolean
        ) ON COMMIT DROP
    """)


def load_versions(cursor: Cursor, rows: TextIO) -> None:
    cursor.copy_expert("COPY listed_rows FROM STDIN", rows, size=_COPY_BUFFER_BYTES)


def load_records(cursor: Cursor, rows: TextIO) -> None:
    """Replace the contents of `hashed_rows`."""
    cursor.execute("DELETE FROM hashed_rows")
    cursor.copy_expert("COPY hashed_rows FROM STDIN", rows, size=_COPY_BUFFER_BYTES)


def derive_hash_versions(cursor: Cursor) -> None:
    """Fill `listed_rows` from `hashed_rows`, for the method `hash`.

    If the two servers hash differently, more buckets differ the next time and no change is missed.
    """
    cursor.execute(f"""
        INSERT INTO listed_rows SELECT instrument, key, bucket, {HASH_VERSION_SQL}, 1
        FROM hashed_rows
    """)


def count_listed_rows(cursor: Cursor) -> int:
    return int(fetch_one(cursor, "SELECT coalesce(sum(row_count), 0) FROM listed_rows")[0])


def compare_versions(cursor: Cursor, partition_id: int, buckets: Collection[int]) -> None:
    """Fill `partition_keys` for the listed `buckets`. A key that is gone has no version."""
    cursor.execute(
        """
        INSERT INTO partition_keys
        SELECT instrument, key, bucket, listed.version,
               listed.version IS DISTINCT FROM stored.version, stored.version IS NOT NULL
        FROM (
            SELECT instrument, key, bucket, sum(version) AS version FROM listed_rows
            GROUP BY bucket, key, instrument
        ) AS listed FULL JOIN (
            SELECT unnest(instruments) AS instrument, unnest(keys) AS key, bucket,
                   unnest(versions) AS version
            FROM nightchart.source_buckets
            WHERE partition_id = %s AND bucket = ANY(%s::int[])
        ) AS stored USING (bucket, key, instrument)
        """,
        [partition_id, _format_array(buckets)],
    )


def list_keys_to_hash(
    cursor: Cursor, partition_id: int, changed: set[int], verified: set[int], limit: int
) -> list[str]:
    """Return up to `limit` keys whose version has moved, or that are in a `verified` bucket."""
    rows = fetch_all(
        cursor,
        """
        SELECT key FROM partition_keys
        WHERE version IS NOT NULL AND (has_moved OR bucket = ANY(%(verified)s::int[]))
        UNION ALL SELECT unnest(keys) FROM nightchart.source_buckets
        WHERE partition_id = %(id)s AND bucket = ANY(%(unchanged)s::int[])
        LIMIT %(limit)s
        """,
        id=partition_id,
        verified=_format_array(verified & changed),
        unchanged=_format_array(verified - changed),
        limit=limit,
    )
    return [row.key for row in rows]


def list_hashed_keys(cursor: Cursor) -> set[str]:
    return {row.key for row in fetch_all(cursor, "SELECT DISTINCT key FROM hashed_rows")}


def compare_hashes(cursor: Cursor, pool: str) -> None:
    """Find the hashed records that differ from the ledger, and the moved keys that were not hashed.

    Such a key counts as gone. Only a view that is not stable within a snapshot has any.
    """
    cursor.execute(
        """
        INSERT INTO differing_keys
        SELECT instrument, key,
               is_uniform AND strpos(instrument || key, %(undecodable)s) = 0,
               is_retracted AND known.details_hash IS NULL
        FROM (
            SELECT instrument, key, min(content_hash) AS content_hash,
                   min(details_hash) AS details_hash,
                   min(content_hash) = max(content_hash)
                       AND min(details_hash) = max(details_hash) AS is_uniform,
                   bool_and(reason IS NOT DISTINCT FROM 'withdrawn') AS is_retracted
            FROM hashed_rows GROUP BY key, instrument
        ) AS hashed LEFT JOIN LATERAL (
            SELECT content_hash, details_hash FROM nightchart.ledger
            WHERE (key, instrument, pool) = (hashed.key, hashed.instrument, %(pool)s)
            ORDER BY is_superseded LIMIT 1
        ) AS known ON true
        WHERE NOT is_uniform OR (hashed.content_hash, hashed.details_hash)
                                IS DISTINCT FROM (known.content_hash, known.details_hash)
        """,
        {"pool": pool, "undecodable": UNDECODABLE_CHARACTER},
    )
    with disable_nested_loops(cursor):
        cursor.execute("""
            UPDATE partition_keys AS listed SET version = NULL
            WHERE has_moved AND version IS NOT NULL AND NOT EXISTS (
                SELECT FROM hashed_rows WHERE (key, instrument) = (listed.key, listed.instrument)
            )
        """)


def stage_differences(cursor: Cursor, partition: ClaimedPartition) -> None:
    """Stage the records that `compare_hashes` found, and count those with an unmoved version."""
    # A purged patient's retracted record must not bring the patient's data back.
    columns = (
        f"CASE WHEN NOT is_anonymous THEN {name} END"
        if name in ("patient_id", *METADATA_ROLES)
        else name
        for name in RECORD_COLUMNS
    )
    with disable_nested_loops(cursor):
        cursor.execute(
            f"""
            DELETE FROM nightchart.staged_records WHERE partition_id = %(id)s
            AND (key, instrument) IN (SELECT key, instrument FROM partition_keys WHERE has_moved);

            DELETE FROM differing_keys WHERE (key, instrument) IN (
                SELECT key, instrument FROM nightchart.staged_records WHERE partition_id = %(id)s
            );

            INSERT INTO nightchart.staged_records
            SELECT %(id)s, {", ".join(columns)}
            FROM hashed_rows JOIN differing_keys USING (key, instrument);

            UPDATE nightchart.source_scans SET miss_count = miss_count + misses.record_count
            FROM (
                SELECT count(*) AS record_count FROM differing_keys AS differing
                WHERE %(has_versions)s AND is_comparable AND NOT EXISTS (
                    SELECT FROM partition_keys
                    WHERE has_moved AND (key, instrument) = (differing.key, differing.instrument)
                ) AND NOT EXISTS (  -- A worker has rehashed it during this scan.
                    SELECT FROM nightchart.stale_keys WHERE pool = %(pool)s
                    AND (key, instrument) = (differing.key, differing.instrument)
                )
            ) AS misses
            WHERE pool = %(pool)s AND misses.record_count > 0
            """,
            {"id": partition.id, "pool": partition.pool}
            | {"has_versions": partition.version_method != "hash"},
        )


def store_versions(cursor: Cursor, partition: ClaimedPartition, buckets: Collection[int]) -> None:
    """Replace the listed `buckets` with `partition_keys`, and update the partition's totals."""
    cursor.execute(
        """
        INSERT INTO nightchart.missing_keys
        SELECT %(pool)s, bucket, instrument, key FROM partition_keys WHERE version IS NULL;

        DELETE FROM nightchart.source_buckets
        WHERE partition_id = %(id)s AND bucket = ANY(%(buckets)s::int[]);

        INSERT INTO nightchart.source_buckets
        SELECT %(id)s, bucket, array_agg(instrument), array_agg(key), array_agg(version)
        FROM partition_keys WHERE version IS NOT NULL GROUP BY bucket ORDER BY bucket;

        UPDATE nightchart.source_partitions
        SET record_count = record_count + (
                SELECT count(version) - count(*) FILTER (WHERE was_stored) FROM partition_keys
            ),
            checksums = (
                SELECT coalesce(jsonb_object_agg(bucket, checksum), '{}') FROM (
                    SELECT key::int AS bucket, value AS checksum FROM jsonb_each(checksums)
                    WHERE NOT (key::int = ANY(%(buckets)s::int[]))
                    UNION ALL SELECT bucket, to_jsonb(sum(version)) FROM partition_keys
                    WHERE version IS NOT NULL GROUP BY bucket
                ) AS buckets
            )
        WHERE id = %(id)s AND (%(buckets)s <> '{}' OR EXISTS (TABLE partition_keys));

        UPDATE nightchart.source_partitions SET (newest_authored, row_limit) = (
            SELECT greatest(  -- Future dates are typing errors.
                       max(authored) FILTER (WHERE authored BETWEEN 0 AND %(latest)s),
                       CASE WHEN count(*) < record_count THEN newest_authored END
                   ),
                   -- Longer texts bring the next split forward.
                   CASE WHEN row_limit IS NOT NULL THEN least(row_limit, 1 + (
                       %(max_bytes)s::float * row_count / nullif(record_count * avg(bytes), 0)
                   )) END
            FROM hashed_rows
        ) WHERE id = %(id)s
        """,
        {"id": partition.id, "pool": partition.pool, "buckets": _format_array(buckets)}
        | {"latest": time.time() + _SECONDS_PER_DAY, "max_bytes": MAX_PARTITION_BYTES},
    )


def _format_array(buckets: Collection[int]) -> str:
    """Return an array literal, which Postgres parses much faster than an ARRAY constructor."""
    return "{" + ",".join(map(str, sorted(buckets))) + "}"
