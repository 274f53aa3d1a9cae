"""List the mentions and values of rating scales in order, with what stands between them."""

import msgspec
import numpy as np

from nightchart.arrays import BoolArray, shift_right
from nightchart.reports.extraction.gaps import describe_gaps
from nightchart.reports.extraction.scale_mentions import (
    INSTRUMENT,
    NOUN,
    OTHER_INSTRUMENT,
    SCALE,
    VALUE,
    Mentions,
    ScaleNumbers,
)
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import TimeCues
from nightchart.text.lexicon.instruments import load_instruments
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import LATIN_LETTER

# In characters: how far an instrument reaches, and an informant or a total beyond its passage.
MAX_INSTRUMENT_DISTANCE, MAX_CARRY_DISTANCE = 600, 250
_MAX_CAPTION_LENGTH = 50
_LINK_LISTS = ("scale_number.links", "scale_number.cutoffs", "measures.words.changes")


class Event(msgspec.Struct, frozen=True, gc=False):
    """A mention or a value. The flags describe the gap since the event before it."""

    kind: int
    identity: int  # For a value, its index among the numbers.
    start: int
    end: int
    gap_length: int
    passage_start: int
    text_start: int
    is_attached: bool = False  # The gap is a preposition, or opens a parenthesis after a value.
    is_listed: bool = False  # The gap is a comma, a conjunction or a cell's separator.
    is_broken: bool = False  # The gap may name something else.
    has_label: bool = False  # It has an unknown label: "XYZ: teacher", "on the XYZ, anxiety".
    is_dated: bool = False  # The gap states a time, or follows the start of a change.


def build_events(
    cues: TimeCues, mentions: Mentions, numbers: ScaleNumbers, mask: BoolArray
) -> list[Event]:
    """Return the values in `mask`, and the mentions that may apply to them, in order."""
    annotated, values, spans = cues.annotated, numbers.extents[mask], mentions.spans
    mention_rows = np.array([spans.labels, mentions.identities, *spans.bounds])
    mention_rows = mention_rows[:, _find_relevant(annotated, mentions, values)]
    value_rows = np.array([np.full(len(values), VALUE), np.flatnonzero(mask), *values.bounds])
    rows = np.concatenate([mention_rows, value_rows], axis=1)
    kinds, identities, starts, ends = rows[:, rows[2].argsort()]
    passage_starts = annotated.find_scope_bounds("passage", starts)[0]
    gap_starts = np.minimum(np.maximum(shift_right(ends), passage_starts), starts)
    gaps = Spans.from_bounds(gap_starts, starts)
    is_attached, is_listed = _classify_connectors(annotated, gaps, values)

    links = annotated.get_spans(*_LINK_LISTS)
    flags = describe_gaps(annotated, gaps, links, cues.spans, numbers.extents)
    is_broken = flags["has_break"] | flags["ends_in_unknown_word"] | flags["has_new_subject"]
    is_broken |= flags["has_many_unknown_words"]
    has_label = annotated.get_spans("scale_number.label_ends").any_inside(*gaps.bounds)
    has_label |= annotated.has_character(starts - 1, "\t")
    has_label &= flags["has_unknown_word"]
    is_superseded = np.append(numbers.spans.has_label("superseded"), False)
    is_dated = cues.spans.any_inside(*gaps.bounds)
    is_dated |= shift_right(is_superseded[np.where(kinds == VALUE, identities, NOT_FOUND)])

    # A qualified English name is another scale's: "separation anxiety" and "social anxiety".
    is_scale = (kinds == SCALE) & (identities != list(load_instruments().scales).index("total"))
    is_qualified = flags["ends_in_unknown_word"] & ~links.contains(starts - 2) & ~is_attached
    is_qualified |= (
        (gaps.lengths == 1) & shift_right(is_scale) & (shift_right(identities) != identities)
    )
    is_qualified &= annotated.tokens.character_classes[starts - 2] == LATIN_LETTER
    is_qualified &= annotated.has_character(starts - 1, " ")
    identities[is_qualified & is_scale & (annotated.tokens.codes[starts] < 128)] = NOT_FOUND

    text_starts = annotated.find_scope_bounds("text", starts)[0]
    columns = (kinds, identities, starts, ends, gaps.lengths, passage_starts, text_starts)
    gap_flags = (is_attached, is_listed, is_broken, has_label, is_dated)
    return list(map(Event, *(column.tolist() for column in (*columns, *gap_flags)), strict=True))


def _find_relevant(annotated: AnnotatedText, mentions: Mentions, values: Spans) -> BoolArray:
    """In prose without a value or an instrument, the names of scales and people are just words."""
    spans, names = mentions.spans, mentions.select_kinds(INSTRUMENT, OTHER_INSTRUMENT)
    distances = values.find_next_starts(spans.starts) - spans.ends
    starts, ends = annotated.find_scope_bounds("passage", spans.starts)
    is_relevant = names.any_inside(starts, ends) | (ends - starts < _MAX_CAPTION_LENGTH)
    is_relevant &= (distances <= MAX_CARRY_DISTANCE) & (spans.labels != NOUN)
    is_relevant |= names.contains(spans.starts) & (distances <= MAX_INSTRUMENT_DISTANCE)
    return (is_relevant | values.any_inside(starts, ends)) & ~values.contains(spans.starts)


def _classify_connectors(
    annotated: AnnotatedText, gaps: Spans, values: Spans
) -> tuple[BoolArray, BoolArray]:
    """Return `Event.is_attached` and `Event.is_listed` for each of `gaps`."""
    tokens, parentheses = annotated.tokens.spans, annotated.parentheses
    # A Korean token may begin in the event before the gap.
    first_indices = tokens.ends.searchsorted(gaps.starts, "right")
    token_counts = (tokens.starts.searchsorted(gaps.ends) - first_indices) * (gaps.lengths > 0)
    prepositions = annotated.get_spans("scale_number.prepositions")
    connectors = annotated.get_spans("scale_number.prepositions", "scale_number.determiners")
    is_attached = prepositions.find_next_starts(gaps.starts) == gaps.starts + 1
    is_attached &= (connectors.count_inside(*gaps.bounds) >= token_counts) & (token_counts > 0)
    is_aside = parentheses.starts - values.find_previous_ends(parentheses.starts) <= 1
    is_aside &= ~values.any_inside(*parentheses.bounds)
    is_attached |= parentheses[is_aside].contains(gaps.ends)
    separator_counts = annotated.get_spans("scale_number.separators").count_inside(*gaps.bounds)
    return is_attached, separator_counts + annotated.has_character(
        gaps.starts, "\t"
    ) >= token_counts
