"""Test the mapping of outcomes to a model's labels."""

import pytest

from nightchart.reports.evaluation.label_normalization import (
    LabelMismatchError,
    canonicalize_labels,
    describe_label_changes,
    map_outcomes_to_labels,
)
from nightchart.synthetic.patients import ADHD, DISABILITY
from tests.support.seeded_deployment import LABELS

FOUR_LABELS = [ADHD, DISABILITY, "both", "other"]
SEVERITY_LABELS = ["F90", "mild ID", "F71-F73", "both", "neither"]


@pytest.mark.parametrize(
    ("labels", "outcome", "expected"),
    [
        *(
            (FOUR_LABELS, outcome, "both")
            for outcome in ("ADHD, intellectual disability", "F70 + F90.0", "지적장애 및 ADHD")
        ),
        *(
            (FOUR_LABELS, outcome, ADHD)
            for outcome in ("F90.0 + F90.9", "ADHD, inattentive type", "F90.0, F41.1")
        ),
        (FOUR_LABELS, "moderate to severe intellectual disability", DISABILITY),
        (FOUR_LABELS, "neither", "other"),
        *((FOUR_LABELS, outcome, None) for outcome in ("ADHD or ID", "ADHD, R/O ID", "F84.0")),
        (SEVERITY_LABELS, "F70.1", "mild ID"),
        (SEVERITY_LABELS, "경도 지적장애", "mild ID"),
        (SEVERITY_LABELS, "severe intellectual disability", "F71-F73"),
        (SEVERITY_LABELS, "F72 + F90.2", "both"),
        *((SEVERITY_LABELS, outcome, "F90") for outcome in ("F90.0", "ADHD", "ADHD + F84.0")),
        *((SEVERITY_LABELS, outcome, None) for outcome in ("F79", "mild to moderate ID")),
        (["ID", "mild ID"], "F70", "mild ID"),
        (["F90.0", "F90.1"], "F90.2", None),
        (["F32", "F90"], "F33", None),
        (["ADHD", "ID", "ADHD+ID"], "both", "ADHD+ID"),
    ],
)
def test_outcome_is_mapped_at_the_granularity_of_the_labels(labels, outcome, expected):
    assert canonicalize_labels([outcome], labels) == {outcome: expected or outcome}


def test_only_unambiguous_outcomes_are_mapped_to_labels():
    expected_labels = dict.fromkeys(["adhd", "ＡＤＨＤ", "F90.0", "주의력결핍 과잉행동장애"], ADHD)
    expected_labels |= dict.fromkeys(
        ["Intellectual_Disability", "지적장애", "ID", "F70"], DISABILITY
    )
    other_outcomes = [
        "R/O ADHD",
        "ADHD?",
        "no ADHD",
        "ADHD 의증",
        "ADHD, ID",
        "ADHD or ID",
        "F84.0",
    ]
    assert canonicalize_labels([*expected_labels, *other_outcomes], LABELS) == expected_labels | {
        name: name for name in other_outcomes
    }
    assert canonicalize_labels(["F71"], ["F70", "F90"]) == {"F71": "F71"}
    _, [note] = map_outcomes_to_labels([("a", ADHD), ("b", "intelectual disability")], LABELS)
    assert f"If it means {DISABILITY!r}" in note
    with pytest.raises(LabelMismatchError, match="such as '1', are none") as error_info:
        map_outcomes_to_labels([("a", "1"), ("b", "1"), ("c", "P0042")], LABELS)
    assert "P0042" not in str(error_info.value)
    assert len(describe_label_changes(LABELS, ["adhd", "autism"])) == 3
