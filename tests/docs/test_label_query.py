"""Test examples/icd10-labels.sql, which labels an OMOP database's reports for training."""

import pytest

from tests.support.deployment import execute_sql
from tests.support.omop import (
    NEWEST_CONDITION_ROW,
    NOTE_TITLE,
    create_omop_database,
    insert_cdm_rows,
)
from tests.support.operations import REPOSITORY_ROOT


@pytest.fixture
def omop_url(empty_deployment):
    return create_omop_database(empty_deployment)


def load_label_rows(omop_url):
    return {
        row.id: row
        for row in execute_sql(
            omop_url, (REPOSITORY_ROOT / "examples/icd10-labels.sql").read_text()
        )
    }


def test_labels_are_derived_from_icd_10_codes(omop_url):
    cases = [
        ([("F90.0", None)], "ADHD"),
        ([("f900", None), ("J45", None)], "ADHD"),
        ([("F70", None)], "intellectual disability"),
        ([("F79.9", "final")], "intellectual disability"),
        ([("F90", None), ("F711", None)], "both"),
        ([("F90.0", "Ruled out"), ("F71", None)], "intellectual disability"),
        ([("F84.0", None), ("F91.3", None)], "other"),
        ([("F90.0", "Ruled out")], "other"),
        ([(None, None)], "other"),
        ([("F90.0", "R/O")], None),
        ([("F70", "의증"), ("F32", None)], None),
    ]
    insert_cdm_rows(omop_url, "condition_occurrence", [NEWEST_CONDITION_ROW])
    for person_id, (codes, _) in enumerate(cases):
        insert_cdm_rows(
            omop_url, "condition_occurrence", [(person_id, "2025-02-01", *code) for code in codes]
        )
        earlier_note, later_note = (
            (person_id, person_id, "2025-01-31"),
            (100 + person_id, person_id, "2025-02-02"),
        )
        insert_cdm_rows(
            omop_url, "note", [(*note, NOTE_TITLE, "text") for note in (earlier_note, later_note)]
        )

    assert {key: row.label for key, row in load_label_rows(omop_url).items()} == {
        person_id: label for person_id, (_, label) in enumerate(cases) if label
    }


def test_patient_with_incomplete_follow_up_is_not_labeled_other(omop_url):
    note_dates = {1: "2025-01-05", 2: "2025-11-20", 3: "2025-11-20", 4: "2025-01-05"}
    insert_cdm_rows(
        omop_url,
        "note",
        [
            (person_id, person_id, note_date, NOTE_TITLE, "text")
            for person_id, note_date in note_dates.items()
        ],
    )
    condition_rows = [
        (person_id, "2025-12-01", code, None)
        for person_id, code in {1: "F32", 2: "F32", 3: "F90"}.items()
    ]
    future_dated_row = (5, "2205-01-01", "J45", None)
    insert_cdm_rows(omop_url, "condition_occurrence", [*condition_rows, future_dated_row])
    assert {key: row.label for key, row in load_label_rows(omop_url).items()} == {
        1: "other",
        3: "ADHD",
    }


def test_age_sex_and_department_are_returned_if_available(omop_url):
    insert_cdm_rows(omop_url, "person", [(1, 8507, 2016, 3, 2), (2, 8532, 2014, None, None)])
    insert_cdm_rows(omop_url, "provider", [(7, 70)])
    insert_cdm_rows(omop_url, "care_site", [(70, "소아정신과")])
    provider_ids = {1: 7, 2: None, 3: 8}
    insert_cdm_rows(
        omop_url,
        "note",
        [
            (person_id, person_id, "2025-03-01", NOTE_TITLE, "text", provider_id)
            for person_id, provider_id in provider_ids.items()
        ],
    )
    insert_cdm_rows(
        omop_url,
        "condition_occurrence",
        [(person_id, "2025-04-01", "F90", None) for person_id in provider_ids],
    )
    assert [
        (row.age_years, row.sex, row.department) for row in load_label_rows(omop_url).values()
    ] == [
        (8, "M", "소아정신과"),
        (10, "F", None),
        (None, None, None),
    ]
