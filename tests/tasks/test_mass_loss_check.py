"""Tests that a pool stops if many reports would lose their result or their patient."""

from dataclasses import replace

from nightchart.text.documents import Unreadable
from tasks.pools import RECORD_TYPES
from tests.support.discovery import discover_reports, read_ledger
from workers.metrics import MetricsSnapshot
from workers.preflight import run_checks

REPORT_NUMBER_SQL = "substr(report_id, 2)::int"
LOSS_CASES = [
    ("DELETE FROM emr.reports", "have vanished"),
    ("UPDATE emr.reports SET report_id = NULL", "have vanished"),
    ("UPDATE emr.reports SET status = 'cancelled'", "are retracted or cancelled"),
    ("UPDATE emr.reports SET status = 'F'", "no longer have one of the `final_statuses`"),
    ("UPDATE emr.reports SET text = NULL", "are blank"),
    ("UPDATE emr.reports SET text = 'See the attachment.'", "are blank or have lost over half"),
    ("UPDATE emr.reports SET text = repeat(' ', 9000)::bytea", "can no longer be read"),
    ("UPDATE emr.reports SET text = text || '\\xff'::bytea", "can no longer be read"),
    ("UPDATE emr.reports SET patient_id = NULL", "have no patient id"),
    ("UPDATE emr.reports SET patient_id = ' '", "have no patient id"),
    ("UPDATE emr.reports SET patient_id = 'someone'", "have another patient id"),
    ("INSERT INTO emr.reports SELECT report_id, 'p' FROM emr.reports", "have conflicting rows"),
]


def test_every_loss_cause_is_counted_and_leaves_the_ledger_unchanged(deployment, monkeypatch):
    deployment.add_reports(60)
    deployment.execute_sql("""
        DROP TABLE emr.questionnaire_items;
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey, ALTER report_id DROP NOT NULL,
            ALTER text TYPE bytea USING textsend(text);
        CREATE TABLE whole AS TABLE emr.reports
    """)
    deployment.run_night()
    initial_ledger = read_ledger(deployment)

    for statement, cause in LOSS_CASES:
        deployment.execute_sql(f"{statement} WHERE {REPORT_NUMBER_SQL} < 21")
        assert f"21 of 60 reports would lose their result or their patient: 21 {cause}" in (
            discover_reports(deployment).problem or ""
        ), statement
        assert read_ledger(deployment) == initial_ledger
        deployment.execute_sql("TRUNCATE emr.reports; INSERT INTO emr.reports TABLE whole")

    with monkeypatch.context() as patch:  # Simulate a new revision that cannot read the bodies.
        patch.setitem(
            RECORD_TYPES,
            "reports",
            replace(RECORD_TYPES["reports"], get_reading_revision=lambda: "next"),
        )
        patch.setattr("db.source.relation.read_document", lambda *_: Unreadable("bad_encoding"))
        assert "60 can no longer be read" in discover_reports(deployment).problem

    for index, (statement, _) in enumerate(LOSS_CASES):  # Two losses per cause exceed the limit.
        deployment.execute_sql(f"{statement} WHERE {REPORT_NUMBER_SQL} / 2 = {index}")
    error_message = discover_reports(deployment, dry_run=True).problem
    assert error_message.startswith("24 of 60")
    assert [
        check_result.message
        for check_result in run_checks(deployment.settings)
        if check_result.level == "problem"
    ] == [error_message]
    assert error_message in " ".join(deployment.run_night(expected_exit_code=1).stderr.split())
    assert read_ledger(deployment) == initial_ledger
    assert (
        "unusual share of its reports: 11 of 17"
        in deployment.run_night("--confirm-withdrawals").stderr
    )

    deployment.execute_sql(f"""
        UPDATE emr.reports SET text = text || ' Addendum.'::bytea WHERE {REPORT_NUMBER_SQL} >= 24;
        DELETE FROM emr.reports WHERE report_id = 'r59'
    """)
    summary = discover_reports(deployment)
    assert (summary.problem, summary.changed, summary.withdrawn) == (None, 35, 1)


def test_losses_accumulate_over_seven_days(deployment):
    def delete_and_discover(first_number, last_number):
        deployment.execute_sql(
            f"DELETE FROM emr.reports WHERE {REPORT_NUMBER_SQL} BETWEEN %s AND %s",
            [first_number, last_number],
        )
        return discover_reports(deployment).problem

    deployment.insert_rows(
        "reports", "report_id text", [(f"r{index}", "text") for index in range(200)]
    )
    discover_reports(deployment)
    for status in ("draft", "final") * 2:  # Recovered records do not count as lost.
        deployment.execute_sql(
            f"UPDATE emr.reports SET status = %s WHERE {REPORT_NUMBER_SQL} < 30", [status]
        )
        assert not discover_reports(deployment).problem

    assert not delete_and_discover(0, 29)
    assert "55 of 200 reports would have lost" in delete_and_discover(30, 54)
    assert discover_reports(deployment, confirm_withdrawals=True).withdrawn == 25
    assert not delete_and_discover(55, 79)
    assert "within seven days, 20 of them now" in delete_and_discover(80, 99)
    deployment.execute_sql("UPDATE nightchart.runs SET started_at = started_at - interval '7 days'")
    assert discover_reports(deployment).withdrawn == 20


def test_small_source_allows_partial_but_not_total_loss_regardless_of_drafts(deployment):
    rows = [(f"r{index}", "text", "final" if index < 8 else "draft") for index in range(200)]
    deployment.insert_rows("reports", "report_id text status", rows)
    discover_reports(deployment)
    deployment.execute_sql(
        f"DELETE FROM emr.reports WHERE {REPORT_NUMBER_SQL} < 3 OR {REPORT_NUMBER_SQL} >= 100"
    )
    assert discover_reports(deployment).withdrawn == 103
    deployment.execute_sql("UPDATE emr.reports SET text = ''")
    assert discover_reports(deployment).problem.startswith("5 of 5 reports")


def test_weekly_losses_under_the_limits_raise_an_alert(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.insert_rows("reports", "report_id text", [(index, "text") for index in range(500)])
    discover_reports(deployment)
    for deleted_count, expected_ratio in [(40, 0), (95, 0.19), (172, 0.344)]:
        deployment.execute_sql(
            "UPDATE nightchart.runs SET started_at = started_at - interval '8 days';"
            "DELETE FROM emr.reports WHERE report_id::int < %s",
            [deleted_count],
        )
        assert not discover_reports(deployment).problem
        [gauge] = (
            gauge
            for gauge in MetricsSnapshot(deployment.settings).collect()
            if gauge.name == "nightchart_unusual_loss_ratio"
        )
        assert gauge.samples[0].value == expected_ratio
