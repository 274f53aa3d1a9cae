"""The state of each pool's scan of the source, and the claims on its partitions.

A round makes every partition due. The process that holds the discovery lock coordinates it, and
workers help. A claim is a lease: it fences the one transaction that stores a partition's outcome.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import Struct

from db.connection import Cursor, fetch_all, fetch_one
from db.source.partitions import KeyRange
from db.source.versions import SourceLayout, VersionMethod

# The nights in which every hash is verified once. Only a timestamp is likely to miss a change.
VERIFICATION_NIGHT_COUNTS = {"xmin": 90, "updated_at": 30}
_MAX_SERVER_STARTS = 16  # The source's URL may lead to any of several standbys.

_UNCLAIMED_SQL = "is_due AND claim IS NULL AND NOT needs_split"


@dataclass(frozen=True)
class ClaimedPartition:
    id: int
    pool: str
    claim: str
    key_range: KeyRange
    row_limit: int | None
    row_count: int
    needs_split: bool
    version_method: VersionMethod
    version_seed: int
    verification_count: int | None  # The earlier verifications, or None if this round is not one.

    def select_verified_buckets(self, buckets: Iterable[int]) -> set[int]:
        night_count = VERIFICATION_NIGHT_COUNTS.get(self.version_method)
        if night_count is None or self.verification_count is None:
            return set()
        remainder = self.verification_count % night_count
        return {bucket for bucket in buckets if bucket % night_count == remainder}


class ScanProgress(NamedTuple):
    partition_count: int
    due_count: int
    unclaimed_count: int
    record_count: int
    newest_authored_at: datetime | None
    has_new_misses: bool  # This round compared versions, and they proved unreliable.


class VersionMisses(Struct):
    pool: str
    records: int

    def __str__(self) -> str:
        return (
            f"{self.records:,} of the verified {self.pool} had changed while their `updated_at` or "
            "xmin had not, so every run now hashes all of them. No change is lost. Make the column "
            "follow every edit and use `nightchart run --accept-source`, or remove `updated_at` "
            f"from [{self.pool}.columns] in nightchart.toml."
        )


def prepare_scan(cursor: Cursor, pool: str, layout: SourceLayout, max_row_count: int) -> None:
    """Start afresh with one partition, unless the stored state was made for `layout`."""
    cursor.execute(
        """
        DELETE FROM nightchart.source_scans WHERE pool = %(pool)s AND signature <> %(signature)s;

        WITH scan AS (
            INSERT INTO nightchart.source_scans (pool, signature, server_starts)
            VALUES (%(pool)s, %(signature)s, ARRAY[%(started_at)s]) ON CONFLICT DO NOTHING
            RETURNING pool
        ), outdated AS (
            DELETE FROM nightchart.missing_keys WHERE pool = (TABLE scan)
        )
        INSERT INTO nightchart.source_partitions (pool, row_limit)
        SELECT pool, %(row_limit)s FROM scan
        """,
        {"pool": pool, "signature": layout.signature, "started_at": layout.server_started_at}
        | {"row_limit": max_row_count if layout.can_partition else None},
    )


def void_versions(cursor: Cursor, pool: str) -> None:
    """Have every record hashed once, and then rely on versions again despite earlier misses."""
    cursor.execute(
        """
        UPDATE nightchart.source_scans SET version_seed = version_seed + 1, miss_count = 0
        WHERE pool = %s
        """,
        [pool],
    )


def void_versions_after_restart(cursor: Cursor, pool: str, server_started_at: str) -> None:
    """Have every record hashed once if the source's server has started since the last time.

    It may have been restored from a backup, after which it assigns the same versions again.
    """
    cursor.execute(
        f"""
        UPDATE nightchart.source_scans
        SET version_seed = version_seed + 1,
            server_starts = (%(started_at)s::text || server_starts)[:{_MAX_SERVER_STARTS}]
        WHERE pool = %(pool)s AND %(started_at)s <> ALL(server_starts)
        """,
        {"pool": pool, "started_at": server_started_at},
    )


def start_round(
    cursor: Cursor, pool: str, method: VersionMethod, min_transaction_id: int, is_verifying: bool
) -> None:
    """Make every partition of `pool` due, and revoke the claims of any earlier round."""
    cursor.execute(
        """
        UPDATE nightchart.source_partitions SET is_due = true, claim = NULL WHERE pool = %(pool)s;

        UPDATE nightchart.source_scans
        SET version_method = CASE WHEN miss_count > 0 THEN 'hash' ELSE %(method)s END,
            min_transaction_id = %(transaction_id)s, is_verifying = %(is_verifying)s
        WHERE pool = %(pool)s
        """,
        {"pool": pool, "method": method}
        | {"transaction_id": min_transaction_id, "is_verifying": is_verifying},
    )


def cancel_rounds(cursor: Cursor, pools: Sequence[str]) -> None:
    """Stop the workers that still scan for a coordinator that has failed."""
    cursor.execute(
        """
        UPDATE nightchart.source_partitions SET is_due = false, claim = NULL
        WHERE is_due AND pool = ANY(%s)
        """,
        [list(pools)],
    )


def has_unclaimed_partitions(cursor: Cursor, pool: str) -> bool:
    query = f"SELECT 1 FROM nightchart.source_partitions WHERE pool = %(pool)s AND {_UNCLAIMED_SQL}"
    return bool(fetch_one(cursor, f"{query} LIMIT 1", pool=pool))


def claim_partition(
    cursor: Cursor,
    pool: str,
    claim: str,
    signature: str,
    transaction_id: int,
    lease_seconds: float,
    worker_limit: int | None = None,
) -> ClaimedPartition | None:
    """Claim a due partition, if the caller's `signature` and `transaction_id` suit the round.

    A worker passes `worker_limit`, the number of claims at which it gets none. Only the coordinator
    splits a partition or repeats a failed one, since it has no time limit.
    """
    row = fetch_one(
        cursor,
        f"""
        -- Workers count the claims one at a time.
        SELECT pg_advisory_xact_lock(hashtext('nightchart partition claims'))
        WHERE %(limit)s::int IS NOT NULL;

        UPDATE nightchart.source_partitions AS partition
        SET claim = %(claim)s, claim_expires_at = now() + %(seconds)s * interval '1 second'
        FROM nightchart.source_scans AS scan
        WHERE scan.pool = partition.pool AND signature = %(signature)s
          AND min_transaction_id <= %(transaction_id)s AND id = (
            SELECT id FROM nightchart.source_partitions
            WHERE pool = %(pool)s AND CASE
                WHEN %(limit)s::int IS NULL THEN is_due AND (
                    claim IS NULL OR claim_expires_at <= now()
                    OR claim_expires_at > now() + 2 * %(seconds)s * interval '1 second'
                )
                ELSE {_UNCLAIMED_SQL} AND %(limit)s > (
                    SELECT count(*) FROM nightchart.source_partitions
                    WHERE claim IS NOT NULL AND claim_expires_at > now()
                ) END
            ORDER BY needs_split DESC, id LIMIT 1 FOR UPDATE SKIP LOCKED
        )
        RETURNING id, lower_key, upper_key, row_limit, row_count, needs_split, version_method,
                  version_seed, CASE WHEN is_verifying THEN verification_count END
        """,
        pool=pool,
        claim=claim,
        signature=signature,
        transaction_id=transaction_id,
        seconds=lease_seconds,
        limit=worker_limit,
    )
    return ClaimedPartition(row.id, pool, claim, KeyRange(*row[1:3]), *row[3:]) if row else None


def expire_claim(cursor: Cursor, claim: str) -> None:
    """Hand the partition of a failed task to the coordinator."""
    cursor.execute(
        "UPDATE nightchart.source_partitions SET claim_expires_at = now() WHERE claim = %s", [claim]
    )


def release_claim(
    cursor: Cursor, partition: ClaimedPartition, row_count: int, needs_split: bool = False
) -> bool:
    """Lock `partition`, and mark it as scanned unless it `needs_split`.

    Returns False if the claim was revoked. The caller must then store nothing.
    """
    cursor.execute(
        """
        UPDATE nightchart.source_partitions
        SET claim = NULL, row_count = %(row_count)s, is_due = %(split)s, needs_split = %(split)s
        WHERE id = %(id)s AND claim = %(claim)s
        """,
        {"id": partition.id, "claim": partition.claim, "row_count": row_count}
        | {"split": needs_split},
    )
    return cursor.rowcount == 1


def split_partition(
    cursor: Cursor, partition: ClaimedPartition, key_ranges: Sequence[KeyRange], row_limit: int
) -> None:
    """Replace `partition` with one for each of `key_ranges`. Their records are hashed again."""
    if not release_claim(cursor, partition, partition.row_count):
        return
    parameters = {"id": partition.id, "pool": partition.pool, "row_limit": row_limit}
    if len(key_ranges) == 1:
        statement = """
            UPDATE nightchart.source_partitions
            SET is_due = true, row_limit = greatest(%(row_limit)s, row_count) WHERE id = %(id)s
        """
        cursor.execute(statement, parameters)
        return
    lower_keys, upper_keys = map(list, zip(*key_ranges, strict=True))
    cursor.execute(
        """
        INSERT INTO nightchart.missing_keys
        SELECT %(pool)s, bucket, unnest(instruments), unnest(keys) FROM nightchart.source_buckets
        WHERE partition_id = %(id)s;

        DELETE FROM nightchart.source_partitions WHERE id = %(id)s;

        INSERT INTO nightchart.source_partitions (pool, row_limit, lower_key, upper_key)
        SELECT %(pool)s, %(row_limit)s, * FROM unnest(%(lower)s::text[], %(upper)s::text[])
        """,
        parameters | {"lower": lower_keys, "upper": upper_keys},
    )


def get_progress(cursor: Cursor, pool: str) -> ScanProgress:
    row = fetch_one(
        cursor,
        f"""
        SELECT count(*) AS partitions, count(*) FILTER (WHERE is_due) AS due,
               count(*) FILTER (WHERE {_UNCLAIMED_SQL}) AS unclaimed,
               coalesce(sum(record_count), 0)::bigint AS records, max(newest_authored) AS newest,
               bool_or(miss_count > 0 AND version_method <> 'hash') IS TRUE AS has_new_misses
        FROM nightchart.source_partitions JOIN nightchart.source_scans USING (pool)
        WHERE pool = %(pool)s
        """,
        pool=pool,
    )
    newest_at = None if row.newest is None else datetime.fromtimestamp(row.newest, UTC)
    return ScanProgress(
        row.partitions, row.due, row.unclaimed, row.records, newest_at, row.has_new_misses
    )


def list_version_misses(cursor: Cursor) -> list[VersionMisses]:
    query = (
        "SELECT pool, miss_count FROM nightchart.source_scans WHERE miss_count > 0 ORDER BY pool"
    )
    return [VersionMisses(*row) for row in fetch_all(cursor, query)]
