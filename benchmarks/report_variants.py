"""Generate any number of full-length reports from a few, such that no passage repeats."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from random import Random

from benchmarks.clinical_data import Record

MAX_HEADING_WORDS = 5
MAX_SCORE_SHIFT = 3

# Short English words are left out, since "no" and "not" would change what a sentence asserts.
_WORD_PATTERNS = {"ko": re.compile(r"\b[가-힣]{2,}\b"), "en": re.compile(r"\b[a-z]{4,}\b")}
_LETTER_PATTERN = re.compile(r"[^\W\d_]")
_ALPHANUMERIC_PATTERN = re.compile(r"[^\W_]")
_SENTENCE_GAP_PATTERN = re.compile(r"""((?:(?<=[.?!])|(?<=[.?!]["”')]))\s+)""")
_CELL_SEPARATOR_PATTERN = re.compile(r"[\t|│]|(?<=\S) {3,}(?=\S)")
_SCORE_PATTERN = re.compile(r"(?<![\d.])(?:[4-9]\d|1[0-5]\d)(?![\d%]|\.\d)")
_NUMBERING_PATTERN = re.compile(r"^\W*\d+[.)]")
# A bullet, a digit, a comma, text after a colon, or the end of a sentence.
_NON_HEADING_PATTERN = re.compile(r"^\s*[-*•·] |[\d,]|:\s*\S|[.?!다]\s*$")


class VariantGenerator:
    """A seeded generator that alters every sentence, list line and table row of a report."""

    def __init__(self, language: str, word_source_texts: Iterable[str], seed: int = 0) -> None:
        pattern = _WORD_PATTERNS[language]
        # Duplicates are kept, so each word is drawn at its frequency in running text.
        self._words = [word for text in word_source_texts for word in pattern.findall(text)]
        self._random = Random(seed)
        self._used_passages: set[str] = set()

    def generate_variants(self, base_reports: Sequence[Record], count: int) -> list[dict[str, str]]:
        """Return `count` training rows. The variants of one base report share a `patient_id`."""
        return [
            {
                "patient_id": report["id"],
                "label": report["label"],
                "text": self._alter_report(report["text"]),
            }
            for report in islice(cycle(base_reports), count)
        ]

    def _alter_report(self, text: str) -> str:
        score_shift = self._random.randint(-MAX_SCORE_SHIFT, MAX_SCORE_SHIFT)
        return "".join(
            self._alter_passage(segment, score_shift) if is_passage else segment
            for segment, is_passage in _iter_segments(text)
        )

    def _alter_passage(self, passage: str, score_shift: int) -> str:
        separator = _CELL_SEPARATOR_PATTERN.search(passage)
        # Prose is shifted too, since the reader gives no IQ when a table and a sentence disagree.
        passage = _SCORE_PATTERN.sub(lambda match: str(int(match[0]) + score_shift), passage)
        while True:
            word = self._random.choice(self._words)
            if separator:
                variant = _append_cell(passage, separator[0], word)
            else:
                variant = self._insert_word(passage, word)
            if (key := _normalize_passage(variant)) not in self._used_passages:
                self._used_passages.add(key)
                return variant

    def _insert_word(self, passage: str, word: str) -> str:
        """Insert `word` before any word but the first, which may be a bullet or a number."""
        offsets = [match.end() for match in re.finditer(r"\S\s+(?=\S)", passage)]
        offset = self._random.choice(offsets or [0])
        return f"{passage[:offset]}{word} {passage[offset:]}"


def count_repeated_passages(texts: Iterable[str]) -> int:
    """Count the passages that occur more than once in `texts`, ignoring case and spacing."""
    passage_counts = Counter(
        _normalize_passage(segment)
        for text in texts
        for segment, is_passage in _iter_segments(text)
        if is_passage
    )
    return sum(count > 1 for count in passage_counts.values())


def _iter_segments(text: str) -> Iterator[tuple[str, bool]]:
    """Yield `(segment, is_passage)` pairs whose segments concatenate to `text` and a newline.

    This does not use the product's segmenter, so the variants do not change when its rules do.
    """
    is_block_start = False  # The first line is a letterhead or a title, not a section heading.
    for line in text.split("\n"):
        if _CELL_SEPARATOR_PATTERN.search(line):
            yield line, bool(_ALPHANUMERIC_PATTERN.search(line))
        elif is_block_start and _is_heading(line):
            yield line, False
        else:
            for segment in _SENTENCE_GAP_PATTERN.split(line):
                yield segment, bool(_LETTER_PATTERN.search(segment))
        yield "\n", False
        is_block_start = not _LETTER_PATTERN.search(line)


def _is_heading(line: str) -> bool:
    title = _NUMBERING_PATTERN.sub("", line)
    return len(title.split()) <= MAX_HEADING_WORDS and not _NON_HEADING_PATTERN.search(title)


def _append_cell(row: str, separator: str, word: str) -> str:
    row = row.rstrip(" ")
    return f"{row} {word} {row[-1]}" if row.endswith(("|", "│")) else f"{row}{separator}{word}"


def _normalize_passage(passage: str) -> str:
    return "".join(passage.casefold().split())
