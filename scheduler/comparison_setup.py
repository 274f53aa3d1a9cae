"""Validate and store the candidate model before a comparison starts."""

from itertools import permutations

from db import registry
from db.connection import Database
from nightchart.errors import NightchartError
from nightchart.modelfile import ModelFile
from nightchart.reports.evaluation.comparison import ComparedModel
from nightchart.reports.evaluation.label_normalization import canonicalize_labels, format_names
from nightchart.reports.training_membership import TrainingPatients
from scheduler.comparison_monitor import POOL_NAME


def prepare_compared_models(
    database: Database, model: ModelFile
) -> tuple[ComparedModel, ComparedModel]:
    """Validate and store the candidate `model`, and return the active model and the candidate."""
    if model.kind != POOL_NAME:
        raise NightchartError(
            f"Model {model.version} is for {model.kind}, and only report models are compared. "
            "For items, use `nightchart items evaluate`."
        )
    with database.transaction(600) as cursor:
        if not (version := registry.get_active_version(cursor, POOL_NAME)):
            raise NightchartError(
                "No model is active, so there is none to compare with. Use `nightchart models "
                "promote`, or try this one on a file with `nightchart score`."
            )
        active_model, candidate_model = map(
            _build_compared_model, (registry.load_model_file(cursor, version), model)
        )
        if not any(
            label in second.labels
            for first, second in permutations([active_model, candidate_model])
            for label in canonicalize_labels(first.labels, second.labels).values()
        ):
            raise NightchartError(
                f"The candidate's labels, {format_names(candidate_model.labels)}, are none of "
                f"the active model's, {format_names(active_model.labels)}, so every result would "
                "change. If they mean the same, train it with the same spelling."
            )
        registry.store_model(cursor, model)
    return active_model, candidate_model


def _build_compared_model(model: ModelFile) -> ComparedModel:
    training_membership = TrainingPatients(model.about.get("trained_on"))
    figures = model.about.get("figures") or {}
    return ComparedModel(model.version, model.settings["labels"], training_membership, figures)
