"""Test what a verdict on validity applies to. All sentences are synthetic."""

import pytest

from nightchart.reports.extraction.validity import find_invalidity
from nightchart.text.pipeline import annotate_texts

CASES = [
    ("", "People with scores like these often do not trust their friends."),
    ("", "Individuals with this profile find test results unreliable."),
    ("", "공단은 검사의 신뢰도가 떨어진다고 주장하였으나 심리사는 결과가 타당하다고 보았다."),
    ("", "Counsel argued that the scores are invalid."),
    ("", "Testing in 2019 was invalid."),
    ("", "His performance on homework is unreliable."),
    ("", "This screening should not be used for diagnosis alone."),
    ("", "There was no poor effort, and a retest is not needed."),
    ("session", "His effort was variable, likely making these scores an underestimate."),
    ("session", "It reflects her headache, and must not be used for diagnosis."),
    ("session", "The session yielded nothing usable."),
    ("session", "Valid results could not be obtained."),
    ("session", "These results aren't valid."),
    ("session", "The FSIQ was 70. It is my view that this administration is not valid."),
    ("session", "He left one scale blank. This score is not a valid measure of her intelligence."),
    ("fsiq", "His FSIQ was 71. However, this figure is not reliable."),
    ("adaptive", "The Vineland ratings are invalid."),
    ("adaptive session", "The WISC-V and Vineland results are invalid."),
]


@pytest.mark.parametrize(("expected", "text"), CASES)
def test_verdict_applies_to_its_subject(expected, text):
    assert find_invalidity(annotate_texts([text])).targets == [set(expected.split())]


def test_verdicts_are_independent_of_batch():
    targets = find_invalidity(annotate_texts([text for _, text in CASES])).targets
    assert targets == [set(expected.split()) for expected, _ in CASES]
