"""Test the `items` commands."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from nightchart.errors import NightchartError

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("item_model")]


def write_form(rows, header=("id", "text")):
    with Path("form.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return "form.csv"


def test_classifier_option_selects_a_baseline_classifier(run_items_cli):
    [row] = run_items_cli(
        "items",
        "map",
        write_form([("a", "Often loses things needed for tasks")]),
        "--classifier",
        "SVM",
    )
    assert (row["symptom"], row["reverse_worded"]) == ("IA7", None)
    assert row["model_version"].endswith("-svm")


def test_instruments_get_distinct_ids_and_audit_pages(run_items_cli):
    rows = [("1", "Hums", "../A"), ("1", "Talks nonstop", "a"), ("2", "", "a")]
    form_path = write_form(rows, ("item_id", "text", "instrument"))
    assert [
        (pair["first"], pair["second"]) for pair in run_items_cli("items", "compare", form_path)
    ] == [("../A/1", "a/1")]
    assert run_items_cli("items", "audit", form_path) == [
        "form-audit-1-A.html",
        "form-audit-2-a.html",
    ]
    pages = run_items_cli("items", "audit", form_path, "--out", "new/")
    assert pages == ["new/form-audit-1-A.html", "new/form-audit-2-a.html"]
    with pytest.raises(NightchartError, match="Cannot create the directory"):
        run_items_cli("items", "audit", form_path, "--out", "form.csv/")


@pytest.mark.parametrize("command", ["compare", "audit"])
@pytest.mark.parametrize(("item_count", "text"), [(1501, "Hums"), (500, "Hums " * 81)])
def test_too_many_pairs_are_rejected(run_items_cli, command, item_count, text):
    with pytest.raises(NightchartError, match="Too many pairs"):
        run_items_cli("items", command, write_form((index, text) for index in range(item_count)))


def test_audit_page_never_overwrites_the_input_file(run_items_cli):
    with pytest.raises(NightchartError, match="would replace"):
        run_items_cli("items", "audit", write_form([("1", "Hums")]), "--out", "form.csv")


def test_unknown_label_error_names_the_item_and_label(run_items_cli):
    with pytest.raises(NightchartError, match=r"'7'.*'anxiety'"):
        run_items_cli(
            "items", "evaluate", write_form([("7", "Frets", "anxiety")], ("id", "text", "domain"))
        )


def test_korean_form_maps_identically_without_loading_the_parser(item_model, tmp_path):
    (form_path := tmp_path / "form.csv").write_text("text\n말이 많다\n12\n", encoding="utf-8")
    code = (
        "import sys; from cli.main import app;"
        "app(sys.argv[1:], standalone_mode=False); sys.exit('spacy' in sys.modules)"
    )
    command = [sys.executable, "-c", code, "items", "map", form_path]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    row = json.loads(output.splitlines()[0])
    assert (row["symptom"], row["semantic"]) == ("HI6", item_model.score(["말이 많다"])[0].semantic)
