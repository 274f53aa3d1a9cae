"""Test conflict checks on conclusions written as lists, Axis lines and clinical shorthand."""

import pytest

from nightchart.reports.consistency.checks import Checks
from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

CHECKS = Checks(["ADHD", "ID", "both", "other"], {})
REPORT_BODIES = {
    "ADHD": "Observations: He was restless and made careless errors.\nResults: FSIQ 102.\n\n",
    "ID": "Observations: He needs help with dressing.\nResults: FSIQ 64.\n\n",
}


def get_conflict_reason(label, conclusion):
    [facts] = extract_facts(annotate_texts([REPORT_BODIES[label] + conclusion]))
    return CHECKS.find_conflict(label, facts)


@pytest.mark.parametrize(
    ("label", "conclusion"),
    [
        ("ID", "Diagnosis: Language disorder\nRuled out:\nAutism\nIntellectual disability"),
        ("ADHD", "Diagnosis: Dyslexia\nRuled out:\n\nAutism\nADHD"),
        ("ADHD", "진단: 우울장애\n배제된 진단:\nADHD\n품행장애"),
        ("ADHD", "진단: 우울장애\n배제된 진단: 품행장애, ADHD"),
        ("ADHD", "Diagnoses:\n\n# ADHD, ruled out\nSleeps badly.\n\n# Anxiety disorder\nMild."),
        ("ADHD", "Imp) Anxiety disorder\nRec) Reassess if he meets criteria for ADHD"),
        ("ADHD", "Imp) 적응장애\nRec) ADHD, 틱 재평가"),
        ("ID", "소견: 지적장애 진단은 부적절하다고 판단된다."),
        ("ID", "소견: 지적장애 진단은 과하다고 판단된다."),
        ("ADHD", "소견: ADHD는 근거가 약하다고 사료됨."),
        ("ADHD", "소견: ADHD 가능성은 적다고 판단됨."),
        ("ADHD", "Impression: ADHD that has been ruled out."),
        ("ADHD", "Summary: The ratings do not support and confirm ADHD."),
    ],
)
def test_denied_diagnosis_conflicts_with_its_label(label, conclusion):
    assert get_conflict_reason(label, conclusion) == "conflicting_impression"


@pytest.mark.parametrize(
    ("label", "conclusion"),
    [
        (
            "ADHD",
            "Diagnoses\n  Axis I ADHD, combined type\n  Axis II none\n  Axis III not present.",
        ),
        ("ADHD", "Diagnosis:\nAxis I - ADHD,\nAxis II - ruled out."),
        ("ADHD", "진단\n  축 I. 주의력결핍 과잉행동장애\n  축 II. 해당 없음"),
        ("ADHD", "진단\nAxis I. ADHD, combined type\n  품행장애는 기준 미충족\nAxis II. 없음"),
        ("ADHD", "Diagnoses:\n\n# ADHD\nNo side effects.\n\n# Anxiety\nMild."),
        ("ADHD", "## Diagnoses\n\n### ADHD, combined\nStable.\n\n### Anxiety\nMild."),
        ("ADHD", "Impression\nRuled out:\nAutism\nConfirmed:\nDyslexia\nADHD"),
        ("ADHD", "Impression\nRuled out: autism\nADHD, combined type"),
        ("ADHD", "Imp) ADHD\nRec) no medication"),
        ("ADHD", "Impression: ADHD that has not responded to behavioural measures."),
        ("ID", "Summary: Scores are not due to fatigue and indicate intellectual disability."),
        ("ID", "요약: 지적장애일 가능성이 적지 않다."),
        ("ID", "결론: 원인을 알 수 없는 경도 지적장애."),
        ("ID", "소견: 지적장애 진단이 타당하다고 판단된다."),
        ("ADHD", "소견: ADHD라고 판단된다."),
    ],
)
def test_affirmed_diagnosis_supports_its_label(label, conclusion):
    assert get_conflict_reason(label, conclusion) is None


def test_shorthand_plan_is_not_quoted_in_the_impression():
    [facts] = extract_facts(annotate_texts(["Imp) ADHD\nRec) parent training"]))
    assert facts.impression == "ADHD"


def test_axis_line_of_the_next_text_does_not_affect_a_short_text():
    assert extract_facts(annotate_texts(["없음", "Axis I"]))[0].impression is None


def test_verdict_after_a_long_recap_is_quoted():
    recap = "She works as a clerk, lives alone and manages her money without help. " * 9
    [facts] = extract_facts(annotate_texts([f"Impression: {recap}No disorder is diagnosed."]))
    assert "No disorder" in facts.impression
