import unicodedata
from datetime import date

import pytest

from nightchart.errors import NightchartError
from nightchart.reports.columns import parse_age, parse_date
from nightchart.reports.training import train
from nightchart.synthetic.patients import ADHD, DISABILITY
from tests.support.cohorts import select_clinical_cohort


def test_each_exclusion_is_counted(training_rows):
    first_row, second_row = training_rows[:2]
    selected_cohort = select_clinical_cohort(
        [
            *training_rows,
            {"text": None, "label": ADHD},
            {"text": training_rows[2]["text"], "label": " "},
            {"text": "별첨 참조", "label": ADHD},
            {"text": "산만 " * 200_000, "label": ADHD},
            first_row | {"text": unicodedata.normalize("NFD", first_row["text"].upper()) + "\r\n"},
            second_row | {"label": "other"},
            {"text": training_rows[3]["text"] + " More.", "label": "rare"},
        ]
    )
    assert selected_cohort.exclusion_counts == {
        "with no text": 1,
        "with no label": 1,
        "too long": 1,
        "too short": 1,
        "with the same text under two labels": 2,
        "identical to another": 1,
        "with a label of fewer than 5 patients": 1,
    }
    assert len(selected_cohort.reports) == len(training_rows) - 1
    assert selected_cohort.notes == ["The model cannot predict 'rare': a label needs 5 patients."]


def test_labels_that_differ_in_case_or_whitespace_are_merged(training_rows):
    variant_rows = [
        row | {"label": f" {row['label'].swapcase()}\xa0"} for row in training_rows[:20]
    ]
    selected_cohort = select_clinical_cohort(variant_rows + training_rows[20:])
    assert selected_cohort.labels == [ADHD, DISABILITY]
    assert "Read 'adhd' as 'ADHD'." in selected_cohort.notes


@pytest.mark.parametrize(
    ("get_overrides", "message"),
    [
        (lambda row: {"label": ADHD}, "only 'ADHD' has"),
        (lambda row: {"label": None}, "200 with no label"),
        (lambda row: {"patient_id": "same"}, "fewer than 5 patients"),
        (lambda row: {"text": row["label"], "label": row["text"]}, "200 too short"),
        (lambda row: {"label": row["text"]}, "no label has"),
    ],
)
def test_unusable_data_is_rejected_without_quoting_reports(training_rows, get_overrides, message):
    with pytest.raises(NightchartError, match=message) as error_info:
        train([row | get_overrides(row) for row in training_rows])
    assert not any(row["text"][:20] in str(error_info.value) for row in training_rows)


def test_age_and_date_cells_are_parsed_or_reported(training_rows):
    ages = ["4", "4.0", "48개월", "48 months", "만 4세", "4y 0m", "4;00", "4 years old", "４"]
    assert set(map(parse_age, ages)) == {4}
    assert parse_age("4세 6개월") == parse_age("4,5") == 4.5
    assert set(map(parse_age, ["2015-03-02", "15/03/2012", "12.03.15", "20150302", "999"])) == {
        None
    }
    days = ["2024-03-02", "2024. 3. 2.", "20240302", "2024/3/2 09:30", "2024년 3월 2일"]
    assert set(map(parse_date, days)) == {date(2024, 3, 2)}
    assert parse_date("03/02/2024") is parse_date("2024-13-02") is None

    cells = {"patient_id": "NA", "age_years": "2015-03-02", "authored_at": "NA"}
    selected_cohort = select_clinical_cohort(
        [
            row | cells | {"label": row["label"] if index % 10 else "NA"}
            for index, row in enumerate(training_rows)
        ]
    )
    assert selected_cohort.exclusion_counts == {"with no label": 20}
    assert len(set(selected_cohort.patient_indices)) == 180
    assert [note[:31] for note in selected_cohort.notes[1:]] == ["In 180 reports age_years is not"]
