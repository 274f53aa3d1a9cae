"""Remove markup, numbering and piped fields from an item's text, and detect its language."""

import html
import re
from collections.abc import Container
from typing import Literal

from nightchart.items.wordnet import WordNetLexicon
from nightchart.text.normalization import collapse_whitespace, normalize_nfkc

Language = Literal["en", "ko", "other"]

MAX_ITEM_CHARACTERS = 10_000
"""The maximum length of an item. A longer cell is assumed to be a document."""

_BLOCK_TAG_PATTERN = re.compile(
    r"<(script|style)\b[^<]*</\1>|</?(?:br|p|div|li|tr|td|h\d)\b[^<>]*>", re.IGNORECASE
)
_TAG_PATTERN = re.compile(r"</?[A-Za-z][^<>]*>|<!--[^<>]*-->")
_CIRCLED_NUMBER_PATTERN = re.compile(r"^\s*[\u2460-\u249b\u24ea-\u24fe\u2776-\u2793\u3251-\u325f]")
# A bare number is numbering unless a unit follows. Korean units are also the first syllables of
# words such as 주의 and 일상, so they match only in a quantity phrase.
_UNIT_PATTERN = (
    r"(?-i:or|to|and|of|out\ of|(?:time|sec|second|min|minute|hr|hour|day|night|week|month|year)s?)"
    r"\b|[분초]도?\b|(?:[초분일주달년회번개명살세]|시간|주일|개월|가지)"
    r"\ ?(?:이상|이내|동안|마다|정도|넘게)"
)
_NUMBER_PATTERN = r"\d{1,3}(?:[.-]\d{1,2})*[a-z]?"
_LETTER_PATTERN = "[a-z]|[ivx]+|[가나다라마바사아자차]"
_NUMBERING_PATTERN = re.compile(
    rf"""^(?:[-–—•·*▪■□○●◦※]\ ?)?(?:
        # "Q7)" or "Item 7:"
        (?:q|item|question|no\.|문항|문|질문|\#)\.?\ ?{_NUMBER_PATTERN}(?:\ ?[.):-]\ ?|\ )
        # "(7)" or "[a]"
      | [(\[](?:[a-z]{{0,2}}{_NUMBER_PATTERN}|[a-z])[)\]]\.?\ ?
        # "7." or "b)"
      | (?:[a-z]{{0,2}}{_NUMBER_PATTERN}|{_LETTER_PATTERN})(?:\ ?\)|[.:]\)?\ )\ ?
        # "7번." or "7 -"
      | \d{{1,3}}(?:번[.)]|\.(?=[^\W\d])|\ [-–](?=\ \D))\ ?
        # A bare "7", but not a range such as "2-3 tantrums"
      | (?!(?-i:\d+[.-]\d+\ [a-z])){_NUMBER_PATTERN}\ (?!{_UNIT_PATTERN})(?=[^\W\d]|["“'(])
    )?""",
    re.IGNORECASE | re.VERBOSE,
)
# Matches REDCap's [child_name], [visit_1][child_name:value] and [user-name], and {{name}}.
_PIPED_FIELD_PATTERN = re.compile(
    r"(?:\[[a-z][\w-]*(?:\(\w+\))?(?::[\w-]+)*\]){1,3}|\{\{? ?[a-z][\w.]* ?\}\}?",
    re.IGNORECASE | re.ASCII,
)
_PERSON_FIELD_PATTERN = re.compile(
    "name|child|kid|student|patient|subject|participant", re.IGNORECASE
)
_WORD_PATTERN = re.compile(r"[^\W\d_]+")
_HANGUL_PATTERN = re.compile("[가-힣]")
# Common words that are neither in WordNet nor among NLTK's stop words.
_FUNCTION_WORDS = frozenset(
    """adhd although among anybody anyone anything cannot could else etc everybody everyone
    everything oneself others since something toward towards unless upon whenever whether without
    would""".split()  # noqa: SIM905
)


def strip_markup(text: str) -> str:
    """Return `text` as one NFKC-normalized line without HTML tags or invisible characters."""
    # Some systems store escaped markup, so unescape both before and after removing tags.
    text = html.unescape(_TAG_PATTERN.sub("", _BLOCK_TAG_PATTERN.sub(" ", html.unescape(text))))
    text = normalize_nfkc(_CIRCLED_NUMBER_PATTERN.sub("", text)).replace("’", "'")
    text = "".join(char for char in text if char.isprintable() or char.isspace())
    return collapse_whitespace(text)


def replace_piped_fields(text: str, field_names: Container[str] = ()) -> str:
    """Replace each piped field (a name or an earlier answer) with a neutral placeholder.

    Other bracketed words, such as "[sic]", are preserved unless they are in `field_names`.
    """
    person_placeholder, value_placeholder = (
        ("대상자", "이것") if _HANGUL_PATTERN.search(text) else ("the person", "this")
    )

    def get_replacement(match: re.Match[str]) -> str:
        name = match[0].strip("[]{} ").partition(":")[0]
        if _PERSON_FIELD_PATTERN.search(name):
            return person_placeholder
        # A field in braces is an input box that REDCap embeds in the label.
        replacement = "" if match[0].startswith("{") else value_placeholder
        return replacement if "_" in name or name in field_names else match[0]

    return _PIPED_FIELD_PATTERN.sub(get_replacement, text)


def clean_item_text(text: str) -> str:
    """Remove markup, numbering, piped fields and final punctuation. Inner numbers are preserved."""
    text = replace_piped_fields(_NUMBERING_PATTERN.sub("", strip_markup(text), count=1))
    text = collapse_whitespace(text).rstrip(" .:。")
    # The encoder is case-sensitive, and embeds all-uppercase words as different words.
    if text.isupper() and not _HANGUL_PATTERN.search(text):
        return text.capitalize()
    return text[:1].upper() + text[1:]


def validate_item_text(text: str | None) -> tuple[str, str | None]:
    """Return the cleaned `text`, and its skip reason or None."""
    if text and len(text) > MAX_ITEM_CHARACTERS:
        return "", "too_long"
    cleaned_text = clean_item_text(text or "")
    return cleaned_text, _get_skip_reason(cleaned_text)


def _get_skip_reason(text: str) -> str | None:
    """Return the reason code if the cleaned `text` cannot be classified, or else None."""
    if not text:
        return "empty"
    return None if _WORD_PATTERN.search(text) else "no_words"


def is_korean(text: str) -> bool:
    return bool(_HANGUL_PATTERN.search(text))


def detect_language(text: str, lexicon: WordNetLexicon) -> Language:
    """Return "ko" if `text` has Hangul, "en" if at least half its words are English, or "other"."""
    if is_korean(text):
        return "ko"
    english_score = 0
    for word in _WORD_PATTERN.findall(text.lower()):
        # WordNet lists many short foreign words as abbreviations, such as "se", "la" and "du".
        is_foreign = word in lexicon.foreign_stop_words
        if word in lexicon.stop_words or word in _FUNCTION_WORDS:
            english_score += not is_foreign and len(word) > 1
        else:
            english_score += (
                1 if lexicon.has_word(word) and not (is_foreign and len(word) < 4) else -1
            )
    return "en" if english_score >= 0 else "other"
