"""Test the lookup of confirmed diagnoses."""

from nightchart.reports.evaluation.outcomes import collect_outcomes


def test_outcome_lookup_matches_report_and_patient():
    rows = [("r1", "p1", "a"), (None, "p2", "b"), ("r3", None, "a"), ("r3", None, "b")]
    outcomes = collect_outcomes("file", [*rows, ("r4", None, "N/A")])
    keys = [("r1", "p1"), ("r1", "p9"), ("r2", "p2"), ("r3", "p3"), ("r4", "p4")]
    assert [outcomes.get_outcome(*key) for key in keys] == ["a", None, "b", None, None]
    assert "two different outcomes: 1" in outcomes.notes[0]


def test_several_diagnoses_of_one_report_are_one_outcome():
    labels_by_report = {
        "r1": ["F90.9", "F90.0"],
        "r2": ["F90.0", "F70"],
        "r3": ["ADHD", "other"],
        "r4": ["ADHD", "R/O ID"],
    }
    rows = [(key, None, label) for key, labels in labels_by_report.items() for label in labels]
    outcomes = collect_outcomes("file", rows)
    assert outcomes.labels == {("r1", None): "F90.0 + F90.9", ("r2", None): "F70 + F90.0"}
    assert "two different outcomes: 2" in outcomes.notes[0]


def test_unmatched_outcomes_are_counted_by_their_own_key():
    rows = [(None, "p1", "a"), (None, "p2", "a"), (None, "p3", "a"), ("r9", None, "a")]
    reports = [(f"r{index}", "p1") for index in range(5)]
    report_note, patient_note = collect_outcomes("file", rows).describe_unmatched(reports)
    assert "against: 1." in report_note
    assert "no report with a result: 2." in patient_note
