"""Read items from a table, a REDCap data dictionary or a FHIR Questionnaire."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from nightchart.errors import NightchartError
from nightchart.files import Row, read_table
from nightchart.items.forms import redcap
from nightchart.items.forms.fhir import read_fhir
from nightchart.items.forms.item import Item, remove_shared_stems
from nightchart.text.normalization import normalize_key

__all__ = ["Item", "group_by_instrument", "read_items", "remove_shared_stems", "translate_headings"]

_ALIASES = redcap.ALIASES | {
    "item_id": "id",
    "item_text": "text",
    "question": "text",
    "questionnaire": "instrument",
}
_LABELLED_ALIASES = _ALIASES | {"label": "domain"}
_MAX_HEADING_CHARACTERS = 200
# In order of precedence. 문항 is the text, unless another column is: then it is the item's number.
_KOREAN_HEADINGS = {
    "text": ["문항내용", "질문내용", "설문내용", "질문", "내용", "설문문항", "문항", "항목"],
    "id": ["문항번호", "번호", "연번", "순번", "문항"],
    "instrument": ["척도명", "검사명", "설문지명", "설문지", "도구"],
    "domain": ["영역"],
    "symptom": ["증상코드"],
}


def read_items(path: Path, labelled: bool = False, encoding: str | None = None) -> list[Item]:
    """Read the items in `path`. An item without an id gets its 1-based position as its id."""
    if labelled:
        rows = read_table(
            path,
            ["text", "domain"],
            ["id", "instrument", "symptom"],
            _LABELLED_ALIASES,
            encoding,
            translate_headings,
        )
        items = [
            Item(
                row["id"] or "",
                row["text"],
                row.get("instrument"),
                row["domain"],
                row.get("symptom"),
            )
            for row in _fill_ids_and_instruments(rows)
        ]
    elif (questions := read_fhir(path)) is not None:
        items = [
            replace(item, id=item.id or str(position)) for position, item in enumerate(questions, 1)
        ]
    else:
        items = list(redcap.iter_items(_fill_ids_and_instruments(_read_rows(path, encoding))))
    if not items:
        raise NightchartError(
            f"{path} contains no items. Check that the export is complete. Headings and "
            "calculated, hidden or read-only fields are ignored."
        )
    return items


def group_by_instrument(items: Sequence[Item]) -> dict[str | None, list[Item]]:
    forms: dict[str | None, list[Item]] = {}
    for item in items:
        forms.setdefault(item.instrument, []).append(item)
    return forms


def _read_rows(path: Path, encoding: str | None) -> list[Row]:
    optional_columns = ["id", "instrument", *redcap.COLUMNS]
    if (dictionary := redcap.read_zipped_dictionary(path)) is None:
        return read_table(path, ["text"], optional_columns, _ALIASES, encoding, translate_headings)
    with TemporaryDirectory() as directory:
        (extracted_path := Path(directory, "instrument.csv")).write_bytes(dictionary)
        try:
            return read_table(extracted_path, ["text"], optional_columns, _ALIASES, encoding)
        except NightchartError as error:
            raise NightchartError(str(error).replace(directory, str(path))) from None


def translate_headings(headings: Sequence[str]) -> list[str]:
    """Rename the first Korean heading of each column that has no English heading."""
    english_names = {normalize_key(alias): name for alias, name in _LABELLED_ALIASES.items()}
    keys = [normalize_key(heading[:_MAX_HEADING_CHARACTERS]) for heading in headings]
    present_names = {english_names.get(key, key) for key in keys}
    translated_headings = list(headings)
    for name, korean_headings in _KOREAN_HEADINGS.items():
        indices = [keys.index(heading) for heading in korean_headings if heading in keys]
        if indices and name not in present_names:
            translated_headings[indices[0]] = keys[indices[0]] = name
    return translated_headings


def _fill_ids_and_instruments(rows: list[Row]) -> list[Row]:
    """Fill in missing ids, and forward-fill instrument names that come from merged cells."""
    names = [row.get("instrument") for row in rows]
    should_forward_fill = not any(name and name == next_name for name, next_name in pairwise(names))
    instrument = None
    for position, (row, name) in enumerate(zip(rows, names, strict=True), 1):
        instrument = name or (instrument if should_forward_fill else None)
        row.update(id=row.get("id") or str(position), instrument=instrument)
    return rows
