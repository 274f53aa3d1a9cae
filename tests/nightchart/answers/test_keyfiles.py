"""Test the loading, validation, serialization and versioning of scoring keys."""

import pytest

from nightchart.answers.keyfiles import dump_key, find_key, list_built_in_keys, load_key
from nightchart.errors import NightchartError

MINIMAL_KEY = """
options.default = { 0 = 0, 1 = 1 }
items = { 1 = {}, 2 = {} }
scales.total.items = ["1-2"]
"""


@pytest.mark.parametrize("name", list_built_in_keys())
def test_built_in_key_has_credits_and_all_symptoms_and_round_trips(name):
    key = find_key(name)
    assert key.name == name
    assert key.credit
    assert key.sources
    assert len({item.symptom for item in key.items.values()} - {None}) == 18
    reloaded_key = load_key(dump_key(key))
    assert (reloaded_key, reloaded_key.version) == (key, key.version)


def test_version_depends_only_on_fields_that_affect_scores():
    version = load_key(MINIMAL_KEY).version
    assert version == "3419f03d41a834f6"  # Approvals store it, so no release may change it.
    reordered_key = MINIMAL_KEY.replace("0 = 0, 1 = 1", "1 = 1.0, 0 = 0")
    for equivalent_key in (
        f"\ufeff# A note\n{MINIMAL_KEY}".encode(),
        f'title = "T"\n{MINIMAL_KEY}',
        reordered_key,
    ):
        assert load_key(equivalent_key, "another name").version == version
    edits = [
        MINIMAL_KEY.replace("1 = 1 }", "1 = 2 }"),
        MINIMAL_KEY.replace("2 = {}", "2 = { reversed = true }"),
        MINIMAL_KEY.replace('"1-2"', "1"),
        MINIMAL_KEY + "no_answer = [9]",
        MINIMAL_KEY + "columns.first = 1",
        MINIMAL_KEY + "screens.high.at_least.total = 1",
        MINIMAL_KEY + 'wording = "another"',
    ]
    assert len({version, *(load_key(edit).version for edit in edits)}) == len(edits) + 1


def test_the_wording_digest_ignores_spacing_and_other_items():
    compute_digest = load_key(MINIMAL_KEY).compute_wording_digest
    assert compute_digest({"1": "A b", "2": "C"}) == compute_digest(
        {"Q2": "C", "1": " A  b", "name": "Name"}
    )
    assert compute_digest({"1": "A b", "2": "C"}) != compute_digest({"1": "C", "2": "A b"})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("total", "sum", "no scale `total`"),
        ("1-2", "1-3", "undefined item 1-3"),
        ('"1-2"', '"1-2", 2', "an item twice"),
        ("2 = {}", "2 = { reverse = true }", "unknown field `reverse`"),
        ("2 = {}", '2 = { symptom = "IA10" }', "IA1-IA9"),
        ("2 = {}", '2 = { symptom = "IA1" }', "needs `counts_from`"),
        ("2 = {}", "2 = { counts_from = 2 }", "at most 1"),
        ("2 = {}", '2 = { options = "other" }', "not defined"),
        ("1 = 1 }", '1 = 1, "1.0" = 2 }', "two values"),
        ("1 = 1 }", "1 = nan }", "options"),
        ("scales", "columns.x = 3\nscales", "undefined item 3"),
        ("scales", "screens.s.at_least.other = 1\nscales", "undefined scale `other`"),
        ("scales", 'scales.total.method = "count"\nscales', "no `counts_from`"),
        ("scales", 'extends = "asrs"\nscales', "asrs-v1.1"),
        ("scales", "scales scales", "line 4"),
    ],
)
def test_invalid_key_error_names_the_cause(old, new, cause):
    with pytest.raises(NightchartError, match=cause):
        load_key(MINIMAL_KEY.replace(old, new))


def test_an_unknown_name_lists_the_built_in_keys():
    with pytest.raises(NightchartError, match="k-ars-parent, k-ars-teacher"):
        find_key("k-ars")
