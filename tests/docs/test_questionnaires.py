"""Run the examples in docs/questionnaires.md."""

from pathlib import Path

import pytest

from tests.support.manual import get_code_blocks

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("item_model")]


def get_manual_example(language):
    [example] = get_code_blocks("questionnaires", language, "Analyze a form's items")
    return example


def test_manual_examples_produce_documented_output(run_items_cli):
    Path("form.csv").write_text(get_manual_example("csv"), encoding="utf-8")
    mappings, pairs, pages, [evaluation] = (
        run_items_cli(*line.split()[1:]) for line in get_manual_example("sh").splitlines()
    )
    assert [(row["id"], row["symptom"], row["reverse_worded"]) for row in mappings] == [
        ("1", "IA8", False),
        ("2", "HI8", True),
        ("3", "HI8", False),
        ("4", None, False),
    ]
    english_pair, mixed_language_pair = pairs[:2]
    assert english_pair["combined"] == pytest.approx(
        0.28 * english_pair["lexical"]
        + 0.10 * english_pair["syntactic"]
        + 0.62 * english_pair["semantic"],
        abs=2e-4,
    )
    assert (
        mixed_language_pair["second"],
        mixed_language_pair["lexical"],
        mixed_language_pair["combined"],
    ) == ("3", None, mixed_language_pair["semantic"])
    assert pages == ["audit.html"]
    assert [score["classifier"] for score in evaluation["scores"][:4]] == [
        "rf",
        "svm",
        "lr",
        "default",
    ]
    assert "AUC" in Path("evaluation.html").read_text(encoding="utf-8")
    exec(*get_code_blocks("reference/python", "python", "Items"), {})
