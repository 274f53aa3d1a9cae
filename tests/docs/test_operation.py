"""Test that the commands, settings and files named in the guides and in deploy/ exist."""

import re
import shlex

import yaml
from typer.testing import CliRunner

from cli.main import app
from config.settings import Settings
from tasks.broker import REQUIRED_ACL_RULES
from tests.support.manual import get_code_blocks, read_page
from tests.support.operations import DEPLOY_DIRECTORY, REPOSITORY_ROOT

PAGES = ("installation", "operation", "training", "questionnaires", "reference/monitoring")
MANUAL_TEXT = "".join(map(read_page, PAGES))
DEPLOY_FILES = [
    path
    for path in DEPLOY_DIRECTORY.rglob("*")
    if path.is_file() and path.name != ".env" and path.suffix != ".pyc"
]
MANUAL_AND_DEPLOY_TEXT = "\n".join([MANUAL_TEXT, *(path.read_text() for path in DEPLOY_FILES)])


def get_table_names(prefix):
    table = MANUAL_TEXT.partition(f"| `{prefix}`… |")[2].partition("\n\n")[0]
    return {prefix + name for name in re.findall(r"^\| `(\w+)`", table, re.MULTILINE)}


def test_every_command_line_exists():
    # A line of prose may also start with "nightchart", so only code blocks are read by line.
    scripts = "".join(block for page in PAGES for block in get_code_blocks(page, "(?:sh|shell)"))
    lines = re.findall(r"^nightchart ([^#\n]+)", scripts, re.MULTILINE)
    lines += re.findall(r"(?:`|RUN |bin/|_URL )nightchart ([^`#\\\n]+)", MANUAL_AND_DEPLOY_TEXT)
    commands = [shlex.split(line) for line in lines]
    commands += map(
        yaml.safe_load, re.findall(r"(?:args|command): (\[(?!redis|sh,).*)", MANUAL_AND_DEPLOY_TEXT)
    )

    assert {"assets", "metrics", "migrate", "scheduler", "worker"} <= {
        command[0] for command in commands
    }
    for command in commands:
        assert CliRunner().invoke(app, [*command, "--help"]).exit_code == 0, command
    assert CliRunner().invoke(app, ["worker", "--queue", "reports", "--help"]).exit_code == 2


def test_every_variable_and_file_exists():
    variable_names = {
        name.partition("__")[0]
        for name in re.findall(r"NIGHTCHART_([A-Z_]+)", MANUAL_AND_DEPLOY_TEXT)
    }
    paths = set(re.findall(r"\bdeploy/[\w./-]*\w", MANUAL_AND_DEPLOY_TEXT)) - {"deploy/.env"}

    assert variable_names - {name.upper() for name in Settings.model_fields} == {"ASSETS", "CONFIG"}
    assert {path for path in paths if not (REPOSITORY_ROOT / path).exists()} == set()


def test_the_operators_commands_run(scored_deployment):
    [script] = get_code_blocks("operation", "sh", "Routine commands")
    for line in script.splitlines():
        output = scored_deployment.run_command(*shlex.split(line, comments=True)[1:]).stdout

    assert set(re.findall(r"# TYPE (\w+)", output)) == get_table_names("nightchart_")


def test_documented_acl_matches_broker_acl():
    assert f"`{REQUIRED_ACL_RULES}`" in read_page("reference/settings")


def test_every_alert_is_documented():
    assert set(re.findall(r"- alert: (\w+)", MANUAL_AND_DEPLOY_TEXT)) == get_table_names(
        "Nightchart"
    )
