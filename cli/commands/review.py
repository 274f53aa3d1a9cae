"""The `review` command, which writes the review page as an HTML file."""

import signal
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli.console import print_message
from cli.interrupts import install_interrupt_handler_unless_ignored
from config.settings import load_settings
from nightchart.errors import NightchartError
from nightchart.storage import check_destination
from web.review import write_review


class ReviewLanguage(StrEnum):
    en = "en"
    ko = "ko"


def write_review_page(
    night: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d", "%Y%m%d"],
            metavar="YYYY-MM-DD",
            help="Show the night that started on this date. Default: all runs since the previous "
            "morning, and reports that are still open.",
        ),
    ] = None,
    patient: Annotated[
        str | None, typer.Option(metavar="ID", help="Show this patient's reports from all nights.")
    ] = None,
    language: Annotated[
        ReviewLanguage, typer.Option(case_sensitive=False, help="Language of the page's interface.")
    ] = ReviewLanguage.en,
    output_path: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="Path of the HTML file to write.")
    ] = Path("review.html"),
) -> None:
    if night and patient is not None:
        raise NightchartError("--night and --patient are mutually exclusive. Pass only one.")
    check_destination(output_path)
    # The temporary file may be linked in the directory, so it must be removed on these signals.
    install_interrupt_handler_unless_ignored(signal.SIGTERM, signal.SIGHUP)
    night_date = night.date() if night else None
    summary = write_review(
        load_settings(), output_path, language, night=night_date, patient_id=patient
    )
    if summary.source_error:
        print_message(f"Only stored sentences are shown. {summary.source_error}", style="yellow")
    if summary.omitted_count:
        print_message(
            f"Reports that did not fit: {summary.omitted_count:,}. New and open ones come first; "
            "see the others with --patient or `nightchart export`.",
            style="yellow",
        )
    print_message(f"Wrote {output_path}. Reports on it: {summary.displayed_count:,}.")
