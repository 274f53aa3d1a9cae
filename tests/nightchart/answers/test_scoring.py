"""Test the built-in keys' rules and the skipping of invalid responses, on synthetic answers."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.answers.coding import coding_doubts, tally_codes
from nightchart.answers.keyfiles import find_key
from nightchart.answers.records import Response
from nightchart.answers.scoring import score_responses

ASRS_KEY = find_key("asrs-v1.1")


def build_response(cells, age=None):
    """Build a response from `cells`: a list, or one character per item with `_` for a blank."""
    values = [None if cell == "_" else cell for cell in cells]
    return Response("r", [str(index + 1) for index in range(len(values))], values, age)


def score_response(key, cells, age=None):
    return next(score_responses(find_key(key), [build_response(cells, age)]))


def get_reasons(*forms, key=ASRS_KEY, doubts=None):
    return [
        result.reason for result in score_responses(key, list(map(build_response, forms)), doubts)
    ]


@pytest.mark.parametrize(
    ("cells", "four_of_six", "sum_of_14"),
    [
        ("222300", "positive", "negative"),
        ("222222", "negative", "negative"),
        ("111444", "negative", "positive"),
        ("222_00", "indeterminate", "negative"),
        ("2223__", "positive", "indeterminate"),
    ],
)
def test_part_a_alone_has_both_rules_and_no_symptom_count(cells, four_of_six, sum_of_14):
    result = score_response("asrs-v1.1", cells, age=30)
    assert result.screens == {"part_a": four_of_six, "part_a_sum": sum_of_14}
    assert result.rules["part_a"] == "part_a_count: at least 4 of 6 items"
    assert result.short_form
    assert result.symptoms is None
    assert result.scales["total"] == result.scales["part_a_sum"]


def test_a_part_b_that_was_asked_and_left_blank_widens_the_total():
    total = score_response("asrs-v1.1", "222300" + "_" * 12).scales["total"]
    assert (total.value, total.low, total.high, total.answered) == (None, 9, 57, 6)


def test_each_asrs_item_has_its_symptom_and_threshold():
    states = score_response("asrs-v1.1", "2" * 18).symptom_states
    present = [symptom for symptom, state in states.items() if state == "present"]
    assert present == ["IA3", "IA4", "IA5", "IA9", "HI2", "HI7", "HI9"]


@pytest.mark.parametrize(
    ("age", "threshold", "screen", "reason"),
    [
        ("16,9", 6, "negative", None),
        ("９．５", 6, "negative", None),
        ("1.7E+01", 5, "positive", None),
        (17, 5, "positive", None),
        ("n/a", None, None, None),
        ("-999", None, None, "invalid_age"),
    ],
)
def test_symptom_threshold_depends_on_age(age, threshold, screen, reason):
    result = score_response("adhd-rs-iv", "20" * 5 + "10" * 4, age)
    symptoms = result.symptoms
    assert (symptoms.inattention.value, symptoms.hyperactivity_impulsivity.value) == (5, 0)
    assert (symptoms.threshold, symptoms.inattention.screen, result.reason) == (
        threshold,
        screen,
        reason,
    )


def test_k_ars_has_a_cut_off_for_parents_alone_and_names_no_symptom():
    assert score_response("k-ars-parent", "1" * 18).screens == {"total": "negative"}
    result = score_response("k-ars-parent", "2" + "1" * 17)
    assert (result.screens, result.symptom_states) == ({"total": "positive"}, {})
    assert result.symptoms.inattention.value == 1
    assert score_response("k-ars-teacher", "3" * 18).screens == {}


def test_snap_scales_have_severity_bands():
    scales = score_response("snap-iv-26", "2" * 9 + "3333_0000" + "1" * 8).scales
    assert [scale.band for scale in scales.values()] == [None, "moderate", "indeterminate", "mild"]


@pytest.mark.parametrize(
    ("key", "other_item_count"), [("vanderbilt-parent", 29), ("vanderbilt-teacher", 17)]
)
def test_vanderbilt_needs_impaired_performance(key, other_item_count):
    symptoms = "222222000" + "333330000" + "0" * other_item_count + "1" * 7
    for last_cell, outcome in {"3": "negative", "4": "positive", "_": "indeterminate"}.items():
        result = score_response(key, symptoms + last_cell)
        assert result.screens["inattention"] == outcome
        assert result.screens["hyperactivity_impulsivity"] == "negative"
        assert result.scales["total"].value == 27


@pytest.mark.parametrize("cell", ["-999", "9", "2.5", "-1", "1,2", "2?", "②", "3 - never", "x"])
def test_unknown_code_skips_only_its_response(cell):
    invalid_result, valid_result = score_responses(
        ASRS_KEY, [build_response(["0", "0", cell]), build_response("123412")]
    )
    assert (
        invalid_result.state,
        invalid_result.reason,
        invalid_result.item,
        invalid_result.scales,
    ) == ("skipped", "unknown_code", "3", {})
    assert valid_result.state == "scored"


def test_variants_of_one_answer_have_the_same_value():
    cells = [" 4.0", "veryOften", "VERY-OFTEN", "４", "4 - Very often", "매우 자주 그렇다."]
    assert score_response("asrs-v1.1", cells).scales["total"].value == 24


def test_two_values_for_an_item_conflict_and_a_repeat_does_not():
    value_pairs = [["0", "2"], ["2", "sometimes"], ["2", None]]
    results = score_responses(
        ASRS_KEY, [Response("r", ["1", "Q1"], values) for values in value_pairs]
    )
    assert [result.reason for result in results] == ["conflicting_answers", None, None]


def test_form_coded_1_to_5_is_skipped_even_if_a_response_has_no_5():
    assert get_reasons("123412", "512341", ["often"] * 6) == [
        "shifted_codes",
        "shifted_codes",
        None,
    ]
    # One entry error among responses in the key's coding does not flag the others.
    assert get_reasons("123412", "512341", "012341") == [None, "unknown_code", None]
    mixed_reasons = get_reasons("123412", *["512341"] * 2, *["012341"] * 5)
    assert mixed_reasons == ["mixed_codes", "unknown_code", "unknown_code", *[None] * 5]
    # The only evidence of a shift may be thousands of responses later, or in another batch.
    assert set(get_reasons(*["123412"] * 2500, "512341")) == {"shifted_codes"}
    coding_counts = tally_codes(ASRS_KEY, [build_response("512341")]) + tally_codes(
        ASRS_KEY, [build_response("222222")]
    )
    assert get_reasons("123412", doubts=coding_doubts(coding_counts)) == ["shifted_codes"]


def test_scale_coded_from_0_is_skipped_if_the_key_starts_at_1():
    forms = ("0" * 35 + performance for performance in ("12341234", "01230123"))
    assert get_reasons(*forms, key=find_key("vanderbilt-teacher")) == ["shifted_codes"] * 2


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.lists(st.none() | st.text(max_size=4) | st.sampled_from("015"), max_size=20)))
def test_any_input_yields_scores_or_a_reason(forms):
    results = list(
        score_responses(ASRS_KEY, [build_response(form, "".join(map(str, form))) for form in forms])
    )
    assert len(results) == len(forms)
    for result in results:
        assert (result.state == "skipped") == (not result.scales)
        assert (result.state == "scored") == (result.reason is None)


def test_scoring_loads_no_encoder():
    code = (
        "import sys, nightchart.answers.scoring, nightchart.answers.keyfiles; print(*sys.modules)"
    )
    loaded_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "spacy", "torch", "sklearn", "nltk"} & set(loaded_modules)
