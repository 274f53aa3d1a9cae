"""The worker node that `run --workers` and `models compare --workers` start as a subprocess."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory

from db.connection import Database
from db.queue import heartbeats

# -P prevents directories such as ./db from shadowing nightchart's own packages.
CLI_COMMAND = [sys.executable, "-P", "-m", "cli"]


class LocalWorkers:
    """The worker node of `run --workers`. It exits whenever this process exits."""

    def __init__(self) -> None:
        self._node: subprocess.Popen[bytes] | None = None
        self._temporary_directories = ExitStack()

    def start(self, process_count: int) -> None:
        self._process_count = process_count
        options = ["--concurrency", str(process_count), "--parent", str(os.getpid())]
        # A node that is killed cannot remove Celery's temporary files itself.
        temporary_directory = self._temporary_directories.enter_context(TemporaryDirectory())
        # A new session keeps the terminal's SIGINT from the node, so that it is signaled only once.
        self._node = subprocess.Popen(
            [*CLI_COMMAND, "worker", *options],
            env=os.environ | {"TMPDIR": temporary_directory},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def restart_if_killed(self) -> bool:
        """Restart the node if SIGKILL ended it. Return whether a node has been started."""
        if self._node and self._node.poll() == -signal.SIGKILL:
            self.start(self._process_count)
        return self._node is not None

    def kill_node(self, database: Database) -> None:
        """Kill the node, which must hold no batch. Celery's graceful shutdown takes seconds."""
        if self._node and self._node.poll() is None:
            os.killpg(self._node.pid, signal.SIGKILL)
            self._node.wait()
            with database.transaction() as cursor:
                heartbeats.unregister_worker(cursor, heartbeats.get_worker_name(self._node.pid))

    def close(self) -> None:
        if self._node:
            self._node.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._node.wait(timeout=20)
            # Never wait without a timeout: Ctrl-C during `poll` can leave Popen's lock held.
            self._node.kill()
        self._temporary_directories.close()
