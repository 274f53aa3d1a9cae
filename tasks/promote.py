"""Promote a model to active if it passes the quality checks."""

from typing import TYPE_CHECKING

from db import registry
from db.connection import Cursor
from db.results import comparisons
from nightchart.errors import NightchartError
from nightchart.reports.evaluation.label_normalization import describe_label_changes
from nightchart.reports.evaluation.stored_figures import list_figure_warnings

if TYPE_CHECKING:
    from nightchart.modelfile import ModelFile


def check_and_promote_model(
    cursor: Cursor, model: ModelFile, reason: str | None, allow_override: bool
) -> list[str]:
    """Store and promote `model`, and return warnings for the operator.

    Unless `allow_override` is set, a failed check raises, so the transaction stores nothing.
    """
    registry.store_model(cursor, model)
    notes, objections = [], []
    if model.kind == "reports" and not registry.was_promoted(cursor, model.version):
        objections = _find_objections(cursor, model)
        notes = _collect_warnings(cursor, model)
    if objections and not allow_override:
        raise NightchartError(
            f"Model {model.version} was not promoted. {' '.join(objections)} Train a better model, "
            'or promote this one with --override "your reason".'
        )
    registry.promote_model(
        cursor, model.version, reason, overridden_objections=" ".join(objections) or None
    )
    return [f"Overridden: {objection}" for objection in objections] + notes


def _find_objections(cursor: Cursor, model: ModelFile) -> list[str]:
    objections = []
    metrics = model.about.get("figures") or {}
    if metrics.get("is_better_than_guess") is False:
        objections.append(
            "It is no better than a guess in cross-validation: "
            f"{metrics['cv_accuracy']:.0%} right, where always naming the commonest label gets "
            f"{metrics['guess_accuracy']:.0%}."
        )
    if comparison := comparisons.find_paired_test(cursor, model.version):
        baseline_version, paired_test = comparison
        if paired_test.verdict == "worse":
            objections.append(f"A comparison with model {baseline_version} found it {paired_test}.")
    return objections


def _collect_warnings(cursor: Cursor, model: ModelFile) -> list[str]:
    figures = model.about.get("figures") or {}
    # A file of format 2 has no warnings, but some follow from its figures.
    card_warnings = model.about.get("warnings", list_figure_warnings(figures))
    notes = [f"Its card says: {warning}" for warning in card_warnings]
    if not figures:
        notes.append(
            "This model file has no cross-validation metrics, as none from release 0.1.0 does, so "
            "it was not checked against a guess. Its model card has them."
        )
    if active_version := registry.get_active_version(cursor, model.kind):
        active_labels = registry.load_model_settings(cursor, active_version)["labels"]
        notes += describe_label_changes(active_labels, model.settings["labels"])
        if not comparisons.find_paired_test(cursor, model.version):
            notes.append("It was not tested against the active model: see `models compare`.")
    return notes
