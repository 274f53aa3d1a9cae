"""The source relation of the answers pool."""

from collections.abc import Sequence

from psycopg2.sql import SQL, Composable, Literal

from config.mapping import AnswersMapping
from db.source.dates import DATE_TYPES, build_local_date_expression
from db.source.relation import ColumnExpressions, Relation, build_select_list
from nightchart.text.documents import Unreadable

# Rows further apart belong to two administrations. One form may be filled in across midnight.
_MAX_RESPONSE_SECONDS = 12 * 3600

_ORDER_BY_SQL = 'ORDER BY item COLLATE "C", body COLLATE "C"'
_ITEMS_SQL = f"array_agg(item {_ORDER_BY_SQL})"
_VALUES_SQL = f"array_agg(body {_ORDER_BY_SQL})"
# As in file input, two different ages are parsed as an invalid age.
_AGE_SQL = """CASE WHEN min(nullif(age, '')) <> max(nullif(age, ''))
    THEN min(nullif(age, '')) || ' or ' || max(nullif(age, '')) ELSE max(age) END"""
# The amended rows are aggregated apart, so that a response with none needs no further sort.
_AMENDED_BODY_SQL = f"""(
    WITH amendments AS (
        SELECT entry->>0 AS amended_item, entry->>1 AS amended_value, rank() OVER (
            PARTITION BY entry->>0 ORDER BY (entry->>2)::float DESC NULLS LAST
        ) AS recency
        FROM json_array_elements((
            SELECT json_agg(json_build_array(item, body, {{epoch}})) FILTER (WHERE is_amendment)
        )) AS entry
    )
    SELECT json_build_array(
        instrument, informant, {_AGE_SQL}, array_agg(latest_item ORDER BY latest_item COLLATE "C",
        latest_value COLLATE "C"), array_agg(latest_value ORDER BY latest_item COLLATE "C",
        latest_value COLLATE "C")
    ) FROM (
        SELECT * FROM unnest((SELECT {_ITEMS_SQL}), (SELECT {_VALUES_SQL}))
            AS original (latest_item, latest_value)
        WHERE NOT EXISTS (SELECT FROM amendments WHERE amended_item = latest_item)
        UNION ALL SELECT amended_item, amended_value FROM amendments WHERE recency = 1
    ) AS latest
)"""
_BODY_SQL = f"""CASE
    WHEN count(*) FILTER (WHERE is_amendment) BETWEEN 1 AND count(*) - 1 THEN {_AMENDED_BODY_SQL}
    ELSE json_build_array(instrument, informant, {_AGE_SQL}, {_ITEMS_SQL}, {_VALUES_SQL})
END::text"""


class AnswersRelation(Relation[AnswersMapping]):
    """Questionnaire answers, one per row. A record consists of all rows of one response."""

    key_role = "response_id"
    instrument_role = "instrument"
    body_role = "value"
    date_role = "answered_at"
    required_roles = ("response_id", "patient_id", "instrument", "item_id", "value")

    @property
    def spans_rows(self) -> bool:
        return True

    def build_bodies_query(self, condition: Composable, extra_roles: Sequence[str]) -> Composable:
        """Build a query that aggregates each response into the JSON body that is scored.

        Rows with different final statuses are one response, in which an item's latest amended row
        replaces its others. Two informants under one response id produce two conflicting records.
        """
        # Dates are converted after aggregation, once per response instead of once per row.
        first_date, last_date, last_amendment_date = (
            self.build_epoch_expression(SQL(aggregate))
            for aggregate in (
                "min(date_value) FILTER (WHERE NOT is_amendment)",
                "max(date_value) FILTER (WHERE NOT is_amendment)",
                "max(date_value)",
            )
        )
        aggregates: ColumnExpressions = {
            "status": SQL('min(status COLLATE "C") COLLATE "default"'),
            "body": SQL(_BODY_SQL).format(epoch=self.build_epoch_expression(SQL("date_value"))),
            "authored": SQL("coalesce({}, {})").format(last_date, last_amendment_date),
            "defect": SQL(f"""CASE
                WHEN min(date_value) = max(date_value) THEN NULL
                WHEN nullif(abs({{}} - nullif({{}}, '-infinity')), 'infinity')
                     > {_MAX_RESPONSE_SECONDS} THEN 'conflicting_rows'
            END""").format(last_date, first_date),
        }
        aggregates |= {name: SQL(f"max({name})") for name in extra_roles}
        roles_by_alias = {"item": "item_id", "informant": "informant", "age": "age_years"}
        extra_columns = {
            name: self.get_column(role) + SQL("::text") for name, role in roles_by_alias.items()
        }
        rows_query = self.build_rows_query(
            condition, extra_roles, **extra_columns, date_value=self._build_date_value()
        )
        # Grouping by `key` first lets the sort decide most comparisons on its first column.
        return SQL("""
            SELECT instrument, key, patient_id, {} FROM (
                SELECT *, (status = ANY({}::text[])) IS TRUE AS is_amendment, {} AS status_reason
                FROM ({}) AS answers OFFSET 0
            ) AS answers
            GROUP BY key, instrument, patient_id, status_reason, informant
        """).format(
            build_select_list(aggregates),
            Literal([status.strip().lower() for status in self.mapping.amended_statuses]),
            self.build_status_reason(),
            rows_query,
        )

    def build_input_expression(self) -> Composable:
        """Append the response's date, which selects its key and is not part of the content hash."""
        return SQL("left(body, -1) || ', ' || coalesce(to_json({})::text, 'null') || ']'").format(
            build_local_date_expression(SQL("authored"), self.time_zone)
        )

    def build_status_reason(self) -> Composable:
        return self._build_status_case(self.mapping.final_statuses, self.mapping.withdrawn_statuses)

    def extract_text(self, body: bytes, encoding: str) -> str | Unreadable:
        try:
            return body.decode(encoding)
        except UnicodeError:
            return Unreadable("bad_encoding")

    def _build_date_value(self) -> Composable:
        column = self.get_column(self.date_role)
        column_type = self.get_column_type(self.date_role)
        if column_type in DATE_TYPES:
            return column
        if column_type is None:
            return SQL("NULL::timestamptz")
        return SQL("""nullif({}::text, '') COLLATE "C" """).format(column)
