"""Test scaling from zero, with the test reading the metric and starting a worker as KEDA would."""

import re
import subprocess
from urllib.parse import urlsplit

import yaml

from config.settings import POOL_NAMES
from db.schema import open_database
from scheduler import monitor
from scheduler.run_monitor import RunMonitor
from tests.support.in_process_night import discover
from tests.support.operations import (
    DEPLOY_DIRECTORY,
    find_free_port,
    http_get,
    wait_until_listening,
)

KUBERNETES_DIRECTORY = DEPLOY_DIRECTORY / "kubernetes"


def read_trigger_values(port):
    """Return each pool's value, from the URL and the selector of its ScaledObject."""
    values = {}
    manifests = (KUBERNETES_DIRECTORY / "autoscaling/scaled-objects.yaml").read_text()
    for scaled_object in yaml.safe_load_all(manifests):
        metadata = scaled_object["spec"]["triggers"][0]["metadata"]
        url = urlsplit(metadata["url"])
        exposition = http_get(port, f"{url.path}?{url.query}")
        assert set(re.findall(r"^\w+", exposition, re.M)) == {"nightchart_claimable_records"}
        samples = dict(line.rsplit(" ", 1) for line in exposition.splitlines())
        values[scaled_object["metadata"]["name"]] = float(samples[metadata["valueLocation"]])
    return values


def test_run_waits_for_a_worker_that_the_metric_starts(deployment, monkeypatch):
    monkeypatch.setattr(monitor, "WORKER_START_TIMEOUT_SECONDS", 0)
    heartbeat_path, port = deployment.directory / "heartbeat", find_free_port()
    deployment.env.update(
        NIGHTCHART_AUTOSCALING="true", NIGHTCHART_HEARTBEAT_FILE=str(heartbeat_path)
    )
    worker_patch = yaml.safe_load((KUBERNETES_DIRECTORY / "patches/worker.yaml").read_text())
    [container] = worker_patch["spec"]["template"]["spec"]["containers"]
    probe_command = [
        argument.replace(container["env"][0]["value"], str(heartbeat_path))
        for argument in container["livenessProbe"]["exec"]["command"]
    ]
    wait_until_listening(deployment.fork_process("metrics", "--serve", "--port", port))
    deployment.add_reports(3)
    idle_values = dict.fromkeys(POOL_NAMES, 0)
    assert read_trigger_values(port) == idle_values
    assert subprocess.run(probe_command, capture_output=True).returncode == 1

    def scale_up():
        if len(deployment.processes) == 1:
            assert read_trigger_values(port) == idle_values | {"reports": 3}
            deployment.fork_process("worker", "--pool", "reports")
        return False  # The run has no workers of its own.

    discover(deployment)
    with open_database(deployment.settings) as database:
        run = RunMonitor(deployment.settings, database, lambda *_: None, scale_up)
        assert run.wait_until_finished().state == "done"
    assert read_trigger_values(port) == idle_values
    assert subprocess.run(probe_command).returncode == 0
