"""Tests of how a night processes new, edited, reassigned and withdrawn reports."""

import pytest

from nightchart.reports.model import ReportModel
from nightchart.synthetic.reports import INVALID_TEXTS

RESULT_COUNT_QUERY = "SELECT count(*) FROM nightchart.predictions"


def test_stored_results_match_the_library_and_quote_offsets_match_the_source(
    deployment, report_model
):
    texts = deployment.add_reports(40)
    texts[0] = "\ufeff😀… \\N\t" + texts[0].replace("\n", "\r\n")
    deployment.execute_sql("UPDATE emr.reports SET text = %s WHERE report_id = 'r0'", [texts[0]])

    deployment.run_command("run", "--workers", 2)

    rows = deployment.get_predictions()
    expected = ReportModel(report_model).score(texts)
    for index, prediction in enumerate(expected):
        row = rows[f"r{index}"]
        assert (row.state, row.label) == (prediction.state, prediction.label)
        assert row.probabilities == pytest.approx(prediction.probabilities)
        assert (row.patient_id, row.model_version) == (f"p{index}", report_model.version)
    [quote_summary] = deployment.execute_sql("""
        SELECT count(*), bool_and(
            substr(text, start_char + 1, end_char - start_char) = quote
            AND strpos(sentence, quote) > 0 AND strpos(text, sentence) > 0) AS are_exact
        FROM nightchart.current_evidence JOIN emr.reports USING (report_id)
    """)
    assert quote_summary == (sum(len(prediction.evidence) for prediction in expected), True)
    assert deployment.execute_sql("SELECT count(*) FROM nightchart.workers") == [(0,)]


def test_a_night_with_nothing_new_writes_nothing(deployment):
    deployment.add_reports(5)
    deployment.execute_sql("UPDATE emr.reports SET status = 'draft' WHERE report_id = 'r1'")
    deployment.execute_sql("UPDATE emr.reports SET status = 'retracted' WHERE report_id = 'r2'")
    deployment.run_night()
    row_versions_query = "SELECT id, xmin::text FROM nightchart.ledger ORDER BY id"
    initial_row_versions = deployment.execute_sql(row_versions_query)

    assert "0 new, 0 changed, 0 withdrawn; 0 to score" in deployment.run_night().stderr
    assert deployment.execute_sql(row_versions_query) == initial_row_versions
    assert deployment.execute_sql(RESULT_COUNT_QUERY) == [(3,)]


def test_only_the_current_texts_result_is_current(deployment):
    original_text = deployment.add_reports(2)[0]
    quotes_query = "SELECT * FROM nightchart.current_evidence WHERE report_id = 'r0' ORDER BY rank"
    deployment.run_night()
    first_result, first_quotes = (
        deployment.get_predictions()["r0"],
        deployment.execute_sql(quotes_query),
    )

    deployment.execute_sql("UPDATE emr.reports SET text = '별첨 참조' WHERE report_id = 'r0'")
    deployment.run_night()
    assert deployment.get_predictions()["r0"].state == "skipped"
    assert deployment.execute_sql(quotes_query) == []

    deployment.execute_sql(
        "UPDATE emr.reports SET text = %s WHERE report_id = 'r0'", [original_text]
    )
    deployment.run_night()
    assert (
        deployment.get_predictions()["r0"]._replace(scored_at=first_result.scored_at)
        == first_result
    )
    assert deployment.execute_sql(quotes_query) == first_quotes != []
    assert deployment.execute_sql(RESULT_COUNT_QUERY) == [(4,)]


def test_status_changes_patient_changes_deletions_and_backdated_rows_are_applied(deployment):
    texts = deployment.add_reports(7)
    deployment.execute_sql("""
        UPDATE emr.reports SET status = CASE report_id
            WHEN 'r0' THEN 'Draft' WHEN 'r1' THEN NULL WHEN 'r2' THEN ' SIGNED ' ELSE status END
    """)
    deployment.run_night()
    rows = deployment.get_predictions()
    assert [rows[report_id].reason for report_id in ("r0", "r1")] == ["not_final", "not_final"]
    assert rows["r2"].probabilities

    deployment.execute_sql("""
        UPDATE emr.reports SET status = 'signed' WHERE report_id = 'r0';
        UPDATE emr.reports SET status = 'Entered-In-Error' WHERE report_id = 'r3';
        DELETE FROM emr.reports WHERE report_id = 'r4';
        UPDATE emr.reports SET patient_id = 'elsewhere' WHERE report_id = 'r5';
    """)
    deployment.insert_rows(
        "reports", "report_id text authored_at", [("late", texts[0], "1999-01-01")]
    )
    deployment.run_night()
    rows = deployment.get_predictions()
    assert set(rows) == {"r0", "r1", "r2", "r5", "r6", "late"}
    assert rows["r0"].probabilities == rows["late"].probabilities is not None
    assert rows["r5"].patient_id == "elsewhere"
    assert not deployment.execute_sql(
        "SELECT FROM nightchart.current_evidence WHERE report_id = 'r3'"
    )

    deployment.execute_sql("UPDATE emr.reports SET status = 'final' WHERE report_id = 'r3'")
    deployment.run_night()
    assert deployment.get_predictions()["r3"].probabilities


def test_conflicting_and_invalid_keys_are_skipped(deployment):
    texts = deployment.add_reports(3)
    deployment.execute_sql(
        "ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey, ALTER report_id DROP NOT NULL"
    )
    extra_rows = [
        ("r0", "p0", texts[0]),
        ("r1", "p9", texts[2]),
        (None, "p", "a"),
        ("k" * 9000, "p", "b"),
    ]
    deployment.insert_rows("reports", "report_id patient_id text", extra_rows)
    deployment.run_night()

    rows = deployment.get_predictions()
    assert rows["r0"].probabilities == deployment.get_predictions()["r0"].probabilities is not None
    assert (rows["r1"].reason, rows["r1"].patient_id) == ("conflicting_rows", None)
    assert rows[""].reason == rows["k" * 300].reason == "bad_key"
    assert "0 new, 0 changed" in deployment.run_night().stderr

    deployment.execute_sql("DELETE FROM emr.reports WHERE patient_id = 'p9'")
    deployment.run_night()
    assert deployment.get_predictions()["r1"].probabilities


def test_invalid_texts_get_a_reason_and_do_not_block_other_reports(deployment):
    deployment.add_reports(3)
    bad_texts = [*INVALID_TEXTS, "산만 " * 200_000, "x" * 17 * 2**20]
    deployment.insert_rows(
        "reports", "report_id text", [(f"bad{index}", text) for index, text in enumerate(bad_texts)]
    )
    deployment.run_night()

    rows = deployment.get_predictions()
    assert len(rows) == 3 + len(bad_texts)
    for report_id, row in rows.items():
        if report_id.startswith("bad"):
            assert row.state in ("skipped", "needs_review")
            assert row.reason
            assert row.label is None
        else:
            assert row.probabilities


def test_promotion_rescore_and_rollback(deployment, report_model, other_report_model, tmp_path):
    def get_model_versions():
        return [row.model_version for _, row in sorted(deployment.get_predictions().items())]

    old_version, new_version = report_model.version, other_report_model.version
    texts = deployment.add_reports(2)
    deployment.run_night()
    other_report_model.save(tmp_path / "new.model")
    deployment.run_command("models", "promote", "new.model")
    deployment.insert_rows("reports", "report_id text", [("r2", texts[0])])
    deployment.run_night()
    assert get_model_versions() == [old_version, old_version, new_version]

    assert "2 to score" in deployment.run_night("--rescore").stderr
    assert get_model_versions() == [new_version] * 3

    deployment.run_command("models", "promote", old_version)
    deployment.run_night("--rescore")
    assert get_model_versions() == [old_version] * 3
    assert deployment.run_command("models", "list").stdout.count('"is_active":true') == 1


@pytest.mark.parametrize(("report_count", "deleted_count"), [(3, 3), (100, 21)])
def test_mass_deletion_requires_confirmation(deployment, report_count, deleted_count):
    deployment.add_reports(report_count)
    deployment.run_night()
    deployment.execute_sql(
        "DELETE FROM emr.reports WHERE substr(report_id, 2)::int < %s", [deleted_count]
    )

    assert "--confirm-withdrawals" in deployment.run_night(expected_exit_code=1).stderr
    assert len(deployment.get_predictions()) == report_count
    deployment.run_night("--confirm-withdrawals")
    assert len(deployment.get_predictions()) == report_count - deleted_count
    assert deployment.execute_sql(RESULT_COUNT_QUERY) == [(report_count,)]


def test_a_dry_run_changes_nothing(deployment):
    deployment.add_reports(4)
    assert "4 to score" in deployment.run_command("run", "--dry-run").stderr
    assert deployment.get_predictions() == {}
    assert deployment.execute_sql("SELECT * FROM nightchart.runs") == []


def test_workers_started_by_run_exit_and_clean_up(deployment, tmp_path_factory):
    deployment.add_reports(3)
    temporary_directory = tmp_path_factory.mktemp("scratch")
    deployment.env["TMPDIR"] = str(temporary_directory)
    deployment.run_command("run", "--workers", 2)
    assert all(row.probabilities for row in deployment.get_predictions().values())
    assert deployment.execute_sql("SELECT FROM nightchart.workers") == []
    assert list(temporary_directory.iterdir()) == []
