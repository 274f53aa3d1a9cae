"""The changes that daytime runs have applied since the last full run.

The guard adds them to each discovery's own, so that it stops what one night would have stopped.
Losses are not stored here: the ledger has them, and knows which records have come back.
"""

from collections import Counter
from dataclasses import dataclass, field

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all


@dataclass(frozen=True)
class DaytimeChanges:
    changed_count: int = 0  # Since a sample last showed that the changes keep their results.
    lost_verdict_count: int = 0
    scope_exits: Counter[tuple[str, str]] = field(default_factory=Counter)  # By role and value.


def load_daytime_changes(cursor: Cursor, pool: str) -> DaytimeChanges:
    query = """
        SELECT cause, department, record_count FROM nightchart.daytime_changes WHERE pool = %(pool)s
    """
    counts = Counter({row[:2]: row.record_count for row in fetch_all(cursor, query, pool=pool)})
    return DaytimeChanges(counts.pop(("changed", ""), 0), counts.pop(("verdicts", ""), 0), counts)


def stage_daytime_changes(cursor: Cursor, pool: str, totals: DaytimeChanges) -> None:
    """Copy `totals`, which include the pending changes, to a temporary table."""
    counts = Counter(
        {("changed", ""): totals.changed_count, ("verdicts", ""): totals.lost_verdict_count}
    )
    for (role, name), exit_count in totals.scope_exits.items():
        counts[role, name if role == "department" else ""] += exit_count
    copy_to_temporary_table(
        cursor,
        f"daytime_totals_{pool}",
        {"cause": "text", "department": "text", "record_count": "bigint"},
        [(*key, count) for key, count in counts.items() if count],
    )


def apply_daytime_changes(cursor: Cursor, pool: str, run_id: int) -> None:
    """Clear the totals if `run_id` is a full run. Otherwise store the staged ones, if any."""
    [(is_daytime, is_staged)] = fetch_all(
        cursor,
        """
        SELECT EXISTS (SELECT FROM nightchart.runs WHERE id = %(run_id)s AND is_daytime),
               to_regclass(%(table)s) IS NOT NULL AS is_staged
        """,
        run_id=run_id,
        table=f"pg_temp.daytime_totals_{pool}",
    )
    if is_staged or not is_daytime:
        cursor.execute("DELETE FROM nightchart.daytime_changes WHERE pool = %s", [pool])
    if is_staged and is_daytime:
        cursor.execute(
            f"INSERT INTO nightchart.daytime_changes SELECT %s, * FROM daytime_totals_{pool}",
            [pool],
        )
