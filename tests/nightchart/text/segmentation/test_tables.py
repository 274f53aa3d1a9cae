"""The cell parser."""

import pytest

from nightchart.text.pipeline import annotate_texts


def parse_cells(*texts: str) -> list[list[list[str]]]:
    """Return the cells of each row of each table."""
    annotated = annotate_texts(texts)
    tables = annotated.tables
    cells: dict[int, dict[int, list[str]]] = {}
    for start, end, row_index, column_index in zip(
        tables.cells.starts,
        tables.cells.ends,
        tables.row_indices,
        tables.column_indices,
        strict=True,
    ):
        row = cells.setdefault(int(tables.table_indices[row_index]), {}).setdefault(row_index, [])
        assert column_index == len(row)
        row.append(annotated.text[start:end])
    return [list(rows.values()) for rows in cells.values()]


@pytest.mark.parametrize(
    "text",
    [
        "Index\tOld\tNew\nVCI\t\t62",
        "| Index | Old | New |\n|---|:-:|---|\n| VCI | | 62 |",
        "Index   | Old   | New\n------------\nVCI     |       | 62",
        "|Index|Old|New|\n|VCI||62|",
    ],
)
def test_separator_styles_give_the_same_cells(text: str) -> None:
    assert parse_cells(text) == [[["index", "old", "new"], ["vci", "", "62"]]]


def test_blank_line_prose_or_text_boundary_ends_a_table() -> None:
    assert parse_cells("a\t1\n\nb\t2\nHe is well.\nc\t3", "d\t4") == [
        [["a", "1"]],
        [["b", "2"]],
        [["c", "3"]],
        [["d", "4"]],
    ]


@pytest.mark.parametrize("text", ["", "No table.", "|---|---|"])
def test_text_without_rows_has_no_table(text: str) -> None:
    assert parse_cells(text) == []


def test_lone_bar_is_one_empty_cell() -> None:
    assert parse_cells("|") == [[[""]]]
