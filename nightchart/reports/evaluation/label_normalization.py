"""Map outcomes, and another model's labels, to a model's labels where the match is unambiguous."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from nightchart.errors import NightchartError
from nightchart.text.normalization import normalize_cell

MAX_LABEL_LENGTH = 60
MAX_PARSED_LENGTH = 200  # Enough for the full names of several diagnoses.
LONG_TEXT_PLACEHOLDER = "(a long text)"  # An overlong outcome may be a report in the wrong column.
_SEPARATOR_PATTERN = re.compile(r"[-_.](?=[^\W\d_])")


class LabelMismatchError(NightchartError):
    """None of the outcomes matches any of the model's labels."""


def canonicalize_labels(
    names: Iterable[str], labels: Collection[str], hide_long_names: bool = True
) -> dict[str, str]:
    """Map each of `names` to the label that covers it, or else to its most frequent spelling."""
    labels_by_key = {_normalize_label(label): label for label in labels}
    canonical_labels = {}
    for name, _ in Counter(names).most_common():
        if (key := _normalize_label(name)) not in labels_by_key:
            is_hidden = hide_long_names and len(name) > MAX_LABEL_LENGTH
            fallback = LONG_TEXT_PLACEHOLDER if is_hidden else name
            labels_by_key[key] = _find_equivalent_label(name, labels) or fallback
        canonical_labels[name] = name if name in labels else labels_by_key[key]
    return canonical_labels


def map_outcomes_to_labels(
    outcomes: Sequence[tuple[str, str]], labels: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Map the outcomes in (patient, outcome) pairs to `labels`, and return the map with notes."""
    canonical_labels = canonicalize_labels((outcome for _, outcome in outcomes), labels)
    unmapped_outcomes = [
        name for name in dict.fromkeys(canonical_labels.values()) if name not in labels
    ]
    broader_outcomes = find_broader_outcomes(unmapped_outcomes, labels)
    other_outcomes = [name for name in unmapped_outcomes if name not in broader_outcomes]
    # An outcome unique to one patient may be an id from the wrong column, so errors omit it.
    patient_counts = Counter(canonical_labels[outcome] for _, outcome in set(outcomes))
    shared_outcomes = [name for name in other_outcomes if patient_counts[name] > 1]
    if labels and other_outcomes and len(other_outcomes) == len(patient_counts):
        examples = f", such as {format_names(shared_outcomes)}," if shared_outcomes else ""
        raise LabelMismatchError(
            f"The outcomes{examples} are none of the model's labels, "
            f"{format_names(sorted(labels))}. Spell them as in training, in the file or in the "
            "source's view."
        )
    notes = [
        f"Read {format_names(names)} as {label!r}."
        for label in sorted(labels)
        if (names := [name for name in canonical_labels if canonical_labels[name] == label != name])
    ]
    for name in other_outcomes[:20]:
        if similar_label := _find_similar_label(name, labels):
            notes.append(
                f"The outcome {name!r} counts as none of the labels. If it means "
                f"{similar_label!r}, spell it so, in the file or in the source's view."
            )
    return canonical_labels, notes


def find_broader_outcomes(outcomes: Iterable[str], labels: Collection[str]) -> dict[str, list[str]]:
    """Map each of `outcomes` that `labels` subdivide, as F70 and F71 do "ID", to those labels."""
    if not (names := [name for name in outcomes if len(name) <= MAX_PARSED_LENGTH]):
        return {}
    # Deferred, since it loads NumPy.
    from nightchart.reports.consistency.label_mapping import find_narrower_labels

    return {name: subtypes for name in names if (subtypes := find_narrower_labels(name, labels))}


def describe_broader_outcomes(outcomes: Collection[str]) -> list[str]:
    """Return a note on the keys of `find_broader_outcomes`, if there are any."""
    note = (
        f"The outcomes {format_names(sorted(outcomes))} lack the severity or subtype that the "
        "labels have, so any label with the same diagnosis counts as right."
    )
    return [note] if outcomes else []


def describe_label_changes(
    active_labels: Sequence[str], candidate_labels: Sequence[str]
) -> list[str]:
    """Return notes on the labels that a candidate renames, adds or removes."""
    canonical_labels = canonicalize_labels(candidate_labels, active_labels)
    notes = [
        f"The candidate writes {label!r} as {name!r}: tell whoever reads the views or exports."
        for name, label in canonical_labels.items()
        if label in active_labels and name != label
    ]
    if added_labels := [
        name for name in candidate_labels if canonical_labels[name] not in active_labels
    ]:
        notes.append(
            f"The candidate has labels that the active model lacks: {format_names(added_labels)}."
        )
    if removed_labels := [
        label for label in active_labels if label not in canonical_labels.values()
    ]:
        notes.append(
            f"The candidate lacks labels that the active model has: {format_names(removed_labels)}."
        )
    return notes


def format_names(names: Sequence[str]) -> str:
    suffix = f" and {len(names) - 6} more" if len(names) > 6 else ""
    return ", ".join(map(repr, names[:6])) + suffix


def format_labels(labels: list[str]) -> str:
    """Format up to five labels. A long one is omitted: it may be a report in the wrong column."""
    displayed_labels = [
        repr(label) if len(label) <= 40 else "a very long label" for label in labels[:5]
    ]
    return ", ".join(displayed_labels) + (f" and {len(labels) - 5} more" if len(labels) > 5 else "")


def _normalize_label(name: str) -> str:
    return _SEPARATOR_PATTERN.sub("", normalize_cell(name))


def _find_equivalent_label(name: str, labels: Collection[str]) -> str | None:
    # Deferred, since it loads NumPy.
    from nightchart.reports.consistency.label_mapping import find_covering_label

    return find_covering_label(name, labels) if len(name) <= MAX_PARSED_LENGTH else None


def _find_similar_label(name: str, labels: Collection[str]) -> str | None:
    labels_by_key = {_normalize_label(label): label for label in labels}
    similar_keys = get_close_matches(_normalize_label(name), labels_by_key, 1, 0.75)
    similar_keys += [key for key in labels_by_key if len(key) > 3 and key in _normalize_label(name)]
    return labels_by_key[similar_keys[0]] if similar_keys else None
