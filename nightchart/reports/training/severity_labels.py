"""Split the label for intellectual disability by the severity in each report's conclusion."""

from collections.abc import Sequence

from nightchart.errors import NightchartError
from nightchart.reports.chunking import get_skip_reason, iter_chunks
from nightchart.reports.consistency.label_mapping import get_plain_diagnoses, map_labels
from nightchart.reports.extraction import Facts, extract_facts
from nightchart.reports.training.cohort import TrainingRow
from nightchart.text import lexicon
from nightchart.text.pipeline import annotate_texts

_DIAGNOSIS = "intellectual_disability"


def derive_severity_labels(rows: Sequence[TrainingRow]) -> list[TrainingRow]:
    """Return `rows` with "ID" replaced by "mild ID" and so on. Other labels are unchanged.

    A report whose conclusion states no single severity gets the `skip_reason` "no_severity".
    """
    labels = {
        label
        for label in {row.get("label") or "" for row in rows}
        if get_plain_diagnoses(label) == {_DIAGNOSIS} and not map_labels([label])[label].severities
    }
    if not labels:
        raise NightchartError(
            "--severity needs a label that names intellectual disability and no severity, and "
            "there is none. Omit the option: labels such as 'mild ID' or 'F70' work without it."
        )
    indices = [
        index
        for index, row in enumerate(rows)
        if row.get("label") in labels and not get_skip_reason(row.get("text") or "")
    ]
    severities = (
        _find_severity(facts)
        for texts in iter_chunks([rows[index]["text"] or "" for index in indices])
        for facts in extract_facts(annotate_texts(texts))
    )
    derived_rows = list(rows)
    for index, severity in zip(indices, severities, strict=True):
        row = rows[index]
        derived_rows[index] = (
            {**row, "label": _add_severity(row["label"] or "", severity)}
            if severity
            else {**row, "skip_reason": "no_severity"}
        )
    return derived_rows


def _find_severity(facts: Facts) -> str | None:
    severities = {
        entry.severity
        for entry in facts.diagnoses
        if entry.diagnosis == _DIAGNOSIS and entry.status in ("affirmed", "suspected")
        if entry.severity
    }
    return severities.pop() if len(severities) == 1 else None


def _add_severity(label: str, severity: str) -> str:
    """Prefix `label` with the word for `severity`, in Korean if the label is."""
    words = lexicon.load("diagnoses")["severity"][severity]
    word = next(word for word in words if word.isascii() == label.isascii())
    return f"{word} {label.strip()}"
