"""Combine physicians' verdicts with other training labels."""

from collections import Counter
from collections.abc import Sequence

from nightchart.reports.columns import DEFAULT_LABELS, is_missing
from nightchart.reports.consistency.label_mapping import map_labels, name_diagnoses
from nightchart.reports.evaluation.label_normalization import canonicalize_labels, format_labels
from nightchart.reports.training.cohort import MIN_PATIENTS_PER_LABEL, TrainingRow
from nightchart.text.normalization import normalize_cell


def merge_verdicts(
    rows: Sequence[TrainingRow], verdict_rows: Sequence[TrainingRow]
) -> tuple[list[TrainingRow], list[str]]:
    """Return `verdict_rows` and the `rows` that they do not override, with notes for the user.

    A verdict overrides the rows with its text, or with its report id and no other patient id. Its
    row gets a `verdict` field: "added", "confirmed" or "overrode".
    """
    indices_by_id = {row["id"]: index for index, row in enumerate(verdict_rows)}
    fingerprints = [normalize_cell(row["text"]) for row in verdict_rows]
    indices_by_text = {text: index for index, text in enumerate(fingerprints) if text}
    merged_rows: list[TrainingRow] = []
    former_labels: dict[int, str] = {}
    for row in rows:
        index = indices_by_id.get(row.get("id"))
        if index is None or row.get("patient_id") not in (None, verdict_rows[index]["patient_id"]):
            index = indices_by_text.get(normalize_cell(row.get("text")))
        if index is None:
            merged_rows.append(row)
        elif label := _get_label(row):
            former_labels[index] = label

    verdict_counts = Counter(row["label"] or "" for row in verdict_rows)
    base_labels = _list_frequent_labels(Counter(filter(None, map(_get_label, rows)))) or [
        label for label in DEFAULT_LABELS if verdict_counts[label] >= MIN_PATIENTS_PER_LABEL
    ]
    labels = list(base_labels)
    for name in _list_frequent_labels(verdict_counts):
        if _map_names([name], base_labels, labels)[name] not in labels:
            labels.append(name)
    spellings = _map_names(sorted(verdict_counts), base_labels, labels)
    for index, row in enumerate(verdict_rows):
        label, effect = spellings[row["label"] or ""], "added"
        if former_label := former_labels.get(index):
            is_same = normalize_cell(former_label) == normalize_cell(label)
            effect = "confirmed" if is_same else "overrode"
        merged_rows.append({**row, "label": label, "verdict": effect})
    notes = [
        f"Read the verdicts {format_labels(names)} as {label!r}."
        for label in sorted(set(spellings.values()))
        if (names := [name for name in spellings if spellings[name] == label != name])
    ]
    for label, explicit_label in _expand_ambiguous_labels(base_labels, labels).items():
        notes.append(f"Wrote {label!r} as {explicit_label!r}, since verdicts add a diagnosis.")
        merged_rows = [
            {**row, "label": explicit_label}
            if normalize_cell(row.get("label")) == normalize_cell(label)
            else row
            for row in merged_rows
        ]
    return merged_rows, notes


def _map_names(names: list[str], base_labels: list[str], labels: list[str]) -> dict[str, str]:
    """Map each of `names` to the label that covers it, preferring `base_labels`, or to itself."""
    base_spellings = canonicalize_labels(names, base_labels, hide_long_names=False)
    return canonicalize_labels(names, labels, hide_long_names=False) | {
        name: label for name, label in base_spellings.items() if label in base_labels
    }


def _expand_ambiguous_labels(base_labels: list[str], labels: list[str]) -> dict[str, str]:
    """Spell out a label such as "both" if `labels` name a third diagnosis, unlike `base_labels`."""
    base_meanings, meanings = map_labels(base_labels), map_labels(labels)
    names = name_diagnoses(base_meanings, lambda diagnosis: diagnosis.replace("_", " "))
    return {
        label: " + ".join(names[diagnosis] for diagnosis in sorted(meaning.diagnoses))
        for label, meaning in base_meanings.items()
        if meaning.diagnoses and not meanings[label].diagnoses
    }


def _list_frequent_labels(counts: Counter[str]) -> list[str]:
    return sorted(
        (label for label, count in counts.items() if count >= MIN_PATIENTS_PER_LABEL),
        key=lambda label: (-counts[label], label),
    )


def _get_label(row: TrainingRow) -> str | None:
    return None if is_missing(row.get("label")) else row.get("label")
