"""Extract text in a subprocess, so that a library's crash or hang affects only one record.

The subprocess is spawned, not forked, so a loaded model does not count toward its memory limit.
"""

import atexit
import json
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import Pipe

from nightchart.errors import NightchartError
from nightchart.text.documents.errors import MAX_MEMORY_MEGABYTES, WALL_TIMEOUT_SECONDS, Unreadable


class _ExtractionProcess:
    def __init__(self) -> None:
        self.has_timed_out = False
        self.connection, child_connection = Pipe()
        with child_connection:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "nightchart.text.documents.subprocess_main"],
                stdin=child_connection.fileno(),
                # A library's warnings may quote the document.
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        try:
            with self._kill_on_timeout():
                self.connection.recv_bytes()
        except EOFError:  # No document caused a startup failure, so raise instead of skipping one.
            raise NightchartError(
                f"The document extraction process exited with status {self.stop()} at startup. "
                "Check this account's memory and process limits."
            ) from None

    def request_text(self, signature: str, body: bytes, encoding: str) -> dict[str, str]:
        with self._kill_on_timeout():
            self.connection.send_bytes(f"{signature} {encoding}".encode())
            self.connection.send_bytes(body)
            reply: dict[str, str] = json.loads(self.connection.recv_bytes())
        return reply

    @contextmanager
    def _kill_on_timeout(self) -> Iterator[None]:
        """Kill the process after `WALL_TIMEOUT_SECONDS`, which fails a blocked send or receive."""
        timer = threading.Timer(WALL_TIMEOUT_SECONDS, self._kill_after_timeout)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def _kill_after_timeout(self) -> None:
        self.has_timed_out = True
        self.process.kill()

    def stop(self) -> int:
        self.connection.close()
        self.process.kill()
        return self.process.wait()


# Keyed by process id, since a forked worker must not use its parent's subprocess.
_process_by_parent_pid: dict[int, _ExtractionProcess] = {}
_lock = threading.Lock()


def extract_in_subprocess(signature: str, body: bytes, encoding: str) -> str | Unreadable:
    with _lock:
        # Retry once: the first exit may be unrelated to `body`, such as a kill by an operator.
        for _ in range(2):
            if os.getpid() not in _process_by_parent_pid:
                _process_by_parent_pid[os.getpid()] = _ExtractionProcess()
            process = _process_by_parent_pid[os.getpid()]
            try:
                reply = process.request_text(signature, body, encoding)
            except EOFError, OSError:
                exit_status = _stop_process()
                if exit_status == -signal.SIGPROF:
                    return Unreadable("too_complex")
                continue
            except BaseException:
                _stop_process()  # Otherwise the next request would receive this request's reply.
                raise
            if "missing" in reply:
                raise NightchartError(
                    f"Cannot import {reply['missing']}, which is required to read documents. "
                    "It is missing or its version is incompatible. "
                    "Reinstall nightchart with its dependencies."
                )
            if reply.get("reason") == "out_of_memory" and not _has_lower_memory_limit():
                return Unreadable("too_complex")
            return reply["text"] if "text" in reply else Unreadable(reply["reason"])
    # The kernel's OOM killer sends SIGKILL, and native code aborts if an allocation fails.
    is_node_fault = exit_status == -signal.SIGKILL or _has_lower_memory_limit()
    return Unreadable(
        "out_of_memory" if is_node_fault and not process.has_timed_out else "too_complex"
    )


def _has_lower_memory_limit() -> bool:
    """Return whether the subprocess inherits a limit below `MAX_MEMORY_MEGABYTES`."""
    limits = (
        resource.getrlimit(resource.RLIMIT_AS)[1],
        resource.getrlimit(resource.RLIMIT_DATA)[0],
    )
    return any(0 <= limit < MAX_MEMORY_MEGABYTES * 2**20 for limit in limits)


@atexit.register
def _stop_process() -> int | None:
    process = _process_by_parent_pid.pop(os.getpid(), None)
    return process.stop() if process else None
