"""Read the current version of each resource in a FHIR file."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from nightchart.errors import NightchartError
from nightchart.files import MAX_FILE_MEGABYTES

log = logging.getLogger(__name__)

REFERENCE_PATTERN = re.compile(r"(?:.*/)?([A-Z][A-Za-z]+)/([^/?]+)(?:/_history/[^/]+)?")
"""A relative or absolute literal reference. Its groups are the resource type and id."""

_SNIFF_BYTES = 2**16
_COMMENT_PREFIXES = ("#", "//", "```")


class _Entry(NamedTuple):
    resource: Any  # None if it is unparsable.
    is_history: bool = False


def read_resources(path: Path) -> list[Any] | None:
    """Read the resources in a FHIR file: one resource, a Bundle, a JSON array or NDJSON.

    Returns None if `path` is not FHIR. An unparsable line is a None element in the list.
    """
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_MEGABYTES * 10**6:
            return None
        with path.open("rb") as file:
            prefix = file.read(_SNIFF_BYTES)
            if b'"resourceType"' not in prefix.replace(b"\0", b""):
                return None
            text = (prefix + file.read()).decode(json.detect_encoding(prefix))
    except OSError:
        return None  # The caller falls back to the table reader, which reports the error.
    except UnicodeError:
        raise NightchartError(f"{path} is FHIR but not valid UTF-8. Save it as UTF-8.") from None
    document = _parse_json(text)
    lines = (line.strip("\ufeff\x1a \t,") for line in text.replace("\r", "\n").split("\n"))
    documents = (
        [_parse_json(line) for line in lines if line and not line.startswith(_COMMENT_PREFIXES)]
        if document is None
        else [document]
    )
    match documents[-1:]:
        case [{"link": [*links]}] if "next" in [
            link.get("relation") for link in links if type(link) is dict
        ]:
            log.warning("The last FHIR Bundle has a `next` link. That page is not in the file.")
    resources = _select_current_versions(list(_iter_entries(documents)))
    if not any(resources):
        raise NightchartError(
            f"{path} is not valid FHIR JSON. Export it again, as a Bundle or as NDJSON."
        )
    return resources


def _parse_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.MsgspecError, RecursionError:
        return None


def _iter_entries(documents: Iterable[Any], is_history: bool = False) -> Iterator[_Entry]:
    for document in documents:
        match document:
            case [*resources]:
                yield from _iter_entries(resources)
            case {"resourceType": "Bundle", "entry": [*entries]}:
                resources = list(map(_get_entry_resource, entries))
                _resolve_bundle_references(entries)
                yield from _iter_entries(resources, document.get("type") == "history")
            case {"resourceType": str()}:
                yield _Entry(document, is_history)
            case _:
                yield _Entry(None)


def _get_entry_resource(entry: Any) -> Any:
    """Return the resource of a Bundle entry. A deletion becomes a version entered in error."""
    match entry:
        case {"request": {"method": "DELETE", "url": str(url)}} if (
            reference := REFERENCE_PATTERN.fullmatch(url)
        ):
            return {"resourceType": reference[1], "id": reference[2], "status": "entered-in-error"}
        case {"resource": resource}:
            return resource
    return None


def _resolve_bundle_references(entries: Sequence[Any]) -> None:
    """Replace, in place, each `subject` or `source` that is an entry's `fullUrl`, such as a URN."""
    references: dict[str, dict[str, Any]] = {}
    for entry in entries:
        match entry:
            case {"fullUrl": str(url), "resource": {"resourceType": str(kind), "id": str(name)}}:
                references[url] = {"reference": f"{kind}/{name}"}
            case {"fullUrl": str(url), "resource": {"identifier": [identifier, *_]}}:
                references[url] = {"reference": "", "identifier": identifier}
    for entry in entries if references else ():
        match entry:
            case {"resource": dict(resource)}:
                for target in (resource.get("subject"), resource.get("source")):
                    if isinstance(target, dict):
                        target.update(references.get(str(target.get("reference")), {}))


def _select_current_versions(entries: Sequence[_Entry]) -> list[Any]:
    indices_by_resource = defaultdict(list)
    for index, (resource, _) in enumerate(entries):
        if resource and isinstance(resource.get("id"), str):
            indices_by_resource[resource["resourceType"], resource["id"]].append(index)
    outdated_indices: set[int] = set()
    for indices in indices_by_resource.values():
        if len(indices) > 1 and (ranks := _rank_versions([entries[index] for index in indices])):
            indices.pop(ranks.index(max(ranks)))
            outdated_indices.update(indices)
    return [entry.resource for index, entry in enumerate(entries) if index not in outdated_indices]


def _rank_versions(versions: Sequence[_Entry]) -> list[tuple[float, ...]]:
    """Return a sort key for each version of one resource, or [] if their order is unknown."""
    parsers: dict[str, Callable[[str], float]] = {
        "lastUpdated": lambda text: datetime.fromisoformat(text).timestamp(),
        "versionId": int,  # Opaque in R4, but sequential on most servers.
    }
    columns: list[list[float]] = []
    for name, parse in parsers.items():
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            columns.append([parse(version.resource["meta"][name]) for version in versions])
    if all(version.is_history for version in versions):  # A history lists the newest first.
        columns.append([-index for index in range(len(versions))])
    return list(zip(*columns, strict=True))
