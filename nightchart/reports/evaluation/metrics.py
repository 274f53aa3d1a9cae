"""Compute metrics of predictions against outcomes, with the JSON keys of `evaluate --json`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct, field

from nightchart.reports.evaluation.label_normalization import (
    canonicalize_labels,
    describe_broader_outcomes,
    find_broader_outcomes,
    map_outcomes_to_labels,
)
from nightchart.statistics import (
    CalibrationBin,
    Estimate,
    compute_calibration_bins,
    compute_calibration_error,
    estimate_proportion,
)


class EvaluationCase(Struct, gc=False, kw_only=True):
    """A stored result with its outcome. `label` is None if the report was sent to review."""

    patient: str
    model: str
    label: str | None
    top_label: str | None
    probability: float
    outcome: str | None
    month: str | None = None
    department: str | None = None
    was_trained_on: bool = False
    has_other_outcome: bool = False  # The outcome is not among this model's labels.


class LabelMetrics(Struct):
    outcomes: int  # Reports with this outcome.
    sent_to_review: int  # Reports with this outcome that got no label.
    predicted_count: int = field(name="given")  # Reports with any outcome that got this label.
    correct_count: int = field(name="right")
    sensitivity: Estimate | None  # Among the reports that got a label.
    sensitivity_with_review: Estimate | None  # Counts reports sent to review as false negatives.
    ppv: Estimate | None


class OtherOutcomeCounts(Struct):
    """Counts for an outcome that the model has no label for, so every predicted label is wrong."""

    outcomes: int
    sent_to_review: int
    predicted_counts: dict[str, int] = field(name="given")


class Metrics(Struct):
    results: int
    sent_to_review: int
    review_share: Estimate | None
    with_outcome: int
    evaluated_count: int = field(name="scored")  # Results with both a label and an outcome.
    errors: int
    accuracy: Estimate | None
    labels: dict[str, LabelMetrics]
    other_outcomes: dict[str, OtherOutcomeCounts]
    calibration_error: float | None
    calibration: list[CalibrationBin]


def get_top_label(probabilities: Mapping[str, float] | None) -> tuple[str | None, float]:
    if not probabilities:
        return None, 0.0
    label = max(probabilities, key=probabilities.__getitem__)
    return label, probabilities[label]


def canonicalize_case_labels(
    cases: Sequence[EvaluationCase], labels_by_model: Mapping[str, Iterable[str]]
) -> list[str]:
    """Give the outcomes and labels in `cases` one spelling, in place, and return notes on it."""
    label_maps: dict[str, dict[str, str]] = {}
    labels: set[str] = set()
    for model, model_labels in labels_by_model.items():
        canonical_labels = (
            canonicalize_labels(model_labels, labels)
            if labels
            else {label: label for label in model_labels}
        )
        # F70 and F71 must not both map to an earlier model's "ID".
        label_counts = Counter(canonical_labels.values())
        label_maps[model] = {
            label: canonical_label if label_counts[canonical_label] == 1 else label
            for label, canonical_label in canonical_labels.items()
        }
        labels.update(label_maps[model].values())
    patient_outcomes = [(case.patient, case.outcome) for case in cases if case.outcome]
    canonical_labels, notes = map_outcomes_to_labels(patient_outcomes, labels)
    outcome_maps = {
        model: canonicalize_labels(canonical_labels, set(label_map.values()))
        for model, label_map in label_maps.items()
    }
    subtypes_by_model = {
        model: find_broader_outcomes(
            set(outcome_maps[model].values()) - set(label_map.values()), set(label_map.values())
        )
        for model, label_map in label_maps.items()
    }
    for case in cases:
        label_map = label_maps.get(case.model, {})
        case.label = case.label and label_map[case.label]
        case.top_label = case.top_label and label_map[case.top_label]
        if case.outcome:
            outcome = outcome_maps.get(case.model, canonical_labels)[case.outcome]
            if case.top_label in subtypes_by_model.get(case.model, {}).get(outcome, []):
                outcome = case.top_label or outcome
            case.has_other_outcome = outcome not in (label_map.values() or labels)
            case.outcome = canonical_labels[case.outcome] if case.has_other_outcome else outcome
    return notes + describe_broader_outcomes(set().union(*subtypes_by_model.values()))


def compute_metrics(cases: Sequence[EvaluationCase]) -> Metrics:
    labeled_cases = [case for case in cases if case.outcome]
    review_count = sum(case.label is None for case in cases)
    predicted_counts = Counter(case.label for case in labeled_cases if case.label)
    correct_count = sum(case.label == case.outcome for case in labeled_cases)
    counts_by_label: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    counts_by_other_outcome: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for case in labeled_cases:
        counts = counts_by_other_outcome if case.has_other_outcome else counts_by_label
        counts[case.outcome or ""][case.label] += 1
    calibration_bins = compute_calibration_bins(
        (case.probability, case.top_label == case.outcome)
        for case in labeled_cases
        if case.top_label
    )
    return Metrics(
        results=len(cases),
        sent_to_review=review_count,
        review_share=estimate_proportion(review_count, len(cases)),
        with_outcome=len(labeled_cases),
        evaluated_count=predicted_counts.total(),
        errors=predicted_counts.total() - correct_count,
        accuracy=estimate_proportion(correct_count, predicted_counts.total()),
        labels={
            label: _compute_label_metrics(label, counts_by_label[label], predicted_counts[label])
            for label in sorted({*counts_by_label, *predicted_counts})
        },
        other_outcomes={
            outcome: OtherOutcomeCounts(
                label_counts.total(),
                label_counts[None],
                {label: count for label, count in label_counts.items() if label},
            )
            for outcome, label_counts in sorted(
                counts_by_other_outcome.items(), key=lambda item: (-item[1].total(), item[0])
            )
        },
        calibration_error=compute_calibration_error(calibration_bins) if calibration_bins else None,
        calibration=calibration_bins,
    )


def compute_metrics_by_group(
    cases: Iterable[EvaluationCase], get_group: Callable[[EvaluationCase], str | None]
) -> dict[str, Metrics]:
    """Return each group's metrics in order of first appearance, or {} if no case has a group."""
    groups = defaultdict(list)
    for case in cases:
        groups[get_group(case)].append(case)
    if not any(groups):
        return {}
    return {name or "unknown": compute_metrics(group) for name, group in groups.items()}


def _compute_label_metrics(
    label: str, label_counts: Counter[str | None], predicted_count: int
) -> LabelMetrics:
    return LabelMetrics(
        outcomes=label_counts.total(),
        sent_to_review=label_counts[None],
        predicted_count=predicted_count,
        correct_count=label_counts[label],
        sensitivity=estimate_proportion(
            label_counts[label], label_counts.total() - label_counts[None]
        ),
        sensitivity_with_review=estimate_proportion(label_counts[label], label_counts.total()),
        ppv=estimate_proportion(label_counts[label], predicted_count),
    )
