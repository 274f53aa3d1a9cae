"""Give each number of a rating scale its instrument, scale, informant and type of score.

Mentions are read in order. One applies to the numbers after it, unless it is attached to the number
before it, as in "78 for inattention" and "79 (parent)". A table's header applies to its column.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from nightchart.arrays import BoolArray, iter_rows
from nightchart.reports.extraction.scale_events import (
    MAX_CARRY_DISTANCE,
    MAX_INSTRUMENT_DISTANCE,
    Event,
    build_events,
)
from nightchart.reports.extraction.scale_mentions import (
    CONDITION,
    INFORMANT,
    INFORMANTS,
    INSTRUMENT,
    NOUN,
    OTHER_INSTRUMENT,
    SCALE,
    SCORE_TYPES,
    TYPE,
    VALUE,
    Mentions,
    ScaleNumbers,
)
from nightchart.reports.extraction.scale_tables import Columns
from nightchart.results import Informant
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import TimeCues
from nightchart.text.lexicon.instruments import Instrument, ScoreDefinition, load_instruments
from nightchart.text.spans import NOT_FOUND, Spans

_MAX_NOUN_DISTANCE = 12  # In characters. A noun this near a name is part of it.
_STRICT_TYPES = ("t", "raw", "count")  # A word for another type, such as "average", may be prose.


class Link(msgspec.Struct, frozen=True, gc=False):
    """A candidate score. `rules/scale_score.toml` decides whether it is one."""

    number_index: int
    instrument: Instrument
    definition: ScoreDefinition | None  # None if the value fits no score of the scale.
    measure: str
    informant: Informant | None
    name: Event
    is_broken: bool
    is_repeated: bool  # Nothing tells it apart from the value before it.
    is_relatives: bool  # A relative is named for a self-report.


class _Context(msgspec.Struct, gc=False):
    """What applies to the next value, for as long as one instrument is being reported."""

    instrument: Instrument | None = None
    name: Event | None = None
    end: int = 0  # Of the instrument's name or its last value.
    passage_start: int = 0  # Of the same.
    scale: Event | None = None
    informant: Event | None = None
    condition: int = NOT_FOUND
    score_type: Event | None = None
    is_total_implied: bool = True
    # Each scale and informant so far, in order, for a list of values that does not repeat them.
    scales: dict[int, Event] = {}
    informants: dict[str, Event] = {}
    keys: set[tuple[str, str]] = set()


class _Catalog(NamedTuple):
    instruments: list[Instrument]
    condition_ids: list[str]
    # By an instrument's name and a scale's index: the scale's id, and its definitions.
    scales: dict[tuple[str, int], tuple[str, list[ScoreDefinition]]]
    total_index: int


def link_scale_scores(
    cues: TimeCues, mentions: Mentions, numbers: ScaleNumbers, columns: Columns, mask: BoolArray
) -> list[Link]:
    """Return a candidate for each number in `mask` that has an instrument and a scale."""
    events = build_events(cues, mentions, numbers, mask)
    linker = _Linker(cues.annotated, mentions, numbers, columns)
    for _, passage_events in groupby(events, attrgetter("passage_start")):
        linker.read_passage(list(passage_events))
    return linker.links


class _Linker:
    def __init__(
        self, annotated: AnnotatedText, mentions: Mentions, numbers: ScaleNumbers, columns: Columns
    ) -> None:
        self.links: list[Link] = []
        self._text, self._catalog, self._mentions = annotated.text, _load_catalog(), mentions
        self._values, self._maxima = numbers.values.tolist(), numbers.maxima.tolist()
        self._suffix_types = numbers.suffix_types.tolist()
        self._number_ends = numbers.spans.ends.tolist()
        self._is_in_column = columns.is_score.tolist()
        self._header_ranges = np.array(mentions.spans.find_index_ranges(*columns.headers.bounds)).T
        self._context = _Context()
        self._pending: list[Event] = []  # The mentions since the passage's last value.
        is_known = (mentions.spans.labels == INSTRUMENT) & (mentions.identities != NOT_FOUND)
        names = Spans(*mentions.spans.bounds, mentions.identities)[is_known]
        self._first_names: dict[int, dict[int, tuple[int, int]]] = {}  # By text, then instrument.
        for text_start, identity, start, end in iter_rows(
            annotated.find_scope_bounds("text", names.starts)[0], names.labels, *names.bounds
        ):
            self._first_names.setdefault(text_start, {}).setdefault(identity, (start, end))

    def read_passage(self, events: list[Event]) -> None:
        self._pending, index, is_broken = [], 0, False
        self._enter_passage(events)
        while index < len(events):
            event = events[index]
            if event.kind != VALUE:
                self._read_mention(event)
                is_broken = event.kind in (TYPE, NOUN) and (is_broken or event.is_broken)
                index += 1
                continue
            end = index + 1
            while end < len(events) and self._continues_list(events[end - 1], events[end]):
                end += 1
            attached = list(self._iter_attached(events, end, end - index))
            if any(mention.kind in (SCALE, INSTRUMENT) for mention in attached):
                self._pending = [mention for mention in self._pending if mention.kind != SCALE]
                is_broken = False
            else:
                is_broken |= event.is_broken and not attached
            for mention in attached:
                self._read_mention(mention)
            self._read_values(events[index:end], is_broken)
            self._pending, index, is_broken = [], end + len(attached), False
        # A header or a sentence that names two informants gives neither to what follows.
        if len({event.identity for event in self._pending if event.kind == INFORMANT}) > 1:
            self._context.informant = None

    def _enter_passage(self, events: list[Event]) -> None:
        """End the scale, unless the passage only gives the next informant's value for it."""
        context, first = self._context, events[0]
        if first.start - context.end > MAX_INSTRUMENT_DISTANCE or context.end < first.text_start:
            self._context = _Context(end=first.start)
            return
        is_latin = self._text[first.passage_start].isascii()
        has_value = any(event.kind == VALUE for event in events) if first.has_label else False
        if has_value and is_latin and first.kind == SCALE:  # The label is an unknown instrument.
            self._context = _Context(name=first, end=first.end)
            return
        is_near = first.start - context.end <= MAX_CARRY_DISTANCE
        if not (is_near and first.kind in (INFORMANT, VALUE) and not first.is_broken):
            context.is_total_implied &= context.scale is None and is_near and not first.is_broken
            context.scale = None
        if not is_near or (first.kind == VALUE and first.gap_length):  # A row labeled with a name.
            context.informant = None

    def _continues_list(self, previous: Event, event: Event) -> bool:
        is_column = event.kind == VALUE and (
            self._is_in_column[event.identity] or self._is_in_column[previous.identity]
        )
        return event.kind == VALUE and event.is_listed and not (is_column or event.is_dated)

    def _iter_attached(self, events: list[Event], index: int, count: int) -> Iterator[Event]:
        """Yield the mentions from `index` on that belong to the `count` values before them."""
        previous, listed_count = events[index - 1], 1
        for position in range(index, len(events)):
            event = events[position]
            if event.kind == VALUE:
                return
            is_next = event.is_listed and event.kind == previous.kind and listed_count < count
            is_last = position == len(events) - 1 and event.kind == INFORMANT and event.is_listed
            is_last = is_last and self._context.informant is None
            is_part = event.gap_length <= 1 and (
                self._is_counted(previous, event)
                if previous.kind == VALUE
                else event.kind != previous.kind or event.kind == INFORMANT
            )
            if not (event.is_attached or is_next or is_part or (is_last and position == index)):
                return
            previous, listed_count = event, listed_count + is_next
            yield event

    def _is_counted(self, value: Event, event: Event) -> bool:
        """Return whether `event` is the noun of `value`, as in "7 inattentive symptoms"."""
        if event.kind != SCALE or any(mention.kind == SCALE for mention in self._pending):
            return False
        is_english = self._text[event.start].isascii() and self._text[value.end] == " "
        definitions = self._resolve_scale(self._context, event)[1]
        is_count = any(score.type == "count" for score in definitions)
        return is_english and is_count and self._values[value.identity] < 10

    def _read_mention(self, event: Event) -> None:
        context, pending = self._context, self._pending
        previous = pending[-1] if pending else None
        is_adjacent = previous is not None and event.gap_length <= 1
        if event.kind == INSTRUMENT:
            self._start_instrument(event)
        elif event.kind == OTHER_INSTRUMENT:
            self._context = _Context(name=event, end=event.end)
        elif event.kind == SCALE:
            if previous and is_adjacent and previous.kind == SCALE:
                if event.identity == self._catalog.total_index:  # "Reading composite"
                    return
                pending.pop()
            context.scale = event
        elif event.kind == INFORMANT:
            if previous and is_adjacent and previous.kind == INFORMANT:  # "Your husband"
                pending.pop()
                if previous.identity != NOT_FOUND and INFORMANTS[event.identity] == "self":
                    pending.append(previous)
            if event.has_label and not pending:
                context.scale, context.is_total_implied = None, False
            context.informant = event
        elif event.kind == CONDITION:
            context.condition = event.identity
        elif event.kind == TYPE:
            context.score_type = event
        elif (
            previous is None or event.gap_length > _MAX_NOUN_DISTANCE or previous.kind == INFORMANT
        ):
            context.scale, context.is_total_implied = None, False
        self._pending.append(event)

    def _start_instrument(self, event: Event) -> None:
        """Keep what was just said of the instrument: "mother's K-ARS", "reading on the WIAT"."""
        instrument = None if event.identity < 0 else self._catalog.instruments[event.identity]
        context = _Context(instrument, event, event.end, event.passage_start)
        pending = self._pending
        kept = [mention for mention in pending if mention.kind in (INFORMANT, TYPE)]
        if event.is_attached and pending and pending[-1].kind in (SCALE, TYPE):
            kept += [mention for mention in pending[-2:] if mention.kind == SCALE]
        for mention in kept:
            if mention.kind == SCALE:
                context.scale = mention
            elif mention.kind == TYPE:
                context.score_type = mention
            else:
                context.informant = mention
        self._context, self._pending = context, kept

    def _read_values(self, values: list[Event], is_broken: bool) -> None:
        """Link a list of values: one to each scale, or one to each informant."""
        context, first = self._context, values[0]
        if len(values) == 1:
            self._link_value(first, context.scale, context.informant, is_broken)
            return
        scales = [event for event in self._pending if event.kind == SCALE]
        informants = [event for event in self._pending if event.kind == INFORMANT]
        if not scales and len(context.scales) == len(values):
            scales = list(context.scales.values()) if len(informants) == 1 else []
        elif not informants and len(context.informants) == len(values):
            informants = list(context.informants.values()) if len(scales) == 1 else []

        if len(scales) == len(values) != len(informants):
            for value, scale in zip(values, scales, strict=True):
                self._link_value(value, scale, context.informant, is_broken)
        elif len(informants) == len(values) != len(scales):
            for value, informant in zip(values, informants, strict=True):
                self._link_value(value, context.scale, informant, is_broken)
        elif len(scales) <= 1 and len(informants) <= 1 and self._is_only_score(values):
            self._link_value(first, context.scale, context.informant, is_broken)

    def _is_only_score(self, values: list[Event]) -> bool:
        """Return whether only the first of `values` can be a score, as beside its percentile."""
        definitions = self._resolve_scale(self._context, self._context.scale)[1]
        is_typed = [self._suffix_types[value.identity] != NOT_FOUND for value in values]
        if is_typed[0] and not any(is_typed[1:]):
            return True
        numbers = [self._values[value.identity] for value in values[1:]]
        return not any(
            score.range[0] <= number <= score.range[1]
            for score in definitions
            for number in numbers
        )

    def _link_value(
        self, value: Event, scale: Event | None, informant: Event | None, is_broken: bool
    ) -> None:
        context, index = self._context, value.identity
        condition, score_type = context.condition, context.score_type
        is_strict = score_type is not None and score_type.passage_start == value.passage_start
        if is_in_column := self._is_in_column[index]:
            for mention in self._iter_header_mentions(value):
                if mention.kind == INSTRUMENT and mention.identity != NOT_FOUND:
                    instrument = self._catalog.instruments[mention.identity]
                    context = _Context(instrument, mention, value.end, value.passage_start)
                elif mention.kind == SCALE:
                    is_subtotal = scale is not None and scale.passage_start == value.passage_start
                    if not (is_subtotal and mention.identity == self._catalog.total_index):
                        scale, is_broken = mention, False
                elif mention.kind == INFORMANT:
                    informant = mention
                elif mention.kind == CONDITION:
                    condition = mention.identity
                elif mention.kind == TYPE:
                    score_type, is_strict = mention, True

        scale_id, definitions = self._resolve_scale(context, scale)
        if scale is None and context.instrument and (maximum := self._maxima[index]):
            for score in context.instrument.scores:  # "ASRS 4/6" can only be part A.
                if score.range[1] == maximum and len(score.scales) == 1 and definitions:
                    scale_id, definitions = score.scales[0], [score]
                    break
        if not definitions and scale and (owner := self._find_owner(context, scale, value)):
            context = self._context = owner
            context.scale, context.informant = (
                scale,
                informant if informant in self._pending else None,
            )
            informant, (scale_id, definitions) = (
                context.informant,
                self._resolve_scale(owner, scale),
            )
        if not definitions or context.instrument is None or context.name is None:
            return
        if scale is None and not is_in_column and value.passage_start != context.passage_start:
            is_broken |= not any(event.kind == INFORMANT for event in self._pending)

        instrument, type_index = context.instrument, self._suffix_types[index]
        if type_index == NOT_FOUND and score_type:
            type_index = score_type.identity
        else:
            is_strict = type_index != NOT_FOUND
        definition = self._choose_definition(definitions, value, type_index, is_strict)
        condition_id = None if condition < 0 else self._catalog.condition_ids[condition]
        condition_id = condition_id if condition_id in instrument.conditions else None
        measure = definition.format_measure(scale_id, condition_id) if definition else scale_id
        informant_text = self._text[informant.start : informant.end] if informant else ""
        key = measure, informant_text
        is_new = key not in context.keys or is_in_column or value.is_dated
        is_new = is_new or any(event.is_dated for event in self._pending)
        stated = None if not informant or informant.identity < 0 else INFORMANTS[informant.identity]
        is_relatives = instrument.kind == "self_report" and any(
            event.kind == INFORMANT and event.identity >= 0 and INFORMANTS[event.identity] != "self"
            for event in self._pending
        )
        self.links.append(
            Link(
                index,
                instrument,
                definition,
                measure,
                (instrument.kind == "rating" and stated) or instrument.informant,
                scale or context.name,
                is_broken,
                not is_new,
                is_relatives,
            )
        )
        if definition and is_new and not is_broken:
            context.keys.add(key)
            context.end, context.passage_start = value.end, value.passage_start
            if scale:
                context.scales.setdefault(scale.identity, scale)
            if informant:
                context.informants.setdefault(informant_text, informant)

    def _iter_header_mentions(self, value: Event) -> Iterator[Event]:
        spans, identities = self._mentions
        for index in range(*self._header_ranges[value.identity].tolist()):
            yield msgspec.structs.replace(
                value,
                kind=spans.labels.item(index),
                identity=identities.item(index),
                start=spans.starts.item(index),
                end=spans.ends.item(index),
            )

    def _resolve_scale(
        self, context: _Context, scale: Event | None
    ) -> tuple[str, list[ScoreDefinition]]:
        """Return the id and the definitions of `scale` in the context's instrument, if any."""
        if context.instrument is None or (scale is None and not context.is_total_implied):
            return "", []
        index = scale.identity if scale else self._catalog.total_index
        scale_id, definitions = self._catalog.scales.get((context.instrument.name, index), ("", []))
        return (scale_id, definitions) if scale or scale_id == "total" else ("", [])

    def _find_owner(self, context: _Context, scale: Event, value: Event) -> _Context | None:
        """Return the only instrument named so far that has `scale`, if the passage names none."""
        name = context.name
        if name and (name.kind != INSTRUMENT or name.passage_start == value.passage_start):
            return None
        instruments = self._catalog.instruments
        owners = [
            _Context(
                instruments[identity],
                Event(INSTRUMENT, identity, start, end, 0, start, value.text_start),
                value.end,
                value.passage_start,
                score_type=context.score_type,
            )
            for identity, (start, end) in self._first_names.get(value.text_start, {}).items()
            if start < value.start
            and (instruments[identity].name, scale.identity) in self._catalog.scales
        ]
        if len(owners) != 1 or scale.identity == self._catalog.total_index:
            return None
        # A small number beside a common word, such as "anxiety", may be anything.
        types = {score.type for score in self._resolve_scale(owners[0], scale)[1]}
        stated_types = [event.identity for event in self._pending if event.kind == TYPE]
        is_t = SCORE_TYPES.index("t") in (self._suffix_types[value.identity], *stated_types)
        return owners[0] if is_t or types == {"standard"} else None

    def _choose_definition(
        self, definitions: list[ScoreDefinition], value: Event, type_index: int, is_strict: bool
    ) -> ScoreDefinition | None:
        number, maximum = self._values[value.identity], self._maxima[value.identity]
        is_decimal = "." in self._text[value.start : self._number_ends[value.identity]]
        stated = None if type_index == NOT_FOUND else SCORE_TYPES[type_index]
        fitting = [
            score
            for score in definitions
            if score.range[0] <= number <= score.range[1]
            and (score.has_decimals or not is_decimal)
            and (is_decimal or score.type != "mean" or stated == "mean")
            and (not maximum or abs(maximum - score.range[1]) <= maximum / 16)
        ]
        for score in fitting:
            if score.type == stated or (stated == "count" and score.range[1] < 10):
                return score
        if not fitting or (is_strict and stated in _STRICT_TYPES):
            return None
        # A number that is too high for a raw score may be a percentile, unless it is marked "T".
        return fitting[0] if fitting[0].type != "t" or fitting[0] is definitions[0] else None


@cache
def _load_catalog() -> _Catalog:
    catalog = load_instruments()
    scales = {}
    for instrument in catalog.instruments.values():
        # A scale that is named after the instrument's construct is its total: "BDI depression".
        aliases = {instrument.construct: "total"} | instrument.aliases
        for index, scale in enumerate(catalog.scales):
            for scale_id in (scale, aliases.get(scale, "")):
                if scores := [score for score in instrument.scores if scale_id in score.scales]:
                    scales[instrument.name, index] = scale_id, scores
                    break
    instruments, scale_ids = list(catalog.instruments.values()), list(catalog.scales)
    return _Catalog(instruments, list(catalog.conditions), scales, scale_ids.index("total"))
