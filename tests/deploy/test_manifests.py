"""Test the files in deploy/ without a container engine, a cluster or a running systemd."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import kubernetes_validate
import pytest
import redis
import yaml

from config.settings import POOL_NAMES
from db.local.installer import install_packages
from db.local.server import PACKAGES
from tests.support.operations import (
    DEPLOY_DIRECTORY,
    REPOSITORY_ROOT,
    find_free_port,
    get_command_output,
    http_get,
    parse_samples,
    run_compose_config,
    wait_until_listening,
)
from tests.support.seeded_deployment import wait_until

PYPROJECT = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text())
SECRET_NAMES = re.findall(
    r"^(\w+)=$", (DEPLOY_DIRECTORY / ".env.example").read_text(), re.MULTILINE
)


def test_image_contains_only_wheel_files_and_runs_as_non_root():
    rules = re.findall(r"^[^#\n]+", (REPOSITORY_ROOT / ".dockerignore").read_text(), re.MULTILINE)
    packages = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    files = ["LICENSE", "README.md", "constraints.txt", "pyproject.toml"]

    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule[0] == "!"} == {*packages, *files}
    assert (
        "\nUSER 10001\n" in (DEPLOY_DIRECTORY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    )


@pytest.mark.extra
@pytest.mark.slow
def test_compose_refuses_to_start_without_any_one_secret():
    assert "REDIS_PASSWORD" in SECRET_NAMES
    for missing_secret in SECRET_NAMES:
        result = run_compose_config(
            {name: "set" for name in SECRET_NAMES if name != missing_secret}
        )

        assert result.returncode
        assert missing_secret in result.stderr


@pytest.mark.extra
def test_compose_services_run_a_night_as_plain_processes(empty_deployment, role_urls, report_model):
    deployment, redis_port, metrics_port = empty_deployment, find_free_port(), find_free_port()
    deployment.promote_model(report_model)
    deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url
    deployment.add_reports(5)
    secrets = {f"{role.upper()}_URL": url for role, url in role_urls.items()}
    secrets["REQUESTS_CA_BUNDLE"] = "/etc/ssl/nightchart/ca.crt"
    config = run_compose_config(secrets | {"REDIS_PASSWORD": "letmein"}).stdout
    for container_value, local_value in {
        "@redis:6379": f"@127.0.0.1:{redis_port}",
        '"0.0.0.0"': f'"127.0.0.1", "--port", "{metrics_port}"',
        "/etc/nightchart": str(DEPLOY_DIRECTORY),
    }.items():
        config = config.replace(container_value, local_value)
    services = json.loads(config)["services"]

    worklist = services.pop("worklist")  # It requires a proxy and is tested separately.
    assert worklist["environment"]["REQUESTS_CA_BUNDLE"] == secrets["REQUESTS_CA_BUNDLE"]
    program, *options = services.pop("redis")["command"]
    options += ["--bind", "127.0.0.1", "--port", redis_port]
    wait_until_listening(
        deployment.start_process(*options, command=[install_packages(PACKAGES) / program])
    )
    processes = {}
    for name, service in services.items():
        assert service["image"] == f"nightchart:{PYPROJECT['project']['version']}"
        deployment.env = service["environment"]
        deployment.postpone_next_night()
        processes[name] = deployment.start_process(*service["command"])
    wait_until_listening(processes["exporter"])

    def is_run_done_and_workers_ready():
        metrics = parse_samples(http_get(metrics_port))
        ready_counts = [metrics[f"worker_processes ready {pool}"] for pool in POOL_NAMES]
        return metrics["run_state done"] and all(ready_counts)

    wait_until(is_run_done_and_workers_ready)
    assert parse_samples(http_get(metrics_port))["run_records finished reports"] == 5
    assert processes.pop("migrate").wait(timeout=60) == 0
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", redis_port, retry=None).ping()
    for process in processes.values():
        process.terminate()
    assert [process.wait(timeout=60) for process in processes.values()] == [0] * len(processes)


@pytest.mark.extra
@pytest.mark.slow
def test_kubernetes_manifests_are_valid_and_match_compose():
    manifests = get_command_output(
        install_packages(["kustomize"]) / "kustomize", "build", DEPLOY_DIRECTORY / "kubernetes"
    )
    services = yaml.safe_load((DEPLOY_DIRECTORY / "compose.yaml").read_text())["services"]

    pods = {}
    for resource in yaml.safe_load_all(manifests):
        kubernetes_validate.validate(resource, "1.31", strict=True)
        if template := resource["spec"].get("template"):
            pods[resource["metadata"]["name"]] = template["spec"]

    assert pods.keys() == services.keys()
    secret_names = re.findall(r"secretKeyRef:\s+key: (\w+)", manifests)
    assert set(secret_names) == {*SECRET_NAMES, "CLIENT_SECRET"}
    for name, pod in pods.items():
        [container] = pod["containers"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["image"].endswith(services[name]["image"])
        if name != "redis":
            variables = {variable["name"] for variable in container["env"]}
            variables -= {"REDIS_PASSWORD", "NIGHTCHART_HEARTBEAT_FILE"}
            assert variables == services[name]["environment"].keys()
            assert container["args"] == services[name]["command"]


@pytest.mark.extra
@pytest.mark.slow
def test_systemd_units_are_valid_and_sandboxed(tmp_path):
    shutil.copytree(DEPLOY_DIRECTORY / "systemd", tmp_path, dirs_exist_ok=True)
    units = list(tmp_path.glob("*.service"))
    for unit in units:  # systemd-analyze requires the executable to exist.
        bin_directory = str(Path(sys.executable).parent)
        unit.write_text(unit.read_text().replace("/opt/nightchart/bin", bin_directory))

    assert len(units) == 4
    for unit in units:
        instance = str(unit).replace("@.", "@reports.")
        result = subprocess.run(["systemd-analyze", "verify", instance], capture_output=True)
        assert (result.returncode, b"nightchart" in result.stderr) == (0, False), result.stderr
        # Without the shared drop-in, the exposure is about 90.
        get_command_output(
            "systemd-analyze", "security", "--offline=true", "--threshold=50", instance
        )
