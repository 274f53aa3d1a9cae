"""Load and validate scoring keys from TOML files, and serialize them as JSON for storage."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from nightchart.answers.key import Key
from nightchart.answers.normalization import normalize_text
from nightchart.errors import NightchartError
from nightchart.items.training_data import SYMPTOMS

BUILT_IN_KEYS_DIRECTORY = Path(__file__).with_name("keys")
MAX_KEY_BYTES = 2 * 10**6
RESPONSE_COLUMNS = ("id", "patient_id", "informant", "answered_at", "age_years")
"""The metadata columns that a key's `[columns]` table may map to, besides the items."""

_ITEM_RANGE_PATTERN = re.compile(r"(\d{1,4})-(\d{1,4})")


def list_built_in_keys() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_KEYS_DIRECTORY.glob("*.toml"))


def find_key(name: str) -> Key:
    """Load the built-in key called `name`, or else the key file at the path `name`."""
    path = (
        BUILT_IN_KEYS_DIRECTORY / f"{name.lower()}.toml"
        if name.lower() in list_built_in_keys()
        else Path(name)
    )
    try:
        with path.open("rb") as file:
            return load_key(file.read(MAX_KEY_BYTES + 1), path.stem)
    except OSError as error:
        raise NightchartError(
            f"Cannot read the key {name}: {error.strerror}. Specify a file path or a built-in "
            f"key: {', '.join(list_built_in_keys())}."
        ) from None


def load_key(content: bytes | str, name: str = "key") -> Key:
    """Parse and validate TOML or `dump_key` JSON. `name` is the default for the key's name."""
    try:
        if len(content) > MAX_KEY_BYTES:
            raise ValueError(f"its size exceeds {MAX_KEY_BYTES // 10**6} MB")
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
        fields = msgspec.json.decode(text) if text.startswith("{") else tomllib.loads(text)
        key = msgspec.convert(_expand_shorthand(_apply_extends({"name": name} | fields)), Key)
        if validation_error := next(_iter_validation_errors(key), None):
            raise ValueError(validation_error)
    except UnicodeError:
        raise NightchartError(f"The key {name} is not valid UTF-8. Save it as UTF-8.") from None
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise NightchartError(
            f"The key {name} is not valid: {error}. Correct it; docs/reference/keys.md has the "
            "format."
        ) from None
    return key


def dump_key(key: Key) -> bytes:
    """Serialize `key` as JSON with `extends` resolved, so later releases cannot alter it."""
    return msgspec.json.encode(key)


def _apply_extends(fields: dict[str, Any]) -> dict[str, Any]:
    """Merge `fields` over the built-in key that `extends` names.

    Tables are merged one level deep. Every other field is replaced.
    """
    if (base := fields.pop("extends", None)) is None:
        return fields
    if base not in list_built_in_keys():
        raise ValueError(f"`extends` is {base!r}, not one of {', '.join(list_built_in_keys())}")
    merged_fields: dict[str, Any] = msgspec.json.decode(dump_key(find_key(base)))
    for name, value in fields.items():
        is_table = isinstance(value, dict) and isinstance(merged_fields.get(name), dict)
        merged_fields[name] = merged_fields[name] | value if is_table else value
    return merged_fields


def _expand_shorthand(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert numeric ids to strings, and expand item ranges such as "1-9".

    Fields of the wrong type are left unchanged, for `msgspec.convert` to report.
    """

    def get_table(name: str) -> dict[str, Any]:
        return fields[name] if isinstance(fields.get(name), dict) else {}

    item_lists = [
        (scale, "items") for scale in get_table("scales").values() if isinstance(scale, dict)
    ]
    for parent_table, name in [*item_lists, (fields, "short_form")]:
        if isinstance(parent_table.get(name), list):
            parent_table[name] = list(
                _expand_item_ranges(map(str, parent_table[name]), get_table("items"))
            )
    if isinstance(fields.get("ignored_items"), list):
        fields["ignored_items"] = list(_expand_number_ranges(fields["ignored_items"]))
    if isinstance(fields.get("no_answer"), list):
        fields["no_answer"] = list(map(str, fields["no_answer"]))
    get_table("columns").update({name: str(item) for name, item in get_table("columns").items()})
    return fields


def _expand_item_ranges(names: Iterable[str], items: Collection[str]) -> Iterator[str]:
    for name in names:
        match = None if name in items else _ITEM_RANGE_PATTERN.fullmatch(name)
        if match and match[1] in items and match[2] in items and int(match[1]) < int(match[2]):
            yield from map(str, range(int(match[1]), int(match[2]) + 1))
        else:
            yield name


def _expand_number_ranges(entries: Iterable[object]) -> Iterator[object]:
    for entry in entries:
        if match := re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", str(entry)):
            yield from range(int(match[1]), int(match[2] or match[1]) + 1)
        else:
            yield entry


def _iter_validation_errors(key: Key) -> Iterator[str]:
    """Yield a message for each defect in `key` that would fail later or give a wrong score."""
    if "total" not in key.scales:
        yield "it has no scale `total`"
    for name, options in key.options.items():
        for option, value in options.items():
            if key.get_option_value(name, option) != value:
                yield f"options `{name}` give {option!r} two values"
    for name, item in key.items.items():
        if item.options not in key.options:
            yield f"item {name} has the options `{item.options}`, which are not defined"
        if item.symptom and item.symptom not in SYMPTOMS:
            yield f"item {name}'s `symptom` is {item.symptom!r}, not one of IA1-IA9 and HI1-HI9"
        if item.symptom and item.counts_from is None:
            yield f"item {name} has a symptom, so it needs `counts_from`"
        min_value, max_value = key.get_value_range(name)
        if item.counts_from is not None and not min_value < item.counts_from <= max_value:
            yield (
                f"item {name}'s `counts_from` is {item.counts_from:g}, but must be greater than "
                f"{min_value:g} and at most {max_value:g}"
            )
    target_by_name: dict[str, str] = {}
    for name, target in [*zip(key.items, key.items, strict=True), *key.columns.items()]:
        if target not in key.items and target not in RESPONSE_COLUMNS:
            yield f"the column {name!r} is mapped to the undefined item {target}"
        first_target = target_by_name.setdefault(normalize_text(name), target)
        if first_target != target:
            yield f"the name {name!r} matches items {target} and {first_target}"
    item_lists = {f"the scale `{name}`": scale.items for name, scale in key.scales.items()}
    for description, items in (item_lists | {"`short_form`": key.short_form}).items():
        for item_id in items:
            if item_id not in key.items:
                yield f"{description} lists the undefined item {item_id}"
        if len(set(items)) < len(items):
            yield f"{description} lists an item twice"
    for name, scale in key.scales.items():
        for item_id in scale.items:
            if scale.method == "count" and key.items[item_id].counts_from is None:
                yield f"the scale `{name}` counts item {item_id}, which has no `counts_from`"
    for name, screen in key.screens.items():
        for scale_name in screen.at_least.keys() - key.scales.keys():
            yield f"the screen `{name}` refers to the undefined scale `{scale_name}`"
