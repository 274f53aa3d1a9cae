"""Read one key range of the source in one snapshot: checksums, then versions, then hashes."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TextIO

from psycopg2.sql import SQL, Composable, Literal

from db.connection import Cursor
from db.source.buckets import BUCKET_SQL, Checksums, build_bucket_filter, parse_checksums
from db.source.partitions import KeyRange
from db.source.reader import Source
from db.source.relation import RECORD_COLUMNS
from db.source.versions import VersionMethod, build_versions_query


@dataclass(frozen=True)
class RangeSnapshot:
    """The `open_*` methods yield rows in COPY text format."""

    source: Source
    cursor: Cursor
    key_range: KeyRange
    version_method: VersionMethod
    version_seed: int

    def read_checksums(self) -> tuple[Checksums, int]:
        """Return the checksum of each bucket, and the number of rows in the range."""
        # Without the OFFSET, Postgres sorts entire reports on disk.
        fence = "OFFSET 0" if self.version_method == "hash" else ""
        query = SQL(f"""
            SELECT json_object_agg(bucket, checksum)::text, sum(row_count)::bigint FROM (
                SELECT bucket, sum(version) AS checksum, sum(row_count) AS row_count FROM (
                    SELECT {BUCKET_SQL} AS bucket, version, row_count
                    FROM ({{}}) AS versions {fence}
                ) AS versions GROUP BY 1
            ) AS buckets
        """).format(self._build_versions_query())
        self.cursor.execute(self.source.encode_query(query))
        [(checksums_json, row_count)] = self.cursor.fetchall()
        return parse_checksums(checksums_json or "{}"), row_count or 0

    def open_versions(self, buckets: Collection[int]) -> AbstractContextManager[TextIO]:
        """Open the instrument, key, bucket, version and row count of the records in `buckets`."""
        query = SQL(f"""
            SELECT instrument, key, {BUCKET_SQL}, version, row_count FROM ({{}}) AS versions
            WHERE {{}}
        """).format(self._build_versions_query(), build_bucket_filter(buckets))
        return self.source.open_copy(self.cursor, query)

    def open_bucket_records(self, buckets: Collection[int]) -> AbstractContextManager[TextIO]:
        """Open the `RECORD_COLUMNS` and the bucket of the records in `buckets`."""
        query = self._build_records_query(SQL("true")) + SQL(" WHERE ")
        return self.source.open_copy(self.cursor, query + build_bucket_filter(buckets))

    def open_key_records(self, keys: Sequence[str]) -> AbstractContextManager[TextIO]:
        """Like `open_bucket_records`, for the records of any instrument with one of `keys`."""
        relation = self.source.required_relation
        # Untyped literals take the column's type, so that its index is used.
        condition = SQL("{} IN {}").format(
            relation.get_column(relation.key_role), Literal(tuple(dict.fromkeys(keys)))
        )
        return self.source.open_copy(self.cursor, self._build_records_query(condition))

    def _build_versions_query(self) -> Composable:
        relation = self.source.required_relation
        return build_versions_query(
            relation, self.version_method, self.version_seed, self.key_range.build_filter(relation)
        )

    def _build_records_query(self, condition: Composable) -> Composable:
        relation = self.source.required_relation
        columns = ", ".join(RECORD_COLUMNS)
        return relation.build_metadata_query(
            f"{columns}, {BUCKET_SQL}",
            condition + SQL(" AND ") + self.key_range.build_filter(relation),
        )
