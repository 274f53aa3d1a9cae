"""Load the built-in word lists, merged with a site's additions from NIGHTCHART_LEXICON.

Every addition is validated on first use of any list, so an invalid entry raises `NightchartError`
before it can change a result or fail a model's probe. Instruments are the exception: a malformed
file or entry is logged and skipped.
"""

import hashlib
import logging
import os
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from nightchart.errors import NightchartError
from nightchart.text.normalization import normalize_cell, normalize_key

log = logging.getLogger(__name__)

Table = dict[str, Any]

_BUILT_IN_DIRECTORY = Path(__file__).parent
_CUE_FILES = ("cues-en", "cues-ko")
_ANSWER_KEYS = ("phrases.yes", "phrases.no", "phrases.unsure")  # A checklist's, in a cue file.


def load(name: str) -> Table:
    """Return the tables of `<name>.toml`. A site's entries precede the built-in ones in a list."""
    return _merge_tables(_read_built_in_file(name), _load_additions().get(name, {}), name)


def load_separately(name: str) -> tuple[Table, Table]:
    """Return the built-in tables of `<name>.toml` and the site's, for the caller to validate."""
    return _read_built_in_file(name), _load_additions().get(name, {})


def additions_digest() -> str:
    """Return a hash of the site's entries, or "" if it has none. Comments do not change it."""
    additions = {name: table for name, table in _load_additions().items() if table}
    return hashlib.sha256(repr(additions).encode()).hexdigest()[:8] if additions else ""


def _read_built_in_file(name: str) -> Table:
    return tomllib.loads((_BUILT_IN_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _load_additions() -> dict[str, Table]:
    """Read and validate the site's files, and return their tables by file stem."""
    if not (directory := os.environ.get("NIGHTCHART_LEXICON")):
        return {}
    file_names = sorted(path.name for path in _BUILT_IN_DIRECTORY.glob("*.toml"))
    additions = {}
    path = Path(directory)
    try:
        for path in sorted(Path(directory).iterdir()):
            if path.name == "instruments.toml":
                additions[path.stem] = _read_optional_file(path)
            elif path.name in file_names:
                additions[path.stem] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            elif ".toml" in path.name.lower() and not path.name.startswith("."):
                raise NightchartError(
                    f"{path} would be ignored. Name it {' or '.join(file_names)}."
                )
    except OSError as error:
        raise NightchartError(
            f"Cannot read {path}: {error.strerror}. NIGHTCHART_LEXICON must name a directory."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise NightchartError(f"{path} is not TOML in UTF-8: {error}. Correct it.") from None
    for name, table in additions.items():
        if name != "instruments":
            _validate_entries(name, table)
    return additions


def _read_optional_file(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        log.warning("%s is skipped, as it is not TOML in UTF-8: %s. Correct it.", path, error)
        return {}


def _merge_tables(built_in: Table, additions: Table, key_path: str) -> Table:
    merged = dict(built_in)
    for key, added in additions.items():
        match built_in.get(key), added:
            case list(entries), list() if {*map(type, added)} <= ({*map(type, entries)} or {str}):
                merged[key] = [*added, *entries]
            case dict(table), dict():
                merged[key] = _merge_tables(table, added, f"{key_path}.{key}")
            case _:
                raise NightchartError(
                    f"In NIGHTCHART_LEXICON, {key_path}.{key} adds to no list of its kind. "
                    f"The keys there are {', '.join(built_in)}."
                )
    return merged


def _validate_entries(name: str, additions: Table) -> None:
    """Raise `NightchartError` for an entry that is empty, punctuation or another measure's name."""
    merged = _merge_tables(_read_built_in_file(name), additions, name)
    for key, entry in _iter_entries(additions):
        if not (characters := normalize_cell(entry)):
            problem = "is empty"
        elif not normalize_key(entry) and not _is_legal_symbol(name, key, characters):
            problem = "is only punctuation"
        elif name == "measures" and (other_key := _find_other_measure(merged, key, entry)):
            problem = f"is also a name in {other_key}"
        else:
            continue
        raise NightchartError(
            f"In NIGHTCHART_LEXICON, {name}.toml has {entry!r} in {key}, which {problem}. "
            "Remove or correct that entry."
        )


def _is_legal_symbol(name: str, key: str, characters: str) -> bool:
    """Return whether list `key` of file `name` may hold `characters`, which are not alphanumeric.

    A list of regexes may. So may a list that has built-in symbols, if `characters` has no ASCII
    punctuation other than theirs. All lists of checklist answers count as one.
    """
    if key.startswith("patterns."):
        return True
    names, keys = (_CUE_FILES, _ANSWER_KEYS) if key in _ANSWER_KEYS else ([name], [key])
    symbols = "".join(
        entry
        for built_in_name in names
        for built_in_key, entry in _iter_entries(_read_built_in_file(built_in_name))
        if built_in_key in keys and not normalize_key(entry)
    )
    return bool(symbols) and all(symbol in symbols or not symbol.isascii() for symbol in characters)


def _find_other_measure(measures: Table, key: str, entry: str) -> str | None:
    """Return the key of a list that has `entry` as the name of another measure than `key`'s."""
    table_name, _, measure = key.partition(".")
    name_tables = ("measures", "loose")
    if table_name not in name_tables:
        return None
    for other_table_name in name_tables:
        for other_measure, names in measures[other_table_name].items():
            if other_measure != measure and normalize_key(entry) in map(normalize_key, names):
                return f"{other_table_name}.{other_measure}"
    return None


def _iter_entries(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each string of each list under `value`, with the list's dotted key."""
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield from _iter_entries(child, f"{key}.{child_key}" if key else child_key)
    elif isinstance(value, list):
        for child in value:
            yield from [(key, child)] if isinstance(child, str) else _iter_entries(child, key)
