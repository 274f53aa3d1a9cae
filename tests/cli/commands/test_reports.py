import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cli.commands import train
from cli.main import app
from nightchart.errors import NightchartError
from nightchart.modelfile import ModelFile
from nightchart.reports.abstention import REASON_DESCRIPTIONS
from nightchart.reports.korean import ANALYZER_NAMES
from nightchart.reports.training.classifiers import CLASSIFIER_SPECS
from tests.support.deployment import NIGHTCHART_COMMAND
from tests.support.document_writers import DOCUMENT_WRITERS
from tests.support.manual import get_code_blocks, read_page
from tests.support.releases import RELEASES_DIRECTORY


def write_csv(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def working_directory(tmp_path, monkeypatch, training_rows, held_out_reports):
    monkeypatch.chdir(tmp_path)
    write_csv("reports.csv", training_rows + training_rows[:2])
    new_rows = [{"id": report.report_id, "text": report.text} for report in held_out_reports]
    write_csv("new.csv", [*new_rows, {"id": "blank", "text": ""}])
    return tmp_path


@pytest.mark.slow
def test_manual_shell_example_trains_and_scores(working_directory, held_out_reports):
    [script] = get_code_blocks("training", "sh", "2. Train and try the model")
    script = script.replace("nightchart", shlex.join(NIGHTCHART_COMMAND))
    completed = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True)
    assert "Used 200 reports, with 2 labels. Left out: 2 identical to another." in completed.stderr
    assert "Warning" not in completed.stderr
    assert "lr (chosen)" in completed.stdout
    for name in ("reports.model", "reports.model.html"):
        assert (working_directory / name).stat().st_mode & 0o777 == 0o600

    *results, blank_result = map(
        json.loads, (working_directory / "results.jsonl").read_text().splitlines()
    )
    assert (blank_result["id"], blank_result["state"], blank_result["reason"]) == (
        "blank",
        "skipped",
        "empty",
    )
    for report, result in zip(held_out_reports, results, strict=True):
        quote = result["evidence"][0]
        assert result["id"] == report.report_id
        assert report.text[quote["start_char"] : quote["end_char"]] == quote["quote"]
    assert (
        blank_result["model_version"] == ModelFile.load(working_directory / "reports.model").version
    )


@pytest.mark.slow
def test_manual_python_example_prints_evidence(working_directory, capsys):
    exec(*get_code_blocks("reference/python", "python", "Reports"), {})
    assert len(capsys.readouterr().out.splitlines()) >= 5


def test_manual_and_options_list_all_classifiers_analyzers_and_reasons():
    assert list(train.ClassifierName) == list(CLASSIFIER_SPECS)
    assert tuple(train.AnalyzerName) == ANALYZER_NAMES
    manual = read_page("training") + read_page("reference/reasons")
    assert all(
        f"`{name}`" in manual for name in [*REASON_DESCRIPTIONS, *CLASSIFIER_SPECS, *ANALYZER_NAMES]
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train new.csv --out m", "no column named 'label'"),
        ("train reports.csv --out absent/m", "Cannot write absent/m"),
        ("train reports.csv --out .", "Cannot write"),
        ("train reports.csv --out ./reports.csv", "would replace reports.csv"),
        ("score new.csv --model absent", "Cannot read absent"),
        ("score new.csv --model reports.csv", "not a nightchart model"),
    ],
)
def test_invalid_argument_is_reported_and_changes_no_file(working_directory, command, message):
    original_contents = {path: path.read_bytes() for path in working_directory.iterdir()}
    with pytest.raises(NightchartError, match=message):
        CliRunner().invoke(app, command, catch_exceptions=False)
    assert {path: path.read_bytes() for path in working_directory.iterdir()} == original_contents


@pytest.mark.slow
def test_report_scores_the_same_in_every_format(working_directory, train_cached, held_out_reports):
    def score_path(name):
        command = ["score", name, "--model", "m"]
        output = CliRunner().invoke(app, command, catch_exceptions=False).stdout
        return {row["id"]: row for row in map(json.loads, output.splitlines())}

    train_cached("lr").file.save(working_directory / "m")
    text = next(report.text for report in held_out_reports if report.language == "ko")
    documents = {
        f"sub/a.{suffix}": write_document(text)
        for suffix, write_document in DOCUMENT_WRITERS.items()
    }
    documents["windows.txt"] = text.replace("\n", "\r\n").encode("utf-16")
    other_files = {"cut.pdf": b"%PDF-1.7", "a.csv": b"a", "~$a.docx": b"a", ".DS_Store": b"a"}
    (working_directory / "in/sub").mkdir(parents=True)
    for name, body in (documents | other_files).items():
        (working_directory / "in" / name).write_bytes(body)
    cells = [
        {"id": suffix, "text": documents[f"sub/a.{suffix}"].decode()} for suffix in ("html", "rtf")
    ]
    write_csv("cells.txt", cells)

    results_by_id = (
        score_path("in")
        | score_path("in/sub/a.docx")
        | score_path("in/sub/a.txt")
        | score_path("cells.txt")
    )
    assert results_by_id.pop("cut.pdf")["reason"] == "damaged"
    assert results_by_id.pop("a.csv")["reason"] == "unsupported_format"
    assert set(results_by_id) == {*documents, "a.docx", "a.txt", "html", "rtf"}
    assert results_by_id["a.txt"]["state"] == "scored"
    for row in results_by_id.values():
        assert row["probabilities"] == pytest.approx(results_by_id["a.txt"]["probabilities"])


@pytest.mark.slow
def test_scoring_loads_no_training_library(working_directory, train_cached):
    train_cached("xgb").file.save(working_directory / "m")
    command = [sys.executable, "-X", "importtime", "-m", "cli", "score", "new.csv", "--model", "m"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported_modules = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "mecab_ko" in imported_modules
    assert not imported_modules & {
        "sklearn",
        "shap",
        "xgboost",
        "lightgbm",
        "torch",
        "matplotlib",
    }


def test_train_reads_the_source_without_a_file_argument(deployment, training_rows):
    records = [
        (row["report_id"], row["patient_id"], row["text"], row["label"])
        for row in training_rows[:40]
    ]
    deployment.execute_sql("ALTER TABLE emr.reports ADD COLUMN IF NOT EXISTS label text")
    deployment.insert_rows("reports", "report_id patient_id text label", records)
    completed = deployment.run_command("train", "--out", "m", "--classifier", "nb", "--trials", 1)
    assert "Used 40 reports" in completed.stderr


def test_each_classifier_scores_a_night(deployment, train_cached):
    deployment.add_reports(20)
    for name in CLASSIFIER_SPECS:
        model_file = train_cached(name).file
        deployment.promote_model(model_file)
        deployment.run_night("--rescore")
        assert {row.model_version for row in deployment.get_predictions().values()} == {
            model_file.version
        }
        reports_with_quotes = deployment.execute_sql(
            "SELECT DISTINCT report_id FROM nightchart.current_evidence JOIN emr.reports "
            "USING (report_id) WHERE substr(text, start_char + 1, end_char - start_char) = quote"
        )
        assert len(reports_with_quotes) == 20


def test_trace_names_the_rule_that_made_an_iq_null(tmp_path):
    text = "His FSIQ was 61, but the test results are not valid because of poor effort."
    write_csv(tmp_path / "new.csv", [{"id": "a", "text": text}, {"id": "blank", "text": ""}])
    model_path = RELEASES_DIRECTORY / "0.2.0/reports-2-lr.zip"
    arguments = ["score", str(tmp_path / "new.csv"), "--model", str(model_path)]

    result, blank_result = map(
        json.loads, CliRunner().invoke(app, [*arguments, "--trace"]).stdout.splitlines()
    )

    assert result["fsiq"] is None
    assert blank_result["trace"] == []
    decisions = {(entry["kind"], entry["outcome"], entry["quote"]) for entry in result["trace"]}
    assert ("validity_target", "session", "valid") in decisions
    for entry in result["trace"]:
        assert text[entry["start_char"] : entry["end_char"]] == entry["quote"]
    assert "trace" not in json.loads(CliRunner().invoke(app, arguments).stdout.splitlines()[0])
