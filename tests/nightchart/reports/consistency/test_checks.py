import json
from random import Random
from types import SimpleNamespace

import pytest

from nightchart.reports.consistency.checks import Checks, Limits
from nightchart.reports.consistency.score_ranges import learn_ranges
from nightchart.synthetic.reports import generate_reports
from tests.support.report_facts import REPORTS, batch_facts, extract_facts, load_cases

CASES = load_cases("conclusions.txt", 1)
TWO_LABEL_CHECKS = Checks(["ADHD", "ID"], {})
ADHD, ID = "adhd", "intellectual_disability"
get_case_facts = batch_facts(text for _, text in CASES)


def get_allowed_labels(checks, labels, text, get_facts=extract_facts):
    facts = get_facts(text)
    return [label for label in labels if not checks.find_conflict(label, facts)]


@pytest.mark.parametrize(("expected", "text"), CASES, ids=range(len(CASES)))
def test_only_labels_consistent_with_the_report_are_allowed(expected, text):
    if expected == "invalid":
        assert TWO_LABEL_CHECKS.find_conflict("ID", get_case_facts(text)) == "invalid_session"
    else:
        labels = get_allowed_labels(TWO_LABEL_CHECKS, ["ADHD", "ID"], text, get_case_facts)
        assert ("+".join(labels) or "-") == expected


def test_full_reports_allow_only_their_own_label():
    labels = ["ADHD", "ID", "both", "other"]
    checks = Checks(labels, {})
    allowed_labels = {
        report_id: get_allowed_labels(checks, labels, report["text"])
        for report_id, report in REPORTS.items()
    }
    assert allowed_labels == {
        **{report_id: ["ADHD"] for report_id in ("K01", "K12", "K13")},
        **{report_id: ["ID"] for report_id in ("K02", "E02")},
        **{report_id: ["other"] for report_id in ("K04", "K09", "E06", "E08")},
        "K11": [],
    }
    assert get_allowed_labels(checks, labels, "Impression: ADHD and mild ID") == ["both"]


@pytest.mark.parametrize(
    ("label", "diagnoses"),
    [
        *((label, [ADHD]) for label in ("ADHD", "F90.0", "F900", "adhd_combined", "주의력결핍")),
        *((label, [ID]) for label in ("ID", "지적장애", "F70-F79", "mild ID", "MR", "F7x", ID)),
        ("IntellectualDisability", [ID]),
        ("ADHD+ID", [ADHD, ID]),
        ("F70_F90", [ADHD, ID]),
        ("ADHD without ID", [ADHD]),
        *(
            (label, [])
            for label in ("non-ADHD", "ADHD 아님", "civic", "0", "Surgery", "MR imaging")
        ),
    ],
)
def test_labels_are_matched_to_diagnoses(label, diagnoses):
    assert Checks([label, "x"], {}).describe(label).diagnoses == diagnoses


@pytest.mark.parametrize("label", ["other", "neither", "none", "control", "기타", "non-ADHD"])
def test_catch_all_label_conflicts_with_other_labels_diagnoses(label):
    checks = Checks(["ADHD", label], {})
    assert (
        checks.find_conflict(label, extract_facts("Impression: ADHD")) == "conflicting_impression"
    )
    for impression in ("Depression; R/O ADHD", "ADHD, provisional"):
        assert checks.find_conflict(label, extract_facts(f"Impression: {impression}"))
    assert not checks.find_conflict(label, extract_facts("Impression: Depression; no ADHD"))


def test_non_diagnosis_label_is_rejected_only_for_invalid_sessions():
    checks = Checks(["Surgery", "other"], {})
    for label in ("Surgery", "other"):
        assert not checks.find_conflict(
            label, extract_facts("The test results were invalid. Impression: none")
        )
        assert (
            checks.find_conflict(label, extract_facts(REPORTS["K11"]["text"])) == "invalid_session"
        )


def test_built_in_ranges_apply_without_learned_ranges():
    assert (
        TWO_LABEL_CHECKS.find_conflict("ID", extract_facts("FSIQ 105. Impression: ID"))
        == "conflicting_scores"
    )
    assert (
        TWO_LABEL_CHECKS.find_conflict("ADHD", extract_facts("FSIQ 55. Impression: ADHD"))
        == "conflicting_scores"
    )
    assert TWO_LABEL_CHECKS.describe("ID").ranges["fsiq"] == Limits(0, 75, "built in")
    assert Checks(["ADHD", "autism"], {}).describe("ADHD").ranges == {}


def build_score_facts(values):
    return [SimpleNamespace(fsiq=value, adaptive_score=None) for value in values]


@pytest.mark.parametrize("patient_count", [12, 40, 400])
def test_learned_range_accepts_typical_scores_despite_outliers(patient_count):
    random, in_range_flags = Random(patient_count), []
    for _ in range(40):
        values = [round(random.gauss(57, 7)) for _ in range(patient_count)] + [120] * max(
            1, patient_count // 30
        )
        lower_bound, upper_bound = learn_ranges(["x"] * len(values), build_score_facts(values))[
            "x"
        ]["fsiq"]
        assert upper_bound < 100
        in_range_flags += [lower_bound <= random.gauss(57, 7) <= upper_bound for _ in range(200)]
    assert sum(in_range_flags) / len(in_range_flags) >= 0.99


def test_learned_range_needs_enough_scores_and_excludes_normal_iq_for_disability():
    assert learn_ranges(["ID"] * 9, build_score_facts([55] * 9)) == {}
    ranges = json.loads(json.dumps(learn_ranges(["ID"] * 20, build_score_facts([55, 105] * 10))))
    checks = Checks(["ID", "ADHD"], ranges)
    assert checks.describe("ID").ranges["fsiq"].source == "learnt"
    assert checks.find_conflict("ID", extract_facts("FSIQ 105")) == "conflicting_scores"


def test_few_synthetic_reports_conflict_with_their_suggested_label():
    reports = generate_reports(200, 5)
    texts = [report.text for report in reports]
    facts = list(map(batch_facts(texts), texts))
    labels = [report.suggested_label for report in reports]
    checks = Checks(sorted(set(labels)), learn_ranges(labels, facts))
    assert sum(bool(checks.find_conflict(*pair)) for pair in zip(labels, facts, strict=True)) <= 4


def test_learned_range_has_no_bound_where_the_diagnosis_has_none():
    learned = {"ADHD": {"fsiq": (80, 120)}, "ID": {"fsiq": (50, 72)}, "mild ID": {"fsiq": (50, 72)}}
    checks = Checks(list(learned), learned)
    assert [checks.describe(label).ranges["fsiq"] for label in learned] == [
        Limits(80, 200, "learnt"),
        Limits(0, 72, "learnt"),
        Limits(50, 72, "learnt"),
    ]
