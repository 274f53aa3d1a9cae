"""Draft a key from a form's choices and its items' predicted symptoms, for manual review."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nightchart.answers.choices import AnswerChoice, FormField
from nightchart.answers.keyfiles import load_key
from nightchart.answers.normalization import get_normalized_words, normalize_text, parse_number
from nightchart.errors import NightchartError
from nightchart.items.forms import Item
from nightchart.results import ItemMapping
from nightchart.text.normalization import collapse_whitespace

_NON_ANSWER_LABELS, _LOWEST_LABELS = (
    get_normalized_words("declined"),
    get_normalized_words("lowest"),
)
_DRAFT_HEADER = """\
# A draft. A model read the wording, and nobody has checked it. Before it scores anyone, check:
# - each item's symptom, and whether it is reversed;
# - each option's value: its weight in the form, or else its rank from 0;
# - counts_from, the value from which a symptom counts, set here at the upper half of the options.
# It has no screens: add the form's published cut-offs, if it has any.
"""


class DraftQuestion(NamedTuple):
    item: Item
    field: FormField
    mapping: ItemMapping


class KeyDraft(NamedTuple):
    text: str  # TOML, with comments.
    uncertain_items: list[str]  # Ids of items that get no symptom until they are reviewed.
    excluded_items: list[str]


def draft_key(name: str, questions: Sequence[DraftQuestion]) -> KeyDraft:
    """Draft the key `name` from the `questions` that share their choices with an ADHD item.

    This filter excludes demographic fields, such as name and sex.
    """
    if duplicate_ids := [
        item_id
        for item_id, count in Counter(question.item.id for question in questions).items()
        if count > 1
    ]:
        raise NightchartError(
            f"Two items have the id {duplicate_ids[0]!r}. Give each item a unique id."
        )
    scorable_questions = [
        question
        for question in questions
        if len(set(_assign_values(question.field.choices).values())) > 1
    ]
    if not scorable_questions:
        raise NightchartError(
            "No item of the form lists its options. Add an `options` column, or set them for all "
            'items, as in --options "0, Never | 1, Sometimes | 2, Often | 3, Very often".'
        )
    choice_sets = [
        question.field.choices for question in scorable_questions if _is_adhd(question.mapping)
    ]
    choice_sets = choice_sets or [
        Counter(question.field.choices for question in scorable_questions).most_common(1)[0][0]
    ]
    option_set_names = {
        choices: f"set_{number}" if number > 1 else "default"
        for number, choices in enumerate(dict.fromkeys(choice_sets), 1)
    }
    included_questions = [
        question for question in scorable_questions if question.field.choices in option_set_names
    ]
    excluded_items = [
        question.item.id for question in questions if question.field.choices not in option_set_names
    ]

    non_answer_choices = (
        choice
        for choices in option_set_names
        for choice in choices
        if normalize_text(choice.label) in _NON_ANSWER_LABELS
    )
    no_answer = dict.fromkeys(
        text for choice in non_answer_choices for text in (choice.code, choice.label)
    )
    header = (
        f"name = {_format_toml_value(name)}\nno_answer = {_format_toml_value(list(no_answer))}\n"
    )
    tables = [
        *_format_options_tables(option_set_names),
        *_format_items_table(included_questions, option_set_names),
        *_format_scales_table(included_questions),
        *_format_columns_table(included_questions),
    ]
    if excluded_items:
        tables += ["", _format_comment(f"Left out for their options: {', '.join(excluded_items)}")]
    body = "\n".join(tables)
    wording_digest = load_key(header + body, name).compute_wording_digest(
        {question.item.id: question.item.text for question in included_questions}
    )
    wording_line = f'wording = "{wording_digest}"  # A digest of the items\' wording.'
    return KeyDraft(
        f"{_DRAFT_HEADER}{header}{wording_line}\n{body}\n",
        [question.item.id for question in included_questions if question.mapping.state != "scored"],
        excluded_items,
    )


def _is_adhd(mapping: ItemMapping) -> bool:
    return mapping.domain not in (None, "non_adhd")


def _assign_values(choices: Sequence[AnswerChoice]) -> dict[AnswerChoice, float]:
    """Return each choice's value: its weight if all have one, or else its rank from 0.

    Codes give only the order, not the score, and some forms list choices from high to low.
    """
    answers = [
        choice for choice in choices if normalize_text(choice.label) not in _NON_ANSWER_LABELS
    ]
    weights = {choice: choice.weight for choice in answers if choice.weight is not None}
    if len(weights) == len(answers):
        return weights
    if all(parse_number(choice.code) is not None for choice in answers):
        answers.sort(key=lambda choice: float(choice.code))
    if normalize_text(answers[-1].label) in _LOWEST_LABELS:
        answers.reverse()
    return {choice: rank for rank, choice in enumerate(answers)}


def _format_options_tables(
    option_set_names: Mapping[tuple[AnswerChoice, ...], str],
) -> Iterator[str]:
    for choices, name in option_set_names.items():
        yield from ("", f"[options.{name}]")
        values = _assign_values(choices)
        # Omit numeric labels, which would match as codes, and duplicates, which are ambiguous.
        label_counts = Counter(normalize_text(choice.label) for choice in values)
        codes = {normalize_text(choice.code) for choice in values}
        for choice, value in values.items():
            yield f"{_format_toml_value(choice.code)} = {value:g}"
            label = normalize_text(choice.label)
            if label_counts[label] == 1 and label not in codes and any(map(str.isalpha, label)):
                yield f"{_format_toml_value(choice.label)} = {value:g}"


def _format_items_table(
    questions: Sequence[DraftQuestion], option_set_names: Mapping[tuple[AnswerChoice, ...], str]
) -> Iterator[str]:
    yield from ("", "[items]")
    for item, field, mapping in questions:
        values = sorted(set(_assign_values(field.choices).values()))
        base_fields = (
            []
            if option_set_names[field.choices] == "default"
            else [f'options = "{option_set_names[field.choices]}"']
        )
        predicted_fields = base_fields.copy()
        if mapping.symptom:
            predicted_fields += [
                f'symptom = "{mapping.symptom}", counts_from = {values[len(values) // 2]:g}'
            ]
        if mapping.reverse_worded and _is_adhd(mapping):
            predicted_fields += ["reversed = true"]
        yield _format_comment(item.text or "")
        inline_table = _format_inline_table(predicted_fields)
        if mapping.state != "scored":
            yield _format_comment(f"CHECK ({mapping.reason}). The best guess is {inline_table}")
            inline_table = _format_inline_table(base_fields)
        yield f"{_format_toml_value(item.id)} = {inline_table}"


def _format_scales_table(questions: Sequence[DraftQuestion]) -> Iterator[str]:
    scales = {"total": [question.item.id for question in questions]}
    for item, _, mapping in questions:
        if mapping.state == "scored" and _is_adhd(mapping):
            scales.setdefault(str(mapping.domain), []).append(item.id)
    yield from ("", "[scales]")
    yield from (
        f"{name} = {{ items = {_format_toml_value(items)} }}" for name, items in scales.items()
    )


def _format_columns_table(questions: Sequence[DraftQuestion]) -> Iterator[str]:
    headings = {question.item.id: question.field.heading or "" for question in questions}
    heading_counts = Counter(map(normalize_text, ["", *headings, *headings.values()]))
    if unique_headings := {
        item: heading
        for item, heading in headings.items()
        if heading_counts[normalize_text(heading)] == 1
    }:
        yield from ("", "# For an export that is headed by the wording.", "[columns]")
        yield from (
            f"{_format_toml_value(heading.strip())} = {_format_toml_value(item)}"
            for item, heading in unique_headings.items()
        )


def _format_inline_table(fields: Sequence[str]) -> str:
    return f"{{ {', '.join(fields)} }}" if fields else "{}"


def _format_toml_value(value: str | list[str]) -> str:
    """Serialize `value` as TOML, which is the same as JSON except that U+007F must be escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_comment(text: str) -> str:
    printable_text = "".join(character if character.isprintable() else " " for character in text)
    return f"# {collapse_whitespace(printable_text)}"
