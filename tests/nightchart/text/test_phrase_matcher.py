"""Test the batch matcher against a plain regular expression."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightchart.text.phrase_matcher import PhraseMatcher
from nightchart.text.tokenizer import tokenize_text

MATCHER = PhraseMatcher(
    {
        "measures.iq": ["IQ", "full scale", "full scale iq", "지능 지수"],
        "measures.other": ["emotional iq", "지능"],
        "words": ["ab", "ab ba", "가나"],
    }
)


def find_phrases(text, *selectors):
    spans = MATCHER.match_phrases(tokenize_text(f"\n{text}\n")).get_spans(*selectors)
    return [text[start - 1 : end - 1] for start, end in zip(spans.starts, spans.ends, strict=True)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "full scale iq, full-scale, fullscale iq",
            ["full scale iq", "full-scale", "fullscale iq"],
        ),
        ("antique liquid iq85 iq는", ["iq", "iq"]),
        ("전체지능지수는, 지능 지수, 하지 능히", ["지능지수", "지능 지수"]),
        ("full\tscale, full\nscale", []),
        ("emotional iq", ["emotional iq"]),
    ],
)
def test_longest_phrase_matches_at_word_boundaries(text, expected):
    assert find_phrases(text, "measures") == expected


def test_unknown_selector_is_an_error():
    with pytest.raises(KeyError, match="missing"):
        find_phrases("iq", "measures.missing")


@given(st.lists(st.sampled_from(["ab", "ba", "가", "나", " ", ",", "1"]), max_size=20))
def test_matches_equal_those_of_a_regular_expression(pieces):
    text = " ".join("".join(pieces).split())
    assert find_phrases(text, "words") == re.findall(r"(?<![a-z])ab(?: ?ba)?(?![a-z])|가나", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hint hints hinted", ["hint", "hints", "hinted"]),
        ("hin chintz ago g", []),
        ("talk excessively, talk-excess, talk ex", ["talk excessively", "talk-excess"]),
        ("sit sitting", ["sit"]),
        ("hints가 산만하다 * going", ["hints", "산만", "*", "going"]),
    ],
)
def test_stem_matches_to_end_of_word(text, expected):
    matcher = PhraseMatcher({"words": ["hint*", "talk exc*", "go*", "sit", "산만*", "*"]})
    spans = matcher.match_phrases(tokenize_text(f"\n{text}\n")).get_spans("words")
    bounds = zip(spans.starts - 1, spans.ends - 1, strict=True)
    assert [text[start:end] for start, end in bounds] == expected
