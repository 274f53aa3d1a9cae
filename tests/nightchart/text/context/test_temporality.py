"""The time of a span."""

import numpy as np
import pytest

from nightchart.text.context.temporality import EARLIER, NOW, UNSTATED, find_time_cues
from nightchart.text.pipeline import annotate_texts
from nightchart.text.spans import Spans


def find_target(text):
    """Return the time cues of `text`, and the span of its "88"."""
    annotated = annotate_texts([text])
    starts = np.array([annotated.text.index("88")])
    return find_time_cues(annotated), Spans.from_bounds(starts, starts + 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was 88.", UNSTATED),
        ("Previously it was 88.", EARLIER),
        ("At 7 years it was 88.", EARLIER),
        ("It is now 88.", NOW),
        ("On retesting it was 88.", NOW),
        ("2019년 3월 재검사에서 88이었다.", 2019 * 12 + 2),
        ("It was 88 (03/04/2021).", 2021 * 12 + 2),
        ("It is 88 (previously 71).", UNSTATED),
        ("Compared with previous testing, it is 88.", UNSTATED),
        ("검사 당시 88이었다.", UNSTATED),
        ("By the norms (Wechsler, 2014), it is 88.", UNSTATED),
    ],
)
def test_passage_states_the_time(text, expected):
    cues, target = find_target(text)
    assert cues.find_stated_times(target).tolist() == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He was tested two years ago. It was 88.", EARLIER),
        ("He moved house two years ago. It was 88.", UNSTATED),
        ("He has had no previous testing. It was 88.", UNSTATED),
    ],
)
def test_time_is_inherited_from_a_sentence_about_testing(text, expected):
    cues, target = find_target(text)
    assert cues.find_inherited_times(target.starts, np.array([0])).tolist() == [expected]
