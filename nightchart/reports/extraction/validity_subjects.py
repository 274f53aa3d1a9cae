"""Find the phrase that a verdict on validity is about, such as "the WISC-V results"."""

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import NOT_FOUND, Spans

# The distances below are in characters.
_MAX_TERM_GAP = 14  # Between two terms of one subject, as in "the WISC-V and Vineland results".
_MAX_OBJECT_GAP = 5  # As in "cannot trust the scores".
_MAX_ANAPHOR_OFFSET = 9  # As in "however, this score".


def find_terms(annotated: AnnotatedText) -> tuple[Spans, dict[str, Spans]]:
    """Return the words that can name what is invalid, and the same words by kind."""
    terms = annotated.get_spans(
        *("measures.measures", "measures.tests"),
        *("measures.loose.fsiq", "measures.loose.adaptive_composite"),
        *("wording.validity.session", "wording.validity.other_tests", "wording.validity.parts"),
    )
    terms = terms[~(terms.has_label("loose.fsiq") & annotated.is_latin(terms))]
    masks = {kind: terms.has_label(kind) for kind in ("session", "other_tests")}
    masks["adaptive"] = terms.has_label("adaptive_composite", "sq")
    masks["test"] = terms.has_label("tests.fsiq", "tests.nviq")
    masks["fsiq"] = terms.has_label("fsiq", "iq") & ~masks["test"]
    masks["parts"] = ~np.any(list(masks.values()), axis=0)
    return terms, {kind: terms[mask] for kind, mask in masks.items()}


def find_subjects(annotated: AnnotatedText, verdicts: Spans, terms: Spans) -> Spans:
    """Return the phrase that each verdict is about, or an empty span.

    That is the phrase right after an English verdict, or else the last one before the verdict, or
    else the one in its heading. After "this score", it is a measure of the passage before.
    """
    phrases = _join_terms(annotated, terms, verdicts)
    passage_starts = annotated.find_scope_bounds("passage", verdicts.starts)[0]
    previous_ends = annotated.passages.find_previous_ends(passage_starts)
    section_starts = annotated.find_scope_bounds("section", verdicts.starts)[0]
    window_starts = np.where(previous_ends <= section_starts, section_starts, passage_starts)
    subjects = phrases.take_or_empty(
        phrases.find_last(window_starts, verdicts.starts), verdicts.starts
    )
    other_matters = annotated.get_spans("validity_target.other_matters")
    is_other_matter = other_matters.count_inside(subjects.ends, verdicts.starts) > 0
    subjects = _select(is_other_matter, Spans.from_bounds(subjects.ends, subjects.ends), subjects)

    clause_ends = annotated.find_scope_bounds("clause", verdicts.starts)[1]
    indices = phrases.find_first(verdicts.ends, clause_ends)
    objects = phrases.take_or_empty(indices, verdicts.starts)
    estimates = annotated.get_spans("validity_target.estimates")
    is_object = (indices != NOT_FOUND) & (objects.starts <= verdicts.ends + _MAX_OBJECT_GAP)
    is_object &= annotated.is_latin(verdicts) & ~np.isin(objects.starts, estimates.starts)
    subjects = _select(is_object, objects, subjects)

    measures = terms[~terms.has_label("session")]
    anaphor_starts = annotated.get_spans("validity_target.anaphors").find_next_starts(
        passage_starts
    )
    has_anaphor = anaphor_starts <= passage_starts + _MAX_ANAPHOR_OFFSET
    # In "it is my view that this session is invalid", the verdict has a subject of its own.
    has_anaphor &= (subjects.starts == subjects.ends) | (
        subjects.starts <= anaphor_starts + _MAX_ANAPHOR_OFFSET
    )
    has_anaphor &= measures.count_inside(subjects.starts, subjects.ends) == 0
    window_starts = np.maximum(
        annotated.find_scope_bounds("passage", previous_ends - 1)[0],
        annotated.find_scope_bounds("paragraph", verdicts.starts)[0],
    )
    # The IQ, if that passage names it, replaces any other measure.
    for antecedents in (measures, measures[measures.has_label("measures.fsiq", "iq")]):
        indices = antecedents.find_last(window_starts, passage_starts)
        is_antecedent = has_anaphor & (indices != NOT_FOUND)
        subjects = _select(
            is_antecedent, antecedents.take_or_empty(indices, verdicts.starts), subjects
        )
    return subjects


def _join_terms(annotated: AnnotatedText, terms: Spans, verdicts: Spans) -> Spans:
    """Merge the terms that stand close together in one clause, with no verdict between them."""
    gap_starts, gap_ends = terms.ends[:-1], terms.starts[1:]
    is_joined = gap_ends - gap_starts <= _MAX_TERM_GAP
    is_joined &= (
        annotated.get_spans("validity_target.causes").count_inside(gap_starts, gap_ends) == 0
    )
    is_joined &= gap_ends < verdicts.find_next_starts(terms.starts[:-1])
    is_joined &= gap_ends < annotated.find_scope_bounds("clause", terms.starts[:-1])[1]
    is_first, is_last = np.append(True, ~is_joined), np.append(~is_joined, True)
    return Spans.from_bounds(
        terms.starts[is_first[: len(terms)]], terms.ends[is_last[: len(terms)]]
    )


def _select(mask: BoolArray, if_true: Spans, if_false: Spans) -> Spans:
    return Spans.from_bounds(
        np.where(mask, if_true.starts, if_false.starts), np.where(mask, if_true.ends, if_false.ends)
    )
