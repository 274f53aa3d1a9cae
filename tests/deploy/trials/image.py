"""Run the Compose services from the image, with Compose's restrictions: `make trial-image`."""

import csv
import json
import os
import subprocess
from contextlib import contextmanager
from tempfile import mkdtemp

import psutil
import pytest

from tests.support import deployment_trial
from tests.support.operations import get_command_output, run_compose_config

CONTAINER_UID = 10001
ROLES = ("owner", "runtime", "monitor", "worklist", "emr")
HOST = "nightchart.hospital.example"


@contextmanager
def mount_read_only(root_directory):
    get_command_output("mount", "--bind", "--read-only", root_directory, root_directory)
    try:
        # buildah adds and removes a file here.
        get_command_output(
            "mount", "--types=tmpfs", "--options=mode=755", "tmpfs", root_directory / "run"
        )
        yield
    finally:
        get_command_output("umount", "--lazy", root_directory)


@pytest.fixture
def confined_command_factory(container, trial_deployment):
    """A function that builds the confined `nightchart` command for a set of variables."""
    options = ["--cap-drop=ALL", f"-v={trial_deployment.directory}/etc:/etc/nightchart:ro"]

    def build_command(environment):
        environment_options = [f"--env={name}={value}" for name, value in environment.items()]
        scratch_directory = mkdtemp(dir=trial_deployment.directory)
        os.chown(scratch_directory, CONTAINER_UID, CONTAINER_UID)
        return [
            *container.build_command_prefix(
                *options, f"-v={scratch_directory}:/tmp", *environment_options
            ),
            "nightchart",
        ]

    # buildah cannot make its mount points in a tree that is read-only.
    (container.root_directory / "etc/nightchart").mkdir(exist_ok=True)
    for file in ("etc/hosts", "etc/hostname", "etc/resolv.conf"):
        (container.root_directory / file).touch()
    with mount_read_only(container.root_directory):
        yield build_command


def find_nightchart_process(process):
    return next(
        child
        for child in psutil.Process(process.pid).children(True)
        if child.name() == "nightchart"
    )


def test_image_runs_a_night_and_serves_the_worklist(trial_deployment, confined_command_factory):
    with (trial_deployment.directory / "etc/nightchart.toml").open("a") as settings_file:
        settings_file.write(f'[worklist]\nurl = "https://{HOST}"\n')
    secrets = {
        f"{role.upper()}_URL": deployment_trial.build_database_url(trial_deployment, role)
        for role in ROLES
    }
    config = run_compose_config(secrets | {"REDIS_PASSWORD": "any"}).stdout
    config = config.replace("redis://:any@redis:6379/0", deployment_trial.BROKER_URL)
    services = json.loads(config)["services"]
    del services["redis"]
    environments = {"owner": services.pop("migrate"), "runtime": services["scheduler"]}

    def run_as_role(role, *arguments):
        return get_command_output(
            *confined_command_factory(environments[role]["environment"]), *arguments
        )

    # LightGBM is the classifier that needs a system library.
    deployment_trial.prepare_deployment(trial_deployment, run_as_role, "lgbm")
    processes = [
        trial_deployment.start_process(
            *service["command"], command=confined_command_factory(service["environment"])
        )
        for service in services.values()
    ]
    try:
        deployment_trial.check_night_results(trial_deployment, run_as_role)
        deployment_trial.check_worklist(run_as_role, {"Host": HOST, "X-Forwarded-Proto": "https"})
        assert {find_nightchart_process(process).uids().effective for process in processes} == {
            CONTAINER_UID
        }
    finally:
        for process in processes:
            if process.poll() is None:
                find_nightchart_process(process).terminate()
    assert [process.wait(timeout=100) for process in processes] == [0] * len(processes)
    deployment_trial.check_log("".join(process.log.read_text() for process in processes))


def test_image_trains_a_model(confined_command_factory, trial_deployment):
    with (trial_deployment.directory / "etc/past.csv").open("w") as file:
        csv.writer(file).writerows(
            [
                ("text", "label"),
                *((report.text, report.label) for report in deployment_trial.REPORTS),
            ]
        )
    command = [
        *confined_command_factory({}),
        "train",
        "/etc/nightchart/past.csv",
        "--out",
        "/tmp/reports.model",
        "--trials",
        "1",
    ]
    completed = subprocess.run(command, capture_output=True, text=True)

    assert completed.returncode == 0, completed.stderr
    assert "/tmp/reports.model" in completed.stderr
