"""Parse FHIR QuestionnaireResponse resources, and the elements shared with Questionnaire."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from nightchart.answers.fhir_files import REFERENCE_PATTERN
from nightchart.answers.key import Key
from nightchart.answers.normalization import parse_number
from nightchart.answers.records import Response

log = logging.getLogger(__name__)

_CONDITIONAL_REFERENCE_PATTERN = re.compile(r"(\w+)\?identifier=(?:[^&|]*\|)?([^&|]+)")
_WEIGHT_URL_SUFFIXES = ("/itemWeight", "/ordinalValue", "/questionnaire-ordinalValue")
_UNKNOWN_CODE = "?"  # Marks an answer with no usable code, which must not count as blank.
_SKIP_REASON_BY_STATUS = {
    "entered-in-error": "withdrawn",
    "in-progress": "not_final",
    "stopped": "not_final",
}


class FhirQuantity(Struct, gc=False):
    value: float | str | None = None
    comparator: str = ""  # Such as "<", which makes `value` a bound.


class FhirElement(Struct, rename="camel", gc=False):
    """A FHIR element that carries a value: an answer, an option, a coding or an extension."""

    url: str = ""
    code: str | int | None = None
    display: str | None = None
    value_coding: FhirElement | None = None
    value_string: str | None = None
    value_integer: int | float | str | None = None  # Data frames export 3 as 3.0.
    value_decimal: float | str | None = None
    value_boolean: bool | None = None
    value_quantity: FhirQuantity | None = None
    extension: list[FhirElement] = []
    item: list[QuestionnaireResponseItem] = []

    @property
    def raw_value(self) -> str | None:
        """The element's code, or else its primitive value, as a string."""
        coding_value = self.value_coding and self.value_coding.raw_value
        quantity = self.value_quantity
        primitive_values = (
            quantity.value if quantity and not quantity.comparator else None,
            self.value_string,
            self.value_integer,
            self.value_decimal,
            self.value_boolean,
        )
        return next(
            (
                str(value)
                for value in (coding_value, self.code, *primitive_values)
                if value is not None
            ),
            None,
        )

    @property
    def label(self) -> str | None:
        return (self.value_coding or self).display

    @property
    def weight(self) -> str | None:
        extensions = self.extension + (self.value_coding.extension if self.value_coding else [])
        return next(
            (
                extension.raw_value
                for extension in extensions
                if extension.url.endswith(_WEIGHT_URL_SUFFIXES)
            ),
            None,
        )


class QuestionnaireResponseItem(Struct, rename="camel", gc=False):
    link_id: str | int = ""
    answer: list[FhirElement] = []
    item: list[QuestionnaireResponseItem] = []


class FhirIdentifier(Struct, gc=False):
    value: str | int = ""


class FhirReference(Struct, gc=False):
    reference: str = ""
    type: str = ""
    identifier: FhirIdentifier | None = None
    display: str | None = None

    def parse_target(self) -> tuple[str, str]:
        """Return the target's resource type and its id or identifier. Either may be empty."""
        if match := REFERENCE_PATTERN.fullmatch(self.reference) or (
            _CONDITIONAL_REFERENCE_PATTERN.fullmatch(unquote(self.reference))
        ):
            return match[1], match[2]
        # The id of a contained resource is local to its container, so it identifies no one.
        literal_id = "" if self.reference.startswith("#") else self.reference
        identifier = str(self.identifier.value) if self.identifier else ""
        return self.type.rpartition("/")[2], identifier or literal_id

    def get_patient_id(self) -> str | None:
        resource_type, target_id = self.parse_target()
        return target_id if target_id and resource_type in ("Patient", "") else None

    def get_informant(self) -> str | None:
        resource_type, target_id = self.parse_target()
        if not target_id:
            return self.display or self.reference or None
        return f"{resource_type}/{target_id}".removeprefix("/")


class QuestionnaireResponse(Struct, gc=False):
    id: str | int | None = None
    identifier: FhirIdentifier | list[FhirIdentifier] = []  # A list from R5 on.
    questionnaire: str | None = None
    status: str = ""
    subject: FhirReference | None = None
    source: FhirReference | None = None
    authored: str | None = None
    item: list[QuestionnaireResponseItem] = []


def parse_responses(resources: Iterable[Any], key: Key, keep_versions: bool) -> list[Response]:
    """Convert each QuestionnaireResponse. One with no id is named by its position, as in `#3`.

    The instrument is the canonical URL, without its `|version` unless `keep_versions` is true.
    """
    responses = []
    for resource in resources:
        if resource is None:
            responses.append(Response(None, (), (), skip_reason="unreadable"))
        elif resource["resourceType"] == "QuestionnaireResponse":
            responses.append(_parse_response(resource, key))
            responses[-1].id = responses[-1].id or f"#{len(responses)}"
    if not keep_versions:
        versioned_urls = {
            response.instrument for response in responses if "|" in (response.instrument or "")
        }
        for response in responses:
            response.instrument = response.instrument and response.instrument.partition("|")[0]
        if len({str(url).partition("|")[0] for url in versioned_urls}) < len(versioned_urls):
            log.warning(
                "The file has several versions of one Questionnaire. If their items differ, "
                "select one with --instrument 'URL|VERSION'."
            )
    return responses


def _parse_response(resource: dict[str, Any], key: Key) -> Response:
    try:
        fhir_response = msgspec.convert(resource, QuestionnaireResponse)
        answers = list(_iter_answers(fhir_response.item))
    except msgspec.ValidationError, RecursionError:
        response_id = resource.get("id")
        return Response(
            response_id if isinstance(response_id, str) else None, (), (), skip_reason="unreadable"
        )
    identifier = fhir_response.identifier
    identifiers = identifier if isinstance(identifier, list) else [identifier]
    ids = [fhir_response.id, *(identifier.value for identifier in identifiers)]
    return Response(
        next((str(value) for value in ids if value not in (None, "")), None),
        [item for item, _ in answers],
        [_get_answer_text(answer, item, key) if answer else None for item, answer in answers],
        instrument=fhir_response.questionnaire,
        patient_id=fhir_response.subject.get_patient_id() if fhir_response.subject else None,
        informant=fhir_response.source.get_informant() if fhir_response.source else None,
        answered_at=fhir_response.authored,
        skip_reason=_SKIP_REASON_BY_STATUS.get(fhir_response.status),
    )


def _iter_answers(
    items: Iterable[QuestionnaireResponseItem],
) -> Iterator[tuple[str, FhirElement | None]]:
    for item in items:
        if not item.answer and not item.item:
            yield str(item.link_id), None
        for answer in item.answer:
            yield str(item.link_id), answer
            yield from _iter_answers(answer.item)
        yield from _iter_answers(item.item)


def _get_answer_text(answer: FhirElement, link_id: str, key: Key) -> str:
    """Return the text to score for `answer`.

    A label takes precedence over a weight, and a weight over a number, whose coding is unknown.
    """
    label, raw_value, weight = answer.label, answer.raw_value, answer.weight
    if (label or weight) and (item := key.find_item(link_id)):
        get_option_value = partial(key.get_option_value, key.items[item].options)
        for text in filter(None, (label, raw_value)):
            if parse_number(text) is None and (
                get_option_value(text) is not None or key.is_blank(text)
            ):
                return text
        if weight:
            # A weight is already a value, so return a code that the key maps to that value.
            codes = filter(None, (raw_value, weight))
            return next(
                (code for code in codes if get_option_value(code) == parse_number(weight)),
                _UNKNOWN_CODE,
            )
    return raw_value or label or _UNKNOWN_CODE
