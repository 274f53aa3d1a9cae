"""Observe what discovery hashes, and compare its outcome with a hash of the whole source."""

from contextlib import contextmanager
from unittest.mock import patch

from db.connection import fetch_all
from db.queue import source_versions

REPORTS_ONLY_TOML = "[items]\nenabled = false\n[answers]\nenabled = false\n"
REPORTS_ONLY_TOML += "[diagnoses]\nenabled = false\n"


def insert_short_reports(deployment, first_number, last_number):
    deployment.execute_sql(
        """
        INSERT INTO emr.reports (report_id, patient_id, text)
        SELECT 'r' || to_char(n, 'FM000'), 'p' || n, 'Text ' || n FROM generate_series(%s, %s) AS n
        """,
        [first_number, last_number],
    )


@contextmanager
def record_hashed_keys():
    """Yield a list that receives the key of each record whose hash this process reads."""
    keys = []
    compare_hashes = source_versions.compare_hashes

    def record_and_compare(cursor, pool):
        keys.extend(row.key for row in fetch_all(cursor, "SELECT key FROM hashed_rows ORDER BY 1"))
        compare_hashes(cursor, pool)

    with patch.object(source_versions, "compare_hashes", record_and_compare):
        yield keys


def assert_ledger_matches_source(deployment, pool="reports"):
    with deployment.open_source(pool) as source:
        query = source.required_relation.build_metadata_query("key, content_hash, details_hash")
        expected_rows = [
            (source.decode(key), content_hash.decode(), details_hash)
            for key, content_hash, details_hash in source.fetch_rows(query)
        ]
    ledger_rows = deployment.execute_sql(
        """
        SELECT key, content_hash, details_hash FROM nightchart.ledger
        WHERE pool = %s AND (state <> 'withdrawn' OR content_hash IS NOT NULL)
        """,
        [pool],
    )
    assert sorted(ledger_rows) == sorted(expected_rows), set(ledger_rows) ^ set(expected_rows)
    assert not deployment.execute_sql("""
        SELECT FROM (
            SELECT state, reason, record_count FROM nightchart.ledger_counts
            UNION ALL SELECT state, reason, -1 FROM nightchart.ledger
        ) AS counts GROUP BY state, reason HAVING sum(record_count) <> 0
    """)
