"""The `Item` type, and functions that build complete items from stems and choice lists."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nightchart.items import patterns
from nightchart.items.forms.stems import extract_stem, join_stem

MAX_FORM_BYTES = 50 * 10**6


@dataclass(frozen=True)
class Item:
    id: str
    text: str | None
    instrument: str | None = None
    domain: str | None = None  # `domain` and `symptom` are true labels, for `evaluate`.
    symptom: str | None = None
    stem: str | None = None  # The prefix of `text` that came from a heading.


def prepend_stem(stem: str | None, item: Item) -> Item:
    """Return `item` with `stem` joined to its text, or unchanged if its text is complete."""
    text = join_stem(stem, item.text) if stem and item.text else None
    return replace(item, text=text, stem=stem) if text else item


def remove_shared_stems(items: Sequence[Item]) -> list[Item]:
    """Remove each stem that several `items` have, since it would inflate their similarity."""
    stem_counts = Counter(item.stem for item in items)
    return [
        replace(item, text=item.text.removeprefix(item.stem).lstrip(), stem=None)
        if item.text and item.stem and stem_counts[item.stem] > 1
        else item
        for item in items
    ]


def expand_choices(question: Item, choices: Mapping[str, str], stem: str | None) -> list[Item]:
    """Return one item per entry of `choices` (text by id), given the `stem` of a heading.

    Returns `question` alone if most choices are generic answers, such as "yes" or "no".
    """
    item_choices = {
        choice_id: text
        for choice_id, text in choices.items()
        if not patterns.ANSWER_PATTERN.fullmatch(text)
    }
    question = prepend_stem(stem, question)
    if 2 * len(item_choices) < len(choices) or not item_choices:
        return [question]
    choice_stem = extract_stem(question.text)
    return [
        prepend_stem(choice_stem, Item(choice_id, text, question.instrument))
        for choice_id, text in item_choices.items()
    ]
