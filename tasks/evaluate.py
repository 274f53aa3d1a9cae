"""Evaluate each report's first result against the outcomes that are known now."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo

from config.settings import Settings
from db import registry
from db.connection import Cursor, Database
from db.queue.runs import RunProgress
from db.results import first_results
from db.results.correction_counts import count_corrected_facts
from db.source.labels import has_label_column, load_outcomes
from db.source.reader import open_source
from nightchart.errors import NightchartError
from nightchart.reports.evaluation.extraction_errors import (
    EXTRACTION_ERRORS_CAVEAT,
    estimate_extraction_errors,
)
from nightchart.reports.evaluation.metrics import (
    EvaluationCase,
    canonicalize_case_labels,
    get_top_label,
)
from nightchart.reports.evaluation.outcomes import (
    ConfirmedDiagnoses,
    check_outcomes_matched,
    collect_outcomes,
)
from nightchart.reports.evaluation.summary import (
    MAX_TREND_REPORTS,
    ReportEvaluation,
    VerdictCase,
    compute_agreement_by_model,
    compute_trend,
    evaluate_cases,
)
from tasks.pools import RECORD_TYPES

REFRESH_TIMEOUT_SECONDS = 300

log = logging.getLogger(__name__)


@dataclass
class _CaseCollection:
    cases: list[EvaluationCase] = field(default_factory=list)
    labels_by_model: dict[str, Iterable[str]] = field(default_factory=dict)
    report_keys: list[tuple[str, str | None]] = field(default_factory=list)  # With patient ids.
    withdrawn_count: int = 0
    amended_count: int = 0


def load_source_outcomes(settings: Settings, limit: int | None = None) -> ConfirmedDiagnoses:
    with open_source(settings, RECORD_TYPES["reports"]) as source:
        if has_label_column(source):
            return collect_outcomes("source", load_outcomes(source, limit))
    note = (
        "The source has no column of outcomes. Name it as `label` under [reports.columns] in "
        "nightchart.toml, or give a file of them."
    )
    return ConfirmedDiagnoses("source", notes=[note])


def evaluate_first_results(
    settings: Settings, cursor: Cursor, outcomes: ConfirmedDiagnoses
) -> ReportEvaluation:
    collection = _collect_cases(
        cursor,
        first_results.iter_first_results(cursor),
        outcomes,
        settings.schedule.effective_timezone,
    )
    evaluation = evaluate_cases(collection.cases, collection.labels_by_model)
    check_outcomes_matched(outcomes, evaluation.with_outcome)
    evaluation.verdicts = compute_agreement_by_model(_collect_verdict_cases(cursor, outcomes))
    evaluation.corrections = {
        fact: estimate_extraction_errors(counts)
        for fact, counts in count_corrected_facts(cursor).items()
    }
    notes = evaluation.notes
    if evaluation.corrections:
        notes.append(EXTRACTION_ERRORS_CAVEAT)
    notes += outcomes.notes
    if not evaluation.results:
        notes.append(
            "No report has a result yet from a model. `nightchart run` scores them once one is "
            "active."
        )
    elif not evaluation.with_outcome:
        notes.append(
            "No outcomes yet: no report that has a result has a diagnosis in the "
            f"{outcomes.origin}'s `label`. Evaluate again once some are known."
        )
    else:
        notes += outcomes.describe_unmatched(collection.report_keys)
    if collection.amended_count:
        notes.append(
            "Reports that were amended, merged or changed status after their first result: "
            f"{collection.amended_count:,}. That result counts, since an amendment may tell the "
            "diagnosis."
        )
    if collection.withdrawn_count:
        notes.append(
            f"Reports that were retracted or deleted, and left out: {collection.withdrawn_count:,}."
        )
    return evaluation


def refresh_trend_after_run(
    settings: Settings, database: Database, run: RunProgress | None
) -> None:
    """Refresh the published accuracy trend after each full run. A failure is only logged."""
    if not run or run.is_daytime or run.state not in ("done", "stopped"):
        return
    if not any(
        pool_progress.pool == "reports" and not pool_progress.error_message
        for pool_progress in run.pools
    ):
        return
    try:
        with database.transaction() as cursor:
            if not first_results.claim_trend_refresh(cursor, run.id):
                return
        outcomes = load_source_outcomes(settings, MAX_TREND_REPORTS)
        with database.transaction(REFRESH_TIMEOUT_SECONDS) as cursor:
            report_ids = [report_id for report_id, _ in outcomes.labels if report_id]
            results = first_results.iter_first_results(cursor, report_ids) if report_ids else ()
            collection = _collect_cases(
                cursor, results, outcomes, settings.schedule.effective_timezone
            )
            canonicalize_case_labels(collection.cases, collection.labels_by_model)
            first_results.publish_trend(cursor, outcomes.origin, compute_trend(collection.cases))
    except NightchartError as error:
        error_type = type(
            error
        ).__name__  # The message may quote outcomes, which must not be logged.
        log.warning(
            "Cannot refresh accuracy (%s). Run `nightchart evaluate` to see the cause", error_type
        )


def _collect_verdict_cases(cursor: Cursor, outcomes: ConfirmedDiagnoses) -> list[VerdictCase]:
    verdicts = first_results.load_current_verdicts(cursor)
    histories = {
        model: registry.load_model_history(cursor, model)
        for model in {verdict.model_version for verdict in verdicts}
    }
    return [
        VerdictCase(
            model,
            label,
            seen_label,
            outcomes.get_outcome(report_id, patient_id),
            histories[model].may_have_trained_on(patient_id, authored_at),
        )
        for report_id, patient_id, model, label, seen_label, authored_at in verdicts
    ]


def _collect_cases(
    cursor: Cursor,
    results: Iterable[first_results.FirstResult],
    outcomes: ConfirmedDiagnoses,
    zone: tzinfo,
) -> _CaseCollection:
    collection, model_histories = _CaseCollection(), {}
    for result in results:
        if result.is_withdrawn:
            collection.withdrawn_count += 1
            continue
        if (model := result.model_version) not in model_histories:
            model_histories[model] = registry.load_model_history(cursor, model)
        if result.probabilities:
            collection.labels_by_model.setdefault(model, result.probabilities)
        collection.amended_count += result.is_amended
        top_label, probability = get_top_label(result.probabilities)
        report_time = (result.authored_at or result.scored_at).astimezone(zone)
        case = EvaluationCase(
            patient=result.patient_id or result.report_id,
            model=model,
            label=result.label,
            top_label=top_label,
            probability=probability,
            outcome=outcomes.get_outcome(result.report_id, result.patient_id)
            or outcomes.get_outcome(result.report_id, result.scored_patient_id),
            month=f"{report_time.year}-{report_time.month:02}",
            department=result.department,
            was_trained_on=any(
                model_histories[model].may_have_trained_on(patient_id, result.authored_at)
                for patient_id in {result.patient_id, result.scored_patient_id}
            ),
        )
        collection.cases.append(case)
        collection.report_keys += [
            (result.report_id, patient_id)
            for patient_id in {result.patient_id, result.scored_patient_id}
        ]
    return collection
