"""Decide who reported each symptom and where it was seen. Either may be unknown.

The word lists are in `rules/symptom_source.toml`.
"""

from typing import get_args

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows
from nightchart.results import Informant, Setting
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import OTHER_LETTER

_INFORMANTS: tuple[Informant, ...] = get_args(Informant)
_SETTINGS: tuple[Setting, ...] = get_args(Setting)
_TEACHER, _SELF, _CLINICIAN = map(_INFORMANTS.index, ("teacher", "self", "clinician"))
_HOME, _SCHOOL, _TESTING = map(_SETTINGS.index, ("home", "school", "testing"))
_UNKNOWN_INFORMANT = len(_INFORMANTS)  # Unlike `NOT_FOUND`, this overrides an earlier informant.
_MAX_CARRIED_PASSAGES = 7  # Within a paragraph, an informant goes on for this many more sentences.


def find_observers(
    annotated: AnnotatedText, clauses: Spans
) -> list[tuple[Informant | None, Setting | None]]:
    """Return the informant and the setting of each of `clauses`, which must be in order."""
    passage_indices = annotated.passages.find_enclosing(clauses.starts)
    passages = annotated.passages[passage_indices]
    context_starts = np.maximum(
        annotated.find_scope_bounds("paragraph", clauses.starts)[0],
        annotated.passages.starts.take(passage_indices - _MAX_CARRIED_PASSAGES, mode="clip"),
    )
    context_starts = np.minimum(context_starts, passages.starts)
    headings = annotated.find_headings(clauses.starts)
    persons, setting_terms = (
        _match_words(annotated, _INFORMANTS),
        _match_words(annotated, _SETTINGS),
    )
    # Only persons near a symptom matter, and the rules cost time for each.
    next_indices = passages.ends[:-1].searchsorted(persons.starts)
    is_near = persons.starts >= context_starts.take(next_indices)
    is_near &= persons.starts <= passages.ends.take(next_indices)
    sources = _select_sources(annotated, persons, is_near)

    own_settings = _choose_first(
        _get_labels(setting_terms, setting_terms.find_first(*clauses.bounds)),
        _get_labels(setting_terms, setting_terms.find_last(passages.starts, clauses.starts)),
    )
    source_starts = sources.take_or_empty(
        sources.find_last(context_starts, clauses.ends), context_starts
    ).starts
    settings = _choose_first(
        own_settings,
        _get_labels(setting_terms, setting_terms.find_first(*headings.bounds)),
        _get_labels(setting_terms, setting_terms.find_last(source_starts, clauses.starts)),
        np.where(passages.has_label("observation"), _TESTING, NOT_FOUND),
    )
    carried_informants = _choose_first(
        _get_labels(sources, sources.find_last(context_starts, passages.starts)),
        _get_labels(persons, persons.find_first(*headings.bounds)),
    )
    # A teacher does not see the home, and the examiner sees only the session.
    carried_informants[(carried_informants == _TEACHER) & (own_settings == _HOME)] = NOT_FOUND
    is_elsewhere = (settings != NOT_FOUND) & (settings != _TESTING)
    carried_informants[(carried_informants == _CLINICIAN) & is_elsewhere] = NOT_FOUND
    informants = _choose_first(
        _get_labels(sources, sources.find_last(passages.starts, clauses.ends)),
        _get_labels(sources, sources.find_first(clauses.ends, passages.ends)),
        np.where(own_settings == _TESTING, _CLINICIAN, NOT_FOUND),
        carried_informants,
        np.where(settings == _TESTING, _CLINICIAN, NOT_FOUND),
    )
    settings[(settings == _TESTING) & (informants != _CLINICIAN)] = NOT_FOUND
    settings[informants == _TEACHER] = _SCHOOL
    return [
        ((*_INFORMANTS, None)[informant], (*_SETTINGS, None)[setting])
        for informant, setting in iter_rows(informants, settings)
    ]


def _match_words(annotated: AnnotatedText, names: tuple[str, ...]) -> Spans:
    """Return the terms of the lists `names` that begin a word, labeled with the list's index."""
    spans = annotated.get_spans(*(f"symptom_source.{name}" for name in (*names, "lookalikes")))
    is_inner = annotated.tokens.character_classes.take(spans.starts - 1) == OTHER_LETTER
    return spans[~is_inner & (spans.labels < len(names))]


def _select_sources(annotated: AnnotatedText, all_persons: Spans, mask: BoolArray) -> Spans:
    """Return the masked persons that the text names as the source of a statement."""
    persons, previous_persons = all_persons[mask], all_persons[all_persons.labels != _SELF]
    paragraph_starts = annotated.find_scope_bounds("paragraph", persons.starts)[0]
    antecedents = _get_labels(
        previous_persons, previous_persons.find_last(paragraph_starts, persons.starts)
    )
    flags = {
        "is_korean": ~annotated.is_latin(persons),
        "is_clinician": persons.labels == _CLINICIAN,
        "is_patient": persons.labels == _SELF,
    }
    candidates = Candidates(persons, flags=flags, named_spans={"persons": all_persons})
    is_source = apply_rules("symptom_source", annotated, candidates).has_label("source")
    sources, antecedents = persons[is_source], antecedents[is_source]
    flags = {"has_antecedent": antecedents != NOT_FOUND}
    referents = apply_rules("symptom_pronoun", annotated, Candidates(sources, flags=flags))
    labels = np.select(
        [referents.has_label("antecedent"), referents.has_label("unknown")],
        [np.where(flags["has_antecedent"], antecedents, _UNKNOWN_INFORMANT), _UNKNOWN_INFORMANT],
        sources.labels,
    )
    return Spans(*sources.bounds, labels)


def _get_labels(spans: Spans, indices: IntArray) -> IntArray:
    labels: IntArray = np.append(spans.labels, NOT_FOUND).take(indices)
    return labels


def _choose_first(*choices: IntArray) -> IntArray:
    """Return, for each element, the first of `choices` that is not `NOT_FOUND`."""
    return np.select([choice != NOT_FOUND for choice in choices], choices, NOT_FOUND)
