"""Test source tables with unusual identifiers, legacy encodings and mixed document formats."""

import html

import psycopg2
import pytest

from db.source.labels import load_labeled_reports
from nightchart.reports.model import ReportModel
from nightchart.synthetic.reports import generate_reports
from nightchart.text.documents import read_document
from tests.support.document_writers import DOCUMENT_WRITERS
from tests.support.operations import REPOSITORY_ROOT
from tests.support.seeded_deployment import execute_sql

EXAMPLES_DIRECTORY = REPOSITORY_ROOT / "examples"
KOREAN_REPORT = next(
    report.text for report in generate_reports(20, seed=3) if report.language == "ko"
)
KOREAN_REPORT = KOREAN_REPORT.encode("euc_kr", "ignore").decode("euc_kr")


@pytest.fixture
def expected_probabilities(report_model):
    return pytest.approx(ReportModel(report_model).score([KOREAN_REPORT])[0].probabilities)


def create_legacy_source(deployment, encoding):
    url = deployment.create_database(f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    deployment.env["NIGHTCHART_SOURCE_URL"] = url
    return url


def test_special_characters_in_identifiers_and_values_are_quoted(
    deployment, expected_probabilities
):
    deployment.execute_sql('''
        CREATE SCHEMA "My ""EMR""";
        CREATE TABLE "My ""EMR"""."t; DROP TABLE x" (
            "No %s" bigint, "{환자}" int, "select" text, k text)
    ''')
    deployment.execute_sql(
        '''INSERT INTO "My ""EMR"""."t; DROP TABLE x" VALUES (7, 8, %s, %s), (9, 8, 'x', 'lab')''',
        [KOREAN_REPORT, "it's 100% {a}\\"],
    )
    deployment.write_config("""
        [reports]
        schema = 'My "EMR"'
        table = 't; DROP TABLE x'
        where = { k = ["it's 100% {a}\\\\"], "{환자}" = [8] }
        columns = { report_id = "No %s", patient_id = "{환자}", text = "select" }
    """)
    deployment.run_night()
    [row] = deployment.get_predictions().values()
    assert (row.report_id, row.patient_id, row.probabilities) == ("7", "8", expected_probabilities)


def test_line_split_example_reads_sql_ascii_database(deployment, expected_probabilities):
    url = create_legacy_source(deployment, "SQL_ASCII")
    execute_sql(url, """
        CREATE SCHEMA "OCS";
        CREATE TABLE "OCS"."PSY_RESULT_LINE" (
            "RESULT_NO" int, "PT_NO" text, "SEQ" text, "CONTENT" text, "STATUS" text,
            "EXAM_CD" text)
    """)  # fmt: skip
    lines = [line.encode("cp949") for line in KOREAN_REPORT.replace(". ", ".\n").split("\n")]
    assert len(lines) > 10
    rows = [(1, line_number, line, "완료") for line_number, line in enumerate(lines, 1)][::-1]
    rows += [rows[0], (2, 1, b"\xff\xfe broken", "C"), (3, 1, b"a", "C"), (3, 1, b"b", "C")]
    rows += [(4, 1, b"gone", "취소"), (5, 1, b"draft", "작성중")]
    for report_number, line, content, status in rows:
        execute_sql(
            url,
            """INSERT INTO "OCS"."PSY_RESULT_LINE" VALUES (%s, convert_from(%s, 'SQL_ASCII'), %s,
               convert_from(%s, 'SQL_ASCII'), convert_from(%s, 'SQL_ASCII'), 'FULL BATTERY')""",
            [report_number, "환자똠".encode("cp949"), line, content, status.encode("cp949")],
        )
    deployment.write_config((EXAMPLES_DIRECTORY / "line-split.toml").read_text())
    deployment.run_night()

    predictions = deployment.get_predictions()
    assert (predictions["1"].patient_id, predictions["1"].probabilities) == (
        "환자똠",
        expected_probabilities,
    )
    reasons = {report_id: row.reason for report_id, row in predictions.items() if report_id != "1"}
    assert reasons == {"2": "bad_encoding", "3": "conflicting_rows", "5": "not_final"}
    text = b"\n".join(lines).decode("cp949")
    evidence_rows = deployment.execute_sql("SELECT * FROM nightchart.current_evidence")
    assert evidence_rows
    assert all(
        text[evidence.start_char : evidence.end_char] == evidence.quote
        for evidence in evidence_rows
    )


def test_an_euc_kr_database_needs_no_setting(deployment, expected_probabilities):
    url = create_legacy_source(deployment, "EUC_KR")
    execute_sql(
        url,
        "CREATE SCHEMA emr; CREATE TABLE emr.reports (report_id text, patient_id text, text text)",
    )
    execute_sql(url, "INSERT INTO emr.reports VALUES ('보고서', '환자', %s)", [KOREAN_REPORT])
    deployment.run_night()
    assert deployment.get_predictions()["보고서"].probabilities == expected_probabilities


def encode_rtf(text):
    escaped_text = "".join(f"\\'{byte:02x}" for byte in text.encode("cp949")).replace(
        "\\'0a", "\\par "
    )
    return (
        "{\\rtf1\\ansi\\ansicpg949{\\fonttbl{\\f0\\fcharset129 Gulim;}}\\f0 " + escaped_text + "}"
    )


def encode_html(text):
    body = html.escape(text).replace("\n", "</p><p>")
    return f"<html><style>p {{ color: red }}</style><script>let adhd</script><p>{body}</p></html>"


@pytest.mark.parametrize(
    ("body_format", "encode_body"), [("html", encode_html), ("rtf", encode_rtf)]
)
def test_html_and_rtf_are_read_from_binary_column(
    deployment, expected_probabilities, body_format, encode_body
):
    deployment.execute_sql("ALTER TABLE emr.reports ALTER text TYPE bytea USING NULL")
    body = encode_body(KOREAN_REPORT)
    rows = [("good", psycopg2.Binary(body.encode("cp949"))), ("blank", None), ("nul", b"a\0b")]
    deployment.insert_rows("reports", "report_id text", rows)
    deployment.write_config(f'[reports]\nformat = "{body_format}"\nencoding = "EUC-KR"')
    deployment.run_night()

    predictions = deployment.get_predictions()
    assert predictions["good"].probabilities == expected_probabilities
    assert (predictions["blank"].reason, predictions["nul"].reason) == ("empty", "too_short")
    text = read_document(body.encode(), body_format, "utf-8")
    evidence_rows = deployment.execute_sql("SELECT * FROM nightchart.current_evidence")
    assert evidence_rows
    assert all(
        text[evidence.start_char : evidence.end_char] == evidence.quote
        for evidence in evidence_rows
    )


def test_a_column_that_mixes_formats_needs_no_setting(deployment, expected_probabilities):
    deployment.execute_sql("ALTER TABLE emr.reports ALTER text TYPE bytea USING NULL")
    fixture_directory = REPOSITORY_ROOT / "tests/nightchart/text/documents/saved"
    bodies = {
        suffix: write_document(KOREAN_REPORT) for suffix, write_document in DOCUMENT_WRITERS.items()
    }
    bodies |= {
        name: (fixture_directory / name).read_bytes() for name in ("report.pdf", "locked.pdf")
    }
    bodies["escape"] = rb"{\rtf1 \u99999999?}"
    deployment.insert_rows(
        "reports",
        "report_id text",
        [(report_id, psycopg2.Binary(body)) for report_id, body in bodies.items()],
    )
    deployment.run_night()

    predictions = deployment.get_predictions()
    assert all(
        predictions[suffix].probabilities == expected_probabilities for suffix in DOCUMENT_WRITERS
    )
    assert predictions["report.pdf"].state != "skipped"
    assert (predictions["locked.pdf"].reason, predictions["escape"].reason) == ("locked", "damaged")


def test_the_source_cannot_be_written_even_through_a_view(deployment):
    deployment.execute_sql("""
        CREATE TABLE emr.visits (n int);
        CREATE FUNCTION emr.write_row() RETURNS text
            AS 'INSERT INTO emr.visits VALUES (1) RETURNING n::text' LANGUAGE sql;
        CREATE VIEW emr.writing_view AS
            SELECT 'a' AS report_id, 'b' AS patient_id, emr.write_row() AS text
    """)
    deployment.write_config('[reports]\ntable = "writing_view"')
    assert "ReadOnlySqlTransaction" in deployment.run_command("run", expected_exit_code=1).stderr
    assert deployment.execute_sql("SELECT * FROM emr.visits") == []


def test_training_rows_are_the_final_labeled_reports(deployment):
    deployment.insert_rows(
        "reports",
        "report_id patient_id text status label age_years authored_at",
        [
            ("a", "p", " one ", "final", " ADHD ", 7, "2024-03-02"),
            ("b", "p", "two", "draft", "ADHD", 7, None),
            ("c", "p", "three", "final", None, 7, None),
        ],
    )
    with deployment.open_source() as source:
        [row] = load_labeled_reports(source)
    assert {name: value for name, value in row.items() if value} == {
        "id": "a", "patient_id": "p", "text": " one ", "label": "ADHD", "age_years": "7",
        "authored_at": "2024-03-02",
    }  # fmt: skip


def test_items_are_read_by_both_parts_of_their_key(deployment):
    rows = [("A", "1", "a1"), ("A", "2", "a2"), ("B", "1", "b1"), ("B", "2", "b2")]
    deployment.insert_rows("questionnaire_items", "instrument item_id text", rows)
    with deployment.open_source("items") as source:
        records = source.read_records([("A", "1"), ("B", "2"), ("C", "1")])
    assert {key: record.body for key, record in records.items()} == {
        ("A", "1"): b"a1",
        ("B", "2"): b"b2",
    }


def test_report_with_an_empty_patient_id_is_scored(deployment):
    deployment.add_reports(2)
    deployment.execute_sql("UPDATE emr.reports SET patient_id = '' WHERE report_id = 'r0'")
    deployment.run_night()
    assert deployment.get_predictions()["r0"].probabilities
