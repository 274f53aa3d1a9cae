"""Tests of the values that a physician may enter, and of the patterns that match them."""

import random

import pytest

from nightchart.reports.corrections.entries import (
    InvalidEntryError,
    build_fact,
    format_measure_key,
    load_score_definitions,
)
from nightchart.reports.corrections.patterns import build_pattern, get_fields, get_identity
from nightchart.results import Diagnosis, PsychometricScore


def test_every_measure_accepts_its_bounds_and_nothing_beyond():
    for key, definitions in random.Random(1).sample(
        sorted(load_score_definitions().items(), key=str), 40
    ):
        bounds = [bound for definition in definitions for bound in definition.range]
        values = {"measure": format_measure_key(key), "session": "current"}
        for bound, excess in [(min(bounds), -1), (max(bounds), 1)]:
            assert build_fact("score", values | {"value": f"{bound:g}"}, None).value == bound
            with pytest.raises(InvalidEntryError):
                build_fact("score", values | {"value": f"{bound + excess:g}"}, None)


def test_changed_rating_is_interpreted_by_its_informants_cutoff():
    score = PsychometricScore(
        "total", 31, True, 0, 2, "31", "K-ARS", "parent", None, True, "clinical"
    )
    interpretations = [
        build_fact(
            "score", {"value": "１８", "session": "current", "informant": name}, score
        ).interpretation
        for name in ("parent", "teacher")
    ]
    assert interpretations == ["normal", "clinical"]


@pytest.mark.parametrize(
    ("values", "expected_code"),
    [
        ({"status": "suspected", "presentation": "combined"}, "F90.0"),
        ({"status": "affirmed", "presentation": "hyperactive_impulsive"}, "F90.1"),
    ],
)
def test_reports_own_code_is_kept_unless_its_specifier_changes(values, expected_code):
    entry = Diagnosis("adhd", "F90.0", "affirmed", None, "combined", 0, 4, "ADHD")
    assert build_fact("diagnosis", values, entry).icd10 == expected_code


def test_pattern_matches_only_its_own_score():
    generator = random.Random(1)
    for _ in range(200):
        scores = [
            PsychometricScore(
                *("total", generator.choice([20, 21]), generator.random() < 0.5, 0, 0, ""),
                instrument=generator.choice([None, "K-ARS"]),
                informant=generator.choice([None, "parent", "teacher"]),
            )
            for _ in range(5)
        ]
        fields, *others = {
            get_identity("score", fields): fields for fields in map(get_fields, scores)
        }.values()
        pattern = build_pattern("score", fields, others)
        assert [pattern.items() <= entry.items() for entry in (fields, *others)] == [
            True,
            *[False] * len(others),
        ]
