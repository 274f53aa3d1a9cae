"""Locate the requested columns among a table's headings, independently of the file format."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nightchart.text.normalization import normalize_case, normalize_key

Row = dict[str, str | None]
HeadingRenamer = Callable[[Sequence[str]], Sequence[str]]

MAX_HEADER_SEARCH_ROWS = 100
"""The number of leading rows searched for the header, which may follow titles and notes."""

_SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")


class TableFormatError(Exception):
    """A table cannot be parsed. The message completes "Cannot read FILE: ".

    It must not quote the file's content, which may identify patients.
    """


@dataclass(frozen=True)
class TableHeader:
    index: int  # The header's row index in the file.
    cells: Sequence[str]
    column_indices: Mapping[str, int]  # The index of each requested column, by name.

    def is_data_row(self, cells: Sequence[str]) -> bool:
        """Return False for an empty row or a repeated header, as in concatenated files."""
        headings = self.cells
        for index in self.column_indices.values():
            if index >= len(cells) or cells[index].strip('\ufeff" ') != headings[index].strip('" '):
                return any(map(str.strip, cells))
        return False

    def parse_row(self, cells: Sequence[str]) -> Row:
        column_indices = self.column_indices.items()
        return {
            name: parse_cell(name, cells[index]) if index < len(cells) else None
            for name, index in column_indices
        }


@dataclass(frozen=True)
class RawTable:
    """A header and its data rows, with cells not yet stripped or mapped to column names."""

    header: TableHeader
    rows: Iterable[Sequence[str]]


class ColumnSpec:
    """The required and optional columns that a caller requests, and their aliases."""

    def __init__(
        self,
        required: Sequence[str],
        optional: Sequence[str],
        aliases: Mapping[str, str],
        rename_headings: HeadingRenamer = list,
    ) -> None:
        self.required = required
        self._rename_headings = rename_headings
        self.names = [*required, *optional]
        self._canonical_names = {_normalize_heading(name): name for name in self.names}
        self._aliases = {_normalize_heading(alias): name for alias, name in aliases.items()}

    def locate_columns(self, headings: Sequence[str]) -> dict[str, int]:
        """Return the index in `headings` of each requested column. Raise if one is ambiguous."""
        indices_by_name = self._match_headings(headings)
        for name, indices in indices_by_name.items():
            if len(indices) > 1:
                raise TableFormatError(
                    f"columns {indices[0] + 1} and {indices[1] + 1} could both be '{name}'. "
                    "Rename or remove one."
                )
        return {name: indices[0] for name, indices in indices_by_name.items()}

    def iter_header_candidates(self, rows: Iterable[Sequence[str]]) -> Iterator[TableHeader]:
        """Yield the rows that have every required column, up to the first with several cells."""
        for index, cells in enumerate(rows):
            if self._match_headings(cells).keys() >= set(self.required):
                yield TableHeader(index, cells, self.locate_columns(cells))
                # A row with a single cell may be a title that equals a column name.
                if sum(map(bool, cells)) > 1:
                    return

    def build_missing_columns_error(self, rows: Iterable[Sequence[str]]) -> TableFormatError:
        """Return an error that lists the required columns absent from the best-matching row."""
        missing_names = min(
            (
                [name for name in self.required if name not in row]
                for row in map(self._match_headings, rows)
            ),
            key=len,
            default=self.required,
        )
        return TableFormatError(
            f"it has no column named {' or '.join(map(repr, missing_names))}. "
            f"Its header row or JSON keys must include: {', '.join(self.required)}."
        )

    def _match_headings(self, headings: Sequence[str]) -> dict[str, list[int]]:
        normalized_headings = [
            _normalize_heading(heading) for heading in self._rename_headings(headings)
        ]
        indices_by_name = {}
        for name in self.names:
            # Canonical names take precedence over aliases.
            for name_by_heading in (self._canonical_names, self._aliases):
                if indices := [
                    index
                    for index, key in enumerate(normalized_headings)
                    if name_by_heading.get(key) == name
                ]:
                    indices_by_name[name] = indices
                    break
        return indices_by_name


def parse_cell(name: str, cell: str) -> str | None:
    return (cell if name == "text" else cell.strip()) or None


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates, which escapes can produce and UTF-8 cannot encode, with U+FFFD."""
    if _SURROGATE_PATTERN.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _normalize_heading(heading: str) -> str:
    # Data rows are also tested as headers, so truncate to avoid normalizing a whole report.
    prefix = heading[:200]
    return normalize_key(prefix) or normalize_case(prefix).strip()
