"""Write rows with binary COPY: text never enters a statement, and nothing needs escaping."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from struct import Struct
from typing import Any

from msgspec.json import encode as encode_json

from db.connection import Cursor, fetch_all

ValueEncoder = Callable[[Any], bytes]

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_TRAILER = b"\xff\xff"
_INT4, _INT8 = Struct("!i").pack, Struct("!q").pack
_NULL = _INT4(-1)
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)

# Keyed by column type, because Postgres accepts any eight bytes as a float. Each encoder raises
# for a value that its column type cannot represent.
_ENCODERS: dict[str, ValueEncoder] = {
    "text": str.encode,
    "bytea": bytes.__bytes__,
    "int4": _INT4,
    "int8": _INT8,
    "float8": Struct("!d").pack,
    "bool": {False: b"\0", True: b"\1"}.__getitem__,
    "json": encode_json,
    "jsonb": lambda value: b"\1" + encode_json(value),
    "date": lambda value: _INT4(date.toordinal(value) - _EPOCH.toordinal()),
    "timestamptz": lambda value: _INT8((value - _EPOCH) // timedelta(microseconds=1)),
}

_column_type_cache: dict[str, dict[str, str]] = {}  # Valid for the process: the schema is fixed.


def copy_rows(
    cursor: Cursor, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    column_types = _get_column_types(cursor, table)
    encoders = [_ENCODERS[column_types[column]] for column in columns]
    parts = [_HEADER]
    field_count = len(columns).to_bytes(2)
    for row in rows:
        parts.append(field_count)
        for encode, value in zip(encoders, row, strict=True):
            if value is None:
                parts.append(_NULL)
            else:
                field_bytes = encode(value)
                parts += (_INT4(len(field_bytes)), field_bytes)
    parts.append(_TRAILER)
    statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT binary)"
    cursor.copy_expert(statement, io.BytesIO(b"".join(parts)), size=2**17)


def copy_to_temporary_table(
    cursor: Cursor, table: str, column_types: Mapping[str, str], rows: Iterable[Sequence[Any]]
) -> None:
    """Copy `rows` to a new temporary table for an UPDATE or a join. It is dropped at commit."""
    column_definitions = ", ".join(map(" ".join, column_types.items()))
    cursor.execute(f"CREATE TEMP TABLE {table} ({column_definitions}) ON COMMIT DROP")
    copy_rows(cursor, table, list(column_types), rows)


def _get_column_types(cursor: Cursor, table: str) -> dict[str, str]:
    if table not in _column_type_cache:
        query = """
            SELECT attname, typname FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
            WHERE attrelid = %(table)s::regclass
        """
        _column_type_cache[table] = dict(fetch_all(cursor, query, table=table))
    return _column_type_cache[table]
