"""Test assertions in the tab-separated table rows that document extraction produces."""

import pytest

from nightchart.text import assertion_at


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Hyperactivity\tNo\nInattention\tYes",
            {"Hyperactivity": "negated", "Inattention": "present"},
        ),
        ("Tics\t\tNo\nRestless in class.", {"Tics": "negated", "Restless": "present"}),
        ("과잉행동\t있음\n부주의\t없음", {"과잉행동": "present", "부주의": "negated"}),
    ],
)
def test_answer_applies_only_to_its_row(table, expected):
    spans = {word: (table.index(word), table.index(word) + len(word)) for word in expected}
    assert {word: assertion_at(table, *span) for word, span in spans.items()} == expected
