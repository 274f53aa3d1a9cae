"""Count and sample the records whose result, patient or verdict the pending changes affect."""

from collections import Counter
from typing import Literal, NamedTuple

from msgspec import Struct, convert

from db.connection import Cursor, fetch_all, fetch_one
from db.queue import ledger_counts
from db.queue.discovery import IS_AT_RISK_SQL
from db.record_type import RecordType
from db.source.relation import RecordKey

# The first run of the last `days` days whose losses in `pool` were not confirmed.
FIRST_UNCONFIRMED_RUN_SQL = """(
    SELECT min(id) FROM nightchart.runs
    WHERE started_at > now() - %(days)s * interval '1 day' AND id > ALL(
        SELECT run_id FROM nightchart.run_pools WHERE pool = %(pool)s AND is_confirmed
    )
)"""

# The first run after the last full run that applied `pool`'s changes.
_FIRST_DAYTIME_RUN_SQL = """(
    SELECT coalesce(max(id), 0) + 1 FROM nightchart.runs WHERE NOT is_daytime AND EXISTS (
        SELECT FROM nightchart.run_pools
        WHERE run_id = id AND pool = %(pool)s AND reading_revision IS NOT NULL
    )
)"""

# Groups of records that have a result. `changed` excludes those that are counted as a loss.
SampleGroup = Literal["changed", "shrunk", "unchanged"]
_HAS_RESULT_SQL = "state IN ('scored', 'needs_review', 'extracted')"
_GROUP_SQL: dict[SampleGroup, str] = {
    "changed": "changes_{pool} WHERE loss IS NULL",
    "shrunk": "changes_{pool} WHERE loss = 'shrunk'",
    "unchanged": """nightchart.ledger WHERE pool = %(pool)s
        AND NOT EXISTS (SELECT FROM changes_{pool} WHERE id = ledger.id)""",
}


class SampledRecord(NamedTuple):
    key: RecordKey
    model_version: str | None
    reading_revision: str
    result: Struct


def count_current_losses(cursor: Cursor, pool: str) -> Counter[str]:
    """Count, by cause, the records that would lose their result or patient in this discovery."""
    query = f"SELECT loss, count(*) FROM changes_{pool} WHERE loss IS NOT NULL GROUP BY loss"
    return Counter(dict(fetch_all(cursor, query)))


def count_weekly_losses(cursor: Cursor, pool: str) -> tuple[int, int]:
    """Return the number of records lost in seven days, and how many are no longer at risk.

    Confirmed losses, recovered records and the losses of the current discovery are excluded.
    """
    return _count_losses_since(cursor, pool, FIRST_UNCONFIRMED_RUN_SQL)


def count_daytime_losses(cursor: Cursor, pool: str) -> tuple[int, int]:
    """Return the same two numbers for the daytime runs since the last full run."""
    return _count_losses_since(cursor, pool, _FIRST_DAYTIME_RUN_SQL)


def _count_losses_since(cursor: Cursor, pool: str, first_run_sql: str) -> tuple[int, int]:
    lost_count, no_longer_at_risk_count = fetch_one(
        cursor,
        f"""
        SELECT count(*) AS lost, count(*) FILTER (WHERE NOT {IS_AT_RISK_SQL}) AS not_at_risk FROM (
            SELECT id, state FROM nightchart.ledger
            WHERE pool = %(pool)s AND (loss IS NOT NULL OR state = 'skipped')
              AND changed_in >= {first_run_sql}
            EXCEPT ALL
            SELECT id, state FROM changes_{pool}
            WHERE id IS NOT NULL AND (loss IS NOT NULL OR reason IS NULL AND NOT had_stake)
        ) AS lost
        """,
        pool=pool,
        days=7,
    )
    return lost_count, no_longer_at_risk_count


def count_at_risk(cursor: Cursor, pool: str) -> int:
    """Count the records that have a result or are queued for one."""
    return ledger_counts.count_records(cursor, pool, IS_AT_RISK_SQL)


def count_in_department(cursor: Cursor, pool: str, department: str) -> int:
    query = f"""
        SELECT count(*) FROM nightchart.ledger WHERE pool = %(pool)s AND {IS_AT_RISK_SQL}
        AND (department = %(name)s OR 'department:' || %(name)s = ANY(extra_scopes))
    """
    return int(fetch_one(cursor, query, pool=pool, name=department)[0])


def count_lost_verdicts(cursor: Cursor, pool: str) -> tuple[int, int]:
    """Return how many current verdicts an edit of their text would end, and the number of all.

    The second number is 0 if the first is. Call `text_digests.collect_text_digests` first.
    """
    lost_count = fetch_one(
        cursor,
        f"""
        SELECT count(*) FROM digests_{pool} AS digests
        JOIN nightchart.current_verdicts USING (verdict_id)
        JOIN nightchart.verdicts ON verdicts.id = verdict_id
        WHERE NOT has_same_body AND digests.text_digest IS DISTINCT FROM verdicts.text_digest
          AND digests.record_id IN (SELECT id FROM changes_{pool})
        """,
    )[0]
    query = "SELECT count(*) FROM nightchart.current_verdicts"
    return lost_count, lost_count and fetch_one(cursor, query)[0]


def count_group(cursor: Cursor, pool: str, group: SampleGroup) -> int:
    query = f"SELECT count(*) FROM {_GROUP_SQL[group].format(pool=pool)} AND {_HAS_RESULT_SQL}"
    return int(fetch_one(cursor, query, pool=pool)[0])


def sample_records(
    cursor: Cursor, record_type: RecordType, group: SampleGroup, limit: int
) -> tuple[int, list[SampledRecord]]:
    """Return the size of `group`, and up to `limit` of its records in order of model version."""
    pool, field_names = record_type.name, record_type.result_class.__struct_fields__
    rows = fetch_all(
        cursor,
        f"""
        SELECT total, ledger.instrument, ledger.key AS record_key, result.model_version,
               reading_revision, {", ".join(f"result.{name}" for name in field_names)}
        FROM (
            SELECT id, count(*) OVER () AS total
            FROM {_GROUP_SQL[group].format(pool=pool)} AND {_HAS_RESULT_SQL}
            ORDER BY hashint8(id) LIMIT %(limit)s
        ) AS sampled
        JOIN nightchart.ledger USING (id)
        JOIN {record_type.result_table} AS result
            ON (batch_id, record_id) = (result_batch, sampled.id)
        JOIN nightchart.batches ON batches.id = batch_id
        ORDER BY result.model_version
        """,
        pool=pool,
        limit=limit,
    )
    sample = []
    for _, instrument, key, model_version, reading_revision, *values in rows:
        # A column that is newer than the result is NULL, and takes the field's default.
        fields = {
            name: value
            for name, value in zip(field_names, values, strict=True)
            if value is not None
        }
        result = convert(fields, record_type.result_class)
        sample.append(SampledRecord((instrument, key), model_version, reading_revision, result))
    return rows[0].total if rows else 0, sample


def clear_shrunk_losses(cursor: Cursor, pool: str) -> None:
    """Stop counting the group `shrunk` as lost, in this discovery and in the weekly count."""
    cursor.execute(
        f"UPDATE differences_{pool} SET loss = NULL WHERE loss = 'shrunk' AND {_HAS_RESULT_SQL}"
    )
