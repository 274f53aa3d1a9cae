"""Read responses from a wide or long table, a REDCap export or FHIR."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress, repeat
from operator import attrgetter, itemgetter
from pathlib import Path

from msgspec.structs import replace

from nightchart.answers import fhir
from nightchart.answers.fhir_files import read_resources
from nightchart.answers.key import Key
from nightchart.answers.normalization import WORD_LISTS, get_normalized_words, normalize_text
from nightchart.answers.records import Response
from nightchart.errors import NightchartError
from nightchart.files import read_cells

_REDCAP_ID_COLUMNS = ("redcap_event_name", "redcap_repeat_instrument", "redcap_repeat_instance")
_METADATA_FIELDS = ("age_years", "instrument", "patient_id", "informant", "answered_at")
_MAX_LISTED_INSTRUMENTS = 10
_FORM_STATUS_COLUMN = "form_status"
_FORM_STATUS_SUFFIX = "complete"  # As in `snap_complete`, or `Complete?` in an export of labels.
_INCOMPLETE_STATUSES = get_normalized_words("incomplete_statuses")

_METADATA_COLUMNS = list(WORD_LISTS["headings"])
"""The columns that a response file may have besides `id` and the items."""

_CANONICAL_NAMES = {normalize_text(name): name for name in _METADATA_COLUMNS}
_ALIASES = {
    normalize_text(alias): name
    for name in _METADATA_COLUMNS
    for alias in WORD_LISTS["headings"][name]
}
_ID_HEADINGS = [normalize_text(heading) for heading in WORD_LISTS["ids"]]


def read_responses(
    path: Path, key: Key, instrument: str | None = None, encoding: str | None = None
) -> list[Response]:
    """Return the responses in file order. Other instruments' get the skip reason `no_key`."""
    resources = read_resources(path)
    responses = (
        _read_table_responses(path, key, encoding)
        if resources is None
        else fhir.parse_responses(resources, key, keep_versions="|" in (instrument or ""))
    )
    if not responses:
        raise NightchartError(f"{path} contains no responses. Check that the export is complete.")
    instruments = dict.fromkeys(
        response.instrument for response in responses if response.instrument
    )
    selected_instrument = choose_instrument(path, instruments, instrument, key.name)
    for response in responses:
        if len(instruments) > 1 and response.instrument != selected_instrument:
            response.skip_reason = response.skip_reason or "no_key"
    return responses


def choose_instrument(
    path: Path, instruments: Iterable[str], requested_name: str | None, default_name: str = ""
) -> str | None:
    """Return the one of `instruments` that matches `requested_name`, or else `default_name`.

    Item ids repeat across forms, so a file with several instruments and no match is an error.
    """
    names = list(instruments)
    matches = [name for name in names if name == requested_name] or [
        name
        for name in names
        if normalize_text(name) == normalize_text(requested_name or default_name)
    ]
    if len(matches) == 1:
        return matches[0]
    if not names or (len(names) == 1 and not requested_name):
        return next(iter(names), None)
    raise NightchartError(
        f"{path} has the instruments {', '.join(map(repr, names[:_MAX_LISTED_INSTRUMENTS]))}"
        f"{' and more' * (len(names) > _MAX_LISTED_INSTRUMENTS)}. Select one with --instrument."
    )


class _ColumnMapper:
    """A `HeadingRenamer` for response files. The key's Nth item gets the column name `item N`."""

    def __init__(self, key: Key) -> None:
        self.item_by_column = {f"item {number}": item for number, item in enumerate(key.items, 1)}
        self.has_response_ids = False
        self.wrong_form_number: int | None = None
        self._key = key
        self._find_wrong_form_number = cache(key.find_wrong_form_number)
        column_by_item = {item: column for column, item in self.item_by_column.items()}
        self._declared_columns = {
            normalize_text(item): column
            for item, column in column_by_item.items()
            if key.find_item_by_number(item) != item
        } | {
            normalize_text(heading): column_by_item.get(target, target)
            for heading, target in key.columns.items()
        }
        self._find_numbered_column = cache(
            lambda heading: column_by_item.get(key.find_item_by_number(heading) or "")
        )

    def __call__(self, headings: Sequence[str]) -> list[str]:
        normalized_headings = list(map(normalize_text, headings))
        # The key's own names take precedence: another form in the file may also have an item 7.
        names = [self._declared_columns.get(heading) for heading in normalized_headings]
        id_heading = next(
            (heading for heading in _ID_HEADINGS if heading in normalized_headings), None
        )
        self.has_response_ids |= id_heading == _ID_HEADINGS[0]
        for candidates in (
            ["id" if heading == id_heading else None for heading in normalized_headings],
            list(map(_CANONICAL_NAMES.get, normalized_headings)),
            list(map(_ALIASES.get, normalized_headings)),
            list(map(self._find_numbered_column, headings)),
        ):
            assigned_names = set(names)
            names = [
                name or (None if candidate in assigned_names else candidate)
                for name, candidate in zip(names, candidates, strict=True)
            ]
        item_indices = [index for index, name in enumerate(names) if name in self.item_by_column]
        if item_indices and "id" in names:
            if self.wrong_form_number is None:
                self.wrong_form_number = self._find_wrong_form_number(tuple(headings))
            unused_headings = [
                "" if name else heading
                for name, heading in zip(names, normalized_headings, strict=True)
            ]
            if (index := self._find_status_index(unused_headings, item_indices[-1])) is not None:
                names[index] = _FORM_STATUS_COLUMN
        return [name or "" for name in names]

    def _find_status_index(self, headings: Sequence[str], last_item_index: int) -> int | None:
        """Return the index of the REDCap status column of the form that has the key's items.

        `headings` are normalized. A column named by a prefix of the key takes precedence over the
        first one after the items.
        """
        form_by_index = {
            index: heading.removesuffix(_FORM_STATUS_SUFFIX)
            for index, heading in enumerate(headings)
            if heading.endswith(_FORM_STATUS_SUFFIX)
        }
        prefixes = set(map(normalize_text, self._key.prefixes))
        named_indices = [index for index, form in form_by_index.items() if form in prefixes]
        later_indices = [index for index in form_by_index if index > last_item_index]
        return next(iter(named_indices + later_indices), None)


def _read_table_responses(path: Path, key: Key, encoding: str | None) -> list[Response]:
    column_mapper = _ColumnMapper(key)
    column_indices, rows = read_cells(
        path,
        ["id"],
        [*_METADATA_COLUMNS, _FORM_STATUS_COLUMN, *column_mapper.item_by_column],
        column_mapper,
        encoding,
    )

    def get_column(name: str) -> list[str | None]:
        if (index := column_indices.get(name)) is None:
            return [None] * len(rows)
        return [row[index].strip() or None for row in rows]

    ids = get_column("id")
    metadata = {name: get_column(name) for name in _METADATA_FIELDS}
    if not column_indices.keys().isdisjoint(_REDCAP_ID_COLUMNS):
        events, forms, instances = map(get_column, _REDCAP_ID_COLUMNS)
        metadata["patient_id"] = _fill_blanks(metadata["patient_id"], ids, [True] * len(ids))
        # Another event or repeat may be years away, so only the event's base row gives an age.
        metadata["age_years"] = _fill_blanks(
            metadata["age_years"],
            list(zip(ids, events, strict=True)),
            [instance is None for instance in instances],
        )
        parts = zip(ids, events, forms, instances, strict=True)
        ids = [id_parts[0] and "/".join(filter(None, id_parts)) for id_parts in parts]
    get_skip_reason = cache(
        lambda status: "not_final" if normalize_text(status or "") in _INCOMPLETE_STATUSES else None
    )
    instrument_by_normalized_name: dict[str, str | None] = {}
    canonicalize_instrument = cache(
        lambda name: instrument_by_normalized_name.setdefault(normalize_text(name or ""), name)
    )
    metadata["instrument"] = list(map(canonicalize_instrument, metadata["instrument"]))

    items: Iterable[Sequence[str]]
    if {"item_id", "value"} <= column_indices.keys():
        items, value_indices = (
            map(_build_cell_getter([column_indices["item_id"]]), rows),
            [column_indices["value"]],
        )
    elif (number := column_mapper.wrong_form_number) is not None:
        raise NightchartError(
            f"{path} is not the form of the key {key.name}: its items "
            f"{'end at' if str(number) in key.items else 'include'} number {number}. Use that "
            "form's key, which docs/reference/keys.md lists. If it is this form, extend the key: "
            "map headings under [columns], or set ignored_items or other_form_lengths."
        )
    elif index_by_item := {
        item: column_indices[name]
        for name, item in column_mapper.item_by_column.items()
        if name in column_indices
    }:
        items, value_indices = repeat(tuple(index_by_item)), list(index_by_item.values())
    elif rows:
        raise NightchartError(
            f"{path} has no column for an item of {key.name}. Check in docs/reference/keys.md "
            "that the key is for this edition of the form. Use item numbers as headings, or map "
            "the headings under [columns] in a key. A long-format file needs item_id and value."
        )
    else:
        return []
    row_responses = list(
        map(
            Response,
            ids,
            items,
            map(_build_cell_getter(value_indices), rows),
            *metadata.values(),
            map(get_skip_reason, get_column(_FORM_STATUS_COLUMN)),
            strict=False,
        )
    )
    if all(ids) and len(set(ids)) == len(ids):
        return row_responses
    # An id other than `response_id` may identify a patient with several informants and visits.
    grouping_fields = [] if column_mapper.has_response_ids else ["informant", "answered_at"]
    get_group_key = attrgetter("id", "instrument", *grouping_fields)
    groups: defaultdict[object, list[Response]] = defaultdict(list)
    for index, response in enumerate(row_responses):
        groups[get_group_key(response) if response.id else index].append(response)
    return list(map(_merge_rows, groups.values()))


def _fill_blanks(
    cells: Sequence[str | None], groups: Sequence[object], is_source: Sequence[bool]
) -> list[str | None]:
    """Fill each blank in `cells` with the value of its group's source rows, if they agree."""
    value_by_group: dict[object, str | None] = {}
    for cell, group in compress(zip(cells, groups, strict=True), is_source):
        if cell and value_by_group.setdefault(group, cell) != cell:
            value_by_group[group] = None
    return [cell or value_by_group.get(group) for cell, group in zip(cells, groups, strict=True)]


def _build_cell_getter(indices: Sequence[int]) -> Callable[[Sequence[str]], Sequence[str]]:
    """Return an `itemgetter` for `indices` that returns a tuple even for a single index."""
    return itemgetter(*indices) if len(indices) > 1 else lambda row: (row[indices[0]],)


def _merge_rows(rows: Sequence[Response]) -> Response:
    """Merge the table rows that belong to one response."""
    if len(rows) == 1:
        return rows[0] if rows[0].id else replace(rows[0], skip_reason="no_id")
    ages, _, patients, informants, dates = (
        list(dict.fromkeys(filter(None, map(attrgetter(name), rows)))) for name in _METADATA_FIELDS
    )
    return Response(
        rows[0].id,
        [item for row in rows for item in row.items],
        [value for row in rows for value in row.values],
        " or ".join(ages),  # Conflicting ages parse as an invalid age.
        rows[0].instrument,
        patients[0] if patients else None,
        informants[0] if informants else None,
        dates[0] if dates else None,
        "merged_responses"
        if len(patients) > 1 or len(informants) > 1
        else next(filter(None, map(attrgetter("skip_reason"), rows)), None),
    )
