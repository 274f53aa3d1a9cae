"""The private Postgres and Redis: startup, recovery, isolation and installation."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import psycopg2
import pytest
from kombu import Connection

from config.paths import get_socket_directory
from db.local import server
from db.local.installer import install_packages
from db.local.stack import LocalStack
from nightchart.errors import NightchartError

pytestmark = pytest.mark.slow  # These tests start their own servers.

NOBODY_UID = 65534
requires_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes user")


def fetch_row(stack, sql):
    with closing(psycopg2.connect(stack.database_url)) as connection, connection:
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchone()


def is_responding(stack):
    with Connection(stack.broker_url) as broker:
        return broker.default_channel.client.ping() and fetch_row(stack, "SELECT 1") == (1,)


def find_processes(stack):
    all_processes = psutil.process_iter(["cmdline"])
    return [
        process
        for process in all_processes
        if stack.postgres.stack_name in str(process.info["cmdline"])
    ]


@pytest.fixture(scope="module")
def long_path_stack(tmp_path_factory):
    """A stack in a private directory whose path is too long for a Unix socket."""
    private_directory = tmp_path_factory.mktemp("local")
    private_directory.chmod(0o700)
    stack = LocalStack(private_directory / ("병원 data, 100% $mine; " + "long" * 30))
    yield stack
    stack.stop_servers()


@pytest.fixture
def stack(long_path_stack):
    long_path_stack.start_servers()
    return long_path_stack


@pytest.fixture
def short_home():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        Path(home).chmod(0o755)
        yield Path(home)
        LocalStack(Path(home)).stop_servers()


def test_start_is_idempotent(stack):
    pids = stack.postgres.pid, stack.redis.pid
    LocalStack(stack.home).start_servers()
    assert all(pids)
    assert (stack.postgres.pid, stack.redis.pid) == pids
    assert is_responding(stack)


def test_postgres_is_durable_and_supports_unicode(stack):
    assert fetch_row(stack, "SHOW fsync") == fetch_row(stack, "SHOW synchronous_commit") == ("on",)
    assert fetch_row(stack, "SELECT length('산만😀'), lower('É')") == (3, "é")
    assert fetch_row(stack, "SELECT timestamptz '2024-01-01 09:00 Asia/Seoul' = '2024-01-01Z'")[0]


def test_servers_are_unprivileged_and_do_not_listen_on_tcp(stack):
    assert fetch_row(stack, "SHOW listen_addresses") == ("",)
    with Connection(stack.broker_url) as broker:
        assert broker.default_channel.client.config_get("port") == {"port": "0"}
    for pid in (stack.postgres.pid, stack.redis.pid):
        assert 0 not in (*psutil.Process(pid).uids(), *psutil.Process(pid).gids())


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 'SECRET'::int",
        "SELECT 'SECRET'::jsonb",
        "CREATE TEMP TABLE t (a text UNIQUE); INSERT INTO t VALUES ('SECRET'), ('SECRET')",
        "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(5), 'SECRET'",
    ],
)
def test_failed_statements_leave_no_text_in_the_log(stack, sql):
    with pytest.raises(psycopg2.Error):
        fetch_row(stack, sql)
    log = stack.postgres.log_path.read_text()
    assert "ready to accept connections" in log
    assert "SECRET" not in log


def test_stop_ends_suspended_processes_and_preserves_data(stack):
    fetch_row(stack, "CREATE TABLE preserved AS SELECT 1 AS a; SELECT 1")
    for process in find_processes(stack):
        process.suspend()
    stack.stop_servers()
    stack.stop_servers()
    assert find_processes(stack) == []
    assert stack.postgres.pid is stack.redis.pid is None
    assert not get_socket_directory(stack.home).is_symlink()
    assert stack.postgres.log_path.read_text().endswith("database system is shut down\n")
    stack.start_servers()
    assert fetch_row(stack, "SELECT a FROM preserved") == (1,)


def test_start_recovers_from_crash_with_orphaned_backend(stack):
    fetch_row(stack, "CREATE TABLE committed AS SELECT 1 AS a; SELECT 1")
    with closing(psycopg2.connect(stack.database_url)) as connection:
        os.kill(connection.get_backend_pid(), signal.SIGSTOP)
        os.kill(stack.postgres.pid, signal.SIGKILL)
        os.kill(stack.redis.pid, signal.SIGKILL)
        stack.start_servers()
    assert is_responding(stack)
    assert fetch_row(stack, "SELECT a FROM committed") == (1,)


def test_process_that_reuses_pid_is_not_signaled(stack):
    pid_file = stack.postgres.directory / "postmaster.pid"
    old_pid, stale_content = stack.postgres.pid, pid_file.read_text()
    stack.stop_servers()
    with subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, user=server.get_server_uid()
    ) as other_process:
        pid_file.write_text(stale_content.replace(str(old_pid), str(other_process.pid), 1))
        stack.stop_servers()
        stack.start_servers()
        assert is_responding(stack)
        assert other_process.poll() is None


def test_suspended_server_is_reported_and_not_replaced(stack, monkeypatch):
    monkeypatch.setattr(server, "START_TIMEOUT_SECONDS", 0)
    pid = stack.redis.pid
    os.kill(pid, signal.SIGSTOP)
    with pytest.raises(NightchartError, match="redis-server does not answer"):
        stack.start_servers()
    os.kill(pid, signal.SIGCONT)
    assert stack.redis.pid == pid


def test_a_failed_start_shows_the_end_of_the_log(stack):
    stack.postgres.stop()
    configuration = stack.postgres.directory / "postgresql.auto.conf"
    configuration.write_text("no_such_setting = 1\n")
    with pytest.raises(NightchartError, match="no_such_setting"):
        stack.start_servers()
    configuration.write_text("")


def test_start_fails_if_home_is_not_a_directory(tmp_path):
    (tmp_path / "file").touch()
    stack = LocalStack(tmp_path / "file")
    with pytest.raises(NightchartError, match="NIGHTCHART_HOME"):
        stack.start_servers()
    stack.stop_servers()


def test_simultaneous_commands_finish_an_interrupted_first_start(short_home):
    def run_local_command(subcommand):
        return subprocess.check_output(
            [sys.executable, "-m", "cli", "local", subcommand],
            env=os.environ | {"NIGHTCHART_HOME": str(short_home)},
            text=True,
        )

    stack = LocalStack(short_home)
    (short_home / "stack/postgres.new/base").mkdir(parents=True)
    with ThreadPoolExecutor() as executor:
        first_output, second_output = executor.map(run_local_command, ["up", "up"])
    assert first_output == second_output
    assert shlex.split(first_output) == [
        *("export", f"NIGHTCHART_DATABASE_URL={stack.database_url}"),
        *("export", f"NIGHTCHART_BROKER_URL={stack.broker_url}"),
    ]
    assert is_responding(stack)
    assert run_local_command("down") == ""
    assert find_processes(stack) == []


def test_start_recreates_deleted_stack_directory(short_home):
    stack = LocalStack(short_home)
    stack.start_servers()
    old_processes = find_processes(stack)
    shutil.rmtree(short_home / "stack")
    stack.start_servers()
    assert is_responding(stack)
    assert not set(old_processes) & set(find_processes(stack))


@pytest.mark.extra
@requires_root
def test_other_accounts_cannot_access_data(short_home):
    stack = LocalStack(short_home)
    stack.start_servers()
    bin_directory = install_packages(server.PACKAGES)
    for command in (
        [bin_directory / "psql", stack.database_url, "-c", "SELECT 1"],
        [bin_directory / "redis-cli", "-s", stack.redis.socket_path, "PING"],
        ["ls", stack.postgres.directory],
        ["ls", f"/proc/{stack.postgres.pid}/cwd/"],
    ):
        process = subprocess.run(command, user=NOBODY_UID, capture_output=True, env={"LC_ALL": "C"})
        assert b"Permission denied" in process.stderr


@pytest.mark.extra
@requires_root
def test_stack_owned_by_another_account_is_rejected(tmp_path):
    (tmp_path / "stack").mkdir()
    os.chown(tmp_path / "stack", NOBODY_UID, NOBODY_UID)
    for action in (LocalStack(tmp_path).start_servers, LocalStack(tmp_path).stop_servers):
        with pytest.raises(NightchartError, match="belongs to another account"):
            action()


@pytest.mark.extra
def test_interrupted_install_is_repeated(short_home, monkeypatch):
    def interrupt_on_completion(stage, completed, total):
        if completed == total:
            raise KeyboardInterrupt

    monkeypatch.setenv("XDG_CACHE_HOME", str(short_home))
    with pytest.raises(KeyboardInterrupt):
        install_packages(["redis-server"], interrupt_on_completion)
    (program,) = short_home.glob("nightchart/programs/*/bin/redis-server")
    program.unlink()
    assert install_packages(["redis-server"]) == program.parent
    assert b"Redis server" in subprocess.check_output([program, "--version"])
    assert install_packages(["redis-server"], interrupt_on_completion) == program.parent


# The account may be unable to read Python's files, so import everything before setuid.
UNPRIVILEGED_USER_SCRIPT = f"""
import concurrent.futures.thread, os, sys, filelock, psycopg2, rattler
from pathlib import Path
from db.local.stack import LocalStack
os.setgroups([]); os.setgid({NOBODY_UID}); os.setuid({NOBODY_UID})
stack = LocalStack(Path(sys.argv[1]))
try:
    stack.start_servers()
    print(psycopg2.connect(stack.database_url).server_version // 10000)
finally:
    stack.stop_servers()
print(stack.postgres.pid, stack.redis.pid)
"""


@pytest.mark.extra
@requires_root
def test_unprivileged_user_installs_and_runs_stack(short_home):
    os.chown(short_home, NOBODY_UID, NOBODY_UID)
    output = subprocess.check_output(
        [sys.executable, "-c", UNPRIVILEGED_USER_SCRIPT, short_home / ("my data " + "long" * 30)],
        env=os.environ | {"HOME": str(short_home), "XDG_CACHE_HOME": f"{short_home}/my cache"},
        text=True,
    )
    assert output == "17\nNone None\n"
