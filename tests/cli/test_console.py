"""Standard output on a full disk, a closed pipe and a terminal."""

import os
import pty
import subprocess

from tests.support.seeded_deployment import NIGHTCHART_COMMAND


def test_stdout_handles_full_disk_closed_pipe_and_terminal(deployment):
    key = "r\x1b[2J\x9b\r1"
    deployment.insert_rows("reports", "report_id patient_id text", [(key, "p", "")])
    deployment.run_command("run", "--workers", 1)

    def run_with_stdout(command, stdout):
        options = {"env": os.environ | deployment.env, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.run([*NIGHTCHART_COMMAND, *command.split()], stdout=stdout, **options)
        return process.returncode, process.stderr

    with os.fdopen(os.open("/dev/full", os.O_WRONLY)) as full_device:
        for command in ("export", "status", "status --json", "--help"):
            exit_code, message = run_with_stdout(command, full_device)
            assert (exit_code, message.count("\n")) == (1, 1), message
            assert message.startswith("Cannot write to standard output: No space")

    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    assert run_with_stdout("status --json", write_fd) == (1, "")
    master_fd, terminal_fd = pty.openpty()
    assert run_with_stdout("export --format csv", terminal_fd) == (0, "")
    assert rb'"r\u001b[2J\u009b\u000d1"' in os.read(master_fd, 4096)
    for descriptor in (write_fd, master_fd, terminal_fd):
        os.close(descriptor)

    deployment.run_command("export", "--out", "all.csv")
    assert key.encode() in (deployment.directory / "all.csv").read_bytes()
    for command in ("export", "review"):
        assert (
            "an input"
            in deployment.run_command(
                command, "--out", "nightchart.toml", expected_exit_code=1
            ).stderr
        )
