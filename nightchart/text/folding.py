"""Normalize a batch of texts, and keep each character's offsets in the original text.

All later stages read the folded text, so case, width, Unicode form, invisible characters, emoji,
line endings and padding change no result.
"""

import sys
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import IntArray, expand_ranges
from nightchart.text.normalization import INVISIBLE_PATTERN
from nightchart.text.spans import Spans

Codes = NDArray[np.uint32]

SPACE, TAB, LINE_FEED, _CARRIAGE_RETURN = map(ord, " \t\n\r")
_MIN_CELL_GAP = 3  # In spaces. Two may be a typo, or follow a full stop.
_CHUNK_SIZE = 2**15  # `take` copies its indices to 64 bits, and a chunk's copy stays in the cache.

# Filled lazily, since folding all of Unicode would take seconds.
_FOLDED_BY_CODE_POINT = np.zeros(sys.maxunicode + 1, dtype=np.uint32)
_UNCACHED, _END_OF_TEXT, _PICTOGRAPH = range(3)
_INVISIBLE, _COMBINING, _LIGATURE = (sys.maxunicode + step for step in (1, 2, 3))
_REPLACEMENTS = dict(zip("’‘ʼ“”。│\u3164✅❌", "'''\"\".| ✓✗", strict=True))
_REPLACEMENTS |= {mark: mark for mark in "☐☑☒✓✔✗✘"}
_REPLACEMENTS |= dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("ㆍᆞ・･‧∙", "·")


class FoldedText(NamedTuple):
    """Case-folded, composed texts, with a tab between cells and no space at a line's ends.

    A blank line precedes and follows each text. Original offsets are into the original texts,
    joined in the same way.
    """

    text: str
    text_spans: Spans
    original_starts: IntArray  # By character.
    original_ends: IntArray
    original_text_starts: IntArray  # By text.


def fold_texts(texts: Sequence[str]) -> FoldedText:
    """Fold `texts` and join them into one batch."""
    original_codes = encode_code_points("\n\n".join(["", *texts, ""]))
    text_starts = np.cumsum([2, *(len(text) + 2 for text in texts)])
    codes = _fold_characters(original_codes)
    codes[text_starts - 2] = codes[text_starts - 1] = _END_OF_TEXT
    ends: IntArray | None = None  # Until characters are composed, each is its start plus 1.
    if codes.max() >= _INVISIBLE:
        codes, starts, ends = _compose_characters(codes, original_codes)
    else:
        starts = np.arange(len(codes), dtype=np.int32)
    del original_codes  # Reusing its memory saves page faults.
    if len(padding_offsets := _normalize_whitespace(codes)):
        mask = np.ones(len(codes), dtype=bool)
        mask[padding_offsets] = False
        codes = codes[mask]
        starts = starts[mask]
        ends = None if ends is None else ends[mask]
    ends = starts + 1 if ends is None else ends

    separators = np.flatnonzero(codes == _END_OF_TEXT)
    codes[separators] = LINE_FEED
    text_spans = Spans.from_bounds(separators[1:-1:2] + 1, separators[2::2])
    return FoldedText(decode_code_points(codes), text_spans, starts, ends, text_starts[:-1])


def encode_code_points(text: str) -> Codes:
    """Return the code points of `text` in a new, writable array."""
    return np.array([text]).view(np.uint32)[: len(text)]


def decode_code_points(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


def _fold_characters(original_codes: Codes) -> Codes:
    codes = np.empty_like(original_codes)
    for start in range(0, len(codes), _CHUNK_SIZE):
        chunk = slice(start, start + _CHUNK_SIZE)
        _FOLDED_BY_CODE_POINT.take(original_codes[chunk], out=codes[chunk], mode="wrap")
    if codes.min() == _UNCACHED:
        offsets = np.flatnonzero(codes == _UNCACHED)
        for code in set(original_codes[offsets].tolist()):
            _FOLDED_BY_CODE_POINT[code] = _fold_character(chr(code))
        codes[offsets] = _FOLDED_BY_CODE_POINT[original_codes[offsets]]
    return codes


def _fold_character(character: str) -> int:
    """Return the folded code point, or a sentinel for a character that needs its context."""
    category = unicodedata.category(character)
    if character in "\t\r\n":
        return ord(character)
    if character in "\v\f\x85\u2028\u2029":
        return LINE_FEED
    if category in ("Cc", "Cs", "Zs"):
        return SPACE
    if INVISIBLE_PATTERN.match(character):
        return _INVISIBLE
    if character in _REPLACEMENTS:
        return ord(_REPLACEMENTS[character])
    if character == "…" or "☀" <= character <= "➿" or "🀀" <= character <= "\U0001faff":
        return _PICTOGRAPH
    if category[0] == "M" or "\u1161" <= character <= "\u11ff":  # An accent, or a later jamo.
        return _COMBINING
    # ① and Ⅰ number lists, and ㅇ is a bullet. None is the digit or letter that it folds to.
    if category in ("No", "Nl", "So") or "ㄱ" <= character <= "ㅣ":
        return ord(character.lower())
    folded = unicodedata.normalize("NFKC", character).casefold()
    if len(folded) == 1:
        return ord(_REPLACEMENTS.get(folded, folded))
    return _LIGATURE if len(folded) == 2 and folded.isalpha() else ord(character)


def _compose_characters(
    codes: Codes, original_codes: Codes
) -> tuple[Codes, IntArray, IntArray | None]:
    """Drop invisible characters, split ligatures, and compose accents and jamo.

    Return the new codes, their original starts, and their original ends if any were composed.
    """
    offsets = np.flatnonzero(codes != _INVISIBLE).astype(np.int32)
    if len(ligatures := np.flatnonzero(codes[offsets] == _LIGATURE)):
        letters = unicodedata.normalize(
            "NFKC", decode_code_points(original_codes[offsets[ligatures]])
        ).casefold()
        offsets = np.insert(offsets, ligatures, offsets[ligatures])
        codes = codes[offsets]
        codes[codes == _LIGATURE] = encode_code_points(letters)
    else:
        codes = codes[offsets]
    is_combining = codes == _COMBINING
    if not is_combining.any():
        return codes, offsets, None

    codes[is_combining] = original_codes[offsets[is_combining]]
    first_indices = np.flatnonzero(~is_combining)
    last_indices = np.append(first_indices[1:], len(codes)) - 1
    letters, composed = decode_code_points(codes), codes[first_indices]
    clusters = np.flatnonzero(last_indices > first_indices)
    # Only 3 characters can compose, and normalizing a long run of marks takes quadratic time.
    composed[clusters] = [
        ord(unicodedata.normalize("NFC", letters[first : min(last + 1, first + 3)])[0])
        for first, last in zip(
            first_indices[clusters].tolist(), last_indices[clusters].tolist(), strict=True
        )
    ]
    return composed, offsets[first_indices], offsets[last_indices] + 1


def _normalize_whitespace(codes: Codes) -> IntArray:
    """Convert line endings to line feeds and wide gaps to tabs. Return the offsets to delete."""
    return_offsets = np.flatnonzero(codes == _CARRIAGE_RETURN)
    codes[return_offsets] = np.where(codes[return_offsets + 1] == LINE_FEED, SPACE, LINE_FEED)

    pictographs = np.flatnonzero(codes == _PICTOGRAPH)
    codes[pictographs] = SPACE

    # Skip single spaces between two words, which are nearly all of them.
    is_blank = codes <= SPACE
    gap_offsets = np.flatnonzero(is_blank[1:-1] & (is_blank[:-2] | is_blank[2:])) + 1
    gap_offsets = gap_offsets[(codes[gap_offsets] == SPACE) | (codes[gap_offsets] == TAB)]
    if not len(gap_offsets):
        return gap_offsets
    run_starts = np.flatnonzero(np.diff(gap_offsets, prepend=-1) > 1)
    starts, widths = gap_offsets[run_starts], np.diff(run_starts, append=len(gap_offsets))
    tab_counts = np.add.reduceat(codes[gap_offsets] == TAB, run_starts, dtype=np.intp)
    is_margin = is_blank[starts - 1] | is_blank[starts + widths]
    # Every tab is kept, since a cell may be empty.
    kept_counts = np.where(is_margin, 0, tab_counts.clip(1))
    has_pictograph = pictographs.searchsorted(starts) < pictographs.searchsorted(starts + widths)
    is_cell_gap = (tab_counts > 0) | ((widths >= _MIN_CELL_GAP) & ~has_pictograph)
    codes[expand_ranges(starts[is_cell_gap], kept_counts[is_cell_gap])[0]] = TAB
    return expand_ranges(starts + kept_counts, widths - kept_counts)[0]
