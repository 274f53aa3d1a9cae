"""Draw the model card's plots."""

import textwrap

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from nightchart.reports.training import TrainingResult
from web.pages.figures import MATPLOTLIB_STYLE, render_inline_svg

BLUE, GRAY = "#1f66b3", "#9aa5b4"
SECONDARY_COLORS = ("#d9822b", "#3b9a6d", "#9467bd", "#c4506b")


def draw_figures(training: TrainingResult) -> dict[str, Markup]:
    svg_by_name = {}
    with matplotlib.rc_context(MATPLOTLIB_STYLE):
        for name, draw_plot in _PLOT_FUNCTIONS.items():
            figure = Figure(figsize=(4.6, 3.4))
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            draw_plot(axes, training)
            svg_by_name[name] = render_inline_svg(figure)
    return svg_by_name


def _draw_roc_curves(axes: Axes, training: TrainingResult) -> None:
    colors = iter(SECONDARY_COLORS)
    for model in training.evaluated_models:
        false_positive_rates, true_positive_rates = model.predictions.compute_roc_curve()
        color, line_width = (BLUE, 2.2) if model is training.selected_model else (next(colors), 1)
        axes.plot(
            false_positive_rates,
            true_positive_rates,
            color=color,
            linewidth=line_width,
            zorder=2 + line_width,
            label=model.title,
        )
    axes.plot([0, 1], [0, 1], ":", color=GRAY)
    axes.legend(frameon=False, loc="lower right")
    _set_percent_axes(axes, "False positive rate", "Sensitivity")


def _draw_calibration(axes: Axes, training: TrainingResult) -> None:
    bins = training.selected_model.predictions.compute_calibration_bins()
    sizes, confidences, accuracies = np.array(
        [
            (
                calibration_bin.report_count,
                calibration_bin.mean_confidence,
                calibration_bin.accuracy.value,
            )
            for calibration_bin in bins
        ]
    ).T
    axes.plot([confidences.min() - 0.05, 1], [confidences.min() - 0.05, 1], ":", color=GRAY)
    axes.scatter(
        confidences, accuracies, s=20 + 400 * sizes / sizes.sum(), color=BLUE, clip_on=False
    )
    _set_percent_axes(axes, "Probability of the likeliest label", "Share right")


def _draw_risk_coverage(axes: Axes, training: TrainingResult) -> None:
    predictions = training.selected_model.predictions
    is_incorrect = ~predictions.is_correct[np.argsort(-predictions.probabilities.max(axis=1))]
    labeled_counts = np.arange(1, len(is_incorrect) + 1)
    review_rates = 1 - labeled_counts / len(is_incorrect)
    is_plotted = review_rates <= max(0.6, 1 - predictions.is_scored.mean())
    axes.plot(
        review_rates[is_plotted], (is_incorrect.cumsum() / labeled_counts)[is_plotted], color=BLUE
    )
    if predictions.is_scored.any():
        point = (
            1 - predictions.is_scored.mean(),
            1 - predictions.is_correct[predictions.is_scored].mean(),
        )
        axes.plot(
            *point, "o", color=SECONDARY_COLORS[0], clip_on=False, label="This model's thresholds"
        )
        axes.legend(frameon=False, loc="upper right")
    axes.set_ylim(0, max(0.05, axes.get_ylim()[1]))
    _set_percent_axes(axes, "Sent to review, least sure first", "Error rate of the rest")


def _draw_confusion_matrix(axes: Axes, training: TrainingResult) -> None:
    confusion = training.selected_model.predictions.confusion
    names = [name if len(name) <= 28 else f"{name[:27]}…" for name in training.cohort.labels]
    row_fractions = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(row_fractions, cmap="Blues", vmin=0, vmax=1.2)
    for row, column in np.argwhere(confusion >= (len(names) > 6)):
        color = "white" if row_fractions[row, column] > 0.65 else "black"
        axes.text(
            column + 0.5, row + 0.5, confusion[row, column], c=color, ha="center", va="center"
        )
    tick_positions = np.arange(len(names)) + 0.5
    if len(names) <= 4:
        names = [textwrap.fill(name, 14 if len(names) < 4 else 12) for name in names]
    elif isinstance(axes.figure, Figure):
        side_inches = max(3.4, 0.24 * len(names))
        axes.figure.set_size_inches(side_inches, side_inches)
    axes.set_xticks(tick_positions, names, rotation=90 * (len(names) > 4))
    axes.set_yticks(tick_positions, names)
    axes.set(xlabel="Likeliest label", ylabel="True label", ylim=(len(names), 0))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def _draw_learning_curve(axes: Axes, training: TrainingResult) -> None:
    points = training.learning_curve.points
    report_counts = [point.report_count for point in points]
    values, lows, highs = np.array(
        [(point.accuracy.value, point.accuracy.low, point.accuracy.high) for point in points]
    ).T
    axes.fill_between(report_counts, lows, highs, color=BLUE, alpha=0.12, linewidth=0)
    axes.plot(report_counts, values, "o-", color=BLUE, clip_on=False)
    axes.set(xscale="log", xlabel="Training reports", ylabel="Accuracy")
    axes.set_ylim(max(0, min(0.9, lows.min() - 0.02)), 1)
    axes.set_xticks(report_counts, [f"{count:,}" for count in report_counts])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _set_percent_axes(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


_PLOT_FUNCTIONS = {
    "roc": _draw_roc_curves,
    "calibration": _draw_calibration,
    "review": _draw_risk_coverage,
    "confusion": _draw_confusion_matrix,
    "learning": _draw_learning_curve,
}
