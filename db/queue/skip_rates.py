"""Detect runs with an unusually high skip rate, ignoring records that await manual action."""

from collections.abc import Iterable

from msgspec import Struct

from db.connection import Cursor, fetch_all
from db.queue.runs import RunProgress
from db.record_type import RecordType

MIN_SKIPPED_COUNT = 5
MAX_RATE_INCREASE = 0.1
MAX_SKIP_RATE = 0.5
BASELINE_RUN_COUNT = 30
# A day's total is tested after each of its runs, so it must also exceed what chance would give.
MIN_DAYTIME_DEVIATIONS = 4


class SkipRateAnomaly(Struct):
    run: int
    pool: str
    skipped: int
    settled: int
    usual_share: float | None  # The skip rate of earlier runs, or None if there are none.

    def __str__(self) -> str:
        baseline_suffix = "" if self.usual_share is None else f"; {self.usual_share:.0%} is usual"
        return (
            f"Run {self.run} skipped an unusual share of its {self.pool}: {self.skipped:,} of "
            f"{self.settled:,} ({self.skipped / self.settled:.0%}{baseline_suffix}). "
            "`nightchart status` counts the reasons, and `nightchart check` tests the source."
        )


def record_result_counts(
    cursor: Cursor, record_types: Iterable[RecordType], run: RunProgress
) -> None:
    """Add the result counts of the closed `run`, and of those it took over, to its own counts."""
    for record_type in record_types:
        cursor.execute(
            f"""
            UPDATE nightchart.run_pools SET (settled, skipped) = (
                SELECT settled + count(*), skipped + count(*) FILTER (WHERE state = 'skipped')
                FROM {record_type.result_table} WHERE batch_id = ANY(ARRAY(
                    SELECT id FROM nightchart.batches
                    WHERE run_id BETWEEN %(origin)s AND %(run)s AND pool = %(pool)s
                )) AND coalesce(reason, '') <> ALL(%(awaiting)s)
            )
            WHERE run_id = %(run)s AND pool = %(pool)s
            """,
            {
                "run": run.id,
                "origin": run.origin_run_id,
                "pool": record_type.name,
                "awaiting": list(record_type.manual_action_messages),
            },
        )


def find_unusual_skips(cursor: Cursor) -> list[SkipRateAnomaly]:
    """Return each pool's latest run with an unusual skip rate in the last 24 hours.

    Earlier runs are considered so that a later run without skips does not hide the anomaly. A
    period is a full run and the daytime runs after it. The baseline is that of earlier periods, and
    a daytime run is tested together with the earlier daytime runs of its period.
    """
    rows = fetch_all(
        cursor,
        """
        WITH recent_runs AS (
            SELECT *, count(*) FILTER (WHERE NOT is_daytime) OVER (ORDER BY id) AS period
            FROM nightchart.runs WHERE NOT is_daytime OR started_at > now() - interval '90 days'
        ), sequences AS (  -- A run and those that took it over count as one.
            SELECT max(run_id) AS run_id, pool, origin.period, origin.is_daytime,
                   origin.finished_at, sum(skipped) AS skipped, sum(settled) AS settled
            FROM nightchart.run_pools JOIN recent_runs AS run ON run.id = run_id
            JOIN recent_runs AS origin ON origin.id = coalesce(run.origin_run_id, run.id)
            WHERE settled > 0 AND origin.state IN ('done', 'failed', 'stopped')
            GROUP BY pool, origin.id, origin.period, origin.is_daytime, origin.finished_at
        ), totals AS (
            SELECT run_id, pool, is_daytime, finished_at,
                   (sum(skipped) OVER so_far)::bigint AS skipped,
                   (sum(settled) OVER so_far)::bigint AS settled,
                   (sum(skipped) OVER earlier / sum(settled) OVER earlier)::float AS usual
            FROM sequences
            WINDOW so_far AS (PARTITION BY pool, period, is_daytime ORDER BY run_id), earlier AS (
                PARTITION BY pool ORDER BY period GROUPS BETWEEN %(runs)s PRECEDING AND 1 PRECEDING
            )
        )
        SELECT DISTINCT ON (pool) run_id, pool, skipped, settled, usual FROM totals
        WHERE finished_at > now() - interval '1 day' AND skipped >= %(min_skipped)s
          AND skipped > settled * least(coalesce(usual, 0) + %(max_increase)s, %(max_rate)s)
          AND (NOT is_daytime OR usual IS NULL OR usual > %(max_rate)s
               OR skipped > settled * usual + %(deviations)s * sqrt(settled * usual * (1 - usual)))
        ORDER BY pool, run_id DESC
        """,
        runs=BASELINE_RUN_COUNT,
        min_skipped=MIN_SKIPPED_COUNT,
        max_increase=MAX_RATE_INCREASE,
        max_rate=MAX_SKIP_RATE,
        deviations=MIN_DAYTIME_DEVIATIONS,
    )
    return [SkipRateAnomaly(*row) for row in rows]
