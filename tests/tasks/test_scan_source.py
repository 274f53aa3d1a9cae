"""Tests that discovery by version and in partitions finds what hashing everything would."""

import os
from contextlib import closing
from itertools import count
from random import Random
from unittest.mock import patch

import psycopg2
import pytest

from db.results.purge import purge_patient
from db.schema import open_transaction
from db.source.buckets import BUCKET_SQL
from db.source.versions import inspect_layout
from db.status import read_status
from db.synthetic_emr import create_answers_table
from tasks import scan_source
from tasks.pools import RECORD_TYPES
from tests.support.discovery import discover_reports, read_ledger
from tests.support.source_scans import (
    REPORTS_ONLY_TOML,
    assert_ledger_matches_source,
    insert_short_reports,
    record_hashed_keys,
)

VIEW_SQL = """
    ALTER TABLE emr.reports ADD updated_at timestamptz DEFAULT '2020-01-01';
    CREATE VIEW emr.viewed AS TABLE emr.reports
"""
VIEW_TOML = '[reports]\ntable = "viewed"\n'
UPDATED_AT_TOML = f'{VIEW_TOML}[reports.columns]\nupdated_at = "updated_at"\n'
LINES_TOML = '[reports.columns]\nline = "line"\n'
ROUND_COUNT = int(os.environ.get("ROUNDS", 4))  # More rounds make a longer test.


@pytest.fixture
def deployment(empty_deployment):
    configure(empty_deployment.initialize())
    return empty_deployment


def configure(deployment, toml="", partition_rows=1000):
    deployment.write_config(
        f"{REPORTS_ONLY_TOML}[discovery]\npartition_rows = {partition_rows}\n{toml}"
    )


def discover_hashed_keys(deployment, **request_options):
    with record_hashed_keys() as keys:
        assert not discover_reports(deployment, **request_options).problem
    return keys


def count_partitions(deployment):
    return deployment.execute_sql("SELECT count(*) FROM nightchart.source_partitions")[0][0]


def verify_next(deployment, key):
    """Advance the rotation to the night that verifies `key`."""
    deployment.execute_sql(
        f"""
        UPDATE nightchart.source_scans SET verification_count = {BUCKET_SQL}
        FROM (SELECT '' AS instrument, %s AS key) AS record
        """,
        [key],
    )


def get_version_misses(deployment):
    with open_transaction(deployment.settings) as cursor:
        return [misses.records for misses in read_status(cursor).version_misses]


@pytest.mark.parametrize(
    "toml", ["", UPDATED_AT_TOML, VIEW_TOML, LINES_TOML], ids=["xmin", "view", "hash", "lines"]
)
def test_the_ledger_follows_random_changes(deployment, toml):
    rng = Random(toml)
    deployment.execute_sql(f"""
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey, ADD line int DEFAULT 1;
        CREATE INDEX ON emr.reports (report_id); {VIEW_SQL}
    """)
    configure(deployment, toml, partition_rows=8)
    insert_short_reports(deployment, 1, 15)
    statements = [
        "UPDATE emr.reports SET text = text || '.', updated_at = updated_at - interval '1 s' {}",
        # A view's `updated_at` often does not follow these.
        "UPDATE emr.reports SET department = concat(department, 'x') {}",
        "UPDATE emr.reports SET status = CASE status WHEN 'final' THEN 'retracted' END {}",
        "DELETE FROM emr.reports {}",
        "UPDATE nightchart.ledger AS reports SET content_hash = 'read by a worker' {}",
        "DELETE FROM nightchart.ledger AS reports {}",
    ]
    if toml == LINES_TOML:  # All rows of a report have one xmin.
        deployment.execute_sql("""
            CREATE TEMP TABLE lines AS SELECT report_id, patient_id, text, n
            FROM emr.reports, generate_series(1, 2) AS n;
            TRUNCATE emr.reports;
            INSERT INTO emr.reports (report_id, patient_id, text, line) TABLE lines
        """)
        statements.append("DELETE FROM emr.reports {} AND line = 2")
    last_number = 15
    for _ in range(ROUND_COUNT):
        deployment.execute_sql("UPDATE nightchart.runs SET started_at = '2020-01-01'")
        assert not discover_reports(deployment).problem
        assert_ledger_matches_source(deployment)
        for statement in statements:
            key_column = "key" if "ledger" in statement else "report_id"
            key = f"r{rng.randint(1, last_number):03}"
            deployment.execute_sql(statement.format(f"WHERE {key_column} = '{key}'"))
        insert_short_reports(deployment, last_number + 1, last_number := last_number + 5)
    assert count_partitions(deployment) > 2
    assert get_version_misses(deployment) == []


def test_only_moved_and_verified_records_are_hashed(deployment):
    insert_short_reports(deployment, 1, 200)
    deployment.execute_sql("ALTER TABLE emr.reports ADD note text")
    assert len(discover_hashed_keys(deployment)) == 200

    with closing(psycopg2.connect(deployment.url)) as late_connection:
        late_connection.cursor().execute(
            "UPDATE emr.reports SET text = 'A late commit' WHERE report_id = 'r001'"
        )
        deployment.execute_sql("UPDATE emr.reports SET text = 'Edited' WHERE report_id = 'r002'")
        verify_next(deployment, "r002")
        verified_keys = discover_hashed_keys(deployment)
        assert "r002" in verified_keys
        assert len(verified_keys) < 10
        late_connection.commit()
    deployment.execute_sql("VACUUM (FULL, FREEZE) emr.reports")
    deployment.execute_sql("DELETE FROM emr.reports WHERE report_id = 'r003'")
    verify_next(deployment, "r002")
    assert set(discover_hashed_keys(deployment)) == {"r001", *verified_keys} - {"r003"}
    assert_ledger_matches_source(deployment)
    assert not set(discover_hashed_keys(deployment)) & set(verified_keys)

    # No row changes, but another column has the text now.
    deployment.execute_sql("""
        ALTER TABLE emr.reports RENAME text TO old_text; ALTER TABLE emr.reports RENAME note TO text
    """)
    assert "199 are blank" in discover_reports(deployment).problem


def test_a_silent_edit_is_found_and_ends_reliance_on_versions(deployment):
    insert_short_reports(deployment, 1, 40)
    deployment.execute_sql(VIEW_SQL)
    configure(deployment, UPDATED_AT_TOML)
    discover_reports(deployment)
    deployment.execute_sql("UPDATE emr.reports SET text = 'Silent edit' WHERE report_id < 'r006'")
    verify_next(deployment, "r001")

    deployment.env["NIGHTCHART_SCHEDULE__INTERVAL_MINUTES"] = "5"
    deployment.execute_sql("""
        UPDATE nightchart.runs SET started_at = '2020-01-01', discovered_at = '2020-01-01'
    """)
    assert discover_hashed_keys(deployment, is_daytime=True) == []
    assert discover_reports(deployment).changed == 5
    assert get_version_misses(deployment) == [1]
    assert 'nightchart_version_misses{pool="reports"} 1' in deployment.run_command("metrics").stdout
    assert "every run now hashes" in " ".join(deployment.run_command("status").stdout.split())

    deployment.execute_sql("UPDATE emr.reports SET text = 'Silent edit' WHERE report_id = 'r040'")
    assert discover_reports(deployment).changed == 1
    assert len(discover_hashed_keys(deployment, accept_source=True)) == 40
    assert get_version_misses(deployment) == []


def test_the_version_method_follows_the_kind_of_relation(deployment):
    def get_layout(table, columns_toml=""):
        configure(deployment, f'[reports]\ntable = "{table}"\n[reports.columns]\n{columns_toml}')
        with deployment.open_source() as source:
            layout = inspect_layout(source, 1000)
        return layout.version_method, layout.can_partition

    deployment.execute_sql(f"""
        {VIEW_SQL};
        CREATE MATERIALIZED VIEW emr.materialized AS TABLE emr.reports;
        CREATE TABLE emr.parted (LIKE emr.reports INCLUDING ALL) PARTITION BY HASH (report_id);
        CREATE TABLE emr.a PARTITION OF emr.parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE emr.b PARTITION OF emr.parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE FOREIGN DATA WRAPPER wrapper; CREATE SERVER remote FOREIGN DATA WRAPPER wrapper;
        CREATE TABLE emr.parent (LIKE emr.reports);
        CREATE FOREIGN TABLE emr.child () INHERITS (emr.parent) SERVER remote
    """)
    updated_at_toml = 'updated_at = "updated_at"'
    assert get_layout("reports", updated_at_toml) == get_layout("parted") == ("xmin", True)
    assert get_layout("viewed") == ("hash", True)
    assert get_layout("materialized") == ("xmin", False)
    assert get_layout("materialized", updated_at_toml) == ("updated_at", False)
    assert get_layout("parent") == ("hash", False)


def test_a_deleted_answer_and_a_filter_on_another_table_are_noticed(deployment):
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    deployment.execute_sql("""
        INSERT INTO emr.questionnaire_answers (response_id, patient_id, instrument, item_id, value)
        SELECT response, 'p', 'form', item, 1
        FROM generate_series(1, 3) AS response, generate_series(1, 4) AS item;
        CREATE TABLE emr.hidden AS SELECT '' AS id;
        CREATE VIEW emr.viewed AS SELECT *, 1 AS revision FROM emr.questionnaire_answers
        WHERE response_id NOT IN (TABLE emr.hidden)
    """)
    view_toml = '[answers]\ntable = "viewed"\n[answers.columns]\nupdated_at = "revision"'
    for item_id, toml in enumerate(["", view_toml], 1):
        deployment.write_config(f"[reports]\nenabled = false\n[items]\nenabled = false\n{toml}")
        discover_reports(deployment)
        deployment.execute_sql(f"""
            DELETE FROM emr.questionnaire_answers WHERE (response_id, item_id) = ('1', '{item_id}');
            UPDATE emr.hidden SET id = '{item_id + 1}' WHERE {bool(toml)}
        """)
        summary = discover_reports(deployment)
        assert (summary.changed, summary.withdrawn) == (1, item_id - 1)
        assert_ledger_matches_source(deployment, "answers")


def test_an_interrupted_scan_keeps_its_hashes_and_a_dry_run_keeps_nothing(deployment):
    configure(deployment, partition_rows=20)
    insert_short_reports(deployment, 1, 60)
    assert discover_reports(deployment, dry_run=True).new == 60
    assert count_partitions(deployment) == 0

    def scan_or_crash(cursor, source, partition, scan_partition=scan_source.scan_partition):
        if partition.key_range.lower_key and not partition.key_range.upper_key:
            raise KeyboardInterrupt
        scan_partition(cursor, source, partition)

    with (
        patch.object(scan_source, "scan_partition", scan_or_crash),
        pytest.raises(KeyboardInterrupt),
    ):
        discover_reports(deployment)
    assert read_ledger(deployment) == []

    deployment.execute_sql("""
        UPDATE emr.reports SET text = 'Edited' WHERE report_id = 'r001';
        DELETE FROM emr.reports WHERE report_id = 'r002'
    """)
    assert len(discover_hashed_keys(deployment)) < 25
    assert_ledger_matches_source(deployment)


def test_the_guard_sees_all_partitions_and_a_brief_reload_withdraws_nothing(deployment):
    configure(deployment, partition_rows=50)
    insert_short_reports(deployment, 1, 300)
    deployment.execute_sql("CREATE TABLE backup AS TABLE emr.reports")
    discover_reports(deployment)
    call_numbers = count()

    def scan_during_reload(*arguments, scan_partition=scan_source.scan_partition):
        if is_reloading := next(call_numbers) == 1:
            deployment.execute_sql("DELETE FROM emr.reports")
        scan_partition(*arguments)
        if is_reloading:
            deployment.execute_sql("INSERT INTO emr.reports TABLE backup")

    with patch.object(scan_source, "scan_partition", scan_during_reload):
        summary = discover_reports(deployment)
    assert (summary.problem, summary.source_records, summary.withdrawn) == (None, 300, 0)

    # No partition loses more than 20 records.
    deployment.execute_sql("DELETE FROM emr.reports WHERE report_id ~ '[123]$'")
    assert "90 have vanished" in discover_reports(deployment).problem
    assert discover_reports(deployment, confirm_withdrawals=True).withdrawn == 90


def test_a_purge_removes_staged_records_and_partition_bounds(deployment):
    configure(deployment, partition_rows=10)
    insert_short_reports(deployment, 1, 40)
    discover_reports(deployment)
    [(bound,)] = deployment.execute_sql("SELECT min(lower_key) FROM nightchart.source_partitions")
    patient_id = f"p{int(bound[1:])}"
    deployment.execute_sql(f"""
        INSERT INTO emr.reports (report_id, patient_id) VALUES ('r999', '{patient_id}');
        UPDATE emr.reports SET text = '' WHERE report_id > '{bound}'
    """)
    assert discover_reports(deployment).problem
    deployment.execute_sql(f"DELETE FROM emr.reports WHERE patient_id = '{patient_id}'")
    with open_transaction(deployment.settings) as cursor:
        purge_patient(deployment.settings, cursor, [RECORD_TYPES["reports"]], patient_id)
    for table in ("source_partitions", "source_buckets", "staged_records", "missing_keys"):
        query = f"SELECT FROM nightchart.{table} AS row WHERE row::text ~ '{bound}|r999'"
        assert not deployment.execute_sql(query)

    deployment.execute_sql("""
        UPDATE emr.reports SET text = 'Repaired'; DELETE FROM emr.reports WHERE report_id = 'r001'
    """)
    assert discover_reports(deployment).withdrawn == 1
    assert_ledger_matches_source(deployment)


def test_partitions_cover_integer_and_null_keys(deployment):
    configure(deployment, partition_rows=5)
    deployment.execute_sql("""
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey;
        ALTER TABLE emr.reports ALTER report_id DROP NOT NULL, ALTER report_id TYPE int USING 0;
        CREATE INDEX ON emr.reports (report_id);
        INSERT INTO emr.reports (report_id) SELECT nullif(n, 0) FROM generate_series(-2, 12) AS n
    """)
    assert discover_reports(deployment).new == 15
    assert count_partitions(deployment) == 3
    deployment.execute_sql(
        "UPDATE emr.reports SET text = 'Edited' WHERE report_id > 8 OR report_id IS NULL"
    )
    assert discover_reports(deployment).changed == 5
    assert_ledger_matches_source(deployment)
