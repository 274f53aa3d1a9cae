"""Interpret a score by the report's own words or cut-off, or else by a published cut-off."""

import numpy as np

from nightchart.arrays import IntArray
from nightchart.reports.extraction.scale_mentions import ScaleNumbers
from nightchart.results import Informant, Interpretation
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.lexicon.instruments import Cutoff, ScoreDefinition
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

_INTERPRETATIONS: tuple[Interpretation | None, ...] = (None, "normal", "borderline", "clinical")
_WORD_LISTS = [f"score_interpretation.{key or 'indefinite'}" for key in _INTERPRETATIONS]
_COGNITIVE_CUTOFF = Cutoff(clinical=70, borderline=79)
_MAX_DISTANCE, _MAX_MARKER_LENGTH, _MAX_LEAD_LENGTH = 45, 6, 20  # In characters.
_MAX_GAP_WORDS = 4


def interpret_cognitive_score(value: float, words: Interpretation | None) -> Interpretation:
    """An IQ or an adaptive score is clinical at 70 or under, whatever the words, and only then."""
    interpretation = _COGNITIVE_CUTOFF.interpret_value(value, is_low_abnormal=True)
    return interpretation if "clinical" in (words, interpretation) else words or interpretation


def interpret_scale_score(
    definition: ScoreDefinition,
    informant: Informant | None,
    value: float,
    words: Interpretation | None,
    stated_cutoff: float | None,
) -> Interpretation | None:
    cutoff = definition.get_cutoff(informant)
    if cutoff == _COGNITIVE_CUTOFF and definition.is_low_abnormal:
        return interpret_cognitive_score(value, words)
    if stated_cutoff and definition.range[0] < stated_cutoff < definition.range[1]:
        cutoff = Cutoff(stated_cutoff)
    if words or cutoff is None:
        return words
    return cutoff.interpret_value(value, definition.is_low_abnormal)


def find_stated_interpretations(
    annotated: AnnotatedText, scores: Spans, numbers: Spans, names: Spans
) -> list[Interpretation | None]:
    """Return what the words after each score say of it, before any other of `names` or `numbers`.

    A number in parentheses or in a table's row, such as a percentile, may come between.
    """
    is_aside = annotated.parentheses.contains(numbers.starts)
    is_aside |= annotated.tables.rows.contains(numbers.starts)
    is_stop = ~is_aside | numbers.has_label("bound", "cutoff")
    ends = np.minimum(
        _find_limits(annotated, scores, names), numbers[is_stop].find_next_starts(scores.ends)
    )
    words = annotated.get_spans(*_WORD_LISTS)
    word_indices = words.find_first(scores.ends, ends)
    # Words also describe a score in a parenthesis just after them: "mildly elevated (T = 64)".
    parentheses = annotated.parentheses
    openings = parentheses.take_or_empty(
        parentheses.find_enclosing(scores.starts), scores.starts
    ).starts
    is_before = (openings < scores.starts) & (scores.starts - openings <= _MAX_MARKER_LENGTH)
    before_indices = words.find_enclosing(openings - 2)
    is_before &= before_indices != NOT_FOUND
    word_indices = np.where(is_before, before_indices, word_indices)
    indices = np.flatnonzero(word_indices != NOT_FOUND)
    words = words[word_indices[indices]]
    lead_starts = annotated.find_scope_bounds("clause", words.starts)[0]
    lead_starts = np.maximum(lead_starts, words.starts - _MAX_LEAD_LENGTH)
    gap_starts = np.where(is_before[indices], lead_starts, scores.ends[indices])
    anchors = {"gap": Spans.from_bounds(gap_starts, words.starts)}
    flags = {"is_far": annotated.tokens.words.count_inside(*anchors["gap"].bounds) > _MAX_GAP_WORDS}
    outcomes = apply_rules("score_interpretation", annotated, Candidates(words, anchors, flags))
    labels = np.zeros(len(scores), dtype=np.intp)
    labels[indices] = words.labels * outcomes.has_label("stated")
    return [_INTERPRETATIONS[label] for label in labels.tolist()]


def find_stated_cutoffs(
    annotated: AnnotatedText, scores: Spans, numbers: ScaleNumbers, names: Spans
) -> list[float | None]:
    """Return the cut-off that follows each score, as in "33 (cut-off 19)", if there is only one."""
    is_cutoff = numbers.spans.has_label("cutoff")
    cutoffs, ends = numbers.spans[is_cutoff], _find_limits(annotated, scores, names)
    indices = np.where(
        cutoffs.count_inside(scores.ends, ends) == 1, cutoffs.find_first(scores.ends, ends), -1
    )
    values = [*numbers.values[is_cutoff].tolist(), None]
    return [values[index] for index in indices.tolist()]


def find_comment_indices(annotated: AnnotatedText, scores: Spans, tests: Spans) -> IntArray:
    """Return for each score the one whose comment covers it, as in "70 and 75, both elevated".

    That is the score itself, unless it is listed with later scores of its test under such a word.
    """
    words = annotated.get_spans("score_interpretation.collective")
    passage_ends = annotated.find_scope_bounds("passage", scores.starts)[1]
    is_collective = words.any_inside(scores.ends, np.minimum(passage_ends, scores.ends + 12))
    limits = np.minimum(passage_ends, tests.find_next_starts(scores.ends))
    limits = np.minimum(limits, scores.ends + 2 * _MAX_DISTANCE)
    indices = scores[is_collective].find_first(scores.starts, limits)
    indices = np.append(np.flatnonzero(is_collective), NOT_FOUND)[indices]
    # A score with a comment of its own, or in another clause of contrast, is not covered.
    breaks = annotated.get_spans(*_WORD_LISTS, "score_interpretation.contrasts")
    is_apart = breaks.any_inside(scores.ends, scores.starts[indices])
    return np.where((indices == NOT_FOUND) | is_apart, np.arange(len(scores)), indices)


def _find_limits(annotated: AnnotatedText, scores: Spans, names: Spans) -> IntArray:
    """Return where the comments on each score end."""
    passage_ends = annotated.find_scope_bounds("passage", scores.starts)[1]
    next_starts = np.minimum(
        scores.find_next_starts(scores.ends), names.find_next_starts(scores.ends)
    )
    limits: IntArray = np.minimum(
        np.minimum(passage_ends, next_starts), scores.ends + _MAX_DISTANCE
    )
    return limits
