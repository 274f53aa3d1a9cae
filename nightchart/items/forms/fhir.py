"""Read items from FHIR Questionnaire resources in JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from nightchart.errors import NightchartError
from nightchart.files.columns import replace_surrogates
from nightchart.items.forms.item import MAX_FORM_BYTES, Item, expand_choices
from nightchart.items.forms.stems import StemScope, extract_stem

_FhirElement = Mapping[str, Any]

_NON_QUESTION_TYPES = {"attachment", "dateTime"}
_FREE_TEXT_TYPES = {"string", "text", "date"}  # For example, a comment after a group of ratings.
_MARKDOWN_PATTERN = re.compile(r"^#+ |[*`]|\b_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}\b")


def read_fhir(path: Path) -> list[Item] | None:
    """Return the items in `path`, or None if it is not FHIR, so that `read_table` handles it."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_FORM_BYTES:
            return None
        resource = json.loads(path.read_bytes())
    except OSError, ValueError, RecursionError:
        return None
    if not isinstance(resource, dict) or "resourceType" not in resource:
        return None
    try:
        if any(link.get("relation") == "next" for link in resource.get("link") or []):
            raise NightchartError(
                f"{path} is one page of a longer Bundle: it has a `next` link. Export it again "
                "with a `_count` large enough for every form, or save each Questionnaire "
                "separately."
            )
        resources = [entry.get("resource", {}) for entry in resource.get("entry", [])] or [resource]
        forms = [form for form in resources if form.get("resourceType") == "Questionnaire"]
        if not forms:
            raise NightchartError(
                f"{path} is FHIR but contains no Questionnaire. Export the form, not its responses."
            )
        form_name_pairs = zip(forms, _get_form_names(forms), strict=True)
        return [item for form, name in form_name_pairs for item in _iter_items(form, name, None)]
    except AttributeError, KeyError, TypeError:
        raise NightchartError(
            f"{path} is not a valid FHIR Questionnaire: `item` and `entry` must be lists of "
            "objects. Export it again."
        ) from None


def _get_form_names(forms: Sequence[_FhirElement]) -> list[str | None]:
    """Return a name per form. Missing or duplicate names get the Bundle position as a suffix."""
    names = [_get_first_value(form, "title", "name", "id", "url") for form in forms]
    counts = Counter(names)
    return [
        name
        if len(forms) == 1 or (name and counts[name] == 1)
        else f"{name or 'Questionnaire'} ({position})"
        for position, name in enumerate(names, 1)
    ]


def _iter_items(
    parent: _FhirElement, instrument: str | None, inherited_stem: str | None
) -> Iterator[Item]:
    scope = StemScope()
    for element in filter(_is_user_input, parent.get("item") or []):
        element_type = _get_first_value(element, "type")
        text = _get_text(element, "text") or _get_text((element.get("code") or [{}])[0], "display")
        if element_type == "display":
            scope.apply_heading(text)
        else:
            scope.has_questions = True
        stem = scope.stem or inherited_stem
        if element_type not in ("display", "group"):
            item = Item(_get_first_value(element, "linkId") or "", text, instrument)
            yield from expand_choices(
                item,
                _get_choices(element, item.id),
                None if element_type in _FREE_TEXT_TYPES else stem,
            )
        child_stem = (extract_stem(text) or stem) if element_type == "group" else None
        yield from _iter_items(element, instrument, child_stem)


def _is_user_input(element: _FhirElement) -> bool:
    extensions = {
        extension.get("url", "").rpartition("-")[2]: extension
        for extension in element.get("extension") or []
    }
    return not (
        element.get("readOnly")
        or element.get("type") in _NON_QUESTION_TYPES
        or extensions.get("hidden", {}).get("valueBoolean")
        or "calculatedExpression" in extensions
    )


def _get_choices(element: _FhirElement, item_id: str) -> dict[str, str]:
    """Return the choice texts by id for a multiple-answer question, or else an empty dict."""
    options = element.get("answerOption") or [] if element.get("repeats") else []
    codings = [
        option.get("valueCoding") or {"code": option.get("valueString")} for option in options
    ]
    return {
        f"{item_id}/{_get_first_value(coding, 'code', 'display')}": text
        for coding in codings
        if (text := _get_text(coding, "display") or _get_first_value(coding, "code"))
    }


def _get_text(element: _FhirElement, key: str) -> str | None:
    """Return the string at `key`, or else its XHTML or Markdown rendering."""
    renderings = {
        extension.get("url", "").rpartition("/")[2]: _get_first_value(
            extension, "valueString", "valueMarkdown"
        )
        for extension in (element.get(f"_{key}") or {}).get("extension") or []
    }
    return (
        _get_first_value(element, key)
        or renderings.get("rendering-xhtml")
        or _MARKDOWN_PATTERN.sub("", renderings.get("rendering-markdown") or "")
        or None
    )


def _get_first_value(element: _FhirElement, *keys: str) -> str | None:
    values = (element[key] for key in keys if element.get(key) is not None)
    return next((replace_surrogates(str(value)) for value in values), None)
