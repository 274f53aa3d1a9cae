"""Parse the query string of a list into its filters and its sections."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from db.worklist.filters import (
    DIAGNOSIS_STATUSES,
    LIST_DEFINITIONS,
    VERDICT_FILTERS,
    WorklistFilters,
)
from db.worklist.search.keys import MAX_IQ
from nightchart.reports.consistency.flags import FLAG_RULES
from web.worklist.list_links import FILTER_FIELDS, POSITION_FIELD, build_url
from web.worklist.lists.search_terms import MIN_TERM_LENGTH, decrypt_term, normalize_term
from web.worklist.pages import RequestRejectedError
from web.worklist.service import get_service

PAGE_SIZE = 50
MAX_PAGES = 200
HOME_SECTIONS = ("open", "new", "pending", "earlier")
FIELD_CHOICES = {
    "state": tuple(name for name, entry in LIST_DEFINITIONS.items() if entry.pool == "reports"),
    "diagnosis_status": (*DIAGNOSIS_STATUSES, "any"),
    "flag": ("any", *FLAG_RULES),
    "verdict": VERDICT_FILTERS,
}

_PREVIEW_SIZES = {"pending": 10, "earlier": 20}  # The page size beside other sections at home.
_METADATA_FIELDS = {"state", "from", "to", "department"}
_RESPONSE_FIELDS = {*_METADATA_FIELDS, "search", "flag"}


@dataclass(frozen=True)
class Section:
    name: str
    list_name: str  # A key of LIST_DEFINITIONS.
    filters: WorklistFilters
    page_size: int

    @property
    def has_responses(self) -> bool:
        return LIST_DEFINITIONS[self.list_name].pool == "answers"

    @property
    def is_preview(self) -> bool:
        return self.page_size < PAGE_SIZE

    @property
    def has_flags(self) -> bool:
        return self.list_name == "flagged" or bool(self.filters.flag)


@dataclass(frozen=True)
class ListQuery:
    fields: dict[str, str]  # Those of FILTER_FIELDS that have a value. Empty at home.
    filters: WorklistFilters
    typed_term: str | None
    section_name: str | None  # None selects every section.
    page: int

    @property
    def is_term_too_short(self) -> bool:
        return self.typed_term is not None and len(self.filters.search_term or "") < MIN_TERM_LENGTH

    @property
    def tests_content(self) -> bool:
        """Whether a match says anything of a report's patient, text or result."""
        return not self.fields.keys() <= _METADATA_FIELDS

    def list_sections(self) -> list[Section]:
        if not self.fields:
            sizes = {} if self.section_name else _PREVIEW_SIZES
            sections = [
                Section(name, name, self.filters, sizes.get(name, PAGE_SIZE))
                for name in HOME_SECTIONS
            ]
        else:
            sections = [] if self.is_term_too_short else self._list_filtered_sections()
        return [section for section in sections if self.section_name in (None, section.name)]

    def build_list_url(self, section: Section, page: int) -> str:
        """Return the URL of a page that has only `section`."""
        return build_url("/", self._build_parameters(section, page))

    def build_back_url(self, section: Section, page: int, record_id: int) -> str:
        url = build_url("/", self.fields) if page == 1 else self.build_list_url(section, page)
        return url if self._is_default(section, page) else f"{url}#row-{record_id}"

    def build_row_url(self, path: str, section: Section, page: int, record_id: int) -> str:
        """Return `path` with the parameters that lead back to the row `record_id`, and onwards."""
        parameters = self._build_parameters(section, page) | {POSITION_FIELD: record_id}
        return build_url(path, {} if self._is_default(section, page) else parameters)

    def _is_default(self, section: Section, page: int) -> bool:
        return not self.fields and section.name == "open" and page == 1

    def _build_parameters(self, section: Section, page: int) -> dict[str, object]:
        return {**self.fields, "section": section.name, "page": page if page > 1 else None}

    def _list_filtered_sections(self) -> list[Section]:
        filters, state = self.filters, self.fields.get("state", "all")
        if filters.search_term:
            sections = [
                Section("ids", state, filters, PAGE_SIZE),
                Section("quotes", state, replace(filters, search_in="quotes"), PAGE_SIZE),
            ]
        else:
            sections = [Section(state, state, filters, PAGE_SIZE)]
        if state == "flagged":
            filters = replace(filters, flag=filters.flag or "any")
        is_about_responses = filters.flag or filters.search_term
        if (
            is_about_responses
            and state in ("all", "flagged")
            and {*self.fields} <= _RESPONSE_FIELDS
        ):
            sections.append(Section("responses", "responses", filters, PAGE_SIZE))
        return sections


def parse_list_query(arguments: Mapping[str, str]) -> ListQuery:
    """Raises RequestRejectedError for an invalid value, or another session's search."""
    fields = {name: value for name in FILTER_FIELDS if (value := arguments.get(name))}
    typed_term = decrypt_term(fields["search"]) if "search" in fields else None
    try:
        page = _parse_integer(arguments.get("page"), 1, MAX_PAGES) or 1
        filters = _parse_filters(fields, typed_term and normalize_term(typed_term))
    except ValueError, OverflowError:
        raise RequestRejectedError("bad_filter", 400) from None
    query = ListQuery(fields, filters, typed_term, arguments.get("section") or None, page)
    if not query.list_sections() and not query.is_term_too_short:
        raise RequestRejectedError("bad_filter", 400)
    return query


def _parse_filters(fields: Mapping[str, str], search_term: str | None) -> WorklistFilters:
    zone = get_service().settings.schedule.effective_timezone
    since, until = (
        datetime.strptime(fields[name], "%Y-%m-%d").replace(tzinfo=zone) if name in fields else None
        for name in ("from", "to")
    )
    min_iq = _parse_integer(fields.get("min_iq"), 0, MAX_IQ)
    max_iq = _parse_integer(fields.get("max_iq"), 0, MAX_IQ)
    if (
        (since and until and since > until)
        or (min_iq is not None and max_iq is not None and min_iq > max_iq)
        or "\0" in "".join(fields.values())
        or any(
            fields.get(name, choices[0]) not in choices for name, choices in FIELD_CHOICES.items()
        )
    ):
        raise ValueError("A range is reversed, or a field has an unknown value.")
    return WorklistFilters(
        since=since,
        before=until and until + timedelta(days=1),
        department=fields.get("department"),
        label=fields.get("label"),
        diagnosis=fields.get("diagnosis"),
        diagnosis_status=fields.get("diagnosis_status"),
        min_iq=min_iq,
        max_iq=max_iq,
        flag=fields.get("flag"),
        verdict=fields.get("verdict"),
        search_term=search_term,
    )


def _parse_integer(text: str | None, minimum: int, maximum: int) -> int | None:
    if text and not minimum <= int(text) <= maximum:
        raise ValueError(f"The value is not between {minimum} and {maximum}.")
    return int(text) if text else None
