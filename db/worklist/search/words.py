"""Split quotes and search terms into the fragments by which they are matched.

An indexed word keeps its ending, and a searched word loses it: "suicide" finds "suicidal" by a
prefix, and "자해를" finds "자해가" by pairs of syllables, which also match inside a compound.
"""

import re
from collections.abc import Iterator

from db.results.review import StoredReport
from nightchart.text.normalization import normalize_case

MIN_PREFIX_LENGTH = 3
MAX_PREFIX_LENGTH = 10

_SYLLABLES = "가-힣一-鿿"
_SYLLABLE_PATTERN = re.compile(f"[{_SYLLABLES}]")
_WORD_PATTERN = re.compile(rf"[{_SYLLABLES}]+|[^\W_{_SYLLABLES}]+")
_PARTICLES = (
    "(?:에서|에게|으로|부터|까지|보다|처럼|이나|이며|[이가을를은는의에로와과도만])[은는의도만]?"
)
_PARTICLE_PATTERN = re.compile(_PARTICLES)
_KOREAN_STEM_PATTERN = re.compile(f"(.{{2,}}?)(?:{_PARTICLES}|하다|한다|했다|하는|하고|하며)")
_ENGLISH_STEM_PATTERN = re.compile(r"([a-z]{4,}?)(?:ies|ing|es|ed|al|[ey])|([a-z]{2,}[^isu])s")


def iter_quotes(report: StoredReport) -> Iterator[str]:
    """Yield the stored passages of `report`, the clinically most important first."""
    yield from (flag.quote for flag in report.flags if flag.quote)
    yield from filter(None, [report.impression])
    yield from (quote.sentence for quote in report.evidence)
    for facts in (report.symptoms, report.diagnoses, report.scores):
        yield from (fact.quote for fact in facts)


def split_words(text: str) -> list[str]:
    return _WORD_PATTERN.findall(normalize_case(text))


def split_stems(search_term: str) -> list[str]:
    """Return the words of `search_term` without endings, and without a particle after "ADHD"."""
    return [
        _strip_ending(word)
        for token in search_term.split()
        for index, word in enumerate(split_words(token))
        if not (index and _PARTICLE_PATTERN.fullmatch(word))
    ]


def list_indexed_fragments(word: str) -> list[str]:
    if _is_syllabic(word):
        return [word[0], *list_ngrams(word, 2)]
    if word.isdecimal():
        return [word[:MAX_PREFIX_LENGTH]]
    max_length = min(len(word), MAX_PREFIX_LENGTH)
    return [word[:length] for length in range(min(max_length, MIN_PREFIX_LENGTH), max_length + 1)]


def list_searched_fragments(stem: str) -> list[str]:
    """Return the fragments that every word matching `stem` is indexed by."""
    if _is_syllabic(stem):
        return list_ngrams(stem, 2) or [stem]
    return [stem[:MAX_PREFIX_LENGTH]]


def list_ngrams(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]


def compile_match_pattern(stems: list[str]) -> re.Pattern[str]:
    """Return a pattern for the words that `stems` find. It has one group for each stem."""
    letter = rf"[^\W_{_SYLLABLES}]"

    def build_pattern(stem: str) -> str:
        if _is_syllabic(stem):
            return stem
        is_prefix = len(stem) >= MIN_PREFIX_LENGTH and not stem.isdecimal()
        ending = f"{letter}*" if is_prefix else f"(?!{letter})"
        return f"(?<!{letter}){stem[:MAX_PREFIX_LENGTH]}{ending}"

    return re.compile("|".join(f"({build_pattern(stem)})" for stem in stems), re.IGNORECASE)


def _is_syllabic(word: str) -> bool:
    return bool(_SYLLABLE_PATTERN.match(word))


def _strip_ending(word: str) -> str:
    pattern = _KOREAN_STEM_PATTERN if _is_syllabic(word) else _ENGLISH_STEM_PATTERN
    match = pattern.fullmatch(word)
    return (match[1] or match[2]) if match else word
