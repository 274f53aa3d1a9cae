import pytest

from nightchart.reports.extraction.diagnoses import classify_mentions
from nightchart.text.pipeline import annotate_texts

ID = "intellectual_disability"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("314.01 (F90.2) ADHD, combined type", [("adhd", "affirmed")]),
        ("ADHD (F90.0), provisional", [("adhd", "suspected")]),
        ("He has ADHD, but not autism.", [("adhd", "affirmed"), ("autism", "excluded")]),
        ("A diagnosis of intellectual disability is deferred.", [(ID, "deferred")]),
        ("과거 지적장애로 진단받았다.", [(ID, "historical")]),
        ("His sister has ADHD.", [("adhd", "other_person")]),
        ("We talked over ADHD.", [("adhd", "mention")]),
        ("He meets criteria for Kleine-Levin syndrome.", [("unlisted", "affirmed")]),
        (
            "We talked over ADHD. This diagnosis is not warranted.",
            [("adhd", "mention"), ("adhd", "excluded")],
        ),
        ("He can add. Patient ID: 20931", []),
    ],
)
def test_each_mention_has_a_diagnosis_and_a_status(text, expected):
    diagnoses, statuses, *_ = classify_mentions(annotate_texts([text]))
    assert [
        (diagnoses.label_names[diagnosis], statuses.label_names[status])
        for diagnosis, status in zip(diagnoses.labels, statuses.labels, strict=True)
    ] == expected
