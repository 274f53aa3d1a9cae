"""Test how verdicts are combined with other training labels."""

from nightchart.reports.training.verdict_labels import merge_verdicts


def build_rows(prefix, labels):
    return [
        {
            "id": f"{prefix}{index}",
            "patient_id": f"p{index}",
            "text": f"{prefix} {index}",
            "label": label,
        }
        for index, label in enumerate(labels)
    ]


def test_verdict_overrides_its_report_in_the_sites_spelling():
    rows = build_rows("r", ["ADHD", "ID", "ADHD+ID"] * 5)
    verdict_rows = build_rows("r", ["intellectual disability", "경도 지적장애", "both", "tics"])
    rows[1]["id"] = None  # Matched by its text.
    verdict_rows.append({"id": "r4", "patient_id": "another", "text": "new", "label": "adhd"})
    merged_rows, notes = merge_verdicts(rows, verdict_rows)
    assert merged_rows[:-5] == rows[4:]
    assert [(row["label"], row["verdict"]) for row in merged_rows[-5:]] == [
        ("ID", "overrode"),
        ("ID", "confirmed"),
        ("ADHD+ID", "confirmed"),
        ("tics", "overrode"),
        ("ADHD", "added"),
    ]
    assert "Read the verdicts 'both' as 'ADHD+ID'." in notes


def test_both_is_spelled_out_when_verdicts_add_a_third_diagnosis():
    labels = ["ADHD", "intellectual disability", "both", "autism", "ASD"] * 5 + ["ID and ADHD"]
    merged_rows, _ = merge_verdicts([], build_rows("r", labels))
    assert {row["label"] for row in merged_rows} == {
        "ADHD",
        "intellectual disability",
        "ADHD + intellectual disability",
        "ASD",
    }
