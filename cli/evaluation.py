"""Print and write evaluations of predictions against outcomes, for `evaluate` and `score`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from cli.console import print_message, print_table, print_warnings
from nightchart.printable import replace_unprintable
from nightchart.reports.columns import is_missing, parse_date
from nightchart.reports.evaluation.label_normalization import LabelMismatchError
from nightchart.reports.evaluation.metrics import EvaluationCase, Metrics, get_top_label
from nightchart.reports.evaluation.summary import ReportEvaluation, evaluate_cases
from nightchart.reports.training_membership import TrainingPatients
from nightchart.results import Prediction
from nightchart.statistics import Estimate
from nightchart.storage import open_private_file

if TYPE_CHECKING:
    from nightchart.files.reports import InputReport
    from nightchart.modelfile import ModelFile


def format_estimate(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})" if estimate else "-"


def iter_summary_lines(evaluation: ReportEvaluation) -> Iterator[str]:
    review_rate = format_estimate(evaluation.review_share)
    yield f"Results: {evaluation.results:,}. Sent to review: {review_rate}."
    if evaluation.with_outcome:
        yield (
            f"With a label and an outcome: {evaluation.evaluated_count:,}. "
            f"Errors: {evaluation.errors:,}. Accuracy: {format_estimate(evaluation.accuracy)}."
        )
    new_patient_metrics = evaluation.by_training.get("new")
    if new_patient_metrics and new_patient_metrics.evaluated_count:
        yield (
            f"Accuracy for new patients: {format_estimate(new_patient_metrics.accuracy)} "
            f"of {new_patient_metrics.evaluated_count:,}."
        )
    for label, metrics in evaluation.labels.items():
        yield (
            f"{replace_unprintable(label)}: sensitivity {format_estimate(metrics.sensitivity)}, "
            f"PPV {format_estimate(metrics.ppv)}."
        )
    if other_outcomes := evaluation.other_outcomes.values():
        outcome_count = sum(counts.outcomes for counts in other_outcomes)
        error_count = outcome_count - sum(counts.sent_to_review for counts in other_outcomes)
        yield (
            f"Outcomes that are none of the labels: {outcome_count:,}, "
            f"of which {error_count:,} got a label and are among the errors."
        )
    if evaluation.calibration_error is not None:
        yield f"Calibration error: {evaluation.calibration_error:.3f}."
    if evaluation.trend.accuracy_drop:
        periods = evaluation.trend.periods
        yield (
            f"Accuracy has fallen, from {format_estimate(periods['earlier'].accuracy)} "
            f"to {format_estimate(periods['recent'].accuracy)}."
        )


def print_evaluation(evaluation: ReportEvaluation) -> None:
    print(*iter_summary_lines(evaluation), sep="\n")
    groups = {
        "model": evaluation.by_model,
        "month": evaluation.by_month,
        "department": evaluation.by_department,
    }
    for heading, group in groups.items():
        if len(group) > 1:
            print_table(
                [heading, "results", "sent to review", "checked", "errors", "accuracy"],
                ([name, *_format_metric_cells(metrics)] for name, metrics in group.items()),
            )
    for model, agreement in evaluation.verdicts.items():
        print(
            f"Physicians' verdicts on model {model}, which are not diagnoses: "
            f"{agreement.verdicts:,}. "
            f"Agreement with its label: {format_estimate(agreement.agreement)}."
        )
        if agreement.trained_on:
            print(
                f"Of those, on patients whom it was trained on: {agreement.trained_on:,}. "
                f"Agreement for new patients: {format_estimate(agreement.agreement_for_new)}."
            )
    for fact, errors in evaluation.corrections.items():
        print(
            f"Physicians' corrections, {fact}: {errors.changed_count:,} changed and "
            f"{errors.removed_count:,} struck out of {errors.extracted_count:,} extracted, and "
            f"{errors.added_count:,} added. Reports opened: {errors.report_count:,}. "
            f"Extraction error rate: {format_estimate(errors.error_rate)}."
        )


def write_evaluation(path: Path, evaluation: ReportEvaluation, description: str) -> None:
    if path.suffix.lower() == ".json":
        with open_private_file(path) as file:
            file.write(msgspec.json.encode(evaluation) + b"\n")
    else:
        # Deferred, so that commands that write no page do not load Jinja.
        from web.pages.model_evaluation import write_evaluation_page

        write_evaluation_page(path, evaluation, description)
    print_message(f"Wrote {path}.")


class EvaluationCollector:
    """Collects the predictions of `score` to evaluate them against the input's `label` column."""

    def __init__(self, model: ModelFile) -> None:
        self._model = model
        self._training_patients = TrainingPatients(model.about.get("trained_on"))
        self._cases: list[EvaluationCase] = []

    def add_prediction(self, report: InputReport, prediction: Prediction) -> None:
        if "label" not in report.metadata or prediction.state == "skipped":
            return
        top_label, probability = get_top_label(prediction.probabilities)
        outcome = report.metadata["label"]
        authored_date = parse_date(report.metadata.get("authored_at"))
        case = EvaluationCase(
            patient=report.patient_id or report.content_hash,
            model=self._model.version,
            label=prediction.label,
            top_label=top_label,
            probability=probability,
            outcome=None if is_missing(outcome) else outcome,
            month=f"{authored_date:%Y-%m}" if authored_date else None,
            department=report.metadata.get("department"),
            was_trained_on=report.patient_id in self._training_patients,
        )
        self._cases.append(case)

    def print_summary(self, output_path: Path | None, input_path: Path) -> None:
        """Print the metrics to stderr. Missing labels are an error only if `output_path` is set."""
        try:
            if not any(case.outcome for case in self._cases):
                if output_path:
                    raise LabelMismatchError(
                        f"No scored report in {input_path} has a `label`, so there is nothing to "
                        "evaluate. Add that column, or omit --evaluation."
                    )
                return
            self._cases.sort(key=lambda case: case.month or "")
            evaluation = evaluate_cases(
                self._cases, {self._model.version: self._model.settings["labels"]}
            )
        except LabelMismatchError as error:
            if output_path:
                raise
            print_warnings([str(error)])
            return
        for line in iter_summary_lines(evaluation):
            print_message(line)
        print_warnings(evaluation.notes)
        if output_path:
            write_evaluation(
                output_path,
                evaluation,
                f"The results for {input_path.name}, against its own labels.",
            )


def _format_metric_cells(metrics: Metrics) -> list[object]:
    review_rate, accuracy = format_estimate(metrics.review_share), format_estimate(metrics.accuracy)
    return [metrics.results, review_rate, metrics.evaluated_count, metrics.errors, accuracy]
