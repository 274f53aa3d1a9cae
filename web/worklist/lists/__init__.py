"""The list pages: open and new reports, filtered lists, and the results of a search."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NoReturn

from flask import Blueprint, abort, g, redirect, request
from werkzeug import Response

from db.results.review import read_runs
from db.worklist import access_log, entries, scope, users
from db.worklist.entries import WorklistEntry
from nightchart.text.normalization import normalize_nfkc
from web.review.run_window import get_overdue_since
from web.review.translations import load_translations
from web.worklist.answers import log_answers_access
from web.worklist.indexer import MAX_BATCHES_PER_REQUEST, update_index
from web.worklist.list_links import build_url
from web.worklist.lists.cohort import MAX_COHORT_SIZE
from web.worklist.lists.filter_form import list_filter_options
from web.worklist.lists.query import MAX_PAGES, ListQuery, Section, parse_list_query
from web.worklist.lists.responses import ResponseRow, keep_one_row_per_patient, load_response_rows
from web.worklist.lists.search_terms import MAX_TERM_LENGTH, build_excerpt, encrypt_term
from web.worklist.pages import (
    RequestRejectedError,
    get_language,
    get_patient_path,
    get_report_path,
    render_error_page,
    render_page,
)
from web.worklist.service import get_service
from web.worklist.verdict_labels import load_labels
from web.worklist.verified_entries import verify_entries

blueprint = Blueprint("lists", __name__)


@dataclass
class SectionPage:
    """One page of a section. `entries` and `response_rows` are verified against the source."""

    section: Section
    record_ids: list[int]
    next_url: str | None
    last_page: int  # The last page that has a row, if it precedes the requested one.
    entries: list[WorklistEntry] = field(default_factory=list)
    response_rows: list[ResponseRow] = field(default_factory=list)

    @property
    def row_count(self) -> int:
        return len(self.entries) + len(self.response_rows)


@blueprint.get("/")
def show_lists() -> Response:
    query = parse_list_query(request.args)
    # The home page is complete without the index, so it does not wait for more than one batch.
    is_index_current = update_index(get_service(), MAX_BATCHES_PER_REQUEST if query.fields else 1)
    pages, cutoff = _select_pages(query, is_index_current)
    if len(pages) == 1 and pages[0].last_page < query.page:  # She has closed this page's rows.
        return redirect(query.build_list_url(pages[0].section, pages[0].last_page), 303)
    return _render_lists(query, pages, cutoff.viewed_at, is_index_current or not query.fields)


@blueprint.post("/search")
def search_patient() -> Response:
    """Search by POST, so that no URL, browser history or proxy log contains the search term."""
    search_term = request.form.get("patient", "")
    normalized_term = normalize_nfkc(search_term).strip()
    if not normalized_term:
        return redirect("/", 303)
    with get_service().open_transaction() as cursor:
        for patient_id in dict.fromkeys(
            [search_term, normalized_term, normalized_term.upper(), normalized_term.lower()]
        ):
            if record_ids := scope.find_by_patient_id(cursor, g.user, patient_id):
                return redirect(get_patient_path(record_ids[0]), 303)
        if scope.find_record_by_report_id(cursor, g.user, normalized_term):
            return redirect(get_report_path(normalized_term), 303)
    if len(search_term) > MAX_TERM_LENGTH:
        error = RequestRejectedError("long_search", 400, str(MAX_TERM_LENGTH))
        return render_error_page(error, search_term=search_term)
    return redirect(build_url("/", {"search": encrypt_term(search_term)}), 303)


def abort_not_found() -> NoReturn:
    """Log the request as `not_found` in a transaction of its own, and respond with status 404."""
    with get_service().open_transaction() as cursor:
        access_log.record_access(cursor, g.user.name, "not_found")
    abort(404)


def _select_pages(
    query: ListQuery, is_index_current: bool
) -> tuple[list[SectionPage], users.NewReportCutoff]:
    pages: list[SectionPage] = []
    with get_service().open_transaction() as cursor:
        cutoff = users.record_list_view(cursor, g.user)
        for section in query.list_sections():
            if section.name == "earlier" and any(
                page.section.name == "new" and page.next_url for page in pages
            ):
                break  # Its query would have to skip all new reports, possibly the whole table.
            end = query.page * section.page_size
            record_ids = scope.select_list(
                cursor,
                g.user,
                section.list_name,
                section.filters,
                cutoff.run_id,
                end + 1,
                is_index_current=is_index_current,
            )
            next_page = 1 if section.is_preview else query.page + 1
            has_more = len(record_ids) > end and next_page <= MAX_PAGES
            pages.append(
                SectionPage(
                    section,
                    record_ids[end - section.page_size : end],
                    query.build_list_url(section, next_page) if has_more else None,
                    last_page=max(len(record_ids) - 1, 0) // section.page_size + 1,
                )
            )
    return pages, cutoff


def _render_lists(
    query: ListQuery, pages: list[SectionPage], new_since: datetime | None, is_indexed: bool
) -> Response:
    """Read and verify the rows of `pages`, log the access to those that remain, and render them."""
    service, language = get_service(), get_language()
    report_ids, response_ids = (
        [id_ for page in pages if page.section.has_responses == value for id_ in page.record_ids]
        for value in (False, True)
    )
    with service.open_transaction() as cursor:
        stored_entries = entries.read_entries(cursor, g.user, report_ids)
        service.load_criteria(cursor, (entry.report.model_version for entry in stored_entries))
        labels = load_labels(cursor, stored_entries)
        departments = scope.get_user_departments(cursor, g.user)
        unmatched_scopes = scope.find_unmatched_scopes(cursor, g.user)
        overdue_since = get_overdue_since(read_runs(cursor), datetime.now(UTC))
    verified_entries, is_verified = verify_entries(g.user, stored_entries)
    response_rows, answers = load_response_rows(response_ids)
    with service.open_transaction() as cursor:
        shown_ids = (entry.report.id for entry in verified_entries.values())
        action: access_log.AccessAction = "search" if query.typed_term else "list"
        access_log.record_access(cursor, g.user.name, action, shown_ids)
        log_answers_access(cursor, g.user, [], answers)
    if query.typed_term and not any(page.section.has_flags for page in pages):
        patient_ids = {entry.report.patient_id for entry in verified_entries.values()}
        response_rows = keep_one_row_per_patient(response_rows, patient_ids)
    for page in pages:
        page.entries = list(filter(None, map(verified_entries.get, page.record_ids)))
        page.response_rows = response_rows if page.section.has_responses else []
    return render_page(
        "list.html",
        list_text=load_translations(language, __name__),
        query=query,
        pages=pages,
        search_term=query.typed_term,
        options=list_filter_options(query, departments, labels, language),
        build_excerpt=build_excerpt,
        build_url=build_url,
        max_cohort_size=MAX_COHORT_SIZE,
        new_since=new_since,
        overdue_since=overdue_since,
        unmatched_scopes=unmatched_scopes,
        is_indexed=is_indexed,
        is_verified=is_verified and answers.is_verified,
        # The warning would reveal that a report outside the scope has the term or the fact.
        has_moved_reports=not (query.tests_content or verified_entries.keys() >= {*report_ids}),
    )
