"""Read the answer choices of a form's items from a table, a REDCap dictionary or FHIR."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from nightchart.answers.fhir import FhirElement
from nightchart.answers.fhir_files import read_resources
from nightchart.answers.normalization import parse_number
from nightchart.errors import NightchartError
from nightchart.files import read_table
from nightchart.items.forms import Item, translate_headings


class AnswerChoice(NamedTuple):
    code: str
    label: str
    weight: float | None = None


class FormField(NamedTuple):
    choices: tuple[AnswerChoice, ...]
    heading: str | None = None  # The item's column heading in an export that uses labels.


_COLUMN_ALIASES = {
    "choices": "options",
    "item_id": "id",
    "item_text": "text",
    "question": "text",
    "questionnaire": "instrument",
    "Choices, Calculations, OR Slider Labels": "options",
    "select_choices_or_calculations": "options",
    "Variable / Field Name": "id",
    "field_name": "id",
    "Field Label": "text",
    "Form Name": "instrument",
}
_YES_NO_CHOICES = (AnswerChoice("0", "No"), AnswerChoice("1", "Yes"))
_TRUE_FALSE_CHOICES = (AnswerChoice("0", "False"), AnswerChoice("1", "True"))
_CHOICES_BY_FIELD_TYPE = {
    "yesno": _YES_NO_CHOICES,
    "truefalse": _TRUE_FALSE_CHOICES,
    "boolean": _TRUE_FALSE_CHOICES,
}
_NON_SINGLE_CHOICE_TYPES = {"calc", "checkbox", "slider", "sql", "text"}
_CODED_CHOICE_PATTERN = re.compile(r"\s*(-?[\w.]+)\s*[,=:](.*)", re.DOTALL)
_HTML_TAG_PATTERN = re.compile(r"</?[A-Za-z][^<>]*>")


class ConceptList(Struct):
    contains: list[FhirElement] = []
    concept: list[FhirElement] = []
    include: list[ConceptList] = []


class ValueSet(Struct):
    id: str = ""
    url: str = ""
    expansion: ConceptList | None = None
    compose: ConceptList | None = None


class FhirQuestion(Struct, rename="camel"):
    link_id: str | int = ""
    type: str = ""
    repeats: bool = False
    answer_option: list[FhirElement] = []
    answer_value_set: str = ""
    item: list[FhirQuestion] = []


class FhirQuestionnaire(Struct):
    title: str | None = None
    name: str | None = None
    contained: list[ValueSet] = []
    item: list[FhirQuestion] = []


def read_fields(path: Path, items: Iterable[Item], encoding: str | None = None) -> list[FormField]:
    """Return the field of each of `items`, in order, from the form at `path`."""
    resources = read_resources(path)
    form_fields = list(
        _iter_table_fields(path, encoding)
        if resources is None
        else _iter_fhir_fields(path, resources)
    )
    fields_by_id: dict[str, FormField] = {}
    for _, item_id, field in form_fields:
        if fields_by_id.setdefault(item_id, field) != field:  # The id is ambiguous across forms.
            fields_by_id[item_id] = FormField(())
    fields_by_instrument_and_id = {
        (instrument, item_id): field for instrument, item_id, field in form_fields
    }
    return [
        fields_by_instrument_and_id.get((item.instrument, item.id))
        or fields_by_id.get(item.id)
        or FormField(())
        for item in items
    ]


def parse_choices(text: str) -> tuple[AnswerChoice, ...]:
    """Parse REDCap's `0, Never | 1, Often` syntax. Without codes, each label is its own code."""
    parts = [part.strip() for part in re.split(r"[|\n]", _strip_html(text)) if part.strip()]
    matches = list(filter(None, map(_CODED_CHOICE_PATTERN.fullmatch, parts)))
    if len(matches) < len(parts):
        return tuple(AnswerChoice(part, part) for part in parts)
    return tuple(AnswerChoice(match[1], match[2].strip()) for match in matches)


def _strip_html(markup: str) -> str:
    return html.unescape(_HTML_TAG_PATTERN.sub("", markup))


def _iter_table_fields(
    path: Path, encoding: str | None
) -> Iterator[tuple[str | None, str, FormField]]:
    optional_columns = ["id", "instrument", "field_type", "options"]
    rows = read_table(
        path, ["text"], optional_columns, _COLUMN_ALIASES, encoding, translate_headings
    )
    for row_number, row in enumerate(rows, 1):
        field_type = (row.get("field_type") or "").lower()
        options_text = "" if field_type in _NON_SINGLE_CHOICE_TYPES else row.get("options") or ""
        field = FormField(
            _CHOICES_BY_FIELD_TYPE.get(field_type) or parse_choices(options_text),
            _strip_html(row["text"] or ""),
        )
        yield row.get("instrument"), row.get("id") or str(row_number), field


def _iter_fhir_fields(
    path: Path, resources: list[Any]
) -> Iterator[tuple[str | None, str, FormField]]:
    def filter_resources(resource_type: str) -> list[Any]:
        return [
            resource
            for resource in resources
            if resource and resource["resourceType"] == resource_type
        ]

    try:
        forms = msgspec.convert(filter_resources("Questionnaire"), list[FhirQuestionnaire])
        shared_value_sets = msgspec.convert(filter_resources("ValueSet"), list[ValueSet])
    except msgspec.ValidationError as error:
        raise NightchartError(f"{path} is not valid FHIR: {error}. Export it again.") from None
    for form in forms:
        value_sets = {
            reference: _list_concepts(value_set.expansion or value_set.compose or ConceptList())
            for value_set in shared_value_sets + form.contained
            for reference in (value_set.url, f"#{value_set.id}")
            if reference
        }
        for item_id, field in _iter_question_fields(form.item, value_sets):
            yield form.title or form.name, item_id, field


def _list_concepts(concept_list: ConceptList) -> list[FhirElement]:
    return concept_list.contains + [
        concept for part in concept_list.include for concept in part.concept
    ]


def _iter_question_fields(
    questions: Iterable[FhirQuestion], value_sets: Mapping[str, list[FhirElement]]
) -> Iterator[tuple[str, FormField]]:
    for question in questions:
        options = question.answer_option or value_sets.get(question.answer_value_set, [])
        choices = tuple(
            AnswerChoice(code, option.label or code, parse_number(option.weight or ""))
            for option in options
            if (code := option.raw_value or option.label) and not question.repeats
        )
        yield str(question.link_id), FormField(_CHOICES_BY_FIELD_TYPE.get(question.type, choices))
        yield from _iter_question_fields(question.item, value_sets)
