"""Worklist test harness: a deployment after one run, and a client that submits its forms."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from lxml import html

from db.schema import open_transaction
from db.worklist import users
from db.worklist.administration import create_sign_in_link
from nightchart.synthetic.reports import INVALID_TEXTS, generate_reports
from tests.support.seeded_deployment import LABELS, SeededDeployment, execute_sql
from web.worklist.app import create_app
from web.worklist.pages import get_report_path

OIDC_PROVIDER_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("oidc_provider.py"))]

REPORT_COLUMNS = "report_id patient_id text status authored_at department physician"
FIRST_DAY = datetime(2026, 3, 1, 12, tzinfo=UTC)


class WorklistHarness(SeededDeployment):
    """A deployment with an in-process worklist application and eleven reports.

    r0 to r5 are in department Child and r6 to r9 in Adult, one day apart. r1 and r7 have physician
    `d1`. r0, r1 and r6 belong to one patient. `odd` is in Child and needs review.
    """

    def seed_reports(self, model):
        self.initialize(model)
        self.texts = [report.text for report in generate_reports(12, 7, labels=LABELS)]
        rows = [
            (
                *(f"r{index}", f"PAT{0 if index in (1, 6) else index}", self.texts[index], "final"),
                *(
                    FIRST_DAY + timedelta(days=index),
                    "Adult" if index > 5 else "Child",
                    f"d{index % 6}",
                ),
            )
            for index in range(10)
        ]
        rows.append(("odd", "PAT20", INVALID_TEXTS[-1], "final", FIRST_DAY, "Child", None))
        self.insert_rows("reports", REPORT_COLUMNS, rows)
        self.run_night()
        self.restart_app()
        return self

    def restart_app(self):
        """Recreate the in-process application from the current settings."""
        self.app = create_app(self.settings)

    def add_user(self, name, departments=(), physician=None, sees_all=False):
        with open_transaction(self.settings) as cursor:
            users.upsert_user(cursor, name, list(departments), physician, sees_all)

    def create_link_path(self, name):
        return urlsplit(create_sign_in_link(self.settings, name, 80)).path

    def sign_in(self, name="kim", departments=("Child",), **scope):
        self.add_user(name, departments, **scope)
        client = WorklistClient(self.app)
        assert client.get(self.create_link_path(name)).status == 200
        return client

    def update_report(self, report_id, assignments):
        self.execute_sql(f"UPDATE emr.reports SET {assignments} WHERE report_id = '{report_id}'")

    def execute_admin_sql(self, *statements):
        """Execute `statements` on a connection to the maintenance database."""
        for statement in statements:
            execute_sql(self.stack.database_url, statement)

    def get_verdicts(self):
        rows = self.execute_sql("SELECT * FROM nightchart.current_verdicts")
        return {row.report_id: row for row in rows}


class WorklistClient:
    def __init__(self, app):
        self.http = app.test_client()

    def get(self, path="/", **options):
        return WorklistPage(self, self.http.get(path, follow_redirects=True, **options))

    def post(self, path, data, **options):
        return WorklistPage(self, self.http.post(path, data=data, follow_redirects=True, **options))

    def get_report(self, report_id):
        return self.get(get_report_path(report_id))

    def search_patient(self, patient_id):
        return self.get().submit_form("//form[@role='search']", patient=patient_id)


class WorklistPage:
    def __init__(self, client, response):
        self.client, self.response = client, response
        self.status, self.html = response.status_code, response.text
        self.tree = html.fromstring(self.html)
        self.text = " ".join(self.tree.text_content().split())

    def get_report_ids(self, section=None):
        xpath_prefix = f"//section[@id='{section}']" if section else ""
        urls = self.tree.xpath(f"{xpath_prefix}//article/a/@href")
        return [urlsplit(url).path.rpartition("/")[2] for url in urls]

    def submit_form(self, form, **fields):
        [form] = self.tree.xpath(form)
        return self.client.post(form.action.partition("#")[0], dict(form.form_values()) | fields)

    def submit_verdict(self, **fields):
        """Submit the verdict form with its current values, overridden by `fields`."""
        return self.submit_form("//section[@id='verdict']//form", **fields)

    @property
    def note(self):
        return self.tree.xpath("//textarea")[0].value
