"""Bounds equal the extremes over all completions of the blank answers, on synthetic keys."""

from itertools import product

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.answers.key import Key, KeyItem, Scale, Screen
from nightchart.answers.records import Response
from nightchart.answers.scoring import score_responses

OPTIONS = {"default": {"a": 0, "b": 1, "c": 2}, "uneven": {"a": -1, "b": 0.5, "c": 4}}
SYMPTOMS = [f"IA{number}" for number in range(1, 10)] + ["HI1", "HI1", "IA1", None]


@st.composite
def generate_cases(draw):
    items = {
        str(number): KeyItem(
            draw(st.sampled_from(list(OPTIONS))),
            symptom,
            draw(st.booleans()),
            draw(st.sampled_from([0.5, 1, 2])),
        )
        for number, symptom in enumerate(SYMPTOMS[draw(st.integers(0, 3)) :], 1)
    }
    item_subsets = st.lists(st.sampled_from(list(items)), min_size=1, unique=True).map(tuple)
    methods = {"total": "sum", "mean": "mean", "count": "count"}
    scales = {name: Scale(draw(item_subsets), method) for name, method in methods.items()}
    thresholds = st.dictionaries(st.sampled_from(list(scales)), st.integers(0, 5), min_size=1)
    screens = {needs: Screen(draw(thresholds), needs) for needs in ("all", "any")}
    blanks = draw(st.sets(st.sampled_from(list(items)), max_size=4))
    cells = {item: None if item in blanks else draw(st.sampled_from("abc")) for item in items}
    return Key("synthetic", OPTIONS, items, scales, screens), cells, draw(st.sampled_from([9, 30]))


def compute_reference_scores(key, cells, age):
    """Score a form with no blanks, with a naive reference implementation."""
    values, counts = {}, {}
    for name, item in key.items.items():
        options = OPTIONS[item.options]
        value = options[cells[name]]
        values[name] = options["a"] + options["c"] - value if item.reversed else value
        counts[name] = values[name] >= item.counts_from
    scores = {
        name: sum(
            (counts if scale.method == "count" else values)[item_id] for item_id in scale.items
        )
        for name, scale in key.scales.items()
    }
    scores["mean"] = round(scores["mean"] / len(key.scales["mean"].items), 4)
    for name, combine in (("all", all), ("any", any)):
        scores[name] = combine(
            scores[scale_name] >= threshold
            for scale_name, threshold in key.screens[name].at_least.items()
        )
    asked_symptoms = {item.symptom for item in key.items.values()} - {None}
    present_symptoms = {item.symptom for name, item in key.items.items() if counts[name]} - {None}
    scores["inattention"] = len(present_symptoms - {"HI1"})
    unasked_count = 9 - len(asked_symptoms - {"HI1"})
    screen_results = {
        scores["inattention"] + extra_count >= (6 if age < 17 else 5)
        for extra_count in (0, unasked_count)
    }
    return (
        scores
        | {"reaches": screen_results}
        | {symptom: symptom in present_symptoms for symptom in asked_symptoms}
    )


def get_expected_outcome(possible_results, names=("negative", "positive", "indeterminate")):
    return names[2] if len(possible_results) > 1 else names[possible_results.pop()]


@pytest.mark.slow
@settings(max_examples=150)
@given(generate_cases())
def test_bounds_are_the_extremes_over_all_completions(case):
    key, cells, age = case
    [result] = score_responses(key, [Response("r", list(cells), list(cells.values()), age)])
    reference_scores = [
        compute_reference_scores(key, dict(zip(cells, completion, strict=True)), age)
        for completion in product(*(cell or "abc" for cell in cells.values()))
    ]

    def get_possible_values(name):
        return {scores[name] for scores in reference_scores}

    inattention = result.symptoms.inattention
    for name, score in (result.scales | {"inattention": inattention}).items():
        assert (score.low, score.high) == (
            min(get_possible_values(name)),
            max(get_possible_values(name)),
        )
        assert score.value == (score.low if len(get_possible_values(name)) == 1 else None)
    for name, scale in key.scales.items():
        assert result.scales[name].answered == sum(bool(cells[item]) for item in scale.items)
    assert result.screens == {
        name: get_expected_outcome(get_possible_values(name)) for name in key.screens
    }
    assert inattention.screen == get_expected_outcome(
        set().union(*(scores["reaches"] for scores in reference_scores))
    )
    assert result.symptom_states == {
        item.symptom: get_expected_outcome(
            get_possible_values(item.symptom), ("absent", "present", "unanswered")
        )
        for item in key.items.values()
        if item.symptom
    }
    assert msgspec.json.decode(msgspec.json.encode(result), type=type(result)) == result
