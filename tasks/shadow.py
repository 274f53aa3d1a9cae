"""Score a comparison's batches with the active and candidate models while no run is open."""

import logging
import time
from collections.abc import Callable
from typing import Any, cast

from config.settings import Settings
from db.connection import BadValueError, Database
from db.queue import shadow
from db.record_type import ScoringModel
from db.source.reader import Source, SourceRecord
from nightchart.errors import NightchartError
from nightchart.reports.evaluation.comparison import ShadowPrediction
from nightchart.reports.evaluation.metrics import get_top_label
from nightchart.results import Prediction
from tasks.score import process_batches, score_records

MAX_QUOTE_COUNT = 3

log = logging.getLogger(__name__)


def compare_until_deadline(
    deadline: float,
    settings: Settings,
    database: Database,
    pool: str,
    task_id: str,
    get_model: Callable[[Database, str, str, bool], ScoringModel],
) -> bool:
    """Compare batches until `deadline`, and return True if there may be more to claim.

    A NightchartError other than BadValueError is recorded on the comparison, not on the worker.
    """
    with database.transaction(read_only=True) as cursor:
        comparison = shadow.get_pending_comparison(cursor, pool)
    if comparison is None:
        return False
    try:
        active_model = get_model(database, pool, comparison.active_version, False)
        candidate_model = get_model(database, pool, comparison.candidate_version, True)
        if time.monotonic() > deadline:  # Model loading must not consume a batch's time limit.
            return True
        models = (active_model, candidate_model)
        return process_batches(
            settings,
            database,
            pool,
            comparison.fingerprint,
            deadline,
            lambda source: _compare_batch(
                settings, database, source, comparison.id, task_id, models
            ),
        )
    except BadValueError:
        raise
    except NightchartError as error:
        log.warning("Cannot process comparison %s", comparison.id, exc_info=True)
        with database.transaction() as cursor:
            shadow.expire_lease(cursor, task_id, counts_as_failure=False)
            shadow.record_error(cursor, comparison.id, str(error))
    return False


def _compare_batch(
    settings: Settings,
    database: Database,
    source: Source,
    comparison_id: int,
    task_id: str,
    models: tuple[ScoringModel, ScoringModel],
) -> bool:
    # Two models score each record, so half the batch size is the work of one nightly batch.
    limit = max(1, settings.get_batch_size(source.record_type.name) // 2)
    with database.transaction() as cursor:
        row_ids = shadow.claim_batch(cursor, comparison_id, task_id, limit, settings.lease_seconds)
    if not row_ids:
        return False
    records_by_key = source.read_records([("", key) for key in row_ids], settings.lease_seconds / 2)
    records = list(records_by_key.values())
    active_results, candidate_results = cast(
        list[list[Prediction]], score_records(source, records, models)
    )
    rows = map(_build_result_row, records, active_results, candidate_results, strict=True)
    rows_by_key = dict(zip((key for _, key in records_by_key), rows, strict=True))
    with database.transaction(settings.lease_seconds / 3) as cursor:
        shadow.commit_batch(
            cursor, task_id, ((row_ids[key], *rows_by_key.get(key, [None] * 5)) for key in row_ids)
        )
    return True


def _build_result_row(
    record: SourceRecord, active_result: Prediction, candidate_result: Prediction
) -> tuple[Any, ...]:
    evidence = None
    if (
        active_result.state != candidate_result.state
        or active_result.label != candidate_result.label
    ):
        evidence = {
            "active": active_result.evidence[:MAX_QUOTE_COUNT],
            "candidate": candidate_result.evidence[:MAX_QUOTE_COUNT],
        }
    return (
        record.patient_id,
        record.content_hash,
        _to_shadow_prediction(active_result),
        _to_shadow_prediction(candidate_result),
        evidence,
    )


def _to_shadow_prediction(result: Prediction) -> ShadowPrediction:
    return ShadowPrediction(
        result.state, result.reason, result.label, *get_top_label(result.probabilities)
    )
