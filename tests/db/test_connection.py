"""Test TLS, locks, timeouts and standbys, on Postgres servers that the tests start."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import psutil
import psycopg2
import pytest

from config.paths import build_database_url
from db.connection import OutageError, connect, fetch_one, set_timeouts
from db.local.installer import install_packages
from db.local.postgres import PostgresServer
from db.local.server import PACKAGES
from tests.support.operations import (
    DEPLOY_DIRECTORY,
    create_certificate,
    find_free_port,
    get_command_output,
)
from tests.support.seeded_deployment import execute_sql, wait_until


@pytest.fixture(scope="module")
def non_loopback_address():
    """A non-loopback IPv4 address of this machine, which the client treats as a remote host."""
    interface_addresses = (
        address for addresses in psutil.net_if_addrs().values() for address in addresses
    )
    ipv4_addresses = [
        entry.address
        for entry in interface_addresses
        if entry.family == socket.AF_INET and entry.address[:4] != "127."
    ]
    return ipv4_addresses[0] if ipv4_addresses else pytest.skip("This machine has only loopback.")


class RestartablePostgres(PostgresServer):
    options = ()

    def _build_arguments(self):
        return [*super()._build_arguments(), *self.options]

    def restart(self, *options):
        self.stop()
        self.options = options
        self.start()


@pytest.fixture
def postgres(tmp_path):
    server = RestartablePostgres(tmp_path / "postgres")
    yield server
    server.stop()


def restart_on_tcp(postgres, address, port, *options):
    """Restart `postgres` on TCP and probe readiness there, as `port` also renames its socket."""
    rules = (f"host all all {client}/32 trust\n" for client in (address, "127.0.0.1"))
    (postgres.directory / "pg_hba.conf").write_text("".join(rules))
    readiness_command = [
        install_packages(PACKAGES) / "pg_isready",
        "--quiet",
        "--host=127.0.0.1",
        f"--port={port}",
    ]
    postgres._is_responding = lambda: subprocess.call(readiness_command) == 0
    postgres.restart(f"--listen_addresses={address},localhost", f"--port={port}", *options)


@pytest.mark.slow
def test_remote_postgres_requires_verified_tls(postgres, non_loopback_address, monkeypatch):
    port = find_free_port()
    postgres.start()
    certificate = create_certificate(postgres.directory, non_loopback_address)
    url = f"postgresql://nightchart@{non_loopback_address}:{port}/nightchart"

    def is_encrypted(url):
        with connect(url, "URL") as database:
            return database.connection.info.ssl_in_use

    restart_on_tcp(postgres, non_loopback_address, port)
    with pytest.raises(OutageError, match="sslmode=disable"):
        is_encrypted(url)
    assert not is_encrypted(f"{url}?sslmode=disable")
    assert not is_encrypted(url.replace(non_loopback_address, "127.0.0.1"))

    restart_on_tcp(postgres, non_loopback_address, port, "--ssl=on")
    with pytest.raises(OutageError, match=r"verify failed.*sslrootcert"):
        is_encrypted(url)
    with pytest.raises(OutageError, match="does not match"):
        is_encrypted(f"{url}?sslrootcert={certificate}&host=other&hostaddr={non_loopback_address}")
    assert is_encrypted(f"{url}?sslrootcert={certificate}")
    assert is_encrypted(f"{url}?sslmode=require")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # Simulate a system-wide CA.
    assert is_encrypted(url)


@pytest.mark.extra
@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="Mounting needs root.")
def test_systemd_protect_home_keeps_tls_enabled(postgres):
    port = find_free_port()
    postgres.start()
    create_certificate(postgres.directory, "127.0.0.1")
    restart_on_tcp(postgres, "127.0.0.1", port, "--ssl=on")
    program = f"""if True:
        import os, psycopg2
        os.setuid(65534)
        print(psycopg2.connect("postgresql://nightchart@127.0.0.1:{port}").info.ssl_in_use)
    """

    def is_encrypted(protect_home):
        mode = {"yes": "000", "tmpfs": "755"}[protect_home]  # The mode of systemd's /home mount.
        script = f'mount -t tmpfs -o ro,mode={mode} none /home && HOME=/home/nightchart "$@"'
        command = ["unshare", "--mount", "sh", "-c", script, "sh", sys.executable, "-c", program]
        return get_command_output(*command) == "True\n"

    unit = (DEPLOY_DIRECTORY / "systemd/nightchart-.service.d/common.conf").read_text()
    assert is_encrypted(re.search(r"^ProtectHome=(\w+)", unit, re.MULTILINE)[1])
    assert not is_encrypted("yes")


def test_locked_source_is_reported_and_lower_login_timeouts_apply(deployment):
    def get_timeouts(url):
        with connect(url, "URL") as database, database.transaction(60, read_only=True) as cursor:
            cursor.execute("SET TRANSACTION NOT DEFERRABLE")  # Fails if a snapshot exists.
            set_timeouts(cursor, 120, idle_timeout_seconds=5)
            return [fetch_one(cursor, f"SHOW {name}_timeout")[0] for name in ("statement", "lock")]

    database_name = deployment.execute_sql("SELECT current_database()")[0][0]
    assert get_timeouts(deployment.url) == ["2min", "10s"]
    deployment.execute_sql(
        f"ALTER ROLE nightchart IN DATABASE {database_name} SET statement_timeout = '1h'"
    )
    deployment.execute_sql(
        f"ALTER ROLE nightchart IN DATABASE {database_name} SET lock_timeout = '200ms'"
    )
    assert get_timeouts(deployment.url) == ["2min", "200ms"]
    with closing(psycopg2.connect(deployment.url)) as locking_connection:
        locking_connection.cursor().execute("LOCK emr.reports")
        assert "SOURCE_URL is locked" in deployment.run_command("run", expected_exit_code=1).stderr

    deployment.execute_sql(
        f"ALTER ROLE nightchart IN DATABASE {database_name} SET statement_timeout = '500ms'"
    )
    assert get_timeouts(deployment.url)[0] == "500ms"
    with (
        pytest.raises(OutageError, match=r"statement_timeout is 0\.5 s"),
        connect(deployment.url, "URL") as database,
        database.transaction(read_only=True) as cursor,
    ):
        cursor.execute("SELECT pg_sleep(5)")


@pytest.mark.parametrize(
    ("signal_number", "expected_exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)]
)
def test_query_is_canceled_when_command_exits(deployment, signal_number, expected_exit_code):
    deployment.add_reports(1)
    deployment.execute_sql(
        "CREATE VIEW emr.slow AS SELECT reports.* FROM emr.reports, pg_sleep(600)"
    )
    deployment.write_config('[reports]\ntable = "slow"')
    sleeping_sessions_query = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    run = deployment.start_process("run")
    wait_until(lambda: deployment.execute_sql(sleeping_sessions_query))
    run.send_signal(signal_number)
    assert run.wait(timeout=30) == expected_exit_code, run.log.read_text()
    wait_until(lambda: not deployment.execute_sql(sleeping_sessions_query), 30)


def test_standby_serves_reads_and_reports_write_and_recovery_errors(scored_deployment, postgres):
    deployment = scored_deployment
    postgres._create_directories()
    backup_options = [
        "--dbname",
        deployment.url,
        "--pgdata",
        postgres.directory,
        "--checkpoint=fast",
        "--no-sync",
    ]
    get_command_output(install_packages(PACKAGES) / "pg_basebackup", *backup_options)
    (postgres.directory / "standby.signal").touch()
    # Under root, the server account can reach the primary's socket only through /proc.
    primary_conninfo = f"host=/proc/{deployment.stack.postgres.pid}/cwd user=nightchart"
    postgres.restart(f"--primary_conninfo={primary_conninfo}", "--max_standby_streaming_delay=0")
    database_name = deployment.execute_sql("SELECT current_database()")[0][0]
    url = build_database_url(postgres.home).replace("/nightchart?", f"/{database_name}?")
    assert execute_sql(url, "SELECT pg_is_in_recovery()") == [(True,)]

    deployment.env["NIGHTCHART_DATABASE_URL"] = url
    for command in ("status", "models list"):
        deployment.run_command(*command.split())
    for command in ("run", "migrate", "export", "review"):
        assert (
            "DATABASE_URL is a read-only standby"
            in deployment.run_command(command, expected_exit_code=1).stderr
        )

    with connect(url, "URL") as database, pytest.raises(OutageError, match="max_standby_streaming"):
        scan_during_reload(database, deployment)


def scan_during_reload(standby, deployment):
    with standby.transaction(read_only=True) as cursor:
        cursor.execute("SELECT FROM emr.reports")
        deployment.execute_sql("TRUNCATE emr.reports")
        cursor.execute("SELECT pg_sleep(20)")
