"""Tests of rating-scale scores, and of the details of every score. The texts are fictional."""

import random
from pathlib import Path

import pytest

from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

_LINES = Path(__file__).with_name("scale_scores.txt").read_text(encoding="utf-8").splitlines()
CASES = {
    text.replace("\\n", "\n").replace("\\t", "\t"): expected.strip()
    for text, _, expected in (line.rpartition(" =>") for line in _LINES if line[0] != "#")
}
INTERPRETATIONS = {
    "K-ARS 부모 18, 교사 18": ["normal", "clinical"],
    "K-ARS 18": [None],
    "CBCL Attention Problems was mildly elevated (T = 64).": ["borderline"],
    "CBCL Attention Problems was just under the clinical range (T = 68).": ["borderline"],
    "K-ARS 부모 20점(절단점 22점)": ["normal"],
    "CDI 23점 (cut-off 22)": ["clinical"],
    "CBCL attention problems 64T, aggression 65T, externalizing 64T": [
        *("normal", "borderline", "clinical")
    ],
    "CBCL 주의집중문제 68T로 임상 범위였다.": ["clinical"],
    "CBCL 주의집중문제\t70T\t준임상": ["borderline"],
    "CBCL attention problems T = 55, which is not in the clinical range.": ["normal"],
    "CBCL 주의집중문제 72T로 정상 범위를 벗어났다.": ["clinical"],
    "CBCL 주의집중문제 72T, 나머지는 정상 범위.": ["clinical"],
    "BDI-II 9 (29 or more is severe)": ["normal"],
    "BDI-II 10점(29점 이상 심한 수준)": ["normal"],
    "BDI-II was 30, and sleep is normal.": ["clinical"],
    "WIAT-4 Word Reading 65": [None],
    "WIAT-4 Reading 95 and Math 98, both average": ["normal", "normal"],
    "WIAT-4 Spelling was 60, but Reading 95 and Math 98 were both average": [
        None,
        "normal",
        "normal",
    ],
    "WIAT-4 Word Reading 65 (1st percentile, extremely low)": ["clinical"],
    "FSIQ 70 (borderline), VCI 71, WMI 80, PSI 82 (borderline)": [
        *("clinical", "borderline", "normal", "borderline")
    ],
    "Vineland-3 Communication 70, Socialization 90": ["clinical", "normal"],
}
DATES = {
    "검사일: 2025. 3. 4.\n전체 IQ 80\nK-ARS 20점": ["2025-03-04", "2025-03-04"],
    "생년월일: 2016년 5월 1일   평가일: 2025년 3월\n전체 IQ 80": ["2025-03"],
    "DOB: 1 May 2016\nDate of assessment: 14 March 2025\nFSIQ 80": ["2025-03-14"],
    "Date of evaluation: 03/14/2025\nFSIQ 80": ["2025-03-14"],
    "Date of evaluation: 03/04/2025\nFSIQ 80": ["2025"],
    "Date of evaluation: February 30, 2025\nFSIQ 80": ["2025-02"],
    "Date of birth: 2016-05-01\nDate of report: 2025-04-01\nFSIQ 80": [None],
    "Test date: 2025-03-04\nIn June 2021 his FSIQ was 92. Today his FSIQ is 80.": [
        *("2021-06", "2025-03-04")
    ],
    "Test date: 2025-03-04\nPreviously his BDI-II was 20.": [None],
}
SOURCES = {
    "K-WISC-V\n전체 IQ 80\nK-Vineland-II(모 면담) 적응행동조합 70\nSMS SQ 72": [
        *(("WISC", None), ("Vineland", "parent"), ("SMS", None))
    ],
    "Previously his WPPSI-IV FSIQ was 90. Today the WISC-V gave an FSIQ of 80.": [
        *(("WPPSI", None), ("WISC", None))
    ],
    "Previously his WPPSI-IV FSIQ was 90. Today his FSIQ is 80.": [("WPPSI", None), (None, None)],
    "ABAS-3 GAC 66 (teacher)": [("ABAS", "teacher")],
}
VALIDITY = {
    "Premorbid IQ was 110.": [False],
    "Previously his FSIQ was 90. Today's FSIQ is 60.\nCPT-3 omissions T 90\nK-ARS parent 20\n"
    "The results of this session are invalid.": [True, False, False, True],
    "Conners inattention: parent T 70, teacher T 50. The teacher's Conners was invalid.": [
        *(True, False)
    ],
}
DETAILS = [
    (lambda score: score.interpretation, INTERPRETATIONS),
    (lambda score: score.tested_on, DATES),
    (lambda score: (score.instrument, score.informant), SOURCES),
    (lambda score: score.is_valid, VALIDITY),
]
DETAIL_CASES = [(text, getter, cases[text]) for getter, cases in DETAILS for text in cases]
TEXTS = [*CASES, *(text for text, _, _ in DETAIL_CASES)]


def extract_scores(texts):
    return {
        text: facts.scores
        for text, facts in zip(texts, extract_facts(annotate_texts(texts)), strict=True)
    }


@pytest.fixture(scope="module")
def scores_by_text():
    return extract_scores(TEXTS)


def format_score(score):
    fields = score.instrument, score.measure, f"{score.value:g}", score.informant
    return "*" * (not score.is_current) + " ".join(filter(None, fields))


@pytest.mark.parametrize("text", CASES, ids=range(len(CASES)))
def test_scale_scores_are_extracted(text, scores_by_text):
    scores = [score for score in scores_by_text[text] if score.measure != "adaptive_composite"]
    assert "; ".join(map(format_score, scores)) == CASES[text], text


@pytest.mark.parametrize(("text", "getter", "expected"), DETAIL_CASES, ids=range(len(DETAIL_CASES)))
def test_score_details_are_filled(text, getter, expected, scores_by_text):
    assert [*map(getter, scores_by_text[text])] == expected, text


def test_shuffled_fragments_have_exact_quotes_in_any_batch():
    generator, words = random.Random(22), " ".join(TEXTS).split(" ")
    starts = (generator.choices(range(len(words)), k=3) for _ in range(400))
    texts = [" ".join(word for i in group for word in words[i : i + 5]) for group in starts]
    scores_by_text = extract_scores(texts)
    assert extract_scores(texts[::-1]) == scores_by_text
    assert sum(map(len, scores_by_text.values())) > 100
    for text, scores in scores_by_text.items():
        for score in scores:
            assert text[score.start_char : score.end_char] == score.quote
            assert f"{abs(score.value):g}" in score.quote


@pytest.mark.parametrize("text", ["", "K-ARS", "K-ARS 99", "teacher 20", "Scale\tT\nCBCL"])
def test_batch_without_a_score_gives_an_empty_list(text):
    assert extract_scores([text]) == {text: []}


def test_scale_scores_are_not_model_features():
    [facts] = extract_facts(annotate_texts(["Vineland-3 Communication 64. BDI-II 20."]))
    assert (len(facts.scores), facts.usable, facts.is_psychological) == (2, [], False)
