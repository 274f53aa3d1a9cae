"""Test that each role in deploy/ has the privileges it requires and no others."""

import json

import pytest
from psycopg2.errors import InsufficientPrivilege, RaiseException

from db.connection import connect
from db.grants import find_missing_grants
from db.schema import open_transaction
from db.status import load_recent_results
from db.synthetic_emr import create_answers_table
from tasks.pools import RECORD_TYPES
from tests.support.operations import DEPLOY_DIRECTORY, parse_samples
from tests.support.seeded_deployment import execute_sql

READ_EMR_QUERY = "SELECT text FROM emr.reports"
FORBIDDEN_STATEMENTS = {
    "owner": [READ_EMR_QUERY, "CREATE SCHEMA other", "CREATE ROLE other"],
    "runtime": [
        READ_EMR_QUERY,
        "UPDATE nightchart.predictions SET label = 'ADHD'",
        "UPDATE nightchart.item_mappings SET symptom = 'IA1'",
        "TRUNCATE nightchart.ledger",
        "DELETE FROM nightchart.models",
        "DELETE FROM nightchart.promotions",
        "UPDATE nightchart.promotions SET reason = NULL",
        "DELETE FROM nightchart.answer_keys",
        "INSERT INTO nightchart.answer_keys (login) VALUES ('another')",
        "DELETE FROM nightchart.runs",
        "DELETE FROM nightchart.alembic_version",
        "CREATE TABLE nightchart.other ()",
        "DROP VIEW nightchart.current_evidence",
    ],
    "emr": [
        "UPDATE emr.reports SET text = ''",
        "DELETE FROM emr.questionnaire_items",
        "SELECT * FROM emr.billing",
        "SELECT * FROM nightchart.current_predictions",
    ],
    "monitor": [
        READ_EMR_QUERY,
        "SELECT key FROM nightchart.ledger",
        "SELECT patient_id FROM nightchart.ledger",
        "SELECT patient_id FROM nightchart.predictions",
        "SELECT evidence FROM nightchart.predictions",
        "SELECT content FROM nightchart.models",
        "SELECT trained_on FROM nightchart.models",
        "SELECT * FROM nightchart.served_results",
        "SELECT * FROM nightchart.shadow_results",
        "SELECT * FROM nightchart.current_evidence",
        "DELETE FROM nightchart.workers",
    ],
    "reader": [
        READ_EMR_QUERY,
        "SELECT * FROM nightchart.predictions",
        "SELECT * FROM nightchart.report_results",
        "SELECT * FROM nightchart.ledger",
        "SELECT * FROM nightchart.models",
        "SELECT nightchart.analyze_ledger()",
        "DELETE FROM nightchart.ledger",
    ],
}


def test_nights_run_under_the_grants(empty_deployment, role_urls, report_model, other_report_model):
    deployment = empty_deployment
    deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url
    deployment.add_reports(6)
    deployment.insert_rows(
        "questionnaire_items", "instrument item_id text", [("q", "1", "Often loses things")]
    )
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    deployment.insert_rows(
        "questionnaire_answers", "response_id instrument item_id value", [("a", "f", "1", "2")]
    )
    deployment.execute_sql((DEPLOY_DIRECTORY / "emr.sql").read_text())
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["runtime"]
    (deployment.directory / "reports.model").write_bytes(report_model.to_bytes())

    deployment.run_command("models", "promote", "reports.model")
    deployment.run_command("answers", "approve", "asrs-v1.1", "--instrument", "f")
    deployment.run_command("run", "--workers", 1)
    deployment.execute_sql("DELETE FROM emr.reports WHERE patient_id = 'p0'")
    deployment.promote_model(other_report_model)
    deployment.run_night("--rescore")
    deployment.run_command("check")
    deployment.run_command("retry")
    assert "deleted: 1." in deployment.run_command("purge", "--patient", "p0").stderr
    assert "deleted: 5." in deployment.run_command("purge", "--older-than", 0).stderr

    def query_as_reader(query):
        return execute_sql(role_urls["reader"], query)

    versions = query_as_reader("SELECT model_version FROM nightchart.current_predictions")
    assert versions == [(other_report_model.version,)] * 5
    assert query_as_reader("SELECT state FROM nightchart.current_answer_scores") == [("scored",)]
    assert query_as_reader("SELECT quote FROM nightchart.current_evidence")
    assert query_as_reader("SELECT domain FROM nightchart.current_item_mappings") == [
        ("inattention",)
    ]
    deployment.run_command("models", "remove", report_model.version)
    model_list_output = deployment.run_command("models", "list").stdout
    assert report_model.version not in [
        json.loads(line)["version"] for line in model_list_output.splitlines()
    ]
    deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["monitor"]
    assert deployment.run_command("models", "list").stdout == model_list_output
    assert "Run 2 was done" in deployment.run_command("status").stdout
    assert (
        parse_samples(deployment.run_command("metrics").stdout)[
            "recent_results inattention items scored"
        ]
        == 1
    )


def test_every_pool_has_its_grants(role_urls):
    with connect(role_urls["runtime"], "") as database, database.transaction() as cursor:
        assert find_missing_grants(cursor, RECORD_TYPES.values()) == []
    execute_sql(
        role_urls["worklist"], "SELECT FROM nightchart.answer_results, nightchart.answer_keys"
    )
    for record_type in RECORD_TYPES.values():
        for view in record_type.views:
            execute_sql(role_urls["reader"], f"SELECT * FROM {view}")
        with connect(role_urls["monitor"], "") as database, database.transaction() as cursor:
            assert load_recent_results(cursor, record_type) == []
        for role, statement in [
            ("runtime", f"UPDATE {record_type.result_table} SET reason = NULL"),
            ("monitor", f"SELECT patient_id FROM {record_type.result_table}"),
            ("reader", f"SELECT FROM {record_type.result_table}"),
        ]:
            with pytest.raises(InsufficientPrivilege):
                execute_sql(role_urls[role], statement)


def test_each_role_is_denied_forbidden_statements(empty_deployment, role_urls):
    empty_deployment.execute_sql("CREATE TABLE emr.billing ()")

    for role, statements in FORBIDDEN_STATEMENTS.items():
        for statement in statements:
            with pytest.raises(InsufficientPrivilege):
                execute_sql(role_urls[role], statement)
    assert not empty_deployment.execute_sql(
        "SELECT rolname FROM pg_authid WHERE rolpassword IS NOT NULL"
    )


def test_roles_script_is_atomic_for_non_superuser(empty_deployment):
    deployment, script = empty_deployment, (DEPLOY_DIRECTORY / "roles.sql").read_text()
    database_name = deployment.execute_sql("SELECT current_database()")[0][0]
    administrator_url = deployment.url.replace("//nightchart@", "//administrator@")
    roles_query = "SELECT rolname FROM pg_roles WHERE starts_with(rolname, 'nightchart_')"
    deployment.execute_sql("CREATE ROLE administrator LOGIN CREATEROLE")
    try:
        with pytest.raises(RaiseException, match="owner of database"):
            execute_sql(administrator_url, script)
        assert not deployment.execute_sql(roles_query)

        deployment.execute_sql(f"ALTER DATABASE {database_name} OWNER TO administrator")
        deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url.replace("t@", "t_owner@")
        for _ in ("first", "again"):
            execute_sql(administrator_url, script)
        deployment.run_command("migrate")
        with pytest.raises(InsufficientPrivilege):
            execute_sql(administrator_url, "SELECT FROM nightchart.ledger")
    finally:  # Roles outlive the test's database.
        role_names = ", ".join(
            [*(role for (role,) in deployment.execute_sql(roles_query)), "administrator"]
        )
        deployment.execute_sql(f"ALTER DATABASE {database_name} OWNER TO nightchart")
        deployment.execute_sql(f"DROP OWNED BY {role_names} CASCADE; DROP ROLE {role_names}")
