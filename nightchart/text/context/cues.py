"""Load and compile the cue files, which both apply to every text. See `lexicon/cues-en.toml`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

import msgspec

from nightchart.errors import NightchartError
from nightchart.results import Assertion
from nightchart.text import lexicon
from nightchart.text.folding import fold_texts

_LIST_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_VALID_PHRASE = re.compile(r"[^*\n]*[^*\s]\s*\*?|\*")
_ERROR_PREFIX = "In NIGHTCHART_LEXICON,"
# The phrase lists that are read as spans, under the label `cues.NAME`.
_SPAN_LISTS = "yes no unsure ticked_boxes empty_boxes ticks male female points_below checklist"


class Reading(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The assertion that a cue gives in one context, and the stop patterns of its scope."""

    means: Assertion
    id: str = "custom"
    example: str = ""  # A text in which this reading applies. It runs as a test.
    preceded_by: str = ""
    followed_by: str = ""
    back: str = ""
    ahead: str = ""
    carries_on: bool = False


class _Cue(msgspec.Struct, forbid_unknown_fields=True):
    words: list[str]
    readings: list[Reading]


class _CueFile(msgspec.Struct):
    phrases: dict[str, list[str]]
    patterns: dict[str, list[str]]
    cues: list[_Cue]


def iter_cue_word_lists() -> Iterator[tuple[str, list[str]]]:
    """Yield the labels and phrases to register with the phrase matcher."""
    if lexicon.additions_digest():
        compile_all_patterns()
    for label, cue in enumerate(load_cue_lexicon().cues):
        yield f"cues.words.{label}", cue.words
    for name in _SPAN_LISTS.split():
        yield f"cues.{name}", load_cue_lexicon().phrases[name]


@cache
def compile_pattern(source: str) -> re.Pattern[str]:
    """Compile `source`, in which `{name}` stands for any entry of that phrase or pattern list."""
    return re.compile(_expand_references(source))


@cache
def compile_readings(label: int) -> list[tuple[Reading, re.Pattern[str], re.Pattern[str]]]:
    """Return each reading of a cue with its compiled `preceded_by` and `followed_by`."""
    return [
        (item, compile_pattern(f"(?:{item.preceded_by})$"), compile_pattern(item.followed_by))
        for item in load_cue_lexicon().cues[label].readings
    ]


def compile_all_patterns() -> None:
    """Compile the lexicon's patterns now instead of on first use, which also validates them."""
    cue_lexicon = load_cue_lexicon()
    try:
        for label in range(len(cue_lexicon.cues)):
            for reading, _, _ in compile_readings(label):
                compile_pattern(reading.back)
                compile_pattern(reading.ahead)
        for name in cue_lexicon.patterns:
            compile_pattern(f"{{{name}}}")
    except (re.error, KeyError) as error:
        raise NightchartError(
            f"{_ERROR_PREFIX} a cue file has a bad pattern or names no list: {error}. "
            "Correct it, or add plain words under [phrases] instead."
        ) from None


@cache
def load_cue_lexicon() -> _CueFile:
    """Merge the cue files. A word that several cues list gets one cue with all their readings."""
    merged = _CueFile(defaultdict(list), defaultdict(list), [])
    readings_by_word: dict[str, tuple[Reading, ...]] = defaultdict(tuple)
    for file in map(_load_cue_file, ("cues-en", "cues-ko")):
        for source, target in [(file.phrases, merged.phrases), (file.patterns, merged.patterns)]:
            for name, entries in source.items():
                target[name] += entries
        for cue in file.cues:
            for entry in cue.words:
                reference = _LIST_REFERENCE.fullmatch(entry)
                for word in file.phrases[reference[1]] if reference else [entry]:
                    readings_by_word[word] += tuple(cue.readings)
    words_by_readings = defaultdict(list)
    for word, readings in readings_by_word.items():
        words_by_readings[readings].append(word)
    cues = [_Cue(words, list(readings)) for readings, words in words_by_readings.items()]
    return _CueFile(dict(merged.phrases), dict(merged.patterns), cues)


def _load_cue_file(name: str) -> _CueFile:
    content, prefix = lexicon.load(name), f"{_ERROR_PREFIX} {name}.toml"
    for key, phrases in content["phrases"].items():
        for phrase in phrases:
            if not _VALID_PHRASE.fullmatch(phrase):
                raise NightchartError(
                    f"{prefix} has {phrase!r} in phrases.{key}. Write each entry as words in "
                    "quotes, on one line. A * may stand only at the end, for any ending."
                )
        folded_phrases = fold_texts(phrases).text.split("\n\n")
        content["phrases"][key] = [" ".join(phrase.split()) for phrase in folded_phrases if phrase]
    try:
        return msgspec.convert(content, _CueFile)
    except msgspec.ValidationError as error:
        raise NightchartError(f"{prefix} has a bad cue: {error}. Correct it.") from None


def _expand_references(source: str) -> str:
    return _LIST_REFERENCE.sub(
        lambda reference: _build_alternation(reference[1]), re.sub(r"\n +", "", source)
    )


@cache
def _build_alternation(name: str) -> str:
    return f"(?:{'|'.join(_iter_alternatives(name))})"


def _iter_alternatives(name: str) -> Iterator[str]:
    """Flatten nested lists, since `re` derives no first-character filter from a nested group."""
    cue_lexicon = load_cue_lexicon()
    if name not in cue_lexicon.patterns:
        yield from _build_trie_branches(cue_lexicon.phrases[name]) or ["(?!)"]
    for entry in cue_lexicon.patterns.get(name, []):
        reference = _LIST_REFERENCE.fullmatch(entry)
        yield from _iter_alternatives(reference[1]) if reference else [_expand_references(entry)]


def _build_trie_branches(phrases: Iterable[str], previous_character: str = "") -> list[str]:
    """Return regex alternatives, one for each first character, that match the longest phrase."""
    branches, endings = [], []
    for character, group in groupby(sorted(set(phrases)), key=lambda phrase: phrase[:1]):
        if character in ("", "*"):
            is_word_end = not character and "a" <= previous_character <= "z"
            endings.append("(?![a-z])" if is_word_end else "")
            continue
        suffixes = _build_trie_branches((phrase[1:] for phrase in group), character)
        suffix = suffixes[0] if len(suffixes) == 1 else f"(?:{'|'.join(suffixes)})"
        branches.append((" ?" if character == " " else re.escape(character)) + suffix)
    return branches + endings
