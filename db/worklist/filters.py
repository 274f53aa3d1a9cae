"""The worklist's lists and filters, as SQL conditions on the ledger and as keys of the index."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from db.worklist.search import keys
from db.worklist.verdicts import build_is_open_sql
from nightchart.results import DiagnosisStatus

DATE_ORDER_SQL = "authored_at DESC NULLS LAST, id DESC"
LOOKUP_VALUE_SQL = "(SELECT value FROM pg_temp.lookup_value)"
DIAGNOSIS_STATUSES: tuple[str, ...] = get_args(DiagnosisStatus)
VERDICT_FILTERS = ("any", "agrees", "differs", "none")

_STATES = ("scored", "needs_review", "extracted", "skipped", "quarantined", "withdrawn")
_IS_PROCESSED_SQL = "state <> 'pending' AND state <> 'withdrawn'"
_IS_OPEN_SQL = build_is_open_sql("l.id")
_IS_NEW_SQL = "arrived_in > %(new_after)s"
_DEPARTMENT_SQL = """(
    department = %(department)s OR extra_scopes @> ARRAY['department:' || %(department)s]
)"""
_FLAG_SQL = """EXISTS (
    SELECT FROM visible_flags
    WHERE {} AND status = 'open' AND coalesce(%(flag)s, 'any') IN (rule, 'any') OFFSET 0
)"""
_FLAG_CONDITIONS = {
    "reports": _FLAG_SQL.format("report_record_id = l.id"),
    "answers": _FLAG_SQL.format("response_record_id = l.id AND report_record_id IS NULL"),
}
_ID_COLUMNS = {"reports": ("patient_id", "key"), "answers": ("patient_id",)}


class ListDefinition(NamedTuple):
    condition: str
    order: str = DATE_ORDER_SQL  # A ledger index provides each order.
    pool: str = "reports"


LIST_DEFINITIONS = {
    "open": ListDefinition(_IS_OPEN_SQL),
    "new": ListDefinition(
        f"{_IS_PROCESSED_SQL} AND {_IS_NEW_SQL} AND NOT {_IS_OPEN_SQL}", "arrived_in DESC, id"
    ),
    "flagged": ListDefinition(_IS_PROCESSED_SQL),
    "pending": ListDefinition("state = 'pending' AND priority > 0", "priority DESC, id"),
    "earlier": ListDefinition(
        f"{_IS_PROCESSED_SQL} AND ({_IS_NEW_SQL}) IS NOT TRUE AND NOT {_IS_OPEN_SQL}"
    ),
    "all": ListDefinition(_IS_PROCESSED_SQL),
    "reviewed": ListDefinition(_IS_PROCESSED_SQL),
    "responses": ListDefinition("state <> 'withdrawn'", pool="answers"),
} | {state: ListDefinition(f"state = '{state}'") for state in _STATES}


@dataclass(frozen=True)
class WorklistFilters:
    """Conditions that a record must all meet. A field that is None is ignored."""

    since: datetime | None = None
    before: datetime | None = None
    department: str | None = None
    label: str | None = None  # The verdict's, or else the model's.
    diagnosis: str | None = None
    diagnosis_status: str | None = None  # One of DIAGNOSIS_STATUSES, or "any". Default: affirmed.
    min_iq: int | None = None
    max_iq: int | None = None
    flag: str | None = None  # The rule of an open flag, or "any".
    verdict: str | None = None  # One of VERDICT_FILTERS.
    search_term: str | None = None
    search_in: Literal["ids", "quotes"] = "ids"


def build_list_condition(list_name: str, filters: WorklistFilters) -> str:
    """Return the condition on ledger row `l`. `list_key_groups` has the other filters."""
    condition, _, pool = LIST_DEFINITIONS[list_name]
    contains_id_sql = " OR ".join(
        f"strpos(lower(normalize({column}, NFKC)), lower({LOOKUP_VALUE_SQL})) > 0"
        for column in _ID_COLUMNS[pool]
    )
    optional_conditions = {
        "authored_at >= %(since)s": filters.since,
        "authored_at < %(before)s": filters.before,
        _DEPARTMENT_SQL: filters.department,
        _FLAG_CONDITIONS[pool]: filters.flag or list_name == "flagged",
        f"({contains_id_sql})": filters.search_term and filters.search_in == "ids",
    }
    return " AND ".join([condition, *(sql for sql, value in optional_conditions.items() if value)])


def list_key_groups(list_name: str, filters: WorklistFilters) -> list[list[int]]:
    """Return the groups of keys for the filters that only the index can evaluate quickly."""
    pool = LIST_DEFINITIONS[list_name].pool
    facets = [
        ("label", filters.label),
        ("verdict", filters.verdict),
        ("verdict", "any" if list_name == "reviewed" else None),
        (f"{pool}_flag", filters.flag or ("any" if list_name == "flagged" else None)),
    ]
    key_groups = [[keys.compute_facet_key(name, value)] for name, value in facets if value]
    if filters.diagnosis or filters.diagnosis_status:
        status = filters.diagnosis_status or "affirmed"
        key_groups.append(
            [
                keys.compute_facet_key("diagnosis", f"{filters.diagnosis or 'any'} {name}")
                for name in (DIAGNOSIS_STATUSES if status == "any" else [status])
            ]
        )
    if filters.min_iq is not None or filters.max_iq is not None:
        max_iq = keys.MAX_IQ if filters.max_iq is None else filters.max_iq
        key_groups.append(keys.compute_iq_range_keys(filters.min_iq or 0, max_iq))
    return key_groups


def list_redundant_key_groups(list_name: str, filters: WorklistFilters) -> list[list[int]]:
    """Return groups of keys that repeat `build_list_condition`, to narrow a scan of the index."""
    facets = [("state", list_name)] if list_name in (*_STATES, "open") else []
    facets += [("scope", f"department:{filters.department}")] if filters.department else []
    return [[keys.compute_facet_key(*facet)] for facet in facets]


def compute_search_keys(list_name: str, filters: WorklistFilters) -> set[int]:
    if filters.search_in == "quotes":
        return keys.compute_quote_search_keys(filters.search_term or "")
    return keys.compute_id_search_keys(LIST_DEFINITIONS[list_name].pool, filters.search_term or "")
