"""Start, find and stop the processes of one local server."""

import os
import pwd
import signal
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

import psutil

from config.paths import get_socket_directory, get_stack_directory, get_stack_name
from db.local.directories import lock_directory, make_private_directory
from db.local.installer import install_packages
from nightchart.errors import NightchartError

PACKAGES = ("postgresql 17.*", "redis-server")
START_TIMEOUT_SECONDS = 120  # Allows Postgres to replay its WAL after a crash.
STOP_TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.02


def get_server_uid() -> int:
    """Return the servers' uid: the effective uid or, for root, a uid that no account has.

    A shared account such as `nobody` would let its other processes read the servers' files.
    """
    if os.geteuid():
        return os.geteuid()
    assigned_uids = {account.pw_uid for account in pwd.getpwall()}
    return next(uid for uid in range(65520, 0, -1) if uid not in assigned_uids)


class LocalServer(ABC):
    """A server process that accesses its data directory only as its working directory.

    The directory's path may therefore have any length, and need not be traversable by the server's
    uid. Processes are identified by the stack name in their command line, so there is no pid file
    that could become stale.
    """

    program: str
    relative_socket_path: Path  # Relative to the stack directory.

    def __init__(self, home: Path) -> None:
        self.home = home
        self.stack_name = get_stack_name(home)
        self.stack_directory = get_stack_directory(home)
        self.directory = self.stack_directory / self.relative_socket_path.parent
        self.log_path = self.directory.with_suffix(".log")
        self.socket_path = get_socket_directory(home) / self.relative_socket_path

    @property
    def pid(self) -> int | None:
        """The pid of the main process, or None if the server is not running."""
        # Postgres's children are titled "postgres: ...".
        main_pids = (
            pid for pid, command in self._find_processes().items() if command[0].startswith("/")
        )
        return next(main_pids, None)

    def start(self) -> None:
        """Start the server unless it is running, and wait until it responds."""
        try:
            self._create_directories()
            with lock_directory(self.stack_directory):
                self._start_and_wait()
        except OSError as error:
            raise NightchartError(
                f"Cannot start {self.program}: {error}. "
                "Set NIGHTCHART_HOME to a writable local directory."
            ) from None

    def stop(self) -> None:
        """Stop the server and wait until its processes have exited. Its data is preserved."""
        if pid := self.pid:
            # On SIGINT, both servers disconnect their clients and shut down cleanly.
            self._send_signal(signal.SIGINT, target_pid=pid)
            self._send_signal(signal.SIGCONT)
            deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
            while self.pid == pid and time.monotonic() < deadline:
                time.sleep(POLL_INTERVAL_SECONDS)
            if self.pid not in (pid, None):
                return  # Another process has restarted the server.
        self._kill_processes()

    @abstractmethod
    def _prepare_directory(self, bin_directory: Path) -> None:
        """Prepare the data directory for startup. No process of the server is running."""

    @abstractmethod
    def _build_arguments(self) -> list[str]:
        """Return the program's arguments, which must contain `self.stack_name`."""

    @abstractmethod
    def _is_responding(self) -> bool: ...

    def _create_directories(self) -> None:
        make_private_directory(self.stack_directory)
        link = get_socket_directory(self.home)
        if link != self.stack_directory:
            make_private_directory(link.parent)
            with suppress(FileExistsError):
                link.symlink_to(self.stack_directory)

    def _start_and_wait(self) -> None:
        process = None
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not self._is_responding():
            if time.monotonic() > deadline:
                raise self._build_error(
                    "does not answer. Run `nightchart local down`, then try again"
                )
            if process is None:
                process = self._launch_if_absent()
            elif process.returncode is not None:
                raise self._build_error("stopped while starting")
            time.sleep(POLL_INTERVAL_SECONDS)

    def _launch_if_absent(self) -> subprocess.Popen[bytes] | None:
        # A listener may be missing from the process list, as when it runs in another container.
        if self._is_listening() or (self.pid and self.directory.exists()):
            return None
        self._kill_processes()
        bin_directory = install_packages(PACKAGES)
        self._prepare_directory(bin_directory)
        process = self._spawn_process(
            [bin_directory / self.program, *self._build_arguments()], self.directory
        )
        threading.Thread(target=process.wait, daemon=True).start()  # Reaps the child process.
        return process

    def _spawn_process(
        self, command: list[Path | str], directory: Path, run_as_uid: int | None = None
    ) -> subprocess.Popen[bytes]:
        """Start `command` in `directory`. Under root, first chown it to an unprivileged uid."""
        uid = None if os.geteuid() else run_as_uid or get_server_uid()
        if uid and directory.stat().st_uid != uid:
            # Change the directory itself last, so that an interrupted chown is repeated.
            for path in (*directory.rglob("*"), directory):
                os.lchown(path, uid, uid)
        with self.log_path.open("ab") as log_file:
            return subprocess.Popen(
                command,
                cwd=directory,
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.PIPE,
                stdout=log_file,
                stderr=log_file,
                user=uid,
                group=uid,
                extra_groups=[] if uid else None,
                umask=0o077,
                start_new_session=True,
            )

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(1)
            return client.connect_ex(str(self.socket_path)) == 0

    def _find_processes(self) -> dict[int, list[str]]:
        """Return the command line of each live process of this server, by pid, oldest first."""
        server_uid = get_server_uid()
        processes = []
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.name() == self.program and process.uids().real == server_uid:
                    processes.append((process.create_time(), pid, process.cmdline()))
        return {
            pid: command
            for _, pid, command in sorted(processes)
            if self.stack_name in " ".join(command)
        }

    def _send_signal(self, signal_number: int, target_pid: int | None = None) -> bool:
        pids = [pid for pid in self._find_processes() if target_pid in (None, pid)]
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal_number)
        return bool(pids)

    def _kill_processes(self) -> None:
        """Kill the remaining processes, such as the orphaned backends of a killed Postgres."""
        while self._send_signal(signal.SIGKILL):
            time.sleep(POLL_INTERVAL_SECONDS)

    def _build_error(self, description: str) -> NightchartError:
        last_lines = "\n".join(self.log_path.read_text(errors="replace").splitlines()[-5:])
        return NightchartError(
            f"The local {self.program} {description}. {self.log_path} ends:\n{last_lines}"
        )
