"""Coordinate the scan of one pool's source, and load its outcome for the guard.

The coordinator scans partitions itself, so no worker is needed. Live workers share the work.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from uuid import uuid4

from config.settings import Settings
from db.connection import (
    LONG_STATEMENT_TIMEOUT_SECONDS,
    Cursor,
    Database,
    OutageError,
    connect_database,
)
from db.queue import discovery, heartbeats, scans, stale_keys
from db.queue.scans import ClaimedPartition, ScanProgress
from db.source.partitions import split_range
from db.source.reader import Source
from db.source.versions import SourceLayout, inspect_layout
from nightchart.errors import NightchartError
from tasks.mass_loss_check import ALLOWED_LOSS_COUNT
from tasks.scan_partition import scan_partition

MAX_ROUND_COUNT = 4
# Partitions have their own snapshots, so a reload can empty some of them only. If this share of one
# partition's size is gone, a further round must confirm it.
UNCONFIRMED_LOSS_RATIO = 1 / 100
POLL_INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class ScanOptions:
    # If false, only the caller's transaction is written, so that it can be rolled back.
    may_commit: bool = False
    verify_hashes: bool = True
    void_versions: bool = False


class _NeedsPartitionsError(Exception):
    """The source is too large to be scanned in the caller's transaction."""


def scan_source(
    settings: Settings, cursor: Cursor, source: Source, options: ScanOptions
) -> ScanProgress:
    """Scan every partition, and create the tables that `discovery.diff_scan` compares.

    The transaction of `cursor` must hold the discovery lock. A source with one partition is scanned
    in it. Otherwise each partition is committed on a second connection, so that after a crash the
    next discovery repeats only the pass over its keys, and none of its hashing.
    """
    pool = source.record_type.name
    layout = inspect_layout(source, settings.discovery.partition_rows)
    if not options.may_commit or scans.get_progress(cursor, pool).partition_count <= 1:
        cursor.execute("SAVEPOINT before_scan")
        try:
            return _Coordinator(settings, cursor, source, layout, options, None).run_scan()
        except _NeedsPartitionsError:
            cursor.execute("ROLLBACK TO before_scan")
    with connect_database(settings) as database:
        return _Coordinator(settings, cursor, source, layout, options, database).run_scan()


class _Coordinator:
    def __init__(
        self,
        settings: Settings,
        cursor: Cursor,
        source: Source,
        layout: SourceLayout,
        options: ScanOptions,
        scan_database: Database | None,
    ) -> None:
        self._settings = settings
        self._cursor = cursor
        self._source = source
        self._pool = source.record_type.name
        self._layout = layout
        self._options = options
        self._scan_database = scan_database
        self._can_use_workers = scan_database is not None

    def run_scan(self) -> ScanProgress:
        pool = self._pool
        self._prepare_state()
        previous_gone_count = 0
        for round_index in range(MAX_ROUND_COUNT):
            progress = self._run_round(self._options.verify_hashes and round_index == 0)
            if progress.has_new_misses:
                continue  # The next round hashes every record.
            gone_count = discovery.load_gone_keys(self._cursor, pool)
            partition_size = progress.record_count / progress.partition_count
            tolerance = max(ALLOWED_LOSS_COUNT, UNCONFIRMED_LOSS_RATIO * partition_size)
            if progress.partition_count == 1 or abs(gone_count - previous_gone_count) <= tolerance:
                if discovery.load_staged_records(self._cursor, pool).has_mostly_invalid_dates:
                    self._source.require_valid_dates()
                return progress
            previous_gone_count = gone_count
        raise OutageError(
            f"The source's {pool} kept disappearing or returning during {MAX_ROUND_COUNT} scans, "
            "as in a reload. Nothing was changed: run again after the reload has finished."
        )

    @contextmanager
    def _open_transaction(self) -> Iterator[Cursor]:
        if not self._scan_database:
            yield self._cursor
            return
        with self._scan_database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS) as cursor:
            # A crash that loses this commit also ends the discovery that relies on it.
            cursor.execute("SET LOCAL synchronous_commit = off")
            yield cursor

    def _prepare_state(self) -> None:
        pool, layout = self._pool, self._layout
        with self._open_transaction() as cursor:
            scans.cancel_rounds(cursor, [pool])
            stale_keys.forget_stale_keys(cursor, pool)
            scans.prepare_scan(cursor, pool, layout, self._settings.discovery.partition_rows)
            if self._options.void_versions:
                scans.void_versions(cursor, pool)
            if self._options.verify_hashes:
                scans.void_versions_after_restart(cursor, pool, layout.server_started_at)

    def _run_round(self, is_verifying: bool) -> ScanProgress:
        """Have every partition scanned once, in a snapshot that is taken after this call."""
        transaction_id = self._source.position.transaction_id
        with self._open_transaction() as cursor:
            method = self._layout.version_method
            scans.start_round(cursor, self._pool, method, transaction_id, is_verifying)
        try:
            # Polling on the caller's cursor keeps its transaction, and so the lock, from idling.
            while (progress := scans.get_progress(self._cursor, self._pool)).due_count:
                self._wake_workers(progress.unclaimed_count - 1)
                with self._open_transaction() as cursor:
                    partition = scans.claim_partition(
                        cursor,
                        self._pool,
                        str(uuid4()),
                        self._layout.signature,
                        transaction_id,
                        self._settings.lease_seconds,
                    )
                if partition:
                    self._process_partition(partition)
                else:
                    time.sleep(POLL_INTERVAL_SECONDS)
        except NightchartError:
            with suppress(NightchartError), self._open_transaction() as cursor:
                scans.cancel_rounds(cursor, [self._pool])
            raise
        if not progress.partition_count:
            raise OutageError("The ledger was emptied during discovery. Run again.")
        return progress

    def _process_partition(self, partition: ClaimedPartition) -> None:
        if not partition.needs_split:
            with self._open_transaction() as cursor:
                scan_partition(cursor, self._source, partition)
            return
        if self._options.may_commit and not self._scan_database:
            raise _NeedsPartitionsError
        max_row_count = self._settings.discovery.partition_rows
        key_ranges, row_limit = split_range(self._source, partition.key_range, max_row_count)
        with self._open_transaction() as cursor:
            scans.split_partition(cursor, partition, key_ranges, row_limit)

    def _wake_workers(self, partition_count: int) -> None:
        if partition_count < 1 or not self._can_use_workers:
            return
        workers = heartbeats.list_live_workers(self._cursor)
        process_count = sum(worker.processes for worker in workers if worker.pool == self._pool)
        task_count = min(partition_count, process_count, self._settings.discovery.concurrency - 1)
        if not task_count:
            return
        # Imported lazily: a source with one partition does not need the Redis client.
        from tasks.broker import enqueue_tasks

        try:
            enqueue_tasks(self._settings, self._pool, task_count)
        except NightchartError:  # The tick reports it, if there is anything to score.
            self._can_use_workers = False
