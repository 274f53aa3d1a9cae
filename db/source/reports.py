"""The source relation of the reports pool."""

from collections.abc import Sequence

from psycopg2.sql import SQL, Composable, Literal

from config.mapping import ReportsMapping
from db.source.relation import SCOPE_ROLES, ColumnExpressions, Relation, build_select_list

_INTEGER_TYPES = ("int2", "int4", "int8")
_PARSE_LINE_SQL = "CASE WHEN line::text ~ '^ *[0-9]{1,9}([.]0*)? *$' THEN line::text::numeric END"
# Rows count from 0 or 1, or in tens. From 100 up they are row ids, whose gaps mean nothing.
_HAS_MISSING_ROWS_SQL = """
    count(body) BETWEEN 1 AND count(*) - 1
    OR count(line_number) = count(*) AND min(line_number) < 100 AND CASE
        WHEN bool_and(mod(line_number, 10) = 0)
        THEN max(line_number) > 10 * (count(*) - (min(line_number) = 0)::int)
        ELSE max(line_number) > count(*) - (min(line_number) = 0)::int END
"""
# The signatures of PDF, zip and compound files, into which no separator may be inserted.
_IS_BINARY_FILE_SQL = r"""bool_or(
    substr(body, 1, 4) IN ('%PDF', E'\\x504b0304', E'\\xd0cf11e0')
)"""


class ReportsRelation(Relation[ReportsMapping]):
    """Reports, one per row, or one line per row if the mapping has a `line` column."""

    key_role = "report_id"
    required_roles = ("report_id", "patient_id", "text")

    @property
    def spans_rows(self) -> bool:
        return bool(self.mapping.columns.line)

    def build_bodies_query(self, condition: Composable, extra_roles: Sequence[str]) -> Composable:
        if not self.mapping.columns.line:
            return super().build_bodies_query(condition, extra_roles)
        if "physician" not in extra_roles or not self.get_column_type("physician"):
            return self._build_joined_lines_query(condition, extra_roles)
        # A view may repeat each line for each signer. Join the lines once, and repeat the report.
        scope_roles = [role for role in extra_roles if role in SCOPE_ROLES]
        other_roles = [role for role in extra_roles if role not in SCOPE_ROLES]
        return SQL("""
            SELECT * FROM ({}) AS reports
            LEFT JOIN (SELECT DISTINCT key, {} FROM ({}) AS lines) AS scopes USING (key)
        """).format(
            self._build_joined_lines_query(condition, other_roles),
            SQL(", ".join(scope_roles)),
            self.build_rows_query(condition, scope_roles),
        )

    def _build_joined_lines_query(
        self, condition: Composable, extra_roles: Sequence[str]
    ) -> Composable:
        aggregates: ColumnExpressions = {
            "body": self._build_joined_body(),
            "defect": SQL("""CASE
                WHEN count(*) > greatest(1, count(DISTINCT line)) THEN 'conflicting_rows'
                WHEN {} THEN 'missing_rows'
            END""").format(
                SQL(_HAS_MISSING_ROWS_SQL if self.mapping.require_all_lines else "false")
            ),
        }
        aggregates |= {name: SQL(f"max({name})") for name in ["authored", *extra_roles]}
        row_columns = {"line": self.get_column("line")}
        if self.get_column_type("text") == "bpchar" and not self.mapping.line_separator:
            # A cast to text drops the trailing spaces of char(n), which would fuse two words.
            row_columns["body"] = SQL("CASE WHEN {0} IS NOT NULL THEN concat({0}) END").format(
                self.get_column("text")
            )
        return SQL("""
            SELECT instrument, key, patient_id, status, {} FROM (
                SELECT *, {} AS line_number FROM (SELECT DISTINCT * FROM ({}) AS lines) AS lines
            ) AS lines
            GROUP BY instrument, key, patient_id, status
        """).format(
            build_select_list(aggregates),
            SQL("line" if self.get_column_type("line") in _INTEGER_TYPES else _PARSE_LINE_SQL),
            self.build_rows_query(condition, extra_roles, **row_columns),
        )

    def build_status_reason(self) -> Composable:
        return self._build_status_case(self.mapping.final_statuses, self.mapping.withdrawn_statuses)

    def _build_joined_body(self) -> Composable:
        is_text_column = self.get_column_type("line") in ("text", "varchar", "bpchar")
        # Sorting by length first puts "2" before "10".
        order_by = SQL("length(line), line, body" if is_text_column else "line, body")
        separated, concatenated = (
            SQL("string_agg(body, {} ORDER BY {})").format(Literal(separator), order_by)
            for separator in (self.mapping.line_separator, "")
        )
        if self.is_binary:
            return SQL("CASE WHEN {} THEN {} ELSE {} END").format(
                SQL(_IS_BINARY_FILE_SQL), concatenated, separated
            )
        if self.get_column_type("text") == "bpchar" and not self.mapping.line_separator:
            return SQL("rtrim({})").format(concatenated)  # The padding of the last piece.
        return separated
