"""Test `read_table` on CSV, xlsx and JSON Lines files."""

import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart import files
from nightchart.errors import NightchartError
from nightchart.files import read_table

HEADER = ["id", "text", "label"]
KOREAN_ROWS = [
    ["007", " 수업 중 산만하고, 차례를 기다리지 못한다. ", "ADHD"],
    ["010", '지능은 "경계선" 수준이다;\r\n적응 기능이 낮다.', "지적장애"],
]
ENGLISH_ROWS = [["1", "He doesn’t sit still.", "adhd"], ["2", "A naïve answer,\tagain", "id"]]


def build_records(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def format_json_lines(rows, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in build_records(rows))


def build_workbook(*sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    return workbook


@pytest.fixture(scope="module")
def read_content(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "table"

    def save_and_read(content, required=("id", "text"), optional=("label",), **options):
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required, optional, **options)

    return save_and_read


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    ("rows", "encoding"),
    [
        *[(KOREAN_ROWS, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp949")],
        (ENGLISH_ROWS, "cp1252"),
        (ENGLISH_ROWS[:1], "cp1252"),  # These bytes are also valid CP949.
        (ENGLISH_ROWS[:1], "cp949"),
        ([["1", "«école», «été»", "a"]], "cp1252"),
        ([["1", "똠방각하를 외친다", "a"]], "cp949"),
        ([["1", "Often loses things. " * 500, "남"]], "cp949"),
        ([["1", '<meta charset="cp1252"> ± \x1b[0m\0\0\0 Ã©', "a"]], "utf-8"),
    ],
)
def test_encodings_and_delimiters(read_content, rows, encoding, delimiter):
    assert read_content(
        format_csv([HEADER, *rows], delimiter=delimiter).encode(encoding)
    ) == build_records(rows)


@pytest.mark.parametrize(
    "rows",
    [
        [["검사 결과, 3월"], [], ["Text"], HEADER, *KOREAN_ROWS],
        [[" ID ", "TEXT", "La_bel"], *KOREAN_ROWS],
        [HEADER, [], KOREAN_ROWS[0], ["", " ", ""], KOREAN_ROWS[1], []],
        [[*row, "", ""] for row in [HEADER, *KOREAN_ROWS]],
        [HEADER, *[[*row, ""] for row in KOREAN_ROWS]],
        [["", *row] for row in [HEADER, *KOREAN_ROWS]],
        [HEADER, KOREAN_ROWS[0], HEADER, KOREAN_ROWS[1]],
        [[*row[::-1], "note"] for row in [HEADER, *KOREAN_ROWS]],
    ],
)
def test_table_layouts_yield_the_same_records(read_content, rows):
    assert read_content(format_csv(rows)) == build_records(KOREAN_ROWS)
    escaped_rows = [
        [cell.replace("\r", "_x000D_") for cell in row] for row in rows
    ]  # Excel's escape.
    assert read_content(build_workbook([["Read me"]], escaped_rows)) == build_records(KOREAN_ROWS)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\r\nid;text;label\r\n1;a, b;\r\n\x1a",
        'id, text, label\n 1 , "a, b", \n',
        'id,text,label\r1,"a, b",',
        'id,text,label,,\n1,"a, b",\n',
    ],
)
def test_irregular_csv_syntax_is_accepted(read_content, text):
    assert read_content(text) == [{"id": "1", "text": "a, b", "label": None}]


def test_a_single_column_needs_no_quotes(read_content):
    rows = read_content('Text\nLoses pens, toys; books\n"Fidgets, often"\n', ["text"])
    assert rows == [{"text": "Loses pens, toys; books"}, {"text": "Fidgets, often"}]


def test_canonical_column_name_takes_precedence_over_alias(read_content):
    aliases = {"Field Label": "text", "#": "id"}
    assert read_content("#,,field_label\n1,,a\n", aliases=aliases) == [{"id": "1", "text": "a"}]
    assert read_content("id,Field Label,text\n1,a,b\n", aliases=aliases) == [
        {"id": "1", "text": "b"}
    ]


def test_a_cell_of_a_million_characters(read_content):
    rows = [["1", "산만함, " * 200_000, "a"]]
    assert (
        read_content(format_csv([HEADER, *rows]))
        == read_content(format_json_lines(rows))
        == build_records(rows)
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('Title\nid,text\n1,"a\nb"\n2,SECRET, more\n', "2 columns, but line 5 has 3"),
        ("id,text,label\n1,a,b\n2,SECRET, more,\n", "line 3 has 4"),
        ("id,text,label\n1,SECRET\nmore,b\n", "line 2 has 2"),
        ('id,text\n1,a\n2,"SECRET\n3,b\n', "line 3 is not closed"),
        ('id,text\n1,"SECRET\n2,"b"\n', "line 2 is not closed"),
        ("id,text,Text\n1,SECRET,b\n", "columns 2 and 3 could both be 'text'"),
        ('{"id": 1, "text": "SECRET", "text": "b"}', "line 1, columns 2 and 3"),
        ("1,SECRET\n2,b\n", "no column named 'id' or 'text'"),
        ("id,SECRET\n2,b\n", r"no column named 'text'\."),
        ('{"id": 1, "SECRET": "a"}', r"no column named 'text'\."),
        ('{"id": 1, "text": "SECRET', "line 1 is not a JSON object"),
        ('{"id": 1, "text": "a"}\n' + "SECRET\n" * 1001, "line 2 is not a JSON object"),
        (" \n", "empty"),
        ("id,text\n1,SECRET 산만하다".encode()[:-1], "damaged"),
        ("id,text\n1,SECRET 산만하다".encode("cp949")[:-1], "damaged"),
        ("id,text\n1,SECRET doesn’t ".encode() + b"\xe9", "damaged"),
        ("id,text\n1,SECRET".encode("utf-16-le"), "byte-order mark"),
        (b"PK\x03\x04SECRET", "not an Excel workbook"),
        (b"\xd0\xcf\x11\xe0SECRET", "legacy .xls"),
        (gzip.compress(b"id,text\n1,SECRET"), "compressed"),
        (build_workbook([HEADER, *KOREAN_ROWS], [HEADER, ["1", "SECRET"]]), "sheets 1 and 2"),
    ],
    ids=lambda argument: argument[:30] if isinstance(argument, str) else "",
)
def test_error_names_the_cause_and_omits_file_content(read_content, content, cause):
    with pytest.raises(NightchartError, match=cause) as error_info:
        read_content(content)
    assert "SECRET" not in str(error_info.value)


def test_explicit_encoding_is_used_and_validated(read_content):
    content = "id,text\n1,Łódź\n".encode("cp1250")
    assert read_content(content, encoding="cp1250") == [{"id": "1", "text": "Łódź"}]
    for name, message in [("utf-8", "not text in utf-8"), ("rot13", "Unknown encoding 'rot13'")]:
        with pytest.raises(NightchartError, match=message):
            read_content(content, encoding=name)


def test_missing_file_raises_error(tmp_path):
    with pytest.raises(NightchartError, match="No such file"):
        read_table(tmp_path / "none.csv", ["text"])


def test_the_size_limit_counts_a_workbook_unpacked(read_content, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_MEGABYTES", 1)
    rows = [HEADER, *[["1", f"{number}" + "a" * 30_000, "b"] for number in range(40)]]
    for content in (format_csv(rows), build_workbook(rows)):
        with pytest.raises(NightchartError, match="more than 1 MB"):
            read_content(content)


@pytest.mark.parametrize(
    "content",
    [
        format_json_lines(KOREAN_ROWS, ensure_ascii=False).encode("cp949"),
        format_json_lines(KOREAN_ROWS).encode("utf-16"),
        "// exported\n\n" + format_json_lines(KOREAN_ROWS).replace("\n", "\r\n\ufeff"),
        format_json_lines(KOREAN_ROWS, indent=2),
        json.dumps(build_records(KOREAN_ROWS), indent=2),
    ],
    ids=["cp949", "utf-16", "joined", "indented", "array"],
)
def test_json_layouts(read_content, content):
    assert read_content(content) == build_records(KOREAN_ROWS)


def test_json_values_become_text(read_content):
    rows = read_content(
        '{"id": 7, "text": "a\\ud83d b\u2028", "label": NaN, "other": {"a": []}}\n'
        '{"ID": 8.0, "Text": null, "label": false}\n'
        '{"id": 1.10, "label": 0}\n'
    )
    assert rows == build_records(
        [["7", "a\ufffd b\u2028", None], ["8", None, "false"], ["1.10", None, "0"]]
    )


@pytest.mark.parametrize(
    "invalid_line", ['{"id": 5, "text": "SECRET', "SECRET", "[1]", '{"id": 5, "text": ["SECRET"]}']
)
def test_invalid_json_line_keeps_its_row_index(read_content, caplog, invalid_line):
    first_line, second_line = format_json_lines(KOREAN_ROWS).splitlines()
    rows = read_content(f"{first_line}\n\n{invalid_line}\n{second_line}\n")
    assert rows == build_records([KOREAN_ROWS[0], ["line 3", None, None], KOREAN_ROWS[1]])
    assert "Line 3" in caplog.text
    assert "SECRET" not in caplog.text


def test_workbook_cells_are_read_as_displayed(read_content):
    ids = [7, 7.0, 0.1 + 0.2, datetime.datetime(2024, 3, 1), True, "#N/A"]
    workbook = build_workbook(
        [HEADER, *[[key, "a"] for key in ids]], [HEADER, ["1", "old"]], [HEADER]
    )
    workbook.worksheets[0]["A2"].number_format = "00000"
    workbook.worksheets[1].sheet_state = "hidden"
    assert [row["id"] for row in read_content(workbook)] == [
        "00007",
        "7",
        "0.3",
        "2024-03-01",
        "true",
        None,
    ]


def test_a_merged_label_belongs_to_each_of_its_rows(read_content):
    workbook = build_workbook([["Title"], HEADER, [1, "a", "adhd"], [2, "b"], [3, "c"]])
    workbook.active.merge_cells("A1:C1")
    workbook.active.merge_cells("C3:C4")
    assert [row["label"] for row in read_content(workbook)] == ["adhd", "adhd", None]


def test_a_workbook_that_understates_its_size_loses_no_rows(read_content):
    original_file, understated_file = io.BytesIO(), io.BytesIO()
    build_workbook([HEADER, *ENGLISH_ROWS]).save(original_file)
    with zipfile.ZipFile(original_file) as source, zipfile.ZipFile(understated_file, "w") as target:
        assert b'"A1:C3"' in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'"A1:C3"', b'"A1:C2"'))
    assert read_content(understated_file.getvalue()) == build_records(ENGLISH_ROWS)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_round_trips(read_content, texts, delimiter):
    rows = [[str(number), text, "a"] for number, text in enumerate(texts)]
    assert read_content(format_csv([HEADER, *rows], delimiter=delimiter)) == build_records(rows)
    assert read_content(format_json_lines(rows, ensure_ascii=False)) == build_records(rows)


def test_openpyxl_is_imported_only_for_workbooks():
    script = "import sys, nightchart.files; print('openpyxl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
