"""The state of the whole system, for `status` and the metrics. It holds no patient data.

Its cost follows the length of the queue, not the number of records or results.
"""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from msgspec import Struct

from config.settings import POOL_NAMES
from db import registry, restore
from db.connection import Cursor, fetch_all, fetch_one
from db.queue import flag_queue, heartbeats, ledger_counts
from db.queue.heartbeats import LiveWorker
from db.queue.loss_rates import LossRateAnomaly, find_unusual_losses
from db.queue.runs import RunProgress, RunState
from db.queue.scans import VersionMisses, list_version_misses
from db.queue.skip_rates import SkipRateAnomaly, find_unusual_skips
from db.record_type import RecordType
from db.results.flags import FlagCount, count_flags

MAX_RECENT_RUNS = 5
MAX_RECENT_RESULTS = 2000


class PoolRun(Struct):
    """One pool's statistics for a run. The durations are summed over all workers."""

    id: int
    night: date | None
    state: RunState
    started_at: datetime
    finished_at: datetime | None
    pool: str
    model_version: str | None
    problem: str | None
    new: int
    changed: int
    withdrawn: int
    queued: int
    finished: int
    lost_batches: int
    discovery_seconds: float
    read_seconds: float
    score_seconds: float
    commit_seconds: float
    is_daytime: bool = False


class SourceFreshness(Struct):
    """Timestamps that distinguish a stalled feed from a night with no new records.

    `records` and `newest_authored_at` are as of the last successful scan.
    """

    pool: str
    records: int | None
    newest_authored_at: datetime | None
    last_new_at: datetime | None
    last_commit_at: datetime | None
    lag_seconds: float | None = None  # The replication lag at that scan; 0 for a primary.
    last_full_run_commit_at: datetime | None = None


class PoolBacklog(Struct):
    pool: str
    records: int
    in_progress: int
    oldest_seconds: float


class OutcomeCount(Struct):
    pool: str
    state: str
    reason: str | None
    records: int


class ActiveModel(Struct):
    pool: str
    version: str
    promoted_at: datetime
    summary: str


class SystemStatus(Struct):
    """The system's state. The field names are the keys of `status --json`."""

    now: datetime  # From the database's clock, like every other timestamp here.
    last_success_at: datetime | None  # Of a full run.
    runs: list[PoolRun]
    sources: list[SourceFreshness]
    backlog: list[PoolBacklog]
    records: list[OutcomeCount]
    workers: list[LiveWorker]
    models: list[ActiveModel]
    pools_off: list[str]  # Disabled in the latest run. Their backlog is reported as zero.
    unusual_skips: list[SkipRateAnomaly]
    flags: list[FlagCount]
    flag_warnings: list[str]
    is_restore_incomplete: bool
    unusual_losses: list[LossRateAnomaly]
    version_misses: list[VersionMisses]
    daytime_run_due_at: datetime | None  # None without `interval_minutes`.

    @property
    def latest_run(self) -> list[PoolRun]:
        return [run for run in self.runs if run.id == self.runs[0].id]

    @property
    def latest_full_run(self) -> list[PoolRun]:
        """The latest night or manual run, or the latest daytime run if there is neither."""
        run_id = next((run.id for run in self.runs if not run.is_daytime), None)
        return [run for run in self.runs if run.id == run_id] or self.latest_run

    @property
    def failed_pool_runs(self) -> list[PoolRun]:
        """The failures of the latest run, and of the latest full run, which only another clears."""
        earlier_runs = [run for run in self.latest_full_run if run.pool not in self.pools_off]
        return [run for run in [*self.latest_run, *earlier_runs] if run.problem]


class RecentResultGroup(Struct):
    pool: str
    state: str
    label: str | None
    record_count: int
    unfamiliar_ratio_count: int  # Number of results with an unfamiliar-word ratio.
    unfamiliar_ratio_sum: float  # Sum of those ratios.


def read_status(cursor: Cursor) -> SystemStatus:
    now, last_success_at, pools_off, daytime_run_due_at = fetch_one(
        cursor,
        """
        SELECT now(),
               (SELECT finished_at FROM nightchart.runs WHERE state = 'done' AND NOT is_daytime
                ORDER BY id DESC LIMIT 1),
               coalesce((SELECT pools_off FROM nightchart.runs ORDER BY id DESC LIMIT 1), '{}'),
               (SELECT coalesce(discovered_at, started_at) + interval_minutes * interval '1 minute'
                FROM nightchart.runs ORDER BY id DESC LIMIT 1)
        """,
    )
    queues = fetch_all(
        cursor,
        """
        SELECT pool, count(*) AS queued_count, count(lease) AS leased_count,
               min(queued_at) AS oldest_queued_at
        FROM nightchart.ledger WHERE priority IS NOT NULL GROUP BY pool
        """,
    )
    groups = ledger_counts.count_by_outcome(cursor)
    groups.sort(key=lambda group: (POOL_NAMES.index(group.pool), -group.record_count))
    sources = _load_source_freshness(cursor)
    models = [
        ActiveModel(model.pool, model.version, model.promoted_at, model.summary)
        for model in registry.list_stored_models(cursor)
        if model.is_active
    ]
    # A node registers every pool, including those without a source table.
    pools_in_use = {source.pool for source in sources} | {model.pool for model in models}
    workers = heartbeats.list_live_workers(cursor)
    serving_worker_names = {worker.name for worker in workers if worker.pool in pools_in_use}
    return SystemStatus(
        now=now,
        last_success_at=last_success_at,
        runs=_load_recent_runs(cursor),
        sources=sources,
        backlog=[
            _summarize_backlog(pool, [] if pool in pools_off else queues, now)
            for pool in POOL_NAMES
        ],
        records=[
            OutcomeCount(group.pool, group.state, group.reason, group.record_count)
            for group in groups
        ],
        workers=[
            worker
            for worker in workers
            if worker.pool in pools_in_use or worker.name not in serving_worker_names
        ],
        models=models,
        pools_off=pools_off,
        unusual_skips=find_unusual_skips(cursor),
        flags=count_flags(cursor),
        flag_warnings=flag_queue.list_warnings(cursor),
        is_restore_incomplete=restore.is_restore_incomplete(cursor),
        unusual_losses=[
            anomaly for anomaly in find_unusual_losses(cursor) if anomaly.pool not in pools_off
        ],
        version_misses=[miss for miss in list_version_misses(cursor) if miss.pool not in pools_off],
        daytime_run_due_at=daytime_run_due_at,
    )


def load_recent_results(cursor: Cursor, record_type: RecordType) -> list[RecentResultGroup]:
    """Count the last week's results by state and label, up to the latest `MAX_RECENT_RESULTS`.

    The window is a week so that a single small night does not appear as drift.
    """
    rows = fetch_all(
        cursor,
        f"""
        SELECT state, label, count(*) AS record_count, count(ratio) AS unfamiliar_ratio_count,
               coalesce(sum(ratio), 0) AS unfamiliar_ratio_sum
        FROM (
            SELECT state, scored_at, {record_type.label_column or "NULL"}::text AS label,
                   {record_type.unfamiliar_column or "NULL"}::float AS ratio
            FROM {record_type.result_table} ORDER BY batch_id DESC LIMIT %(limit)s
        ) AS latest
        WHERE scored_at > now() - interval '7 days' GROUP BY state, label
        """,
        limit=MAX_RECENT_RESULTS,
    )
    return [RecentResultGroup(record_type.name, **row._asdict()) for row in rows]


def count_run_outcomes(
    cursor: Cursor, run: RunProgress, record_types: Iterable[RecordType]
) -> list[dict[str, Any]]:
    """Count the records scored by `run` and the runs it took over, by pool, state and reason."""
    outcomes = []
    for record_type in record_types:
        query = f"""
            SELECT pool, ledger.state, ledger.reason, count(*) AS records
            FROM {record_type.result_table}
            JOIN nightchart.ledger ON (id, result_batch) = (record_id, batch_id)
            WHERE batch_id = ANY(ARRAY(
                SELECT id FROM nightchart.batches WHERE run_id BETWEEN %(origin)s AND %(run)s
            ))
            GROUP BY 1, 2, 3 ORDER BY records DESC
        """
        outcomes += fetch_all(cursor, query, origin=run.origin_run_id, run=run.id)
    return [outcome._asdict() for outcome in outcomes]


def _summarize_backlog(pool: str, queues: list[Any], now: datetime) -> PoolBacklog:
    """Return `pool`'s queued records in any state: a record keeps its state until rescored."""
    for queue in queues:
        if queue.pool == pool:
            oldest_seconds = max(0, (now - queue.oldest_queued_at).total_seconds())
            return PoolBacklog(pool, queue.queued_count, queue.leased_count, oldest_seconds)
    return PoolBacklog(pool, records=0, in_progress=0, oldest_seconds=0)


def _load_recent_runs(cursor: Cursor) -> list[PoolRun]:
    """Return the latest runs and the latest full run, each with the runs that took it over."""
    rows = fetch_all(
        cursor,
        """
        WITH recent_runs AS (
            (SELECT * FROM nightchart.runs WHERE origin_run_id IS NULL
             ORDER BY id DESC LIMIT %(limit)s)
            UNION (SELECT * FROM nightchart.runs WHERE NOT is_daytime ORDER BY id DESC LIMIT 1)
        )
        SELECT run.id, run.night, run.is_daytime, run.started_at, last_run.finished_at,
               CASE run.state WHEN 'superseded' THEN last_run.state ELSE run.state END AS state,
               pools.pool, pools.model_version, coalesce(pools.problem, latest.problem) AS problem,
               pools.queued, discovered.*, work.*
        FROM recent_runs AS run, LATERAL (
            SELECT * FROM nightchart.runs
            WHERE id >= run.id AND coalesce(origin_run_id, id) = run.id ORDER BY id DESC LIMIT 1
        ) AS last_run
        JOIN nightchart.run_pools AS pools ON true
        LEFT JOIN nightchart.run_pools AS latest
            ON (latest.run_id, latest.pool) = (last_run.id, pools.pool), LATERAL (
            SELECT sum(new)::bigint AS new, sum(changed)::bigint AS changed,
                   sum(withdrawn)::bigint AS withdrawn, sum(discovery_seconds) AS discovery_seconds
            FROM nightchart.run_pools
            WHERE run_id BETWEEN run.id AND last_run.id AND pool = pools.pool
        ) AS discovered, LATERAL (
            SELECT coalesce(sum(finished), 0) AS finished,
                   count(*) FILTER (WHERE is_lost) AS lost_batches,
                   coalesce(sum(read_seconds), 0) AS read_seconds,
                   coalesce(sum(score_seconds), 0) AS score_seconds,
                   coalesce(sum(commit_seconds), 0) AS commit_seconds
            FROM nightchart.batches
            WHERE run_id BETWEEN run.id AND last_run.id AND pool = pools.pool
        ) AS work
        WHERE pools.run_id = run.id
        ORDER BY run.id DESC, array_position(%(pools)s, pools.pool)
        """,
        pools=list(POOL_NAMES),
        limit=MAX_RECENT_RUNS,
    )
    return [PoolRun(**row._asdict()) for row in rows]


def _load_source_freshness(cursor: Cursor) -> list[SourceFreshness]:
    """Return the freshness of the latest run's pools only, so a disabled pool raises no alert."""
    rows = fetch_all(
        cursor,
        """
        SELECT pool, scan.*, commits.*,
               -- Edits do not count: old reports are still amended when no new ones arrive.
               (SELECT max(started_at) FROM nightchart.runs JOIN nightchart.run_pools ON run_id = id
                WHERE pool = latest.pool AND new > 0) AS last_new_at
        FROM nightchart.run_pools AS latest LEFT JOIN LATERAL (
            SELECT source_records AS records, newest_authored AS newest_authored_at,
                   source_lag_seconds AS lag_seconds
            FROM nightchart.run_pools WHERE pool = latest.pool AND source_records IS NOT NULL
            ORDER BY run_id DESC LIMIT 1
        ) AS scan ON true, LATERAL (
            SELECT max(ended_at) AS last_commit_at,
                   max(ended_at) FILTER (WHERE NOT origin.is_daytime) AS last_full_run_commit_at
            FROM nightchart.batches JOIN nightchart.runs AS run ON run.id = run_id
            JOIN nightchart.runs AS origin ON origin.id = coalesce(run.origin_run_id, run.id)
            WHERE pool = latest.pool AND finished > 0
        ) AS commits
        WHERE run_id = (SELECT max(id) FROM nightchart.runs)
        ORDER BY array_position(%(pools)s, pool)
        """,
        pools=list(POOL_NAMES),
    )
    return [SourceFreshness(**row._asdict()) for row in rows]
