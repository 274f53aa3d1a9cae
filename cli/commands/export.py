"""The `export` command, which writes the current results for other systems."""

import signal
import sys
from contextlib import nullcontext
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.console import print_message, write_lines
from cli.interrupts import install_interrupt_handler_unless_ignored
from config.settings import load_settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Cursor
from db.registry import get_os_account
from db.results.current import ROW_READERS, ResultFilter, count_undated
from db.schema import open_database, open_transaction
from db.source.dates import set_time_zone
from db.worklist import access_log
from nightchart.errors import NightchartError
from nightchart.exports.fhir import PatientReferences
from nightchart.exports.omop import MAX_NOTE_NLP_ID, NoteNlpWriter
from nightchart.exports.writers import ExportFormat, ExportView, build_writers, infer_format
from nightchart.storage import check_destination, open_private_file

EXIT_INCOMPLETE = 3
ResultState = StrEnum("ResultState", "scored needs_review extracted skipped pending quarantined")


def _build_date_option(help_text: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d", "%Y%m%d"], metavar="YYYY-MM-DD", help=help_text)


def export_results(
    export_format: Annotated[
        ExportFormat | None,
        typer.Option(
            "--format", case_sensitive=False, help="By default csv for a .csv file, else jsonl."
        ),
    ] = None,
    view: Annotated[
        ExportView,
        typer.Option(
            help="What each row is: a report, an entry of one of its lists, an item or a response."
        ),
    ] = ExportView.predictions,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a private file instead of standard output."),
    ] = None,
    since: Annotated[
        datetime | None, _build_date_option("Only reports written on or after this date.")
    ] = None,
    until: Annotated[
        datetime | None, _build_date_option("Only reports written on or before this date.")
    ] = None,
    department: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this department's results. Repeat it for more."),
    ] = None,
    state: Annotated[
        list[ResultState] | None,
        typer.Option(help="Only results in this state. Repeat it for more."),
    ] = None,
    first_id: Annotated[int, typer.Option(min=1, help="For omop: the lowest note_nlp_id.")] = 1,
    last_id: Annotated[
        int,
        typer.Option(
            min=1,
            max=2**63 - 1,
            help="For omop: the highest id of a fact. A higher one needs a bigint note_nlp_id.",
        ),
    ] = MAX_NOTE_NLP_ID,
    patient_system: Annotated[
        str | None, typer.Option(metavar="URI", help="For fhir: the system of the patient ids.")
    ] = None,
    link_patients: Annotated[
        bool,
        typer.Option("--link-patients", help="For fhir: patient ids are the FHIR server's own."),
    ] = False,
) -> None:
    export_format = export_format or infer_format(out)
    if patient_system is not None and (":" not in patient_system or " " in patient_system):
        raise NightchartError("--patient-system is not a URI. Write it as urn:oid:… or https://….")
    if out:
        check_destination(out)
        # The temporary file may be a named one, which must be deleted on termination.
        install_interrupt_handler_unless_ignored(signal.SIGTERM, signal.SIGHUP)
    settings = load_settings()
    if view == ExportView.items and (since or until or department):
        raise NightchartError(
            "Items have no date or department. Omit --since, --until and --department with "
            "--view items."
        )
    if since and until and since > until:
        raise NightchartError("--since is after --until, so no report could match. Swap them.")
    time_zone = settings.schedule.effective_timezone
    result_filter = ResultFilter(
        since and since.replace(tzinfo=time_zone),
        until and until.replace(tzinfo=time_zone) + timedelta(days=1),
        department or [],
        [result_state.value for result_state in state or []],
    )
    note_nlp_writer = NoteNlpWriter(first_id, time_zone, last_id)
    writers = build_writers(note_nlp_writer, PatientReferences(patient_system, link_patients))
    with open_transaction(settings) as cursor:
        if since or until:
            _check_dates(cursor, view, result_filter)
        access_log.record_access(
            cursor,
            get_os_account(),
            "export",
            detail=f"{view} as {export_format}{result_filter.format_for_log()}",
        )
    with (
        open_database(settings) as database,
        open_private_file(out) if out else nullcontext(sys.stdout.buffer) as file,
        database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS, read_only=True) as cursor,
    ):
        if not (writer := writers.get((export_format, view))):
            raise NightchartError(f"--format {export_format} has no view {view}. Use csv or jsonl.")
        set_time_zone(cursor, time_zone)
        write_lines(file, writer.iter_lines(ROW_READERS[writer.row_set](cursor, result_filter)))
    if out:
        print_message(f"Wrote {out}.")
    if note_nlp_writer.skipped_count:
        print_message(
            "Reports left out because their id is not a plain integer: "
            f"{note_nlp_writer.skipped_count:,}. NOTE_NLP can only refer to a note_id.",
            style="yellow",
        )
    if note_nlp_writer.omitted_fact_count:
        print_message(
            "Facts left out because their report has more than its reserved ids: "
            f"{note_nlp_writer.omitted_fact_count:,}. The formats csv and jsonl have all of them.",
            style="yellow",
        )
    if note_nlp_writer.skipped_count or note_nlp_writer.omitted_fact_count:
        raise typer.Exit(EXIT_INCOMPLETE)


def _check_dates(cursor: Cursor, view: ExportView, result_filter: ResultFilter) -> None:
    """Warn of the records that a date filter omits for lack of a date. Raise if none has one."""
    pool = "answers" if view == ExportView.answers else "reports"
    undated_count, has_dates = count_undated(cursor, pool, result_filter)
    if undated_count and not has_dates:
        raise NightchartError(
            f"None of the stored {pool} has a date, so --since and --until would omit all "
            f"{undated_count:,}. Map the date column under [{pool}.columns] in nightchart.toml and "
            "run a night, or omit these options."
        )
    if undated_count:
        print_message(
            f"Left out because they have no date: {undated_count:,} {pool}.", style="yellow"
        )
