"""Test that `nightchart check` reports each misconfiguration with its remedy."""

from db.source.labels import load_labeled_reports
from nightchart.text.documents import UNREADABLE_REASONS
from tests.support.seeded_deployment import execute_sql, wait_until
from workers.preflight import run_checks


def get_check_failures(deployment):
    return {
        result.subject: (result.level, result.message)
        for result in run_checks(deployment.settings)
        if result.level != "ok" and not result.subject.startswith("items")
    }


def test_valid_deployment_passes_check(deployment):
    deployment.execute_sql("DROP TABLE emr.questionnaire_items")
    deployment.add_reports(3)
    assert get_check_failures(deployment)["reports workers"][0] == "warning"
    deployment.fork_process("worker")
    wait_until(lambda: not get_check_failures(deployment))
    assert "3 rows: 3 to score" in deployment.run_command("check").stdout


def test_items_model_is_checked_only_if_items_exist(deployment):
    deployment.add_reports(1)
    deployment.env["NIGHTCHART_ASSETS"] = str(deployment.directory / "no-assets")
    assert "items model: Not tried" in deployment.run_command("check").stdout

    deployment.insert_rows(
        "questionnaire_items", "instrument item_id text", [("q", "1", "Loses things")]
    )
    assert "nightchart assets fetch" in deployment.run_command("check", expected_exit_code=1).stdout


def test_empty_database_reports_each_remedy(empty_deployment):
    empty_deployment.env["NIGHTCHART_BROKER_URL"] = (
        f"redis+socket://{empty_deployment.directory}/none"
    )
    output = empty_deployment.run_command("check", expected_exit_code=1).stdout
    for remedy in ("nightchart migrate", "NIGHTCHART_BROKER_URL", "neither emr.reports nor"):
        assert remedy in output


def test_check_reports_source_errors(empty_deployment):
    deployment = empty_deployment.initialize()
    deployment.execute_sql("DROP TABLE emr.questionnaire_items")
    assert "reports model" not in get_check_failures(deployment)
    assert "no rows" in get_check_failures(deployment)["reports"][1]

    deployment.insert_rows("reports", "report_id text status", [("a", "<p>text", "F")])
    assert "final_statuses" in get_check_failures(deployment)["reports"][1]

    deployment.execute_sql("UPDATE emr.reports SET status = 'final'")
    assert "reports" not in get_check_failures(deployment)  # HTML needs no setting.

    deployment.execute_sql("""
        UPDATE emr.reports SET text = 'text';
        ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey;
        INSERT INTO emr.reports SELECT * FROM emr.reports
    """)
    assert "more than once: 1" in get_check_failures(deployment)["reports"][1]

    deployment.execute_sql("""
        TRUNCATE emr.reports;
        INSERT INTO emr.reports (report_id) SELECT generate_series(1, 21000)
    """)
    assert "index" in get_check_failures(deployment)["reports"][1]

    deployment.execute_sql("ALTER TABLE emr.reports ALTER text TYPE bytea USING '\\xb0a1'")
    assert get_check_failures(deployment)["reports"][0] == "problem"
    assert (
        f"skipped as bad_encoding. {UNREADABLE_REASONS['bad_encoding']}"
        in get_check_failures(deployment)["reports"][1]
    )

    deployment.execute_sql("ALTER TABLE emr.reports RENAME text TO body")
    assert "no column text" in get_check_failures(deployment)["reports"][1]


def test_reader_exception_stops_neither_check_nor_training(deployment, monkeypatch):
    def read_or_raise(body, *_):
        return {b"one": "one", b"two": "two"}[body]

    monkeypatch.setattr("db.source.relation.read_document", read_or_raise)
    deployment.execute_sql("DROP TABLE emr.questionnaire_items")
    bodies = ["unexpected", "one", "two"]
    deployment.insert_rows(
        "reports",
        "report_id text label",
        [(index, body, "ID") for index, body in enumerate(bodies)],
    )
    level, message = get_check_failures(deployment)["reports"]
    assert (level, message[:20]) == ("warning", "1 of 3 sampled texts")
    with deployment.open_source() as source:
        assert [row["text"] for row in load_labeled_reports(source)] == [None, "one", "two"]


def test_check_reports_missing_grants(deployment):
    execute_sql(deployment.url, """
        CREATE ROLE underprivileged LOGIN;
        GRANT USAGE ON SCHEMA nightchart, emr TO underprivileged;
        GRANT SELECT ON ALL TABLES IN SCHEMA nightchart TO underprivileged;
        DROP TABLE emr.questionnaire_items
    """)  # fmt: skip
    deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url.replace(
        "//nightchart", "//underprivileged"
    )
    failures = get_check_failures(deployment)
    assert "UPDATE ON nightchart.ledger" in failures["database"][1]
    assert "permission denied for table reports" in failures["reports"][1]
