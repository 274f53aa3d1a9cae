"""The systemd units, under a systemd that boots in a container: `make trial-systemd`.

The node is the image with systemd added, since it has /opt/nightchart as the manual installs it.
"""

import shutil
import signal
import subprocess

import psutil
import pytest

from tests.support import deployment_trial
from tests.support.operations import DEPLOY_DIRECTORY, get_command_output
from tests.support.seeded_deployment import wait_until

WORKER_UNITS = [f"nightchart-worker@{pool}" for pool in ("reports", "items", "answers")]
UNITS = [*WORKER_UNITS, "nightchart-scheduler", "nightchart-exporter", "nightchart-worklist"]


class SystemdNode:
    def __init__(self, init_pid):
        self.nsenter_command = [
            "nsenter",
            f"--target={init_pid}",
            "--all",
            "env",
            "-i",
            "PATH=/usr/bin",
        ]

    def run_command(self, *command):
        return get_command_output(*self.nsenter_command, *command)

    def has_booted(self):
        completed = subprocess.run(
            [*self.nsenter_command, "systemctl", "is-system-running"], capture_output=True
        )
        return completed.stdout.strip() in (b"running", b"degraded")

    def get_unit_properties(self, name):
        """Return the value of the systemd property `name` for each of UNITS."""
        return self.run_command(
            "systemctl", "show", "--value", f"--property={name}", *UNITS
        ).split()


@pytest.fixture
def root_directory(container):
    """The container's root with systemd, installed before the network namespace is isolated."""
    script = "apt-get update && apt-get install --yes --no-install-recommends systemd dbus"
    get_command_output(*container.build_command_prefix("--user=0"), "sh", "-c", script)
    shutil.copytree(
        DEPLOY_DIRECTORY / "systemd",
        container.root_directory / "etc/systemd/system",
        dirs_exist_ok=True,
    )
    return container.root_directory


@pytest.fixture
def node(root_directory, trial_deployment):
    options = ["--boot", "--register=no", "--keep-unit", "--link-journal=no", "--console=pipe"]
    options += ["--machine=nightchart", f"--bind={trial_deployment.directory}/etc:/etc/nightchart"]
    nspawn = trial_deployment.start_process(
        *options, f"--directory={root_directory}", command=["systemd-nspawn"]
    )

    def find_init_pid():
        assert nspawn.poll() is None, nspawn.log.read_text()
        children = psutil.Process(nspawn.pid).children()
        return next((child.pid for child in children if child.name() == "systemd"), None)

    try:
        node = SystemdNode(wait_until(find_init_pid))
        wait_until(node.has_booted)
        yield node
    finally:
        nspawn.send_signal(signal.SIGTERM)
        nspawn.wait(timeout=120)


def test_systemd_units_run_a_night_and_serve_the_worklist(node, trial_deployment):
    source_variables = {
        "NIGHTCHART_SOURCE_URL": deployment_trial.build_database_url(trial_deployment, "emr")
    }
    for role, extra_variables in {
        "owner": {},
        "runtime": source_variables
        | {"NIGHTCHART_BROKER_URL": deployment_trial.BROKER_URL, "PROCESSES": 2},
        "monitor": {},
        "worklist": source_variables,
    }.items():
        variables = {
            "NIGHTCHART_DATABASE_URL": deployment_trial.build_database_url(trial_deployment, role),
            **extra_variables,
        }
        (environment_file := trial_deployment.directory / f"etc/{role}.env").touch(0o600)
        environment_file.write_text(
            "".join(f"{name}={value}\n" for name, value in variables.items())
        )

    def run_as_role(role, *arguments):
        """Run `nightchart` in a unit named nightchart-command, so that the drop-in applies."""
        return node.run_command(
            *("systemd-run", "--unit=nightchart-command", "--pipe", "--wait", "--collect"),
            *("--uid=nightchart", f"--property=EnvironmentFile=/etc/nightchart/{role}.env"),
            *("/opt/nightchart/bin/nightchart", *arguments),
        )

    deployment_trial.prepare_deployment(trial_deployment, run_as_role, "lr")
    node.run_command("systemctl", "enable", "--now", *UNITS)
    deployment_trial.check_night_results(trial_deployment, run_as_role)
    deployment_trial.check_worklist(run_as_role)

    # In a container, systemd silently skips sandboxing options that it cannot apply.
    for pid in node.get_unit_properties("MainPID"):
        status = node.run_command("cat", f"/proc/{pid}/status").splitlines()
        assert {"CapBnd:\t" + "0" * 16, "NoNewPrivs:\t1", "Seccomp:\t2"} <= set(status)
        assert "Uid:" + "\t10001" * 4 in status
        assert node.run_command("findmnt", f"--task={pid}", "-no", "OPTIONS", "/").startswith("ro,")
    assert node.get_unit_properties("NRestarts") == ["0"] * len(UNITS)

    killed_pid = node.get_unit_properties("MainPID")[0]
    node.run_command("systemctl", "kill", "--signal=KILL", "--kill-whom=main", UNITS[0])
    wait_until(lambda: node.get_unit_properties("MainPID")[0] not in (killed_pid, "0"))
    trial_deployment.execute_sql("UPDATE emr.reports SET text = text || ' Seen again.'")
    run_as_role("runtime", "run")

    node.run_command("systemctl", "stop", *UNITS)
    assert node.get_unit_properties("Result") == ["success"] * len(UNITS)
    log = node.run_command("journalctl", "--output=cat", "--all", "--unit=nightchart-*")
    (trial_deployment.directory / "journal.log").write_text(log)
    deployment_trial.check_log(log)
