"""Helpers for the monitoring and deployment tests: commands, ports, certificates and metrics."""

import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
from prometheus_client.parser import text_string_to_metric_families

from db.local.installer import install_packages
from tests.support.seeded_deployment import wait_until

REPOSITORY_ROOT = Path(__file__).parents[2]
DEPLOY_DIRECTORY = REPOSITORY_ROOT / "deploy"

_port_reservations = []


def create_certificate(directory, address):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    output_options = ["-keyout", "server.key", "-out", "server.crt"]
    get_command_output(
        *command.split(), *output_options, "-addext", f"subjectAltName=IP:{address}", cwd=directory
    )
    for name in ("server.key", "server.crt"):
        os.chown(directory / name, directory.stat().st_uid, -1)
    return directory / "server.crt"


def run_compose_config(secrets):
    program = install_packages(["docker-compose"]) / "docker-compose"
    file_options = [
        "--file",
        DEPLOY_DIRECTORY / "compose.yaml",
        "--env-file",
        DEPLOY_DIRECTORY / ".env.example",
    ]
    command = [program, *file_options, "--profile", "*", "config", "--format", "json"]
    return subprocess.run(command, env=secrets, capture_output=True, text=True)


def get_command_output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def find_free_port():
    """Return a port that stays reserved for the caller's server until this process exits.

    Linux assigns a bound port to no other `bind(0)` or outgoing connection. A server that sets
    SO_REUSEADDR can still bind it, because the reserving socket never listens.
    """
    _port_reservations.append(reservation := socket.socket())
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


def wait_until_listening(process):
    """Wait until `process` listens on a socket, and return its listening addresses."""

    def get_listening_addresses():
        assert process.poll() is None, process.log.read_text()
        with suppress(psutil.Error):
            connections = psutil.Process(process.pid).net_connections()
            return [
                tuple(connection.laddr)
                for connection in connections
                if connection.status == psutil.CONN_LISTEN
            ]

    return wait_until(get_listening_addresses)


def start_exporter(deployment):
    port = find_free_port()
    wait_until_listening(deployment.fork_process("metrics", "--serve", "--port", port))
    return port


def http_get(port, path="/metrics"):
    with build_opener(ProxyHandler({})).open(
        f"http://127.0.0.1:{port}{path}", timeout=60
    ) as response:
        return response.read().decode()


def parse_samples(exposition):
    """Return sample values keyed by unprefixed name and labels, e.g. "backlog_records reports"."""
    return {
        " ".join([name.removeprefix("nightchart_"), *filter(None, labels.values())]): value
        for family in text_string_to_metric_families(exposition)
        for name, labels, value, *_ in family.samples
    }
