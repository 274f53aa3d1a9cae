"""Render the templates of `phrases/`: expand choices, fill fields and apply Korean grammar."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

PHRASES_DIRECTORY = Path(__file__).with_name("phrases")

_CHOICE_PATTERN = re.compile(r"\[([^][]*)]")
_PARTICLE_PATTERN = re.compile(r"(\w)(\)?)<(\w+)>")
_PARTICLES_AFTER_VOWEL = {
    "은": "는",
    "이": "가",
    "을": "를",
    "과": "와",
    "으로": "로",
    "이나": "나",
}
_DIGIT_PRONUNCIATIONS = str.maketrans("0123456789", "십일이삼사오육칠팔구")
# Unicode indices of the final consonants (jongseong) of a Hangul syllable.
_NIEUN, _RIEUL, _MIEUM, _BIEUP = 4, 8, 16, 17


@cache
def load_phrases(language: str) -> dict[str, Any]:
    """Load the TOML files of `language` as one table, with the traits nested under `findings`."""
    files = {
        path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
        for path in (PHRASES_DIRECTORY / language).glob("*.toml")
    }
    findings = files.pop("findings")
    return {name: table for file in files.values() for name, table in file.items()} | {
        "findings": findings
    }


@dataclass(frozen=True)
class PhraseRenderer:
    """Renders the phrases of one report. `register` is plain, polite (합니다) or terse (개조식)."""

    random: Random
    fields: Mapping[str, object]
    register: str

    def expand_choices(self, phrase: str) -> str:
        while "[" in phrase:
            phrase = _CHOICE_PATTERN.sub(
                lambda match: self.random.choice(match[1].split("|")), phrase
            )
        return phrase

    def render_phrase(self, phrases: list[str], **extra_fields: object) -> str:
        text = self.expand_choices(self.random.choice(phrases)).format_map(
            {**self.fields, **extra_fields}
        )
        text = conjugate_sentence(attach_particles(text), self.register)
        return text[:1].upper() + text[1:]


def attach_particles(text: str) -> str:
    """Replace each <particle> with the form that agrees with the preceding sound."""

    def attach_particle(match: re.Match[str]) -> str:
        last_character, bracket, particle = match.groups()
        final_consonant = _get_final_consonant(last_character.translate(_DIGIT_PRONUNCIATIONS))
        if not final_consonant or (final_consonant == _RIEUL and particle == "으로"):
            particle = _PARTICLES_AFTER_VOWEL[particle]
        return last_character + bracket + particle

    return _PARTICLE_PATTERN.sub(attach_particle, text) if "<" in text else text


def conjugate_sentence(sentence: str, register: str) -> str:
    """Conjugate a sentence that ends in plain -다 into `register`. The stem must be regular."""
    if register == "plain" or not sentence.endswith("다."):
        return sentence
    stem = sentence.removesuffix("다.").removesuffix("는")
    is_polite, final_consonant = register == "polite", _get_final_consonant(stem[-1])
    if final_consonant not in (0, _NIEUN):
        return stem + ("습니다." if is_polite else "음")
    last_syllable = chr(ord(stem[-1]) - final_consonant + (_BIEUP if is_polite else _MIEUM))
    return stem[:-1] + last_syllable + ("니다." if is_polite else "")


def _get_final_consonant(syllable: str) -> int:
    # The Latin abbreviations that take a particle here (IQ, ADHD) end in a vowel when read aloud.
    return (ord(syllable) - ord("가")) % 28 if "가" <= syllable <= "힣" else 0
