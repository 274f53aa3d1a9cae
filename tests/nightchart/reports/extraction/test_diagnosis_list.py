import pytest

from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

ID = "intellectual_disability"
# Each conclusion, with its diagnosis, code, status, and severity or presentation if it has them.
CASES = {
    "ADHD, combined presentation, moderate": ["adhd F90.2 affirmed moderate combined"],
    "R/O ADHD": ["adhd F90.9 suspected"],
    "ADHD was ruled out.": ["adhd F90.9 excluded"],
    "A diagnosis of ADHD is deferred.": ["adhd F90.9 deferred"],
    "F90.0 ADHD": ["adhd F90.0 affirmed"],
    "Intellectual disability (F71)": [f"{ID} F71 affirmed moderate"],
    "ADHD, mild intellectual disability": ["adhd F90.9 affirmed", f"{ID} F70 affirmed mild"],
    "Intellectual disability, mild to moderate": [f"{ID} F79 affirmed"],
    "Intellectual disability with severe tantrums": [f"{ID} F79 affirmed"],
    "He meets criteria for intellectual disability. Severity is moderate.": [
        f"{ID} F71 affirmed moderate"
    ],
    "She has a mild learning disability.": [f"{ID} F70 affirmed mild"],
    "1. F81.0 Specific learning disorder\n2. F81.2 Specific learning disorder": [
        "learning_disorder F81.0 affirmed",
        "learning_disorder F81.2 affirmed",
    ],
    "Generalized Anxiety Disorder\nADHD, in full remission": [
        "anxiety_disorder F41.1 affirmed",
        "adhd F90.9 historical",
    ],
    "His brother has ADHD.": [],
    "주의력결핍 과잉행동장애, 부주의 우세형": ["adhd F90.0 affirmed inattentive"],
    "자폐스펙트럼장애이며, 중등도의 지적장애가 동반되어 있다.": [
        "autism F84.0 affirmed",
        f"{ID} F71 affirmed moderate",
    ],
    "최중도 지적장애": [f"{ID} F73 affirmed profound"],
    "경도 지적장애 의증": [f"{ID} F70 suspected mild"],
}


def build_report(conclusion):
    return f"History\nHe is nine.\n\nDiagnostic impression\n{conclusion}"


@pytest.fixture(scope="module")
def diagnoses_by_conclusion():
    facts = extract_facts(annotate_texts([build_report(conclusion) for conclusion in CASES]))
    return {conclusion: entry.diagnoses for conclusion, entry in zip(CASES, facts, strict=True)}


@pytest.mark.parametrize("conclusion", CASES)
def test_conclusion_is_listed_with_exact_offsets(diagnoses_by_conclusion, conclusion):
    descriptions = []
    for entry in diagnoses_by_conclusion[conclusion]:
        fields = entry.diagnosis, entry.icd10, entry.status, entry.severity, entry.presentation
        descriptions.append(" ".join(filter(None, fields)))
        assert build_report(conclusion)[entry.start_char : entry.end_char] == entry.quote
    assert descriptions == CASES[conclusion]


def test_text_with_no_conclusion_has_empty_lists():
    [facts] = extract_facts(annotate_texts(["The wound was closed in two layers."]))
    assert (facts.diagnoses, facts.symptoms, facts.scores, facts.text_flags) == ([], [], [], [])
