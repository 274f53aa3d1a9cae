"""Tests that a report in numbered rows is read whole or not at all."""

import pytest

from tests.support.document_writers import DOCUMENT_WRITERS

TEXT = "The Full Scale IQ was 68 and the child  needs support at school."


def read_reports(deployment, text_type, rows, settings="", line_type="int"):
    """Store `rows` of (report id, line, text), and return each report's reason or text."""
    deployment.execute_sql(f"""
        DROP TABLE emr.reports;
        CREATE TABLE emr.reports (
            report_id text, patient_id text, seq {line_type}, text {text_type}
        )
    """)
    deployment.insert_rows("reports", "report_id seq text", rows)
    deployment.write_config(f'[reports]\n{settings}\ncolumns = {{ line = "seq" }}')
    with deployment.open_source() as source:
        query = source.required_relation.build_records_query("key, reason, body")
        return {
            key.decode(): reason.decode() if reason else source.extract_text(bytes(body or b""))
            for key, reason, body in source.fetch_rows(query)
        }


def split_body(report_id, body, width):
    starts = range(0, len(body), width)
    return [(report_id, index, body[start : start + width]) for index, start in enumerate(starts)]


@pytest.mark.parametrize("line_type", ["int", "numeric(5, 1)", "text"])
def test_a_report_with_a_missing_or_null_row_is_skipped(shared_deployment, line_type):
    whole = {"from 0": [0, 1, 2], "from 1": [1, 2, 3], "tens": [10, 20, 30], "ids": [501, 507, 520]}
    partial = {"gap": [1, 2, 4], "no first": [2, 3, 4], "gap in tens": [10, 30, 40]}
    rows = [(name, line, "a") for name, lines in (whole | partial).items() for line in lines]
    rows += [("null", 1, "a"), ("null", 2, None), ("null", 3, "a"), ("blank", 1, None)]
    assert read_reports(shared_deployment, "text", rows, line_type=line_type) == (
        dict.fromkeys(whole, "a\na\na")
        | dict.fromkeys([*partial, "null"], "missing_rows")
        | {"blank": ""}
    )
    texts = read_reports(shared_deployment, "text", rows, "require_all_lines = false", line_type)
    assert (texts["gap"], texts["null"]) == ("a\na\na", "a\na")


@pytest.mark.parametrize("width", [4, 5, 10])
def test_fixed_width_pieces_keep_their_trailing_spaces(shared_deployment, width):
    rows = split_body("r", TEXT, width)
    texts = read_reports(shared_deployment, f"char({width})", rows, 'line_separator = ""')
    assert texts == {"r": TEXT}


def test_binary_pieces_in_a_domain_are_joined_without_a_separator(shared_deployment):
    shared_deployment.execute_sql("CREATE DOMAIN blob AS bytea; CREATE DOMAIN document AS blob")
    rows = split_body("file", DOCUMENT_WRITERS["docx"]("Full Scale IQ 68."), 300)
    rows += [("lines", 1, b"one"), ("lines", 2, b"two")]
    texts = read_reports(shared_deployment, "document", rows)
    assert (texts["file"].strip(), texts["lines"]) == ("Full Scale IQ 68.", "one\ntwo")
