"""Parse the numbers near a measure's name, and tell possible scores from other quantities."""

import re
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, FloatArray, IntArray, iter_rows, shift_left, shift_right
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import Spans, select_longest
from nightchart.text.tokenizer import DIGIT, OTHER_LETTER

_MAX_DISTANCE_AFTER_NAME, _MAX_DISTANCE_BEFORE_NAME, _MAX_LENGTH = 300, 100, 6
_MAX_DIFFERENCE = 49  # "22점 낮다" is a difference, and "62점 낮은 수준" is a score.
_ONES = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
_ONES += "|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORD_VALUES = {word: index + 1 for index, word in enumerate(_ONES.split("|"))}
_WORD_VALUES |= {word: 10 * index + 20 for index, word in enumerate(_TENS.split("|"))}
# Each of these is matched at a number.
_NUMBER_WORDS = re.compile(
    rf"((?:one|a)[ -]hundred(?: and(?= (?:{_ONES}|{_TENS})))?)?+(?:[ -]?({_TENS}))?+"
    rf"(?:[ -]({_ONES})\b)?+(?!-?[a-z]| (?:to|or|first|second|third|(?!wi|bo)[a-z]+th)\b)"
)
_RANGE_END = re.compile(
    r" ?(?:[-~∼〜]|to|or|내지) ?\d++(?:\.\d+)?+(?! ?% ?(?:ci|conf|신뢰|ile)|st|nd|rd|th)"
)
_CHANGE_END = re.compile(
    r"점?(?: ?\([^()]{1,40}\)| in \d{4}| at (?:age )?\w+)?( to | ?(?:→|->|=>|⇒) ?|에서 )"
    r"(?:[가-힣]+ |\d{4}년 )?\d{2,3}(?!\.?\d|.{0,3}사이)"
)


class Numbers(NamedTuple):
    spans: Spans  # Labeled with the outcomes of `rules/number.toml`. A range is one span.
    values: FloatArray
    padded: Spans  # With adjacent spaces, quotation marks and "점".
    annotations: list[Spans]  # The labels before numbers, and the units after them.


def find_numbers(annotated: AnnotatedText, names: Spans, time_cues: Spans) -> Numbers:
    classes, has_character = annotated.tokens.character_classes, annotated.has_character
    spans, values = parse_numbers(annotated, names)
    is_range, is_change = find_connectors(annotated, spans, values)
    spans.ends[is_range] = shift_left(spans.ends)[is_range]
    is_kept = ~shift_right(is_range)
    (starts, ends), values = spans[is_kept].bounds, values[is_kept]

    def skip(offsets: IntArray, step: int, *character_sets: str) -> IntArray:
        """Move `offsets` by `step` over at most one character of each set, in turn."""
        for characters in character_sets:
            offsets = offsets + step * has_character(offsets - (step < 0), characters)
        return offsets

    copulas = annotated.get_spans("number.copulas")
    label_ends = skip(copulas.skip_backward(skip(starts, -1, " ", "=:", " ")), -1, " 은는이가")
    label_starts = annotated.get_spans("measures.words.labels").skip_backward(label_ends)
    has_label = label_ends - label_starts > (classes[label_starts - 1] >= DIGIT)  # Not a suffix.
    unit_starts = skip(ends, 1, " ")
    unit_ends = annotated.get_spans("measures.words.units").skip_forward(unit_starts)
    # After a space, a unit must be a whole word, and not the label of the next number.
    is_other_word = classes[skip(unit_ends, 1, "에의간")] == OTHER_LETTER
    is_other_word |= shift_left(label_starts * has_label) == unit_starts
    has_unit = (unit_starts < unit_ends) & ~(is_other_word & (unit_starts > ends))
    is_thousands = has_character(ends, ",") & has_character(ends + 1, "0")
    flags = {
        "is_in_date_or_name": time_cues.contains(starts) | names.contains(starts),
        "is_malformed": np.isnan(values) | is_thousands & (shift_left(ends) == ends + 4),
        "has_unit": has_unit,
        "has_label": has_label,
        "is_change": is_change[is_kept],
        "is_range": is_range[is_kept],
        "is_confidence_level": ((values == 95) | (values == 90)) & has_character(unit_starts, "%"),
        "is_100": values == 100,
        "is_digit": values < 10,
        "is_small": values <= _MAX_DIFFERENCE,
    }
    padded = Spans.from_bounds(skip(starts, -1, "'\"", " "), skip(ends, 1, "점", "'\"", ")", " "))
    spans = apply_rules("number", annotated, Candidates(spans[is_kept], {"padded": padded}, flags))
    labels, units = Spans.from_bounds(label_starts, starts), Spans.from_bounds(ends, unit_ends)
    return Numbers(spans, values, padded, [labels[has_label], units[has_unit]])


def parse_numbers(annotated: AnnotatedText, names: Spans) -> tuple[Spans, FloatArray]:
    """Return the numbers in digits or English words that are near `names`, and their values."""
    tokens, classes = annotated.tokens.spans, annotated.tokens.character_classes
    spans = Spans.from_bounds(*tokens[np.flatnonzero(tokens.labels == DIGIT)].bounds)
    if word_rows := [
        (start, match.end(), sum(_WORD_VALUES.get(word, 100) for word in match.groups() if word))
        for start in annotated.get_spans("number.number_words").starts.tolist()
        if (match := _NUMBER_WORDS.match(annotated.text, start)) and match[0]
    ]:
        rows = np.column_stack([*spans.bounds, spans.labels])
        spans = select_longest(Spans(*np.concatenate([rows, word_rows]).T))
    text_starts, text_ends = annotated.find_scope_bounds("text", spans.starts)
    starts = np.maximum(text_starts, spans.starts - _MAX_DISTANCE_AFTER_NAME)
    ends = np.minimum(text_ends, spans.ends + _MAX_DISTANCE_BEFORE_NAME)
    spans = spans[names.any_inside(starts, ends)]

    values, decimal_counts, point_counts = np.zeros((3, len(spans)))
    for position in range(min(_MAX_LENGTH, int(spans.lengths.max(initial=0)))):
        digits = annotated.tokens.codes.take(spans.starts + position, mode="clip") - 48.0
        is_digit = (position < spans.lengths) & (digits >= 0)
        values = np.where(is_digit, values * 10 + digits, values)
        decimal_counts += is_digit & (point_counts > 0)
        point_counts += (position < spans.lengths) & ~is_digit
    is_fraction = annotated.has_character(spans.starts - 1, ".")
    is_fraction &= (classes[spans.starts - 2] < DIGIT) & ~annotated.has_character(
        spans.starts - 2, ".)"
    )
    values[(spans.lengths > _MAX_LENGTH) | (point_counts > 1) | is_fraction] = np.nan
    return spans, np.where(spans.labels, spans.labels, values / 10**decimal_counts)


def find_connectors(annotated: AnnotatedText, spans: Spans, values: FloatArray) -> BoolArray:
    """Return whether each number starts a range, and whether it starts a change of score."""
    text, next_starts = annotated.text, shift_left(spans.starts, len(annotated.text) + 50)
    is_range, is_change = masks = np.zeros((2, len(spans)), dtype=bool)
    offsets = spans.ends + annotated.has_character(spans.ends, "점")
    offsets += annotated.has_character(offsets, " ")
    mask = annotated.has_character(offsets, "-~∼〜to내→=⇒에(ia") & (next_starts - offsets < 50)
    bounds = annotated.find_scope_bounds("passage", spans.starts[mask])
    has_verb = annotated.get_spans("measures.words.changes").any_inside(*bounds)
    for index, start, end, verb in iter_rows(np.flatnonzero(mask), *spans[mask].bounds, has_verb):
        if match := _CHANGE_END.match(text, end):
            is_worded = verb and (match[1] != " to " or text.endswith("from ", 0, start))
            is_change[index] = is_worded or match[1] not in (" to ", "에서 ")
        if not is_change[index] and (match := _RANGE_END.match(text, end)):
            is_dash = " - " in match[0] and values[index] > values[index + 1]
            is_range[index] = match.end() == spans.ends[index + 1] and not is_dash
    return masks
