"""Test how a label's severity is read, and the checks that follow from a label's meaning."""

import pytest

from nightchart.reports.consistency.checks import Checks
from nightchart.reports.consistency.label_mapping import map_labels
from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

ID = "intellectual_disability"
CONFLICT = "conflicting_impression"
LEARNED_RANGES = {"other": {"fsiq": (55, 130)}, "ADHD": {"fsiq": (62, 130)}}
CONFLICT_CASES = [
    ("mild ID", "Impression: Intellectual disability, mild", None),
    ("mild ID", "Impression: Moderate intellectual disability", CONFLICT),
    ("mild ID", "Impression: Intellectual disability (F71)", CONFLICT),
    ("mild ID", "Impression: Intellectual disability", None),
    ("mild ID", "Impression: Mild intellectual disability; severe language disorder", None),
    ("F71", "진단적 인상: 경도 지적장애", CONFLICT),
    ("F71", "진단적 인상: 중등도 지적장애", None),
    ("both", "Impression: ADHD and severe intellectual disability", None),
    ("other", "His FSIQ was 66. Impression: Language disorder", "conflicting_scores"),
    ("other", "His FSIQ was 78. Impression: Language disorder", None),
    ("ADHD", "His FSIQ was 66. Impression: ADHD", "conflicting_scores"),
]


@pytest.fixture(scope="module")
def facts_by_text():
    texts = [text for _, text, _ in CONFLICT_CASES]
    return dict(zip(texts, extract_facts(annotate_texts(texts)), strict=True))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        *(
            (label, {ID: ("mild",)})
            for label in ("mild ID", "ID_mild", "F70", "F70.9", "경도 지적장애", "지적장애(경도)")
        ),
        *(
            (label, {ID: ("mild",)})
            for label in ("ADHD + mild ID", "ID, mild + ADHD", "ADHD, ID (mild)", "F70_F90")
        ),
        ("최중도 지적장애", {ID: ("profound",)}),
        ("mild to moderate ID", {ID: ("mild", "moderate")}),
        ("mild or moderate ID", {ID: ("mild", "moderate")}),
        *(
            (label, {ID: ("moderate", "severe", "profound")})
            for label in ("F71-F73", "ID, moderate or worse", "중등도 이상 지적장애")
        ),
        ("severe ADHD", {"adhd": ("severe",)}),
        *((label, {}) for label in ("ID", "F70-F79", "F79", "mild", "ID with severe aggression")),
    ],
)
def test_severity_is_read_from_words_and_codes(label, expected):
    assert map_labels([label])[label].severities == expected


@pytest.mark.parametrize(("label", "text", "expected"), CONFLICT_CASES)
def test_conflicting_severity_or_low_iq_goes_to_review(facts_by_text, label, text, expected):
    checks = Checks(["ADHD", "mild ID", "F71", "both", "other"], LEARNED_RANGES)
    assert checks.find_conflict(label, facts_by_text[text]) == expected


def test_low_iq_is_no_conflict_if_no_label_is_intellectual_disability(facts_by_text):
    facts = facts_by_text["His FSIQ was 66. Impression: Language disorder"]
    assert Checks(["ADHD", "other"], {}).find_conflict("other", facts) is None
