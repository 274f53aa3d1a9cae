"""Preflight checks: detect the configuration errors that would make a run fail."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from config.settings import POOL_NAMES, Settings
from db import registry, restore
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, OutageError, rollback_and_chain
from db.grants import find_missing_grants
from db.queue import heartbeats, refused_changes, runs
from db.queue.source_positions import describe_source_lag
from db.schema import REVISION, open_transaction
from db.source.diagnoses import open_diagnoses
from db.source.diagnostics import (
    MAX_COUNTED_ROWS,
    SourceDiagnostics,
    collect_source_diagnostics,
    is_source_large,
)
from db.source.reader import Source, open_source
from db.source.versions import inspect_layout
from nightchart.errors import NightchartError
from nightchart.printable import replace_unprintable
from nightchart.text.documents import UNREADABLE_REASONS, Unreadable
from tasks.broker import check_broker
from tasks.discover import format_missing_source_error
from tasks.plan_discovery import RunOverrides, plan_discovery, require_same_source
from tasks.pools import RECORD_TYPES
from tasks.scan_diagnoses import summarize_codes
from tasks.scan_source import ScanOptions
from workers.mapping_checks import check_mapping, describe_version_method
from workers.models import build_model

_READER_CRASH_MESSAGE = (
    "break the reader, and would be quarantined. A worker's log would say where."
)

type CheckLevel = Literal["ok", "warning", "problem"]  # Only "problem" makes a run fail.
type CheckMessages = Iterator[tuple[CheckLevel, str]]


class CheckResult(NamedTuple):
    level: CheckLevel
    subject: str
    message: str


def run_checks(
    settings: Settings,
    extra_checks: Iterable[tuple[str, Callable[[Settings], CheckMessages]]] = (),
) -> Iterator[CheckResult]:
    """Check the database, Redis, and each pool's source, model and workers.

    `extra_checks` are (subject, check) pairs from higher layers. They run last, and only if the
    database is usable.
    """
    database_results = list(_run_check("database", _check_database, settings))
    yield from database_results
    yield from _run_check("redis", _check_redis, settings)
    has_database = database_results[0].level == "ok"
    enabled_pools = []
    empty_pools: set[str] = set()
    for pool in POOL_NAMES:
        pool_results = list(_run_check(pool, _check_source, settings, pool, empty_pools.add))
        if has_database:
            pool_results += _run_check(pool, _check_discovery, settings, pool)
        # An unreadable source fails both checks identically.
        yield from dict.fromkeys(pool_results)
        if pool_results and settings.get_mapping(pool).enabled:
            enabled_pools.append(pool)
    if not enabled_pools:
        yield CheckResult("problem", "source", format_missing_source_error(settings))
    yield from _run_check("diagnoses", _check_diagnoses, settings)
    if has_database:
        for pool in enabled_pools:
            yield from _run_check(
                f"{pool} model", _check_model, settings, pool, pool in empty_pools
            )
            yield from _run_check(f"{pool} workers", _check_workers, settings, pool)
        for subject, check in extra_checks:
            yield from _run_check(subject, check, settings)


def _run_check(
    subject: str, check: Callable[..., CheckMessages], *arguments: object
) -> Iterator[CheckResult]:
    """Yield the results of `check(*arguments)`, converting a NightchartError to a "problem"."""
    try:
        for level, message in check(*arguments):
            yield CheckResult(level, subject, message)
    except NightchartError as error:
        yield CheckResult("problem", subject, str(error))


def _check_database(settings: Settings) -> CheckMessages:
    with open_transaction(settings, read_only=True) as cursor:
        yield "ok", f"Schema nightchart is at revision {REVISION}."
        if missing_privileges := find_missing_grants(cursor, RECORD_TYPES.values()):
            yield (
                "problem",
                f"This login lacks {'; '.join(missing_privileges)}. See deploy/grants.sql.",
            )
        elif restore.is_restore_incomplete(cursor):
            yield "warning", restore.INCOMPLETE_RESTORE_MESSAGE


def _check_redis(settings: Settings) -> CheckMessages:
    check_broker(settings)
    yield "ok", "Redis answers."


def _check_source(settings: Settings, pool: str, on_empty: Callable[[str], None]) -> CheckMessages:
    mapping = settings.get_mapping(pool)
    if not mapping.enabled:
        yield "ok", "This pool is off: nightchart.toml has enabled = false."
        return
    with open_source(settings, RECORD_TYPES[pool]) as source:
        if not source.is_expected:
            return
        relation, diagnostics = source.required_relation, collect_source_diagnostics(source)
        layout = inspect_layout(source, settings.discovery.partition_rows)
    yield from check_mapping(relation, diagnostics)
    yield "ok", describe_version_method(pool, relation, layout.version_method)
    if not (diagnostics.row_counts_by_reason or diagnostics.sample):
        on_empty(pool)
    yield _describe_row_counts(relation.name, diagnostics)
    if diagnostics.duplicate_key_count:
        line_column_hint = " or, if each row is one line, name the `line` column"
        yield (
            "warning",
            f"Keys {'in the sample ' * bool(diagnostics.sample)}that occur more than once: "
            f"{diagnostics.duplicate_key_count:,}. Those whose rows differ are skipped. Fix the "
            f"view's join{line_column_hint if hasattr(mapping.columns, 'line') else ''}.",
        )
    if diagnostics.needs_sequential_scan:
        yield (
            "warning",
            f"Each batch would scan all of {relation.name}. Put an index on its key, "
            f"{dict(mapping.columns)[relation.key_role]}. If a view computes the key, index that "
            "expression on the view's table.",
        )
    yield from _check_sample_texts(diagnostics)


def _describe_row_counts(
    relation_name: str, diagnostics: SourceDiagnostics
) -> tuple[CheckLevel, str]:
    counts = diagnostics.row_counts_by_reason
    row_count, scorable_count = sum(counts.values()), counts.get(None, 0)
    skipped_summary = "".join(f", {count:,} {reason}" for reason, count in counts.items() if reason)
    remedy = "Check `final_statuses` and the keys."
    if sample := diagnostics.sample:
        origin = "at random" if sample.is_random else f"from its first {MAX_COUNTED_ROWS:,} rows"
        message = (
            f"{relation_name} has about {sample.estimated_row_count:,} rows (Postgres's estimate). "
            f"Of {row_count:,} records sampled {origin}: {scorable_count:,} to score"
            f"{skipped_summary}."
        )
        return ("ok", message) if scorable_count else ("warning", f"{message} {remedy}")
    if not row_count:
        remedy = "Check `where`, and any row-level security."
        return "warning", f"{relation_name} shows no rows. {remedy}"
    if not scorable_count:
        return "problem", f"{relation_name} has no row to score{skipped_summary}. {remedy}"
    summary = f"{row_count:,} rows: {scorable_count:,} to score{skipped_summary}"
    return "ok", f"{relation_name} has {summary}."


def _check_diagnoses(settings: Settings) -> CheckMessages:
    if not settings.diagnoses.enabled:
        return
    try:
        with open_diagnoses(settings, RECORD_TYPES["reports"]) as source:
            if not source.is_expected:
                return
            row_limit = MAX_COUNTED_ROWS if is_source_large(source) else None
            summary = summarize_codes(source, row_limit)
    except NightchartError as error:
        if settings.diagnoses.model_fields_set:
            raise
        if not isinstance(error, OutageError):  # The checks of the pools report an outage.
            yield "warning", f"{error} To go without it, set enabled = false under [diagnoses]."
        return
    size = f"{summary.row_count:,} rows"
    if row_limit:
        size = f"more than {size}. In its first {row_limit:,}"
    yield (
        "ok",
        f"{summary.relation_name} has {size}: {summary.known_row_count:,} with a code that flags "
        "can use.",
    )
    yield from (("warning", warning) for warning in summary.warnings)


def _check_discovery(settings: Settings, pool: str) -> CheckMessages:
    """Report the error that would stop the next discovery, with the same message as `run`."""
    if not settings.get_mapping(pool).enabled:
        return
    with open_source(settings, RECORD_TYPES[pool]) as source:
        is_large = source.relation is not None and is_source_large(source)
        if is_large:
            yield from _check_large_source(settings, source)
    if not is_large:
        yield from _check_discovery_plan(settings, pool)


def _check_large_source(settings: Settings, source: Source) -> CheckMessages:
    with open_transaction(settings, read_only=True) as cursor:
        require_same_source(cursor, source)
    if lag_warning := describe_source_lag(source.position.lag_seconds):
        yield "warning", lag_warning
    yield "ok", "The guard was not tested, since that reads every key. `run --dry-run` tests it."


def _check_discovery_plan(settings: Settings, pool: str) -> CheckMessages:
    with open_transaction(settings, LONG_STATEMENT_TIMEOUT_SECONDS) as cursor:
        runs.lock_discovery(cursor)
        plan = plan_discovery(settings, cursor, RECORD_TYPES[pool], RunOverrides(), ScanOptions())
        rollback_and_chain(cursor)
        if plan and plan.refused_counts:
            refused_changes.record_shown_counts(cursor, {pool: plan.refused_counts})
    if plan and plan.summary.problem:
        yield "problem", plan.summary.problem
    if plan and (lag_warning := describe_source_lag(plan.summary.source_lag_seconds)):
        yield "warning", lag_warning


def _check_sample_texts(diagnostics: SourceDiagnostics) -> CheckMessages:
    sample_description = f"of {len(diagnostics.sample_texts)} sampled texts"
    reason_counts = Counter(
        text.reason for text in diagnostics.sample_texts if isinstance(text, Unreadable)
    )
    for reason, count in reason_counts.most_common():
        consequence = (
            f"would be skipped as {reason}. {UNREADABLE_REASONS[reason]}"
            if reason in UNREADABLE_REASONS
            else _READER_CRASH_MESSAGE
        )
        yield (
            "problem" if reason_counts.total() > len(diagnostics.sample_texts) / 2 else "warning",
            f"{count} {sample_description} {consequence}",
        )


def _check_model(settings: Settings, pool: str, is_empty: bool) -> CheckMessages:
    if derivation := RECORD_TYPES[pool].derivation:
        with open_transaction(settings, read_only=True) as cursor:
            warnings = derivation.get_warnings(settings, cursor)
        yield from (("warning", replace_unprintable(warning)) for warning in warnings)
        if not warnings:
            yield "ok", "Each run makes it from what is approved."
        return
    if is_empty and not RECORD_TYPES[pool].grows_daily:  # No worker would load the model either.
        yield "ok", "Not tried, since there is nothing to score."
        return
    with open_transaction(settings, read_only=True) as cursor:
        version = registry.get_active_version(cursor, pool)
        model_file = registry.load_model_file(cursor, version) if version else None
    if model_file is None and (load_built_in_model := RECORD_TYPES[pool].load_built_in_model):
        model_file = load_built_in_model()
    if model_file is None:
        build_extractor = RECORD_TYPES[pool].build_extractor
        assert build_extractor
        build_extractor()
        yield (
            "ok",
            f"None is active, so {pool} get facts and flags, and no label. For labels, use "
            "`nightchart train`, then `nightchart models promote`.",
        )
        return
    build_model(model_file)
    yield "ok", f"{model_file.version} loads here and reproduces its probes."


def _check_workers(settings: Settings, pool: str) -> CheckMessages:
    with open_transaction(settings, read_only=True) as cursor:
        workers = [worker for worker in heartbeats.list_live_workers(cursor) if worker.pool == pool]
    if workers:
        yield "ok", f"Live processes: {sum(worker.processes for worker in workers)}."
    elif settings.autoscaling:
        yield "ok", "None is alive. They are started when there is work."
    else:
        yield "warning", "None is alive. Start `nightchart worker`, or use `run --workers N`."
    for worker in workers:
        if worker.problem:
            yield "warning", f"{worker.name} last said: {worker.problem}"
