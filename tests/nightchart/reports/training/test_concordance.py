import pytest

from nightchart.reports.training.concordance import compute_concordance
from nightchart.synthetic.patients import ADHD, DISABILITY
from tests.support.cohorts import select_clinical_cohort


def test_concordance_has_the_three_categories_of_the_paper(training_rows):
    suggestions = ["adhd", "ID", "ADHD, ID", "Both", "NA"]
    adhd_rows = [row for row in training_rows if row["label"] == ADHD]
    suggested_rows = [
        row | {"suggested_label": suggestion}
        for row, suggestion in zip(adhd_rows, suggestions, strict=False)
    ]
    other_rows = [row | {"suggested_label": None} for row in training_rows if row["label"] != ADHD]
    assert compute_concordance(select_clinical_cohort(suggested_rows + other_rows)) == {
        ADHD: {"consistent": 1, "inconsistent": 1, "both": 2}
    }


@pytest.mark.parametrize(("first_label", "second_label"), [(ADHD, DISABILITY), ("red", "blue")])
def test_two_suggestions_are_consistent_with_the_comorbid_label(
    training_rows, first_label, second_label
):
    suggestions = {
        first_label: first_label,
        second_label: f"{first_label}, {second_label}",
        "both": f"{second_label} and {first_label}",
    }
    pairs = zip(training_rows[:15], [*suggestions.items()] * 5, strict=True)
    suggested_rows = [
        {"text": row["text"], "label": label, "suggested_label": suggestion}
        for row, (label, suggestion) in pairs
    ]
    expected = {
        first_label: {"consistent": 5},
        second_label: {"both": 5},
        "both": {"consistent": 5},
    }
    assert compute_concordance(select_clinical_cohort(suggested_rows)) == expected
