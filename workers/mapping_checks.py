"""Describe how a mapping reads its source table, for `nightchart check`."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from db.source.diagnostics import SourceDiagnostics
from db.source.relation import Relation
from db.source.versions import VersionMethod
from nightchart.printable import replace_unprintable

# A column with more distinct values is no status column, and may hold patient data.
MAX_STATUS_COUNT = 20
_MAX_STATUS_LENGTH = 40
_STATUS_COLUMN_PATTERN = re.compile(
    r"stat|sts|cancel|retract|void|delet|final|(?<![a-z])(?:del|cncl)(?![a-z])|상태|취소|삭제",
    re.IGNORECASE,
)
_DRAFT_STATUSES = ("draft", "preliminary", "partial", "registered", "in-progress")

type _Messages = Iterator[tuple[Literal["ok", "warning"], str]]


def describe_version_method(pool: str, relation: Relation[Any], method: VersionMethod) -> str:
    if method != "hash":
        return f"Runs find changes by {method}, and hash only those records and a rotating share."
    message = "Every run hashes every record: a view has no xmin, and a column grant hides it."
    if hasattr(relation.mapping.columns, "updated_at"):
        message += f" To read less, name a version column as `updated_at` under [{pool}.columns]."
    return message


def check_mapping(relation: Relation[Any], diagnostics: SourceDiagnostics) -> _Messages:
    """Yield the column of each role, and the counts of each `where` value, status and bad date."""
    columns = dict(relation.mapping.columns)
    mapped_roles = ", ".join(
        f"{role} = {columns[role]} ({relation.get_column_type(role)})" for role in relation.roles
    )
    unmapped_roles = ", ".join(role for role in columns if role not in relation.roles)
    yield (
        "ok",
        f"Columns: {mapped_roles}." + f" No column for {unmapped_roles}." * bool(unmapped_roles),
    )
    qualifier = " in the sample" if diagnostics.sample else ""
    for column, counts in diagnostics.where_counts.items():
        summary = ", ".join(f'"{value}" {count:,}' for value, count in counts.items())
        if all(counts.values()):
            yield "ok", f"Rows by `where` value of {column}{qualifier}: {summary}."
        else:
            yield (
                "warning",
                f"A `where` value of {column} matches no row{qualifier}: {summary}. Check its "
                "spelling and letter case.",
            )
    if "status" in relation.roles:
        yield from _check_statuses(relation, diagnostics.status_counts, qualifier)
    elif columns.get("status"):
        yield from _check_unmapped_status(relation)
    if diagnostics.invalid_date_count:
        yield (
            "warning",
            f"Values of {columns[relation.date_role]}{qualifier} that are not a date with the year "
            f"first: {diagnostics.invalid_date_count:,}. Their records have no date, so a filter "
            "by date omits them. Cast the column in a view.",
        )


def _check_statuses(
    relation: Relation[Any], counts: dict[str | None, int], qualifier: str
) -> _Messages:
    if len(counts) > MAX_STATUS_COUNT:
        yield "warning", f"The status column has {len(counts):,} values. Check `status`."
        return
    mapping = relation.mapping
    meanings: dict[str | None, str] = dict.fromkeys(_DRAFT_STATUSES, "not final")
    meanings |= {status.strip().lower(): "final" for status in mapping.final_statuses}
    meanings |= {status.strip().lower(): "withdrawn" for status in mapping.withdrawn_statuses}
    known = [
        f"{_format_status(status)} {count:,} ({meanings[status]})"
        for status, count in counts.items()
        if status in meanings
    ]
    unknown = [
        f"{_format_status(status)} {count:,}"
        for status, count in counts.items()
        if status not in meanings
    ]
    if known:
        yield "ok", f"Statuses{qualifier}: {', '.join(known)}."
    if unknown:
        yield (
            "warning",
            f"Unknown statuses{qualifier}, which are skipped as not_final: {', '.join(unknown)}. "
            "Add any that is not a draft to `final_statuses` or `withdrawn_statuses`.",
        )


def _check_unmapped_status(relation: Relation[Any]) -> _Messages:
    used_columns = {*dict(relation.mapping.columns).values(), *relation.mapping.where}
    candidates = [
        name
        for name in relation.column_types
        if name not in used_columns and _STATUS_COLUMN_PATTERN.search(name)
    ]
    if candidates:
        yield (
            "warning",
            "No status column is mapped, so drafts and cancelled records are scored too. If "
            f'{" or ".join(candidates)} is one, set `status` to it; if not, set status = "".',
        )
    else:
        yield "ok", "There is no status column, so every record is final."


def _format_status(status: str | None) -> str:
    return "NULL" if status is None else f'"{replace_unprintable(status[:_MAX_STATUS_LENGTH])}"'
