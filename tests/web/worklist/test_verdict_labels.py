"""Tests of the labels that the verdict form offers, displays and filters by."""

import pytest

from nightchart.reports.columns import DEFAULT_LABELS
from web.worklist.verdict_labels import format_label


@pytest.mark.parametrize(
    ("labels", "label", "language", "expected"),
    [
        (DEFAULT_LABELS, "both", "en", "ADHD + intellectual disability"),
        (DEFAULT_LABELS, "both", "ko", "ADHD + 지적장애"),
        (DEFAULT_LABELS, "intellectual disability", "ko", "지적장애"),
        (DEFAULT_LABELS, "other", "en", "Neither ADHD nor intellectual disability"),
        (DEFAULT_LABELS, "both parents", "en", "both parents"),
        (["ADHD", "ASD", "both"], "both", "en", "ADHD + ASD"),
        (["F70", "F71", "F90", "both"], "both", "en", "F90 + intellectual disability"),
        (["ADHD", "ID", "ADHD with mild ID"], "ADHD with mild ID", "en", "ADHD with mild ID"),
        (["surgery", "other"], "other", "en", "other"),
    ],
)
def test_relative_labels_are_displayed_by_their_diagnoses(labels, label, language, expected):
    assert format_label(label, labels, language) == expected
