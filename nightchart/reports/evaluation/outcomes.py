"""Load confirmed diagnoses, keyed by report or by patient."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.reports.columns import is_missing
from nightchart.reports.evaluation.label_normalization import MAX_PARSED_LENGTH
from nightchart.text.normalization import normalize_cell

_COLUMN_ALIASES = {"report_id": "id", "outcome": "label", "diagnosis": "label"}

OutcomeKey = tuple[str | None, str | None]
"""A (report id, patient id) pair. None in either position matches any id."""


@dataclass
class ConfirmedDiagnoses:
    origin: str  # "source" or "file"
    labels: dict[OutcomeKey, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def get_outcome(self, report_id: str, patient_id: str | None) -> str | None:
        """Return a report's outcome, ignoring one that is recorded for a different patient."""
        return next(filter(None, map(self.labels.get, _list_keys(report_id, patient_id))), None)

    def describe_unmatched(self, reports: Iterable[tuple[str, str | None]]) -> list[str]:
        """Return notes on the outcomes that match none of the (report id, patient id) `reports`."""
        unmatched_keys = set(self.labels)
        for report in reports:
            unmatched_keys.difference_update(_list_keys(*report))
        patient_count = sum(report_id is None for report_id, _ in unmatched_keys)
        notes = []
        if report_count := len(unmatched_keys) - patient_count:
            notes.append(
                f"Outcomes with no result to hold them against: {report_count:,}. Their reports "
                "are unknown, pending, extracted, skipped or withdrawn."
            )
        if patient_count:
            notes.append(
                f"Outcomes whose patient has no report with a result: {patient_count:,}. Check "
                "that patient_id is written exactly as in the source, with any leading zeros."
            )
        return notes


def collect_outcomes(
    origin: str, rows: Iterable[tuple[str | None, str | None, str | None]]
) -> ConfirmedDiagnoses:
    """Build outcomes from (report id, patient id, label) `rows`.

    Several diagnoses of one key are joined, as in "F70 + F90.0". Other differing labels conflict.
    """
    labels_by_key: defaultdict[OutcomeKey, set[str]] = defaultdict(set)
    for report_id, patient_id, label in rows:
        if label and (report_id or patient_id) and not is_missing(label):
            labels_by_key[report_id, patient_id].add(label)
    outcomes = ConfirmedDiagnoses(origin)
    for key, labels in labels_by_key.items():
        if outcome := _join_diagnoses(sorted(labels)):
            outcomes.labels[key] = outcome
    if conflict_count := len(labels_by_key) - len(outcomes.labels):
        outcomes.notes.append(
            f"Left out, since the {origin} gives them two different outcomes: "
            f"{conflict_count:,} reports or patients. Give each one outcome."
        )
    return outcomes


def read_outcomes(path: Path, encoding: str | None) -> ConfirmedDiagnoses:
    from nightchart.files import read_table

    rows = read_table(path, ["label"], ["id", "patient_id"], _COLUMN_ALIASES, encoding)
    if rows and not any(row.get("id") or row.get("patient_id") for row in rows):
        raise NightchartError(
            f"{path} has no report_id or patient_id values to match the outcomes by. Add a column "
            "report_id or patient_id."
        )
    return collect_outcomes(
        "file", ((row.get("id"), row.get("patient_id"), row["label"]) for row in rows)
    )


def check_outcomes_matched(outcomes: ConfirmedDiagnoses, matched_count: int) -> None:
    if outcomes.origin == "file" and outcomes.labels and not matched_count:
        raise NightchartError(
            "No outcome in the file matches a report that has a result. Write report_id or "
            "patient_id exactly as in the source: a spreadsheet may have dropped leading zeros."
        )


def _list_keys(report_id: str, patient_id: str | None) -> list[OutcomeKey]:
    """Return the keys that match a report, the most specific first."""
    report_key, patient_key = report_id.strip(), (patient_id or "").strip()
    return [(report_key, patient_key), (report_key, None), (None, patient_key)]


def _join_diagnoses(labels: list[str]) -> str | None:
    """Return one outcome for `labels`, or None if they differ and are not all plain diagnoses."""
    if len(labels) == 1 or len(set(map(normalize_cell, labels))) == 1:
        return labels[0]
    # Deferred, since it loads NumPy.
    from nightchart.reports.consistency.label_mapping import get_plain_diagnoses

    is_plain = all(
        len(label) <= MAX_PARSED_LENGTH and get_plain_diagnoses(label) for label in labels
    )
    return " + ".join(labels) if is_plain else None
