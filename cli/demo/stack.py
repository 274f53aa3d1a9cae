"""The demo's own servers, whose data is kept after a finished demo so that it can be reopened."""

import os
import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cli.console import show_progress
from cli.interrupts import install_interrupt_handler
from config.settings import Settings, clear_settings_environment, load_settings
from db.local.stack import LocalStack
from nightchart.errors import NightchartError

# A subdirectory of --out. It is not named `stack`, which may hold the user's real database.
STACK_DIRECTORY_NAME = ".nightchart-demo-servers"
MAX_REUSE_AGE_SECONDS = 12 * 3600  # An older demo's worklist would warn of a missed night.


class DemoStack:
    def __init__(self, output_directory: Path) -> None:
        self._output_directory = output_directory
        self._stack = LocalStack(output_directory / STACK_DIRECTORY_NAME)
        self._completion_marker = self._stack.home / "finished"

    @property
    def is_finished(self) -> bool:
        """Whether the database holds the results of a recent, complete demo."""
        marker = self._completion_marker
        return marker.exists() and time.time() - marker.stat().st_mtime < MAX_REUSE_AGE_SECONDS

    def mark_finished(self) -> None:
        self._completion_marker.touch()

    @contextmanager
    def run_servers(self, reuse_data: bool) -> Iterator[Settings]:
        """Run the servers, ignoring the user's own settings.

        They start empty, unless `reuse_data` is set and a demo has finished. On exit they stop,
        and the data of an unfinished demo is erased.
        """
        lock = self._acquire_lock()
        clear_settings_environment()
        os.environ["NIGHTCHART_HOME"] = str(self._stack.home)
        install_interrupt_handler(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        try:
            if not (reuse_data and self.is_finished):
                self._completion_marker.unlink(missing_ok=True)
                self._stack.erase_data()  # Also stops the servers of a demo killed by SIGKILL.
            with show_progress() as progress:
                self._stack.start_servers(progress)
            yield load_settings()
        finally:
            # A second Ctrl-C must not interrupt the cleanup.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._stack.stop_servers()
            if not self._completion_marker.exists():
                shutil.rmtree(self._stack.home, ignore_errors=True)
            lock.release()

    def _acquire_lock(self) -> FileLock:
        lock = FileLock(self._stack.home / "lock", blocking=False)
        try:
            self._stack.home.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise NightchartError(
                f"Another demo is running in {self._output_directory}. Stop it, or set --out to "
                "another directory."
            ) from None
        except OSError as error:
            raise NightchartError(
                f"Cannot write in {self._output_directory}: {error.strerror}. "
                "Set --out to a writable directory."
            ) from None
        return lock
