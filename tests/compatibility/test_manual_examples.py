"""The examples in the manual of each release still run."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from config.settings import Settings
from db.local.installer import install_packages
from db.local.server import PACKAGES
from nightchart.synthetic.patients import ADHD
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import wait_until
from tests.support.releases import RELEASES, RELEASES_DIRECTORY, read_examples
from tests.support.seeded_deployment import LABELS

OMOP_SQL = """
    CREATE SCHEMA cdm;
    CREATE TABLE cdm.note AS
    SELECT n::int AS note_id, 'P' || lpad(n::text, 4, '0') AS person_id, note_text, code,
           date '2026-01-05' AS note_date, 'Psychological evaluation' AS note_title,
           NULL::int AS provider_id
    FROM unnest(%s, %s) WITH ORDINALITY AS notes (note_text, code, n);
    CREATE TABLE cdm.condition_occurrence AS
    SELECT person_id, date '2026-02-01' AS condition_start_date, code AS condition_source_value,
           '' AS condition_status_source_value
    FROM cdm.note;
    CREATE TABLE cdm.person (
        person_id text, gender_concept_id int, year_of_birth int, month_of_birth int,
        day_of_birth int, provider_id int, care_site_id int
    );
    CREATE TABLE cdm.provider (provider_id int, care_site_id int);
    CREATE TABLE cdm.care_site (care_site_id int, care_site_name text)
"""
# The page of each release that has the examples of `review` and `export`.
OUTPUT_PAGES = {"0.1.0": "reference", "0.2.0": "outputs"}
SHELL_SYNTAX = set("<>|&;$*")
REDCAP_DICTIONARY = """\
Variable / Field Name,Form Name,Field Type,Field Label,"Choices, Calculations, OR Slider Labels"
record_id,home_form,text,Record ID,
q1,home_form,radio,Is easily distracted,"0, Never | 1, Sometimes | 2, Often | 3, Very often"
q2,home_form,radio,Cannot wait his turn,"0, Never | 1, Sometimes | 2, Often | 3, Very often"
"""


def run_program(deployment, *command):
    """Run `command` with nightchart and psql on the PATH, and return its standard output."""
    directories = [Path(sys.executable).parent, install_packages(PACKAGES), os.environ["PATH"]]
    env = os.environ | deployment.env | {"PATH": os.pathsep.join(map(str, directories))}
    completed = subprocess.run(
        command, cwd=deployment.directory, env=env, capture_output=True, text=True
    )
    assert completed.returncode == 0, (command, completed.stdout, completed.stderr)
    return completed.stdout


def read_script(release, page, language="sh"):
    return "".join(read_examples(release, page, language))


def list_distinct_releases(page):
    """Return one release for each version of the examples on `page`, which are often unchanged."""
    releases_by_examples = {
        tuple(read_script(release, page, language) for language in ("sh", "python", "csv")): release
        for release in RELEASES
    }
    return list(releases_by_examples.values())


def run_shell_line(deployment, line):
    """Run `line` and return its standard output. A command that needs no shell is forked."""
    if line.startswith("nightchart ") and not SHELL_SYNTAX & set(line.partition("#")[0]):
        return deployment.run_command(*shlex.split(line, comments=True)[1:]).stdout
    return run_program(deployment, "sh", "-ec", line)


def run_shell_examples(deployment, release, page):
    lines = read_script(release, page).splitlines()
    return "".join(run_shell_line(deployment, line) for line in lines)


def run_python_examples(deployment, release, page, prelude=""):
    with chdir(deployment.directory), redirect_stdout(StringIO()) as output:
        exec(prelude + read_script(release, page, "python"), {})
    return output.getvalue()


@pytest.fixture(scope="module")
def reports():
    """Pairs of a synthetic text and whether its label is ADHD."""
    return [
        (report.text, report.label == ADHD) for report in generate_reports(60, 3, labels=LABELS)
    ]


@pytest.mark.parametrize("release", RELEASES)
def test_integration_output_and_operation_examples(empty_deployment, reports, release):
    deployment = empty_deployment
    deployment.postpone_next_night()
    codes = ["F90" if is_adhd else "F70" for _, is_adhd in reports]
    deployment.execute_sql(OMOP_SQL, [[text for text, _ in reports], codes])
    deployment.env["NIGHTCHART_SOURCE_URL"] = deployment.url
    examples_directory = RELEASES_DIRECTORY / release / "manual/examples"
    shutil.copytree(examples_directory, deployment.directory / "examples")

    for line in read_script(release, "integration").splitlines():
        if line == "nightchart status":
            query = "SELECT FROM nightchart.runs WHERE state = 'done'"
            wait_until(lambda query=query: deployment.execute_sql(query))
        if line.endswith("&"):
            deployment.fork_process(*line.split()[1:-1])
        else:
            run_shell_line(deployment, line)
    assert len(deployment.get_predictions()) == len(reports)

    run_shell_examples(deployment, release, OUTPUT_PAGES[release])
    for line in read_script(release, OUTPUT_PAGES[release]).splitlines():
        assert (deployment.directory / line.split()[-1]).stat().st_size > 1000

    deployment.execute_sql("DELETE FROM cdm.note WHERE person_id = 'P0042'")
    assert "nightchart_up 1" in run_shell_examples(deployment, release, "operation")
    if "purge --patient P0042" in read_script(release, "operation"):
        query = "SELECT FROM nightchart.predictions WHERE patient_id = 'P0042'"
        assert not deployment.execute_sql(query)


@pytest.mark.parametrize("release", list_distinct_releases("training"))
def test_training_examples(empty_deployment, reports, release):
    directory = empty_deployment.directory
    rows = [
        (index, index, text, "ADHD" if is_adhd else "other")
        for index, (text, is_adhd) in enumerate(reports)
    ]
    for file_name, file_rows in [("reports.csv", rows[5:]), ("new.csv", rows[:5])]:
        with (directory / file_name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "patient_id", "text", "label"), *file_rows])

    run_shell_examples(empty_deployment, release, "training")
    results = map(json.loads, (directory / "results.jsonl").read_text().splitlines())
    assert [set(result["probabilities"]) for result in results] == [{"ADHD", "other"}] * 5
    assert run_python_examples(empty_deployment, release, "training").strip()


@pytest.mark.parametrize("release", list_distinct_releases("questionnaires"))
def test_questionnaire_examples(run_items_cli, item_model, release):
    Path("form.csv").write_text(read_script(release, "questionnaires", "csv"), encoding="utf-8")

    for line in read_script(release, "questionnaires").splitlines():
        run_items_cli(*shlex.split(line)[1:])
    assert {page.name for page in Path().glob("*.html")} == {"audit.html", "evaluation.html"}
    exec(read_script(release, "questionnaires", "python"), {})


def test_answer_and_key_examples(empty_deployment, item_model):
    directory = empty_deployment.directory
    (directory / "answers.csv").write_text(read_script("0.2.0", "answers", "csv"))
    (directory / "dictionary.csv").write_text(REDCAP_DICTIONARY)

    results = run_shell_examples(empty_deployment, "0.2.0", "answers").splitlines()
    assert [json.loads(line)["id"] for line in results] == ["a", "b", "c"]
    run_python_examples(empty_deployment, "0.2.0", "answers")
    run_shell_examples(empty_deployment, "0.2.0", "keys")
    assert "HI8" in (directory / "home.toml").read_text()
    (directory / "short.csv").write_text("id,1,2,3\na,1,2,1\n")
    for key_toml in read_examples("0.2.0", "keys", "toml"):
        (directory / "key.toml").write_text(key_toml)
        answers_file = "answers.csv" if "extends" in key_toml else "short.csv"
        completed = empty_deployment.run_command(
            "answers", "score", answers_file, "--key", "key.toml"
        )
        assert json.loads(completed.stdout.splitlines()[0])["id"] == "a"


def test_document_and_reading_examples(empty_deployment, report_model, reports):
    directory = empty_deployment.directory
    report_model.save(directory / "reports.model")
    (directory / "reports").mkdir()
    (directory / "reports/one.txt").write_text(reports[0][0], encoding="utf-8")

    assert json.loads(run_shell_examples(empty_deployment, "0.2.0", "documents"))["probabilities"]
    run_python_examples(empty_deployment, "0.2.0", "documents", prelude="body = b'A report.'\n")
    assert run_python_examples(empty_deployment, "0.2.0", "reading") == "negated\n"


def test_model_and_worklist_examples(deployment, other_report_model):
    deployment.add_reports(12)
    deployment.run_night()
    other_report_model.save(deployment.directory / "new.model")

    assert other_report_model.version in run_shell_examples(deployment, "0.2.0", "models")
    versions = {row.model_version for row in deployment.get_predictions().values()}
    assert versions == {other_report_model.version}
    # Omit the last line, which starts the worklist server.
    *user_commands, _ = read_script("0.2.0", "worklist").splitlines()
    outputs = [run_shell_line(deployment, line) for line in user_commands]
    assert "http://127.0.0.1:8460/" in outputs[-1]


@pytest.mark.parametrize("release", RELEASES)
def test_settings_examples(release, monkeypatch):
    monkeypatch.setenv("NIGHTCHART_WORKLIST__CLIENT_SECRET", "secret")
    manual_directory = RELEASES_DIRECTORY / release / "manual"
    examples = [path.read_text("utf-8") for path in manual_directory.glob("examples/*.toml")]
    for page in ("operation", "reference", "worklist"):
        if (manual_directory / f"{page}.md").exists():
            examples += read_examples(release, page, "toml")
    for toml in examples:
        values = tomllib.loads(toml)
        assert values.keys() <= Settings(**values).model_fields_set
