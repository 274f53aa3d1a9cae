"""Open a run: apply new, changed and deleted records, and pin the model and fingerprint."""

import logging
import time
from dataclasses import dataclass, replace
from datetime import date, datetime

from config.settings import POOL_NAMES, Settings
from db import registry, restore
from db.connection import (
    LONG_STATEMENT_TIMEOUT_SECONDS,
    Cursor,
    Database,
    rollback_and_chain,
    set_timeouts,
)
from db.queue import (
    daytime_changes,
    daytime_runs,
    discovery,
    ledger,
    ledger_counts,
    patient_changes,
    record_metadata,
    refused_changes,
    run_fingerprint,
    runs,
    source_positions,
    text_digests,
)
from db.queue.runs import DiscoverySummary, RunProgress
from db.record_type import RecordType
from nightchart.errors import NightchartError
from tasks.plan_discovery import DiscoveryPlan, LedgerChanges, RunOverrides, plan_discovery
from tasks.pools import RECORD_TYPES
from tasks.scan_diagnoses import apply_flag_inputs, scan_diagnoses
from tasks.scan_source import ScanOptions

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DiscoveryRequest:
    rescore: bool = False
    confirm_withdrawals: bool = False
    dry_run: bool = False
    accept_source: bool = False
    night: date | None = None  # Set for a scheduled run, which starts only if the night is due.
    stop_at: datetime | None = None
    continued_run: RunProgress | None = None  # An open run that must scan the source again.
    is_daytime: bool = False  # A daytime run starts only if one is due.

    @property
    def is_scheduled(self) -> bool:
        return self.is_daytime or self.night is not None

    @property
    def scan_options(self) -> ScanOptions:
        return ScanOptions(
            may_commit=not self.dry_run,
            verify_hashes=not (self.is_daytime or self.continued_run),
            void_versions=self.accept_source,
        )


def run_discovery(
    settings: Settings, database: Database, request: DiscoveryRequest
) -> list[DiscoverySummary]:
    """Apply the source's changes to the ledger, and return one summary per pool.

    The ledger changes in one transaction, so an interrupted discovery changes no record. An error
    in one pool is stored in its summary's `problem` and does not stop the other pools.
    """
    if not request.dry_run:
        with database.transaction() as cursor:
            if restore.handle_restore(cursor):
                log.warning(restore.RESTORE_MESSAGE)
    with database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS) as cursor:
        if not _acquire_discovery_lock(settings, cursor, request):
            return []
        plans = _plan_pools(settings, cursor, request)
        summaries = [plan.summary for plan in plans]
        # By day the diagnoses are read only for changed records, whose flags would lack them.
        pins_flags = any(
            plan.changes and (plan.changes.diff_counts.row_count or not request.is_daytime)
            for plan in plans
        ) and not (request.continued_run or request.dry_run)
        diagnoses_scan = scan_diagnoses(settings, cursor) if pins_flags else None

        # The ledger lock blocks workers, so limit how long this transaction may be idle.
        set_timeouts(
            cursor, LONG_STATEMENT_TIMEOUT_SECONDS, idle_timeout_seconds=settings.lease_seconds / 3
        )
        ledger.lock_ledger(cursor)
        run_id = _get_or_open_run(settings, cursor, request)
        applicable_changes = [(plan.summary, plan.changes) for plan in plans if plan.changes]
        for summary, changes in applicable_changes:
            started_at = time.perf_counter()
            _apply_changes(cursor, summary, changes, run_id, request)
            summary.discovery_seconds += time.perf_counter() - started_at
            refused_changes.clear_shown_counts(cursor, summary.pool)
            daytime_changes.apply_daytime_changes(cursor, summary.pool, run_id)
        if request.dry_run:
            rollback_and_chain(cursor)
        refused_changes.record_shown_counts(
            cursor,
            {plan.summary.pool: plan.refused_counts for plan in plans if plan.refused_counts},
            is_unattended=bool(request.is_scheduled or request.continued_run),
        )
        if request.dry_run:
            return summaries
        patient_changes.record_merges(cursor, [summary.pool for summary, _ in applicable_changes])
        if diagnoses_scan:
            apply_flag_inputs(settings, cursor, diagnoses_scan)
        ledger_counts.fold_increments(cursor)
        runs.record_discovery(cursor, run_id, summaries)
        for summary, changes in applicable_changes:
            source_positions.record_source_position(
                cursor, changes.source_position, allow_rewind=request.accept_source
            )
            run_fingerprint.record_fingerprint(
                cursor, run_id, summary.pool, changes.fingerprint, changes.is_confirmed
            )
    return summaries


def record_failure(
    settings: Settings, database: Database, request: DiscoveryRequest, error: NightchartError
) -> None:
    """Record `error` as a failed attempt, so that it is visible and retries are rate limited."""
    with database.transaction() as cursor:
        if _acquire_discovery_lock(settings, cursor, request):
            run_id = _get_or_open_run(settings, cursor, request)
            runs.record_discovery(cursor, run_id, [_build_run_error_summary(str(error))])


def _acquire_discovery_lock(settings: Settings, cursor: Cursor, request: DiscoveryRequest) -> bool:
    """Acquire the discovery lock. Return False if another discovery has satisfied `request`."""
    runs.lock_discovery(cursor)
    if request.night:
        return runs.is_night_due(cursor, request.night)
    if request.is_daytime:
        return daytime_runs.is_daytime_run_due(cursor, settings.schedule)
    return not request.continued_run or runs.is_progress_current(cursor, request.continued_run)


def _plan_pools(
    settings: Settings, cursor: Cursor, request: DiscoveryRequest
) -> list[DiscoveryPlan]:
    overrides = RunOverrides(request.confirm_withdrawals, request.accept_source)
    is_continuation = request.continued_run is not None
    optional_plans = (
        _get_postponed_plan(settings, cursor, record_type.name, request)
        or plan_discovery(
            settings, cursor, record_type, overrides, request.scan_options, is_continuation
        )
        for record_type in RECORD_TYPES.values()
    )
    plans = [plan for plan in optional_plans if plan]
    for plan in plans:
        if plan.is_source_mismatch and runs.has_open_run(cursor):  # Do not supersede that run.
            raise NightchartError(plan.summary.problem)
        if plan.summary.source_records:
            if not is_continuation:
                _refresh_model(settings, cursor, plan)
            _ensure_model(cursor, RECORD_TYPES[plan.summary.pool])
    return plans or [DiscoveryPlan(_build_run_error_summary(format_missing_source_error(settings)))]


def _get_postponed_plan(
    settings: Settings, cursor: Cursor, pool: str, request: DiscoveryRequest
) -> DiscoveryPlan | None:
    """Return a plan that only repeats the pool's last error, if a daytime run must not scan it."""
    if not (request.is_daytime and settings.get_mapping(pool).enabled):
        return None
    error_message = daytime_runs.get_postponed_error(cursor, pool)
    return DiscoveryPlan(DiscoverySummary(pool, problem=error_message)) if error_message else None


def _get_or_open_run(settings: Settings, cursor: Cursor, request: DiscoveryRequest) -> int:
    if request.continued_run:
        return request.continued_run.id
    if request.dry_run:  # A rollback does not return an id to its sequence.
        return 0
    disabled_pools = [pool for pool in POOL_NAMES if not settings.get_mapping(pool).enabled]
    return runs.open_run(
        cursor,
        request.night,
        request.stop_at,
        disabled_pools,
        request.is_daytime,
        settings.schedule.interval_minutes,
    )


def _build_run_error_summary(error_message: str) -> DiscoverySummary:
    """Attribute a run-level error to the first pool, because errors are stored only per pool."""
    return DiscoverySummary(POOL_NAMES[0], problem=error_message)


def _refresh_model(settings: Settings, cursor: Cursor, plan: DiscoveryPlan) -> None:
    derivation = RECORD_TYPES[plan.summary.pool].derivation
    try:
        if derivation and plan.changes:
            refresh_result = derivation.refresh(settings, cursor)
            plan.changes = replace(plan.changes, refresh_result=refresh_result)
    except NightchartError as error:
        plan.summary.problem, plan.changes = str(error), None


def _ensure_model(cursor: Cursor, record_type: RecordType) -> None:
    active_version = registry.get_active_version(cursor, record_type.name)
    if not record_type.load_built_in_model or (
        active_version and active_version not in record_type.superseded_model_versions
    ):
        return
    built_in_model = record_type.load_built_in_model()
    # If the built-in model is already stored, an operator deliberately rolled back from it.
    if active_version and any(
        stored_model.version == built_in_model.version
        for stored_model in registry.list_stored_models(cursor)
    ):
        return
    cause = "it replaces an earlier release's" if active_version else "no model was active"
    registry.promote_model(
        cursor, registry.store_model(cursor, built_in_model), reason=f"Built in, and {cause}."
    )


def _apply_changes(
    cursor: Cursor,
    summary: DiscoverySummary,
    changes: LedgerChanges,
    run_id: int,
    request: DiscoveryRequest,
) -> None:
    pool = summary.pool
    discovery.consume_scan(cursor, pool, request.scan_options.verify_hashes)
    diff_counts = patient_changes.apply_patient_changes(cursor, pool, run_id, changes.diff_counts)
    text_digests.apply_text_digests(cursor, pool)
    summary.new = diff_counts.new_count
    summary.changed = diff_counts.changed_count
    summary.withdrawn = diff_counts.withdrawn_count
    summary.settled = summary.skipped = diff_counts.skipped_count
    if diff_counts.row_count:
        discovery.update_records(cursor, pool, run_id)
        if not request.dry_run:  # Inserts consume ledger ids, from which OMOP ids are derived.
            discovery.add_records(cursor, pool, run_id)
    if diff_counts.metadata_change_count:
        record_metadata.update_metadata(cursor, pool, run_id)
    if dated_instruments := changes.refresh_result.dated_instruments:
        ledger.requeue_redated(cursor, pool, dated_instruments)
    if not (request.continued_run or request.is_daytime):
        ledger.requeue_skipped(cursor, ["out_of_memory"], pool)
    outdated_instruments = changes.refresh_result.outdated_instruments
    frozen_instruments = changes.refresh_result.frozen_instruments
    revision = changes.fingerprint.reading_revision
    if changes.is_new_revision:
        ledger.requeue_failures(cursor, pool)
        ledger.requeue_outdated(
            cursor, pool, "reading_revision", revision, excluded_instruments=frozen_instruments
        )
    elif outdated_instruments:  # They may have been frozen when the revision changed.
        ledger.requeue_outdated(
            cursor, pool, "reading_revision", revision, included_instruments=outdated_instruments
        )

    summary.model_version = registry.get_active_version(cursor, pool)
    if summary.model_version and not request.continued_run:
        ledger.requeue_failures(cursor, pool, excluded_model_version=summary.model_version)
        if RECORD_TYPES[pool].build_extractor and not request.is_daytime:
            ledger.requeue_extracted(cursor, pool)
        if request.rescore:
            ledger.requeue_outdated(
                cursor,
                pool,
                "model_version",
                summary.model_version,
                excluded_instruments=frozen_instruments,
            )
        elif outdated_instruments:
            ledger.requeue_outdated(
                cursor,
                pool,
                "model_version",
                summary.model_version,
                included_instruments=outdated_instruments,
            )
    summary.queued = (
        ledger.count_queued(cursor, pool) + request.dry_run * diff_counts.enqueued_count
    )
    if summary.queued and not (summary.model_version or RECORD_TYPES[pool].build_extractor):
        summary.problem = (
            f"No model is active for {pool}, so its records stay pending. Activate one with "
            "`nightchart models promote`."
        )


def format_missing_source_error(settings: Settings) -> str:
    table_names = (
        f"{mapping.schema_name}.{mapping.table}"
        for mapping in map(settings.get_mapping, RECORD_TYPES)
    )
    return (
        f"The source has neither {' nor '.join(table_names)}. Create one of these tables, or set "
        "`schema` and `table` in nightchart.toml."
    )
