"""Measure the diagnoses and flags of fictional reports, through `score` with no model.

Only counts are returned, so that a run discloses no held-out text.
"""

import json
from collections import Counter
from pathlib import Path

from benchmarks.clinical_data import (
    PARTS,
    Record,
    read_fictional_reports,
)
from benchmarks.clinical_reading import PART_TITLES, run_on_rows
from benchmarks.data import format_column_table, format_table
from nightchart.reports.consistency.flags import FLAG_RULES
from nightchart.reports.extraction.diagnosis_names import load_diagnoses

STATUSES = ("affirmed", "suspected", "excluded")
# The labels name disorders freely. By id of `diagnoses.toml`: parts of the names that it covers.
_NAME_PARTS = {
    "borderline_intellectual_functioning": ("borderline_functioning",),
    "anxiety_disorder": ("anxiety", "mutism", "phobia", "panic"),
    "mood_dysregulation": ("dysregulation",),
    "depression": ("depress", "dysthymi"),
    "stress_disorder": ("ptsd", "traumatic_stress"),
    "addiction": ("_use_", "gaming", "gambling"),
    "psychotic_disorder": ("schizo", "psychos"),
    "neurocognitive_disorder": ("neurocognitive", "dementia", "cognitive_impairment"),
    "tic_disorder": ("tourette",),
    "fetal_alcohol_disorder": ("fetal_alcohol",),
    "language_disorder": ("speech", "communication"),
    "elimination_disorder": ("enuresis", "encopresis"),
    "sleep_disorder": ("insomnia",),
    "eating_disorder": ("anorexia", "bulimia"),
}


def measure(_: Path) -> str:
    columns = [_count_diagnoses(read_fictional_reports(part)) for part in PARTS]
    columns.append(_count_diagnoses(read_fictional_reports("held_out_conclusions")))
    titles = ["Diagnoses", *(PART_TITLES[part] for part in PARTS), "Held-out conclusions"]
    diagnosis_table = format_column_table(titles, columns)
    cases = read_fictional_reports("held_out_flags")
    flag_table = format_table(["Flag", "Planted and raised", "Raised falsely"], _count_flags(cases))
    return f"{diagnosis_table}\n\n{flag_table}"


def _score_reports(reports: list[Record]) -> list[Record]:
    fields = ("id", "text", "age_years")
    rows = [{key: str(report[key]) for key in fields if key in report} for report in reports]
    return [json.loads(line) for line in run_on_rows("score", rows).splitlines()]


def _map_diagnosis(name: str) -> str:
    matches = [key for key, parts in _NAME_PARTS.items() if any(part in name for part in parts)]
    return next(iter(matches + [key for key in load_diagnoses() if key in name]), name)


def _count_diagnoses(reports: list[Record]) -> dict[str, str]:
    counts: Counter[tuple[str, str]] = Counter()
    for report, result in zip(reports, _score_reports(reports), strict=True):
        expected = {(_map_diagnosis(row[0]), row[1]): row for row in report["diagnoses"]}
        found = {(entry["diagnosis"], entry["status"]): entry for entry in result["diagnoses"]}
        counts.update((status, "expected") for _, status in expected)
        counts.update((status, "found") for _, status in found)
        for key in expected.keys() & found.keys():
            counts[key[1], "correct"] += 1
            for field, value in zip(("severity", "presentation"), expected[key][2:4], strict=False):
                if key[1] == "affirmed" and (value or found[key][field]):
                    counts[field, "expected"] += 1
                    counts[field, "correct"] += (found[key][field] or "-").startswith(value or "?")
    cells = {}
    for status in STATUSES:
        for title, total in (("precision", "found"), ("recall", "expected")):
            cells[f"`{status}`: {title}"] = _format_ratio(
                counts[status, "correct"], counts[status, total]
            )
    for field in ("severity", "presentation"):
        cells[f"`{field}` is right, where either side has one"] = _format_ratio(
            counts[field, "correct"], counts[field, "expected"]
        )
    return cells


def _count_flags(cases: list[Record]) -> list[list[str]]:
    pairs = [
        (set(case["flags"]), {flag["rule"] for flag in result["flags"]})
        for case, result in zip(cases, _score_reports(cases), strict=True)
    ]
    rows = []
    for rule in FLAG_RULES:
        planted = [rule in raised for expected, raised in pairs if rule in expected]
        false_count = sum(rule in raised - expected for expected, raised in pairs)
        rows.append([f"`{rule}`", f"{sum(planted)} of {len(planted)}", str(false_count)])
    ordinary = [bool(raised) for expected, raised in pairs if not expected]
    return [*rows, ["Any, on reports with none planted", "", f"{sum(ordinary)} of {len(ordinary)}"]]


def _format_ratio(count: int, total: int) -> str:
    return f"{count / total:.2f} ({count} of {total})" if total else ""
