"""Store comparisons of a candidate with the active model. Only the latest keeps its results."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import convert
from msgspec.json import Decoder, encode

from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, fetch_one
from db.queue.run_fingerprint import RunFingerprint
from nightchart.reports.evaluation.comparison import (
    ReportPairedTest,
    ShadowPrediction,
    ShadowResult,
)
from nightchart.results import Quote


class ComparisonBacklog(NamedTuple):
    is_open: bool  # False once the comparison was superseded or its results were deleted.
    error_message: str | None
    pending_count: int
    leased_count: int


def lock_comparisons(cursor: Cursor) -> None:
    """Take the advisory lock that keeps a concurrent source scan from restoring purged patients."""
    cursor.execute("SELECT pg_advisory_xact_lock(hashtext('nightchart comparison'))")


def begin_comparison(
    cursor: Cursor,
    pool: str,
    active_version: str,
    candidate_version: str,
    fingerprint: RunFingerprint,
    source_rows: Iterable[tuple[str, str | None, str, int]],
) -> int:
    """Start or resume a comparison and return its id.

    Each of `source_rows` is (key, patient id, content hash, size in bytes). Reports that already
    have a result for the same models and `fingerprint` are not queued again.
    """
    column_types = {"key": "text", "patient_id": "text", "content_hash": "text", "bytes": "int"}
    copy_to_temporary_table(cursor, "listed_reports", column_types, source_rows)
    row = fetch_one(
        cursor,
        """
        DELETE FROM nightchart.shadow_results WHERE comparison NOT IN (
            SELECT id FROM nightchart.comparisons
            WHERE (active, candidate, reading_revision, source_digest)
                = (%(active)s, %(candidate)s, %(reading_revision)s, %(source_digest)s)
        );
        DELETE FROM nightchart.shadow_results AS old WHERE candidate IS NULL OR NOT EXISTS (
            SELECT FROM listed_reports WHERE (key, content_hash) = (old.key, old.content_hash)
        );
        UPDATE nightchart.comparisons SET watched_at = NULL WHERE watched_at IS NOT NULL;

        WITH begun AS (
            INSERT INTO nightchart.comparisons (
                pool, active, candidate, reading_revision, source_database, source_digest,
                watched_at
            ) VALUES (
                %(pool)s, %(active)s, %(candidate)s, %(reading_revision)s, %(source_database)s,
                %(source_digest)s, clock_timestamp()
            )
            ON CONFLICT (active, candidate) DO UPDATE
            SET (reading_revision, source_database, source_digest, watched_at, problem) = (
                excluded.reading_revision, excluded.source_database, excluded.source_digest,
                excluded.watched_at, NULL
            )
            RETURNING id
        ), queued AS (
            INSERT INTO nightchart.shadow_results (comparison, key, patient_id, content_hash, bytes)
            SELECT (SELECT id FROM begun), * FROM listed_reports AS new
            WHERE NOT EXISTS (SELECT FROM nightchart.shadow_results WHERE key = new.key)
        )
        SELECT id FROM begun
        """,
        pool=pool,
        active=active_version,
        candidate=candidate_version,
        **fingerprint._asdict(),
    )
    return int(row.id)


def poll_comparison(cursor: Cursor, comparison_id: int) -> ComparisonBacklog:
    """Renew the comparison's `watched_at` heartbeat and return its backlog."""
    row = fetch_one(
        cursor,
        """
        WITH watched AS (
            UPDATE nightchart.comparisons SET watched_at = now()
            WHERE id = %(id)s AND watched_at IS NOT NULL RETURNING problem
        )
        SELECT EXISTS (TABLE watched), (TABLE watched), count(*) AS waiting,
               count(*) FILTER (WHERE expires_at > now()) AS leased
        FROM nightchart.shadow_results WHERE is_waiting
        """,
        id=comparison_id,
    )
    return ComparisonBacklog(*row)


def load_shadow_results(cursor: Cursor, comparison_id: int) -> list[ShadowResult]:
    query = """
        SELECT id, key, patient_id, active::text, candidate::text FROM nightchart.shadow_results
        WHERE comparison = %(id)s AND candidate IS NOT NULL ORDER BY id
    """
    decode_prediction = Decoder(ShadowPrediction).decode
    return [
        ShadowResult(
            row.id,
            row.key,
            row.patient_id,
            decode_prediction(row.active),
            decode_prediction(row.candidate),
        )
        for row in fetch_all(cursor, query, id=comparison_id)
    ]


def load_evidence(cursor: Cursor, result_ids: list[int]) -> dict[int, dict[str, list[Quote]]]:
    query = "SELECT id, evidence FROM nightchart.shadow_results WHERE id = ANY(%(ids)s::bigint[])"
    rows = fetch_all(cursor, query, ids=result_ids)
    return {row.id: convert(row.evidence or {}, dict[str, list[Quote]]) for row in rows}


def save_paired_test(cursor: Cursor, comparison_id: int, paired_test: ReportPairedTest) -> None:
    """Store `paired_test`, unless a test on more patients already found the candidate worse."""
    cursor.execute(
        """
        UPDATE nightchart.comparisons SET compared_at = now(), paired_test = %s
        WHERE id = %s AND (
            paired_test ->> 'verdict' = 'worse' AND (paired_test ->> 'patients')::int > %s
        ) IS NOT TRUE
        """,
        [encode(paired_test).decode(), comparison_id, paired_test.patients],
    )


def find_paired_test(cursor: Cursor, candidate_version: str) -> tuple[str, ReportPairedTest] | None:
    """Return the baseline model's version and the paired test of `candidate_version`, or None.

    A test against the active model takes precedence. Otherwise the latest test is returned.
    """
    row: Any = fetch_one(
        cursor,
        """
        SELECT active, paired_test FROM nightchart.comparisons
        JOIN nightchart.models ON version = active
        WHERE candidate = %(candidate)s AND paired_test IS NOT NULL
        ORDER BY is_active DESC, compared_at DESC LIMIT 1
        """,
        candidate=candidate_version,
    )
    return (row.active, convert(row.paired_test, ReportPairedTest)) if row else None


def delete_shadow_results(
    cursor: Cursor, model_version: str | None = None, older_than_days: int | None = None
) -> None:
    """Delete the results of a comparison of `model_version`, or one idle for `older_than_days`."""
    cursor.execute(
        """
        WITH dropped AS (
            UPDATE nightchart.comparisons SET watched_at = NULL
            WHERE %s IN (active, candidate) OR watched_at < now() - %s * interval '1 day'
            RETURNING id
        )
        DELETE FROM nightchart.shadow_results WHERE comparison IN (TABLE dropped)
        """,
        [model_version, older_than_days],
    )
