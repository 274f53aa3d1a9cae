"""Setup and assertions for the deployment trials.

`run_as_role(role, *arguments)` runs the deployed `nightchart` command and returns its output.
"""

from dataclasses import asdict
from datetime import UTC, datetime
from urllib.parse import urlsplit

import requests

from cli.demo.seed import seed_answers
from nightchart.reports.training import train
from nightchart.synthetic.reports import DEMO_ITEMS, generate_reports
from tests.support.operations import DEPLOY_DIRECTORY, http_get, parse_samples
from tests.support.seeded_deployment import LABELS, execute_sql, wait_until

SERVER_ADDRESS = "192.0.2.1"  # Not loopback, so that TLS is verified as it is for another host.
REDIS_PASSWORD = "letmein"
BROKER_URL = f"redis://nightchart:{REDIS_PASSWORD}@{SERVER_ADDRESS}:6379/0"
REPORTS = generate_reports(40, seed=7, labels=LABELS)


def build_database_url(deployment, role):
    database_path = urlsplit(deployment.url).path
    return f"postgresql://nightchart_{role}@{SERVER_ADDRESS}{database_path}?sslrootcert=/etc/nightchart/ca.crt"


def prepare_deployment(deployment, run_as_role, classifier):
    """Migrate the database, populate the EMR, and promote a model trained outside the image."""
    run_as_role("owner", "migrate")
    owner_url = deployment.url.replace("//nightchart@", "//nightchart_owner@")
    execute_sql(owner_url, (DEPLOY_DIRECTORY / "grants.sql").read_text())

    now = datetime.now(UTC)
    rows = [(report.report_id, report.patient_id, report.text, now) for report in REPORTS]
    deployment.insert_rows("reports", "report_id patient_id text authored_at", rows)
    deployment.insert_rows("questionnaire_items", "instrument item_id text", DEMO_ITEMS)
    seed_answers(deployment.settings, [(report, now) for report in REPORTS])
    deployment.execute_sql((DEPLOY_DIRECTORY / "emr.sql").read_text())

    training_reports = generate_reports(200, seed=1, labels=LABELS)
    rows = [
        {name: str(value) for name, value in asdict(report).items()} for report in training_reports
    ]
    train(rows, classifier, trials=1).file.save(
        model_path := deployment.directory / "etc/reports.model"
    )
    model_path.chmod(0o644)
    run_as_role("runtime", "models", "promote", "/etc/nightchart/reports.model")
    run_as_role("runtime", "users", "add", "kim", "--all")


def check_night_results(deployment, run_as_role):
    """Wait for the scheduler's catch-up run, and assert that every pool was scored."""
    [finished_run] = wait_until(
        lambda: deployment.execute_sql(
            "SELECT state FROM nightchart.runs WHERE state <> 'running'"
        ),
        300,
    )
    metrics = parse_samples(http_get(9464))
    finished_counts = [
        metrics[f"run_records finished {pool}"] for pool in ("reports", "items", "answers")
    ]
    predictions = deployment.get_predictions()

    assert finished_run.state == "done"
    assert finished_counts == [len(REPORTS), len(DEMO_ITEMS), 2 * len(REPORTS)]
    assert sum(
        predictions[report.report_id].label == report.label for report in REPORTS
    ) > 0.7 * len(REPORTS)
    for view in ("current_item_mappings", "current_answer_scores"):
        states = [
            row.state for row in deployment.execute_sql(f"SELECT state FROM nightchart.{view}")
        ]
        assert states.count("scored") > len(states) / 2
    run_as_role("runtime", "check")


def check_worklist(run_as_role, headers=None):
    report = REPORTS[0]
    login_path = urlsplit(run_as_role("runtime", "users", "link", "kim").strip()).path
    cookies = {}

    def fetch_page(path):
        with requests.Session() as session:
            session.trust_env = False
            url = f"http://127.0.0.1:8460{path}"
            response = session.get(url, headers=headers, cookies=cookies, allow_redirects=False)
        # A cookie jar would withhold Secure cookies from plain HTTP requests.
        cookies.update(response.cookies.get_dict())
        return response.text

    assert report.patient_id not in fetch_page(f"/reports/{report.report_id}")
    fetch_page(login_path)
    assert f'href="/reports/{report.report_id}' in fetch_page("/")
    page = fetch_page(f"/reports/{report.report_id}")
    assert report.patient_id in page
    assert "<mark" in page
    assert "approved by the demo" in page


def check_log(log):
    assert "Batch committed" in log
    assert not [report for report in REPORTS if report.patient_id in log or report.text[:40] in log]
    assert "Traceback" not in log
