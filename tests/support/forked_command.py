"""Run `nightchart` in a process that is forked from a server with the imports already done.

The process runs the real `main` with its own arguments, environment, directory and output files.
A test of start-up itself, such as which libraries a command loads, needs `start_process` instead.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cli.main

# Prefixes of the variables that the interpreter or `command_preload` reads before the fork.
STARTUP_VARIABLE_PREFIXES = ("NIGHTCHART_LEXICON", "PYTHON", "LANG", "LC_", "TZ", "TMPDIR")


def _select_startup_variables(environment):
    return {
        name: value
        for name, value in environment.items()
        if name.startswith(STARTUP_VARIABLE_PREFIXES)
    }


_SERVER_STARTUP_VARIABLES = _select_startup_variables(os.environ)
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["__main__", __name__, "tests.support.command_preload"])


def can_fork(environment):
    """Return whether a forked command behaves as a new interpreter with `environment` would."""
    return all(
        _select_startup_variables(variables) == _SERVER_STARTUP_VARIABLES
        for variables in (environment, os.environ)  # The server inherits `os.environ`.
    )


def run_forked_command(arguments, environment, directory, timeout_seconds):
    """Run a command to completion, like `subprocess.run` with captured text output."""
    with TemporaryDirectory() as output_directory:
        output_paths = Path(output_directory, "stdout"), Path(output_directory, "stderr")
        process = ForkedCommand(arguments, environment, directory, *output_paths)
        try:
            exit_code = process.wait(timeout_seconds)
        finally:
            process.kill()
        outputs = (path.read_text() for path in output_paths)
        return subprocess.CompletedProcess(process.args, exit_code, *outputs)


class ForkedCommand:
    """A command in a new session, with the part of the `Popen` interface that tests use."""

    def __init__(
        self, arguments, environment, directory, stdout_path, stderr_path, main=cli.main.main
    ):
        self.args = ["nightchart", *map(str, arguments)]
        self.log = stderr_path
        for path in (stdout_path, stderr_path):
            path.write_bytes(b"")
        self._process = _CONTEXT.Process(
            target=_run_main,
            args=(main, self.args, environment, directory, stdout_path, stderr_path),
        )
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, signal_number):
        if self.poll() is None:
            os.kill(self.pid, signal_number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run_main(main, argv, environment, directory, *output_paths):
    os.setsid()
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(output_paths, 1):
        with path.open("ab") as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv = argv
    main()
