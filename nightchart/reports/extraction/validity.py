"""Find what the psychologist calls invalid: the session, the IQ or the adaptive score."""

from typing import Literal, NamedTuple

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.reports.extraction.validity_subjects import find_subjects, find_terms
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import EARLIER, find_time_cues
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

Invalid = Literal["session", "fsiq", "adaptive"]

_VERDICT_KINDS = ("invalid", "valid", "true", "untrue", "qualities", "consequences")
_TARGETS_BY_OUTCOME: dict[str, set[Invalid]] = {
    "session": {"session"},
    "fsiq": {"fsiq"},
    "adaptive": {"adaptive"},
    "all": {"session", "adaptive"},
    "ignored": set(),
}
# The distances below are in characters.
_MAX_FAULT_DISTANCE = 50
_MAX_NOTICE_DISTANCE = 200
_MAX_DENIAL_DISTANCE = 12


class Invalidity(NamedTuple):
    targets: list[set[Invalid]]  # What each text calls invalid.
    sessions: Spans  # The words that call a session, or its IQ, invalid.


def find_invalidity(annotated: AnnotatedText) -> Invalidity:
    targets: list[set[Invalid]] = [set() for _ in annotated.original_texts]
    verdicts = annotated.get_spans(*(f"wording.validity.{kind}" for kind in _VERDICT_KINDS))
    verdicts = verdicts[annotated.passages.find_enclosing(verdicts.starts) != NOT_FOUND]
    if not len(verdicts):
        return Invalidity(targets, verdicts[:0])

    faults = _find_faults(annotated, verdicts)
    flags = {kind: verdicts.has_label(kind) for kind in _VERDICT_KINDS}
    flags |= {
        "lacks_denial": (flags["valid"] | flags["true"]) & ~_follows_denial(annotated, verdicts),
        "is_earlier": _is_earlier(annotated, verdicts),
        "has_lapse": _has_lapse(annotated, verdicts),
        "has_fault": faults.starts < faults.ends,
        "is_near_notice": _is_near_notice(annotated, verdicts),
    }
    candidates = Candidates(verdicts, {"fault": faults}, flags)
    is_invalid = apply_rules("validity", annotated, candidates).has_label("invalid")
    if not is_invalid.any():
        return Invalidity(targets, verdicts[:0])

    verdicts = verdicts[is_invalid]
    terms, terms_by_kind = find_terms(annotated)
    subjects = find_subjects(annotated, verdicts, terms)
    flags = {name: values[is_invalid] for name, values in flags.items()}
    flags["has_subject"] = subjects.starts < subjects.ends
    candidates = Candidates(verdicts, {"subject": subjects}, flags, terms_by_kind)
    outcomes = apply_rules("validity_target", annotated, candidates)
    text_indices = annotated.find_text_indices(verdicts.starts)
    for text_index, label in zip(text_indices.tolist(), outcomes.labels.tolist(), strict=True):
        targets[text_index] |= _TARGETS_BY_OUTCOME[outcomes.label_names[label]]
    # An IQ that only its scattered indexes make uninterpretable leaves the session valid.
    scatter_cues = annotated.get_spans("wording.validity.scatter")
    has_scatter = scatter_cues.any_inside(
        *annotated.find_scope_bounds("paragraph", verdicts.starts)
    )
    is_session = outcomes.has_label("session", "all") | (outcomes.has_label("fsiq") & ~has_scatter)
    return Invalidity(targets, outcomes[is_session])


def _is_earlier(annotated: AnnotatedText, verdicts: Spans) -> BoolArray:
    """Return whether the last time stated before each verdict, in its passage, is in the past.

    A date is in the past unless a date of the same year, and none later, precedes that passage.
    """
    cues = find_time_cues(annotated)
    passage_starts = annotated.find_scope_bounds("passage", verdicts.starts)[0]
    times = cues.get_times(cues.spans.find_last(passage_starts, verdicts.starts))
    is_earlier = times >= EARLIER
    text_starts = annotated.find_scope_bounds("text", verdicts.starts)[0]
    first_indices, end_indices = cues.spans.find_index_ranges(text_starts, passage_starts)
    for index in np.flatnonzero(times > EARLIER).tolist():
        latest_time = cues.spans.labels[first_indices[index] : end_indices[index]].max(initial=0)
        is_earlier[index] = times[index] // 12 != latest_time // 12
    return is_earlier


def _follows_denial(annotated: AnnotatedText, verdicts: Spans) -> BoolArray:
    """Return whether only filler words separate each verdict from a denial before it."""
    denials = annotated.get_spans("wording.validity.denials", "validity.denials")
    gaps = denials.find_previous_ends(verdicts.starts), verdicts.starts
    filler_counts = annotated.get_spans("wording.validity.fillers").count_inside(*gaps)
    return np.equal(annotated.tokens.spans.count_inside(*gaps), filler_counts)


def _has_lapse(annotated: AnnotatedText, verdicts: Spans) -> BoolArray:
    """Return whether the passage of each verdict reports poor effort, and does not deny it."""
    lapses = annotated.get_spans("wording.validity.lapses")
    clause_starts = annotated.find_scope_bounds("clause", lapses.starts)[0]
    windows = np.maximum(clause_starts, lapses.starts - _MAX_DENIAL_DISTANCE), lapses.starts
    lapses = lapses[annotated.get_spans("validity.denials").count_inside(*windows) == 0]
    return lapses.count_inside(*annotated.find_scope_bounds("passage", verdicts.starts)) > 0


def _is_near_notice(annotated: AnnotatedText, verdicts: Spans) -> BoolArray:
    starts, ends = annotated.find_scope_bounds("passage", verdicts.starts)
    paragraph_starts, paragraph_ends = annotated.find_scope_bounds("paragraph", verdicts.starts)
    starts = np.maximum(paragraph_starts, starts - _MAX_NOTICE_DISTANCE)
    ends = np.minimum(paragraph_ends, ends + _MAX_NOTICE_DISTANCE)
    return annotated.get_spans("wording.validity.legal").count_inside(starts, ends) > 0


def _find_faults(annotated: AnnotatedText, verdicts: Spans) -> Spans:
    """Return the word such as "poor" in the clause of each verdict, or an empty span."""
    faults = annotated.get_spans("wording.validity.wanting")
    starts, ends = annotated.find_scope_bounds("clause", verdicts.starts)
    ends = np.minimum(
        ends, annotated.get_spans("validity.contrasts").find_next_starts(verdicts.ends)
    )
    indices = faults.find_first(
        verdicts.ends, np.minimum(ends, verdicts.ends + _MAX_FAULT_DISTANCE)
    )
    preceding_indices = faults.find_last(
        np.maximum(starts, verdicts.starts - _MAX_FAULT_DISTANCE), verdicts.starts
    )
    is_english = annotated.is_latin(verdicts)
    indices = np.where((indices == NOT_FOUND) & is_english, preceding_indices, indices)
    return faults.take_or_empty(indices, verdicts.starts)
