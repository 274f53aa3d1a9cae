"""Test the output of `nightchart answers score` on a terminal."""

import os
import subprocess

import pytest

from tests.support.deployment import NIGHTCHART_COMMAND


@pytest.mark.slow
def test_terminal_output_has_score_ranges_and_a_disclaimer(tmp_path):
    (tmp_path / "a.csv").write_text("id,1,2,3,4,5,6\na\x1b[2J,2,2,2,,0,0\n")
    master_fd, terminal_fd = os.openpty()
    command = [*NIGHTCHART_COMMAND, "answers", "score", tmp_path / "a.csv", "--key", "asrs-v1.1"]
    subprocess.run(command, stdout=terminal_fd, stderr=terminal_fd, check=True)
    output = os.read(master_fd, 2**16).decode()
    os.close(master_fd)
    os.close(terminal_fd)
    assert "total 6–10" in output
    assert "part_a indeterminate" in output
    assert "not a diagnosis" in output
    assert "\x1b[2J" not in output
