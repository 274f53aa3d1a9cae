"""The links from a report's or patient's page back to its list, and on to the list's next row."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from flask import g, request

from db.worklist import entries, scope, users
from web.worklist.indexer import update_index
from web.worklist.list_links import POSITION_FIELD
from web.worklist.lists.query import MAX_PAGES, ListQuery, Section, parse_list_query
from web.worklist.lists.responses import load_response_rows
from web.worklist.pages import RequestRejectedError, get_patient_path, get_report_path
from web.worklist.service import get_service
from web.worklist.verified_entries import select_unchanged_entries

FIRST_CHUNK_SIZE = 3  # The next row is almost always among the first few candidates.


@dataclass(frozen=True)
class ListNavigation:
    back_url: str
    next_url: str | None
    next_caption: str  # A key of the translations.


class _Row(NamedTuple):
    record_id: int
    patient_id: str | None
    path: str  # Of the report's page, or for a response of the patient's.
    patient_path: str


def navigate_from_report(record_id: int, is_source_readable: bool) -> ListNavigation:
    """Without a list in the URL, the next report is the next one that awaits a verdict."""
    position = _ListPosition(record_id, {"section": "open"})
    caption = "next_open" if position.section.list_name == "open" else "next_report"
    next_urls = (
        position.build_url(row.path, row.record_id)
        for row in position.iter_next_rows(is_source_readable)
        if row.record_id != record_id
    )
    return ListNavigation(position.back_url, next(next_urls, None), caption)


def navigate_from_patient(
    record_id: int, patient_id: str | None, is_source_readable: bool
) -> ListNavigation:
    """Without a list in the URL, the next patient is the next one who has an open flag."""
    position = _ListPosition(record_id, {"state": "flagged"})
    caption = "next_flagged" if position.section.has_flags else "next_patient"
    next_urls = (
        position.build_url(row.patient_path, row.record_id)
        for row in position.iter_next_rows(is_source_readable)
        if row.record_id != record_id and not (patient_id and row.patient_id == patient_id)
    )
    return ListNavigation(position.back_url, next(next_urls, None), caption)


class _ListPosition:
    """The position that the request's URL has, or else that of `record_id` in a default list."""

    def __init__(self, record_id: int, default_arguments: dict[str, str]) -> None:
        requested_query = _parse_requested_query()
        self._query = query = requested_query or parse_list_query(default_arguments)
        self.section: Section = query.list_sections()[0]
        section = self.section
        requested_id = request.args.get(POSITION_FIELD, 0, type=int)
        self._position_id = requested_id if 0 < requested_id < 2**63 else record_id
        is_index_current = update_index(get_service(), max_batch_count=1)
        with get_service().open_transaction() as cursor:
            self._record_ids = scope.select_list(
                cursor,
                g.user,
                section.list_name,
                section.filters,
                users.read_new_report_cutoff(cursor, g.user).run_id,
                limit=(query.page + 1) * section.page_size,
                position_id=self._position_id,
                is_index_current=is_index_current,
            )
        back_url = query.build_back_url(
            section, self._get_page(self._position_id), self._position_id
        )
        self.back_url = back_url if requested_query else "/"

    def build_url(self, path: str, record_id: int) -> str:
        return self._query.build_row_url(path, self.section, self._get_page(record_id), record_id)

    def iter_next_rows(self, is_source_readable: bool) -> Iterator[_Row]:
        """Yield the later rows that the source still has, unchanged and in the user's scope."""
        record_ids = self._list_next_ids()
        for chunk in filter(None, (record_ids[:FIRST_CHUNK_SIZE], record_ids[FIRST_CHUNK_SIZE:])):
            if self.section.has_responses:
                yield from _iter_response_rows(chunk)
            else:
                yield from _iter_report_rows(chunk, is_source_readable)

    def _list_next_ids(self) -> list[int]:
        """A list of work wraps around, so that a user can skip a row and return to it later."""
        record_ids, page_size = self._record_ids, self.section.page_size
        start = end = (self._query.page - 1) * page_size
        if self._position_id in record_ids:
            end = record_ids.index(self._position_id)
            start = end + 1
        is_work_list = self.section.list_name == "open" or self.section.has_flags
        return (record_ids[start:] + (record_ids[:end] if is_work_list else []))[:page_size]

    def _get_page(self, record_id: int) -> int:
        if record_id not in self._record_ids:
            return self._query.page
        return min(self._record_ids.index(record_id) // self.section.page_size + 1, MAX_PAGES)


def _iter_report_rows(record_ids: list[int], is_source_readable: bool) -> Iterator[_Row]:
    with get_service().open_transaction() as cursor:
        current_entries = entries.read_entries(cursor, g.user, record_ids)
    if is_source_readable:
        current_entries, _ = select_unchanged_entries(g.user, current_entries)
    for entry in current_entries:
        report, patient_path = entry.report, get_patient_path(entry.record_id)
        yield _Row(entry.record_id, report.patient_id, get_report_path(report.id), patient_path)


def _iter_response_rows(record_ids: list[int]) -> Iterator[_Row]:
    rows, _ = load_response_rows(record_ids)
    for row in sorted(rows, key=lambda row: record_ids.index(row.response.record_id)):
        path = get_patient_path(row.page_record_id)
        yield _Row(row.response.record_id, row.response.patient_id, path, path)


def _parse_requested_query() -> ListQuery | None:
    """Return None for an invalid query, which must not prevent a user from saving a form."""
    with suppress(RequestRejectedError):
        if (
            POSITION_FIELD in request.args
            and (query := parse_list_query(request.args)).list_sections()
        ):
            return query
    return None
