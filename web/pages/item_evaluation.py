"""Render the HTML page of `items evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from nightchart.items.evaluation import RESAMPLE_COUNT, ClassifierMetrics, ItemEvaluation
from nightchart.items.statistics import NEAR_VERBATIM_COSINE
from web.pages.figures import MATPLOTLIB_STYLE, render_inline_svg
from web.pages.item_audit import SHORT_DOMAIN_NAMES
from web.pages.render import write_page


def write_evaluation(path: Path, title: str, evaluation: ItemEvaluation) -> None:
    with matplotlib.rc_context(MATPLOTLIB_STYLE):
        write_page(
            path,
            "pages/item_evaluation.html",
            title=title,
            evaluation=evaluation,
            domain_names=SHORT_DOMAIN_NAMES,
            resample_count=RESAMPLE_COUNT,
            near_verbatim_cosine=NEAR_VERBATIM_COSINE,
            render_curves=_render_curves,
        )


def _render_curves(scores: Sequence[ClassifierMetrics]) -> Markup:
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    filter_subplot, domain_subplot, bootstrap_subplot = figure.subplots(1, 3)
    for score in scores:
        for subplot, curve in [
            (filter_subplot, score.filter_roc),
            (domain_subplot, score.domain_roc),
        ]:
            if curve:
                label = f"{score.classifier}, AUC {curve.auc:.3f}"
                subplot.plot(curve.false_positive_rate, curve.true_positive_rate, label=label)
                subplot.legend(frameon=False, loc="lower right")
    axis_labels = {"xlabel": "False positive rate", "ylabel": "True positive rate"}
    filter_subplot.set(title="ADHD or not (the paper's three share one filter)", **axis_labels)
    domain_subplot.set(title="Hyperactivity or inattention", **axis_labels)
    for subplot in (filter_subplot, domain_subplot):
        if not subplot.lines:
            subplot.text(0.5, 0.5, "Needs items of both kinds", ha="center")
    bootstrap_subplot.boxplot(
        [score.bootstrap for score in scores], tick_labels=[score.classifier for score in scores]
    )
    bootstrap_subplot.set(title="Accuracy over the resamples")
    for subplot in figure.axes:
        subplot.spines[["top", "right"]].set_visible(False)
    return render_inline_svg(figure)
