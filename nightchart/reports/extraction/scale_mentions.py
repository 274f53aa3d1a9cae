"""Find the names and the numbers that a score of `lexicon/instruments.toml` is made of."""

from functools import cache
from typing import NamedTuple, get_args

import numpy as np

from nightchart.arrays import BoolArray, FloatArray, IntArray, shift_left, shift_right
from nightchart.reports.extraction.numbers import find_connectors, parse_numbers
from nightchart.results import Informant
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.temporality import TimeCues
from nightchart.text.lexicon.instruments import ScoreType, load_instruments
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import DIGIT, LATIN_LETTER, OTHER_LETTER

# The kinds of mention. A `NOUN` may name an unknown instrument, as in "a stress questionnaire".
INSTRUMENT, SCALE, CONDITION, INFORMANT, TYPE, NOUN, OTHER_INSTRUMENT, VALUE = range(8)
INFORMANTS: tuple[Informant, ...] = get_args(Informant)
SCORE_TYPES: tuple[ScoreType, ...] = get_args(ScoreType)

_SETTING_LISTS = tuple(f"scale_number.{key}" for key in ("parent", "teacher", "self"))
_KIND_BY_SELECTOR = {  # In order of precedence.
    "instruments.names": INSTRUMENT,
    "instruments.scales": SCALE,
    "instruments.conditions": CONDITION,
    **{f"wording.informants.{key}": INFORMANT for key in INFORMANTS if key != "clinician"},
    **dict.fromkeys((*_SETTING_LISTS, "scale_number.unknown"), INFORMANT),
    **{f"scale_number.{key}": TYPE for key in SCORE_TYPES},
    "measures.measures": SCALE,
    "measures.tests": INSTRUMENT,
    "scale_number.other_instruments": OTHER_INSTRUMENT,
    "wording.validity.other_tests": NOUN,
    "scale_number.nouns": NOUN,
}
_MAX_SETTING_DISTANCE = 8


class Mentions(NamedTuple):
    spans: Spans  # Labeled with their kinds.
    # An index into the catalog, `INFORMANTS` or `SCORE_TYPES`, or `NOT_FOUND` for any other.
    identities: IntArray

    def select_kinds(self, *kinds: int) -> Spans:
        return self.spans[
            np.array([kind in kinds for kind in range(VALUE)]).take(self.spans.labels)
        ]


class ScaleNumbers(NamedTuple):
    spans: Spans  # Labeled with the outcomes of `rules/scale_number.toml`.
    values: FloatArray
    suffix_types: IntArray  # As in "71T": an index into `SCORE_TYPES`, or `NOT_FOUND`.
    maxima: FloatArray  # The 54 of "24/54", or 0.
    extents: Spans  # With the suffix and the maximum.


def find_mentions(annotated: AnnotatedText) -> Mentions:
    matches = annotated.get_spans(*_KIND_BY_SELECTOR)
    kinds, identities = _describe_labels(matches.label_names)[:, matches.labels]
    starts, ends = matches.bounds
    classes, has_character = annotated.tokens.character_classes, annotated.has_character

    # A Korean syllable or a Latin letter must be a word of its own, apart from a particle.
    is_word = (classes[starts - 1] != OTHER_LETTER) & ~has_character(starts - 1, "'")
    is_word &= (classes[ends] != OTHER_LETTER) | has_character(ends, "가의는와도평보점")
    is_kept = (matches.lengths > 1) | is_word
    numbers = annotated.tokens.spans[np.flatnonzero(annotated.tokens.spans.labels == DIGIT)]
    indices = np.flatnonzero(matches.has_label(*_SETTING_LISTS))
    settings = matches[indices]
    line_starts, line_ends = annotated.find_scope_bounds("line", settings.starts)
    next_starts, previous_ends = (
        numbers.find_next_starts(settings.ends),
        numbers.find_previous_ends(settings.starts),
    )
    forms = annotated.get_spans("scale_number.forms")
    is_kept[indices] = (
        (next_starts <= np.minimum(line_ends, settings.ends + _MAX_SETTING_DISTANCE))
        | (previous_ends >= np.maximum(line_starts, settings.starts - _MAX_SETTING_DISTANCE))
        | (forms.find_next_starts(settings.ends) <= settings.ends + 1)
        | has_character(settings.ends, "\t\n") & annotated.tables.rows.contains(settings.starts)
        | has_character(settings.ends + 1, "|")
    )
    indices = np.flatnonzero((kinds == INSTRUMENT) & (identities != NOT_FOUND))
    names = matches[indices]
    common_ends = annotated.get_spans("instrument_name.common").skip_forward(names.starts)
    follows_word = (classes[names.starts - 2] == LATIN_LETTER) & has_character(
        names.starts - 1, " "
    )
    flags = {"is_common_word": common_ends == names.ends, "follows_latin_word": follows_word}
    outcomes = apply_rules("instrument_name", annotated, Candidates(names, flags=flags))
    is_kept[indices] = outcomes.has_label("name")
    return Mentions(Spans(starts, ends, kinds)[is_kept], identities[is_kept])


def find_scale_numbers(cues: TimeCues, mentions: Mentions) -> ScaleNumbers:
    annotated = cues.annotated
    classes, has_character = annotated.tokens.character_classes, annotated.has_character
    names = mentions.select_kinds(INSTRUMENT, SCALE)
    is_known = (mentions.spans.labels <= SCALE) & (mentions.identities != NOT_FOUND)
    spans, values = parse_numbers(annotated, mentions.spans[is_known])
    is_range, is_change = find_connectors(annotated, spans, values)
    spans.ends[is_range] = shift_left(spans.ends)[is_range]
    is_kept = ~shift_right(is_range)
    spans, values = spans[is_kept], values[is_kept]
    starts, ends = spans.bounds
    is_negative = has_character(starts - 1, "-") & has_character(starts - 2, " \t(=")
    values = np.where(is_negative, -values, values)

    unit_starts = ends + has_character(ends, " ")
    next_starts = shift_left(starts, len(annotated.text))
    # After a space, a "T" belongs to the next number if one follows it.
    is_t = has_character(unit_starts, "t") & (classes[unit_starts + 1] != LATIN_LETTER)
    is_t &= (
        (unit_starts == ends)
        | (next_starts - unit_starts > 4)
        | has_character(unit_starts + 1, "\n\t")
    )
    is_t &= (unit_starts == ends) | ~annotated.get_spans("scale_number.t").contains(ends + 2)
    count_ends = annotated.get_spans("scale_number.count_units").skip_forward(unit_starts)
    is_count = (count_ends > unit_starts) & ~has_character(count_ends, "월")
    unit_ends = annotated.get_spans("measures.words.units").skip_forward(unit_starts)
    has_unit = (unit_ends > unit_starts) & ~is_count & ~has_character(unit_starts, "%")
    has_unit &= ~(has_character(unit_starts, "t") & (unit_ends == unit_starts + 1))
    has_unit &= (unit_starts == ends) | (classes[unit_ends] != OTHER_LETTER)
    has_unit |= has_character(ends, "-") & (classes[ends + 1] == LATIN_LETTER)
    suffix_ends = np.select([is_t, is_count], [unit_starts + 1, count_ends], ends)
    suffix_ends += has_character(suffix_ends, "점")
    suffix_types = np.select(
        [is_t, is_count], [SCORE_TYPES.index("t"), SCORE_TYPES.index("count")], NOT_FOUND
    )
    is_denominator = _find_denominators(annotated, spans, values, suffix_ends)
    has_denominator = shift_left(is_denominator)

    word_ends = starts - has_character(starts - 1, "-")
    is_after_t = has_character(word_ends - 1, "t") & (classes[word_ends - 2] != LATIN_LETTER)
    is_joined = (classes[word_ends - 1] == LATIN_LETTER) & ~is_after_t
    is_joined |= (classes[ends] == LATIN_LETTER) & ~is_t & (unit_ends == unit_starts)
    opens_line = has_character(starts - 1 - has_character(starts - 1, "[("), "\n")
    is_list_marker = opens_line & has_character(ends, ".])") & (values < 10)
    is_list_marker |= has_character(ends, ")") & ~annotated.parentheses.contains(starts)
    types = mentions.select_kinds(TYPE)
    line_starts = annotated.find_scope_bounds("line", starts)[0]
    typed = types.take_or_empty(types.find_last(line_starts, starts), starts)
    follows_type = (typed.lengths > 0) & (starts - typed.ends <= 4)
    flags = {
        "is_in_date_or_name": cues.spans.contains(starts) | mentions.spans.contains(starts),
        "is_joined_to_word": is_joined,
        "is_list_marker": is_list_marker,
        "has_unit": has_unit,
        "is_digit": (spans.lengths == 1) & (classes[ends] != LATIN_LETTER),
        "has_count_unit": is_count,
        "is_denominator": is_denominator,
        "is_malformed": np.isnan(values),
        "is_range": is_range[is_kept],
        "is_change": is_change[is_kept],
        "follows_type": follows_type,
        "has_type_suffix": is_t,
    }
    padded = Spans.from_bounds(
        starts - has_character(starts - 1, " "), suffix_ends + has_character(suffix_ends, " ")
    )
    closers = Spans.from_bounds(annotated.parentheses.ends - 1, annotated.parentheses.ends)
    named_spans = {
        "numbers": spans,
        "names": names,
        "scales": mentions.select_kinds(SCALE),
        "closers": closers,
    }
    candidates = Candidates(spans, {"padded": padded, "typed": typed}, flags, named_spans)
    return ScaleNumbers(
        apply_rules("scale_number", annotated, candidates),
        values,
        suffix_types,
        np.where(has_denominator, shift_left(values), 0),
        Spans.from_bounds(starts, np.where(has_denominator, shift_left(suffix_ends), suffix_ends)),
    )


def _find_denominators(
    annotated: AnnotatedText, spans: Spans, values: FloatArray, suffix_ends: IntArray
) -> BoolArray:
    """Return whether each number is the maximum of the one before it: "24/54" or "8 of 9"."""
    gap_starts, has_character = shift_right(suffix_ends), annotated.has_character
    is_slash = has_character(gap_starts, "/") & (spans.starts == gap_starts + 1)
    scores = (score for entry in load_instruments().instruments.values() for score in entry.scores)
    is_maximum = np.isin(values, [score.range[1] for score in scores if score.type == "raw"])
    is_spaced_slash = has_character(gap_starts + 1, "/") & (spans.starts == gap_starts + 3)
    word_ends = annotated.get_spans("scale_number.denominators").skip_forward(gap_starts + 1)
    is_worded = (word_ends > gap_starts + 1) & (word_ends + 1 == spans.starts)
    is_denominator: BoolArray = is_slash | is_worded
    return is_denominator | is_spaced_slash & is_maximum & (values >= shift_right(values))


@cache
def _describe_labels(label_names: tuple[str, ...]) -> IntArray:
    """Return the kind and the identity of each word list's matches, as two rows."""
    rows = []
    for name in label_names:
        selector = next(key for key in _KIND_BY_SELECTOR if f"{name}.".startswith(f"{key}."))
        kind, key = _KIND_BY_SELECTOR[selector], name.rpartition(".")[2]
        keys: tuple[str, ...] = {INFORMANT: INFORMANTS, TYPE: SCORE_TYPES}.get(kind, ())
        rows.append((kind, int(key) if key.isdigit() else keys.index(key) if key in keys else -1))
    return np.array(rows).T
