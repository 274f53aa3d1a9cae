"""Tests that binary COPY encodes each value according to its column's type."""

import struct
from datetime import UTC, date, datetime

import pytest

from db.binary_copy import copy_rows
from db.schema import open_transaction


def test_copy_encodes_by_the_columns_type(deployment):
    values = {
        "float": 85,
        "int": -3,
        "bigint": 2**40,
        "boolean": False,
        "text": "주의",
        "json": "a string",
        "jsonb": {"a": [1.5]},
        "date": date(1999, 12, 31),
        "timestamptz": datetime(2026, 3, 1, 9, 0, 0, 7, tzinfo=UTC),
    }
    columns = [f"a_{name}" for name in values]
    deployment.execute_sql(
        f"CREATE TABLE typed ({', '.join(f'a_{name} {name}' for name in values)})"
    )
    rows = [tuple(values.values()), (None,) * len(values)]
    with open_transaction(deployment.settings) as cursor:
        copy_rows(cursor, "typed", columns, rows)
        for column, invalid_value in [("a_bigint", 0.5), ("a_text", 7), ("a_float", "12345678")]:
            with pytest.raises((TypeError, struct.error)):
                copy_rows(cursor, "typed", [column], [(invalid_value,)])
    assert deployment.execute_sql("TABLE typed") == rows
