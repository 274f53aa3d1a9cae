"""Carry a list's filters, and the user's position in it, through the URLs of the pages it opens."""

from collections.abc import Mapping
from urllib.parse import urlencode

from flask import has_request_context, request

# `search` is an encrypted search term.
FILTER_FIELDS = (
    "search", "state", "from", "to", "department", "diagnosis", "diagnosis_status", "min_iq",
    "max_iq", "flag", "verdict", "label",
)  # fmt: skip
POSITION_FIELD = "at"  # The ledger id of the row that was opened.


def build_url(path: str, parameters: Mapping[str, object]) -> str:
    """Return `path` with those of `parameters` that have a value. It replaces any query string."""
    query_string = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path.partition('?')[0]}?{query_string}".removesuffix("?")


def append_list_query(path: str) -> str:
    """Return `path` with the list and position that the current request has, if it has any."""
    if not has_request_context() or POSITION_FIELD not in request.args:
        return path
    names = (*FILTER_FIELDS, "section", "page", POSITION_FIELD)
    return build_url(path, {name: request.args.get(name) for name in names})
