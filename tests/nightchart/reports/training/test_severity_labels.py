"""Test the derivation of severity labels from conclusions."""

import pytest

from nightchart.errors import NightchartError
from nightchart.reports.training.severity_labels import derive_severity_labels


def test_only_the_plain_disability_label_takes_the_conclusions_severity():
    cases = [
        ("ID", "Impression: Intellectual disability, moderate", "moderate ID"),
        ("F79", "Impression: F70 Intellectual disability", "mild F79"),
        ("지적장애", "진단적 인상: 경도 지적장애", "경도 지적장애"),
        ("ID", "His brother has severe ID. Impression: Intellectual disability", "no_severity"),
        ("F70", "Impression: Moderate intellectual disability", "F70"),
        ("both", "Impression: ADHD and mild intellectual disability", "both"),
        ("ID", None, "ID"),
    ]
    rows = derive_severity_labels([{"label": label, "text": text} for label, text, _ in cases])
    assert [row.get("skip_reason") or row["label"] for row in rows] == [case[2] for case in cases]
    with pytest.raises(NightchartError, match="--severity needs a label"):
        derive_severity_labels([{"label": "ADHD", "text": "Impression: ADHD"}])
