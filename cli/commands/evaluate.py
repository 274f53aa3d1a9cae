"""The `evaluate` command, which measures the accuracy of served results."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.options import (
    EncodingOption,
    JsonOption,
    PageOption,
)
from cli.console import print_json, print_warnings
from cli.evaluation import print_evaluation, write_evaluation
from config.settings import load_settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, DatabaseError
from db.results import first_results
from db.schema import open_database
from nightchart.reports.evaluation.outcomes import read_outcomes
from nightchart.storage import check_destination
from tasks.evaluate import evaluate_first_results, load_source_outcomes


def evaluate_results(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Outcomes: CSV, xlsx or JSON Lines, with label and report_id or patient_id. "
            "Without it, the source's label."
        ),
    ] = None,
    as_json: JsonOption = False,
    out: PageOption = None,
    encoding: EncodingOption = None,
) -> None:
    if out:
        check_destination(out, file)
    settings = load_settings()
    with open_database(settings) as database:
        outcomes = read_outcomes(file, encoding) if file else load_source_outcomes(settings)
        with database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS, read_only=True) as cursor:
            evaluation = evaluate_first_results(settings, cursor, outcomes)
        try:
            with database.transaction() as cursor:
                first_results.publish_trend(cursor, outcomes.origin, evaluation.trend)
        except DatabaseError as error:  # For example, on a read-only standby.
            print_warnings([f"The metrics keep their figures. {error}"])
    (print_json if as_json else print_evaluation)(evaluation)
    print_warnings(evaluation.notes)
    if out:
        origin = file.name if file else "the source"
        write_evaluation(out, evaluation, f"First results, against the outcomes in {origin}.")
