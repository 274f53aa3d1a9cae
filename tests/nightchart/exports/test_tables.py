"""JSON Lines and CSV exports match the database views."""

import csv
import io
import json
from datetime import datetime
from operator import itemgetter

from hypothesis import given
from hypothesis import strategies as st

from db.results import current
from db.schema import open_transaction
from nightchart.exports.tables import format_csv_line
from tests.support.discovery import discover_reports


def export_json_lines(deployment, *arguments):
    return [
        json.loads(line)
        for line in deployment.run_command("export", *arguments).stdout.splitlines()
    ]


def export_csv_rows(deployment, *arguments):
    deployment.run_command("export", "--out", "results.csv", *arguments)
    path = deployment.directory / "results.csv"
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.read_bytes().startswith(b"\xef\xbb\xbfid,")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_view(deployment, view_name, order):
    """Return the rows of `view_name` as dicts, with the key column renamed to `id`."""
    rows = deployment.execute_sql(f"SELECT * FROM nightchart.{view_name} ORDER BY {order}")
    return [dict(zip(["id", *row._fields[1:]], row, strict=True)) for row in rows]


def test_json_lines_equal_the_views(export_deployment):
    export_deployment.execute_sql("DELETE FROM emr.reports WHERE report_id = 'r3'")
    export_deployment.run_night()
    quotes = read_view(export_deployment, "current_evidence", 'report_id COLLATE "C", rank')

    rows = sorted(export_json_lines(export_deployment), key=lambda row: row["id"])

    assert [{"id": row["id"]} | quote for row in rows for quote in row.pop("evidence")] == quotes
    get_position = itemgetter("id", "start_char")
    for name in ("scores", "diagnoses", "symptoms"):
        uncorrected = {"corrected_by": None, "correction_id": None}
        entries = [
            {"id": row["id"]} | uncorrected | entry for row in rows for entry in row.pop(name)
        ]
        view_rows = read_view(export_deployment, f"current_{name}", "report_id")
        assert sorted(entries, key=get_position) == sorted(view_rows, key=get_position)
    flag_ids = {flag["flag_id"] for row in rows for flag in row.pop("flags")}
    assert flag_ids == {row["flag_id"] for row in read_view(export_deployment, "current_flags", 1)}
    for row in rows:
        assert (row.pop("verdict"), row.pop("corrections")) == (None, [])
        row["authored_at"] = row["authored_at"] and datetime.fromisoformat(row["authored_at"])
        row["scored_at"] = row["scored_at"] and datetime.fromisoformat(row["scored_at"])
    assert rows == read_view(export_deployment, "current_predictions", 'report_id COLLATE "C"')
    assert len(rows) == 14
    evidence_rows = export_json_lines(export_deployment, "--view", "evidence")
    assert evidence_rows == [quote | {"verdict": None} for quote in quotes] != []


def test_csv_preserves_korean_and_escapes_formulas(export_deployment):
    formula = '=HYPERLINK("x","1")'
    text = "\n\n".join(f"= {line}" for line in export_deployment.texts[1].splitlines())
    export_deployment.insert_rows(
        "reports", "report_id patient_id text", [(formula, "@홍길동", text)]
    )
    export_deployment.run_night()

    rows = {row["id"]: row for row in export_csv_rows(export_deployment)}
    quotes = export_csv_rows(export_deployment, "--view", "evidence")

    assert rows[f"'{formula}"]["patient_id"] == "'@홍길동"
    assert rows["draft"]["probabilities"] == rows["draft"]["evidence"] == ""
    scored_row = next(row for row in export_deployment.get_predictions().values() if row.label)
    row = rows.get(scored_row.report_id) or rows[f"'{formula}"]
    assert json.loads(row["probabilities"]) == scored_row.probabilities
    assert float(row["probability"]) == scored_row.probabilities[scored_row.label]
    report_quotes = [quote for quote in quotes if quote["id"] == row["id"]]
    for line, quote in zip(row["evidence"].split("\n"), report_quotes, strict=True):
        assert " ".join(quote["quote"].split()) in line
        assert ("(negated" in line) == (quote["assertion"] == "negated")
    assert not any(quote["sentence"].startswith("=") for quote in quotes)
    assert any(quote["sentence"].startswith("'= ") for quote in quotes)
    assert min(float(quote["contribution"]) for quote in quotes) < 0


@given(st.lists(st.text(st.sampled_from("=+-@＝ \t\r\n\",;'1a가")), min_size=1))
def test_csv_cell_round_trips_with_formula_escaped(texts):
    [cells] = csv.reader(io.StringIO(format_csv_line(texts).decode(), newline=""))
    for text, cell in zip(texts, cells, strict=True):
        is_formula = text.lstrip().startswith(tuple("=+-@＝"))
        assert cell == "'" * is_formula + text


def test_item_exports_equal_the_view(deployment):
    deployment.execute_sql("""
        INSERT INTO nightchart.ledger (pool, instrument, key, bytes, state, result_batch) VALUES
            ('items', '검사', '10', 1, 'scored', 1), ('items', '검사', '2', 1, 'pending', NULL),
            ('items', '검사', '3', 1, 'withdrawn', NULL);
        INSERT INTO nightchart.item_mappings (
            batch_id, record_id, content_hash, model_version, state, domain, symptom, confidence,
            reverse_worded, semantic
        ) VALUES (1, 1, 'h', 'v', 'scored', 'inattention', 'IA8', 0.9, false, -0.25)
    """)
    expected = read_view(deployment, "current_item_mappings", "item_id::int")

    assert export_json_lines(deployment, "--view", "items") == expected
    assert export_csv_rows(deployment, "--view", "items") == [
        {name: "" if value is None else str(value) for name, value in row.items()}
        for row in expected
    ]
    assert [row["id"] for row in expected] == ["2", "10"]
    assert export_json_lines(deployment) == []


def test_export_snapshot_excludes_concurrent_run(export_deployment, monkeypatch):
    monkeypatch.setattr(current, "ROWS_PER_FETCH", 2)
    expected = {
        report_id: (row.state, row.content_hash)
        for report_id, row in export_deployment.get_predictions().items()
    }
    with open_transaction(export_deployment.settings, 600) as cursor:
        stream = current.iter_current_reports(cursor)
        first_row = next(stream)
        export_deployment.execute_sql("UPDATE emr.reports SET text = '별첨 참조'")
        discover_reports(export_deployment, dry_run=True)  # Shows the counts to confirm.
        export_deployment.run_night("--confirm-withdrawals")
        assert {row.id: (row.state, row.content_hash) for row in [first_row, *stream]} == expected


def test_rejected_export_reports_cause_and_preserves_existing_file(deployment):
    (deployment.directory / "existing").write_text("yesterday")
    for arguments, cause in [
        (["--format", "fhir", "--view", "items", "--out", "existing"], "no view items"),
        (["--out", "missing/results.csv"], "Cannot write"),
        (["--out", "results.xlsx"], ".csv"),
        (["--format", "fhir", "--patient-system", "chart number"], "not a URI"),
    ]:
        assert cause in deployment.run_command("export", *arguments, expected_exit_code=1).stderr
    assert (deployment.directory / "existing").read_text() == "yesterday"
