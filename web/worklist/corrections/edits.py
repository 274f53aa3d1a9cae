"""List a report's facts for correction, and translate a submitted form into a `FactEdit`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec.json import encode

from db.results.review import StoredReport
from db.worklist.corrections import FactEdit, StoredCorrection
from nightchart.reports.corrections.entries import InvalidEntryError, build_fact
from nightchart.reports.corrections.patterns import (
    LIST_NAMES,
    FactKind,
    build_pattern,
    get_fields,
    get_identity,
)
from nightchart.reports.symptoms.codes import SYMPTOM_CODES
from nightchart.results import Symptom

_ASSERTION_ORDER = ("present", "negated", "possible", "other_person")
_DERIVED_FIELDS = ("quote", "confidence")  # A difference in these alone is no correction.


@dataclass(frozen=True)
class FactRow:
    """One fact, however often the report mentions it."""

    kind: FactKind
    key: str  # It does not change with a correction, so that a refused form finds its row again.
    entry: Any  # A stored score, diagnosis or symptom.
    correction: StoredCorrection | None


def list_fact_rows(report: StoredReport, corrections: Sequence[StoredCorrection]) -> list[FactRow]:
    corrections_by_id = {correction.correction_id: correction for correction in corrections}
    rows: dict[str, FactRow] = {}
    for kind, list_name in LIST_NAMES.items():
        entries = getattr(report, list_name)
        if kind == "symptom":
            entries = sorted(entries, key=_get_symptom_order)
        for entry in entries:
            correction = corrections_by_id.get(entry.correction_id)
            fields = (correction and correction.original) or get_fields(entry)
            identity = encode([kind, *map(_normalize_number, get_identity(kind, fields))])
            key = hashlib.sha256(identity).hexdigest()[:16]
            rows.setdefault(key, FactRow(kind, key, entry, correction))
    return list(rows.values())


def parse_edit(
    form: Mapping[str, str], rows: Sequence[FactRow], corrections: Sequence[StoredCorrection]
) -> FactEdit:
    """Return the edit that `form` requests. Raises InvalidEntryError if it cannot be made."""
    action, target = form.get("action"), form.get("target")
    if action == "withdraw":
        for correction in corrections:
            if correction.is_current and str(correction.correction_id) == target:
                return _build_withdrawal(correction)
    elif action == "add":
        for kind in LIST_NAMES:
            if kind == target:
                return _add_replacement(FactEdit(kind, "add"), form, None, rows)
    elif row := next((row for row in rows if row.key == target), None):
        other_rows = [other for other in rows if other is not row]
        edit = _build_removal(row, other_rows)
        if action == "change":
            edit = replace(edit, action="change" if edit.original else "add")
            return _add_replacement(edit, form, row, other_rows)
        if action == "remove":
            return edit if edit.original else replace(edit, action="withdraw")
    raise InvalidEntryError("gone")


def _get_symptom_order(entry: Symptom) -> tuple[int, int]:
    """Order by DSM-5, and put the finding that decides a symptom's state first."""
    return SYMPTOM_CODES.index(entry.symptom), _ASSERTION_ORDER.index(entry.assertion)


def _build_withdrawal(correction: StoredCorrection) -> FactEdit:
    return FactEdit(correction.fact, "withdraw", correction.correction_id)


def _build_removal(row: FactRow, other_rows: Sequence[FactRow]) -> FactEdit:
    """A corrected row keeps its extracted original, which is None if a physician added the row."""
    if earlier := row.correction:
        return FactEdit(
            row.kind, "remove", earlier.correction_id, earlier.original, earlier.original_pattern
        )
    original = get_fields(row.entry)
    pattern = build_pattern(row.kind, original, _list_fields(row.kind, other_rows))
    return FactEdit(row.kind, "remove", None, original, pattern)


def _add_replacement(
    edit: FactEdit, form: Mapping[str, str], row: FactRow | None, other_rows: Sequence[FactRow]
) -> FactEdit:
    kind, other_facts = edit.fact, _list_fields(edit.fact, other_rows)
    replacement = get_fields(build_fact(kind, form, row and row.entry))
    del replacement["quote"]
    if row and _is_equivalent(replacement, get_fields(row.entry)):
        raise InvalidEntryError("unchanged")
    if row and row.correction and edit.original and _is_equivalent(replacement, edit.original):
        return _build_withdrawal(row.correction)
    pattern = build_pattern(kind, replacement, other_facts)
    # An added diagnosis has no code or quote that could distinguish it from one with its id.
    is_listed = kind == "diagnosis" and not row and len(pattern) > 1
    is_listed |= any(pattern.items() <= other.items() for other in other_facts)
    if is_listed and not (row and kind == "score"):  # Two mentions of a score may be made equal.
        raise InvalidEntryError("listed_already")
    return replace(edit, replacement=replacement, replacement_pattern=pattern)


def _is_equivalent(replacement: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    return all(
        fields.get(name) == value
        for name, value in replacement.items()
        if name not in _DERIVED_FIELDS
    )


def _list_fields(kind: FactKind, rows: Sequence[FactRow]) -> list[dict[str, Any]]:
    return [get_fields(row.entry) for row in rows if row.kind == kind]


def _normalize_number(value: object) -> object:
    """Convert an integer to a float, since JSON does not distinguish 68 from 68.0."""
    return float(value) if type(value) is int else value
