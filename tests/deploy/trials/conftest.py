"""Fixtures with production-like servers and roles, and a container of the image from build.sh."""

import os
import shutil
from pathlib import Path

import pytest

from db.connection import connect_database
from db.local.installer import install_packages
from db.local.postgres import PostgresServer
from db.local.redis import RedisServer
from db.local.server import PACKAGES
from db.local.stack import LocalStack
from db.synthetic_emr import create_emr
from tasks.broker import REQUIRED_ACL_RULES
from tests.support.container import BuildahContainer
from tests.support.deployment_trial import REDIS_PASSWORD, SERVER_ADDRESS
from tests.support.operations import DEPLOY_DIRECTORY, create_certificate, get_command_output


class TlsPostgres(PostgresServer):
    def _prepare_directory(self, bin_directory):
        super()._prepare_directory(bin_directory)
        create_certificate(self.directory, SERVER_ADDRESS)
        with (self.directory / "pg_hba.conf").open("a") as hba_file:
            hba_file.write(f"hostssl all all {SERVER_ADDRESS}/32 trust\n")

    def _build_arguments(self):
        return [*super()._build_arguments(), f"--listen_addresses={SERVER_ADDRESS}", "--ssl=on"]


class TcpRedis(RedisServer):
    def _build_arguments(self):
        acl_arguments = [
            "--user",
            "nightchart",
            "on",
            f">{REDIS_PASSWORD}",
            *REQUIRED_ACL_RULES.split(),
        ]
        listen_arguments = ["--port", "6379", "--bind", SERVER_ADDRESS, "--protected-mode", "no"]
        return [*super()._build_arguments(), *listen_arguments, *acl_arguments]


@pytest.fixture
def isolated_namespaces():
    """Enter new network and mount namespaces: all ports are free, and no route or mount leaks."""
    install_packages(PACKAGES)
    install_packages(["docker-compose"])
    with Path("/proc/self/ns/net").open() as network_namespace:
        os.unshare(os.CLONE_NEWNET | os.CLONE_NEWNS)
        get_command_output("mount", "--make-rprivate", "/")
        get_command_output("ip", "link", "set", "lo", "up")
        get_command_output("ip", "address", "add", SERVER_ADDRESS, "dev", "lo")
        yield
        os.setns(network_namespace, os.CLONE_NEWNET)


@pytest.fixture
def stack(isolated_namespaces, tmp_path_factory):
    local_stack = LocalStack(tmp_path_factory.mktemp("stack"))
    local_stack.postgres = TlsPostgres(local_stack.home)
    local_stack.redis = TcpRedis(local_stack.home)
    local_stack.start_servers()
    yield local_stack
    local_stack.erase_data()


@pytest.fixture
def trial_deployment(empty_deployment, stack):
    """A deployment with an empty EMR and the roles. Its `etc` is mounted as /etc/nightchart."""
    with connect_database(empty_deployment.settings) as database, database.transaction() as cursor:
        create_emr(cursor)
    for script in ("emr.sql", "roles.sql"):
        empty_deployment.execute_sql((DEPLOY_DIRECTORY / script).read_text())
    (config_directory := empty_deployment.directory / "etc").mkdir()
    shutil.copyfile(stack.postgres.directory / "server.crt", config_directory / "ca.crt")
    shutil.copyfile(DEPLOY_DIRECTORY / "nightchart.toml", config_directory / "nightchart.toml")
    return empty_deployment


@pytest.fixture
def container():
    container = BuildahContainer()
    yield container
    container.remove()
