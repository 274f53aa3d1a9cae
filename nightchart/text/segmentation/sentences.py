"""Split folded lines into sentences. The stop of an abbreviation, list number or date ends none."""

import re
from functools import cache
from itertools import groupby

import numpy as np

from nightchart.arrays import IntArray
from nightchart.text.folding import LINE_FEED, SPACE, Codes
from nightchart.text.segmentation.affixes import AffixMatcher, is_letter, load_sentence_words
from nightchart.text.segmentation.lines import is_any_of

MAX_PASSAGE_LENGTH = 500  # Longer text is split at a comma or a space, to stay quotable.

_STOPS, _BULLETS = ".!?", "•●▶►▷◆◇※▪"
# These parts of the boundary pattern all apply just after the stop.
_CLOSERS = r"""[.!?]*+["')\]]*+"""
# "가." numbers a list, but "하였 다." is a verb that a wrap has split.
_NO_KOREAN_NUMBERING = r"(?:(?<![^가-힣][가나다라마바사]\.)|(?<=[았었였했겠있없않한된니] 다\.))"
_NO_QUOTATION = (
    r"""(?!(?<=["')\]])(?:[가-힣]| ?(?:라[고며는]|하[고며는였]|고 )))"""  # "몰라요."라고
)
_NO_SPACED_DATE = r"(?<!\d{4}\.(?= ?\d{1,2}\.))(?<!\d\. \d\.)(?<!\d\. \d\d\.)"  # 2024. 3. 2.
_NO_KOREAN_DATE = r"(?<!\d\.\d\.(?= [가-힣]))(?<!\d\.\d\d\.(?= [가-힣]))"  # 2024.3.2. 검사
_NO_NUMBERING = r"(?<![:;,] \d\.)(?<![:;,]\d\.)(?<!\bno\.(?= \d))"  # These: 1. one, 2. two
_NO_DOT_LEADER = r"(?!\.{3})(?<!\.\.)"  # Tics ..... no
_NO_INITIAL = r"(?<!\b[a-z]\.)"
_SPACE_FOLLOWS = r"(?![^ \t,])"
_SPACE_IS_MISSING = r"(?<=[a-z]{3}\.)(?=[a-z]{2,} )|(?<=\)\.)(?=[가-힣])"
_GAP = r"(?P<gap>[ \t,]*+(?:(?:\d{1,2}[.)]|[-*·]) (?!\d))?)"  # With the next sentence's marker.


def split_sentences(
    text: str, codes: Codes, line_starts: IntArray, line_ends: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the starts and ends of the sentences in the given lines. Some may be empty."""
    # One comparison finds all of `_BULLETS`, among other symbols that are then dropped.
    is_bullet = codes - ord(min(_BULLETS)) <= ord(max(_BULLETS)) - ord(min(_BULLETS))
    offsets = np.flatnonzero(is_any_of(codes, _STOPS) | is_bullet)
    offsets = offsets[is_any_of(codes.take(offsets), _STOPS + _BULLETS)]
    line_indices = line_ends.searchsorted(offsets)
    is_inside = np.append(line_starts, len(codes)).take(line_indices) <= offsets
    is_inside &= codes.take(offsets + 1) != LINE_FEED
    offsets, limits = offsets[is_inside], line_ends.take(line_indices[is_inside])

    # Most boundaries are a word or a plain number, a full stop, a space and a word: no regex.
    context = codes.take(offsets + np.arange(-4, 3)[:, None], mode="clip")
    before, after, is_full_stop = context[:4], context[5:], context[4] == ord(".")
    follows_digit = before[-1] - ord("0") < 10
    is_certain = is_letter(before[-2:]).all(axis=0) | (before[-1] == ord(")"))
    is_certain |= follows_digit & ~is_any_of(before, ".:;,").any(axis=0)
    is_certain &= is_full_stop & (after[0] == SPACE) & is_letter(after[1])
    is_certain &= ~_load_abbreviation_matcher().match_offsets(codes, offsets, is_certain)
    is_decimal_point = is_full_stop & follows_digit & (after[0] - ord("0") < 10)
    # Skipping the inside of a run of stops keeps the time linear.
    is_inside_run = is_any_of(context[2:6], _STOPS).all(axis=0)
    is_ambiguous = ~(is_certain | is_decimal_point | is_inside_run)

    pattern, ends, starts = _compile_boundary_pattern(), [], [0]
    for offset, limit in zip(
        offsets[is_ambiguous].tolist(), limits[is_ambiguous].tolist(), strict=True
    ):
        if offset >= starts[-1] and (match := pattern.match(text, offset, limit)):
            ends.append(match.start("gap") if match.lastgroup else offset)
            starts.append(match.end())
    offsets = offsets[is_certain]
    all_starts = np.concatenate([line_starts, offsets + 2, np.array(starts[1:], dtype=np.intp)])
    all_ends = np.concatenate([line_ends, offsets + 1, np.array(ends, dtype=np.intp)])
    all_starts.sort()
    all_ends.sort()
    return all_starts, all_ends - (codes.take(all_ends - 1) == SPACE)


def split_long_passages(text: str, starts: IntArray, ends: IntArray) -> tuple[IntArray, IntArray]:
    """Split each passage that is longer than `MAX_PASSAGE_LENGTH`."""
    is_long = ends - starts > MAX_PASSAGE_LENGTH
    added_starts, added_ends = [], []
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        while end - start > MAX_PASSAGE_LENGTH:
            middle, limit = start + MAX_PASSAGE_LENGTH // 2, start + MAX_PASSAGE_LENGTH
            comma, space = text.rfind(", ", middle, limit), text.rfind(" ", middle, limit)
            added_ends.append(split := comma + 1 if comma > 0 else space if space > 0 else limit)
            added_starts.append(start := split + (text[split] == " "))
    if not added_starts:
        return starts, ends
    return np.sort(np.append(starts, added_starts)), np.sort(np.append(ends, added_ends))


def _get_abbreviations(key: str) -> list[str]:
    return [word.removesuffix(".") for word in load_sentence_words()[key]]


@cache
def _load_abbreviation_matcher() -> AffixMatcher:
    words = _get_abbreviations("abbreviations") + _get_abbreviations("units")
    return AffixMatcher([f" {word}" for word in words], is_suffix=True, letters_only=True)


@cache
def _compile_boundary_pattern() -> re.Pattern[str]:
    """Match a bullet within a line, or a stop that ends a sentence and the `gap` after it."""
    opener = rf"(?=,? (?:{'|'.join(map(re.escape, load_sentence_words()['openers']))})\b)"
    unambiguous = _build_lookbehinds("units") + _NO_INITIAL + _NO_KOREAN_DATE
    korean = f"(?<=[가-힣].){_NO_KOREAN_NUMBERING}{_CLOSERS}{_NO_QUOTATION}"
    other = (
        f"(?<![가-힣].){_NO_SPACED_DATE}{_NO_NUMBERING}"
        f"(?:{unambiguous}|{opener}){_CLOSERS}(?:{_SPACE_FOLLOWS}|{_SPACE_IS_MISSING})"
    )
    stop = f"{_NO_DOT_LEADER}{_build_lookbehinds('abbreviations')}(?:{korean}|{other}){_GAP}"
    return re.compile(rf"[{_BULLETS}][ \t]?|[{_STOPS}]{stop}")


def _build_lookbehinds(key: str) -> str:
    """Reject a stop after a word of list `key`. A lookbehind has one width, so group by length."""
    groups = groupby(sorted(_get_abbreviations(key), key=len), len)
    return "".join(rf"(?<!\b(?:{'|'.join(map(re.escape, words))})\.)" for _, words in groups)
