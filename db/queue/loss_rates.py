"""Detect a pool that loses records steadily, in steps that each stay under the guard's limits."""

from msgspec import Struct

from config.settings import POOL_NAMES
from db.connection import Cursor, fetch_one
from db.queue.discovery import IS_AT_RISK_SQL
from db.queue.loss_counts import FIRST_UNCONFIRMED_RUN_SQL, count_at_risk

WINDOW_DAYS = 30
MAX_LOSS_RATIO = 1 / 10
ALLOWED_LOSS_COUNT = 20


class LossRateAnomaly(Struct):
    pool: str
    lost: int
    records: int  # Those that have or await a result, and those that are lost.

    def __str__(self) -> str:
        return (
            f"{self.lost:,} of {self.records:,} {self.pool} ({self.lost / self.records:.0%}) have "
            f"lost their result or their patient within {WINDOW_DAYS} days. Check whatever fills "
            "the source, and any date filter in its view."
        )


def find_unusual_losses(cursor: Cursor) -> list[LossRateAnomaly]:
    """Return the pools over the limit. Confirmed losses, merges and recoveries do not count."""
    anomalies = []
    for pool in POOL_NAMES:
        lost_count, no_longer_at_risk_count = fetch_one(
            cursor,
            f"""
            SELECT count(*) AS lost, count(*) FILTER (WHERE NOT {IS_AT_RISK_SQL}) AS not_at_risk
            FROM nightchart.ledger
            WHERE pool = %(pool)s AND loss <> 'merged'
              AND changed_in IS NOT NULL AND changed_in >= {FIRST_UNCONFIRMED_RUN_SQL}
            """,
            pool=pool,
            days=WINDOW_DAYS,
        )
        if lost_count > ALLOWED_LOSS_COUNT:
            record_count = count_at_risk(cursor, pool) + no_longer_at_risk_count
            if lost_count > MAX_LOSS_RATIO * record_count:
                anomalies.append(LossRateAnomaly(pool, lost_count, record_count))
    return anomalies
