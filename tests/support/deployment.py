"""A deployment for tests and benchmarks: a private database and the `nightchart` command."""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

import psutil
import psycopg2
import redis
from psycopg2.extras import NamedTupleCursor

from config.settings import Settings, load_settings
from db import registry
from db.local.stack import LocalStack
from db.schema import migrate, open_transaction
from db.source.reader import Source, open_source
from db.synthetic_emr import create_emr, insert_emr_rows
from nightchart.modelfile import ModelFile
from tasks.pools import RECORD_TYPES

NIGHTCHART_COMMAND = [sys.executable, "-P", "-m", "cli"]
COMMAND_TIMEOUT_SECONDS = 1200
MAX_POLL_INTERVAL_SECONDS = 0.25


def execute_sql(url: str, statement: str, values: Any = None) -> list[Any]:
    with closing(psycopg2.connect(url, cursor_factory=NamedTupleCursor)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement, values)
        return [] if cursor.description is None else cursor.fetchall()


def wait_until[Result](condition: Callable[[], Result], timeout_seconds: float = 60) -> Result:
    """Poll `condition` with backoff, because each query starts a Postgres backend."""
    started_at = time.monotonic()
    while not (result := condition()):
        elapsed_seconds = time.monotonic() - started_at
        assert elapsed_seconds < timeout_seconds, f"condition was not met in {timeout_seconds} s"
        time.sleep(min(0.02 + elapsed_seconds / 4, MAX_POLL_INTERVAL_SECONDS))
    return result


def get_peak_rss_megabytes(parent: psutil.Process) -> int:
    """Return the largest peak resident set size of `parent` or any of its descendants."""
    peak_sizes = [0]
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(OSError, IndexError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak_sizes.append(int(status.split("VmHWM:")[1].split()[0]) // 1024)
    return max(peak_sizes)


class BackgroundProcess(subprocess.Popen[bytes]):
    log: Path  # The file that receives the process's stdout and stderr.


class Deployment:
    def __init__(self, stack: LocalStack, directory: Path) -> None:
        self.stack = stack
        self.directory = directory
        self.processes: list[BackgroundProcess] = []
        self._database_names: list[str] = []
        self.url = self.create_database()
        self.env = {"NIGHTCHART_DATABASE_URL": self.url, "NIGHTCHART_BROKER_URL": stack.broker_url}
        self.env["NIGHTCHART_CONFIG"] = str(directory / "nightchart.toml")
        self.write_config("")
        self.redis = redis.Redis(unix_socket_path=str(stack.redis.socket_path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.redis.flushall()
        self.redis.close()
        for name in self._database_names:
            execute_sql(self.stack.database_url, f"DROP DATABASE {name} WITH (FORCE)")

    def create_database(self, options: str = "") -> str:
        self._database_names.append(name := f"test_{uuid.uuid4().hex}")
        execute_sql(self.stack.database_url, f"CREATE DATABASE {name} {options}")
        return self.stack.database_url.replace("/nightchart?", f"/{name}?")

    def initialize(self, model: ModelFile | None = None) -> Self:
        """Migrate, create an empty EMR in the default layout, and activate the model."""
        self._prepare_database()
        if model:
            self.promote_model(model)
        return self

    def create_schemas(self) -> None:
        migrate(self.settings)
        with open_transaction(self.settings) as cursor:
            create_emr(cursor)

    def _prepare_database(self) -> None:
        self.create_schemas()

    def write_config(self, toml: str) -> None:
        (self.directory / "nightchart.toml").write_text(toml)

    @property
    def settings(self) -> Settings:
        with patch.dict(os.environ, self.env):
            return load_settings()

    def open_source(self, pool: str = "reports") -> AbstractContextManager[Source]:
        return open_source(self.settings, RECORD_TYPES[pool])

    def execute_sql(self, statement: str, values: Any = None) -> list[Any]:
        return execute_sql(self.url, statement, values)

    def promote_model(self, model: ModelFile) -> None:
        with open_transaction(self.settings) as cursor:
            registry.promote_model(cursor, registry.store_model(cursor, model))

    def insert_rows(self, table: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
        with open_transaction(self.settings) as cursor:
            insert_emr_rows(cursor, table, columns, rows)

    def run_command(
        self, *arguments: object, expected_exit_code: int = 0
    ) -> subprocess.CompletedProcess[str]:
        completed = self._run_to_completion(arguments)
        assert completed.returncode == expected_exit_code, completed.stderr
        return completed

    def _run_to_completion(self, arguments: Sequence[object]) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*NIGHTCHART_COMMAND, *map(str, arguments)],
            env=os.environ | self.env,
            cwd=self.directory,
            capture_output=True,
            text=True,
            timeout=COMMAND_TIMEOUT_SECONDS,
        )

    def start_process(
        self, *arguments: object, command: Sequence[str] = NIGHTCHART_COMMAND
    ) -> BackgroundProcess:
        """Start `command` with `arguments` in the background, in a new process group."""
        log = self.directory / f"{arguments[0]}-{len(self.processes)}.log"
        with log.open("wb") as output:
            process = BackgroundProcess(
                [*command, *map(str, arguments)],
                env=os.environ | self.env,
                cwd=self.directory,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process
