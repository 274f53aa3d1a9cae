"""Extract the scores of `lexicon/instruments.toml`: all but IQs and adaptive composites."""

from collections.abc import Iterator

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows
from nightchart.reports.extraction import score_sessions
from nightchart.reports.extraction.scale_linking import Link, link_scale_scores
from nightchart.reports.extraction.scale_mentions import (
    INFORMANT,
    INFORMANTS,
    INSTRUMENT,
    SCALE,
    Mentions,
    ScaleNumbers,
    find_scale_numbers,
)
from nightchart.reports.extraction.scale_tables import find_columns
from nightchart.reports.extraction.score_dates import find_test_dates
from nightchart.reports.extraction.score_interpretation import (
    find_comment_indices,
    find_stated_cutoffs,
    find_stated_interpretations,
    interpret_scale_score,
)
from nightchart.reports.extraction.score_linking import LinkedScores
from nightchart.reports.extraction.score_quotes import quote_scores
from nightchart.results import PsychometricScore
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import TimeCues
from nightchart.text.lexicon.instruments import load_instruments
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import DIGIT


def iter_scale_scores(
    cues: TimeCues,
    mentions: Mentions,
    cognitive_offsets: IntArray,
    is_session_invalid: BoolArray,
    is_adaptive_invalid: BoolArray,
) -> Iterator[tuple[int, PsychometricScore]]:
    """Yield each score with the index of its text. The last two arguments are by text."""
    annotated = cues.annotated
    numbers = find_scale_numbers(cues, mentions)
    if not len(numbers.spans):
        return
    columns = find_columns(cues, mentions, numbers)
    is_value = numbers.spans.has_label("value", "superseded")
    annotated.record_trace(
        "scale_score", numbers.spans[is_value & columns.is_other], "other_table_column", "rejected"
    )
    is_value &= ~columns.is_other
    offsets = numbers.spans.starts
    is_cognitive = np.isin(offsets, cognitive_offsets)
    # Only a passage that may have a score is read, and with all its numbers.
    passages = annotated.find_scope_bounds("passage", offsets)
    kinds = mentions.spans.labels
    is_known = (mentions.identities != NOT_FOUND) & (kinds < INFORMANT) | (kinds == INFORMANT)
    is_value &= numbers.spans[is_value & ~is_cognitive].any_inside(*passages)
    is_value &= (
        mentions.spans[is_known].any_inside(*passages) | columns.is_score | (passages[0] == offsets)
    )
    links = link_scale_scores(cues, mentions, numbers, columns, is_value)
    links = [link for link in links if not is_cognitive[link.number_index]]
    if not (links := _select_obtained(annotated, mentions, numbers, links)):
        return

    indices = np.array([link.number_index for link in links])
    keys: dict[tuple[str, str, str | None], int] = {}
    labels = [
        keys.setdefault((link.instrument.name, link.measure, link.informant), len(keys))
        for link in links
    ]
    names = Spans(*_get_names(links).bounds, np.array(labels))
    spans, headers = numbers.spans[indices], columns.headers[indices]
    headers.ends[~columns.is_dated[indices]] = headers.starts[~columns.is_dated[indices]]
    values, extents = numbers.values[indices], numbers.extents[indices]
    scores = LinkedScores(spans, values, extents, names, np.zeros_like(indices), headers)
    times = score_sessions.find_own_times(cues, scores)
    times = score_sessions.propagate_times(cues, scores, times, mentions.select_kinds(INSTRUMENT))
    is_recent = score_sessions.find_current(cues, scores, times)

    text_indices = annotated.find_text_indices(spans.starts)
    is_test = np.array([link.instrument.kind == "test" and not link.informant for link in links])
    is_invalid = is_test & is_session_invalid[text_indices]
    is_invalid |= _is_adaptive(links) & is_adaptive_invalid[text_indices]
    is_invalid = is_invalid & is_recent | _find_doubted(annotated, mentions, spans, links)
    annotated.record_trace("scale_score", spans[is_invalid], "invalid", "listed")
    annotated.record_trace("scale_score", spans[~is_recent], "earlier_session", "listed")

    limits = mentions.select_kinds(INSTRUMENT, SCALE, INFORMANT)
    comments = [
        *zip(
            find_stated_interpretations(annotated, extents, numbers.spans, limits),
            find_stated_cutoffs(annotated, extents, numbers, limits),
            strict=True,
        )
    ]
    comment_indices = find_comment_indices(annotated, extents, mentions.select_kinds(INSTRUMENT))
    for link, text_index, value, recent, invalid, (start, end, quote), date, (words, cutoff) in zip(
        links,
        text_indices.tolist(),
        values.tolist(),
        is_recent.tolist(),
        is_invalid.tolist(),
        quote_scores(annotated, names, extents),
        find_test_dates(cues, spans, times, is_recent),
        map(comments.__getitem__, comment_indices.tolist()),
        strict=True,
    ):
        assert link.definition is not None
        interpretation = interpret_scale_score(
            link.definition, link.informant, value, words, cutoff
        )
        details = link.instrument.name, link.informant, date, not invalid, interpretation
        is_current = recent and not invalid
        yield (
            text_index,
            PsychometricScore(link.measure, value, is_current, start, end, quote, *details),
        )


def _select_obtained(
    annotated: AnnotatedText, mentions: Mentions, numbers: ScaleNumbers, links: list[Link]
) -> list[Link]:
    """Return the links that `rules/scale_score.toml` accepts."""
    if not links:
        return links
    indices = np.array([link.number_index for link in links])
    spans, extents = numbers.spans[indices], numbers.extents[indices]
    classes, has_character = annotated.tokens.character_classes, annotated.has_character
    people = annotated.get_spans("wording.people.relatives")
    is_word = (classes[people.starts - 1] < DIGIT) & (
        (classes[people.ends] < DIGIT) | has_character(people.ends, "은는이가의도")
    )
    people = people[(people.lengths > 1) | is_word]
    is_informant = mentions.select_kinds(INFORMANT).contains(people.ends - 1)
    is_parent = annotated.get_spans("wording.people.parents").contains(people.starts)
    groups = annotated.get_spans("measures.words.peers", "measures.words.groups")
    named_spans = {
        "scores": spans,
        "numbers": numbers.spans[~mentions.spans.contains(numbers.spans.starts)],
        "parentheses": annotated.parentheses,
        "relatives": people[~is_informant & ~is_parent],
        "siblings": people[
            is_informant & ~is_parent & ~annotated.parentheses.contains(people.starts)
        ],
        "parents": people[is_parent],
        "groups": groups[groups.has_label("groups") & ~mentions.spans.contains(groups.starts)],
    }
    starts = annotated.find_scope_bounds("passage", spans.starts)[0]
    names = _get_names(links)
    is_before = (names.starts >= starts) & (names.starts < spans.starts)
    anchors = {
        "name": Spans.from_bounds(*np.where(is_before, names.bounds, spans.bounds)),
        "padded": Spans.from_bounds(spans.starts, extents.ends + has_character(extents.ends, " ")),
        "opening": Spans.from_bounds(starts, annotated.tokens.words.skip_forward(starts)),
    }
    is_bracketed = has_character(spans.starts - 1, "([") & (numbers.suffix_types[indices] < 0)
    previous_ends = numbers.extents.find_previous_ends(spans.starts)
    follows_value = np.isin(previous_ends, extents.ends) & (previous_ends > names.starts)
    flags = {
        "is_outside_range": np.array([link.definition is None for link in links]),
        "is_broken": np.array([link.is_broken for link in links]),
        "is_repeated": np.array([link.is_repeated for link in links]),
        "is_relatives": np.array([link.is_relatives for link in links]),
        "is_self_report": np.array([link.informant == "self" for link in links]),
        "is_adaptive": _is_adaptive(links),
        "is_parenthesis_after_value": is_bracketed & follows_value,
    }
    outcomes = apply_rules("scale_score", annotated, Candidates(spans, anchors, flags, named_spans))
    return [links[index] for index in np.flatnonzero(outcomes.has_label("obtained")).tolist()]


def _find_doubted(
    annotated: AnnotatedText, mentions: Mentions, spans: Spans, links: list[Link]
) -> BoolArray:
    """Return whether the report calls each score's instrument, or its informant's form, invalid."""
    verdicts = annotated.get_spans("wording.validity.invalid", "scale_validity.verdicts")
    names = mentions.select_kinds(INSTRUMENT)
    flags = {
        "names_instrument": names.any_inside(
            *annotated.find_scope_bounds("passage", verdicts.starts)
        )
    }
    outcomes = apply_rules("scale_validity", annotated, Candidates(verdicts, flags=flags))
    verdicts = verdicts[outcomes.has_label("invalid")]
    if not len(verdicts):
        return np.zeros(len(links), dtype=bool)

    # A verdict is about the last instrument and informant that its passage names before it.
    starts = annotated.find_scope_bounds("passage", verdicts.starts)[0]
    subjects = []
    for kind in (INSTRUMENT, INFORMANT):
        is_kind = mentions.spans.labels == kind
        indices = mentions.spans[is_kind].find_last(starts, verdicts.starts)
        subjects.append(np.append(mentions.identities[is_kind], NOT_FOUND)[indices])
    instrument_names = list(load_instruments().instruments)
    doubted = {
        (
            text_index,
            instrument_names[instrument],
            INFORMANTS[informant] if informant >= 0 else None,
        )
        for text_index, instrument, informant in iter_rows(
            annotated.find_text_indices(starts), *subjects
        )
        if instrument != NOT_FOUND
    }
    text_indices = annotated.find_text_indices(spans.starts).tolist()
    return np.array(
        [
            any((index, link.instrument.name, who) in doubted for who in (None, link.informant))
            for index, link in zip(text_indices, links, strict=True)
        ]
    )


def _get_names(links: list[Link]) -> Spans:
    return Spans.from_bounds(*np.array([(link.name.start, link.name.end) for link in links]).T)


def _is_adaptive(links: list[Link]) -> BoolArray:
    return np.array([link.instrument.construct == "adaptive" for link in links])
