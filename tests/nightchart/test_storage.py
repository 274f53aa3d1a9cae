"""Output destinations: links, pipes, protected files and killed writers."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from nightchart.errors import NightchartError
from nightchart.storage import check_destination, open_private_file

WRITER_SCRIPT = """
import pathlib, sys
from nightchart.storage import open_private_file
with open_private_file(pathlib.Path(sys.argv[1])) as file:
    file.write(b"a quote")
    file.flush()
    print(flush=True)
    sys.stdin.read()
"""


def write_private_file(path):
    check_destination(path)
    with open_private_file(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("supports_tmpfile", [True, False])
def test_links_and_pipes_are_written_through(tmp_path, monkeypatch, supports_tmpfile):
    if not supports_tmpfile:
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)  # As an old kernel interprets it.
    link, target, pipe = tmp_path / "link", tmp_path / "target", tmp_path / "pipe"
    link.symlink_to("target")
    for _ in ("dangling", "existing"):
        write_private_file(link)
        assert link.is_symlink()
        assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o600)
    with target.open("ab") as redirected_file:
        write_private_file(tmp_path / f"/dev/fd/{redirected_file.fileno()}")
    assert target.read_bytes() == b"newnew"

    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_private_file(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()
    assert set(tmp_path.iterdir()) == {link, target, pipe}


def test_inputs_models_and_settings_are_rejected_as_destinations(
    tmp_path, monkeypatch, report_model
):
    for name in ("input", "settings"):
        (tmp_path / name).touch()
    (tmp_path / "soft").symlink_to("input")
    (tmp_path / "hard").hardlink_to(tmp_path / "input")
    (tmp_path / "loop").symlink_to("loop")
    report_model.save(tmp_path / "model")
    monkeypatch.setenv("NIGHTCHART_CONFIG", str(tmp_path / "settings"))

    causes = dict.fromkeys(["input", "soft", "hard", "settings"], "is an input")
    causes |= dict.fromkeys([".", "loop", "missing/file", "input/file"], "Cannot write")
    for name, cause in (causes | {"model": "replace a model"}).items():
        with pytest.raises(NightchartError, match=cause):
            check_destination(tmp_path / name, None, tmp_path / "absent", tmp_path / "input")
    check_destination(tmp_path / "model", allow_model_overwrite=True)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_killed_writer_leaves_no_file(tmp_path, signal_number):
    command = [sys.executable, "-c", WRITER_SCRIPT, tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        writer.send_signal(signal_number)
        assert writer.wait() == -signal_number
    assert list(tmp_path.iterdir()) == []
