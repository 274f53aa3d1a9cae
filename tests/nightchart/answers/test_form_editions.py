"""A form is scored only under the key of its own edition. All responses are synthetic."""

import json
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from nightchart.answers.key_set import ApprovedKey, ScoringKeySet, build_key_set_file
from nightchart.answers.keyfiles import dump_key, find_key, list_built_in_keys
from nightchart.answers.records import Response
from nightchart.answers.scoring import score_responses
from nightchart.errors import NightchartError


def format_wide_file(heading, values, start=1):
    headings = [heading.format(number) for number, _ in enumerate(values, start)]
    return f"id,{','.join(headings)}\na,{','.join(map(str, values))}\n"


def score_numbers(key_name, numbers, values):
    [result] = score_responses(
        find_key(key_name), [Response("a", list(map(str, numbers)), list(map(str, values)))]
    )
    return result


@pytest.mark.parametrize(
    ("informant", "prefix", "symptom_count"), [("teacher", "vadtrs", 35), ("parent", "vadprs", 47)]
)
def test_wolraich_form_is_impaired_at_low_codes(answers_cli, informant, prefix, symptom_count):
    for code, expected in [(1, "positive"), (2, "positive"), (3, "negative"), (5, "negative")]:
        content = format_wide_file(prefix + "_{}", [3] * symptom_count + [code] + [4] * 7)
        [result] = answers_cli.score_file(content, key=f"vanderbilt-wolraich-{informant}")
        assert result["screens"]["inattention"] == expected
    with pytest.raises(NightchartError, match="edition"):
        answers_cli.score_file(content, key=f"vanderbilt-{informant}")


def test_follow_up_has_performance_at_items_19_to_26():
    result = score_numbers("vanderbilt-follow-up", range(1, 27), [0, 1] * 9 + [3] * 7 + [5])
    values = {name: scale.value for name, scale in result.scales.items()}
    assert (values["total"], values["performance"], values["performance_mean"]) == (9, 1, 3.25)


@pytest.mark.parametrize(
    ("key", "first", "last", "expected_number"),
    [
        ("vanderbilt-parent", 1, 26, 26),
        ("vanderbilt-teacher", 1, 26, 26),
        ("vanderbilt-parent", 1, 43, 43),
        ("vanderbilt-teacher", 1, 55, 44),
        ("vanderbilt-follow-up", 1, 43, 27),
        ("snap-iv-18", 1, 90, 19),
        ("snap-iv-26", 1, 90, 27),
        ("snap-iv-26", 1, 20, 20),
        ("adhd-rs-iv", 0, 17, 0),
    ],
)
def test_another_form_is_refused(answers_cli, key, first, last, expected_number):
    values = [1] * (last - first + 1)
    result = score_numbers(key, range(first, last + 1), values)
    assert (result.reason, result.item, result.scales) == ("wrong_form", str(expected_number), {})
    with pytest.raises(NightchartError, match=f"not the form .* number {expected_number}\\."):
        answers_cli.score_file(format_wide_file("Q{}", values, first), key=key)


@pytest.mark.parametrize(
    ("name", "removed_prefixes", "other_forms"),
    [
        ("vanderbilt-parent", ("vadprs",), [("vadprs_", 55), ("Q", 26), ("Q", 43)]),
        ("vanderbilt-teacher", ("vadtrs",), [("vadtrs_", 43), ("Q", 26)]),
        ("snap-iv-26", (), [("Q", 20)]),
    ],
)
def test_key_approved_with_0_2_0_refuses_other_forms(name, removed_prefixes, other_forms):
    key = find_key(name)
    stored_key = replace(key, prefixes=key.prefixes + removed_prefixes, other_form_lengths=())
    key_set = ScoringKeySet(
        build_key_set_file({"form": ApprovedKey(dump_key(stored_key).decode())})
    )
    own_score, *other_scores = key_set.score(
        [
            json.dumps(["form", None, "9", [f"{prefix}{n + 1}" for n in range(size)], ["2"] * size])
            for prefix, size in [("Q", len(key.items)), *other_forms]
        ]
    )
    [expected] = score_responses(
        stored_key, [Response("a", list(key.items), ["2"] * len(key.items))]
    )
    assert (own_score.state, own_score.key_version) == ("scored", stored_key.version)
    assert (own_score.scales, own_score.screens) == (expected.scales, expected.screens)
    assert {score.state for score in other_scores} == {"skipped"}


@pytest.mark.parametrize("key", list_built_in_keys())
def test_own_items_are_accepted_in_any_order(key):
    items = list(find_key(key).items)
    random.Random(0).shuffle(items)
    assert score_numbers(key, [*items, "total", "Q99"], [2] * len(items) + [7, 7]).state == "scored"


def test_key_can_declare_numbers_outside_its_range(answers_cli):
    Path("site.toml").write_text('extends = "snap-iv-18"\nignored_items = ["19-25", 26]')
    assert answers_cli.get_totals(format_wide_file("{}", [1] * 26), key="site.toml") == [("a", 18)]
    columns = "".join(f"Q{number - 1} = {number}\n" for number in range(1, 19))
    Path("site.toml").write_text(f'extends = "snap-iv-18"\n[columns]\n{columns}')
    content = format_wide_file("Q{}", [3] * 9 + [0] * 9, start=0)
    [result] = answers_cli.score_file(content, key="site.toml")
    assert result["scales"]["inattention"]["value"] == 27


@pytest.mark.parametrize("label", ["전혀 혹은 그렇지 않다", "전혀 혹은 거의 그렇지 않다"])
def test_k_ars_lowest_label_is_zero(label):
    result = score_numbers("k-ars-parent", range(1, 19), [label] + ["자주 그렇다"] * 17)
    assert result.scales["total"].value == 34
