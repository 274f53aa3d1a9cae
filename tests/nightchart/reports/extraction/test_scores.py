import json
import os
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.reports.extraction.scores import extract_scores
from nightchart.text.pipeline import annotate_texts
from tests.support.report_facts import REPORTS, batch_facts, extract_facts, load_cases

CASES = load_cases("scores.txt", 2)
get_case_facts = batch_facts(text for *_, text in CASES)


@pytest.mark.parametrize(("fsiq", "adaptive", "text"), CASES, ids=range(len(CASES)))
def test_only_the_patients_current_scores_are_extracted(fsiq, adaptive, text):
    facts = get_case_facts(text)
    expected = [None if value == "-" else float(value) for value in (fsiq, adaptive)]
    assert [facts.fsiq, facts.adaptive_score] == expected


@pytest.mark.parametrize("report_id", REPORTS)
def test_scores_are_independent_of_unicode_form_and_line_endings(report_id):
    report = REPORTS[report_id]
    original_text = report["text"]
    full_width_text = original_text.translate(
        {code: code + 0xFEE0 for code in range(ord("0"), ord("9") + 1)}
    )
    texts = (
        original_text,
        full_width_text,
        original_text.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", original_text),
    )
    for text, facts in zip(texts, map(batch_facts(texts), texts), strict=True):
        assert (facts.fsiq, facts.adaptive_score) == (report["fsiq"], report["adaptive_score"])
        for score in facts.scores:
            assert text[score.start_char : score.end_char] == score.quote
            assert f"{score.value:g}" in unicodedata.normalize("NFKC", score.quote)


def test_earlier_tests_and_estimates_are_listed_but_not_used():
    text = "Premorbid IQ was 116. In 2019 his FSIQ was 98. FSIQ is now 79, and PSI 68."
    facts = extract_facts(text)
    assert [(score.measure, score.is_current, score.quote) for score in facts.scores] == [
        ("premorbid_iq", False, "Premorbid IQ was 116"),
        ("fsiq", False, "FSIQ was 98"),
        ("fsiq", True, "FSIQ is now 79"),
        ("psi", True, "PSI 68"),
    ]
    text = f"\n\n{text}"  # A batch starts with a blank line.
    assert sorted(facts.usable) == [("fsiq", 79, text.index("79")), ("psi", 68, text.index("68"))]


def test_an_invalid_session_leaves_only_the_parents_adaptive_score():
    facts = extract_facts(REPORTS["K11"]["text"])
    assert facts.is_invalid
    assert [(measure, value) for measure, value, _ in facts.usable] == [("adaptive", 96)]


def test_a_table_is_current_though_no_heading_ends_the_history():
    facts = extract_facts("History: His IQ was 44 two years ago.\nVCI\t62\t1\nFSIQ\t55\t0.1")
    assert facts.fsiq == 55


_TEXT_FRAGMENTS = (
    "FSIQ|IQ|전체 지능|SQ|VCI|Vineland|composite|WISC-V|68|104|57.3|2021|55-70"
    "|percentile|점수|각각|from|to"
    "|previously|Impression:|Summary|ADHD|invalid|not|results|(|)|,|.|...|:|/|\n|\t| | |은|→"
)
_TEXT_STRATEGY = st.builds(
    str.join,
    st.sampled_from(["", " "]),
    st.lists(st.sampled_from([*_TEXT_FRAGMENTS.split("|"), "|"]), max_size=30),
)


@settings(max_examples=20)
@given(st.lists(_TEXT_STRATEGY, min_size=15, max_size=20))
def test_any_text_gives_exact_quotes(texts):
    for text, facts in zip(texts, map(batch_facts(texts), texts), strict=True):
        assert all(text[score.start_char : score.end_char] == score.quote for score in facts.scores)
        assert facts.impression is None or facts.impression in text
        usable_scores = {measure: value for measure, value, _ in facts.usable}
        assert (usable_scores.get("fsiq"), usable_scores.get("adaptive")) == (
            facts.fsiq,
            facts.adaptive_score,
        )


def test_custom_lexicon_adds_measure_and_label_names(tmp_path):
    (tmp_path / "measures.toml").write_text('[measures]\nfsiq = ["Gesamtwert (G+)"]')
    (tmp_path / "diagnoses.toml").write_text('[[diagnoses]]\nid = "adhd"\nlabels = ["Clinic A"]')
    program = """
import json
from nightchart.reports.consistency.checks import Checks
from tests.support.report_facts import extract_facts

checks = Checks(["clinic_a", "ADHD"], {})
facts = extract_facts("Gesamtwert (G+): 71")
print(json.dumps([facts.fsiq, checks.describe("clinic_a").diagnoses]))
"""
    environment = os.environ | {"NIGHTCHART_LEXICON": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert json.loads(output) == [71, ["adhd"]]


def test_hyphen_inside_a_korean_measure_name_is_accepted():
    assert extract_facts("전체 지-능은 85였다.").fsiq == 85
    assert extract_facts("사회 지-수는 61이다.").adaptive_score == 61


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Index\tPrevious\tCurrent\nFSIQ\t68\t", [("fsiq", 68, False)]),
        (
            "His mother, a carrier, has an IQ of 105 and describes it.\n\nFSIQ 57.",
            [("fsiq", 57, True)],
        ),
        (
            "전체 IQ는 72였다. K-CTONI-2에서는 IQ 96이었다.",
            [("fsiq", 72, True), ("nviq", 96, True)],
        ),
        ("최저점을 받은 탓이다(언어이해 50, 작업기억 69).", [("vci", 50, True), ("wmi", 69, True)]),
        ("FSIQ 49로 측정되었다. 금번 검사 결과는 타당하지 않다.", [("fsiq", 49, False)]),
        (
            "Background\nBen walked late.\n\nA morning of puzzles\nHis FSIQ was 63.",
            [("fsiq", 63, True)],
        ),
        (
            "WISC-V FSIQ 90.\nBRIEF-2 Working Memory: 76",
            [("fsiq", 90, True), ("working_memory_t", 76, True)],
        ),
        (
            "Scores were 68 in Verbal Comprehension and 72 in Working Memory.",
            [("vci", 68, True), ("wmi", 72, True)],
        ),
    ],
)
def test_scores_are_listed_with_measure_and_session(text, expected):
    scores = extract_facts(text).scores
    assert [(score.measure, score.value, score.is_current) for score in scores] == expected


def extract_batch_scores(texts):
    """Return each text's scores, and its usable values without their offsets in the batch."""
    results = extract_scores(annotate_texts(texts), [set()] * len(texts))
    return [(result.scores, [entry[:2] for entry in result.usable]) for result in results]


def test_scores_do_not_depend_on_neighbors_in_a_batch():
    texts = [text for *_, text in CASES] + ["FSIQ", "80", "Index\tPercentile", "FSIQ\t45", ""]
    assert extract_batch_scores(texts) == extract_batch_scores(texts[::-1])[::-1]


def test_repeated_row_gives_one_score_for_each_repetition():
    [(scores, usable)] = extract_batch_scores(["| VCI | 62\n" * 5000])
    assert (len(scores), usable) == (5000, [("vci", 62)])


def test_trace_explains_a_null_iq():
    annotated = annotate_texts(["FSIQ 85. His FSIQ of 58 is low."], trace=True)
    extract_scores(annotated, [set()])
    assert [entry.rule for entry in annotated.trace].count("values_disagree") == 2
