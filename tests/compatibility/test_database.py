"""Each release's database migrates without loss, and a node of another schema leaves it alone."""

import json

from db.schema import REVISION
from tasks.broker import enqueue_tasks
from tests.support.deployment import wait_until
from tests.support.discovery import discover_reports
from tests.support.releases import restore_database
from tests.support.worklist_client import WorklistHarness

VIEWS = ["current_predictions", "current_evidence", "current_item_mappings"]
HISTORY_TABLES = ["predictions", "item_mappings"]
RELATIONS_SINCE_0_2_0 = [
    *("current_scores", "current_verdicts", "current_answer_scores", "access_log"),
    *("answer_scores", "answer_keys", "users", "verdicts", "promotions", "comparisons"),
]


def read_columns(deployment, relations):
    return {
        name: ", ".join(deployment.execute_sql(f"SELECT * FROM nightchart.{name}")[0]._fields)
        for name in relations
    }


def read_rows(deployment, columns):
    """Return the rows of each relation in `columns`, as sorted strings."""
    return {
        name: sorted(map(repr, deployment.execute_sql(f"SELECT {fields} FROM nightchart.{name}")))
        for name, fields in columns.items()
    }


def get_pending_ids(deployment):
    predictions = deployment.get_predictions()
    return {report_id for report_id, row in predictions.items() if row.state == "pending"}


def get_unscored_reasons(predictions):
    return {
        report_id: row.reason for report_id, row in predictions.items() if not row.probabilities
    }


def test_release_0_1_0_migrates_with_the_same_rows_and_runs_a_night(empty_deployment, item_model):
    deployment = empty_deployment
    restore_database(deployment, "0.1.0")
    columns = read_columns(deployment, VIEWS + HISTORY_TABLES)
    original_rows = read_rows(deployment, columns)
    promotions = deployment.execute_sql(
        "SELECT version, promoted_at FROM nightchart.models ORDER BY promoted_at"
    )
    pending_ids = get_pending_ids(deployment)
    assert pending_ids == {"r1", "new0", "new1", "new2"}
    assert "nightchart migrate" in deployment.run_command("run", expected_exit_code=1).stderr

    deployment.run_command("migrate")

    assert read_rows(deployment, columns) == original_rows
    history_query = "SELECT version, promoted_at FROM nightchart.promotions ORDER BY id"
    assert deployment.execute_sql(history_query) == promotions

    stderr = deployment.run_night().stderr
    assert "reports: 11 in the source; 0 new, 0 changed, 0 withdrawn" in stderr
    assert "items: 4 in the source; 0 new, 0 changed, 0 withdrawn" in stderr
    predictions = deployment.get_predictions()
    assert len(predictions) == 10
    assert get_unscored_reasons(predictions) == {"r6": "not_final", "r7": "empty"}
    versions = {predictions[report_id].model_version for report_id in pending_ids}
    assert versions == {promotions[-1].version}
    items = deployment.execute_sql(
        "SELECT domain FROM nightchart.current_item_mappings ORDER BY item_id"
    )
    assert [item.domain for item in items][2:] == ["non_adhd", "inattention"]
    current_rows = read_rows(deployment, columns)
    for name in HISTORY_TABLES:
        assert set(original_rows[name]) < set(current_rows[name])
    assert len(deployment.run_command("export").stdout.splitlines()) == 10
    deployment.run_command("review", "--patient", "p2")


def test_release_0_2_0_keeps_its_rows_and_finishes_its_backlog(stack, tmp_path, item_model):
    with WorklistHarness(stack, tmp_path) as deployment:
        restore_database(deployment, "0.2.0")
        columns = read_columns(deployment, VIEWS + HISTORY_TABLES + RELATIONS_SINCE_0_2_0)
        original_rows = read_rows(deployment, columns)
        assert get_pending_ids(deployment) == {"r1", "new0", "new1", "new2"}

        deployment.run_command("migrate")

        assert read_rows(deployment, columns) == original_rows
        # The dump's EMR is restored into a database with another name and system identifier.
        stderr = deployment.run_night("--accept-source").stderr
        for pool, record_count in [("reports", 16), ("items", 4), ("answers", 7)]:
            assert f"{pool}: {record_count} in the source; 0 new, 0 changed, 0 withdrawn" in stderr
        predictions = deployment.get_predictions()
        assert len(predictions) == 15
        assert get_unscored_reasons(predictions) == {
            "r6": "not_final",
            "empty": "empty",
            "surgery": "unrecognised",
        }
        current_rows = read_rows(deployment, columns)
        for name in [*HISTORY_TABLES, "answer_scores"]:
            assert set(original_rows[name]) < set(current_rows[name])
        for name in ["current_verdicts", "verdicts", "users", "answer_keys"]:
            assert current_rows[name] == original_rows[name]
        answer_states = deployment.execute_sql("SELECT state FROM nightchart.current_answer_scores")
        assert answer_states == [("scored",)] * 7
        assert json.loads(deployment.run_command("evaluate", "--json").stdout)

        deployment.restart_app()
        client = deployment.sign_in("kim")
        assert "Corrected" in client.get_report("r2").text
        assert client.get_report("r8").status == 404


def test_node_with_another_schema_revision_claims_nothing_and_logs_the_remedy(deployment):
    deployment.env["NIGHTCHART_LEASE_SECONDS"] = "10"
    deployment.add_reports(2)
    discover_reports(deployment)
    set_revision_sql = "UPDATE nightchart.alembic_version SET version_num = %s"
    deployment.execute_sql(set_revision_sql, ["9999"])
    worker = deployment.fork_process("worker", "--pool", "reports")

    def read_failure_lines():
        return [line for line in worker.log.read_text().splitlines() if "task failed" in line]

    enqueue_tasks(deployment.settings, "reports", 1)
    assert "Upgrade nightchart on this machine" in wait_until(read_failure_lines)[0]
    deployment.execute_sql(set_revision_sql, ["0001"])
    enqueue_tasks(deployment.settings, "reports", 1)
    assert "Run `nightchart migrate`" in wait_until(lambda: read_failure_lines()[1:])[0]
    assert deployment.execute_sql("SELECT FROM nightchart.batches") == []

    deployment.execute_sql(set_revision_sql, [REVISION])
    deployment.run_night()
    assert all(row.probabilities for row in deployment.get_predictions().values())
