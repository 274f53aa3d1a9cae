"""Stream the current results from the database.

The `*_results` view of each pool defines what is current, both for this module and for the
`current_*` views. The field names of a row class select the view's columns.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from types import UnionType
from typing import Any, get_args, get_origin

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import fields

from db.connection import Cursor, fetch_all, fetch_one
from db.results.score_history import CORRECTED_MEASURES_SQL, EARLIER_COUNTS_SQL
from nightchart.exports.rows import (
    CurrentFlag,
    CurrentItem,
    CurrentReport,
    CurrentResponse,
    ReportScores,
    ReportVerdict,
    RowSet,
)

ROWS_PER_FETCH = 1000
REPORTS_VIEW = "nightchart.report_results"
ITEMS_VIEW = "nightchart.item_results"
ANSWERS_VIEW = "nightchart.answer_results"

_VERDICT_SQL = f"""(
    SELECT to_json(verdict) FROM (
        SELECT {", ".join(ReportVerdict.__struct_fields__)} FROM nightchart.current_verdicts
        WHERE record_id = result.record_id
    ) AS verdict
) AS verdict"""
_REPORTS_WITH_VERDICTS_SQL = f"(SELECT *, {_VERDICT_SQL} FROM {REPORTS_VIEW} AS result) AS reports"
_FLAGS_WITH_VERDICTS_SQL = f"""(
    SELECT *, report_id AS id, {_VERDICT_SQL} FROM nightchart.flag_results AS result
) AS flags"""

_FILTER_CONDITIONS = {
    "since": "authored_at >= %(since)s",
    "before": "authored_at < %(before)s",
    "departments": "department = ANY(%(departments)s)",
    "states": "state = ANY(%(states)s)",
}


@dataclass(frozen=True)
class ResultFilter:
    """Restricts the exported results. Each field is a query parameter, and is ignored if empty."""

    since: datetime | None = None
    before: datetime | None = None
    departments: Sequence[str] = ()
    states: Sequence[str] = ()

    def build_condition(self, base_condition: str) -> str:
        conditions = (
            condition for name, condition in _FILTER_CONDITIONS.items() if getattr(self, name)
        )
        return " AND ".join([base_condition, *conditions])

    def format_for_log(self) -> str:
        """Format the nonempty fields for the access log."""
        return "".join(f"; {name} {value}" for name, value in vars(self).items() if value)


NO_FILTER = ResultFilter()


def iter_current_reports(
    cursor: Cursor, result_filter: ResultFilter = NO_FILTER
) -> Iterator[CurrentReport]:
    return (report for _, report in _iter_reports(cursor, "is_current", result_filter))


def iter_read_reports(
    cursor: Cursor, result_filter: ResultFilter
) -> Iterator[tuple[int, CurrentReport]]:
    """Yield (ledger id, report) for the states that have facts."""
    return _iter_reports(cursor, "state IN ('scored', 'needs_review', 'extracted')", result_filter)


def iter_ever_read_reports(
    cursor: Cursor, result_filter: ResultFilter
) -> Iterator[tuple[int, CurrentReport]]:
    """Yield every report that ever had a result, since another system may still store it."""
    return _pair_with_generations(cursor, _iter_reports(cursor, "was_judged", result_filter))


def iter_ever_read_scores(
    cursor: Cursor, result_filter: ResultFilter
) -> Iterator[tuple[int, ReportScores]]:
    rows = iter_view_rows(
        cursor,
        f"""{REPORTS_VIEW} LEFT JOIN ({EARLIER_COUNTS_SQL}) AS earlier USING (record_id)
            LEFT JOIN ({CORRECTED_MEASURES_SQL}) AS corrected USING (record_id)""",
        ReportScores,
        result_filter.build_condition("was_judged"),
        force_nested_loop=False,
        **vars(result_filter),
    )
    return _pair_with_generations(cursor, rows)


def iter_current_flags(cursor: Cursor, result_filter: ResultFilter) -> Iterator[CurrentFlag]:
    """Yield the flags. `result_filter` applies to a flag's report, or else to its response."""
    rows = iter_view_rows(
        cursor,
        _FLAGS_WITH_VERDICTS_SQL,
        CurrentFlag,
        result_filter.build_condition("true"),
        "record_id, rule_rank, start_char, flag_id",
        **vars(result_filter),
    )
    return (flag for _, flag in rows)


def iter_current_items(
    cursor: Cursor, result_filter: ResultFilter = NO_FILTER
) -> Iterator[CurrentItem]:
    """Yield the current item mappings. Only `result_filter.states` may be set."""
    condition, order = result_filter.build_condition("is_current"), "instrument, length(id), id"
    return (
        item
        for _, item in iter_view_rows(
            cursor, ITEMS_VIEW, CurrentItem, condition, order, **vars(result_filter)
        )
    )


def iter_responses(cursor: Cursor, result_filter: ResultFilter) -> Iterator[CurrentResponse]:
    return (response for _, response in _iter_responses(cursor, "is_current", result_filter))


def iter_ever_scored_responses(
    cursor: Cursor, result_filter: ResultFilter
) -> Iterator[tuple[int, CurrentResponse]]:
    return _pair_with_generations(cursor, _iter_responses(cursor, "was_judged", result_filter))


def count_undated(cursor: Cursor, pool: str, result_filter: ResultFilter) -> tuple[int, bool]:
    """Return how many records only a missing date excludes, and whether any record has a date."""
    undated_filter = replace(result_filter, since=None, before=None)
    in_pool = "pool = %(pool)s AND state <> 'withdrawn'"
    undated_count, has_dates = fetch_one(
        cursor,
        f"""
        SELECT count(*) AS undated, EXISTS (
            SELECT FROM nightchart.ledger WHERE {in_pool} AND authored_at IS NOT NULL
        )
        FROM nightchart.ledger
        WHERE {undated_filter.build_condition(in_pool)} AND authored_at IS NULL
        """,
        pool=pool,
        **vars(undated_filter),
    )
    return undated_count, has_dates


ROW_READERS: dict[RowSet, Callable[[Cursor, ResultFilter], Iterator[Any]]] = {
    "reports": iter_current_reports,
    "read_reports": iter_read_reports,
    "ever_read_reports": iter_ever_read_reports,
    "ever_read_scores": iter_ever_read_scores,
    "flags": iter_current_flags,
    "items": iter_current_items,
    "responses": iter_responses,
    "ever_scored_responses": iter_ever_scored_responses,
}


def _pair_with_generations[Row](
    cursor: Cursor, rows: Iterator[tuple[int, Row]]
) -> Iterator[tuple[int, Row]]:
    """Replace the ledger id in each of `rows` with the number of earlier records of its key."""
    query = "SELECT id, generation FROM nightchart.ledger WHERE generation > 0"
    generations = dict(fetch_all(cursor, query))
    return ((generations.get(record_id, 0), row) for record_id, row in rows)


def _iter_responses(
    cursor: Cursor, condition: str, result_filter: ResultFilter
) -> Iterator[tuple[int, CurrentResponse]]:
    condition = result_filter.build_condition(condition)
    return iter_view_rows(cursor, ANSWERS_VIEW, CurrentResponse, condition, **vars(result_filter))


def _iter_reports(
    cursor: Cursor, condition: str, result_filter: ResultFilter
) -> Iterator[tuple[int, CurrentReport]]:
    return iter_view_rows(
        cursor,
        _REPORTS_WITH_VERDICTS_SQL,
        CurrentReport,
        result_filter.build_condition(condition),
        **vars(result_filter),
    )


def iter_view_rows[Row: Struct](
    cursor: Cursor,
    view: str,
    row_class: type[Row],
    condition: str = "is_current",
    order: str = "record_id",
    force_nested_loop: bool = True,
    **parameters: Any,
) -> Iterator[tuple[int, Row]]:
    """Yield (ledger id, row) from one snapshot of `view`. A ledger id never changes.

    A field that is a list or a dict is parsed from its JSON, and one that is `Raw` is left as JSON.
    If `force_nested_loop` is false, the planner chooses the join method, which suits a view that
    has no evidence.
    """
    columns, parsers = [], []
    for index, field in enumerate(fields(row_class)):
        if parser := _get_json_parser(field.type):
            parsers.append((index, parser))
        columns.append(f"coalesce({field.name}::text, 'null')" if parser else field.name)
    query = f"SELECT record_id, {', '.join(columns)} FROM {view} WHERE {condition} ORDER BY {order}"
    for record_id, *cells in _stream_rows(cursor, query, parameters, force_nested_loop):
        for index, parse in parsers:
            cells[index] = parse(cells[index])
        yield record_id, row_class(*cells)


def _get_json_parser(annotation: Any) -> Callable[[str], Any] | None:
    if annotation is Raw:
        return Raw
    member_types = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    is_json = any(get_origin(member_type) in (list, dict) for member_type in member_types)
    return Decoder(annotation).decode if is_json else None


def _stream_rows(
    cursor: Cursor, query: str, parameters: dict[str, Any], force_nested_loop: bool
) -> Iterator[tuple[Any, ...]]:
    # The same transaction, without the overhead of named tuples.
    tuple_cursor = cursor.connection.cursor()
    tuple_cursor.execute(
        f"""
        -- Force index lookups. A hash or merge join would spill all evidence to disk.
        SET LOCAL enable_hashjoin = {not force_nested_loop};
        SET LOCAL enable_mergejoin = {not force_nested_loop};
        SET LOCAL cursor_tuple_fraction = 1;
        DECLARE results NO SCROLL CURSOR FOR {query};
        SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL enable_mergejoin TO DEFAULT
        """,
        parameters or None,
    )
    while True:
        tuple_cursor.execute(f"FETCH {ROWS_PER_FETCH} FROM results")
        if not tuple_cursor.rowcount:
            break
        yield from tuple_cursor.fetchall()
    tuple_cursor.execute("CLOSE results")
