"""The access log. Callers must commit an entry before they display a result."""

from collections.abc import Iterable
from typing import Literal

from db.binary_copy import copy_rows
from db.connection import Cursor

AccessAction = Literal[
    "list", "search", "report", "answers", "not_found", "verdict", "review", "export", "compare",
    "sign_in", "sign_in_refused", "sign_out", "user_added", "user_removed", "link_made",
    "user_confirmed", "restore", "flag_closed", "correction", "cohort",
]  # fmt: skip


def record_access(
    cursor: Cursor,
    username: str,
    action: AccessAction,
    report_ids: Iterable[str] = (),
    detail: str | None = None,
) -> None:
    """Append an entry. `detail` must not contain a patient id, because `purge` skips this log."""
    row = (username, action, list(report_ids), detail)
    copy_rows(cursor, "nightchart.accesses", ["username", "action", "report_ids", "detail"], [row])
