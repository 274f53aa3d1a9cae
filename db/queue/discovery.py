"""Compute the set difference between a source scan and the ledger, and apply it to the ledger."""

from dataclasses import dataclass
from typing import NamedTuple

from psycopg2.sql import SQL, Identifier, Literal

from db.connection import Cursor, disable_nested_loops, fetch_all, fetch_one
from db.queue import ledger_counts, record_metadata
from db.source.relation import METADATA_ROLES, RECORD_COLUMNS, UNDECODABLE_CHARACTER

# The ledger mirrors every row that the source lists, so a retracted record retains its hash.
_IS_LISTED_SQL = "(state <> 'withdrawn' OR content_hash IS NOT NULL)"
# A record is at risk if it has a result or is queued for one.
IS_AT_RISK_SQL = "(state NOT IN ('withdrawn', 'skipped'))"
_PARTITION_IDS_SQL = "ARRAY(SELECT id FROM nightchart.source_partitions WHERE pool = %(pool)s)"

# (state, reason, priority) of a row of `changes_<pool>`. The current run has the top priority.
_QUEUE_STATE_SQL = """
    CASE WHEN is_withdrawn THEN 'withdrawn' WHEN changes.reason IS NULL THEN 'pending'
         ELSE 'skipped' END,
    nullif(changes.reason, 'withdrawn'),
    CASE WHEN changes.reason IS NULL THEN %(run_id)s END
"""


@dataclass(frozen=True)
class DiffCounts:
    new_count: int
    changed_count: int
    withdrawn_count: int
    skipped_count: int  # New or changed records that are final but cannot be scored.
    enqueued_count: int  # Records to score that have no ledger row yet.
    row_count: int  # Ledger rows to write, including updates to already withdrawn records.
    metadata_change_count: int  # Existing records whose metadata differs.


class DateCounts(NamedTuple):
    dated_count: int
    invalid_count: int

    @property
    def has_mostly_invalid_dates(self) -> bool:
        return 2 * self.invalid_count > self.dated_count


def has_listed_records(cursor: Cursor, pool: str) -> bool:
    query = f"SELECT FROM nightchart.ledger WHERE pool = %(pool)s AND {_IS_LISTED_SQL} LIMIT 1"
    return bool(fetch_all(cursor, query, pool=pool))


def count_active_records(cursor: Cursor, pool: str) -> int:
    return ledger_counts.count_records(cursor, pool, "state <> 'withdrawn'")


def list_instruments(cursor: Cursor, pool: str) -> list[str]:
    """Return the instruments in the ledger and in the changes that `diff_scan` found."""
    query = f"""
        SELECT instrument FROM nightchart.ledger_counts WHERE pool = %(pool)s
        GROUP BY instrument HAVING sum(record_count) > 0
        UNION SELECT instrument FROM changes_{pool} ORDER BY 1
    """
    return [row.instrument for row in fetch_all(cursor, query, pool=pool)]


def count_differences(
    cursor: Cursor, pool: str, instruments: list[str], before: str | None = None
) -> int:
    """Count the records of `instruments` that differ, optionally only those dated `before`."""
    query = f"""
        SELECT count(*) FROM differences_{pool} WHERE instrument = ANY(%(instruments)s)
        AND (%(before)s::date IS NULL OR authored < date_part('epoch', %(before)s::date))
    """
    return int(fetch_one(cursor, query, instruments=instruments, before=before)[0])


def load_staged_records(cursor: Cursor, pool: str) -> DateCounts:
    """Copy the staged records of `pool` into the temporary table `scan_<pool>`."""
    statement = f"""
        CREATE TEMP TABLE scan_{pool} ON COMMIT DROP AS
        SELECT {", ".join(RECORD_COLUMNS)} FROM nightchart.staged_records
        WHERE partition_id = ANY({_PARTITION_IDS_SQL});

        SELECT count(authored) AS dated, count(*) FILTER (WHERE authored = '-infinity') AS invalid
        FROM scan_{pool}
    """
    return DateCounts(*fetch_one(cursor, statement, pool=pool))


def load_gone_keys(cursor: Cursor, pool: str) -> int:
    """Create the temporary table `gone_<pool>` of keys that no partition has, and count them."""
    has_ledger_rows = ledger_counts.count_records(cursor, pool, "true") > 0
    query = "SELECT is_rebuilding FROM nightchart.source_scans WHERE pool = %(pool)s"
    if fetch_one(cursor, query, pool=pool).is_rebuilding and has_ledger_rows:
        candidates = f"nightchart.ledger AS candidate WHERE {_IS_LISTED_SQL} AND"
        bucket_condition = "true"
    else:
        candidates = "nightchart.missing_keys AS candidate WHERE"
        bucket_condition = """bucket = ANY(ARRAY(
            SELECT DISTINCT bucket FROM nightchart.missing_keys WHERE pool = %(pool)s
        ))"""
    with disable_nested_loops(cursor):
        cursor.execute(
            f"""
            DROP TABLE IF EXISTS pg_temp.gone_{pool};
            CREATE TEMP TABLE gone_{pool} ON COMMIT DROP AS
            WITH stored AS (
                SELECT unnest(instruments) AS instrument, unnest(keys) AS key
                FROM nightchart.source_buckets
                WHERE partition_id = ANY({_PARTITION_IDS_SQL}) AND {bucket_condition}
            )
            SELECT DISTINCT instrument, key FROM {candidates} pool = %(pool)s AND NOT EXISTS (
                SELECT FROM stored WHERE (key, instrument) = (candidate.key, candidate.instrument)
            )
            """,
            {"pool": pool},
        )
        return cursor.rowcount


def consume_scan(cursor: Cursor, pool: str, was_verified: bool) -> None:
    """Delete the staged records of `pool`. This transaction must apply them to the ledger."""
    cursor.execute(
        f"""
        SET LOCAL nightchart.is_applying_scan = 'on';  -- The stored versions stay valid.
        DELETE FROM nightchart.staged_records WHERE partition_id = ANY({_PARTITION_IDS_SQL});
        DELETE FROM nightchart.missing_keys WHERE pool = %(pool)s;
        UPDATE nightchart.source_scans
        SET is_rebuilding = false, verification_count = verification_count + %(increment)s
        WHERE pool = %(pool)s
        """,
        {"pool": pool, "increment": int(was_verified)},
    )


def diff_scan(cursor: Cursor, pool: str) -> DiffCounts:
    """Create the view `changes_<pool>` of records whose ledger row is missing or outdated.

    Its `loss` column is the cause, if any, by which an at-risk record loses its result or patient.
    The table `differences_<pool>` also contains the records that differ only in metadata.
    """
    # If duplicate rows of a key disagree on a metadata value, it is ambiguous and becomes NULL.
    # Their departments and physicians, as for a report with two signers, go to `extra_scopes`.
    unanimous_columns = (
        f"CASE WHEN min({role}) = max({role}) THEN min({role}) END AS {role}"
        for role in METADATA_ROLES
    )
    metadata_columns = ", ".join(METADATA_ROLES)
    statement = SQL(
        f"""
        CREATE TEMP TABLE {{differences}} ON COMMIT DROP AS
        WITH grouped AS (
            SELECT instrument, key, max(bytes) AS bytes, max(authored) AS authored,
                   CASE WHEN min(details_hash) = max(details_hash) THEN max(details_hash)
                        ELSE mod(sum(details_hash), {2**63})::bigint END AS details_hash,
                   min(department) <> max(department) OR min(physician) <> max(physician)
                       AS has_many_scopes,
                   {", ".join(unanimous_columns)},
                   min(content_hash) AS content_hash, min(reason) AS reason,
                   min(content_hash) <> max(content_hash) AS has_conflict,
                   CASE WHEN min(patient_id) = max(patient_id) THEN min(patient_id) END
                       AS patient_id,
                   bool_and(reason IS NOT DISTINCT FROM 'withdrawn') AS is_retracted
            FROM {{scan}} GROUP BY instrument, key
        ), listed AS (
            -- Identical duplicates of a key count once. Conflicting duplicates are skipped.
            SELECT instrument, key, patient_id, bytes, authored, details_hash, {metadata_columns},
                   has_many_scopes,
                   CASE WHEN has_conflict THEN  -- md5 is unavailable in a FIPS build.
                        left(encode(sha256(textsend(content_hash || is_retracted)), 'hex'), 32)
                        ELSE content_hash END AS content_hash,
                   CASE WHEN is_retracted THEN 'withdrawn'
                        WHEN reason = 'bad_key' OR strpos(instrument || key, {{undecodable}}) > 0
                            THEN 'bad_key'
                        WHEN has_conflict THEN 'conflicting_rows' ELSE reason END AS reason
            FROM grouped
        ), known AS (
            -- Include deleted records, so that a record that reappears reuses its ledger row.
            SELECT known.* FROM (
                SELECT instrument, key FROM {{scan}} UNION SELECT instrument, key FROM {{gone}}
            ) AS scanned, LATERAL (  -- The OFFSET makes it one index lookup for each key.
                SELECT id, instrument, key, patient_id, content_hash, bytes, state, details_hash,
                       {_IS_LISTED_SQL} AS was_listed
                FROM nightchart.ledger WHERE NOT is_superseded
                AND (key, instrument, pool) = (scanned.key, scanned.instrument, {{pool}}) OFFSET 0
            ) AS known
        )
        SELECT id, state, instrument, key, listed.patient_id, listed.content_hash, listed.bytes,
               listed.details_hash, {metadata_columns}, has_many_scopes,
               NULL::text[] AS extra_scopes,
               listed.details_hash <> known.details_hash AS has_new_details,
               listed.key IS NULL OR listed.content_hash IS DISTINCT FROM known.content_hash
                   AS is_changed, was_listed,
               authored, CASE WHEN listed.key IS NULL THEN 'withdrawn' ELSE reason END AS reason,
               coalesce(state <> 'withdrawn', false) AS was_known,
               coalesce({IS_AT_RISK_SQL}, false) AS had_stake, listed.key IS NULL AS is_gone,
               listed.key IS NULL OR reason IS NOT DISTINCT FROM 'withdrawn' AS is_withdrawn,
               CASE WHEN {IS_AT_RISK_SQL} THEN CASE
                    WHEN listed.key IS NULL THEN 'vanished'
                    WHEN reason IS NOT NULL THEN reason
                    WHEN btrim(known.patient_id) <> ''
                         AND listed.patient_id IS DISTINCT FROM known.patient_id COLLATE "C"
                    THEN CASE WHEN btrim(listed.patient_id) <> '' THEN 'other_patient'
                              ELSE 'no_patient' END
                    WHEN listed.bytes < known.bytes / 2 THEN 'shrunk'
               END END AS loss
        FROM listed FULL JOIN known USING (instrument, key)
        WHERE CASE WHEN listed.key IS NULL THEN was_listed
                   ELSE listed.content_hash IS DISTINCT FROM known.content_hash
                        OR listed.details_hash <> known.details_hash END;
        UPDATE {{differences}} AS differences SET extra_scopes = shared.scopes FROM (
            SELECT instrument, key, array_agg(DISTINCT scope) AS scopes
            FROM {{scan}} AS scan, unnest({record_metadata.build_scopes_sql("scan")}) AS scope
            WHERE (instrument, key) IN (
                SELECT instrument, key FROM {{differences}} WHERE has_many_scopes
            ) AND EXISTS (SELECT FROM {{differences}} WHERE has_many_scopes)
            GROUP BY instrument, key
        ) AS shared
        WHERE (differences.instrument, differences.key) = (shared.instrument, shared.key);
        CREATE TEMP VIEW {{changes}} AS SELECT * FROM {{differences}} WHERE is_changed;

        SELECT count(*) FILTER (WHERE NOT was_known AND NOT is_withdrawn) AS new,
               count(*) FILTER (WHERE was_known AND NOT is_withdrawn) AS changed,
               count(*) FILTER (WHERE was_known AND is_withdrawn) AS withdrawn,
               count(*) FILTER (WHERE reason NOT IN ('withdrawn', 'not_final')) AS skipped,
               count(*) FILTER (WHERE id IS NULL AND reason IS NULL) AS added, count(*) AS rows,
               (SELECT count(*) FROM {{differences}} WHERE has_new_details) AS details
        FROM {{changes}}
        """
    ).format(
        changes=Identifier(f"changes_{pool}"),
        differences=Identifier(f"differences_{pool}"),
        scan=Identifier(f"scan_{pool}"),
        pool=Literal(pool),
        gone=Identifier(f"gone_{pool}"),
        undecodable=Literal(UNDECODABLE_CHARACTER),
    )
    return DiffCounts(*fetch_one(cursor, statement.as_string(cursor)))


def update_records(cursor: Cursor, pool: str, run_id: int) -> None:
    """Apply `changes_<pool>` to existing ledger rows, clearing their results and leases."""
    cursor.execute(
        f"""
        UPDATE nightchart.ledger
        SET (state, reason, priority) = ({_QUEUE_STATE_SQL}),
            -- A withdrawn record retains the patient_id of its last result.
            patient_id = CASE WHEN is_withdrawn THEN ledger.patient_id ELSE changes.patient_id END,
            content_hash = changes.content_hash, bytes = coalesce(changes.bytes, ledger.bytes),
            queued_at = now(), lease = NULL, failures = 0, result_batch = NULL,
            arrived_in = %(run_id)s,
            changed_in = CASE WHEN had_stake THEN %(run_id)s ELSE changed_in END,
            loss = CASE WHEN had_stake OR changes.reason IS NULL THEN changes.loss
                        ELSE ledger.loss END
        FROM changes_{pool} AS changes WHERE changes.id IS NOT NULL AND ledger.id = changes.id
        """,
        {"run_id": run_id},
    )


def add_records(cursor: Cursor, pool: str, run_id: int) -> None:
    """Insert a ledger row for each new record in `changes_<pool>`.

    An already retracted record gets no `patient_id`, because that could restore a purged id.
    """
    cursor.execute(
        f"""
        INSERT INTO nightchart.ledger (
            pool, instrument, key, patient_id, content_hash, bytes, state, reason, priority,
            queued_at, arrived_in, generation, {record_metadata.COLUMNS_SQL}
        )
        SELECT %(pool)s, instrument, key, CASE WHEN NOT is_withdrawn THEN patient_id END,
               content_hash, bytes, {_QUEUE_STATE_SQL}, now(), %(run_id)s,
               coalesce(next_generation, 0), {record_metadata.VALUES_SQL}
        FROM changes_{pool} AS changes LEFT JOIN (
            SELECT instrument, key, max(generation) + 1 AS next_generation FROM nightchart.ledger
            WHERE pool = %(pool)s AND is_superseded GROUP BY instrument, key
        ) AS superseded USING (instrument, key)
        WHERE id IS NULL
        ORDER BY authored DESC NULLS LAST, key COLLATE "C";

        SELECT nightchart.analyze_ledger();
        """,
        {"pool": pool, "run_id": run_id},
    )
