"""Korean morphological analyzers: MeCab by default, or for comparison KoNLPy's, which need Java."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import mecab_ko

from nightchart.errors import NightchartError

KoreanAnalyzer = Callable[[list[str]], Iterable[str]]
"""Maps runs of Hangul, each analyzed without context, to space-separated content morphemes."""

ANALYZER_NAMES = ("mecab", "okt", "komoran", "kkma", "hannanum")

# Okt's and Hannanum's tags. Komoran and Kkma use Sejong tags, as MeCab does.
_SEJONG_TAG_BY_KONLPY_TAG = {
    "Noun": "NNG",
    "Verb": "VV",
    "Adjective": "VA",
    "Adverb": "MAG",
    "Modifier": "XPN",
    "NC": "NNG",
    "NQ": "NNP",
    "PV": "VV",
    "PA": "VA",
    "MA": "MAG",
    "XP": "XPN",
}


_WORD_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CONTENT_TAGS = frozenset(_WORD_LISTS["kept_tags"].split())
_NEGATORS = frozenset(_WORD_LISTS["negators"].split())
_STOP_WORDS = frozenset(_WORD_LISTS["light_words"].split() + _WORD_LISTS["counters"].split())
_VERB_SYLLABLES, _EXCLUDED_SYLLABLES = _WORD_LISTS["verbs"], _WORD_LISTS["no_ending_after"]

_RUNS_PER_CHUNK = 1_000
_COMPONENT_PATTERN = re.compile(r"([^/+]*)/([A-Z]+)")

# Syllables with no final consonant.
_OPEN_SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣"), 28)))
_VERB_TAIL = f"[{_VERB_SYLLABLES['tail']}]"

# The analyzer would drop any ending after a stem of two or more syllables. Stripping it first lets
# one MeCab call cover all forms of a word. The lookbehinds exclude words whose last syllable only
# resembles an ending, such as 역할, 주의 and 결과.
_VERB_ENDING_PATTERN = re.compile(
    rf"""[{_VERB_SYLLABLES["하다"]}{_VERB_SYLLABLES["되다"]}](?<=[가-힣]{{3}})
    (?<![{_EXCLUDED_SYLLABLES["any_verb"]}].)(?:
        (?:(?<=[{_VERB_SYLLABLES["하다_with_tail"]}])|(?<=[^{_EXCLUDED_SYLLABLES["해"]}]해)){_VERB_TAIL}++
        |(?<=[{_VERB_SYLLABLES["되다"]}]){_VERB_TAIL}*+|(?<=함)으로써
        |(?<=[^{_EXCLUDED_SYLLABLES["한"]}]한|[^{_EXCLUDED_SYLLABLES["할"]}]할)
    )(?![가-힣])""",
    re.VERBOSE,
)
_PARTICLE_PATTERN = re.compile(
    rf"""(?<=[가-힣]{{2}})(?:
        들(?:[이은을의과도]|에게?|로)|적(?:인|으로|이{_VERB_TAIL}++)
        |을|를|은|는(?<![{_EXCLUDED_SYLLABLES["는"]}].)|의(?<![{_EXCLUDED_SYLLABLES["의"]}].)
        |에(?:서|게)?[는도의]?|으로[서써]?[는도의]?
        |이(?<![{_OPEN_SYLLABLES}].)(?<![{_EXCLUDED_SYLLABLES["이"]}].)
        |가(?<=[{_OPEN_SYLLABLES}].)(?<![{_EXCLUDED_SYLLABLES["가"]}].)
        |와(?<![{_EXCLUDED_SYLLABLES["와"]}].)[는의]?
        |과(?<![{_OPEN_SYLLABLES}{_EXCLUDED_SYLLABLES["과"]}].)[는의]?
        |로(?<=[{_OPEN_SYLLABLES}].)(?<![{_EXCLUDED_SYLLABLES["로"]}].)[서써]?[는의]?
        |이(?:다|며|나|라는|라고|었다|지만)|입니다|습니다|까지|부터|보다는?|처럼
    )(?![가-힣])""",
    re.VERBOSE,
)


def create_korean_analyzer(name: str) -> KoreanAnalyzer:
    if name not in ANALYZER_NAMES:
        raise NightchartError(
            f"There is no analyzer {name!r}. Choose from {', '.join(ANALYZER_NAMES)}."
        )
    if name == "mecab":
        return create_mecab_analyzer()
    tag_morphemes = _create_konlpy_tagger(name)

    def analyze_run(hangul: str) -> str:
        return "".join(
            # Okt returns verbs in dictionary form, ending in 다.
            format_morpheme(
                lemma.removesuffix("다" * (pos_tag in ("Verb", "Adjective"))),
                _SEJONG_TAG_BY_KONLPY_TAG.get(pos_tag, pos_tag),
            )
            for lemma, pos_tag in tag_morphemes(hangul)
        )

    return partial(map, analyze_run)


def strip_endings(words: str) -> str:
    """Strip particles from `words`, and replace verb endings with 하다.

    A root needs that ending: without it, MeCab would split 부적절 into 부 and 절.
    """
    return _PARTICLE_PATTERN.sub("", _VERB_ENDING_PATTERN.sub("하다", words))


def create_mecab_analyzer() -> KoreanAnalyzer:
    parse = mecab_ko.Tagger().parse

    def analyze_runs(runs: list[str]) -> Iterator[str]:
        # Joining the output of many runs avoids per-run interpreter overhead.
        for start in range(0, len(runs), _RUNS_PER_CHUNK):
            lines = "".join(map(parse, runs[start : start + _RUNS_PER_CHUNK])).splitlines()
            yield from "".join(map(_parse_mecab_line, lines)).splitlines()

    return analyze_runs


def format_morpheme(lemma: str, tag: str) -> str:
    """Return `lemma` and a trailing space if its Sejong `tag` marks content, or else a space."""
    if tag == "XPN":  # A prefix attaches to the next morpheme: 불안정 must differ from 안정.
        return lemma
    is_content_morpheme = (tag in _CONTENT_TAGS and lemma not in _STOP_WORDS) or lemma in _NEGATORS
    return f"{lemma} " if is_content_morpheme else " "


@lru_cache(maxsize=2**16)
def _parse_mecab_line(line: str) -> str:
    """Parse one line of MeCab output: the surface form, a tab, and eight features."""
    if line == "EOS":  # The end of a run.
        return "\n"
    lemma, features = line.split("\t")
    tag, _, _, _, entry_type, _, _, expression = features.split(",")[:8]
    components = _COMPONENT_PATTERN.findall(expression)  # A few dictionary entries have none.
    if components and entry_type == "Inflect":
        lemma, tag = components[0]
    elif (
        components
        and entry_type == "Compound"
        and all(len(component) > 1 for component, _ in components)
    ):
        # Split compounds, since 과잉행동 is written both with and without a space.
        return "".join(format_morpheme(component, tag) for component, _ in components)
    return format_morpheme(lemma, tag)


def _create_konlpy_tagger(name: str) -> Callable[[str], list[tuple[str, str]]]:
    try:
        from konlpy import tag  # An optional dependency.

        tagger = getattr(tag, name.capitalize())()
    except ImportError, OSError, ValueError:  # JPype raises a ValueError when it finds no Java.
        raise NightchartError(
            f"The analyzer {name} needs KoNLPy and Java. Install nightchart with its `konlpy` "
            "extra, and a Java runtime, or train with the default analyzer."
        ) from None
    options: dict[str, dict[str, int]] = {"okt": {"stem": True}, "hannanum": {"ntags": 22}}
    return partial(tagger.pos, **options.get(name, {}))
