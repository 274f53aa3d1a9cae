"""The labels that a verdict can have, and how a page displays them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from flask import g

from db import registry
from db.connection import Cursor
from db.worklist.entries import WorklistEntry
from db.worklist.verdicts import Verdict
from nightchart.reports.columns import DEFAULT_LABELS
from web.review.facts import FactFormatter
from web.review.translations import load_translations
from web.worklist.service import get_service


def load_labels(cursor: Cursor, entries: Sequence[WorklistEntry]) -> list[str]:
    """Return the active model's labels, or else `DEFAULT_LABELS`.

    Also loads what `format_verdict_label` needs for the verdicts of `entries`.
    """
    service = get_service()
    versions = {verdict.model_version for entry in entries for verdict in entry.verdicts}
    if uncached_versions := list(filter(None, versions - set(service.criteria))):
        service.load_criteria(cursor, registry.select_stored_versions(cursor, uncached_versions))
    labels = sorted(service.get_active_labels(cursor)) or list(DEFAULT_LABELS)
    g.offered_labels = labels
    return labels


def format_verdict_label(verdict: Verdict, language: str, label: str | None = None) -> str:
    """Format `label`, by default the verdict's own, as the form of `verdict` offered it.

    The text of "both" depends on the labels offered with it.
    """
    labels: Iterable[str]
    if verdict.model_version:
        criteria = get_service().criteria.get(verdict.model_version)
        labels = criteria.score_ranges if criteria else ()
    else:
        labels = g.offered_labels if verdict.label in g.offered_labels else DEFAULT_LABELS
    return format_label(label or verdict.label, labels, language)


def format_label(label: str, labels: Iterable[str], language: str) -> str:
    """Return the display text of one of `labels`. Any other `label` is returned unchanged."""
    return _format_labels(tuple(labels), language).get(label, label)


@lru_cache(maxsize=64)
def _format_labels(labels: tuple[str, ...], language: str) -> dict[str, str]:
    # Deferred: importing the fact extractors compiles their patterns, which slows start-up.
    from nightchart.reports.consistency.label_mapping import map_labels, name_diagnoses

    facts, translations = FactFormatter(language), load_translations(language)
    meanings = map_labels(labels)
    names = name_diagnoses(meanings, facts.format_inline_diagnosis_name)
    texts = {}
    for label, meaning in meanings.items():
        diagnoses = meaning.diagnoses or meaning.excluded
        parts = [facts.translate_label(names[diagnosis]) for diagnosis in sorted(diagnoses)]
        if not meaning.is_relative or len(parts) < 2:
            texts[label] = facts.translate_label(label)
        elif meaning.diagnoses:
            texts[label] = " + ".join(parts)
        else:
            texts[label] = translations["none_of"].format(translations["nor"].join(parts))
    return texts
