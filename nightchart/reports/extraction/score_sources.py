"""Name the test that an IQ or an adaptive composite comes from, and who answered the latter."""

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.reports.extraction.measure_names import SQ, is_adaptive
from nightchart.reports.extraction.scale_mentions import (
    INFORMANT,
    INFORMANTS,
    INSTRUMENT,
    Mentions,
)
from nightchart.reports.extraction.score_linking import LinkedScores
from nightchart.results import Informant
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.lexicon.instruments import load_instruments
from nightchart.text.spans import NOT_FOUND, Spans

_MAX_INFORMANT_DISTANCE = 400


def find_instruments(
    annotated: AnnotatedText, mentions: Mentions, scores: LinkedScores, is_recent: BoolArray
) -> list[str | None]:
    """Return the test that each score's passage names, or else the one named for its session."""
    instruments, offsets = list(load_instruments().instruments.values()), scores.numbers.starts
    is_named = (mentions.spans.labels == INSTRUMENT) & (mentions.identities != NOT_FOUND)
    tests, identities = mentions.spans[is_named], mentions.identities[is_named]
    batteries = np.array([instrument.battery or "" for instrument in instruments])[identities]
    measures = scores.names.labels
    expected = np.select(
        [measures == SQ, is_adaptive(measures)], ["sq", "adaptive_composite"], "intelligence"
    )
    starts, ends = annotated.find_scope_bounds("passage", offsets)
    text_starts = annotated.find_scope_bounds("text", offsets)[0]
    paragraph_starts = annotated.find_scope_bounds("paragraph", offsets)[0]
    # A test that is named beside earlier scores, or in the history, is not this evaluation's.
    test_bounds = annotated.find_scope_bounds("passage", tests.starts)
    is_past = scores.numbers[~is_recent].any_inside(*test_bounds)
    is_past |= annotated.find_headings(tests.starts).has_label("history", "family", "plan")
    is_past &= ~scores.numbers[is_recent].any_inside(*test_bounds)
    is_aside = annotated.parentheses.contains(tests.starts)
    aside_ends = np.minimum(ends, scores.numbers.find_next_starts(scores.numbers.ends))

    results = np.full(len(offsets), NOT_FOUND)
    for battery in np.unique(expected).tolist():
        is_battery = batteries == battery
        # In order of precedence: which tests, the window, and whether the last one counts.
        searches = [
            (is_battery, scores.time_headers.bounds, False),
            (is_aside, (offsets, np.minimum(aside_ends, offsets + 40)), False),
            (is_battery, (starts, offsets), True),
            (is_battery, (offsets, ends), False),
            (~is_past, (np.where(is_recent, text_starts, offsets), offsets), True),
            (is_past, (np.where(is_recent, offsets, paragraph_starts), offsets), True),
        ]
        for mask, window, is_last in searches:
            selected = tests[mask & is_battery]
            indices = selected.find_last(*window) if is_last else selected.find_first(*window)
            matches = np.append(identities[mask & is_battery], NOT_FOUND)[indices]
            results = np.where((results == NOT_FOUND) & (expected == battery), matches, results)
    return [None if index < 0 else instruments[index].name for index in results.tolist()]


def find_informants(
    annotated: AnnotatedText, mentions: Mentions, scores: LinkedScores
) -> list[Informant | None]:
    """Return who answered each adaptive scale, if only one kind of informant is named with it."""
    numbers = scores.numbers
    is_known = (mentions.spans.labels == INFORMANT) & (mentions.identities != NOT_FOUND)
    people = Spans(*mentions.spans.bounds, mentions.identities)[is_known]
    tests = mentions.select_kinds(INSTRUMENT)
    starts, ends = annotated.find_scope_bounds("passage", numbers.starts)
    text_starts = annotated.find_scope_bounds("text", numbers.starts)[0]
    limits = np.maximum(text_starts, numbers.starts - _MAX_INFORMANT_DISTANCE)
    named = tests.take_or_empty(tests.find_last(limits, numbers.starts), numbers.starts)
    windows = [
        (
            numbers.ends,
            np.minimum(ends, numbers.ends + 14) * annotated.has_character(numbers.ends + 1, "("),
        ),
        (np.maximum(starts, numbers.find_previous_ends(numbers.starts)), numbers.starts),
        (starts, ends),
        annotated.find_scope_bounds("passage", named.starts),
    ]
    results = np.full(len(numbers), NOT_FOUND)
    for window in windows:
        results = np.where(results == NOT_FOUND, _find_only_label(people, *window), results)
    results[~is_adaptive(scores.names.labels)] = NOT_FOUND
    return [None if index < 0 else INFORMANTS[index] for index in results.tolist()]


def _find_only_label(spans: Spans, starts: IntArray, ends: IntArray) -> IntArray:
    """Return the label that the first and the last span in each window share, or `NOT_FOUND`."""
    labels = np.append(spans.labels, NOT_FOUND)
    first, last = labels[spans.find_first(starts, ends)], labels[spans.find_last(starts, ends)]
    shared: IntArray = np.where(first == last, first, NOT_FOUND)
    return shared
