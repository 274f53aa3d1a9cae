"""The Prometheus exporter. Each scrape reads Postgres, so metrics stay correct if workers die.

An absent series fires no alert, so "none" and "never" are 0 wherever an alert depends on them.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, get_args

from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from config.settings import POOL_NAMES, Settings
from db.connection import Cursor
from db.queue.runs import RunState, count_claimable_records
from db.results.first_results import PublishedTrend, load_published_trends
from db.schema import open_transaction
from db.status import (
    RecentResultGroup,
    SourceFreshness,
    SystemStatus,
    load_recent_results,
    read_status,
)
from db.worklist import health
from nightchart.errors import NightchartError
from nightchart.reports.consistency.flags import FLAG_RULES
from tasks.pools import RECORD_TYPES

log = logging.getLogger(__name__)

SampleValue = float | datetime | None  # None means unknown, and emits no sample.

_UP_HELP = "Whether the database could be read."
_EVENTS = ("new", "changed", "withdrawn", "queued", "finished")
_STAGES = ("discovery", "read", "score", "commit")


class MetricsSnapshot(Collector):
    """A collector of the metrics at construction. Raises NightchartError if the read fails."""

    def __init__(self, settings: Settings) -> None:
        with open_transaction(settings, read_only=True) as cursor:
            self._status = read_status(cursor)
            self._evaluations = load_published_trends(cursor)
            self._recent_results = [
                group
                for record_type in RECORD_TYPES.values()
                for group in load_recent_results(cursor, record_type)
            ]
            self._worklist_gauges = list(_iter_worklist_gauges(cursor))

    def collect(self) -> Iterator[Gauge]:
        yield _build_gauge("up", _UP_HELP, 1)
        last_success = self._status.last_success_at or 0
        yield _build_gauge(
            "last_success_timestamp_seconds", "When a full run was last done.", last_success
        )
        yield _build_gauge(
            "restore_incomplete",
            "1 from a restore of this database until every user is confirmed or removed.",
            self._status.is_restore_incomplete,
        )
        yield _build_gauge(
            "daytime_run_due_timestamp_seconds",
            "When the next daytime run is due; 0 without `interval_minutes`.",
            self._status.daytime_run_due_at or 0,
        )
        yield from _iter_run_gauges(self._status)
        yield from _iter_pool_gauges(self._status)
        yield from _iter_ledger_gauges(self._status)
        yield from _iter_flag_gauges(self._status)
        yield from _iter_worker_and_model_gauges(self._status)
        yield from _iter_freshness_gauges(self._status.sources)
        yield from _iter_drift_gauges(self._recent_results)
        yield from _iter_accuracy_gauges(self._evaluations)
        yield from self._worklist_gauges


class MetricsExporter(Collector):
    """A collector that takes a snapshot per scrape, or emits only `nightchart_up 0` on failure."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def collect(self) -> Iterable[Gauge]:
        try:
            return MetricsSnapshot(self._settings).collect()
        except NightchartError:
            log.exception("Cannot read the metrics")
            return [_build_gauge("up", _UP_HELP, 0)]


class ClaimableRecordsExporter(Collector):
    """A collector of the one metric that an autoscaler polls.

    A request for `/metrics?name[]=nightchart_claimable_records` runs this collector alone, and so
    makes no pass over the ledger. On failure it emits no sample, because 0 would stop the workers.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def describe(self) -> Iterable[Gauge]:
        return [_build_claimable_gauge({})]

    def collect(self) -> Iterable[Gauge]:
        try:
            with open_transaction(self._settings, read_only=True) as cursor:
                return [_build_claimable_gauge(count_claimable_records(cursor))]
        except NightchartError:  # `MetricsExporter` logs the cause at each full scrape.
            return []


def _build_claimable_gauge(record_counts: Mapping[str, int]) -> Gauge:
    return _build_labeled_gauge(
        "pool", "claimable_records", "What workers could claim now, up to 100,000.", record_counts
    )


def _iter_run_gauges(status: SystemStatus) -> Iterator[Gauge]:
    is_open = any(run.state == "running" for run in status.latest_run)
    yield _build_gauge("run_open", "1 while a full run or a daytime run is open.", is_open)
    pool_runs = status.latest_full_run
    yield _build_labeled_gauge(
        "state",
        "run_state",
        "1 for the state of the latest full run.",
        {state: any(run.state == state for run in pool_runs) for state in get_args(RunState)},
    )
    yield _build_labeled_gauge(
        "pool",
        "run_problem",
        "1 if a problem stopped this pool in the latest run, or in the latest full run.",
        {run.pool: False for run in status.latest_run}
        | {run.pool: True for run in status.failed_pool_runs},
    )
    yield _build_labeled_gauge(
        "pool event",
        "run_records",
        "What the latest full run found and did.",
        {(run.pool, event): getattr(run, event) for run in pool_runs for event in _EVENTS},
    )
    yield _build_labeled_gauge(
        "pool stage",
        "run_stage_seconds",
        "Time that the latest full run spent in each stage, summed over workers.",
        {
            (run.pool, stage): getattr(run, f"{stage}_seconds")
            for run in pool_runs
            for stage in _STAGES
        },
    )
    yield _build_labeled_gauge(
        "pool",
        "run_lost_batches",
        "Batches of the latest full run that died and were queued again.",
        {run.pool: run.lost_batches for run in pool_runs},
    )


def _iter_pool_gauges(status: SystemStatus) -> Iterator[Gauge]:
    yield _build_labeled_gauge(
        "pool",
        "pool_off",
        "1 if the latest run had this pool turned off.",
        {pool: pool in status.pools_off for pool in POOL_NAMES},
    )
    skip_ratios = {skips.pool: skips.skipped / skips.settled for skips in status.unusual_skips}
    yield _build_labeled_gauge(
        "pool",
        "unusual_skip_ratio",
        "The share of records that a run of the last day skipped, if it was unusual; else 0.",
        {pool: skip_ratios.get(pool, 0) for pool in POOL_NAMES},
    )
    loss_ratios = {losses.pool: losses.lost / losses.records for losses in status.unusual_losses}
    yield _build_labeled_gauge(
        "pool",
        "unusual_loss_ratio",
        "The share of records that lost their result in 30 days, if it is unusual; else 0.",
        {pool: loss_ratios.get(pool, 0) for pool in POOL_NAMES},
    )
    miss_counts = {misses.pool: misses.records for misses in status.version_misses}
    yield _build_labeled_gauge(
        "pool",
        "version_misses",
        "Verified records that changed while their version did not. Above 0, runs hash all.",
        {pool: miss_counts.get(pool, 0) for pool in POOL_NAMES},
    )


def _iter_ledger_gauges(status: SystemStatus) -> Iterator[Gauge]:
    yield _build_labeled_gauge(
        "pool state reason",
        "records",
        "All known records, by outcome.",
        {
            (outcome.pool, outcome.state, outcome.reason): outcome.records
            for outcome in status.records
        },
    )
    yield _build_labeled_gauge(
        "pool",
        "backlog_records",
        "Records that wait to be scored.",
        {backlog.pool: backlog.records for backlog in status.backlog},
    )
    yield _build_labeled_gauge(
        "pool",
        "leased_records",
        "Records that workers have claimed and not yet committed.",
        {backlog.pool: backlog.in_progress for backlog in status.backlog},
    )
    yield _build_labeled_gauge(
        "pool",
        "backlog_age_seconds",
        "How long the oldest of the backlog has waited.",
        {backlog.pool: backlog.oldest_seconds for backlog in status.backlog},
    )


def _iter_flag_gauges(status: SystemStatus) -> Iterator[Gauge]:
    yield _build_labeled_gauge(
        "rule",
        "flags",
        "Current flags, by rule.",
        dict.fromkeys(FLAG_RULES, 0) | {count.rule: count.flags for count in status.flags},
    )
    yield _build_gauge(
        "flag_warnings",
        "Warnings that `status` shows on the coded diagnoses or on updating flags.",
        len(status.flag_warnings),
    )


def _iter_worker_and_model_gauges(status: SystemStatus) -> Iterator[Gauge]:
    process_counts = {(pool, health): 0 for pool in POOL_NAMES for health in ("ready", "troubled")}
    for worker in status.workers:
        process_counts[worker.pool, "troubled" if worker.problem else "ready"] += worker.processes
    yield _build_labeled_gauge(
        "pool health", "worker_processes", "Live worker processes.", process_counts
    )
    yield _build_labeled_gauge(
        "pool version",
        "model_info",
        "1 for each active model.",
        {(model.pool, model.version): 1 for model in status.models},
    )


def _iter_freshness_gauges(sources: list[SourceFreshness]) -> Iterator[Gauge]:
    yield _build_labeled_gauge(
        "pool",
        "source_records",
        "Rows in the source.",
        {source.pool: source.records for source in sources},
    )
    yield _build_labeled_gauge(
        "pool",
        "source_lag_seconds",
        "How far the source was behind its primary at the last good scan.",
        {source.pool: source.lag_seconds for source in sources},
    )
    yield _build_labeled_gauge(
        "pool",
        "source_newest_timestamp_seconds",
        "The newest authored_at in the source, if it has that column.",
        {source.pool: source.newest_authored_at for source in sources},
    )
    yield _build_labeled_gauge(
        "pool",
        "source_last_new_timestamp_seconds",
        "When a run last found a new record.",
        {source.pool: source.last_new_at or 0 for source in sources},
    )
    yield _build_labeled_gauge(
        "pool",
        "last_commit_timestamp_seconds",
        "When a worker last committed results.",
        {source.pool: source.last_commit_at or 0 for source in sources},
    )
    yield _build_labeled_gauge(
        "pool",
        "last_full_run_commit_timestamp_seconds",
        "When a worker last committed results of a full run.",
        {source.pool: source.last_full_run_commit_at or 0 for source in sources},
    )


def _iter_drift_gauges(groups: list[RecentResultGroup]) -> Iterator[Gauge]:
    yield _build_labeled_gauge(
        "pool state label",
        "recent_results",
        "The class mix of the last week's results.",
        {(group.pool, group.state, group.label): group.record_count for group in groups},
    )
    ratio_count = sum(group.unfamiliar_ratio_count for group in groups)
    yield _build_gauge(
        "recent_unfamiliar_word_ratio",
        "The mean share of words that the model does not know, in the last week's reports.",
        sum(group.unfamiliar_ratio_sum for group in groups) / ratio_count if ratio_count else None,
    )


def _iter_accuracy_gauges(evaluations: list[PublishedTrend]) -> Iterator[Gauge]:
    periods = {
        (evaluation.origin, name): period
        for evaluation in evaluations
        for name, period in evaluation.trend.periods.items()
    }
    yield _build_labeled_gauge(
        "origin",
        "evaluation_timestamp_seconds",
        "When results were last held against the source's outcomes, or a file's.",
        {"source": 0} | {evaluation.origin: evaluation.evaluated_at for evaluation in evaluations},
    )
    yield _build_labeled_gauge(
        "origin period verdict",
        "served_results",
        "First results that have a label and an outcome.",
        {(*key, "right"): period.evaluated_count - period.errors for key, period in periods.items()}
        | {(*key, "wrong"): period.errors for key, period in periods.items()},
    )
    yield _build_labeled_gauge(
        "origin period label measure",
        "served_label_ratio",
        "Each label's sensitivity and predictive value among them.",
        {
            (*key, label, measure): estimate.value if estimate else None
            for key, period in periods.items()
            for label, label_metrics in period.labels.items()
            for measure, estimate in [
                ("sensitivity", label_metrics.sensitivity),
                ("ppv", label_metrics.ppv),
            ]
        },
    )
    yield _build_labeled_gauge(
        "origin period",
        "served_other_outcome_ratio",
        "The share of outcomes that are none of the model's labels.",
        {key: period.other_outcome_share for key, period in periods.items()},
    )
    yield _build_labeled_gauge(
        "origin",
        "served_accuracy_fall_ratio",
        "How far recent accuracy is below earlier accuracy, if beyond chance; else 0.",
        {"source": 0}
        | {evaluation.origin: evaluation.trend.accuracy_drop for evaluation in evaluations},
    )


def _iter_worklist_gauges(cursor: Cursor) -> Iterator[Gauge]:
    yield _build_gauge("worklist_users", "Those who may sign in.", health.count_users(cursor))
    access_counts, verdict_counts = (
        health.count_recent_accesses(cursor),
        health.count_recent_verdicts(cursor),
    )
    yield _build_labeled_gauge(
        "action", "recent_accesses", "The access log's entries of the last day.", access_counts
    )
    yield _build_labeled_gauge(
        "verdict", "recent_verdicts", "Verdicts of the last week.", verdict_counts
    )


def _build_gauge(name: str, help_text: str, value: SampleValue) -> Gauge:
    return _build_labeled_gauge("", name, help_text, {(): value})


def _build_labeled_gauge(
    label_names: str, name: str, help_text: str, samples: Mapping[Any, SampleValue]
) -> Gauge:
    """Build a gauge with the space-separated `label_names`.

    Each key of `samples` is a single label value, or a tuple with one value per label.
    """
    gauge = Gauge(f"nightchart_{name}", help_text, labels=label_names.split())
    for key, value in samples.items():
        if value is not None:
            gauge.add_metric(
                [key] if isinstance(key, str) else [part or "" for part in key],
                value.timestamp() if isinstance(value, datetime) else value,
            )
    return gauge
