"""Write the HTML pages of `evaluate` and `models compare`."""

from datetime import date
from pathlib import Path

from nightchart.reports.abstention import REASON_DESCRIPTIONS
from nightchart.reports.evaluation.comparison import ModelComparison, ShadowResult
from nightchart.reports.evaluation.summary import ReportEvaluation
from nightchart.results import Quote
from web.pages.render import write_page


def write_evaluation_page(path: Path, evaluation: ReportEvaluation, description: str) -> None:
    write_page(
        path,
        "pages/model_evaluation.html",
        evaluation=evaluation,
        description=description,
        today=date.today(),
    )


def write_comparison_page(
    path: Path,
    comparison: ModelComparison,
    displayed_reports: list[ShadowResult],
    evidence: dict[int, dict[str, list[Quote]]],
) -> None:
    """Write the comparison page to `path`, readable only by its owner since it quotes reports."""
    write_page(
        path,
        "pages/model_comparison.html",
        comparison=comparison,
        displayed_reports=displayed_reports,
        evidence=evidence,
        reason_descriptions=REASON_DESCRIPTIONS,
        today=date.today(),
    )
