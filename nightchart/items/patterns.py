"""Regular expressions compiled from the word lists in `patterns.toml`."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

_WORD_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _compile_word_list(words: Sequence[str]) -> re.Pattern[str]:
    # Word boundaries apply only to Latin letters, since Korean attaches suffixes to words.
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words)})(?![a-z])", re.IGNORECASE)


DIRECTION_PATTERN = _compile_word_list(_WORD_LISTS["direction"])
LEAD_IN_PATTERN = _compile_word_list(_WORD_LISTS["lead_in"])
PLACEHOLDER_PATTERN = _compile_word_list(_WORD_LISTS["placeholder"])
KOREAN_INSTRUCTION_PATTERN = _compile_word_list(_WORD_LISTS["korean_instruction"])
INSTRUCTION_PATTERN = _compile_word_list(_WORD_LISTS["instruction"])
ANSWER_PATTERN = _compile_word_list(_WORD_LISTS["answer"])
SETTING_PATTERN = _compile_word_list(_WORD_LISTS["setting"])
SENTENCE_PATTERN = _compile_word_list(_WORD_LISTS["sentence"])
PREDICATE_PATTERN = re.compile(
    "(?:{} ){{0,2}}(?!{})(?!{}){}".format(
        *(
            _compile_word_list(_WORD_LISTS[name]).pattern
            for name in ("adverb", "adverb", "plural_noun", "predicate")
        )
    ),
    re.IGNORECASE,
)
NEGATION_PATTERN = _compile_word_list(_WORD_LISTS["negation"])
ANTONYM_PATTERNS = [
    (_compile_word_list([word]), _compile_word_list([antonym]))
    for word, antonym in _WORD_LISTS["opposites"]
]
