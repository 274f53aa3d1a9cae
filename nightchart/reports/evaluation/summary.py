"""Build a full evaluation: overall and grouped metrics, the accuracy trend and verdict agreement.

Stored results and scored files are evaluated identically.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict

from nightchart.reports.evaluation.extraction_errors import ExtractionErrors
from nightchart.reports.evaluation.label_normalization import canonicalize_labels
from nightchart.reports.evaluation.metrics import (
    EvaluationCase,
    LabelMetrics,
    Metrics,
    canonicalize_case_labels,
    compute_metrics,
    compute_metrics_by_group,
)
from nightchart.statistics import Estimate, estimate_proportion

MAX_TREND_REPORTS = 5000  # The latest reports with an outcome. It bounds the work after a run.
MAX_RECENT_REPORTS = 200
MIN_RECENT_REPORTS = 30


class PeriodMetrics(Struct):
    evaluated_count: int = field(name="scored")
    errors: int
    accuracy: Estimate | None
    labels: dict[str, LabelMetrics]
    other_outcome_share: float | None


class AccuracyTrend(Struct):
    """Accuracy over time. It is exported to Prometheus, so it names labels and no other outcomes.

    The `recent` and `earlier` periods exclude training patients. The first run scores those almost
    without error, so every later period would otherwise look like a drop.
    """

    periods: dict[str, PeriodMetrics]
    # The accuracy of `earlier` minus that of `recent`, or 0 if their intervals overlap.
    accuracy_drop: float = field(name="fall")


class VerdictCase(NamedTuple):
    model: str
    label: str
    seen_label: str | None
    outcome: str | None
    was_trained_on: bool = False


class VerdictAgreement(Struct):
    """Physicians' agreement with a model. They saw its label first, so this is not accuracy."""

    verdicts: int
    labeled_count: int = field(name="on_labels")  # Excludes verdicts on reports sent to review.
    agreed_count: int = field(name="agreed")
    agreement: Estimate | None
    with_outcome: int
    confirmed_count: int = field(name="confirmed")  # Verdicts that match the later outcome.
    trained_on: int  # Verdicts on patients whom the model was, or may have been, trained on.
    agreement_for_new: Estimate | None  # Without those.


class ReportEvaluation(Metrics):
    by_model: dict[str, Metrics]
    by_month: dict[str, Metrics]
    by_department: dict[str, Metrics]
    by_training: dict[str, Metrics]
    trend: AccuracyTrend
    notes: list[str]
    verdicts: dict[str, VerdictAgreement]  # Keyed by model version.
    corrections: dict[str, ExtractionErrors]  # Keyed by kind of fact.


def evaluate_cases(
    cases: Sequence[EvaluationCase], labels_by_model: Mapping[str, Iterable[str]]
) -> ReportEvaluation:
    """Evaluate `cases`, which must be in chronological order."""
    notes = canonicalize_case_labels(cases, labels_by_model)
    by_training = {}
    if training_case_count := sum(case.was_trained_on for case in cases if case.outcome):
        by_training = compute_metrics_by_group(
            cases, lambda case: "trained on" if case.was_trained_on else "new"
        )
        notes.append(
            "Outcomes of patients whom their model was, or may have been, trained on: "
            f"{training_case_count:,}. They flatter it, so go by the figures for new patients."
        )
    return ReportEvaluation(
        **asdict(compute_metrics(cases)),
        by_model=compute_metrics_by_group(cases, lambda case: case.model),
        by_month=dict(sorted(compute_metrics_by_group(cases, lambda case: case.month).items())),
        by_department=dict(
            sorted(compute_metrics_by_group(cases, lambda case: case.department).items())
        ),
        by_training=dict(sorted(by_training.items())),
        trend=compute_trend(cases),
        notes=notes,
        verdicts={},
        corrections={},
    )


def compute_trend(cases: Sequence[EvaluationCase]) -> AccuracyTrend:
    """Compute the trend of chronological `cases`, split by count as outcomes arrive irregularly."""
    latest_cases = [case for case in cases if case.outcome][-MAX_TREND_REPORTS:]
    held_out_cases = [case for case in latest_cases if case.label and not case.was_trained_on]
    split_index = len(held_out_cases) - min(MAX_RECENT_REPORTS, len(held_out_cases) // 2)
    earlier_period, recent_period = (
        _compute_period_metrics(held_out_cases[:split_index]),
        _compute_period_metrics(held_out_cases[split_index:]),
    )
    accuracy_drop = 0.0
    earlier_accuracy, recent_accuracy = earlier_period.accuracy, recent_period.accuracy
    if (
        earlier_accuracy
        and recent_accuracy
        and recent_period.evaluated_count >= MIN_RECENT_REPORTS
        and recent_accuracy.high < earlier_accuracy.low
    ):
        accuracy_drop = earlier_accuracy.value - recent_accuracy.value
    return AccuracyTrend(
        {
            "all": _compute_period_metrics(latest_cases),
            "earlier": earlier_period,
            "recent": recent_period,
        },
        accuracy_drop,
    )


def compute_agreement_by_model(verdicts: Sequence[VerdictCase]) -> dict[str, VerdictAgreement]:
    models = dict.fromkeys(verdict.model for verdict in verdicts)
    return {
        model: _compute_agreement([verdict for verdict in verdicts if verdict.model == model])
        for model in models
    }


def _compute_period_metrics(cases: Sequence[EvaluationCase]) -> PeriodMetrics:
    metrics = compute_metrics(cases)
    other_outcome_ratio = (
        sum(case.has_other_outcome for case in cases) / len(cases) if cases else None
    )
    return PeriodMetrics(
        metrics.evaluated_count,
        metrics.errors,
        metrics.accuracy,
        metrics.labels,
        other_outcome_ratio,
    )


def _compute_agreement(verdicts: list[VerdictCase]) -> VerdictAgreement:
    agreed_count, labeled_count = _count_agreements(verdicts)
    new_verdicts = [verdict for verdict in verdicts if not verdict.was_trained_on]
    label_outcome_pairs = [
        (verdict.label, verdict.outcome) for verdict in verdicts if verdict.outcome
    ]
    canonical_labels = canonicalize_labels(
        (outcome for _, outcome in label_outcome_pairs), {label for label, _ in label_outcome_pairs}
    )
    confirmed_count = sum(
        label == canonical_labels[outcome] for label, outcome in label_outcome_pairs
    )
    agreement = estimate_proportion(agreed_count, labeled_count)
    return VerdictAgreement(
        len(verdicts),
        labeled_count,
        agreed_count,
        agreement,
        len(label_outcome_pairs),
        confirmed_count,
        len(verdicts) - len(new_verdicts),
        estimate_proportion(*_count_agreements(new_verdicts)),
    )


def _count_agreements(verdicts: list[VerdictCase]) -> tuple[int, int]:
    """Return the number of verdicts that agree with the label seen, and of those that saw one."""
    return (
        sum(verdict.label == verdict.seen_label for verdict in verdicts),
        sum(verdict.seen_label is not None for verdict in verdicts),
    )
