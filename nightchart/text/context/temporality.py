"""The only engine for time: whether a span is of this evaluation, an earlier one or a date.

A time is `UNSTATED`, `NOW`, `EARLIER`, or a date as a number of months since the year 0.
"""

import re
from dataclasses import dataclass

import numpy as np

from nightchart.arrays import BoolArray, IntArray, iter_rows, shift_right
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import NOT_FOUND, Spans, select_longest
from nightchart.text.tokenizer import DIGIT

UNSTATED, NOW, EARLIER = range(3)

_TIME_BY_LIST = {"lookalikes": UNSTATED, "now": NOW, "earlier": EARLIER, "comparisons": NOW}
_MAX_LOOKBACK_PASSAGES, _MAX_CAPTION_LENGTH = 3, 40
# Each of these is matched at a token that the word lists or the tokenizer have already found.
_DATE_OR_AGE = re.compile(
    r"(?<=\bat )\d+ years|(?<!wechsler, )(?<!al\., )(?<![등외], )"  # Not a citation's year.
    r"(?:(?P<leading_month>\d\d?)[/.](?:\d\d?[/.])?)?(?P<year>19[5-9]\d|20[0-4]\d)(?!\d)"
    r"(?! norms| edition|년? ?(?:표준화|규준|개정|판\b))"
    r"(?:(?:[./-]|년) ?(?P<month>1[0-2]|0?[1-9])(?!\d)(?:[./-] ?[0-3]?\d(?!\d))?)?"
)
_COMPARED_SESSION = re.compile(r"(?:검사|평가|결과|때|전|과거|당시|년|[)\d]점?)[와과]? ?$")
_LINK_TO_CUE = re.compile(r"점? ?\(| (?:(?!(?:and|but|from|wh\w+|vs|versus) )[a-z][\w-]* ){0,7}")
_END_OF_PARENTHESIS = re.compile(r"[^\d()]{0,12}\)| 1?\d\)")


@dataclass(frozen=True)
class TimeCues:
    """The dates and the words of `[time]` in `wording.toml`. Each span's label is its time."""

    annotated: AnnotatedText
    spans: Spans

    def get_times(self, indices: IntArray) -> IntArray:
        """Return the time of each cue at `indices`, or `UNSTATED` for `NOT_FOUND`."""
        times: IntArray = np.append(self.spans.labels, UNSTATED)[indices]
        return times

    def find_window_times(self, windows: Spans) -> IntArray:
        """Return the time that each header or label states. A word outranks a date."""
        times = self.get_times(self.spans.find_first(*windows.bounds))
        words = self.spans[self.spans.labels <= EARLIER]
        indices = words.find_first(*windows.bounds)
        times[indices != NOT_FOUND] = words.labels[indices[indices != NOT_FOUND]]
        return times

    def find_trailing_times(self, offsets: IntArray, limits: IntArray) -> IntArray:
        """Return the time attached after each offset: "71 (2021)", but not "96 (before: 71)"."""
        text, cue_indices = self.annotated.text, self.spans.find_first(offsets, limits)
        indices = np.flatnonzero(cue_indices != NOT_FOUND)
        cues = self.spans[cue_indices[indices]]
        is_compared = self._has_word("compared", offsets[indices], cues.starts)
        times = np.full(len(offsets), UNSTATED)
        for index, start, end, time in iter_rows(indices, *cues.bounds, cues.labels * ~is_compared):
            if link := _LINK_TO_CUE.fullmatch(text, offsets[index], start):
                is_english = text[start : end + 1].isascii()
                if _END_OF_PARENTHESIS.match(text, end) if "(" in link[0] else is_english:
                    times[index] = time
        return times

    def find_stated_times(self, spans: Spans) -> IntArray:
        """Return the time that its own passage gives each of the sorted `spans`."""
        annotated, parentheses = self.annotated, self.annotated.parentheses
        starts, ends = annotated.find_scope_bounds("passage", spans.starts)
        indices = self.spans.find_last(starts, spans.starts)
        cues, times = self.spans.take_or_empty(indices, spans.starts), self.get_times(indices)
        # A past cue ends with a parenthesis that has its own span, or with a comparison clause.
        closing = parentheses.take_or_empty(parentheses.find_enclosing(cues.starts), cues.ends).ends
        is_closed = (closing <= spans.starts) & spans.any_inside(cues.ends, closing)
        clause_starts, clause_ends = annotated.find_scope_bounds("clause", cues.starts)
        is_compared = self._has_word("compared", clause_starts, cues.starts)
        is_compared &= ~self._has_word("relative_pronouns", cues.ends, spans.starts)
        times[(is_closed | is_compared & (clause_ends <= spans.starts)) & (times != NOW)] = UNSTATED
        is_recalled = self._has_word("recalled", spans.ends, np.minimum(ends, spans.ends + 40))
        times[(times == UNSTATED) & is_recalled] = EARLIER
        limits = np.minimum(ends, spans.find_next_starts(spans.ends))
        trailing_times = self.find_trailing_times(spans.ends, limits)
        return np.where(trailing_times, trailing_times, times)

    def find_inherited_times(self, offsets: IntArray, limits: IntArray) -> IntArray:
        """Return the time of an introduction above each offset, after `limits`, or a heading's."""
        annotated, passages = self.annotated, self.annotated.passages
        passage_starts = annotated.find_scope_bounds("passage", offsets)[0]
        headings = annotated.find_headings(offsets)
        indices = self.spans.find_last(np.maximum(headings.ends, limits), passage_starts)
        cues, times = self.spans.take_or_empty(indices, offsets), self.get_times(indices)
        starts, ends = annotated.find_scope_bounds("passage", cues.starts)
        is_caption = (ends - starts < _MAX_CAPTION_LENGTH) & ~annotated.has_character(ends - 1, ".")
        # Among results, a sentence about the past is more often an aside than an introduction.
        reach = np.where(headings.has_label("results") & ~is_caption, 1, _MAX_LOOKBACK_PASSAGES)
        is_introduction = (times != UNSTATED) & ~annotated.tables.rows.contains(cues.starts)
        is_introduction &= is_caption | self._has_word("testing", starts, ends)
        is_introduction &= passages.count_inside(starts, passage_starts) <= reach
        is_date_field = (times > EARLIER) & self._has_word("field_separators", starts, ends - 1)
        is_date_field &= headings.has_label("other", "title")
        times[is_date_field | annotated.has_assertion(cues, "negated")] = UNSTATED

        # A history may only seem to extend past its first paragraph, for want of a known heading.
        paragraph_starts = annotated.find_scope_bounds("paragraph", offsets)[0]
        is_far = paragraph_starts > passages.find_next_starts(headings.ends)
        is_excluded = is_far & headings.has_label("history") | headings.has_label("referral")
        has_time = (self.spans.count_inside(*headings.bounds) == 1) & ~is_excluded
        return np.where(is_introduction, times, self.find_window_times(headings) * has_time)

    def _has_word(self, key: str, starts: IntArray, ends: IntArray) -> BoolArray:
        return self.annotated.get_spans(f"wording.time.{key}").any_inside(starts, ends)


def find_time_cues(annotated: AnnotatedText) -> TimeCues:
    text, tokens = annotated.text, annotated.tokens.spans
    words = annotated.get_spans(*(f"wording.time.{key}" for key in _TIME_BY_LIST))
    times = np.array([*_TIME_BY_LIST.values()]).take(words.labels)
    for index in np.flatnonzero(words.has_label("comparisons")).tolist():
        start = words.starts[index]
        times[index] = NOW if _COMPARED_SESSION.search(text, start - 5, start) else UNSTATED
    rows = [*iter_rows(words.starts, words.ends, times)]
    numbers = tokens[np.flatnonzero(tokens.labels == DIGIT)]
    may_match = (numbers.lengths >= 4) | annotated.has_character(numbers.ends, "/")
    may_match |= annotated.has_character(numbers.ends + 1, "y")
    for start in numbers.starts[may_match].tolist():
        if date := _DATE_OR_AGE.match(text, start):
            month = min(int(date["month"] or date["leading_month"] or 1), 12)
            time = int(date["year"]) * 12 + month - 1 if date["year"] else EARLIER
            rows.append((start, date.end(), time))
    spans = Spans(*np.array(rows, dtype=np.intp).reshape(-1, 3).T)
    spans = select_longest(spans[spans.labels != UNSTATED])
    # A retest is this evaluation, unless it is dated, as in "2019 retest".
    is_dated = spans.starts - shift_right(spans.ends * (spans.labels != NOW)) <= 3
    is_dated &= annotated.find_scope_bounds("line", spans.starts)[0] < spans.starts
    is_retest = annotated.get_spans("wording.time.retests").any_inside(*spans.bounds)
    return TimeCues(annotated, spans[~(is_dated & is_retest)])
