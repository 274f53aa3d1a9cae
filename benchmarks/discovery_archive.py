"""Measure nights in an installation whose archive and ledger are written directly by SQL."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.data import format_column_table
from benchmarks.harness import measure_command, start_servers, start_warm_worker
from db.local.stack import LocalStack
from db.queue import record_metadata
from db.schema import open_database
from nightchart.modelfile import ModelFile
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import Deployment, execute_sql, get_peak_rss_megabytes
from tests.support.seeded_deployment import train_model

SMALL_RECORD_COUNT = 100_000
NEW_COUNT, EDITED_COUNT, DELETED_COUNT = 2000, 900, 100
ROWS_PER_INSERT = 250_000
PROCESS_COUNT = 2

_KEY_SQL = "'r' || lpad(n::text, 9, '0')"


def measure_archives(record_count: int) -> str:
    record_counts = sorted({min(SMALL_RECORD_COUNT, record_count), record_count})
    model = train_model(seed=1)
    with start_servers() as stack:
        columns = [_measure_archive(stack, model, count) for count in record_counts]
    headings = ["Known reports", *(f"{count:,}" for count in record_counts)]
    return format_column_table(headings, columns)


def _measure_archive(stack: LocalStack, model: ModelFile, record_count: int) -> dict[str, str]:
    with Deployment(stack, stack.home).initialize(model) as deployment:
        _create_archive(deployment, record_count)
        worker = start_warm_worker(deployment, PROCESS_COUNT)
        column = {"The first night after the upgrade": str(measure_command(deployment, "run"))}
        column["A night with nothing new"] = str(measure_command(deployment, "run"))
        _change_source(deployment, record_count)
        change_count = NEW_COUNT + EDITED_COUNT + DELETED_COUNT
        column[f"A night with {change_count:,} changes"] = str(measure_command(deployment, "run"))
        [night] = deployment.execute_sql("""
            SELECT * FROM nightchart.run_pools WHERE pool = 'reports' ORDER BY run_id DESC LIMIT 1
        """)
        assert (night.new, night.changed, night.withdrawn) == (
            NEW_COUNT,
            EDITED_COUNT,
            DELETED_COUNT,
        )
        [totals] = deployment.execute_sql("""
            SELECT (SELECT count(*) FROM nightchart.predictions) AS result_count,
                   (SELECT count(*) FROM nightchart.source_partitions WHERE pool = 'reports')
                       AS partition_count,
                   pg_total_relation_size('nightchart.ledger') AS ledger_bytes,
                   sum(pg_total_relation_size('nightchart.' || name)) AS scan_bytes
            FROM unnest(ARRAY['source_partitions', 'source_buckets']) AS name
        """)
        assert totals.result_count == NEW_COUNT + EDITED_COUNT
        return column | {
            "Its discovery": f"{night.discovery_seconds:.2f} s",
            "Largest worker process": f"{get_peak_rss_megabytes(worker)} MB",
            "`metrics`": str(measure_command(deployment, "metrics")),
            "Partitions": f"{totals.partition_count:,}",
            "Ledger, for each report": f"{totals.ledger_bytes / record_count:.0f} bytes",
            "Stored versions, for each report": f"{totals.scan_bytes / record_count:.0f} bytes",
        }


def _create_archive(deployment: Deployment, record_count: int) -> None:
    """Insert short reports, and a ledger that has them as scored. It stores no results."""
    # The first run ever queues every patient's flags, which an existing installation has done.
    deployment.run_command("run")
    deployment.execute_sql("DELETE FROM nightchart.source_scans")
    _set_durability(deployment, "off")
    with deployment.open_source() as source, open_database(deployment.settings) as database:
        records_query = source.required_relation.build_metadata_query("*")
        records_sql = records_query.as_string(database.connection)
    indexes = deployment.execute_sql("""
        SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition
        FROM pg_index WHERE indrelid = 'nightchart.ledger'::regclass AND NOT indisunique
    """)
    deployment.execute_sql(f"DROP INDEX {', '.join(index.name for index in indexes)}")
    # An existing archive is not waiting to be indexed for the worklist's search.
    trigger_sql = "ALTER TABLE nightchart.ledger {} TRIGGER enqueue_search_update_on_insert"
    deployment.execute_sql(trigger_sql.format("DISABLE"))
    new_records_sql = records_sql.replace('"emr"."reports"', "inserted")
    inserts = (
        f"""
        WITH inserted AS (
            INSERT INTO emr.reports (report_id, patient_id, text, authored_at)
            SELECT {_KEY_SQL}, 'p' || n, 'An older report, number ' || n,
                   timestamptz '2015-01-01' + n * interval '30 seconds'
            FROM generate_series({first}, {min(first + ROWS_PER_INSERT - 1, record_count)}) AS n
            RETURNING *
        )
        INSERT INTO nightchart.ledger (
            pool, instrument, key, patient_id, content_hash, bytes, state, result_batch,
            was_judged, {record_metadata.COLUMNS_SQL}
        )
        SELECT 'reports', '', key, patient_id, content_hash, bytes, 'scored', 0, true,
               {record_metadata.VALUES_SQL}
        FROM (
            SELECT *, false AS is_withdrawn, NULL::text[] AS extra_scopes
            FROM ({new_records_sql}) AS records
        ) AS changes
        """
        for first in range(1, record_count + 1, ROWS_PER_INSERT)
    )
    with ThreadPoolExecutor(PROCESS_COUNT) as executor:
        for statements in (
            inserts,
            [index.definition for index in indexes],
            ["VACUUM ANALYZE emr.reports", "ANALYZE nightchart.ledger"],
        ):
            list(executor.map(partial(execute_sql, deployment.url), statements))
    deployment.execute_sql(trigger_sql.format("ENABLE"))
    deployment.execute_sql("CHECKPOINT")
    _set_durability(deployment, "on")


def _set_durability(deployment: Deployment, value: str) -> None:
    """Turn durability on or off, and with it autovacuum, which would compete with the load."""
    for setting in ("fsync", "full_page_writes", "autovacuum"):
        deployment.execute_sql(f"ALTER SYSTEM SET {setting} = {value}")
    deployment.execute_sql("SELECT pg_reload_conf()")


def _change_source(deployment: Deployment, record_count: int) -> None:
    """Add reports, and edit and delete others that are spread evenly over every partition."""
    texts = [report.text for report in generate_reports(NEW_COUNT, seed=3)]
    deployment.execute_sql(
        f"""
        INSERT INTO emr.reports (report_id, patient_id, text, authored_at)
        SELECT {_KEY_SQL}, 'p' || n, text, now()
        FROM unnest(%(texts)s) WITH ORDINALITY AS texts (text, text_index),
             LATERAL (SELECT %(count)s + text_index) AS numbers (n);

        UPDATE emr.reports SET text = texts.text
        FROM unnest(%(texts)s) WITH ORDINALITY AS texts (text, text_index),
             LATERAL (SELECT text_index * (%(count)s / {2 * EDITED_COUNT}) * 2) AS numbers (n)
        WHERE text_index <= {EDITED_COUNT} AND report_id = {_KEY_SQL};

        DELETE FROM emr.reports WHERE report_id = ANY(ARRAY(
            SELECT {_KEY_SQL} FROM generate_series(1, {DELETED_COUNT}) AS deletion_index,
                LATERAL (SELECT deletion_index * (%(count)s / {2 * DELETED_COUNT}) * 2 - 1)
                    AS numbers (n)
        ))
        """,
        {"texts": texts, "count": record_count},
    )
