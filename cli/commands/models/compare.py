"""The `models compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.models.arguments import resolve_model_argument
from cli.commands.options import (
    EncodingOption,
    JsonOption,
    PageOption,
)
from cli.compare import iter_comparison_summary, run_comparison
from cli.console import print_json, print_warnings
from config.settings import load_settings
from nightchart.reports.evaluation.outcomes import read_outcomes
from nightchart.storage import check_destination


def compare_models(
    model: Annotated[str, typer.Argument(help="The candidate: a model file or a stored version.")],
    workers: Annotated[
        int | None, typer.Option(min=1, help="Start this many worker processes for it.")
    ] = None,
    outcomes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="As for `evaluate`. By default, the source's label."),
    ] = None,
    as_json: JsonOption = False,
    out: PageOption = None,
    encoding: EncodingOption = None,
) -> None:
    if out:
        check_destination(out, outcomes)
    settings = load_settings()
    file_outcomes = read_outcomes(outcomes, encoding) if outcomes else None
    comparison = run_comparison(
        settings, resolve_model_argument(settings, model), file_outcomes, workers, out
    )
    if as_json:
        print_json(comparison)
    else:
        print(*iter_comparison_summary(comparison), sep="\n")
    print_warnings(comparison.notes)
