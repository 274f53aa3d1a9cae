"""The scoring key of one form. A key is pure data, with no expression language.

Every scale is monotonic in its items' values, and every threshold is a minimum. Imputing each blank
with its minimum and then its maximum therefore gives exact bounds for all scales and screens.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from nightchart.answers.normalization import (
    BLANK_VALUES,
    WORD_LISTS,
    get_normalized_words,
    normalize_text,
)

Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
NotEmpty = Meta(min_length=1)

_UNVERSIONED_FIELDS = {"name", "title", "credit", "sources"}  # These affect no score.
_NUMBERED_ID_PATTERN = re.compile(r"(\D*)(\d{1,3})(?:번|번문항)?")
_NUMBERED_TEXT_PATTERN = re.compile(r"\s*(?:[Qq] ?|\()?(\d{1,3})(?:[.):]|번\.?)\s*[^\W\d]")
_CODE_AND_LABEL_PATTERN = re.compile(r"(\d+)[\s.,:=)-]+(\D+)|(\D+)\((\d+)\)")


class KeyStruct(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Base class of key structs. Defaults are omitted, so a new field changes no key's version."""


class KeyItem(KeyStruct, frozen=True):
    options: str = "default"
    symptom: str | None = None
    reversed: bool = False
    counts_from: Number | None = None  # Compared with the value after any reversal.


class Scale(KeyStruct, frozen=True):
    items: Annotated[tuple[str, ...], NotEmpty]
    method: Literal["sum", "mean", "count"] = "sum"
    bands: dict[str, Number] = {}  # The minimum value of each band, by band name.


class Screen(KeyStruct, frozen=True):
    at_least: Annotated[dict[str, Number], NotEmpty]  # The threshold of each scale, by name.
    needs: Literal["all", "any"] = "all"


class Key(KeyStruct, frozen=True, dict=True):
    name: str
    options: dict[str, Annotated[dict[str, Number], NotEmpty]]  # Values by code or label, per set.
    items: Annotated[dict[str, KeyItem], Meta(min_length=1, max_length=1500)]
    scales: dict[str, Scale]
    screens: dict[str, Screen] = {}
    no_answer: tuple[str, ...] = ()
    columns: dict[str, str] = {}  # Item ids or metadata columns, by a site's own heading.
    prefixes: tuple[str, ...] = ()  # Heading prefixes, such as `asrs` in `asrs_7`.
    short_form: tuple[str, ...] = ()  # Ids of the items that are also administered separately.
    ignored_items: tuple[int, ...] = ()  # Numbers that the form has and the key does not score.
    other_form_lengths: tuple[int, ...] = ()  # Item counts of shorter forms with other items.
    symptom_order_known: bool = True
    wording: str | None = None  # For a drafted key, `compute_wording_digest` of its form.
    title: str = ""
    credit: str = ""
    sources: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        """A digest of every field that can affect a score, including `wording`."""
        fields = msgspec.to_builtins(self).items()
        return _compute_digest(
            {
                name: value
                for name, value in fields
                if name not in _UNVERSIONED_FIELDS and value not in ((), [])
            }
        )

    def compute_wording_digest(self, texts: Mapping[str, str | None]) -> str:
        """Hash the text of this key's items. Entries of `texts` for other item ids are ignored."""
        # Keys store this digest, so it must not use `normalize_nfkc`, which splits long texts.
        text_by_item = {self.find_item(name): text or "" for name, text in texts.items()}
        return _compute_digest(
            {
                item: unicodedata.normalize("NFKC", text_by_item.get(item, "")).split()
                for item in self.items
            }
        )

    def find_item(self, name: str) -> str | None:
        """Return the id of the item that `name`, a heading or an item id, refers to, or None."""
        item = self._item_by_name.get(normalize_text(name)) or self.find_item_by_number(name)
        return item if item in self.items else None

    def find_item_by_number(self, name: str) -> str | None:
        """Return the id of the item numbered in `name`: `Q7`, `asrs_07`, `7번` or `7. How ...`."""
        numbered_name = self._parse_numbered_name(name)
        item = str(numbered_name[1]) if numbered_name else None
        return item if item in self.items else None

    def find_wrong_form_number(self, names: Iterable[str]) -> int | None:
        """Return an item number in `names` that shows them to be another form's, or None.

        That is a number outside the key's range, or a last number in `other_form_lengths`.
        """
        if self.wording or not self._number_by_item:  # A draft omits the form's unrelated items.
            return None
        numbers_by_prefix: dict[str, set[int]] = {}
        declared_numbers, asked_numbers = set(), set()
        for name in names:
            item_number = self._number_by_item.get(self.find_item(name) or "")
            asked_numbers.add(item_number)
            if normalize_text(name) in self._declared_names:
                declared_numbers.add(item_number)
            elif numbered_name := self._parse_numbered_name(name):
                numbers_by_prefix.setdefault(numbered_name[0], set()).add(numbered_name[1])
        key_numbers = set(self._number_by_item.values())
        first_number, last_number = min(key_numbers), max(key_numbers)
        outside_numbers = [
            number
            for numbers in numbers_by_prefix.values()
            if numbers & (key_numbers - declared_numbers)  # Otherwise it is an unrelated form.
            for number in numbers.difference(self.ignored_items)
            if not first_number <= number <= last_number
        ]
        length = max(key_numbers & asked_numbers, default=None)
        return min(outside_numbers, default=length if length in self.other_form_lengths else None)

    def get_option_value(self, option_set: str, cell: str) -> float | None:
        """Return the value of `cell`, or None if it is not a code or label of `option_set`."""
        values = self._option_values[option_set]
        value = values.get(normalize_text(cell))
        if value is None and (match := _CODE_AND_LABEL_PATTERN.fullmatch(cell.strip())):
            code, label = (values.get(normalize_text(part)) for part in match.groups() if part)
            return code if code == label else None
        return value

    def is_blank(self, cell: str) -> bool:
        return normalize_text(cell) in self._blank_values

    def get_value_range(self, item: str) -> tuple[float, float]:
        values = self.options[self.items[item].options].values()
        return min(values), max(values)

    def format_screen_rule(self, screen: str) -> str:
        """Describe the rule of `screen`. The text is generated, so it always matches the rule."""
        terms = [
            f"{name}: at least {threshold:g} of {len(self.scales[name].items)} items"
            if self.scales[name].method == "count"
            else f"{name}: a {self.scales[name].method} of at least {threshold:g}"
            for name, threshold in self.screens[screen].at_least.items()
        ]
        return (", and " if self.screens[screen].needs == "all" else ", or ").join(terms)

    def _parse_numbered_name(self, name: str) -> tuple[str, int] | None:
        """Return the prefix and number of `name`, or None unless the key accepts that prefix."""
        if match := _NUMBERED_TEXT_PATTERN.match(name):
            return "", int(match[1])
        match = _NUMBERED_ID_PATTERN.fullmatch(normalize_text(name))
        return (match[1], int(match[2])) if match and match[1] in self._number_prefixes else None

    @cached_property
    def _number_by_item(self) -> dict[str, int]:
        return {item: int(item) for item in self.items if item.isdecimal() and len(item) <= 3}

    @cached_property
    def _declared_names(self) -> set[str]:
        return set(map(normalize_text, self.columns))

    @cached_property
    def _item_by_name(self) -> dict[str, str]:
        item_by_id = {normalize_text(item): item for item in self.items}
        return item_by_id | {normalize_text(name): item for name, item in self.columns.items()}

    @cached_property
    def _number_prefixes(self) -> set[str]:
        key_prefixes = {
            normalize_text(prefix + word)
            for prefix in self.prefixes
            for word in WORD_LISTS["before_number"]
        }
        return key_prefixes | get_normalized_words("before_number")

    @cached_property
    def _option_values(self) -> dict[str, dict[str, float]]:
        return {
            name: {normalize_text(option): value for option, value in options.items()}
            for name, options in self.options.items()
        }

    @cached_property
    def _blank_values(self) -> frozenset[str]:
        return BLANK_VALUES | set(map(normalize_text, self.no_answer))


def _compute_digest(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:16]
