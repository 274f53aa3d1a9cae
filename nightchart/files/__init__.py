"""Read users' tables from CSV, xlsx and JSON Lines, tolerating common export irregularities."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import MappingProxyType

from nightchart.errors import NightchartError
from nightchart.files.columns import ColumnSpec, HeadingRenamer, RawTable, Row, TableFormatError
from nightchart.files.delimited import read_delimited
from nightchart.files.encodings import check_encoding, detect_encoding
from nightchart.files.jsonlines import has_json_prefix, read_json

__all__ = ["Row", "read_cells", "read_table"]

MAX_FILE_MEGABYTES = 1000
"""The maximum size of an input file, and of a workbook's uncompressed contents."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] = MappingProxyType({}),
    encoding: str | None = None,
    rename_headings: HeadingRenamer = list,
) -> list[Row]:
    """Return every record in `path`, with the `required` columns and any `optional` ones present.

    Values are strings, or None when empty. `text` is not stripped, since offsets refer to it; other
    values are. `aliases` maps alternative headings to column names. An invalid JSON line is logged,
    and yields a record with no values and the `id` "line N". If `encoding` is None, it is detected.
    `rename_headings` is applied to a header before its headings are matched.
    """
    columns = ColumnSpec(required, optional, aliases, rename_headings)
    with _open_table(path, columns, encoding) as table:
        return (
            list(map(table.header.parse_row, table.rows)) if isinstance(table, RawTable) else table
        )


def read_cells(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    rename_headings: HeadingRenamer,
    encoding: str | None,
) -> tuple[Mapping[str, int], list[Sequence[str]]]:
    """Return each column's index and the rows as lists, whose cells may be unstripped.

    This is faster than `read_table` for many short cells. `rename_headings` rewrites a candidate
    header row before matching, for mappings that a table of aliases cannot express.
    """
    with _open_table(path, ColumnSpec(required, optional, {}, rename_headings), encoding) as table:
        if isinstance(table, RawTable):
            return table.header.column_indices, list(table.rows)
        column_indices = {name: index for index, name in enumerate(table[0] if table else ())}
        return column_indices, [[row[name] or "" for name in column_indices] for row in table]


@contextmanager
def _open_table(
    path: Path, columns: ColumnSpec, encoding: str | None
) -> Iterator[RawTable | list[Row]]:
    if encoding:
        check_encoding(encoding)
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_FILE_MEGABYTES * 10**6 + 1)  # `stat` gives no size for a pipe.
        _check_size(len(content))
        yield _parse_table(content, path, columns, encoding)
    except OSError as error:
        raise NightchartError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except TableFormatError as error:
        raise NightchartError(f"Cannot read {path}: {error}") from None


def _parse_table(
    content: bytes, path: Path, columns: ColumnSpec, encoding: str | None
) -> RawTable | list[Row]:
    if content.startswith(b"PK\x03\x04"):
        # openpyxl takes longer to import than most CSV files take to read.
        from nightchart.files.workbook import read_workbook

        return read_workbook(content, columns, _check_size)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableFormatError(
            "it is a legacy .xls workbook or is password-protected. Save it as unencrypted .xlsx."
        )
    if content.startswith((b"\x1f\x8b", b"\xfd7zXZ")):
        raise TableFormatError("it is compressed. Decompress it first.")
    text = _decode_text(content, encoding)
    if not text or text.isspace():
        raise TableFormatError("it is empty. Check that the export is complete.")
    if has_json_prefix(text) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return read_json(text, columns)
    return read_delimited(text, columns)


def _check_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_MEGABYTES * 10**6:
        raise TableFormatError(
            f"it contains more than {MAX_FILE_MEGABYTES} MB. Split it into several files."
        )


def _decode_text(content: bytes, requested_encoding: str | None) -> str:
    with suppress(UnicodeError):
        encoding = requested_encoding or detect_encoding(content)
        if encoding and "\0" not in (text := content.decode(encoding))[:4]:
            return text.lstrip("\ufeff").removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z.
    attempted_encodings = (
        requested_encoding or "UTF-8, UTF-16 with a byte-order mark, CP949 or Windows-1252"
    )
    raise TableFormatError(
        f"it is damaged, or is not text in {attempted_encodings}. Specify its encoding with "
        "--encoding, or save it as UTF-8 or .xlsx."
    )
