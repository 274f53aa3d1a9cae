"""Measure scaling with worker count, and the throughput limit of Postgres."""

from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.claim_and_commit import measure_claim_and_commit
from benchmarks.data import DatasetSplit, format_speedup, format_table
from benchmarks.harness import (
    create_deployment,
    measure_seconds,
    start_servers,
    start_warm_worker,
    vacuum_and_checkpoint,
)
from benchmarks.night import build_full_length_split
from db.local.stack import LocalStack
from tests.support.deployment import Deployment

REPEAT_COUNT = 3
BACKLOG_SIZE = 10_000


def measure(data_directory: Path) -> str:
    dataset_split = build_full_length_split(data_directory, "ko")
    assert dataset_split.model  # Train before any timing starts.
    with start_servers() as stack:
        tables = (
            measure_claim_and_commit(stack, data_directory),
            _measure_throughput(stack, dataset_split),
        )
    return "\n\n".join(tables)


def _measure_throughput(stack: LocalStack, dataset_split: DatasetSplit) -> str:
    """Time the configurations in alternation, so that machine load affects all equally."""
    one_process_seconds, two_process_seconds = [], []
    with create_deployment(stack, dataset_split.model, []) as deployment:
        _insert_reports(deployment, dataset_split.test_texts, BACKLOG_SIZE)
        for _ in range(REPEAT_COUNT):
            one_process_seconds.append(_time_rescore(deployment, 1))
            two_process_seconds.append(_time_rescore(deployment, 2))
    rows = [
        ("One worker process", one_process_seconds, ""),
        (
            "Two worker processes, against one",
            two_process_seconds,
            format_speedup(one_process_seconds, two_process_seconds, digits=2),
        ),
    ]
    return format_table(
        [f"A backlog of {BACKLOG_SIZE:,} reports", "Reports a second", "Ratio (lowest to highest)"],
        ([name, f"{BACKLOG_SIZE / median(seconds):,.0f}", ratio] for name, seconds, ratio in rows),
    )


def _insert_reports(deployment: Deployment, texts: list[str], report_count: int) -> None:
    """Insert `report_count` reports by cycling through `texts`, with a unique suffix on each."""
    deployment.execute_sql(
        """
        INSERT INTO emr.reports (report_id, patient_id, text)
        SELECT 'r' || n, 'p' || n, text || ' ' || n
        FROM unnest(%(texts)s) WITH ORDINALITY AS texts (text, text_index),
             generate_series(text_index, %(count)s, %(step)s) AS n
        """,
        {"texts": texts, "count": report_count, "step": len(texts)},
    )
    vacuum_and_checkpoint(deployment)


def _delete_results(deployment: Deployment) -> None:
    deployment.execute_sql("TRUNCATE nightchart.ledger, nightchart.predictions, nightchart.workers")
    deployment.execute_sql("CHECKPOINT")


def _time_rescore(deployment: Deployment, process_count: int) -> float:
    _delete_results(deployment)
    worker = start_warm_worker(deployment, process_count)
    seconds = measure_seconds(partial(deployment.run_command, "run"))
    worker.terminate()
    deployment.processes[-1].wait()
    return seconds
