"""The `reports` record type: the facts of psychological reports, and a local model's label."""

from typing import TYPE_CHECKING

from db.record_type import RecordType, ScoringModel
from db.source.reports import ReportsRelation
from nightchart.results import Prediction
from nightchart.revision import get_reports_revision

if TYPE_CHECKING:
    from nightchart.modelfile import ModelFile


def _build_model(model_file: ModelFile) -> ScoringModel:
    from nightchart.reports.model import ReportModel

    model = ReportModel(model_file, flag_thresholds=None)  # See `tasks.update_flags`.
    model.warm_up()
    return model


def _build_extractor() -> ScoringModel:
    from nightchart.reports.facts import FactExtractor

    extractor = FactExtractor(flag_thresholds=None)
    extractor.warm_up()
    return extractor


def _has_same_outcome(stored: Prediction, new: Prediction, is_same_scorer: bool) -> bool:
    if is_same_scorer:
        return _summarize_result(stored) == _summarize_result(new)
    # An earlier release may have misread the body, and an unfamiliar text has no label to lose.
    is_unfamiliar = stored.reason == "unfamiliar"
    return is_unfamiliar or _summarize_stable_fields(stored) == _summarize_stable_fields(new)


def _summarize_result(result: Prediction) -> object:
    """Return what `result` says of the patient, without offsets, quotes and probabilities."""
    return (
        (result.state, result.label, result.fsiq, result.adaptive_score),
        {(score.measure, score.value, score.is_current) for score in result.scores},
        {(diagnosis.diagnosis, diagnosis.status) for diagnosis in result.diagnoses},
        {(symptom.symptom, symptom.assertion) for symptom in result.symptoms},
        {flag.rule for flag in result.flags},
    )


def _summarize_stable_fields(result: Prediction) -> object:
    """Return the part of `result` that an upgrade rarely changes: the top label, or else the IQ."""
    if probabilities := result.probabilities:
        return max(probabilities, key=probabilities.__getitem__)
    return result.fsiq


RECORD_TYPE = RecordType(
    name="reports",
    record_noun="report",
    has_patients=True,
    grows_daily=True,
    relation_class=ReportsRelation,
    get_reading_revision=get_reports_revision,
    build_model=_build_model,
    build_extractor=_build_extractor,
    result_class=Prediction,
    has_same_outcome=_has_same_outcome,
    result_table="nightchart.predictions",
    views=(
        "nightchart.current_predictions",
        "nightchart.current_evidence",
        "nightchart.current_scores",
        "nightchart.current_diagnoses",
        "nightchart.current_symptoms",
        "nightchart.current_flags",
    ),
    label_column="label",
    unfamiliar_column="unfamiliar_share",
)
