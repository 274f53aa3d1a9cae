"""A test deployment that can be seeded with synthetic reports and run a night."""

import os
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import cli.main
from nightchart.modelfile import ModelFile
from nightchart.synthetic.patients import ADHD, DISABILITY
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import (
    COMMAND_TIMEOUT_SECONDS,
    NIGHTCHART_COMMAND,
    Deployment,
    execute_sql,
    wait_until,
)
from tests.support.forked_command import ForkedCommand, can_fork, run_forked_command

__all__ = ["NIGHTCHART_COMMAND", "SeededDeployment", "execute_sql", "train_model", "wait_until"]
LABELS = (ADHD, DISABILITY)
TEMPLATE_DATABASE_NAME = "test_template"

# Objects that initdb did not create have an oid of at least 16384.
_IS_PRISTINE_QUERY = """
    SELECT NOT EXISTS (
        SELECT FROM pg_namespace WHERE oid >= 16384
        UNION ALL SELECT FROM pg_class WHERE oid >= 16384
        UNION ALL SELECT FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase
        WHERE datname = current_database()
    )
"""


def train_model(seed: int) -> ModelFile:
    from nightchart.reports.training import train

    reports = generate_reports(200, seed, labels=LABELS)
    rows = [{name: str(value) for name, value in asdict(report).items()} for report in reports]
    return train(rows, "nb", trials=1).file


class SeededDeployment(Deployment):
    """A deployment that forks commands and workers, and copies its schemas from a template."""

    def add_reports(self, count, seed=7):
        """Insert `count` reports r0, r1, ... of patients p0, p1, ..., and return their texts."""
        texts = [report.text for report in generate_reports(count, seed, labels=LABELS)]
        rows = [(f"r{index}", f"p{index}", text) for index, text in enumerate(texts)]
        self.insert_rows("reports", "report_id patient_id text", rows)
        return texts

    def postpone_next_night(self):
        """Schedule nights 12 hours from now, so that none starts during the test."""
        self.env["NIGHTCHART_SCHEDULE__AT"] = f"{datetime.now(UTC) + timedelta(hours=12):%H:%M}"
        self.env["NIGHTCHART_SCHEDULE__TIMEZONE"] = "UTC"

    def get_predictions(self):
        rows = self.execute_sql("SELECT * FROM nightchart.current_predictions")
        rows_by_id = {row.report_id: row for row in rows}
        assert len(rows_by_id) == len(rows)
        return rows_by_id

    def start_worker(self, *options):
        """Start a worker and wait until it is ready, because a run waits only seconds for one."""
        return _wait_until_ready(self.start_process("worker", *options))

    def fork_worker(self, *options):
        """Like `start_worker`, but forked. Use it unless the test measures memory or imports."""
        return _wait_until_ready(self.fork_process("worker", *options))

    def run_night(self, *arguments, expected_exit_code=0):
        """Run `nightchart run`. The first call starts a worker, which later calls reuse."""
        if not self.processes:
            self.fork_worker()
        return self.run_command("run", *arguments, expected_exit_code=expected_exit_code)

    def fork_process(self, *arguments, main=cli.main.main, command=NIGHTCHART_COMMAND):
        """Like `start_process`, but forked from a server that has done the imports.

        The process calls `main`. If the environment prevents a fork, it executes `command`.
        """
        if not can_fork(environment := os.environ | self.env):
            return self.start_process(*arguments, command=command)
        log = self.directory / f"{arguments[0]}-{len(self.processes)}.log"
        process = ForkedCommand(arguments, environment, self.directory, log, log, main)
        self.processes.append(process)
        return process

    def _prepare_database(self):
        """Replace a pristine database with a copy of the first one that this server migrated."""
        is_own_database = self.env["NIGHTCHART_DATABASE_URL"] == self.url
        if not (is_own_database and self.execute_sql(_IS_PRISTINE_QUERY)[0][0]):
            self.create_schemas()
            return
        server_url, name = self.stack.database_url, self._database_names[0]
        query = "SELECT FROM pg_database WHERE datname = %s"
        if execute_sql(server_url, query, [TEMPLATE_DATABASE_NAME]):
            execute_sql(server_url, f"DROP DATABASE {name} WITH (FORCE)")
        else:
            self.create_schemas()
            execute_sql(server_url, f"ALTER DATABASE {name} RENAME TO {TEMPLATE_DATABASE_NAME}")
        execute_sql(
            server_url,
            f"CREATE DATABASE {name} TEMPLATE {TEMPLATE_DATABASE_NAME} STRATEGY file_copy",
        )

    def _run_to_completion(self, arguments):
        if not can_fork(environment := os.environ | self.env):
            return super()._run_to_completion(arguments)
        return run_forked_command(arguments, environment, self.directory, COMMAND_TIMEOUT_SECONDS)


def _wait_until_ready(worker):
    wait_until(lambda: '"Ready"' in worker.log.read_text() or worker.poll() is not None)
    assert worker.poll() is None, worker.log.read_text()
    return worker
