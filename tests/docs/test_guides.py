"""Follow the guides, from an empty database to a night, a signed-in physician and a model."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from config.mapping import ReportsMapping
from db.local.installer import install_packages
from db.local.server import PACKAGES
from nightchart.synthetic.patients import ADHD, BOTH, DISABILITY, OTHER
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import execute_sql, wait_until
from tests.support.manual import get_code_blocks
from tests.support.omop import (
    NEWEST_CONDITION_ROW,
    NOTE_TITLE,
    create_omop_database,
    insert_cdm_rows,
)
from tests.support.operations import (
    REPOSITORY_ROOT,
    find_free_port,
    http_get,
    wait_until_listening,
)

ICD10_CODES_BY_LABEL = {
    ADHD: ["F90.0"],
    DISABILITY: ["F70"],
    BOTH: ["F90.0", "F70"],
    OTHER: ["Z03.2"],
}
REPORT_COUNT = 120
LABELLED_REPORT_COUNT = 100
PHYSICIAN_ID = 7  # The value of `--physician` in the installation guide.


class GuideShell:
    """Runs a guide's `sh` blocks in a copy of the checkout, with /etc and the hosts redirected.

    `systemctl enable --now` starts each unit's `ExecStart` with the unit's environment file.
    """

    def __init__(self, deployment, emr_url):
        self.deployment = deployment
        self.directory = deployment.directory
        self.urls_by_host = {"db-host": deployment.url, "emr-host": emr_url}
        self.ports_by_unit = {}
        self.broker_url = deployment.env.pop("NIGHTCHART_BROKER_URL")
        search_path = [Path(sys.executable).parent, install_packages(PACKAGES), os.environ["PATH"]]
        deployment.env = {"PATH": os.pathsep.join(map(str, search_path))}
        deployment.postpone_next_night()
        for name in ("deploy", "examples"):
            shutil.copytree(REPOSITORY_ROOT / name, self.directory / name)
        (self.directory / "etc/systemd/system").mkdir(parents=True)

    def run_section(self, page, section):
        """Run the `sh` blocks of `section`, and return the output of the last command."""
        for block in get_code_blocks(page, "sh", section):
            # Consecutive lines of plain shell run together, since they may share variables.
            for step in re.split(r"^((?:nightchart|systemctl) [^>\n]*)$", block, flags=re.M):
                if step.startswith("systemctl enable --now "):
                    output = [self._start_unit(unit) for unit in step.split()[3:]]
                elif re.fullmatch("nightchart [^>]*", step):
                    output = self.deployment.run_command(*shlex.split(step)[1:]).stdout
                elif step.strip():
                    output = self._run_script(step)
        return output

    def _localize_url(self, match):
        role = "nightchart" if match["role"] == "postgres" else match["role"]
        url = self.urls_by_host[match["host"]].replace("//nightchart@", f"//{role}@")
        return url if match["quote"] else shlex.quote(url)

    def _run_script(self, script):
        """Run `script`, and keep the NIGHTCHART_* variables that it exports."""
        url_pattern = (
            r"postgresql://(?P<role>\w+)(:PASSWORD)?@(?P<host>[\w-]+)/\w+(?=(?P<quote>'?))"
        )
        script = re.sub(url_pattern, self._localize_url, script)
        script = re.sub(r"redis://[^']*", self.broker_url, script)
        script = script.replace("/etc/", f"{self.directory}/etc/")
        completed = subprocess.run(
            ["sh", "-ec", f"{script}\nenv > exported.env"],
            cwd=self.directory,
            env=os.environ | self.deployment.env,
            capture_output=True,
            text=True,
        )
        assert completed.returncode == 0, (script, completed.stderr)
        self.deployment.env |= self._read_variables(self.directory / "exported.env")
        return completed.stdout

    def _read_variables(self, path):
        return dict(re.findall(r"^(NIGHTCHART_\w+)='?(.*?)'?$", path.read_text(), re.M))

    def _start_unit(self, unit):
        template, separator, instance = unit.partition("@")
        text = (self.directory / f"etc/systemd/system/{template}{separator}.service").read_text()
        command = re.search("ExecStart=(.*)", text)[1]
        arguments = command.replace("%i", instance).replace("${PROCESSES}", "1").split()[1:]
        if "serve" in command:
            self.ports_by_unit[unit] = find_free_port()
            arguments += ["--port", self.ports_by_unit[unit]]
        shell_variables = self.deployment.env
        self.deployment.env = {
            name: value for name, value in shell_variables.items() if not name.endswith("_URL")
        } | self._read_variables(self.directory / re.search("EnvironmentFile=/(.*)", text)[1])
        process = self.deployment.fork_process(*arguments)
        self.deployment.env = shell_variables
        if unit in self.ports_by_unit:
            wait_until_listening(process)


@pytest.fixture
def omop_url(empty_deployment):
    """An OMOP database with REPORT_COUNT reports, of which only the first is PHYSICIAN_ID's."""
    url = create_omop_database(empty_deployment)
    reports = list(enumerate(generate_reports(REPORT_COUNT, 3), start=1))
    notes = [
        (note_id, 5000 + note_id, "2025-01-05", NOTE_TITLE, report.text, PHYSICIAN_ID + note_id - 1)
        for note_id, report in reports
    ]
    other_note = (999, 5001, "2025-01-05", "Discharge summary", "Went home.", PHYSICIAN_ID)
    insert_cdm_rows(url, "note", [*notes, other_note])
    condition_rows = [
        (5000 + note_id, "2025-02-01", code, None)
        for note_id, report in reports[:LABELLED_REPORT_COUNT]
        for code in ICD10_CODES_BY_LABEL[report.label]
    ]
    insert_cdm_rows(url, "condition_occurrence", [*condition_rows, NEWEST_CONDITION_ROW])
    yield url
    # Roles outlive the test's databases.
    role_rows = execute_sql(url, "SELECT rolname FROM pg_roles WHERE rolname ~ '^nightchart_'")
    for database_url in (url, empty_deployment.url):
        for (role,) in role_rows:
            execute_sql(database_url, f"DROP OWNED BY {role} CASCADE")
    for (role,) in role_rows:
        execute_sql(url, f"DROP ROLE {role}")


def follow_installation_guide(shell):
    """Do steps 2 to 7 of docs/installation.md, and return the sign-in link."""
    shell.run_section("installation", "2. Describe your reports table")
    [settings] = get_code_blocks("installation", "toml", "2. Describe your reports table")
    (shell.directory / "etc/nightchart/nightchart.toml").write_text(settings)
    emr_script = shell.directory / "deploy/emr.sql"
    emr_script.write_text(
        emr_script.read_text()
        .replace("emr.reports", "cdm.note")
        .replace("SCHEMA emr", "SCHEMA cdm")
    )
    shell.run_section("installation", "3. Create the logins")
    shell.run_section("installation", "4. Create the schema")
    shell.run_section("installation", "5. Store the credentials and check them")
    shell.run_section("installation", "6. Start the services")
    wait_until(
        lambda: shell.deployment.execute_sql("SELECT FROM nightchart.runs WHERE state = 'done'")
    )
    return shell.run_section("installation", "7. Sign in a physician").strip()


def test_guides_lead_to_a_night_a_signed_in_physician_and_labels(empty_deployment, omop_url):
    deployment, shell = empty_deployment, GuideShell(empty_deployment, omop_url)

    sign_in_link = follow_installation_guide(shell)

    assert deployment.execute_sql("SELECT count(night) FROM nightchart.runs") == [(1,)]
    assert {key: row.state for key, row in deployment.get_predictions().items()} == {
        str(index + 1): "extracted" for index in range(REPORT_COUNT)
    }
    assert "\nnightchart_up 1" in http_get(shell.ports_by_unit["nightchart-exporter"])
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    worklist_url = f"http://127.0.0.1:{shell.ports_by_unit['nightchart-worklist']}"
    with browser.open(worklist_url + urlsplit(sign_in_link).path, timeout=60) as response:
        assert set(re.findall(r">\s*(5[01]\d\d)\s*<", response.read().decode())) == {"5001"}

    execute_sql(omop_url, "GRANT SELECT ON ALL TABLES IN SCHEMA cdm TO nightchart_emr")
    shell.run_section("training", "1. Collect labelled reports")
    # tests/cli/commands/test_reports.py runs step 2 as written, with all of its trials.
    deployment.run_command(
        "train", "reports.csv", "--out=reports.model", "--classifier=lr", "--trials=1"
    )
    shell.run_section("training", "4. Promote the model")
    shell.run_section("operation", "Results for other systems")

    assert {ADHD, DISABILITY} <= {row.label for row in deployment.get_predictions().values()}
    assert "<mark" in (shell.directory / "morning.html").read_text()
    for name in ("predictions.jsonl", "evidence.csv", "risks.ndjson"):
        assert len((shell.directory / name).read_text().splitlines()) >= REPORT_COUNT
    with (shell.directory / "note_nlp.csv").open(newline="") as file:
        assert len({row["note_id"] for row in csv.DictReader(file)}) > LABELLED_REPORT_COUNT


def test_omop_example_has_the_mapping_of_the_installation_guide():
    [guide_text] = get_code_blocks("installation", "toml", "2. Describe your reports table")
    guide_mapping, example_mapping = (
        ReportsMapping(**tomllib.loads(text)["reports"])
        for text in (guide_text, (REPOSITORY_ROOT / "examples/omop.toml").read_text())
    )
    assert guide_mapping == example_mapping
