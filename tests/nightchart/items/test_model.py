"""Test item mapping with the shipped model."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from nightchart.errors import ModelError
from nightchart.items.classifier import ItemPrediction
from nightchart.items.model import ItemModel, default_model_file
from nightchart.items.training_data import (
    SYMPTOMS,
    load_criteria,
    load_training_statements,
)
from nightchart.modelfile import ModelFile

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "symptom", "reverse_worded"),
    [
        ("Is easily distracted", "IA8", False),
        ("Waits his turn patiently", "HI8", True),
        ("Cannot wait his turn", "HI8", False),
        ("Never loses her schoolbooks", "IA7", True),
        ("Never finishes her homework", "IA4", False),
        ("차례를 기다리기 어려워한다", "HI8", False),
        ("산만함", "IA8", False),
        ("건망증이 심하다", "IA9", False),
        ("수다스럽다", "HI6", False),
        ("가만히 있지 못한다", "HI1", False),
        ("Does [child_name] talk too much?", "HI6", False),
        ("How often does your child have difficulty waiting for a turn", "HI8", False),
        ("How often does your child have difficulty organizing homework", "IA5", False),
        ("How good is your child at waiting in line", "HI8", True),
        ("친구의 말을 끝까지 잘 들어 준다", "IA3", True),
    ],
)
def test_item_maps_to_expected_symptom_and_direction(item_model, text, symptom, reverse_worded):
    [result] = item_model.score([text])
    assert (result.state, result.symptom) == ("scored", symptom)
    assert result.reverse_worded is reverse_worded
    assert (result.lexical is None) == (result.syntactic is None) == (not text.isascii())


def test_other_topics_have_no_symptom(item_model):
    texts = ["Has a poor appetite", "Date of birth", "Relationship with siblings", "잠을 못 잔다"]
    assert {(result.domain, result.symptom) for result in item_model.score(texts)} == {
        ("non_adhd", None)
    }


def test_movement_voice_and_ability_are_never_scored_as_adhd(item_model):
    texts = ["Moving at a slow pace", "Has trouble speaking loudly enough", "Voice loudness"]
    texts += ["Stride length", "Gravelly voice", "Competence with fractions", "보폭", "사고력"]
    results = zip(texts, item_model.score(texts), strict=True)
    assert [
        text for text, result in results if result.state == "scored" and result.domain != "non_adhd"
    ] == []


def test_the_opposite_extreme_of_a_symptom_is_not_a_symptom(item_model):
    texts = ["Talks too little", "Speaks far too seldom", "Is too inactive", "말을 너무 적게 한다"]
    assert [result.domain for result in item_model.score(texts)] == ["non_adhd"] * len(texts)


@pytest.mark.parametrize(
    ("confidence", "symptom_probability", "reason"),
    [(0.99, 0.9, None), (0.99, 0.5, "ambiguous_symptom"), (0.6, 0.5, "low_confidence")],
)
def test_an_uncertain_domain_or_symptom_needs_review(
    item_model, monkeypatch, confidence, symptom_probability, reason
):
    probabilities = (confidence, 0, 1 - confidence)
    prediction = ItemPrediction("inattention", probabilities, "IA7", False, symptom_probability)
    monkeypatch.setattr(item_model, "classify", lambda _: [prediction])
    [result] = item_model.map_items(item_model.layers.encode_items(["Loses things"]))
    assert result.reason == reason


def test_stored_linear_only_model_reproduces_its_probes(item_model):
    file = ModelFile.load(Path(__file__).with_name("linear-model.zip"))
    results = ItemModel(file).score([probe["text"] for probe in file.probes])
    assert file.version == "34bb18408f46588e"
    for probe, result in zip(file.probes, results, strict=True):
        assert astuple(result) == pytest.approx(tuple(probe.values())[1:], abs=0.002)


def test_a_general_item_has_a_domain_but_no_symptom(item_model):
    [result] = item_model.score(["Is a very impulsive child"])
    assert (result.domain, result.symptom) == ("hyperactivity_impulsivity", None)


def test_each_criterion_maps_to_itself(item_model):
    results = item_model.score([criterion.text for criterion in load_criteria()])
    assert [result.symptom for result in results] == SYMPTOMS
    assert {(result.lexical, result.semantic) for result in results} == {(1, 1)}


def test_invalid_items_get_a_reason_and_valid_items_are_scored(item_model):
    texts = [None, " <p></p> ", "12 / 30", "x" * 10_001, "Runs about " * 100, "Habla demasiado"]
    *invalid_results, valid_result = item_model.score([*texts, "Talks all day"])
    assert [(result.state, result.reason, result.domain is None) for result in invalid_results] == [
        ("skipped", "empty", True),
        ("skipped", "empty", True),
        ("skipped", "no_words", True),
        ("skipped", "too_long", True),
        ("needs_review", "too_long", False),
        ("needs_review", "other_language", False),
    ]
    assert valid_result.symptom == "HI6"


@settings(max_examples=40)
@given(st.lists(st.text(st.characters() | st.sampled_from("<>&#;1. 가a\ud800\0")), max_size=3))
def test_score_never_raises_on_arbitrary_text(item_model, texts):
    for result in item_model.score(texts):
        assert (result.reason is None) == (result.state == "scored")
        assert result.state == "skipped" or 0 <= result.confidence <= 1


def test_results_do_not_depend_on_batch_or_order(item_model):
    texts = [statement.text for statement in load_training_statements()[::60]]
    batched_results = item_model.map_items(item_model.layers.encode_items(texts[::-1]))[::-1]
    for text, result in zip(texts, batched_results, strict=True):
        [single_result] = item_model.map_items(item_model.layers.encode_items([text]))
        assert astuple(single_result) == pytest.approx(astuple(result), abs=1.1e-4)


def test_duplicate_cleaned_texts_are_scored_once(item_model):
    totals = []
    texts = ["Whistles in the bath", "7. Whistles in the bath.", "<i>Whistles in the bath</i>"]
    for _ in range(2):
        first_result, *other_results = item_model.score(
            texts * 50, lambda stage, completed_count, total: totals.append(total)
        )
        assert all(result == first_result for result in other_results)
    assert totals == [1, 1]  # Progress is reported at the start and end of one single-item batch.


def test_model_with_mismatched_probes_is_rejected(item_model):
    probes = [probe | {"semantic": probe["semantic"] + 0.01} for probe in item_model.file.probes]
    with pytest.raises(ModelError, match="does not reproduce"):
        ItemModel(replace(item_model.file, probes=probes))


def test_report_model_is_rejected():
    with pytest.raises(ModelError, match="is for reports"):
        ItemModel(replace(default_model_file(), kind="reports"))


def test_loading_the_model_file_imports_no_inference_library():
    code = (
        "import sys, nightchart.items.model as m; m.default_model_file();"
        "sys.exit(str({'torch', 'spacy', 'onnxruntime', 'tokenizers', 'sklearn'}"
        " & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b"set()\n"
