"""Reduce words to content morphemes. Words in any script but Hangul are stemmed as English."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain

from nightchart.reports.korean import KoreanAnalyzer, strip_endings
from nightchart.text.normalization import normalize_case

# Negators are not stop words: "no attention problem" must differ from "an attention problem".
_ENGLISH_STOP_WORDS = frozenset(
    """a am an and are as at be been being by did do does for from had has have he her hers him his
    i in into is it its me my of on or our she that the their them these they this those to us was
    we were which who whom with you your""".split()  # noqa: SIM905
)
_IRREGULAR_NEGATIVES = {"cannot": "can", "can't": "can", "won't": "will"}


END_OF_WORD = "|"
_AFTER_HANGUL = chr(ord("힣") + 1)

# MeCab silently truncates very long input, and no real word approaches 64 syllables.
_SCRIPT_RUN_PATTERN = re.compile(r"\||[가-힣]{1,64}|[^\W\d_가-힣]+(?:'[^\W\d_가-힣]+)?")
# Only words with other characters need normalization, which is slow for Hangul.
_UNNORMALIZED_WORD_PATTERN = re.compile(r"\|[가-힣a-z]*+[^|]+")


def split_into_morphemes(words: str, korean_analyzer: KoreanAnalyzer) -> list[str]:
    """Return the morphemes of `words`, preserving any END_OF_WORD separators."""
    runs = split_script_runs(words)
    distinct_runs = sorted(set(runs))
    morphemes_by_run = dict(
        zip(distinct_runs, analyze_script_runs(distinct_runs, korean_analyzer), strict=True)
    )
    return " ".join(map(morphemes_by_run.__getitem__, runs)).split()


def split_script_runs(words: str) -> list[str]:
    """Split `words` into single-script runs without endings, and END_OF_WORD separators.

    Unicode form, width and case are normalized here, after offsets were computed, so none shifts.
    """
    return _SCRIPT_RUN_PATTERN.findall(
        strip_endings(_UNNORMALIZED_WORD_PATTERN.sub(_normalize_word, END_OF_WORD + words)[1:])
    )


def analyze_script_runs(runs: list[str], korean_analyzer: KoreanAnalyzer) -> Iterator[str]:
    """Return the space-separated morphemes of each run. `runs` must be sorted.

    Sorted input also makes MeCab faster.
    """
    hangul_start, hangul_end = bisect_left(runs, "가"), bisect_left(runs, _AFTER_HANGUL)
    leading_morphemes, trailing_morphemes = (
        map(analyze_english_word, runs[:hangul_start]),
        map(analyze_english_word, runs[hangul_end:]),
    )
    return chain(
        leading_morphemes, korean_analyzer(runs[hangul_start:hangul_end]), trailing_morphemes
    )


def analyze_english_word(word: str) -> str:
    """Return the space-separated content morphemes of one lower-case `word`."""
    if word in _IRREGULAR_NEGATIVES or word.endswith("n't"):
        verb = _IRREGULAR_NEGATIVES.get(word, word.removesuffix("n't"))
        return "not" if verb in _ENGLISH_STOP_WORDS else f"{_singularize_word(verb)} not"
    word = word.partition("'")[0]
    return "" if word in _ENGLISH_STOP_WORDS else _singularize_word(word)


def _singularize_word(word: str) -> str:
    """Strip a plural suffix as Harman's S stemmer does. Stronger stemmers give unreadable stems."""
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "shes", "xes")) else word[:-1]


def _normalize_word(match: re.Match[str]) -> str:
    return normalize_case(match[0])
