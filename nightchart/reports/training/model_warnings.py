"""Build the warnings about a trained model that its card and the `train` command show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nightchart.reports.consistency.checks import LOW_IQ_THRESHOLD
from nightchart.reports.evaluation.label_normalization import format_labels
from nightchart.reports.evaluation.stored_figures import list_figure_warnings
from nightchart.statistics import Estimate

if TYPE_CHECKING:
    from nightchart.reports.training.pipeline import TrainingResult


def list_model_warnings(training: TrainingResult) -> list[str]:
    predictions, messages = training.selected_model.predictions, []
    if (accuracy := predictions.accuracy) and (majority_accuracy := training.majority_accuracy):
        if not training.file.about["figures"]["is_better_than_guess"]:
            messages.append(
                "In cross-validation the model is not clearly better than a guess. On the hold-out "
                f"it has {accuracy.value:.0%}, and the commonest label "
                f"{majority_accuracy.value:.0%}."
            )
        messages += _iter_shortcut_warnings(training, accuracy, majority_accuracy)
        messages += _iter_weakness_warnings(training, accuracy)
    if low_iq_counts := training.label_conflicts.low_iq_counts:
        messages.append(
            f"Training reports with an IQ under {LOW_IQ_THRESHOLD:g} and a label that rules out "
            f"intellectual disability ({format_labels(sorted(low_iq_counts))}): "
            f"{low_iq_counts.total():,}. Their diagnosis may have been missed or not coded. The "
            "model sends such reports to review."
        )
    return messages + list_figure_warnings(training.file.about["figures"])


def _iter_shortcut_warnings(
    training: TrainingResult, accuracy: Estimate, majority_accuracy: Estimate
) -> Iterator[str]:
    baselines = {breakdown.title: breakdown.baseline_accuracy for breakdown in training.breakdowns}
    for title, baseline in (baselines | {"The IQ": training.iq_baseline.accuracy}).items():
        if (
            baseline
            and baseline.low > majority_accuracy.value
            and not _is_clearly_below(baseline, accuracy)
        ):
            yield (
                f"{title} alone gives {baseline.value:.0%} accuracy, and the model "
                f"{accuracy.value:.0%}: it may add little."
            )
    for description, ablated_accuracy in {
        "With diagnosis names masked": training.masked_ablation.accuracy,
        "Without the impression": training.impression_ablation.accuracy,
    }.items():
        if ablated_accuracy and _is_clearly_below(ablated_accuracy, accuracy):
            yield (
                f"{description}, accuracy falls from {accuracy.value:.0%} to "
                f"{ablated_accuracy.value:.0%}: "
                "the model leans on what the report already concludes."
            )


def _iter_weakness_warnings(training: TrainingResult, accuracy: Estimate) -> Iterator[str]:
    latest_period = training.latest_period
    if latest_period and latest_period.accuracy and latest_period.accuracy.high < accuracy.value:
        yield (
            f"On the reports since {latest_period.start_date}, accuracy is only "
            f"{latest_period.accuracy.value:.0%}: "
            "they differ from the earlier ones, and new ones may differ again."
        )
    for breakdown in training.breakdowns:
        for group in breakdown.groups:
            if group.accuracy and group.accuracy.high < accuracy.value:
                yield (
                    f"{breakdown.title} {group.name}: accuracy is only {group.accuracy.value:.0%}."
                )


def _is_clearly_below(estimate: Estimate, accuracy: Estimate) -> bool:
    return estimate.value < accuracy.low
