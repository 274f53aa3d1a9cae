"""Measure what a night with nothing new costs the EMR, by version and by hashing everything.

The EMR has its own Postgres server, so that its CPU time and buffers are counted apart.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks.data import format_table
from benchmarks.harness import start_servers
from db.connection import Cursor, fetch_one
from db.local.stack import LocalStack
from db.queue import source_versions
from db.schema import open_database
from tasks.discover import DiscoveryRequest, run_discovery
from tests.support.deployment import Deployment, execute_sql, wait_until
from tests.support.source_scans import REPORTS_ONLY_TOML

IDLE_NIGHT_COUNT = 3
DOCUMENT_BYTES = 200_000
LINE_LENGTH = 30

_COLUMNS_SQL = """
    'r' || lpad(n::text, 9, '0') AS report_id, 'p' || n AS patient_id, 'final' AS status,
    timestamptz '2020-01-01' + n * interval '1 minute' AS authored_at,
    timestamptz '2020-01-01' + n * interval '1 minute' AS updated_at
"""
_TEXTS_SQL = """
    unnest(%(texts)s) WITH ORDINALITY AS texts (body, text_index),
    generate_series(text_index, %(count)s, cardinality(%(texts)s)) AS n
"""


class _Layout(NamedTuple):
    name: str
    record_count: int
    query: str
    primary_key: str = "report_id"
    columns_toml: str = ""


class _Cost(NamedTuple):
    cpu_seconds: float
    buffer_count: float
    hashed_bytes: float


_LAYOUTS = [
    _Layout("plain texts", 30_000, f"SELECT {_COLUMNS_SQL}, body || n AS text FROM {_TEXTS_SQL}"),
    _Layout(
        "200 kB documents",
        2000,
        f"""SELECT {_COLUMNS_SQL}, int4send(n) || %(document)s AS text
            FROM generate_series(1, %(count)s) AS n""",
    ),
    _Layout(
        "texts in numbered rows",
        6000,
        f"""SELECT {_COLUMNS_SQL}, line, text FROM (
                SELECT text_index, line, substr(body, (line - 1) * {LINE_LENGTH} + 1, {LINE_LENGTH})
                FROM unnest(%(texts)s) WITH ORDINALITY AS texts (body, text_index),
                     generate_series(1, length(body) / {LINE_LENGTH}) AS line OFFSET 0
            ) AS lines (text_index, line, text),
            generate_series(text_index, %(count)s, cardinality(%(texts)s)) AS n""",
        "report_id, line",
        'line = "line"\n',
    ),
]


def measure_emr_cost(texts: list[str], scale: float) -> str:
    rows = []
    with start_servers() as stack, start_servers() as emr_stack:
        execute_sql(emr_stack.database_url, "ALTER SYSTEM SET autovacuum = off")
        execute_sql(emr_stack.database_url, "SELECT pg_reload_conf()")
        for layout in _LAYOUTS:
            record_count = round(layout.record_count * scale)
            text_bytes = _create_source(emr_stack.database_url, layout, record_count, texts)
            with Deployment(stack, stack.home).initialize() as deployment:
                deployment.env["NIGHTCHART_SOURCE_URL"] = emr_stack.database_url
                costs = _measure_methods(deployment, emr_stack, layout)
            baseline = costs["hashing all, in one transaction"]
            rows += [
                [
                    f"{record_count:,} {layout.name}, {text_bytes / 1e6:,.0f} MB",
                    method,
                    "all" if cost is baseline else f"{cost.hashed_bytes / text_bytes:.1%}",
                    f"{cost.cpu_seconds:.2f} s"
                    + _format_ratio(baseline.cpu_seconds, cost.cpu_seconds) * (cost != baseline),
                    f"{cost.buffer_count:,.0f}"
                    + _format_ratio(baseline.buffer_count, cost.buffer_count) * (cost != baseline),
                ]
                for method, cost in costs.items()
            ]
    return format_table(
        ["A night with nothing new", "By", "Text hashed", "EMR's CPU", "EMR's buffers"], rows
    )


def _format_ratio(baseline: float, measured: float) -> str:
    return f" (**{baseline / measured:.1f}x**)"


def _create_source(url: str, layout: _Layout, record_count: int, texts: list[str]) -> int:
    """Create the table emr.stored and the view emr.viewed, and return the size of their text."""
    execute_sql(
        url,
        f"""
        DROP SCHEMA IF EXISTS emr CASCADE; CREATE SCHEMA emr;
        CREATE TABLE emr.stored AS {layout.query} ORDER BY {layout.primary_key};
        ALTER TABLE emr.stored ADD PRIMARY KEY ({layout.primary_key});
        CREATE VIEW emr.viewed AS TABLE emr.stored
        """,
        {"texts": texts, "count": record_count, "document": Random(0).randbytes(DOCUMENT_BYTES)},
    )
    execute_sql(url, "VACUUM ANALYZE emr.stored")
    return int(execute_sql(url, "SELECT sum(octet_length(text)) FROM emr.stored")[0][0])


def _measure_methods(
    deployment: Deployment, emr_stack: LocalStack, layout: _Layout
) -> dict[str, _Cost]:
    """Return the mean cost of an idle night for each way to find changes."""
    methods = {
        "hashing all, in one transaction": ("viewed", "[discovery]\npartition_rows = 1000000000"),
        "`xmin`": ("stored", ""),
        "`updated_at` of a view": ("viewed", 'updated_at = "updated_at"'),
    }
    costs = {}
    for method, (table, extra_toml) in methods.items():
        deployment.write_config(
            f'{REPORTS_ONLY_TOML}[reports]\ntable = "{table}"\n'
            f"[reports.columns]\n{layout.columns_toml}{extra_toml}"
        )
        nights = [_measure_night(deployment, emr_stack) for _ in range(1 + IDLE_NIGHT_COUNT)]
        costs[method] = _Cost(*map(mean, zip(*nights[1:], strict=True)))
    return costs


def _measure_night(deployment: Deployment, emr_stack: LocalStack) -> _Cost:
    settings = deployment.settings
    initial_buffer_count = _count_buffers(emr_stack)
    initial_cpu_seconds = _get_cpu_seconds(emr_stack)
    with open_database(settings) as database, _record_hashed_bytes() as byte_counts:
        [summary] = run_discovery(settings, database, DiscoveryRequest())
    assert (summary.problem, summary.changed, summary.withdrawn) == (None, 0, 0), summary
    cpu_seconds = _get_cpu_seconds(emr_stack) - initial_cpu_seconds
    return _Cost(cpu_seconds, _count_buffers(emr_stack) - initial_buffer_count, sum(byte_counts))


@contextmanager
def _record_hashed_bytes() -> Iterator[list[int]]:
    """Yield a list that receives the size of the texts of each query that returns hashes."""
    byte_counts: list[int] = []
    compare_hashes = source_versions.compare_hashes

    def count_and_compare(cursor: Cursor, pool: str) -> None:
        byte_counts.append(fetch_one(cursor, "SELECT coalesce(sum(bytes), 0) FROM hashed_rows")[0])
        compare_hashes(cursor, pool)

    with patch.object(source_versions, "compare_hashes", count_and_compare):
        yield byte_counts


def _get_cpu_seconds(stack: LocalStack) -> float:
    """Return the CPU time of all sessions so far, which is known once they have ended."""
    server = psutil.Process(stack.postgres.pid)
    query = "SELECT pid FROM pg_stat_activity WHERE backend_type <> 'client backend'"
    background_pids = {row.pid for row in execute_sql(stack.database_url, query)}
    wait_until(lambda: {child.pid for child in server.children()} <= background_pids)
    cpu_times = server.cpu_times()
    return cpu_times.children_user + cpu_times.children_system


def _count_buffers(stack: LocalStack) -> int:
    """Return the pages of the source's table and indexes that were read, and of temporary files."""
    query = """
        SELECT heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read + coalesce(
                   toast_blks_hit + toast_blks_read + tidx_blks_hit + tidx_blks_read, 0
               ) + temp_bytes / 8192
        FROM pg_statio_user_tables, pg_stat_database WHERE datname = current_database()
    """
    return int(execute_sql(stack.database_url, query)[0][0])
