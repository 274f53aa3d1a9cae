"""Compare one pool's source with the ledger, and decide whether the changes may be applied.

The ledger is not written, so `check`, a dry run and a night reach the same decision.
"""

import time
from collections import Counter
from dataclasses import dataclass, field, replace

from config.settings import Settings
from db.connection import Cursor
from db.queue import (
    discovery,
    patient_changes,
    refused_changes,
    run_fingerprint,
    source_positions,
    text_digests,
)
from db.queue.discovery import DiffCounts
from db.queue.run_fingerprint import RunFingerprint
from db.queue.runs import DiscoverySummary
from db.record_type import RecordType, RefreshResult
from db.source.reader import Source, SourcePosition, open_source
from nightchart.errors import NightchartError
from tasks.mass_loss_check import GuardStop, check_mass_loss
from tasks.scan_source import ScanOptions, scan_source


class SourceMismatchError(NightchartError):
    """The stored results were read from a different source database."""


@dataclass(frozen=True)
class RunOverrides:
    """The safety checks that the operator has overridden for one run."""

    allow_mass_loss: bool = False  # Only up to the counts in `refused_changes`.
    allow_source_change: bool = False


@dataclass(frozen=True)
class LedgerChanges:
    """The changes that passed the safety checks and may be applied to the ledger."""

    diff_counts: DiffCounts
    fingerprint: RunFingerprint
    source_position: SourcePosition
    is_new_revision: bool
    is_confirmed: bool = False  # The guard would have refused them.
    refresh_result: RefreshResult = field(default_factory=RefreshResult)


@dataclass
class DiscoveryPlan:
    summary: DiscoverySummary
    changes: LedgerChanges | None = None  # None if `summary.problem` is set.
    is_source_mismatch: bool = False
    refused_counts: Counter[str] | None = None  # Set if the guard stopped the pool.


def plan_discovery(
    settings: Settings,
    cursor: Cursor,
    record_type: RecordType,
    overrides: RunOverrides,
    scan_options: ScanOptions,
    is_continuation: bool = False,
) -> DiscoveryPlan | None:
    """Return the plan for `record_type`, or None if it is disabled or absent from the source.

    The transaction of `cursor` must hold the discovery lock. `is_continuation` is true if the open
    run has already had a discovery, whose fingerprint must then still match.
    """
    if not settings.get_mapping(record_type.name).enabled:
        return None
    started_at = time.perf_counter()
    plan = DiscoveryPlan(summary := DiscoverySummary(record_type.name))
    try:
        with open_source(settings, record_type) as source:
            if not source.is_expected and not discovery.count_active_records(
                cursor, record_type.name
            ):
                return None
            previous_fingerprint = run_fingerprint.get_latest_fingerprint(cursor, record_type.name)
            if (
                is_continuation
                and previous_fingerprint
                and (mismatch := source.fingerprint.describe_mismatch(previous_fingerprint))
            ):
                raise NightchartError(mismatch)
            position = source.position  # Before the scan, which then sees at least this much.
            summary.source_lag_seconds = position.lag_seconds
            if not overrides.allow_source_change:
                require_same_source(cursor, source)
            scan = scan_source(settings, cursor, source, scan_options)
            summary.source_records = scan.record_count
            summary.newest_authored = scan.newest_authored_at
            changes = LedgerChanges(
                discovery.diff_scan(cursor, summary.pool),
                source.fingerprint,
                position,
                bool(
                    previous_fingerprint
                    and previous_fingerprint.reading_revision != source.fingerprint.reading_revision
                ),
            )
            text_digests.collect_text_digests(cursor, source)
            stop = _check_losses(cursor, source, summary, changes)
            if stop and not (
                overrides.allow_mass_loss
                and stop.counts <= refused_changes.load_shown_counts(cursor, summary.pool)
            ):
                summary.problem = stop.format_error(overrides.allow_mass_loss)
                plan.refused_counts = stop.counts
            else:
                patient_changes.classify_patient_changes(cursor, source)
                plan.changes = replace(changes, is_confirmed=stop is not None)
    except NightchartError as error:
        summary.problem = str(error)
        plan.is_source_mismatch = isinstance(error, SourceMismatchError)
    summary.discovery_seconds = time.perf_counter() - started_at
    return plan


def require_same_source(cursor: Cursor, source: Source) -> None:
    """Raise if `source` is another database than the last run's, is behind it, or lost a column."""
    recorded_database = run_fingerprint.get_latest_source_database(cursor)
    if recorded_database and recorded_database != source.database_name:
        raise SourceMismatchError(
            f"The stored results come from {recorded_database}, but "
            f"NIGHTCHART_SOURCE_URL points to {source.database_name}, so nothing was changed. A "
            "second installation needs its own NIGHTCHART_DATABASE_URL. If the source has moved, "
            "use `nightchart run --accept-source`."
        )
    source_positions.require_source_not_behind(cursor, source.position)
    previous_fingerprint = run_fingerprint.get_latest_fingerprint(cursor, source.record_type.name)
    source.require_roles(previous_fingerprint.source_roles if previous_fingerprint else [])


def _check_losses(
    cursor: Cursor, source: Source, summary: DiscoverySummary, changes: LedgerChanges
) -> GuardStop | None:
    if not summary.source_records and (withdrawn_count := changes.diff_counts.withdrawn_count):
        return GuardStop(
            f"All {withdrawn_count:,} known {summary.pool} have vanished from the source",
            Counter(known=withdrawn_count),
        )
    return check_mass_loss(cursor, source, changes.is_new_revision)
