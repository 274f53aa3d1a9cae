"""Scan one partition of the source, as the coordinator of a discovery or as a worker."""

import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg2

from config.settings import Settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Cursor, Database
from db.queue import scans, source_versions
from db.queue.scans import ClaimedPartition
from db.source.buckets import BUCKET_COUNT, Checksums, find_changed_buckets
from db.source.partitions import KeyRange, estimate_row_limit, has_more_rows
from db.source.reader import Source, open_source
from db.source.relation import is_searchable_key
from db.source.snapshot import RangeSnapshot
from db.source.versions import inspect_layout
from tasks.pools import RECORD_TYPES

MAX_KEYS_PER_LOOKUP = 50_000  # For more keys, their whole buckets are hashed.
MAX_GROWTH_FACTOR = 2  # A partition is split when it has this many times its `row_limit`.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _ScanOutcome:
    row_count: int
    replaced_buckets: set[int] | None = None  # None if the work tables were not filled.
    needs_split: bool = False


class _OwnDatabaseError(Exception):
    """Carries an error of nightchart's database through a transaction on the source."""


def scan_partition(
    cursor: Cursor,
    source: Source,
    partition: ClaimedPartition,
    timeout_seconds: float = LONG_STATEMENT_TIMEOUT_SECONDS,
) -> None:
    """Store the versions of `partition`, and stage its records that differ from the ledger.

    The source is read in one snapshot. No shared row is locked until that has ended.
    """
    stored_checksums = source_versions.load_checksums(cursor, partition.id)

    def read_partition(source_cursor: Cursor) -> _ScanOutcome:
        if partition.key_range != KeyRange():  # Postgres may prefer a full scan for each range.
            source_cursor.execute("SET LOCAL enable_seqscan = off")
        snapshot = RangeSnapshot(
            source,
            source_cursor,
            partition.key_range,
            partition.version_method,
            partition.version_seed,
        )
        if not stored_checksums:
            return _read_everything(cursor, snapshot, partition)
        return _read_changes(cursor, snapshot, partition, stored_checksums)

    try:
        outcome = source.read_in_snapshot(read_partition, timeout_seconds)
    except _OwnDatabaseError as error:
        raise error.args[0] from None
    if outcome.replaced_buckets is not None:
        source_versions.compare_hashes(cursor, partition.pool)
    is_held = scans.release_claim(cursor, partition, outcome.row_count, outcome.needs_split)
    if is_held and outcome.replaced_buckets is not None:
        source_versions.stage_differences(cursor, partition)
        source_versions.store_versions(cursor, partition, outcome.replaced_buckets)


def scan_until_deadline(
    deadline: float, settings: Settings, database: Database, pool: str, task_id: str
) -> bool:
    """Scan due partitions until the monotonic time `deadline`. Return whether any was claimed.

    A worker whose mapping or source differs from the coordinator's claims none.
    """
    has_claimed = False
    with open_source(settings, RECORD_TYPES[pool]) as source:
        signature = inspect_layout(source, settings.discovery.partition_rows).signature
        transaction_id = source.position.transaction_id
        while not has_claimed or time.monotonic() < deadline:
            with database.transaction(settings.lease_seconds / 3) as cursor:
                partition = scans.claim_partition(
                    cursor,
                    pool,
                    task_id,
                    signature,
                    transaction_id,
                    settings.lease_seconds,
                    worker_limit=settings.discovery.concurrency,
                )
            if not partition:
                break
            with database.transaction(settings.lease_seconds) as cursor:
                scan_partition(cursor, source, partition, settings.lease_seconds)
            has_claimed = True
            log.info("Partition scanned", extra={"pool": pool})
    return has_claimed


def _read_everything(
    cursor: Cursor, snapshot: RangeSnapshot, partition: ClaimedPartition
) -> _ScanOutcome:
    """Fill the work tables of `source_versions` for a partition that has no stored versions."""
    source, source_cursor = snapshot.source, snapshot.cursor
    if not has_more_rows(source, source_cursor, partition.key_range, 0):
        return _ScanOutcome(row_count=0)
    if partition.row_limit and not partition.row_count and partition.key_range == KeyRange():
        # The source was never seen with any rows, so it may be of any size.
        row_limit = estimate_row_limit(source, source_cursor, KeyRange(), partition.row_limit)
        if has_more_rows(source, source_cursor, KeyRange(), row_limit):
            return _ScanOutcome(row_limit + 1, needs_split=True)
    with _attribute_errors():
        source_versions.create_work_tables(cursor)
    _list_versions(cursor, snapshot, partition, range(BUCKET_COUNT))
    if partition.version_method != "hash":
        _hash_buckets(cursor, snapshot, range(BUCKET_COUNT))
    with _attribute_errors():
        source_versions.compare_versions(cursor, partition.id, buckets=())
        return _ScanOutcome(source_versions.count_listed_rows(cursor), replaced_buckets=set())


def _read_changes(
    cursor: Cursor,
    snapshot: RangeSnapshot,
    partition: ClaimedPartition,
    stored_checksums: Checksums,
) -> _ScanOutcome:
    """Fill the work tables of `source_versions`, unless there is nothing to compare."""
    checksums, row_count = snapshot.read_checksums()
    if partition.row_limit and row_count > MAX_GROWTH_FACTOR * partition.row_limit:
        return _ScanOutcome(row_count, needs_split=True)
    changed_buckets = find_changed_buckets(stored_checksums, checksums)
    verified_buckets = partition.select_verified_buckets(checksums)
    if not (changed_buckets or verified_buckets):
        return _ScanOutcome(row_count)
    with _attribute_errors():
        source_versions.create_work_tables(cursor)
    if changed_buckets:
        _list_versions(cursor, snapshot, partition, changed_buckets)
        with _attribute_errors():
            source_versions.compare_versions(cursor, partition.id, changed_buckets)
    if partition.version_method != "hash" and not _hash_by_key(
        cursor, snapshot, partition.id, changed_buckets, verified_buckets
    ):
        _hash_buckets(cursor, snapshot, changed_buckets | verified_buckets)
    return _ScanOutcome(row_count, changed_buckets)


def _list_versions(
    cursor: Cursor, snapshot: RangeSnapshot, partition: ClaimedPartition, buckets: Collection[int]
) -> None:
    if partition.version_method == "hash":
        _hash_buckets(cursor, snapshot, buckets)
        with _attribute_errors():
            source_versions.derive_hash_versions(cursor)
    else:
        with snapshot.open_versions(buckets) as rows, _attribute_errors():
            source_versions.load_versions(cursor, rows)


def _hash_buckets(cursor: Cursor, snapshot: RangeSnapshot, buckets: Collection[int]) -> None:
    with snapshot.open_bucket_records(buckets) as rows, _attribute_errors():
        source_versions.load_records(cursor, rows)


def _hash_by_key(
    cursor: Cursor,
    snapshot: RangeSnapshot,
    partition_id: int,
    changed_buckets: set[int],
    verified_buckets: set[int],
) -> bool:
    """Hash only the moved and the verified records. Return False if their keys do not find them."""
    with _attribute_errors():
        keys = source_versions.list_keys_to_hash(
            cursor, partition_id, changed_buckets, verified_buckets, MAX_KEYS_PER_LOOKUP + 1
        )
    if len(keys) > MAX_KEYS_PER_LOOKUP or not all(map(is_searchable_key, keys)):
        return False
    if not keys:
        return True
    with snapshot.open_key_records(keys) as rows, _attribute_errors():
        source_versions.load_records(cursor, rows)
        return source_versions.list_hashed_keys(cursor).issuperset(keys)


@contextmanager
def _attribute_errors() -> Iterator[None]:
    """Keep the source's transaction from reporting an error of nightchart's database as its own."""
    try:
        yield
    except psycopg2.Error as error:
        raise _OwnDatabaseError(error) from None
