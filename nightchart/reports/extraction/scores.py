"""Extract every score of the patient's, and choose this evaluation's IQ and adaptive score."""

from collections.abc import Collection, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows
from nightchart.reports.extraction import score_sessions
from nightchart.reports.extraction.measure_names import (
    EXPLICIT,
    MEASURES,
    find_measure_names,
    is_adaptive,
)
from nightchart.reports.extraction.scale_mentions import INSTRUMENT, SCALE, Mentions, find_mentions
from nightchart.reports.extraction.scale_scores import iter_scale_scores
from nightchart.reports.extraction.score_context import classify_scores
from nightchart.reports.extraction.score_dates import find_test_dates
from nightchart.reports.extraction.score_interpretation import (
    find_stated_interpretations,
    interpret_cognitive_score,
)
from nightchart.reports.extraction.score_linking import LinkedScores, ScoreLinker
from nightchart.reports.extraction.score_quotes import quote_scores
from nightchart.reports.extraction.score_sources import find_informants, find_instruments
from nightchart.results import PsychometricScore
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import UNSTATED, TimeCues, find_time_cues
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import Spans

_MAX_NOTE_LENGTH = 2000
_ESTIMATES = {"premorbid_iq": "premorbid", "potential_iq": "potential"}  # With their word lists.
_IS_ADAPTIVE = is_adaptive(np.arange(len(MEASURES)))
# An adaptive scale is answered by a parent, so it outlives an invalid session.
_MEASURES_BY_TARGET = {
    "session": ~_IS_ADAPTIVE,
    "fsiq": np.array(MEASURES) == "fsiq",
    "adaptive": _IS_ADAPTIVE,
}


class ReportScores(NamedTuple):
    cognitive_scores: list[PsychometricScore]  # Of `lexicon/measures.toml`.
    scale_scores: list[PsychometricScore]  # Of `lexicon/instruments.toml`.
    usable: list[tuple[str, float, int]]  # As in `Facts`.

    @property
    def scores(self) -> list[PsychometricScore]:
        """Both kinds, in the order of the text."""
        return list(merge(self.cognitive_scores, self.scale_scores, key=attrgetter("end_char")))


def extract_scores(
    annotated: AnnotatedText, invalid_targets: Sequence[Collection[str]]
) -> list[ReportScores]:
    """Return the scores of each text. `invalid_targets` is what each text calls invalid."""
    cues, mentions = find_time_cues(annotated), find_mentions(annotated)
    results = [ReportScores([], [], []) for _ in invalid_targets]
    offsets = _append_cognitive_scores(cues, mentions, invalid_targets, results)
    is_invalid = [
        np.array([target in targets for targets in invalid_targets], dtype=bool)
        for target in ("session", "adaptive")
    ]
    for text_index, score in iter_scale_scores(cues, mentions, offsets, *is_invalid):
        results[text_index].scale_scores.append(score)
    return results


def _append_cognitive_scores(
    cues: TimeCues,
    mentions: Mentions,
    invalid_targets: Sequence[Collection[str]],
    results: list[ReportScores],
) -> IntArray:
    """Append the IQs, indexes and adaptive composites, and return the offsets of their numbers."""
    annotated = cues.annotated
    texts, names = annotated.text_spans, find_measure_names(annotated)
    ends = annotated.get_spans("measures.words.ambiguous").skip_forward(names.spans.starts)
    names_measure = names.spans[ends != names.spans.ends].any_inside(*texts.bounds)
    if not len(names.spans) or (scores := ScoreLinker(cues, names).link_scores()) is None:
        return ends[:0]

    times = score_sessions.find_own_times(cues, scores)
    text_indices = annotated.find_text_indices(scores.numbers.starts)
    keys, is_explicit = text_indices * len(MEASURES) + scores.names.labels, scores.kinds == EXPLICIT
    is_redundant = ~is_explicit & (times == UNSTATED) & np.isin(keys, keys[is_explicit])
    flags = {"is_redundant": is_redundant, "names_measure": names_measure[text_indices]}
    outcomes = classify_scores(annotated, names, scores, flags)
    for measure, key in _ESTIMATES.items():
        if (mask := outcomes.has_label(measure)).any():
            words, starts = annotated.get_spans(f"measures.words.{key}"), scores.names.starts[mask]
            limits = np.maximum(annotated.find_scope_bounds("passage", starts)[0], starts - 30)
            prefixes = words.take_or_empty(words.find_last(limits, starts), starts)
            scores.names.starts[mask] = prefixes.starts
            scores.names.labels[mask] = MEASURES.index(measure)
    if not (mask := ~outcomes.has_label("rejected")).any():
        return ends[:0]
    scores, text_indices = scores[mask], text_indices[mask]

    times = score_sessions.propagate_times(cues, scores, times[mask], names.tests)
    cells = text_indices, scores.names.labels
    is_invalid, is_estimate = (
        _find_invalid(invalid_targets)[cells],
        scores.names.has_label(*_ESTIMATES),
    )
    is_omitted = _find_omitted(annotated, names.tests)[cells]
    is_recent = score_sessions.find_current(cues, scores, times) & ~is_omitted
    is_valid = ~(is_invalid | is_omitted | is_estimate)
    is_current = is_recent & is_valid
    # An invalid session leaves the scores of earlier ones valid.
    is_invalid = is_invalid & is_recent | is_estimate
    annotated.record_trace("score", scores.numbers[~is_valid], "invalid_or_estimate", "listed")
    annotated.record_trace(
        "score", scores.numbers[is_valid & ~is_current], "earlier_session", "listed"
    )
    for text_index, score in zip(
        text_indices.tolist(),
        _iter_scores(cues, mentions, scores, times, is_recent, is_invalid),
        strict=True,
    ):
        results[text_index].cognitive_scores.append(score)

    # In a short note, the only score stated counts whatever its time. In a report it does not.
    has_results = annotated.passages.select_label("results").any_inside(*texts.bounds)
    is_fallback = (~has_results & (texts.lengths <= _MAX_NOTE_LENGTH))[text_indices] & is_valid
    families = text_indices * 2 + is_adaptive(scores.names.labels)
    is_fallback &= ~np.isin(families, families[is_current]) & (scores.time_headers.lengths == 0)
    is_fallback &= scores.names.has_label("fsiq", "nviq", "sq", "adaptive_composite")
    is_nonverbal = names.tests.select_label("nviq").any_inside(*texts.bounds)
    _append_usable(annotated, scores[is_current | is_fallback], is_nonverbal, results)
    return scores.numbers.starts


def _find_invalid(invalid_targets: Sequence[Collection[str]]) -> BoolArray:
    """Return whether each text calls each measure invalid."""
    is_invalid = np.zeros((len(invalid_targets), len(MEASURES)), dtype=bool)
    for text_index, targets in enumerate(invalid_targets):
        for target in targets:
            is_invalid[text_index] |= _MEASURES_BY_TARGET[target]
    return is_invalid


def _find_omitted(annotated: AnnotatedText, tests: Spans) -> BoolArray:
    """Return whether each measure of each text is of a test that was not given this time."""
    is_omitted = np.zeros((len(annotated.text_spans), len(MEASURES)), dtype=bool)
    tests = tests[apply_rules("administration", annotated, Candidates(tests)).has_label("omitted")]
    for text_index, measure in iter_rows(annotated.find_text_indices(tests.starts), tests.labels):
        is_omitted[text_index] |= _IS_ADAPTIVE[measure] == _IS_ADAPTIVE
    return is_omitted


def _iter_scores(
    cues: TimeCues,
    mentions: Mentions,
    scores: LinkedScores,
    times: IntArray,
    is_recent: BoolArray,
    is_invalid: BoolArray,
) -> Iterator[PsychometricScore]:
    annotated, numbers = cues.annotated, scores.numbers
    names = mentions.select_kinds(INSTRUMENT, SCALE)
    for (measure, value, current, valid), (
        start,
        end,
        quote,
    ), instrument, informant, date, words in zip(
        iter_rows(scores.names.labels, scores.values, is_recent & ~is_invalid, ~is_invalid),
        quote_scores(annotated, scores.names, numbers),
        find_instruments(annotated, mentions, scores, is_recent),
        find_informants(annotated, mentions, scores),
        find_test_dates(cues, numbers, times, is_recent),
        find_stated_interpretations(annotated, numbers, numbers, names),
        strict=True,
    ):
        details = instrument, informant, date, valid, interpret_cognitive_score(value, words)
        yield PsychometricScore(MEASURES[measure], value, current, start, end, quote, *details)


def _append_usable(
    annotated: AnnotatedText,
    scores: LinkedScores,
    is_nonverbal: BoolArray,
    results: list[ReportScores],
) -> None:
    """Append the first score of each measure whose scores agree, as 57.3 does with 57."""
    text_indices: IntArray = annotated.find_text_indices(scores.numbers.starts)
    keys = text_indices * len(MEASURES) + scores.names.labels
    _, indices, groups = np.unique(keys, return_index=True, return_inverse=True)
    agrees = np.bincount(groups, abs(scores.values - scores.values[indices][groups]) >= 1) == 0
    annotated.record_trace("score", scores.numbers[~agrees[groups]], "values_disagree", "unusable")
    columns = (text_indices, scores.names.labels, scores.values, scores.numbers.starts)
    entries: list[dict[str, tuple[float, int] | None]] = [{} for _ in results]
    rows = iter_rows(*(column[indices] for column in columns), agrees)
    for text_index, measure, *entry, agree in rows:
        entries[text_index][MEASURES[measure]] = tuple(entry) if agree else None
    for result, by_measure, nonverbal in zip(results, entries, is_nonverbal.tolist(), strict=True):
        # The composite is a standard score, unlike the SQ. A nonverbal battery has no other IQ.
        by_measure["adaptive"] = by_measure.pop("adaptive_composite", by_measure.pop("sq", None))
        by_measure.setdefault("fsiq", by_measure.get("nviq") if nonverbal else None)
        result.usable.extend((measure, *score) for measure, score in by_measure.items() if score)
