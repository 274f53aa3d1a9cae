"""Extract the stem from a form's headings, and join it to the items that depend on it."""

import re
from dataclasses import dataclass

from nightchart.items import patterns
from nightchart.items.preprocessing import (
    MAX_ITEM_CHARACTERS,
    clean_item_text,
    strip_markup,
    validate_item_text,
)

_LINE_END_PATTERN = re.compile(r"\n(?=[A-Z])|</(?:p|div|h\d)>|<br ?/?>(?=[A-Z<])")
_SENTENCE_END_PATTERN = re.compile(r"(?<=[^.][.?!]) (?=[A-Z가-힣(])")
_TRAILING_ELLIPSIS_PATTERN = re.compile(r"(\.\.+|_{2,}|[-–—])[ ?:]*$")
_PARENTHETICAL_PATTERN = re.compile(r" ?\([^()]*\)")
_PLACEHOLDER_CLAUSE_PATTERN = re.compile(
    rf"{patterns.PLACEHOLDER_PATTERN.pattern}[^.?:]*", re.IGNORECASE
)


@dataclass
class StemScope:
    """The stem that applies at the current position in a sequence of headings and questions."""

    stem: str | None = None
    has_questions: bool = False
    has_subheadings: bool = False

    def apply_heading(self, heading: str | None) -> None:
        """Start the stem of `heading`. Without one, end the stem unless `heading` is a sub-heading.

        A sub-heading names a setting, or is under a stem that a title follows directly.
        """
        if stem := extract_stem(heading):
            self.stem, self.has_questions, self.has_subheadings = stem, False, False
        elif not self.has_questions:
            self.has_subheadings = self.has_subheadings or _is_title(heading)
        elif not (self.has_subheadings or _is_setting(heading)):
            self.stem = None


def extract_stem(heading: str | None) -> str | None:
    """Return the part of `heading` that its items continue, or that sets their direction.

    Returns None for a title or an instruction.
    """
    lines = map(strip_markup, _LINE_END_PATTERN.split((heading or "")[:MAX_ITEM_CHARACTERS]))
    sentences = [
        sentence
        for line in lines
        for sentence in _SENTENCE_END_PATTERN.split(_PARENTHETICAL_PATTERN.sub("", line))
    ]
    for sentence in reversed(sentences):
        stem = _TRAILING_ELLIPSIS_PATTERN.sub("", sentence)
        lead_in_match = patterns.LEAD_IN_PATTERN.search(sentence)
        is_incomplete = lead_in_match and not (
            sentence.endswith((".", "?", "!", "까", "요", "오"))
            or patterns.PLACEHOLDER_PATTERN.search(sentence)
            or patterns.INSTRUCTION_PATTERN.match(sentence)
        )
        if (
            stem != sentence
            or is_incomplete
            or (lead_in_match and patterns.DIRECTION_PATTERN.search(sentence))
        ):
            stem = patterns.KOREAN_INSTRUCTION_PATTERN.sub("", stem)
            return clean_item_text(_PLACEHOLDER_CLAUSE_PATTERN.sub("", stem)).rstrip(" ?,") or None
    return None


def join_stem(stem: str, text: str) -> str | None:
    """Return `stem` and `text` as one sentence, or None if `text` does not depend on `stem`."""
    if len(text) > MAX_ITEM_CHARACTERS:
        return None
    cleaned_text = clean_item_text(text)
    continuation = cleaned_text.lstrip(". ")
    has_leading_ellipsis = continuation != cleaned_text
    if validate_item_text(continuation)[1] or (
        not has_leading_ellipsis and _is_complete(continuation, stem)
    ):
        return None
    if re.match(r"[A-Z][a-z]|A ", continuation):
        continuation = continuation[0].lower() + continuation[1:]
    return f"{stem} {continuation}"


def _is_complete(text: str, stem: str) -> bool:
    """Return whether `text` is a sentence, or a predicate whose meaning `stem` would change.

    "Loses things" continues "My child", but not "How much difficulty does your child have with".
    """
    text = _PARENTHETICAL_PATTERN.sub("", text)
    return bool(
        patterns.SENTENCE_PATTERN.match(text)
        or (patterns.DIRECTION_PATTERN.search(stem) and patterns.PREDICATE_PATTERN.match(text))
    )


def _is_title(heading: str | None) -> bool:
    text = strip_markup((heading or "")[:MAX_ITEM_CHARACTERS])
    is_sentence = text.endswith((".", "?", "!", ")", "요", "오", "다"))
    return bool(text) and not (is_sentence or patterns.INSTRUCTION_PATTERN.match(text))


def _is_setting(heading: str | None) -> bool:
    text = clean_item_text((heading or "")[:MAX_ITEM_CHARACTERS])
    return bool(patterns.SETTING_PATTERN.fullmatch(text))
