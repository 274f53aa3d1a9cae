"""Build SQL over a hospital's table from a mapping, quoting every identifier and value.

A query nests four SELECTs, from the innermost: rows, bodies, validation and hash.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar
from zoneinfo import ZoneInfo

from psycopg2.sql import SQL, Composable, Identifier, Literal

from config.mapping import SourceMapping
from db.source import dates
from nightchart.text.documents import Unreadable, read_document

MAX_BODY_BYTES = 16 * 2**20  # Large enough for an RTF report with images.
MAX_KEY_LENGTH = 300
METADATA_ROLES = ("age_years", "sex", "department", "physician")  # Copied to the ledger.
SCOPE_ROLES = ("department", "physician")  # They decide which users may see a record.
# The columns of `Relation.build_metadata_query` that discovery compares with the ledger.
RECORD_COLUMNS = (
    *("instrument", "key", "patient_id", "content_hash", "bytes", "reason", "authored"),
    *("details_hash", *METADATA_ROLES),
)
UNDECODABLE_CHARACTER = "\N{REPLACEMENT CHARACTER}"

_NULL_SQL = SQL("NULL")
_TRUE_SQL = SQL("true")

RecordKey = tuple[str, str]
"""A record's instrument (empty for a report) and its id."""

ColumnExpressions = dict[str, Composable]
"""A select list: SQL expressions by the alias that the enclosing query uses."""

# A key as the ledger has it: never NULL, and truncated if it is overlong.
NORMALIZED_KEY_COLUMNS: ColumnExpressions = {
    name: SQL(f"coalesce(left({name}, {MAX_KEY_LENGTH}), '')") for name in ("instrument", "key")
}


@dataclass(frozen=True)
class Relation[MappingT: SourceMapping]:
    """A query builder for a source table with one record per row.

    A role is the meaning of a column, such as `patient_id`. Each pool's subclass declares its
    roles and overrides the queries that differ.
    """

    key_role: ClassVar[str]
    instrument_role: ClassVar[str | None] = None  # Set if keys are unique only per instrument.
    body_role: ClassVar[str] = "text"
    date_role: ClassVar[str] = "authored_at"
    required_roles: ClassVar[tuple[str, ...]]

    mapping: MappingT
    column_types: dict[str, str]  # Postgres base type names by column name.
    time_zone: ZoneInfo  # Of dates and times that have no offset.

    @property
    def name(self) -> str:
        return f"{self.mapping.schema_name}.{self.mapping.table}"

    @property
    def is_binary(self) -> bool:
        return self.get_column_type(self.body_role) == "bytea"

    @property
    def spans_rows(self) -> bool:
        """Whether a record normally consists of several rows."""
        return False

    @property
    def roles(self) -> list[str]:
        """The roles for which the table has a column."""
        return [role for role, name in self.mapping.columns if name in self.column_types]

    def find_missing_columns(self) -> list[str]:
        """Return the required or explicitly configured columns that the table lacks."""
        columns = self.mapping.columns
        configured_roles = {role for role in columns.model_fields_set if getattr(columns, role)}
        column_names = [
            name
            for role, name in columns
            if role in self.required_roles or role in configured_roles
        ]
        return [
            name for name in [*column_names, *self.mapping.where] if name not in self.column_types
        ]

    def get_column_type(self, role: str) -> str | None:
        """Return the Postgres type of the column for `role`, or None if there is no such column."""
        return self.column_types.get(getattr(self.mapping.columns, role, None) or "")

    def get_column(self, role: str) -> Composable:
        """Return the quoted column name for `role`, or NULL if there is no such column."""
        return (
            Identifier(getattr(self.mapping.columns, role))
            if self.get_column_type(role)
            else _NULL_SQL
        )

    def build_key_filter(self, keys: Sequence[RecordKey]) -> Composable:
        """Build a condition matching `keys`, and any other pairing of their instruments and ids."""
        instruments, record_ids = zip(*keys, strict=True)
        # Untyped literals take the column's type, so that its index is used.
        condition = _build_in_filter(self.get_column(self.key_role), record_ids)
        if self.instrument_role:
            condition += SQL(" AND ") + _build_in_filter(
                self.get_column(self.instrument_role), instruments
            )
        return condition

    def build_records_query(
        self, columns: str, condition: Composable = _TRUE_SQL, extra_roles: Sequence[str] = ()
    ) -> Composable:
        """Build a query that selects `columns` from the records that match `condition`.

        The available columns are instrument, key, patient_id, content_hash, bytes, reason,
        authored and body, plus `extra_roles` as text. `reason` is NULL for a scorable record, and
        otherwise the reason code for skipping it.
        """
        hash_query = self._build_hash_query(
            self._build_validation_query(
                self.build_bodies_query(condition, extra_roles), extra_roles
            )
        )
        return SQL("SELECT {} FROM ({}) AS hashed").format(SQL(columns), hash_query)

    def build_metadata_query(self, columns: str, condition: Composable = _TRUE_SQL) -> Composable:
        """Build a records query that also selects the `METADATA_ROLES` and `details_hash`.

        `details_hash` covers those roles and `authored`.
        """
        metadata_sql = " || chr(31) || ".join(f"coalesce({role}, '')" for role in METADATA_ROLES)
        details_hash = f"""CASE WHEN reason = 'withdrawn' THEN 0 ELSE hashtextextended(
            ({metadata_sql}) COLLATE "C", coalesce(hashfloat8(authored), 0)
        ) END"""
        records_query = self.build_records_query(
            f"*, {details_hash} AS details_hash", condition, METADATA_ROLES
        )
        return SQL("SELECT {} FROM ({}) AS metadata").format(SQL(columns), records_query)

    def build_status_hashes_query(self, statuses: Sequence[str], key: RecordKey) -> Composable:
        """Build a query for the `content_hash` of final record `key` under each of `statuses`."""
        final_records_query = SQL("""
            SELECT patient_id, lower(final) AS status, reason, body
            FROM ({}) AS record, unnest({}::text[]) AS final WHERE reason IS NULL
        """).format(
            self.build_records_query("patient_id, reason, body", self.build_key_filter([key])),
            Literal(
                [status.strip() for status in statuses]
                if self.get_column_type("status")
                else [None]
            ),
        )
        return SQL("SELECT DISTINCT content_hash FROM ({}) AS hashed").format(
            self._build_hash_query(final_records_query)
        )

    def extract_text(self, body: bytes, encoding: str) -> str | Unreadable:
        """Return the model's input text, or an `Unreadable`. `encoding` is the server's."""
        declared_encoding = self.mapping.encoding if self.is_binary else None
        return read_document(body, self.mapping.format, declared_encoding or encoding)

    def build_rows_query(
        self, condition: Composable, extra_roles: Sequence[str], **extra_columns: Composable
    ) -> Composable:
        """Build a query for the table's rows, with each column aliased by its role."""
        columns = self.build_key_columns() | {
            "patient_id": _cast_expression(self.get_column("patient_id")),
            "status": SQL("lower(btrim({}))").format(_cast_expression(self.get_column("status"))),
            "authored": self.build_epoch_expression(self.get_column(self.date_role)),
            "body": _cast_expression(
                self.get_column(self.body_role), "bytea" if self.is_binary else "text"
            ),
        }
        columns |= {
            role: _cast_expression(self.get_column(role)) for role in extra_roles
        } | extra_columns
        return self.build_table_query(columns, condition)

    def build_key_columns(self) -> ColumnExpressions:
        instrument = self.get_column(self.instrument_role) if self.instrument_role else Literal("")
        return {
            "instrument": _cast_expression(instrument),
            "key": _cast_expression(self.get_column(self.key_role)),
        }

    def build_table_query(self, columns: ColumnExpressions, condition: Composable) -> Composable:
        """Build a query for `columns` of the rows that match `condition` and the mapping."""
        filters = [
            _build_in_filter(Identifier(name), values)
            for name, values in self.mapping.where.items()
        ]
        return SQL("SELECT {} FROM {} WHERE {}").format(
            build_select_list(columns),
            Identifier(self.mapping.schema_name, self.mapping.table),
            SQL(" AND ").join([condition, *filters]),
        )

    def build_bodies_query(self, condition: Composable, extra_roles: Sequence[str]) -> Composable:
        """Build a query with one row per record: the rows query's columns and `defect`.

        `defect` is the reason code if the record's rows do not form one whole record.
        """
        return self.build_rows_query(condition, extra_roles, defect=SQL("NULL::text"))

    def build_epoch_expression(self, value: Composable) -> Composable:
        """Build an expression for `value`, of the date column's type, in seconds since 1970."""
        return dates.build_epoch_expression(
            value, self.get_column_type(self.date_role), self.time_zone
        )

    def build_input_expression(self) -> Composable:
        """Build an expression over a records query for the bytes that a worker scores."""
        return SQL("body")

    def build_status_reason(self) -> Composable:
        """Build an expression for the reason code of a record's status, NULL if it is final."""
        return _NULL_SQL

    def _build_status_case(
        self, final_statuses: Sequence[str], withdrawn_statuses: Sequence[str]
    ) -> Composable:
        """Build the CASE that maps `status` to NULL (final), 'withdrawn' or 'not_final'."""
        if not self.get_column_type("status"):
            return _NULL_SQL
        cases = [
            SQL("WHEN lower({}) THEN {} ").format(Literal(status.strip()), Literal(reason))
            for statuses, reason in [(withdrawn_statuses, "withdrawn"), (final_statuses, None)]
            for status in statuses
        ]
        return SQL("CASE status {} ELSE 'not_final' END").format(SQL("").join(cases))

    def _build_validation_query(
        self, bodies_query: Composable, extra_roles: Sequence[str]
    ) -> Composable:
        """Wrap `bodies_query` to add `bytes` and `reason`, and to truncate overlong keys."""
        reason = SQL(f"""coalesce({{}}, CASE
            WHEN (length(instrument || key) <= {MAX_KEY_LENGTH}) IS NOT TRUE THEN 'bad_key'
            WHEN defect IS NOT NULL THEN defect
            WHEN octet_length(body) > {MAX_BODY_BYTES} THEN 'too_long'
        END)""").format(self.build_status_reason())
        columns = NORMALIZED_KEY_COLUMNS | {
            "bytes": SQL("coalesce(octet_length(body), 0)"),
            "reason": reason,
        }
        columns |= {
            name: SQL(name) for name in ["patient_id", "status", "authored", "body", *extra_roles]
        }
        return SQL("SELECT {} FROM ({}) AS bodies").format(build_select_list(columns), bodies_query)

    def _build_hash_query(self, validation_query: Composable) -> Composable:
        """Wrap `validation_query` to add `content_hash`.

        The ledger stores this hash, so changing its definition marks every record as changed.
        """
        salt = Literal(f"{self.mapping.format} {self.mapping.encoding}")
        content = SQL("""
            textsend({} || quote_nullable(patient_id) || quote_nullable(status)
                     || coalesce(reason, '') || '/') || coalesce({}, '')
        """).format(salt, SQL("body" if self.is_binary else "textsend(body)"))
        return SQL("""
            SELECT *, encode(substr(sha256({}), 1, 16), 'hex') AS content_hash
            FROM ({}) AS validated
        """).format(content, validation_query)


def is_searchable_key(key: str) -> bool:
    """Return whether `key` is the source's own value, and not a stand-in for a bad one."""
    return 0 < len(key) < MAX_KEY_LENGTH and UNDECODABLE_CHARACTER not in key


def build_select_list(columns: ColumnExpressions) -> Composable:
    return SQL(", ").join(expression + SQL(f" AS {alias}") for alias, expression in columns.items())


def _cast_expression(expression: Composable, type_name: str = "text") -> Composable:
    return expression + SQL(f"::{type_name}")


def _build_in_filter(column: Composable, values: Sequence[str]) -> Composable:
    return SQL("{} IN {}").format(column, Literal(tuple(dict.fromkeys(values))))
