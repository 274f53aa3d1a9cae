"""Split a folded batch into lines, and find their list markers and which are table rows."""

import re
import zlib
from collections.abc import Callable
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, IntArray, expand_ranges
from nightchart.text.folding import (
    LINE_FEED,
    SPACE,
    TAB,
    FoldedText,
    decode_code_points,
    encode_code_points,
)
from nightchart.text.segmentation.affixes import is_letter, load_word_matcher
from nightchart.text.segmentation.section_names import NOT_A_HEADING, classify_heading

NO_MARKER = 0

_MIN_VERTICAL_LINES = 5  # This many consecutive one-character lines are one word, set vertically.
_MAX_OFFSET = np.array([np.iinfo(np.intp).max])
_LETTER_SERIES = "abcdefghij", "가나다라마바사아자차"
_MARKER_PATTERN = re.compile(
    r"""
        (?P<prefix>\(?|\[(?=\d+\])|(?:item|section|part)[ ](?=\d))
        (?P<number>\d{1,2}|[a-j가나다라마바사아자차]|[ivx]{2,4})
        (?P<suffix>[.)]|(?<=\d)\])(?:[ \t]|(?=[가-힣]))
        (?!\d{1,2}\.[ \d])  # Not a date.
      | (?:[\[<《〈【〔](?=[^\]>》〉】〕]{1,60}+.(?!\w))|[#■◆◈▣◎ⅰ-ⅻ][#.]*)(?!\d*\.\d)[ \t]?
      | (?:[-*+>·oㅇ○◦](?=[ \t])|[-*](?=[^\W\d])|[•●▶►▷▸◇※▪‣→⇒①-⑳\uf000-\uf0ff])[ \t]?
      | (?=[□☐☑☒✓✔])  # A check box is an answer, so it stays in its passage.
    """,
    re.VERBOSE,
)
_PARTIAL_DATE_PATTERN = re.compile(r"\d{4}\.(?: ?\d{1,2}\.)?$")


class Lines:
    """The non-blank lines of a batch. Each array but `codes` has one element for each line."""

    def __init__(self, folded: FoldedText) -> None:
        self.text = folded.text
        self.codes = codes = encode_code_points(folded.text)
        self._split_lines(folded)
        if self._join_vertical_text():
            self.text = decode_code_points(codes)
            self._split_lines(folded)
        self.widths = self.ends - self.starts  # With the marker.
        self.last_codes = codes.take(self.ends - 1)
        self.follows_blank = codes.take(self.starts - 2) == LINE_FEED
        self.precedes_blank = codes.take(self.ends + 1) == LINE_FEED
        # Whether the line's last word needs a continuation, and another line follows directly.
        self.is_unfinished = load_word_matcher(
            "unfinished_words", "unfinished_endings", is_suffix=True
        ).match_offsets(codes, self.ends, ~self.precedes_blank & (self.last_codes != ord(".")))
        # A marker's style is the same for every item of its list. A symbol's is its code point.
        self.marker_styles = np.zeros(len(self.starts), dtype=np.intp)
        self._strip_markers()
        self.has_marker = self.marker_styles != NO_MARKER

        separators = np.flatnonzero((codes == TAB) | (codes == ord("|")))
        follows_sentence = is_any_of(codes.take(separators - 1), ".,!?")
        self.cell_separators = separators[(codes.take(separators) != TAB) | ~follows_sentence]
        row_starts = self.starts + (codes.take(self.starts) == TAB)
        self.is_row = contains_offset(self.cell_separators, row_starts, self.ends)
        self.colons = np.flatnonzero(codes == ord(":"))
        self.has_colon = contains_offset(self.colons, self.starts, self.ends)

    def match_finished(self, mask: BoolArray) -> BoolArray:
        """Return `mask`, cleared for each line that does not end in a Korean sentence ending."""
        endings = load_word_matcher("", "finished_endings", is_suffix=True)
        mask = endings.match_offsets(self.codes, self.ends, mask & (self.last_codes > 0x7F))
        nouns = load_word_matcher("nouns", is_suffix=True)
        return mask & ~nouns.match_offsets(self.codes, self.ends, mask)

    def _split_lines(self, folded: FoldedText) -> None:
        line_feeds = np.flatnonzero(self.codes == LINE_FEED)
        is_nonblank = line_feeds[1:] - line_feeds[:-1] > 1
        self.starts, self.ends = line_feeds[:-1][is_nonblank] + 1, line_feeds[1:][is_nonblank]
        self.text_indices = folded.text_spans.ends.searchsorted(self.starts)

    def _join_vertical_text(self) -> bool:
        """Replace the line feeds within vertical text by spaces. Return whether there are any."""
        indices = np.flatnonzero(self.ends - self.starts == 1)
        if len(indices) < _MIN_VERTICAL_LINES:
            return False
        distance = _MIN_VERTICAL_LINES - 1
        firsts, lasts = indices[:-distance], indices[distance:]
        is_run = (lasts - firsts == distance) & (
            self.text_indices[firsts] == self.text_indices[lasts]
        )
        is_joined = np.zeros(len(self.starts), dtype=bool)
        is_joined[firsts[is_run, None] + np.arange(distance)] = True
        indices = np.flatnonzero(is_joined)
        gap_starts = self.ends[indices]
        self.codes[expand_ranges(gap_starts, self.starts[indices + 1] - gap_starts)[0]] = SPACE
        return bool(len(indices))

    def _strip_markers(self) -> None:
        """Set `marker_styles`, and advance `starts` past each bullet or list number."""
        # Prefilter for `_MARKER_PATTERN`: a symbol or digit, "iv.", the bullet "o", or "item 4".
        heads = self.codes.take(self.starts + np.arange(9)[:, None], mode="clip")
        indices = np.flatnonzero(
            ~is_letter(heads[0]) & (heads[0] != ord("|"))
            | is_any_of(heads[1:5], ".)").any(axis=0)
            | ((heads[0] == ord("o")) & (heads[1] <= SPACE))
            | (is_any_of(heads[0], "isp") & (heads[5:] - ord("0") < 10).any(axis=0))
        )
        last_numbers: dict[tuple[int, int], int] = {}  # By text index and style.
        markers: list[int] = []
        for index, start, end, text_index, follows_unfinished in zip(
            indices.tolist(),
            self.starts[indices].tolist(),
            self.ends[indices].tolist(),
            self.text_indices[indices].tolist(),
            self.is_unfinished[indices - 1].tolist(),
            strict=True,
        ):
            if not (match := _MARKER_PATTERN.match(self.text, start, end)):
                continue
            # A wrap can also put a symbol or a number at the start of a line.
            if match["number"]:
                style, number = _parse_list_number(*match.groups())
                expected_number = last_numbers.get((text_index, style), 0) + 1
                is_sequential = number <= 1 or number == expected_number
                if not _is_list_number(match, is_sequential, follows_unfinished):
                    continue
                last_numbers[text_index, style] = number
            elif (symbol := match[0][:1] or "□") in "+>[<" and follows_unfinished:
                continue
            else:
                style = ord("ⅰ" if "ⅰ" <= symbol <= "ⅻ" else "①" if symbol.isdigit() else symbol)
            markers += index, match.end(), style
        if markers:
            indices, starts, styles = np.array(markers).reshape(-1, 3).T
            self.starts[indices], self.marker_styles[indices] = starts, styles


def match_windows(
    predicate: Callable[[str, int, int], object],
    text: str,
    starts: IntArray,
    ends: IntArray,
    mask: BoolArray,
) -> BoolArray:
    """Return `mask`, cleared for each window where `predicate(text, start, end)` is falsy."""
    is_match = mask.copy()
    results = map(predicate, repeat(text), starts[mask].tolist(), ends[mask].tolist())
    is_match[mask] = list(map(bool, results))
    return is_match


def contains_offset(offsets: IntArray, starts: IntArray, ends: IntArray) -> BoolArray:
    """Return whether each window contains one of the sorted `offsets`."""
    return np.concatenate([offsets, _MAX_OFFSET]).take(offsets.searchsorted(starts)) < ends


def is_any_of(codes: IntArray, characters: str) -> BoolArray:
    """Return whether each of `codes` is one of a few `characters`, faster than `np.isin`."""
    is_match: BoolArray = codes == ord(characters[0])
    for character in characters[1:]:
        is_match |= codes == ord(character)
    return is_match


def shift_to_next[T: np.generic](values: NDArray[T]) -> NDArray[T]:
    """Return each line's successor's value. The last line gets the first line's."""
    return np.concatenate([values[1:], values[:1]])


def shift_to_previous[T: np.generic](values: NDArray[T]) -> NDArray[T]:
    """Return each line's predecessor's value. The first line gets the last line's."""
    return np.concatenate([values[-1:], values[:-1]])


@lru_cache(maxsize=2**10)
def _parse_list_number(prefix: str, number: str, suffix: str) -> tuple[int, int]:
    """Return the marker's style, above every code point, and its ordinal, or 0 if it is Roman."""
    series = "1" if number.isdigit() else next((s for s in _LETTER_SERIES if number in s), "i")
    style = zlib.crc32(f"{prefix}{series[0]}{suffix}".encode()) + 2**21
    return style, int(number) if number.isdigit() else series.find(number) + 1


def _is_list_number(match: re.Match[str], is_sequential: bool, follows_unfinished: bool) -> bool:
    """Return whether the number in `match` starts a list item, and does not continue a sentence."""
    text, previous_end = match.string, match.start() - 1
    previous_character = text[previous_end - 1]
    if previous_character in "\n:":
        return True
    is_continuation = (follows_unfinished and previous_character != ",") or (
        previous_character == "."
        and _PARTIAL_DATE_PATTERN.search(text, previous_end - 10, previous_end)
    )
    if is_sequential and not is_continuation:
        return True
    return classify_heading(text[match.end() : match.endpos], True) != NOT_A_HEADING
