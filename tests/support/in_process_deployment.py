"""A deployment that runs nights and purges in the test's process, which starts no worker."""

import subprocess

from db.local.installer import install_packages
from db.local.server import PACKAGES
from db.results.purge import purge_patient
from db.schema import open_database, open_transaction
from scheduler.tick import run_tick
from tasks.close_run import MAX_DISCOVERIES_PER_RUN
from tasks.pools import RECORD_TYPES
from tests.support.in_process_night import discover, score_queue
from tests.support.worklist_client import WorklistHarness


class InProcessDeployment(WorklistHarness):
    def run_night(self, after_discovery=lambda: None, **request_options):
        """Discover, score and close one run, and return the summary of the reports pool."""
        if request_options.get("confirm_withdrawals"):  # It covers only what was shown.
            discover(self, **request_options, dry_run=True)
        [summary, *_] = discover(self, **request_options)
        after_discovery()
        for _ in range(MAX_DISCOVERIES_PER_RUN):
            score_queue(self)
            with open_database(self.settings) as database:
                if run_tick(self.settings, database, pools=()).state != "running":
                    return summary
        raise AssertionError("the run did not finish")

    def purge_patient(self, patient_id):
        settings = self.settings
        with open_transaction(settings) as cursor:
            return purge_patient(settings, cursor, RECORD_TYPES.values(), patient_id)

    def give_verdict(self, client, report_id, note):
        assert client.get_report(report_id).submit_verdict(other="tics", note=note).status == 200

    def find_rows_containing(self, values):
        """Return (table, value, row) for each of `values` in any row of schema nightchart."""
        tables = self.execute_sql("""
            SELECT tablename FROM pg_tables
            WHERE schemaname = 'nightchart' AND tablename <> 'models'
        """)
        rows_sql = " UNION ALL ".join(
            f"SELECT '{table}', row::text FROM nightchart.{table} AS row" for (table,) in tables
        )
        query = f"""
            SELECT name, value, content FROM ({rows_sql} OFFSET 0) AS rows (name, content)
            JOIN unnest(%s::text[]) AS value ON strpos(content, value) > 0
        """
        return self.execute_sql(query, [values])

    def dump_schema(self):
        return self._run_client("pg_dump", "--schema=nightchart", "--no-owner")

    def restore_schema(self, dump):
        self.execute_sql("DROP SCHEMA nightchart CASCADE")
        self._run_client("psql", "--single-transaction", "--set=ON_ERROR_STOP=1", input=dump)

    def _run_client(self, program, *arguments, **options):
        command = [install_packages(PACKAGES) / program, *arguments, f"--dbname={self.url}"]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout
