"""Render the HTML audit page of one questionnaire."""

from pathlib import Path

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from nightchart.items.audit import AuditedItem, DomainSimilarity, QuestionnaireAudit
from nightchart.items.similarity import LAYER_NAMES
from nightchart.items.statistics import NEAR_VERBATIM_COSINE
from web.pages.figures import MATPLOTLIB_STYLE, render_inline_svg
from web.pages.render import write_page

DOMAIN_NAMES = {
    "inattention": "Inattention",
    "hyperactivity_impulsivity": "Hyperactivity and impulsivity",
    "non_adhd": "Not about ADHD",
}
SHORT_DOMAIN_NAMES = dict(
    zip(DOMAIN_NAMES, ["Inattention", "Hyperactivity", "Not ADHD"], strict=True)
)
_COLORMAP_NAMES = dict(zip(DOMAIN_NAMES, ["Blues", "Purples", "Greys"], strict=True))
_MAX_ANNOTATED_ITEMS, _MAX_LABELED_ITEMS = (
    14,
    45,
)  # Item counts up to which a heat map is annotated.


def write_audit(
    path: Path, title: str, audit: QuestionnaireAudit, encoder: str, reference_encoder: str | None
) -> None:
    with matplotlib.rc_context(MATPLOTLIB_STYLE):
        write_page(
            path,
            "pages/item_audit.html",
            title=title,
            audit=audit,
            encoder=encoder,
            reference_encoder=reference_encoder,
            domain_names=DOMAIN_NAMES,
            short_domain_names=SHORT_DOMAIN_NAMES,
            layers=LAYER_NAMES,
            near_verbatim_cosine=NEAR_VERBATIM_COSINE,
            redundant_pairs=[
                pair for domain in audit.domains for pair in domain.find_redundant_pairs()
            ],
            render_heat_maps=_render_heat_maps,
            render_distribution=_render_distribution,
            render_dependency_graph=_render_dependency_graph,
        )


def _render_heat_maps(domain: DomainSimilarity) -> Markup:
    """Render a large heat map of the combined scores, and a small one per applicable layer."""
    layers = {
        name: scores
        for name, scores in zip(LAYER_NAMES, domain.scores.T, strict=True)
        if not np.isnan(scores).all()
    }
    figure = Figure(figsize=(8.6, 5.2))
    axes = figure.subplot_mosaic(
        [["combined", name if name in layers else "."] for name in LAYER_NAMES],
        width_ratios=[3.4, 1],
        gridspec_kw={"wspace": 0.08, "hspace": 0.25},
    )
    item_count = len(domain.entries)
    for name, scores in {**layers, "combined": domain.combined}.items():
        matrix = np.full((item_count, item_count), np.nan)
        matrix[np.triu_indices(item_count, 1)] = scores
        matrix = np.fmax(matrix, matrix.T)
        subplot = axes[name]
        image = subplot.imshow(
            matrix, _COLORMAP_NAMES[domain.domain], vmin=0, vmax=1, interpolation="none"
        )
        subplot.set(title=name.capitalize(), xticks=[], yticks=[], frame_on=False)
    figure.colorbar(image, ax=list(axes.values()), shrink=0.5, pad=0.03).outline.set(visible=False)
    if item_count <= _MAX_LABELED_ITEMS:
        labels = [_truncate_id(entry.id) for entry in domain.entries]
        subplot.set_xticks(
            range(item_count), labels, rotation=90 if max(map(len, labels)) > 2 else 0
        )
        subplot.set_yticks(range(item_count), labels)
        subplot.tick_params(length=0, labelsize=8)
    if item_count <= _MAX_ANNOTATED_ITEMS:
        for row, column in np.argwhere(~np.isnan(matrix)).tolist():
            score = matrix[row, column]
            color = "white" if score > 0.6 else "#1c2430"
            subplot.text(column, row, f"{score:.2f}", ha="center", va="center", size=8, color=color)
    return render_inline_svg(figure)


def _render_distribution(domain: DomainSimilarity) -> Markup:
    figure = Figure(figsize=(4.6, 2.2))
    subplot = figure.subplots()
    bin_edges = np.linspace(min(0, domain.combined.min()), 1 + 1e-9, 41)
    color = matplotlib.colormaps[_COLORMAP_NAMES[domain.domain]](0.6)
    subplot.stairs(*np.histogram(domain.combined, bin_edges), fill=True, color=color)
    if domain.threshold is not None:
        label = f"threshold {domain.threshold:.2f}"
        subplot.axvline(domain.threshold, color="#b4530a", linestyle="--", label=label)
        subplot.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    subplot.set(xlabel="Combined score", ylabel="Pairs")
    subplot.locator_params("y", integer=True, nbins=4)
    subplot.spines[["top", "right"]].set_visible(False)
    return render_inline_svg(figure)


def _render_dependency_graph(entry: AuditedItem) -> Markup:
    """Render the lemmas and relations that the syntactic layer uses. displaCy escapes the words."""
    from spacy import displacy  # Deferred because spaCy is slow to import.

    if not (parse := entry.compared_item.parse):
        return Markup()
    arcs = [
        {
            "start": min(arc.head, arc.dependent),
            "end": max(arc.head, arc.dependent),
            "label": arc.relation,
            "dir": "left" if arc.dependent < arc.head else "right",
        }
        for arc in parse.arcs
    ]
    graph = {"words": [{"text": lemma, "tag": ""} for lemma in parse.lemmas], "arcs": arcs}
    options = {"distance": 78, "word_spacing": 22, "arrow_stroke": 1, "arrow_width": 7}
    options |= {"arrow_spacing": 8, "offset_x": 45}
    return Markup(displacy.render(graph, manual=True, options=options, jupyter=False))


def _truncate_id(item_id: str) -> str:
    """Truncate `item_id` to 16 characters, keeping the suffix, where ids usually differ."""
    item_id = "".join(filter(str.isprintable, item_id))
    return item_id if len(item_id) <= 16 else f"…{item_id[-15:]}"
