"""Run a model comparison in the foreground, with progress and a summary on the terminal."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cli.console import print_message, show_progress
from config.settings import Settings
from db import registry
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Database
from db.queue import runs
from db.results import comparisons
from db.schema import open_database
from db.worklist import access_log
from nightchart.modelfile import ModelFile
from nightchart.printable import replace_unprintable
from nightchart.reports.evaluation.comparison import (
    ModelComparison,
    ShadowResult,
    compare_models,
    select_most_severe_changes,
)
from nightchart.reports.evaluation.outcomes import ConfirmedDiagnoses
from scheduler.comparison_monitor import ComparisonMonitor, start_comparison
from scheduler.comparison_setup import prepare_compared_models
from tasks.evaluate import load_source_outcomes
from workers.local_workers import LocalWorkers

MAX_DISPLAYED_CHANGES = 200


def run_comparison(
    settings: Settings,
    model: ModelFile,
    outcomes: ConfirmedDiagnoses | None,
    worker_count: int | None,
    page_path: Path | None,
) -> ModelComparison:
    with closing(LocalWorkers()) as local_workers, open_database(settings) as database:
        active_model, candidate_model = prepare_compared_models(database, model)
        if worker_count:
            local_workers.start(worker_count)
        handle = start_comparison(settings, database, active_model.version, candidate_model.version)
        with show_progress() as progress:
            ComparisonMonitor(
                settings, database, progress, local_workers.restart_if_killed, handle
            ).wait_until_finished()
        with database.transaction(LONG_STATEMENT_TIMEOUT_SECONDS, read_only=True) as cursor:
            reports = comparisons.load_shadow_results(cursor, handle.id)
            is_run_open = runs.has_open_run(cursor)
        if not is_run_open:  # During a run, these workers may hold one of its batches.
            local_workers.kill_node(database)
        outcomes = outcomes or load_source_outcomes(settings)
        comparison = compare_models(
            active_model, candidate_model, reports, outcomes, handle.report_count - len(reports)
        )
        if comparison.paired_test:
            with database.transaction() as cursor:
                comparisons.save_paired_test(cursor, handle.id, comparison.paired_test)
        if page_path:
            _write_page(
                database,
                page_path,
                comparison,
                select_most_severe_changes(reports, MAX_DISPLAYED_CHANGES),
            )
    return comparison


def iter_comparison_summary(comparison: ModelComparison) -> Iterator[str]:
    yield (
        f"Reports compared: {comparison.reports:,}. "
        f"Results that would change: {comparison.changed_count:,}."
    )
    for transition in comparison.transitions:
        yield replace_unprintable(
            f"{transition.reports:>9,} {transition.active} -> {transition.candidate}"
        )
    if paired_test := comparison.paired_test:
        yield f"The candidate is {paired_test}."
        yield (
            "Reports left out, since a model was trained on their patient: "
            f"{paired_test.excluded_count:,}."
        )


def _write_page(
    database: Database,
    page_path: Path,
    comparison: ModelComparison,
    changed_results: list[ShadowResult],
) -> None:
    # Deferred to save startup time: only --out needs the template engine.
    from web.pages.model_evaluation import write_comparison_page

    with database.transaction() as cursor:
        evidence = comparisons.load_evidence(cursor, [report.id for report in changed_results])
        report_ids = [report.report_id for report in changed_results]
        access_log.record_access(
            cursor, registry.get_os_account(), "compare", report_ids, comparison.candidate
        )
    write_comparison_page(
        page_path,
        comparison,
        [result for result in changed_results if result.id in evidence],
        evidence,
    )
    print_message(f"Wrote {page_path}. It quotes reports, so handle it as patient data.")
