"""Describe the figures that a model file keeps from its training, `about["figures"]`."""

from collections.abc import Mapping
from typing import Any

from nightchart.reports.evaluation.label_normalization import format_labels

MIN_HOLDOUT_REPORTS = 100
MIN_SENSITIVITY = 0.5


def list_figure_warnings(figures: Mapping[str, Any]) -> list[str]:
    """Return the warnings of a model's card that follow from its stored `figures` alone."""
    warnings = []
    low_sensitivities = sorted(
        (sensitivity, label)
        for label, metrics in figures.get("labels", {}).items()
        if (sensitivity := metrics.get("holdout_sensitivity")) is not None
        if sensitivity < MIN_SENSITIVITY
    )
    if low_sensitivities:
        labels = format_labels([label for _, label in low_sensitivities])
        warnings.append(
            f"The model misses most reports of {labels}: "
            f"sensitivity is as low as {low_sensitivities[0][0]:.0%}."
        )
    if (report_count := figures.get("holdout_reports", MIN_HOLDOUT_REPORTS)) < MIN_HOLDOUT_REPORTS:
        warnings.append(f"Only {report_count} reports were held out, so figures are rough.")
    return warnings


def describe_figures(subject: str, figures: Mapping[str, Any]) -> str:
    """Return a sentence on the cross-validated accuracy of the model that `subject` names."""
    if not figures:
        return f"{subject} has no figures in its file: see its card."
    verdict = "" if figures["is_better_than_guess"] else " It is no better than a guess."
    return (
        f"{subject} was right for {figures['cv_accuracy']:.0%} of the reports in its own "
        f"cross-validation (95% interval {figures['cv_accuracy_low']:.0%} to "
        f"{figures['cv_accuracy_high']:.0%}), where always naming the commonest label gets "
        f"{figures['guess_accuracy']:.0%}.{verdict}"
    )
