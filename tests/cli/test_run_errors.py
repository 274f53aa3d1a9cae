"""Tests that failing commands print a short cause without a traceback and lose no data."""

import dataclasses

import pytest
from alembic.script import ScriptDirectory

import migrations
from db.schema import REVISION


def run_failing_command(deployment, *arguments):
    message = deployment.run_command(*arguments, expected_exit_code=1).stderr
    assert "Traceback" not in message
    assert "File " not in message
    return message


def test_migrate_is_idempotent_and_reaches_the_head_revision(empty_deployment):
    assert "nightchart migrate" in run_failing_command(empty_deployment, "run")
    empty_deployment.run_command("migrate")
    empty_deployment.run_command("migrate")
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == REVISION
    assert "neither emr.reports nor" in run_failing_command(empty_deployment, "run")

    empty_deployment.execute_sql("UPDATE nightchart.alembic_version SET version_num = '9999'")
    assert "Upgrade nightchart" in run_failing_command(empty_deployment, "migrate")


def test_run_reports_missing_workers(deployment):
    deployment.add_reports(2)
    deployment.env["NIGHTCHART_PATIENCE_SECONDS"] = "1"
    assert "No worker serves the reports pool" in run_failing_command(deployment, "run")
    assert len(deployment.get_predictions()) == 2


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("DATABASE_URL", "postgres://me:hunter2@/db?host={directory}"),
        ("DATABASE_URL", "postgresql://me:hunter2%zz@/db?host={directory}"),
        ("SOURCE_URL", "postgresql+psycopg2://me:hunter2@/db?host={directory}"),
        ("BROKER_URL", "redis+socket://:hunter2@{directory}/none"),
        ("BROKER_URL", "hunter2"),
    ],
)
def test_an_unreachable_server_is_named_without_its_password(deployment, setting, url):
    deployment.add_reports(1)
    deployment.env[f"NIGHTCHART_{setting}"] = url.format(directory=deployment.directory)
    message = run_failing_command(deployment, "run")
    assert f"NIGHTCHART_{setting}" in message
    assert "hunter2" not in message


def test_a_missing_column_or_table_withdraws_nothing(deployment):
    deployment.add_reports(2)
    deployment.run_night()
    deployment.execute_sql("ALTER TABLE emr.reports RENAME patient_id TO person")
    assert "no column patient_id" in run_failing_command(deployment, "run")
    deployment.execute_sql("DROP TABLE emr.reports")
    assert "no table or view emr.reports" in run_failing_command(deployment, "run")
    assert len(deployment.get_predictions()) == 2


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[reports]\ntabel = 'x'", "reports.tabel"),
        ("[schedule]\ntimezone = 'Seoul'", "schedule.timezone"),
        ("[reports]\nencoding = 'korean-ish'", "reports.encoding"),
        ("lease_seconds = ", "is not TOML"),
    ],
)
def test_error_names_the_invalid_setting(empty_deployment, toml, cause):
    empty_deployment.write_config(toml)
    assert cause in run_failing_command(empty_deployment, "status")


def test_demo_damaged_and_unknown_models_are_not_promoted(deployment, report_model):
    dataclasses.replace(report_model, demo=True).save(deployment.directory / "demo.model")
    (deployment.directory / "cut.model").write_bytes(report_model.to_bytes()[:-100])

    assert "demo model" in run_failing_command(deployment, "models", "promote", "demo.model")
    assert "damaged" in run_failing_command(deployment, "models", "promote", "cut.model")
    assert "neither a file nor" in run_failing_command(
        deployment, "models", "promote", "typo.model"
    )
    assert deployment.execute_sql("SELECT version FROM nightchart.models") == [
        (report_model.version,)
    ]
