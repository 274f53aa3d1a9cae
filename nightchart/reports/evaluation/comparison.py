"""Compare a candidate model with the active model, for `models compare` and its JSON output."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from nightchart.reports.evaluation.label_normalization import (
    LabelMismatchError,
    canonicalize_labels,
    describe_broader_outcomes,
    describe_label_changes,
    find_broader_outcomes,
    map_outcomes_to_labels,
)
from nightchart.reports.evaluation.outcomes import ConfirmedDiagnoses, check_outcomes_matched
from nightchart.reports.evaluation.stored_figures import describe_figures
from nightchart.reports.training_membership import TrainingPatients
from nightchart.statistics import compute_mcnemar_p_value

SIGNIFICANCE_LEVEL = 0.05


class ShadowPrediction(Struct, gc=False):
    """One model's prediction for a report in a comparison."""

    state: str
    reason: str | None
    label: str | None
    top_label: str | None = field(name="likeliest")
    probability: float


class PredictionPair(NamedTuple):
    patient: str
    outcome: str
    active: ShadowPrediction
    candidate: ShadowPrediction


class ModelCounts(Struct):
    # Reports whose top label equals the outcome, including those that were sent to review.
    correct_count: int = field(name="right")
    evaluated_count: int = field(name="scored")
    errors: int


class ReportPairedTest(Struct):
    verdict: Literal["better", "worse", "unclear"]
    p_value: float
    patients: int
    reports: int
    improved_count: int = field(name="gained")  # Patients for whom the candidate is more accurate.
    worsened_count: int = field(name="lost")  # Patients for whom it is less accurate.
    active: ModelCounts
    candidate: ModelCounts
    excluded_count: int = field(name="left_out")  # Reports of either model's training patients.
    # The models that do not record their training patients, who therefore could not be excluded.
    versions_without_membership: list[str] = field(name="training_unknown")

    def __str__(self) -> str:
        conclusion = "not clearly better or worse" if self.verdict == "unclear" else self.verdict
        p_value_text = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return (
            f"{'' if self.verdict == 'unclear' else 'clearly '}{conclusion}: of {self.patients:,} "
            f"patients it does better on {self.improved_count:,} and worse on "
            f"{self.worsened_count:,} ({p_value_text})"
        )


class ComparedModel(NamedTuple):
    version: str
    labels: list[str]
    training_patients: TrainingPatients
    figures: Mapping[str, Any]  # From its training. Empty for a file of format 1.


class ShadowResult(Struct, gc=False):
    """A report that both models have scored."""

    id: int
    report_id: str
    patient_id: str | None
    active: ShadowPrediction
    candidate: ShadowPrediction
    outcome: str | None = None

    @property
    def transition(self) -> tuple[str, str]:
        return self.active.label or self.active.state, self.candidate.label or self.candidate.state

    @property
    def is_changed(self) -> bool:
        return self.transition[0] != self.transition[1]


class ResultTransition(Struct):
    """The number of reports whose label, `needs_review` or `skipped` changes in a given way."""

    active: str
    candidate: str
    reports: int


class ModelComparison(Struct):
    active: str
    candidate: str
    reports: int
    changed_count: int = field(name="changed")
    uncompared_count: int = field(name="not_compared")
    sent_to_review: dict[str, int]
    transitions: list[ResultTransition] = field(name="moves")
    paired_test: ReportPairedTest | None
    notes: list[str]


def compare_models(
    active: ComparedModel,
    candidate: ComparedModel,
    reports: Sequence[ShadowResult],
    outcomes: ConfirmedDiagnoses,
    uncompared_count: int,
) -> ModelComparison:
    """Compare the two models' predictions on `reports`.

    Mutates `reports`: sets each outcome, and gives both models' labels one spelling. If only one
    model's labels have severities, they are replaced with the other's.
    """
    candidate_labels = canonicalize_labels(candidate.labels, active.labels)
    added_labels = set(candidate_labels.values()) - set(active.labels)
    active_labels = {
        label: broader_label if broader_label in added_labels else label
        for label, broader_label in canonicalize_labels(
            active.labels, set(candidate_labels.values())
        ).items()
    }
    for report in reports:
        _replace_labels(report.active, active_labels)
        _replace_labels(report.candidate, candidate_labels)
        report.outcome = outcomes.get_outcome(report.report_id, report.patient_id)
    labeled_reports = [report for report in reports if report.outcome]
    check_outcomes_matched(outcomes, len(labeled_reports))
    notes = describe_label_changes(active.labels, candidate.labels) + outcomes.notes
    if outcomes.origin == "file":
        notes += outcomes.describe_unmatched(
            (report.report_id, report.patient_id) for report in reports
        )
    labels = {*active_labels.values(), *candidate_labels.values()}
    test_result = _run_test_on_held_out_patients(
        labeled_reports, [active, candidate], labels, notes
    )
    if not test_result:
        notes += [
            describe_figures("The candidate", candidate.figures),
            describe_figures("The active model", active.figures),
            "Those figures are from different reports, so they are only a rough comparison. For a "
            "paired test, train the candidate without the latest patients who have an outcome, or "
            "compare again when new patients have one.",
        ]
    if uncompared_count:
        notes.append(
            f"Reports that were not compared: {uncompared_count:,}. They left the source "
            "meanwhile, or scoring them failed, which the workers' logs would show."
        )
    transition_counts = Counter(report.transition for report in reports if report.is_changed)
    return ModelComparison(
        active=active.version,
        candidate=candidate.version,
        reports=len(reports),
        changed_count=transition_counts.total(),
        uncompared_count=uncompared_count,
        sent_to_review={
            "active": sum(report.active.state == "needs_review" for report in reports),
            "candidate": sum(report.candidate.state == "needs_review" for report in reports),
        },
        transitions=[
            ResultTransition(*transition, count)
            for transition, count in transition_counts.most_common()
        ],
        paired_test=test_result,
        notes=notes,
    )


def select_most_severe_changes(reports: Sequence[ShadowResult], limit: int) -> list[ShadowResult]:
    """Return up to `limit` changed results: candidate errors first, then label-to-label changes."""

    def get_severity(report: ShadowResult) -> tuple[bool, bool, float]:
        prediction = report.candidate
        is_error = bool(report.outcome) and prediction.label not in (None, report.outcome)
        return is_error, bool(report.active.label and prediction.label), prediction.probability

    return sorted(
        (report for report in reports if report.is_changed), key=get_severity, reverse=True
    )[:limit]


def run_paired_test(
    pairs: list[PredictionPair], excluded_count: int, versions_without_membership: list[str]
) -> ReportPairedTest:
    """Run McNemar's exact test per patient, since one patient's reports are correlated.

    The test uses the top label, so a model cannot pass by sending every report to review.
    """
    correct_count_differences: Counter[str] = Counter()
    for patient, outcome, active, candidate in pairs:
        correct_count_differences[patient] += (candidate.top_label == outcome) - (
            active.top_label == outcome
        )
    improved_count = sum(difference > 0 for difference in correct_count_differences.values())
    worsened_count = sum(difference < 0 for difference in correct_count_differences.values())
    p_value = compute_mcnemar_p_value(improved_count, worsened_count)
    direction: Literal["better", "worse"] = "better" if improved_count > worsened_count else "worse"
    return ReportPairedTest(
        verdict=direction if p_value < SIGNIFICANCE_LEVEL else "unclear",
        p_value=p_value,
        patients=len(correct_count_differences),
        reports=len(pairs),
        improved_count=improved_count,
        worsened_count=worsened_count,
        active=_count_predictions((pair.active, pair.outcome) for pair in pairs),
        candidate=_count_predictions((pair.candidate, pair.outcome) for pair in pairs),
        excluded_count=excluded_count,
        versions_without_membership=versions_without_membership,
    )


def _run_test_on_held_out_patients(
    labeled_reports: list[ShadowResult],
    models: list[ComparedModel],
    labels: set[str],
    notes: list[str],
) -> ReportPairedTest | None:
    """Run the paired test, or return None. Appends its limitations or obstacles to `notes`."""
    patient_outcomes = [
        (report.patient_id or report.report_id, report.outcome or "") for report in labeled_reports
    ]
    try:
        canonical_labels, label_notes = map_outcomes_to_labels(patient_outcomes, labels)
    except LabelMismatchError as error:
        notes.append(f"There is no paired test. {error}")
        for report in labeled_reports:
            report.outcome = None
        return None
    notes += label_notes
    subtypes = find_broader_outcomes(set(canonical_labels.values()) - labels, labels)
    notes += describe_broader_outcomes(subtypes)
    pairs, excluded_count = [], 0
    for report, (patient, outcome) in zip(labeled_reports, patient_outcomes, strict=True):
        report.outcome = canonical_labels[outcome]
        if any(report.patient_id in model.training_patients for model in models):
            excluded_count += 1
        elif report.transition != ("skipped", "skipped"):
            predictions = [copy(report.active), copy(report.candidate)]
            broader_labels = dict.fromkeys(subtypes.get(report.outcome, []), report.outcome)
            for prediction in predictions:
                _replace_labels(prediction, broader_labels)
            pairs.append(PredictionPair(patient, report.outcome, *predictions))
    if not pairs:
        cause = (
            "Every outcome is of a patient whom one of the models was trained on"
            if excluded_count
            else "No report has an outcome yet"
        )
        notes.append(f"{cause}, so there is no paired test.")
        return None
    versions_without_membership = sorted(
        {model.version for model in models if not model.training_patients.has_record}
    )
    notes += (
        f"The paired test cannot leave out the patients whom model {version} was trained on: its "
        "file does not record them. If they are among these, the test flatters that model."
        for version in versions_without_membership
    )
    return run_paired_test(pairs, excluded_count, versions_without_membership)


def _replace_labels(prediction: ShadowPrediction, replacements: Mapping[str, str]) -> None:
    prediction.label = replacements.get(prediction.label or "", prediction.label)
    prediction.top_label = replacements.get(prediction.top_label or "", prediction.top_label)


def _count_predictions(predictions: Iterable[tuple[ShadowPrediction, str]]) -> ModelCounts:
    counts = ModelCounts(0, 0, 0)
    for prediction, outcome in predictions:
        counts.correct_count += prediction.top_label == outcome
        counts.evaluated_count += prediction.label is not None
        counts.errors += prediction.label not in (None, outcome)
    return counts
