"""Read the source's optional table of coded diagnoses. It is an input of the flags, not a pool."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from typing import NamedTuple, TextIO

from psycopg2.sql import SQL, Composable, Literal

from config.mapping import DiagnosesMapping
from config.settings import Settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS, Cursor, connect
from db.record_type import RecordType
from db.source.reader import Source
from db.source.relation import Relation
from nightchart.errors import NightchartError

_MAX_CODE_LENGTH = 40  # Longer values are truncated, so that free text cannot exhaust memory.


class CodeCount(NamedTuple):
    code: str
    row_count: int
    has_patient_id: bool  # In some row, the value contains that row's patient id.


class DiagnosesRelation(Relation[DiagnosesMapping]):
    key_role = body_role = "code"
    date_role = "diagnosed_at"
    required_roles = ("patient_id", "code")


class DiagnosesSource(Source):
    def count_codes(self, row_limit: int | None = None) -> list[CodeCount]:
        """Return each code in the first `row_limit` rows, the most frequent first. NULL is ""."""
        query = SQL("""
            SELECT code, count(*), bool_or(strpos(code, nullif(patient_id, '')) > 0) IS TRUE
            FROM ({} LIMIT {}) AS diagnoses GROUP BY code ORDER BY count(*) DESC, code
        """).format(self._build_rows_query(), Literal(row_limit))
        return [CodeCount(self.decode(code), *counts) for code, *counts in self.fetch_rows(query)]

    @contextmanager
    def scan_diagnoses(self, codes: Sequence[str]) -> Iterator[TextIO]:
        """Yield the rows with one of `codes` in COPY text format: patient id, code and epoch.

        A patient's rows with one code are reduced to the latest, and one without a date.
        """
        query = SQL("""
            COPY (
                SELECT patient_id, code, max(authored) FROM ({}) AS diagnoses
                WHERE code = ANY({}::text[]) AND patient_id IS NOT NULL
                GROUP BY patient_id, code, authored IS NULL
            ) TO STDOUT
        """).format(self._build_rows_query(), Literal(list(codes)))
        try:
            with TemporaryFile() as spool:

                def spool_rows(cursor: Cursor) -> None:
                    spool.seek(0)
                    spool.truncate()
                    cursor.copy_expert(self.encode_query(query), spool)

                self.read_in_snapshot(spool_rows, LONG_STATEMENT_TIMEOUT_SECONDS)
                spool.seek(0)
                yield io.TextIOWrapper(spool, self._encoding, errors="replace", newline="")
        except OSError as error:
            raise NightchartError(
                f"Cannot write the source's diagnoses to a temporary file: {error.strerror}. Free "
                "disk space, or set TMPDIR to another directory."
            ) from None

    def _build_rows_query(self) -> Composable:
        return SQL(f"""
            SELECT patient_id, coalesce(left(key, {_MAX_CODE_LENGTH}), '') AS code,
                   CASE WHEN authored BETWEEN -2e9 AND 2e11 THEN authored END AS authored
            FROM ({{}}) AS source_rows
        """).format(self.required_relation.build_rows_query(SQL("true"), ()))


@contextmanager
def open_diagnoses(settings: Settings, reports_type: RecordType) -> Iterator[DiagnosesSource]:
    """Open the table under `[diagnoses]`, which is mapped and decoded like that of the reports."""
    table_type = replace(reports_type, name="diagnoses", relation_class=DiagnosesRelation)
    with connect(settings.source_url, "NIGHTCHART_SOURCE_URL") as database:
        yield DiagnosesSource(database, settings, table_type)
