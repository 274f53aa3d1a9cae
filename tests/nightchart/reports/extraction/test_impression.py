import pytest

from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

BODY = "She was referred by her school because of slow progress.\nHer FSIQ is 101.\n\n"
CASES = [
    (
        "DIAGNOSES:\nADHD, combined.\n\nPLAN: We will begin parent training.\n\nHer mother agrees.",
        "ADHD, combined.",
    ),
    (
        "Conclusions\n- Autism, Level 2\n- ADHD: not met\n\nPlan\n- Speech therapy",
        "Autism, Level 2\n- ADHD: not met",
    ),
    (
        "Opinion\nShe drifts in arithmetic. Her profile is that of a Specific Learning Disorder.",
        "Her profile is that of a Specific Learning Disorder.",
    ),
    (
        "No diagnostic conclusions can be drawn from this visit. We will rebook.",
        "No diagnostic conclusions can be drawn from this visit.",
    ),
    (
        "■ Imp)\n#1. Mild intellectual disability\n#2. ADHD\n■ 제언\n- 특수교육 의뢰",
        "Mild intellectual disability\n#2. ADHD",
    ),
    (
        "요약: 지능이 낮음.\n\nAxis I: Enuresis\nAxis II: Moderate Mental Retardation",
        "Axis I: Enuresis\nAxis II: Moderate Mental Retardation",
    ),
    (
        "Diagnoses\n1. ADHD\n2. Misophonia\n3. Obesity",
        "ADHD\n2. Misophonia\n3. Obesity",
    ),
    (
        "Observations\nShe was calm.\nResults: Scores were even.\nDx: ADHD\n\nPage 1 of 1",
        "ADHD",
    ),
    (
        "학생은 인지적 자원이 제한되어 수업을 버거워하는 듯합니다. 학습 지원이 요망됩니다.",
        "학생은 인지적 자원이 제한되어 수업을 버거워하는 듯합니다.",
    ),
    (
        "검사자: 임상심리사 김○○\n\n[참고] 이 검사 하나만으로 ADHD를 진단할 수는 없습니다.",
        None,
    ),
]


@pytest.mark.parametrize(("ending", "expected"), CASES, ids=range(len(CASES)))
def test_impression_is_the_same_alone_and_in_a_batch(ending, expected):
    texts = ["Impression\nRuled out:", BODY + ending, "", "Autism\nSincerely"]
    assert extract_facts(annotate_texts(texts))[1].impression == expected
    assert extract_facts(annotate_texts(texts[1:2]))[0].impression == expected


def test_long_summary_is_quoted_from_its_first_diagnosis_to_its_last():
    expected = "She has ADHD. " + "She likes to draw horses. " * 30 + "She also has dyslexia."
    text = f"{BODY}Summary\nShe is nine. {expected} She swims."
    assert extract_facts(annotate_texts([text]))[0].impression == expected
