"""Find where a text names a measure or a test. The names are in `lexicon/measures.toml`."""

import re
from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows, shift_left, shift_right
from nightchart.reports.extraction.gaps import follows_unknown_word
from nightchart.text import lexicon
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import Spans

MEASURES = (*lexicon.load("measures")["measures"], "total")
FSIQ, _IQ, NVIQ, SQ, ADAPTIVE_COMPOSITE, _TOTAL = map(
    MEASURES.index, ("fsiq", "iq", "nviq", "sq", "adaptive_composite", "total")
)
EXPLICIT, LOOSE, TEST, _LOOKALIKE = range(4)

_TABLES = ("measures", "loose", "tests", "lookalikes")
_MAX_GAP, _MAX_TEST_DISTANCE = 16, 400
_MODIFIER_ENDINGS = "은는이가의을를에서한된인과와로며고나만도상시적"  # Such a word is no bare noun.
# Each of these is matched at the end of a name.
_EDITION = re.compile(r"[ -]?(?:(?:iii|ii|iv|v|r|[2-5])(?![a-z\d]|\.\d)|[ⅰ-ⅴ])판?")
_ALIAS_GAP = re.compile(r" ?(?:index|score|quotient|지표|지수|점수)? ?(?:점수|score)? ?[(\[,/:]? ?")
_INDEX_GAP = re.compile(r"\t|\s?\|\s?|(?: ?지표)?[ :=]{0,3}\d{2,3}점?(?: ?[,/;·] ?|\s)")


class MeasureNames(NamedTuple):
    spans: Spans  # Labeled with `MEASURES`. A test has the measure of its overall score.
    kinds: IntArray  # `EXPLICIT`, `LOOSE` or `TEST`.
    tests: Spans


def is_adaptive(measures: IntArray) -> BoolArray:
    return np.logical_or(measures == SQ, measures == ADAPTIVE_COMPOSITE)


def find_measure_names(annotated: AnnotatedText) -> MeasureNames:
    """Return the names. Two names of one score, as in "전체 지능(FSIQ)", are one span."""
    matches = annotated.get_spans(*(f"measures.{table}" for table in _TABLES))
    matches = matches[~matches.has_label("lookalikes")]
    paths = [f"{name}.total".split(".") for name in matches.label_names]
    kinds = np.array([_TABLES.index(path[1]) for path in paths]).take(matches.labels)
    measures = np.array([MEASURES.index(path[2]) for path in paths]).take(matches.labels)
    if not len(spans := Spans(*matches.bounds, measures, MEASURES)):
        return MeasureNames(spans, kinds, spans)
    for index, end in iter_rows(np.flatnonzero(kinds == TEST), spans.ends[kinds == TEST]):
        if edition := _EDITION.match(annotated.text, end):
            spans.ends[index] = edition.end()

    gaps = Spans.from_bounds(shift_right(spans.ends, -_MAX_GAP), spans.starts)
    overall_measures = np.where(measures == _IQ, FSIQ, measures)
    is_same = overall_measures == shift_right(overall_measures)
    is_generic = ((measures == _IQ) | (measures == _TOTAL)) & (shift_right(kinds) == EXPLICIT)
    is_alias = (is_same | is_generic) & ((kinds == TEST) == shift_right(kinds == TEST))
    is_alias &= gaps.lengths <= _MAX_GAP
    for index, start, end in iter_rows(np.flatnonzero(is_alias), *gaps[is_alias].bounds):
        gap = annotated.text[start:end]
        is_listed = gap.rstrip().endswith((",", "/")) and "quotient" not in gap
        is_alias[index] = bool(_ALIAS_GAP.fullmatch(gap)) and (is_same[index] or not is_listed)
    merged = Spans(spans.starts, spans.ends, measures, MEASURES)[~is_alias]
    merged.ends[:] = spans.ends[~shift_left(is_alias)]
    return _resolve_names(annotated, merged, np.minimum.reduceat(kinds, np.flatnonzero(~is_alias)))


def _resolve_names(annotated: AnnotatedText, spans: Spans, kinds: IntArray) -> MeasureNames:
    """Give "IQ" and "total" their measures, and drop the loose names that mean something else."""
    measures, starts, tests = spans.labels, spans.starts, spans[kinds == TEST]
    text_starts = annotated.find_scope_bounds("text", starts)[0]
    test_indices = tests.find_last(np.maximum(text_starts, starts - _MAX_TEST_DISTANCE), starts)
    test_measures = np.append(tests.labels, _TOTAL)[test_indices]
    test_ends = tests.take_or_empty(test_indices, starts).ends
    previous_ends, previous_measures = shift_right(spans.ends), shift_right(measures)
    is_near = (starts - previous_ends < _MAX_GAP) & (previous_ends > text_starts)
    is_total = measures == _TOTAL
    follows_index = is_total & is_near & ~is_adaptive(previous_measures) & ~shift_right(is_total)
    for index in np.flatnonzero(follows_index).tolist():
        gap = annotated.text[previous_ends[index] : starts[index]]
        follows_index[index] = bool(_INDEX_GAP.fullmatch(gap))
    is_abc = annotated.get_spans("measure_name.abc").skip_forward(starts) == spans.ends
    is_abc &= is_adaptive(test_measures) | is_near & (previous_measures == FSIQ)
    measures[is_total] = np.where(follows_index, FSIQ, test_measures)[is_total]
    measures[is_abc], kinds[is_abc] = ADAPTIVE_COMPOSITE, EXPLICIT
    is_in_passage = test_ends > annotated.find_scope_bounds("passage", starts)[0]
    is_iq = (measures == _IQ) | (measures == FSIQ) & (test_ends == previous_ends) & (kinds != TEST)
    measures[is_iq] = np.where((test_measures == NVIQ) & is_in_passage, NVIQ, FSIQ)[is_iq]

    is_name, mask = kinds != LOOSE, kinds == LOOSE
    is_qualified = follows_unknown_word(annotated, starts[mask])
    word_ends = starts[mask] - annotated.has_character(starts[mask] - 1, " ")
    flags = {
        "has_no_test": measures[mask] == _TOTAL,
        "is_total": (is_total & ~follows_index)[mask],
        "follows_korean_ending": annotated.has_character(word_ends - 1, _MODIFIER_ENDINGS),
        "follows_unknown_word": is_qualified & (starts - previous_ends > 1)[mask],
    }
    anchors = {"since_test": Spans.from_bounds(test_ends, starts)[mask]}
    outcomes = apply_rules("measure_name", annotated, Candidates(spans[mask], anchors, flags))
    is_name[mask] = outcomes.has_label("name")
    return MeasureNames(spans[is_name], kinds[is_name], tests)
