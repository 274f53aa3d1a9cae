"""Command modules are imported only when their command is invoked."""

import subprocess
import sys

import pytest
from typer.core import TyperGroup
from typer.testing import CliRunner

from cli.commands import COMMANDS
from cli.main import app

LIST_MODULES_SCRIPT = """
import sys
from cli.main import app
app(sys.argv[1:], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
MODEL_LIBRARIES = {"numpy", "scipy", "sklearn", "spacy", "torch", "onnxruntime", "matplotlib"}


def iter_command_lines():
    for command in COMMANDS:
        if isinstance(command, TyperGroup):
            yield from (f"{command.name} {name}" for name in command.commands)
        else:
            yield command.name


def list_imported_modules(*arguments):
    command = [sys.executable, "-c", LIST_MODULES_SCRIPT, *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.slow
@pytest.mark.parametrize("command_line", list(iter_command_lines()))
def test_every_command_loads(command_line):
    result = CliRunner().invoke(app, f"{command_line} --help", catch_exceptions=False)
    assert result.exit_code == 0


@pytest.mark.parametrize("arguments", [["--help"], ["items", "--help"]])
def test_group_help_imports_no_command_module(arguments):
    modules = list_imported_modules(*arguments)
    assert [name for name in modules if name.startswith(("cli.commands.", "db."))] == []


@pytest.mark.slow
def test_worker_command_imports_no_model_library():
    modules = list_imported_modules("worker", "--help")
    assert "workers.node" in modules
    assert not MODEL_LIBRARIES & modules
