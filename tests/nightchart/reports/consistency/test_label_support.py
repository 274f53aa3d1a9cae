"""Test conflict checks on conclusions appended to unambiguous findings, in three layouts."""

import pytest

from nightchart.reports.consistency.checks import Checks
from nightchart.reports.extraction import extract_facts as extract_batch_facts
from nightchart.text.pipeline import annotate_texts
from tests.support.report_facts import batch_facts, extract_facts, load_cases

CASES = load_cases("endings.txt", 2)
CHECKS = Checks(["ADHD", "ID"], {})
FINDINGS = {
    ("ADHD", True): "He fidgets, interrupts and is easily distracted.\n\nFSIQ = 102, GAC = 95",
    ("ID", True): "He spoke late and needs help with dressing.\n\nFSIQ = 55, GAC = 52",
    ("ADHD", False): "수업 중 산만하고 충동적이다.\n\n전체 IQ 102, 사회지수 95",
    ("ID", False): "언어 발달이 늦었고 옷 입기에 도움이 필요하다.\n\n전체 IQ 55, 사회지수 52",
}
LAYOUTS = {
    True: (
        "Findings\n{}\nDiagnostic Impression\n{}\nPlan: feedback in 2 weeks",
        "Findings\n{}\nSummary\n{}",
        "Dear Dr Lee,\n\n{}\n\n{}\n\nI will write to the school.\nYours sincerely",
    ),
    False: (
        "[검사 결과]\n{}\n[진단적 인상]\n{}\n[계획] 2주 후 면담",
        "검사 결과\n{}\n종합 소견\n{}",
        "{}\n\n{}\n\n결과는 보호자에게 설명할 예정이다.",
    ),
}


def build_texts(label, ending):
    is_english = ending.isascii()
    return [layout.format(FINDINGS[label, is_english], ending) for layout in LAYOUTS[is_english]]


get_case_facts = batch_facts(text for _, *case in CASES for text in build_texts(*case))


def is_expected_reason(expected, reason):
    return {"keep": not reason, "review": bool(reason), "invalid": reason == "invalid_session"}[
        expected
    ]


@pytest.mark.parametrize(("expected", "label", "ending"), CASES, ids=range(len(CASES)))
def test_label_is_allowed_only_if_the_conclusion_supports_it(expected, label, ending):
    for text in build_texts(label, ending):
        assert is_expected_reason(expected, CHECKS.find_conflict(label, get_case_facts(text))), text


def test_only_an_uncontradicted_affirmation_keeps_the_label():
    cases = load_cases("diagnosis_statements.txt", 1)
    texts = [f"{FINDINGS['ADHD', True]}\nImpression: {conclusion}" for _, conclusion in cases]
    actual = [
        ["review" if CHECKS.find_conflict("ADHD", facts) else "keep", conclusion]
        for facts, (_, conclusion) in zip(
            extract_batch_facts(annotate_texts(texts)), cases, strict=True
        )
    ]
    assert actual == cases


@pytest.mark.parametrize("is_english", [True, False])
def test_letter_closing_is_not_a_conclusion(is_english):
    text = LAYOUTS[is_english][2].format(FINDINGS["ADHD", is_english], "")
    assert CHECKS.find_conflict("ADHD", extract_facts(text)) is None


def test_remark_among_results_does_not_override_the_summary():
    text = "Results\nFSIQ 102. The ratings are consistent with ADHD.\nSummary\nADHD is a stretch."
    assert CHECKS.find_conflict("ADHD", extract_facts(text)) == "conflicting_impression"


def test_disclaimer_sentence_does_not_invalidate_the_session():
    notice = "This document is confidential. Scores taken out of context are unreliable.\n\n"
    assert not extract_facts(notice + FINDINGS["ADHD", True]).is_invalid


def test_supporting_conclusion_is_required_only_for_patient_diagnoses():
    vague_conclusion = "\nConclusion\nMore work lies ahead."
    assert CHECKS.find_conflict("ADHD", extract_facts("He fidgets." + vague_conclusion))
    study_text = "The study had 40 participants who fidget."
    assert not CHECKS.find_conflict("ADHD", extract_facts(study_text + vague_conclusion))
    assert not Checks(["Surgery", "Urology"], {}).find_conflict(
        "Surgery", extract_facts(vague_conclusion)
    )
