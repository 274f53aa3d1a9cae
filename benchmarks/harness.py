"""Shared helpers of the speed benchmarks: servers with CPU affinity, timing and peak memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from config.settings import clear_settings_environment
from db.local.stack import LocalStack
from nightchart.modelfile import ModelFile
from tests.support.deployment import (
    NIGHTCHART_COMMAND,
    Deployment,
    get_peak_rss_megabytes,
    wait_until,
)


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes} MB"


@contextmanager
def start_servers(core_count: int | None = None) -> Iterator[LocalStack]:
    """Start Postgres and Redis, limiting this process and its children to `core_count` cores."""
    clear_settings_environment()
    original_affinity = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(original_affinity)[:core_count])
    with tempfile.TemporaryDirectory(prefix="nightchart-") as directory:
        stack = LocalStack(Path(directory))
        try:
            stack.start_servers()
            yield stack
        finally:
            stack.erase_data()
            os.sched_setaffinity(0, original_affinity)


@contextmanager
def create_deployment(
    stack: LocalStack, model: ModelFile, texts: Sequence[str]
) -> Iterator[Deployment]:
    with Deployment(stack, stack.home).initialize(model) as deployment:
        rows = [(str(index), f"p{index}", text) for index, text in enumerate(texts)]
        deployment.insert_rows("reports", "report_id patient_id text", rows)
        vacuum_and_checkpoint(deployment)
        yield deployment


def vacuum_and_checkpoint(deployment: Deployment) -> None:
    """Flush the deferred work of the bulk load, which in production completes before the night."""
    deployment.execute_sql("VACUUM ANALYZE emr.reports")
    deployment.execute_sql("CHECKPOINT")


def start_warm_worker(deployment: Deployment, process_count: int = 1) -> psutil.Process:
    """Start a worker and wait until it has loaded its model. It has scored no report yet."""
    worker = deployment.start_process("worker", "--pool", "reports", "--concurrency", process_count)
    wait_until(lambda: deployment.execute_sql("SELECT FROM nightchart.workers"))
    parent_process = psutil.Process(worker.pid)
    wait_until(lambda: not any(child.cpu_percent(0.3) for child in parent_process.children()))
    return parent_process


def measure_seconds(function: Callable[[], object]) -> float:
    started_at = time.perf_counter()
    function()
    return time.perf_counter() - started_at


def measure_command(
    deployment: Deployment, *arguments: object, command: Sequence[str] = NIGHTCHART_COMMAND
) -> ResourceUsage:
    """Run one command and return its wall time and the peak memory of its largest process."""
    started_at = time.perf_counter()
    process = deployment.start_process(*arguments, command=command)
    peak_mb = 0
    # Poll, because a child's `ru_maxrss` starts at the size of this process and is unusable.
    while process.poll() is None:
        with suppress(psutil.Error):
            peak_mb = max(peak_mb, get_peak_rss_megabytes(psutil.Process(process.pid)))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.01 + (time.perf_counter() - started_at) / 10)
    seconds = time.perf_counter() - started_at
    assert process.returncode == 0, process.log.read_text()[-2000:]
    return ResourceUsage(seconds, peak_mb)
