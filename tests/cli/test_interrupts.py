"""Ctrl-C in the contexts where Python's default handling is unreliable."""

import subprocess
import sys

import pytest

PROGRAM_TEMPLATE = """
import signal, time
from cli.main import app, main

@app.command("wait")
def wait_for_interrupt():
    try:
        {statement}
        time.sleep(20)
    finally:
        print("cleaned up")

signal.signal(signal.SIGINT, signal.{inherited})
main()
"""
RAISE_SIGINT = "signal.raise_signal(signal.SIGINT)"


def run_statement(directory, statement, inherited_handler="default_int_handler"):
    program = PROGRAM_TEMPLATE.format(statement=statement, inherited=inherited_handler)
    command = [sys.executable, "-c", program, "wait"]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    return process.returncode, process.stdout, process.stderr


@pytest.mark.parametrize("except_body", ["pass", "raise AttributeError"])
def test_importing_library_cannot_catch_interrupt(tmp_path, except_body):
    (tmp_path / "library.py").write_text(
        f"import signal\ntry: {RAISE_SIGINT}\nexcept: {except_body}"
    )
    assert run_statement(tmp_path, "import library") == (130, "cleaned up\n", "")


def test_interrupt_in_finalizer_is_raised_again(tmp_path):
    statement = f"type('Garbage', (), {{'__del__': lambda _: {RAISE_SIGINT}}})()"
    assert run_statement(tmp_path, statement) == (130, "cleaned up\n", "")


def test_interrupt_inside_eval_exits_with_130(tmp_path):
    assert run_statement(tmp_path, f"eval({RAISE_SIGINT!r})") == (130, "cleaned up\n", "")


def test_ignored_sigint_stays_ignored(tmp_path):
    assert run_statement(tmp_path, f"{RAISE_SIGINT}; return", inherited_handler="SIG_IGN") == (
        0,
        "cleaned up\n",
        "",
    )
