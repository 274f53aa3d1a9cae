"""Divide one instrument's responses into periods, each with one key and one coding."""

from bisect import bisect_right
from collections import Counter
from typing import Any

from msgspec.structs import replace
from psycopg2.sql import SQL, Composable, Literal

from db.answer_keys import KeyApproval
from db.connection import Cursor
from db.queue import discovery
from db.queue.recent_records import list_recent_keys
from db.source.reader import Source
from nightchart.answers.coding_periods import (
    UNDATED,
    DatedEvidence,
    find_coding_periods,
    tally_dated_codes,
)
from nightchart.answers.key_set import ApprovedKey, parse_response
from nightchart.answers.keyfiles import load_key
from nightchart.answers.records import Response

# While no coding is in doubt, only this many of the latest responses are read,
RECENT_RESPONSE_COUNT = 5000
# unless more than this many older ones have changed.
MAX_UNREAD_CHANGE_COUNT = 20


def build_key_periods(
    cursor: Cursor,
    source: Source,
    approvals: list[KeyApproval],
    instruments: list[str],
    previous: ApprovedKey | None,
) -> ApprovedKey:
    """Return the periods of the form that the source names `instruments`.

    The coding is judged here, once per form, so that no result depends on the rest of its batch.
    `previous` is the last run's result, which is reused unless the responses contradict it.
    """
    schedule = [
        ApprovedKey(approval.content, starts_on=str(approval.applies_from or ""))
        for approval in approvals
    ]
    undoubted = _link_periods(schedule)
    if not instruments:
        return undoubted
    relation = source.required_relation
    if previous and _list_keys(previous) == _list_keys(undoubted):
        if not discovery.count_differences(cursor, "answers", instruments):
            return previous
        if not any(period.doubts for period in previous.periods):
            keys = list_recent_keys(cursor, "answers", instruments, RECENT_RESPONSE_COUNT)
            key_filter = relation.build_key_filter(keys) if keys else SQL("false")
            evidence = _tally_responses(source, schedule, key_filter)
            oldest_date = min((date for tally in evidence for _, date, _ in tally), default=None)
            unread_count = discovery.count_differences(cursor, "answers", instruments, oldest_date)
            if (
                unread_count <= MAX_UNREAD_CHANGE_COUNT
                and _split_by_coding(schedule, evidence) == undoubted
            ):
                return undoubted
    instrument_filter = (
        relation.get_column("instrument") + SQL("::text IN ") + Literal(tuple(instruments))
    )
    return _split_by_coding(schedule, _tally_responses(source, schedule, instrument_filter))


def _link_periods(periods: list[ApprovedKey]) -> ApprovedKey:
    return replace(periods[0], later_periods=periods[1:])


def _list_keys(approved_key: ApprovedKey) -> list[tuple[str, str]]:
    """Return the start date and key of each period whose key differs from the preceding one."""
    keys: list[tuple[str, str]] = []
    for period in approved_key.periods:
        if not keys or keys[-1][1] != period.key:
            keys.append((period.starts_on, period.key))
    return keys


def _split_by_coding(schedule: list[ApprovedKey], evidence: list[DatedEvidence]) -> ApprovedKey:
    return _link_periods(
        [
            ApprovedKey(approved_key.key, doubts, starts_on=start_date)
            for approved_key, tally in zip(schedule, evidence, strict=True)
            for start_date, doubts in find_coding_periods(tally, approved_key.starts_on).items()
        ]
    )


def _tally_responses(
    source: Source, schedule: list[ApprovedKey], condition: Composable
) -> list[DatedEvidence]:
    """Return the evidence of the responses that match `condition` under each key of `schedule`."""
    keys = [load_key(approved_key.key) for approved_key in schedule]
    start_dates = [approved_key.starts_on for approved_key in schedule]

    def tally_batch(rows: list[Any]) -> dict[int, DatedEvidence]:
        responses_by_index: dict[int, list[Response]] = {}
        for (body,) in rows:
            response = parse_response(source.decode(body))
            if response.answered_at or start_dates == [""]:
                index = bisect_right(start_dates, response.answered_at or UNDATED) - 1
                responses_by_index.setdefault(index, []).append(response)
        return {
            index: tally_dated_codes(keys[index], responses)
            for index, responses in responses_by_index.items()
            if index >= 0
        }

    relation = source.required_relation
    # Without OFFSET 0, the test of `reason` would build each body a second time.
    query = SQL("SELECT {} FROM ({} OFFSET 0) AS responses WHERE reason IS NULL").format(
        relation.build_input_expression(),
        relation.build_records_query("body, authored, reason", condition),
    )
    evidence: list[DatedEvidence] = [Counter() for _ in schedule]
    for tallies in source.map_row_batches(query, tally_batch):
        for index, tally in tallies.items():
            evidence[index].update(tally)
    return evidence
