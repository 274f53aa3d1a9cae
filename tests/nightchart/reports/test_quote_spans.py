"""Test the expansion of a word to the phrase that is quoted."""

import pytest

from nightchart.reports.quote_spans import find_phrase_spans
from nightchart.text.pipeline import annotate_texts


@pytest.mark.parametrize(
    "annotated_text",
    [
        "He was polite, but «left his seat ^repeatedly and hummed».",
        "He sat for an hour with the examiner and «^left his seat twice» when it rained.",
        "«Conceptual, social and practical skills are ^poor».",
        "«^Once, he ran into the road».",
        "«K-ARS ^부모 34점», 교사 38점이다.",
        "인사를 잘하였으나 «수업 중 자리를 ^이탈하고» 말이 많았다.",
        "«3^년가량 언어치료를 받고 있다».",
        "«모 보고 상 ^산만하다고 한다».",
        "«Full Scale IQ was ^54» (95% CI 50-62, first centile).",
        "«전체IQ\t^104\t61\t평균»",
        "«^Fidgeting: absent»",
        "«He denies fidgeting, ^restlessness».",
        "In most of the «lessons we saw there he ^wandered around the room» for a very long time.",
    ],
)
def test_a_phrase_is_whole_words_of_one_clause(annotated_text):
    text = annotated_text.replace("«", "").replace("»", "")
    annotated = annotate_texts([text.replace("^", "")])
    offsets = annotated.text_spans.starts + text.index("^")
    phrases = find_phrase_spans(annotated, annotated.passages[:1], offsets)
    expected = annotated_text.partition("«")[2].partition("»")[0].replace("^", "")
    assert annotated.get_quotes(phrases.starts, phrases.ends) == [expected]
