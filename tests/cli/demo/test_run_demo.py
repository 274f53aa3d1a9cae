"""End-to-end tests of `nightchart demo`, including interruption and a rerun."""

import os
import re
import shlex
import signal
import subprocess
from contextlib import suppress
from urllib.parse import urljoin

import psutil
import pytest
import requests

from cli.demo.stack import STACK_DIRECTORY_NAME
from tests.support.operations import find_free_port
from tests.support.seeded_deployment import NIGHTCHART_COMMAND, wait_until
from tests.support.small_demo_launcher import SMALL_DEMO_COMMAND


def find_processes_by_cwd(directory):
    processes = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(str(directory)):
                processes.append(process)
    return processes


@pytest.mark.slow
def test_demo_cleans_up_after_sigint_and_leaves_only_its_outputs(item_model, tmp_path):
    # Simulates an --out directory that is also the user's NIGHTCHART_HOME.
    existing_database_file = tmp_path / "nightchart-demo/stack/postgres/PG_VERSION"
    existing_database_file.parent.mkdir(parents=True)
    existing_database_file.touch()
    # The demo must ignore the user's own settings.
    environment = os.environ | {"NIGHTCHART_DATABASE_URL": "not a URL"}
    options = {"cwd": tmp_path, "env": environment, "text": True, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        SMALL_DEMO_COMMAND, start_new_session=True, **options
    ) as interrupted_demo:
        assert any("to score" in line for line in interrupted_demo.stderr)
        wait_until(
            lambda: any(
                "worker" in process.cmdline() for process in find_processes_by_cwd(tmp_path)
            )
        )
        os.killpg(interrupted_demo.pid, signal.SIGINT)
        assert "Traceback" not in interrupted_demo.stderr.read()
    assert interrupted_demo.returncode == 130
    assert find_processes_by_cwd(tmp_path) == []
    assert not (tmp_path / "nightchart-demo" / STACK_DIRECTORY_NAME).exists()

    completed_demo = subprocess.run(
        [*NIGHTCHART_COMMAND, "demo"], stdout=subprocess.PIPE, **options
    )
    assert completed_demo.returncode == 0, completed_demo.stderr
    assert "non_adhd" in completed_demo.stdout
    assert re.search(r"intellectual disability, >?\d+%\n +IQ \d+", completed_demo.stdout)
    assert re.search(r"ADHD +teacher +[6-9](-\d)? positive", completed_demo.stdout)
    assert re.search(r"other +parent +[0-5](-\d)? negative", completed_demo.stdout)
    assert "220 answers scored" in completed_demo.stderr
    assert re.search(r"for: .*\[", completed_demo.stdout)
    assert re.search(r"needs review \(conflicting_\w+\)[^%\n]*\n", completed_demo.stdout)
    assert "nightchart-demo/review-en.html" in completed_demo.stderr.splitlines()[-2]
    assert completed_demo.stderr.endswith(" demo --serve --out nightchart-demo\n")
    assert find_processes_by_cwd(tmp_path) == []
    output_names = {path.name for path in (tmp_path / "nightchart-demo").iterdir()}
    assert existing_database_file.exists()
    assert output_names - {"stack", STACK_DIRECTORY_NAME} == {
        "demo.model",
        "demo.model.html",
        "review-en.html",
        "review-ko.html",
    }


@pytest.mark.slow
def test_demo_needs_no_assets_and_its_last_command_opens_the_worklist(tmp_path):
    environment = os.environ | {"NIGHTCHART_ASSETS": str(tmp_path / "assets")}
    options = {"cwd": tmp_path, "env": environment, "text": True}
    demo = subprocess.run(SMALL_DEMO_COMMAND, capture_output=True, check=True, **options)

    assert re.search(r"for: .*\[", demo.stdout)
    assert re.search(r"(?s)reports extracted.*flags are open.*3\. Training", demo.stderr)
    assert "adhd (" in demo.stdout
    assert "nightchart assets fetch" in demo.stderr
    assert not (tmp_path / "assets").exists()

    command = [*shlex.split(demo.stderr.rpartition(": ")[2]), "--port", str(find_free_port())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            link = server.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")  # No night was run again.
            with requests.Session() as session:
                session.trust_env = False
                assert session.get(urljoin(link, "/reports/R000001")).status_code in (401, 403)
                index_page = session.get(link).text
                report_page = session.get(urljoin(link, "/reports/R000001")).text
            second_demo = subprocess.run(SMALL_DEMO_COMMAND, capture_output=True, **options)
        finally:
            server.terminate()
    assert "Synthetic reports." in index_page
    assert "approved by the demo" in report_page
    assert 'href="/reports/' in index_page
    assert "Another demo is running" in second_demo.stderr
    assert (server.returncode, find_processes_by_cwd(tmp_path)) == (0, [])
