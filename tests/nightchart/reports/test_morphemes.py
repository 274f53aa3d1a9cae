"""Test which differences between phrases survive reduction to morphemes."""

import pytest

from nightchart.reports.korean import create_mecab_analyzer
from nightchart.reports.morphemes import split_into_morphemes

KOREAN_ANALYZER = create_mecab_analyzer()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("주의력 문제가 있었다", "주의력 문제가 없었다"),
        ("집중하였다", "집중하지 못하였다"),
        ("산만하다", "산만하지 않다"),
        ("안정된 정서", "불안정한 정서"),
        ("언어 능력", "비언어 능력"),
        ("적절한 행동", "부적절한 행동"),
        ("an attention problem", "no attention problem"),
        ("he can wait", "he can't wait"),
    ],
)
def test_negation_changes_the_morphemes(first, second):
    assert split_into_morphemes(first, KOREAN_ANALYZER) != split_into_morphemes(
        second, KOREAN_ANALYZER
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("과잉행동은", "과잉 행동이"),
        ("검사결과는", "검사 결과"),
        ("difficulties with classes and tasks", "difficulty class task"),
    ],
)
def test_variants_of_a_phrase_have_the_same_morphemes(first, second):
    assert split_into_morphemes(first, KOREAN_ANALYZER) == split_into_morphemes(
        second, KOREAN_ANALYZER
    )
