"""Decide whether each score is of this evaluation or of an earlier one."""

import re

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows, shift_left, shift_right
from nightchart.reports.extraction.score_linking import LinkedScores
from nightchart.text.context.temporality import EARLIER, NOW, UNSTATED, TimeCues
from nightchart.text.spans import NOT_FOUND, Spans

_HEADER_LENGTH = 400  # A report says this early that it is a copy.
_AGE = re.compile(r"\D*(\d{1,3})")  # Matched at a table's header.


def find_own_times(cues: TimeCues, scores: LinkedScores) -> IntArray:
    """Return the time that each score's own passage, or its table's header, states."""
    times, name_starts = cues.find_stated_times(scores.numbers), scores.names.starts
    is_superseded = scores.numbers.has_label("superseded")
    has_header = scores.time_headers.lengths > 0
    times[shift_right(name_starts * is_superseded) == name_starts] = NOW
    times[is_superseded] = EARLIER
    times[has_header] = cues.find_window_times(scores.time_headers[has_header])
    # Of the columns or rows that are headed by an age, only the oldest can be current.
    if len(indices := np.flatnonzero(has_header & (times == UNSTATED))):
        bounds = iter_rows(*scores.time_headers[indices].bounds)
        matches = (_AGE.match(cues.annotated.text, start, end) for start, end in bounds)
        ages = np.array([int(match[1]) if match else 0 for match in matches])
        keys, groups = np.unique(name_starts[indices], return_inverse=True)
        max_ages = np.where(np.isin(keys, name_starts[times == NOW]), np.inf, 0)
        np.maximum.at(max_ages, groups, ages)
        times[indices[ages < max_ages[groups]]] = EARLIER
    return times


def propagate_times(
    cues: TimeCues, scores: LinkedScores, times: IntArray, tests: Spans
) -> IntArray:
    """Give a score without a time that of the score before it, or of a line or heading above."""
    annotated, offsets = cues.annotated, scores.numbers.starts
    starts, ends = annotated.find_scope_bounds("passage", offsets)
    previous_ends, has_test = shift_right(ends), tests.any_inside(starts, ends)
    # A passage that names its own test depends only on the passage directly above it.
    above_ends = annotated.passages.find_previous_ends(starts)
    limits = annotated.find_scope_bounds("passage", above_ends - 1)[0] * has_test
    inherited_times = cues.find_inherited_times(offsets, np.maximum(previous_ends, limits))
    is_new = starts >= previous_ends
    is_detached = (starts - previous_ends > 3) | has_test
    is_detached |= previous_ends <= annotated.find_headings(offsets).starts
    # A time in a parenthesis or a header applies to no later score outside it.
    enclosing = annotated.parentheses.find_enclosing(offsets)
    has_header = scores.time_headers.lengths > 0
    is_confined = (enclosing != NOT_FOUND) & (enclosing != shift_left(enclosing, NOT_FOUND))
    is_confined |= has_header | scores.numbers.has_label("superseded")

    results, carried_time, measures = [], UNSTATED, set[int]()
    for time, inherited_time, measure, new, detached, confined in iter_rows(
        times, inherited_times, scores.names.labels, is_new, is_detached, is_confined
    ):
        if new and (detached or measure in measures):
            carried_time, measures = inherited_time, set()
        results.append(time or carried_time)
        carried_time = carried_time if confined else results[-1]
        measures.add(measure)
    return np.where(has_header, times, results)


def find_current(cues: TimeCues, scores: LinkedScores, times: IntArray) -> BoolArray:
    """Return whether each score is of this evaluation, given all the times in its text."""
    annotated, offsets = cues.annotated, scores.numbers.starts
    texts, passages = annotated.text_spans, annotated.passages
    text_indices, sections = annotated.find_text_indices(offsets), annotated.find_headings(offsets)
    measures = scores.names.labels
    keys = np.unique(text_indices * (measures.max() + 1) + measures, return_inverse=True)[1]
    value_keys = np.unique(keys * 256 + scores.values, return_inverse=True)[1]

    def shares_key(keys: IntArray, mask: BoolArray) -> BoolArray:
        return np.bincount(keys[mask], minlength=keys.max() + 1)[keys] > 0

    def is_contradicted(mask: BoolArray) -> BoolArray:
        """Return whether the scores in `mask` have each measure, and never with this value."""
        return shares_key(keys, mask) & ~shares_key(value_keys, mask)

    def find_text_maxima(spans: Spans, values: IntArray) -> IntArray:
        maxima = np.zeros(len(texts), dtype=np.intp)
        np.maximum.at(maxima, annotated.find_text_indices(spans.starts), values)
        return maxima[text_indices]

    is_background, is_unstated = sections.has_label("history", "referral"), times == UNSTATED
    header_ends = np.minimum(texts.ends, texts.starts + _HEADER_LENGTH)
    is_copy = annotated.get_spans("wording.time.copied").any_inside(texts.starts, header_ends)
    is_undated = (times == NOW) | is_unstated & ~(is_copy[text_indices] | is_background)
    # A score with no time yields to a different one that is more surely of this evaluation.
    is_in_row, is_in_other = annotated.tables.rows.contains(offsets), sections.has_label("other")
    is_result = sections.has_label("results") | is_in_row
    is_outranked = (is_in_other | is_in_row) & is_contradicted((times == NOW) & ~is_background)
    is_outranked |= is_in_other & ~is_result & is_contradicted(is_undated & is_result)
    is_current = is_undated & ~(is_unstated & is_outranked)

    # With no heading for results, the history may only seem to extend this far.
    latest_times = find_text_maxima(scores.numbers, times)
    paragraph_starts = annotated.find_scope_bounds("paragraph", offsets)[0]
    is_apart = paragraph_starts > passages.find_next_starts(sections.ends)
    is_apart |= (latest_times >= EARLIER) | is_in_row
    is_apart &= ~passages.select_label("results").any_inside(*texts.bounds)[text_indices]
    is_current |= is_background & is_unstated & is_apart & ~shares_key(keys, is_undated)

    # The only date in a report is more often a recollection than the day of testing.
    dates = cues.spans[cues.spans.labels > EARLIER]
    dates = dates[~annotated.find_headings(dates.starts).has_label("plan")]
    is_latest = (times > EARLIER) & (times == latest_times) & ~is_background
    is_latest &= times // 12 >= find_text_maxima(dates, dates.labels) // 12
    date_counts = dates.count_inside(*texts.bounds)[text_indices]
    is_latest &= (date_counts > 1) | sections.has_label("results")
    return np.logical_or(is_current, is_latest & ~is_contradicted(is_undated))
