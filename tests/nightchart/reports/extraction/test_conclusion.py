import pytest

from tests.support.report_facts import REPORTS, extract_facts

EXPECTED_IMPRESSIONS = {
    "K01": "Attention-Deficit/Hyperactivity Disorder, combined presentation (F90.2)",
    "K02": "Intellectual Disability, mild (F70)",
    "K04": "경계선 지적 기능 (R41.83)",
    "K09": "적응장애, 불안 동반",
    "K11": "Diagnosis deferred",
    "K12": "ADHD, 주의력결핍 우세형",
    "K13": "ADHD, 부분 관해",
    "E02": "Taken together, there are significant impairments of both intellectual and adaptive "
    "functioning which began in early childhood. In my opinion M. has a mild learning disability "
    "(ICD-11: disorder of intellectual development, mild).",
    "E06": "Major neurocognitive disorder, likely mixed Alzheimer and vascular etiology, "
    "mild stage.",
    "E08": "Major depressive disorder, single episode, moderate\nADHD not supported",
}


@pytest.mark.parametrize("report_id", REPORTS)
def test_a_reports_conclusion_is_quoted(report_id):
    facts = extract_facts(REPORTS[report_id]["text"])
    assert facts.impression == EXPECTED_IMPRESSIONS[report_id]
    assert facts.is_invalid == (report_id == "K11")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Diagnosis\nADHD, combined\nJane Doe, Ph.D.\nLicensed Psychologist", "ADHD, combined"),
        ("진단적 인상\nADHD\n\n2026. 3. 2.\n임상심리전문가 ○○○", "ADHD"),
        ("Impression\nHe has ADHD.\n\nJane Doe\n\nClinical Psychologist", "He has ADHD."),
        ("Impression and plan\nHe has ADHD. Medication is recommended.", "He has ADHD."),
        ("Primary diagnosis: ADHD\nSecondary diagnosis: ODD", "ADHD\nSecondary diagnosis: ODD"),
        ("Diagnosis: autism\nResults\nFSIQ 98\nSummary\nHe has ADHD.", "He has ADHD."),
        ("요약\n지능은 평균이다. ADHD로 판단된다. 치료가 필요하다.", "ADHD로 판단된다."),
        ("전체 IQ는 55이다. 지적장애로 사료된다. 특수교육을 권한다.", "지적장애로 사료된다."),
        ("He was given a diagnosis of ADHD two years ago. His FSIQ is 99.", None),
        ("The wound was closed in layers.", None),
        ("", None),
    ],
)
def test_only_the_conclusion_is_quoted(text, expected):
    assert extract_facts(text).impression == expected


def test_a_long_impression_is_quoted_where_it_names_a_diagnosis():
    text = "Impression\n" + "He is a pleasant boy who likes trains. " * 20 + "He has ADHD."
    assert extract_facts(text).impression == "He has ADHD."
    assert len(extract_facts("Impression\n" + "He has ADHD. " * 200).impression) <= 500
