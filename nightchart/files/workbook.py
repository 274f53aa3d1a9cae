"""Read a table from an Excel (.xlsx) workbook."""

import datetime
import io
import logging
import posixpath
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from nightchart.files.columns import (
    MAX_HEADER_SEARCH_ROWS,
    ColumnSpec,
    Row,
    TableFormatError,
    TableHeader,
    replace_surrogates,
)

log = logging.getLogger(__name__)

_ZERO_PADDING_PATTERN = re.compile(r"0+(?=_|;|$)")
_MERGED_RANGE_PATTERN = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_workbook(
    content: bytes, columns: ColumnSpec, check_size: Callable[[int], None]
) -> list[Row]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(part.file_size for part in archive.infolist()))
            # openpyxl's warnings concern styles, or quote cell contents.
            with warnings.catch_warnings(action="ignore"):
                workbook = openpyxl.load_workbook(
                    io.BytesIO(content), read_only=True, data_only=True
                )
                sheet, header = _find_table(workbook.worksheets, columns)
                return _read_records(sheet, header, _read_merged_ranges(archive, sheet.title))
    except TableFormatError:
        raise
    except Exception:  # zipfile, XML and openpyxl raise many types, and some quote cells.
        raise TableFormatError(
            "it is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV."
        ) from None


def _find_table(sheets: list[Any], columns: ColumnSpec) -> tuple[Any, TableHeader]:
    """Return the visible sheet with the most requested columns, and its header."""
    searched_rows, tables = [], []
    for sheet_number, sheet in enumerate(sheets, 1):
        if sheet.sheet_state == "visible":
            leading_rows = list(islice(_iter_rows(sheet), MAX_HEADER_SEARCH_ROWS))
            searched_rows += leading_rows
            if header := max(
                columns.iter_header_candidates(leading_rows),
                key=lambda candidate: len(candidate.column_indices),
                default=None,
            ):
                has_data = any(map(header.is_data_row, leading_rows[header.index + 1 :]))
                tables.append(((has_data, len(header.column_indices)), sheet_number, header))
    if not tables:
        raise columns.build_missing_columns_error(searched_rows)
    (best_rank, sheet_number, header), *other_tables = sorted(
        tables, key=lambda table: table[0], reverse=True
    )
    for rank, other_sheet_number, _ in other_tables:
        has_data = rank[0]
        if has_data and rank == best_rank:
            raise TableFormatError(
                f"sheets {sheet_number} and {other_sheet_number} both have the required columns. "
                "Move all rows to one sheet, or hide the sheets that should not be read."
            )
        if has_data:
            log.warning(
                "Reading sheet %d, and not sheet %d, which has fewer columns.",
                sheet_number,
                other_sheet_number,
            )
    return sheets[sheet_number - 1], header


def _read_merged_ranges(archive: zipfile.ZipFile, sheet_name: str) -> list[CellRange]:
    """Read a sheet's merged ranges from its part, since openpyxl's read-only mode omits them."""
    content_types = ElementTree.fromstring(archive.read("[Content_Types].xml"))
    workbook_path = next(
        (
            part.attrib["PartName"].lstrip("/")
            for part in content_types.iterfind("{*}Override")
            if part.get("ContentType", "").endswith(".main+xml")
        ),
        "xl/workbook.xml",
    )
    [relationship_id] = (
        value
        for sheet in ElementTree.fromstring(archive.read(workbook_path)).iterfind(".//{*}sheet")
        for name, value in sheet.items()
        if sheet.get("name") == sheet_name and name.endswith("}id")
    )
    directory, file_name = posixpath.split(workbook_path)
    relationships = archive.read(posixpath.join(directory, "_rels", f"{file_name}.rels"))
    [sheet_path] = (
        posixpath.normpath(posixpath.join(directory, relationship.attrib["Target"])).lstrip("/")
        for relationship in ElementTree.fromstring(relationships)
        if relationship.get("Id") == relationship_id
    )
    references = _MERGED_RANGE_PATTERN.findall(archive.read(sheet_path))
    return [CellRange(reference.decode()) for reference in references]


def _read_records(sheet: Any, header: TableHeader, merged_ranges: list[CellRange]) -> list[Row]:
    data_rows = enumerate(islice(_iter_rows(sheet), header.index + 1, None), header.index + 2)
    records = {
        row_number: header.parse_row(cells)
        for row_number, cells in data_rows
        if header.is_data_row(cells)
    }
    # A vertically merged label or patient id applies to every row, but is stored only in the first.
    for cell_range in merged_ranges:
        for name, column_index in header.column_indices.items():
            if (
                column_index + 1 == cell_range.min_col
                and name != "text"
                and cell_range.min_row in records
            ):
                for row_number in filter(
                    records.__contains__, range(cell_range.min_row, cell_range.max_row + 1)
                ):
                    records[row_number][name] = records[cell_range.min_row][name]
    return list(records.values())


def _iter_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Many programs write wrong dimensions, which would truncate the rows.
    return ([_format_cell(cell) for cell in row] for row in sheet.iter_rows())


def _format_cell(cell: Any) -> str:
    """Return the value of `cell` as Excel displays it."""
    match cell.value:
        case None:
            return ""
        case str() if cell.data_type == "e":  # An error value, such as #N/A.
            return ""
        case str(text):
            return replace_surrogates(unescape(text))
        case bool(boolean):
            return str(boolean).lower()
        case int(number) | float(number) if number == int(number):
            padding_match = _ZERO_PADDING_PATTERN.match(cell.number_format)
            return str(int(number)).zfill(padding_match.end() if padding_match else 0)
        case float(number):
            return f"{number:.15g}"
        case datetime.datetime() as timestamp:
            return str(timestamp).removesuffix(" 00:00:00")
        case value:
            return str(value)
