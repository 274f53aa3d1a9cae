"""A test deployment whose runs can be slowed, suspended and compared with a fault-free baseline."""

import base64
import os
import re
import signal
import socket
import threading
from contextlib import closing, contextmanager, suppress

import psutil
import psycopg2

from db.connection import connect
from db.synthetic_emr import create_emr, insert_emr_rows
from nightchart.synthetic.reports import generate_reports
from tests.support import fault_launcher
from tests.support.seeded_deployment import SeededDeployment, execute_sql, wait_until
from tests.support.stall_diagnostics import describe_stall

LEAK_MARKER = "zebrafinch"
BATCH_SIZE = 10
POISON_REPORT_IDS = {
    name: f"r{15 + 2 * BATCH_SIZE * index:05}"
    for index, name in enumerate(fault_launcher.POISON_ACTIONS)
}

# At one report, the checksum query blocks on advisory lock 1, and the key scan on lock 2.
_BLOCKING_SOURCE_SQL = """
    ALTER TABLE emr.reports RENAME TO stored;
    CREATE VIEW emr.reports AS SELECT * FROM emr.stored
    WHERE CASE WHEN report_id = 'r00150' AND current_query() ~ '^COPY|GROUP BY 1'
               THEN pg_advisory_xact_lock_shared(1 + (current_query() ~ '^COPY')::int) IS NOT NULL
               ELSE true END
"""

_CURRENT_RESULTS_QUERY = """
    SELECT report_id, to_jsonb(result) - 'scored_at' - 'source_digest' AS result, quotes
    FROM nightchart.current_predictions AS result LEFT JOIN (
        SELECT report_id, md5(string_agg(quote::text, '' ORDER BY rank)) AS quotes
        FROM nightchart.current_evidence AS quote GROUP BY report_id
    ) AS evidence USING (report_id)
"""


class FaultHarness(SeededDeployment):
    """A deployment with a separate source database, whose processes use the fault launcher."""

    def __init__(self, stack, directory, models, report_count, lease_seconds=5):
        super().__init__(stack, directory)
        self.model, self.other_model = models
        self.nodes, self.runs, self.command_outputs = [], [], []
        self.flag_directory = directory / fault_launcher.FLAG_DIRECTORY
        self.flag_directory.mkdir()
        self.source_url = self.env["NIGHTCHART_SOURCE_URL"] = self.create_database()
        self.source_database_name = self._database_names[-1]
        if lease_seconds:
            self.env["NIGHTCHART_LEASE_SECONDS"] = str(lease_seconds)
            self.env["NIGHTCHART_BATCH_REPORTS"] = str(BATCH_SIZE)
        self.initialize(self.model)
        for name in self._database_names:  # The local stack logs less than a default Postgres does.
            for setting in (
                "log_min_messages = warning",
                "log_min_error_statement = error",
                "log_error_verbosity = 'default'",
            ):
                self.execute_sql(f"ALTER DATABASE {name} SET {setting}")
        self._populate_source(report_count)
        self.monitor = RedisMonitor(stack.redis.socket_path)

    def __exit__(self, *_):
        self.monitor.stop_event.set()
        super().__exit__()

    def _populate_source(self, report_count):
        poison_names = {report_id: name for name, report_id in POISON_REPORT_IDS.items()}
        rows = []
        for index, report in enumerate(generate_reports(report_count, 7)):
            report_id = f"r{index:05}"
            text = (
                poison_names.get(report_id, "") + " " + report.text.replace(".", f" {LEAK_MARKER}.")
            )
            rows.append((report_id, f"{LEAK_MARKER}-{index}", text))
        with connect(self.source_url, "the source") as source, source.transaction() as cursor:
            create_emr(cursor)
            insert_emr_rows(cursor, "reports", "report_id patient_id text", rows)
            cursor.execute(_BLOCKING_SOURCE_SQL)

    def record_baseline(self, node_count=2):
        """Start `node_count` nodes and store the results of a fault-free run as the baseline."""
        for _ in range(node_count):
            self.add_node()
        self.wait_for_nodes()
        self.start_run()
        self.wait_for_runs()
        self.baseline_results = self.get_results()
        quoted_count = sum(bool(quotes) for _, quotes in self.baseline_results.values())
        assert quoted_count > len(self.baseline_results) / 2
        assert self.count_rows(f"current_evidence WHERE sentence LIKE '%{LEAK_MARKER}%'")
        return self

    def wait_until(self, condition, timeout_seconds=60):
        """Wait for `condition`. On timeout, attach diagnostics before the fault's cleanup runs."""
        try:
            return wait_until(condition, timeout_seconds)
        except AssertionError as error:
            error.add_note(describe_stall(self))
            raise

    # Processes

    def launch_command(self, *arguments, prefix=()):
        command = [*prefix, *fault_launcher.LAUNCHER_COMMAND]
        if prefix:
            return self.start_process(*arguments, command=command)
        return self.fork_process(*arguments, main=fault_launcher.main, command=command)

    def add_node(self, *options, prefix=()):
        self.nodes.append(
            self.launch_command("worker", "--pool", "reports", *options, prefix=prefix)
        )
        return self.nodes[-1]

    def wait_for_nodes(self):
        self.wait_until(lambda: all('"Ready"' in node.log.read_text() for node in self.nodes))

    def start_run(self, *options):
        # Only a run with workers of its own needs the launcher's model and breakpoints.
        start_command = self.launch_command if "--workers" in options else self.fork_process
        self.runs.append(start_command("run", *options))
        return self.runs[-1]

    def wait_for_runs(self, expected_exit_code=0):
        """Wait for every run to exit with `expected_exit_code`, and return the last one's log."""
        while self.runs:
            run = self.runs.pop(0)
            assert run.wait(timeout=240) == expected_exit_code, run.log.read_text()
        return run.log.read_text()

    def run_command(self, *arguments, expected_exit_code=0):
        result = super().run_command(*arguments, expected_exit_code=expected_exit_code)
        self.command_outputs += [result.stdout, result.stderr]
        return result

    @contextmanager
    def enable_flags(self, *names):
        for name in names:
            (self.flag_directory / name).touch()
        try:
            yield
        finally:
            for name in names:
                (self.flag_directory / name).unlink(missing_ok=True)

    def wait_for_breakpoint(self, breakpoint_name):
        """Return the next process to reach `breakpoint_name`, once it is suspended there."""
        (self.flag_directory / breakpoint_name).touch()
        [marker_path] = self.wait_until(lambda: list(self.flag_directory.glob("suspended.*")))
        marker_path.unlink()
        process = psutil.Process(int(marker_path.suffix[1:]))
        self.wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
        return process

    @contextmanager
    def pause_at_breakpoint(self, breakpoint_name="scoring"):
        """Yield a process suspended at `breakpoint_name`, while more batches are queued."""
        process = self.wait_for_breakpoint(breakpoint_name)
        try:
            assert self.count_backlog() > 2 * BATCH_SIZE
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.resume()

    def get_node(self, process):
        return next(node for node in self.nodes if node.pid == process.ppid())

    @contextmanager
    def hold_source_lock(self, statement):
        with closing(psycopg2.connect(self.source_url)) as connection:
            connection.cursor().execute(statement)
            yield

    def execute_source_sql(self, statement):
        return execute_sql(self.source_url, statement)

    # Nights

    def count_rows(self, from_clause):
        return self.execute_sql(f"SELECT count(*) FROM nightchart.{from_clause}")[0][0]

    def count_backlog(self):
        return self.count_rows("ledger WHERE priority IS NOT NULL")

    def wait_for_progress(self):
        initial_backlog = self.count_backlog()
        self.wait_until(lambda: self.count_backlog() < max(initial_backlog, 1))

    def delete_results(self):
        self.wait_until(lambda: not self.count_rows("batches WHERE ended_at IS NULL"))
        self.execute_sql("""
            DELETE FROM nightchart.ledger; DELETE FROM nightchart.predictions;
            DELETE FROM nightchart.batches
        """)

    @contextmanager
    def run_slow_night(self, *options):
        """Score all reports, slowly until the block exits, then assert the baseline results."""
        self.delete_results()
        with self.enable_flags("slow"):
            self.start_run(*options)
            self.wait_until(self.count_backlog)
            yield
        self.wait_for_runs()
        self.assert_matches_baseline()
        assert self.count_rows("predictions") == len(self.baseline_results), (
            "a result was stored twice"
        )

    def get_results(self):
        rows = self.execute_sql(_CURRENT_RESULTS_QUERY)
        results_by_id = {report_id: (result, quotes) for report_id, result, quotes in rows}
        assert len(results_by_id) == len(rows)
        return results_by_id

    def diff_against_baseline(self):
        """Return the state of each report whose result or evidence differs from the baseline."""
        results = self.get_results()
        assert results.keys() == self.baseline_results.keys()
        return {
            report_id: row[0]["state"]
            for report_id, row in results.items()
            if row != self.baseline_results[report_id]
        }

    def assert_matches_baseline(self):
        assert self.diff_against_baseline() == {}
        assert not self.count_rows("ledger WHERE priority IS NOT NULL OR failures > 0")
        assert all(node.poll() is None for node in self.nodes)
        self.assert_no_leak()

    def assert_no_leak(self):
        log_paths = [
            self.stack.postgres.log_path,
            self.stack.redis.log_path,
            *self.directory.glob("*.log"),
        ]
        outputs = {log_path.name: log_path.read_text(errors="replace") for log_path in log_paths}
        outputs["commands"] = "".join(self.command_outputs)
        outputs["Redis"] = self.monitor.get_traffic()
        outputs["problems"] = str(
            self.execute_sql("""
                SELECT problem FROM nightchart.run_pools
                UNION SELECT problem FROM nightchart.workers
            """)
        )
        assert "nightchart.score" in outputs["Redis"]
        assert [name for name, text in outputs.items() if "psycopg2.errors" in text] == []
        assert [name for name, text in outputs.items() if LEAK_MARKER in text.lower()] == []

    def assert_every_node_works(self):
        self.wait_for_nodes()
        log_offsets = {node.log: len(node.log.read_text()) for node in self.nodes}
        with self.run_slow_night():
            self.wait_until(
                lambda: all(
                    "committed" in log_path.read_text()[offset:]
                    for log_path, offset in log_offsets.items()
                )
            )

    def assert_status_and_metrics_leak_nothing(self):
        for arguments in (["status"], ["status", "--json"], ["metrics"]):
            assert "reports" in self.run_command(*arguments).stdout
        self.assert_no_leak()

    def reset_state(self):
        """Restart the nodes and clear the flags, so that a failed test does not affect the next."""
        for run in self.runs:
            run.kill()
        for node in self.nodes:
            with suppress(ProcessLookupError):
                os.killpg(node.pid, signal.SIGKILL)
        for flag_path in self.flag_directory.iterdir():
            flag_path.unlink()
        self.nodes, self.runs = [], []
        self.stack.start_servers()
        self.promote_model(self.model)
        self.execute_sql("UPDATE nightchart.batches SET ended_at = now()")
        self.add_node()
        self.add_node()
        self.wait_for_nodes()


class RedisMonitor:
    """A recorder of every command that Redis receives, which reconnects after a restart."""

    def __init__(self, socket_path):
        self.stop_event = threading.Event()
        self._buffer = bytearray()
        threading.Thread(target=self._record_traffic, args=[str(socket_path)], daemon=True).start()

    def get_traffic(self):
        commands = self._buffer.decode(errors="replace")
        bodies = set(re.findall(r'body\\": \\"([\w+/=]+)\\', commands))
        assert bodies
        return commands + "".join(base64.b64decode(body).decode() for body in bodies)

    def _record_traffic(self, socket_path):
        while not self.stop_event.wait(0.01):
            with suppress(OSError), socket.socket(socket.AF_UNIX) as client:
                client.connect(socket_path)
                client.sendall(b"MONITOR\r\n")
                while chunk := client.recv(2**16):
                    self._buffer += chunk
