"""Run a night on three worker hosts while one is partitioned. Requires root and iproute2.

    pytest -s tests/faults/three_hosts.py

The test itself moves into a new network namespace, so the machine's own network is not touched.
"""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from db.local.installer import install_packages
from db.local.postgres import PostgresServer
from db.local.redis import RedisServer
from db.local.server import PACKAGES
from db.local.stack import LocalStack
from tests.support.fault_harness import FaultHarness
from tests.support.fault_injection import wait_for_queue_head

SUBNET = "192.0.2"
BRIDGE_ADDRESS = f"{SUBNET}.1"
# The interval exceeds every client's connection timeout.
RECENT_HEARTBEAT_SQL = "seen_at > now() - interval '30 seconds'"


class BridgedPostgres(PostgresServer):
    def _prepare_directory(self, bin_directory):
        super()._prepare_directory(bin_directory)
        with (self.directory / "pg_hba.conf").open("a") as hba_file:
            hba_file.write(f"host all all {SUBNET}.0/24 trust\n")

    def _build_arguments(self):
        return [*super()._build_arguments(), f"--listen_addresses={BRIDGE_ADDRESS}"]


class BridgedRedis(RedisServer):
    def _build_arguments(self):
        return [
            *super()._build_arguments(),
            "--port",
            "6379",
            "--bind",
            BRIDGE_ADDRESS,
            "--protected-mode",
            "no",
        ]


def run_ip_command(arguments):
    subprocess.run(["ip", *arguments.split()], check=True)


@contextmanager
def create_host_namespace(host_index):
    """Yield a network namespace that is attached to the bridge by link `veth<host_index>`."""
    namespace = f"nightchart-{os.getpid()}-{host_index}"
    run_ip_command(f"netns add {namespace}")
    try:
        run_ip_command(f"link add veth{host_index} type veth peer name eth0 netns {namespace}")
        run_ip_command(f"link set veth{host_index} master br0 up")
        run_ip_command(f"-n {namespace} address add {SUBNET}.{10 + host_index}/24 dev eth0")
        run_ip_command(f"-n {namespace} link set eth0 up")
        yield namespace
    finally:
        run_ip_command(f"netns delete {namespace}")


@pytest.fixture
def bridged_servers(tmp_path_factory):
    install_packages(PACKAGES)
    os.unshare(os.CLONE_NEWNET)  # This needs root.
    run_ip_command("link set lo up")
    # A bridge that inherits a link's MAC address still receives from that link once detached.
    run_ip_command("link add br0 address 02:00:00:00:00:01 type bridge")
    run_ip_command(f"address add {BRIDGE_ADDRESS}/24 dev br0")
    run_ip_command("link set br0 up")
    stack = LocalStack(tmp_path_factory.mktemp("bridged"))
    stack.postgres, stack.redis = BridgedPostgres(stack.home), BridgedRedis(stack.home)
    stack.start_servers()
    yield stack
    stack.erase_data()


def count_commits(node):
    log_text = node.log.read_text()
    return log_text.count("Batch committed") - log_text.count('"records": 0')


@pytest.mark.parametrize("breakpoint_name", ["scoring", "copy", "commit"])
def test_host_recovers_from_network_partition(bridged_servers, models, tmp_path, breakpoint_name):
    with ExitStack() as exit_stack:
        namespaces = [
            exit_stack.enter_context(create_host_namespace(host_index)) for host_index in range(3)
        ]
        harness = exit_stack.enter_context(
            FaultHarness(bridged_servers, tmp_path, models, report_count=3000)
        )
        for setting in ("NIGHTCHART_DATABASE_URL", "NIGHTCHART_SOURCE_URL"):
            harness.env[setting] = (
                harness.env[setting].partition("?")[0] + f"?host={BRIDGE_ADDRESS}&sslmode=disable"
            )
        harness.env["NIGHTCHART_BROKER_URL"] = f"redis://{BRIDGE_ADDRESS}"
        for namespace in namespaces:
            harness.add_node(prefix=["ip", "netns", "exec", namespace])
        harness.record_baseline(node_count=0)

        with harness.run_slow_night():
            clients_query = (
                "SELECT DISTINCT client_addr FROM pg_stat_activity WHERE client_addr > %s"
            )
            harness.wait_until(
                lambda: len(harness.execute_sql(clients_query, [BRIDGE_ADDRESS])) == 3
            )
            with harness.pause_at_breakpoint(breakpoint_name) as process:
                node = harness.get_node(process)
                link_name = f"veth{harness.nodes.index(node)}"
                # Drop packets without notifying either end.
                run_ip_command(f"link set {link_name} nomaster")
                initial_commit_count = count_commits(node)
            if breakpoint_name == "scoring":  # Leave the host with a half-open Redis connection.
                bridged_servers.redis.stop()
                bridged_servers.redis.start()
            wait_for_queue_head(harness)
            harness.wait_until(
                lambda: (
                    not harness.count_rows(
                        f"workers WHERE name LIKE '%:{node.pid}' AND {RECENT_HEARTBEAT_SQL}"
                    )
                )
            )
            assert count_commits(node) == initial_commit_count
            assert harness.count_rows("batches WHERE is_lost")

            run_ip_command(f"link set {link_name} master br0")
            harness.wait_until(
                lambda: count_commits(node) > initial_commit_count, timeout_seconds=90
            )
        harness.assert_status_and_metrics_leak_nothing()
