"""Tests of nightly scoring in the answers pool. All responses are synthetic."""

import json

import pytest
from fhir.resources.R4B.observation import Observation

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table

COLUMNS = "response_id patient_id instrument item_id value informant answered_at age_years"


def insert_responses(deployment, forms, instrument="ASRS", age=30):
    """Insert `forms`, which maps response ids to values in item order. A space is a blank."""
    rows = [
        (
            response_id,
            f"p-{response_id}",
            instrument,
            str(item),
            value.strip() or None,
            "self",
            "2026-03-02",
            age,
        )
        for response_id, values in forms.items()
        for item, value in enumerate(values, start=1)
    ]
    deployment.insert_rows("questionnaire_answers", COLUMNS, rows[::-1])


def get_results(deployment):
    rows = deployment.execute_sql("SELECT * FROM nightchart.current_answer_scores")
    return {row.response_id: row for row in rows}


def get_totals_or_reasons(deployment):
    return {
        response_id: row.reason or row.scales["total"]["value"]
        for response_id, row in get_results(deployment).items()
    }


def set_up_answers_table(deployment):
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    return deployment


def test_a_response_with_two_ages_goes_to_review(deployment):
    insert_responses(set_up_answers_table(deployment), {"a": "232310", "b": "232310"})
    deployment.execute_sql("""
        UPDATE emr.questionnaire_answers SET age_years = CASE response_id WHEN 'a' THEN 9 END
        WHERE item_id = '1'
    """)
    deployment.run_command("answers", "approve", "asrs-v1.1", "--instrument", "ASRS")
    deployment.run_night()
    assert {response_id: row.reason for response_id, row in get_results(deployment).items()} == {
        "a": "invalid_age",
        "b": None,
    }


def test_responses_are_scored_only_with_an_approved_key(deployment):
    set_up_answers_table(deployment)
    insert_responses(deployment, {"a": "232310", "b": "222 10", "c": ["2", "-999"], "d": "0" * 18})
    insert_responses(deployment, {"e": "0123"}, instrument="Other")
    deployment.execute_sql(
        "INSERT INTO emr.questionnaire_answers VALUES ('d', 'p-d', 'ASRS', '1', '3', 'self')"
    )
    assert "No key is approved" in deployment.run_command("check").stdout
    stderr = deployment.run_night().stderr
    assert "Responses with no approved key: 5" in stderr
    assert "unusual" not in stderr
    assert set(get_totals_or_reasons(deployment).values()) == {"no_key"}
    assert (
        "ASRS has no approved key. Responses not scored: 4"
        in deployment.run_command("answers", "keys").stderr
    )

    deployment.run_command(
        "answers", "approve", "asrs-v1.1", "--instrument", "asrs", "--by", "A clinician"
    )
    # The rescore for the new key must still be pending after a dry run and a failed run.
    assert "4 to score" in deployment.run_command("run", "--dry-run").stderr
    deployment.execute_sql("ALTER TABLE emr.questionnaire_answers RENAME TO away")
    deployment.run_night(expected_exit_code=1)
    deployment.execute_sql("ALTER TABLE emr.away RENAME TO questionnaire_answers")
    assert (
        "answers: 5 in the source; 0 new, 0 changed, 0 withdrawn; 4 to score"
        in deployment.run_night().stderr
    )
    assert get_totals_or_reasons(deployment) == {
        "a": 11, "b": None, "c": "unknown_code", "d": "conflicting_answers", "e": "no_key",
    }  # fmt: skip
    result_a, result_b = get_results(deployment)["a"], get_results(deployment)["b"]
    assert (result_a.screens["part_a"], result_b.screens["part_a"]) == ("positive", "indeterminate")
    assert (
        result_a.patient_id,
        result_a.informant,
        result_a.answered_at.year,
        result_a.age_years,
    ) == ("p-a", "self", 2026, 30)
    [listed_key] = map(json.loads, deployment.run_command("answers", "keys").stdout.splitlines())
    assert (listed_key["approved_by"], listed_key["key_version"]) == (
        "A clinician",
        result_a.key_version,
    )
    assert (
        "answers: 5 in the source; 0 new, 0 changed, 0 withdrawn; 0 to"
        in deployment.run_night().stderr
    )

    [(inactive_version,)] = deployment.execute_sql(
        "SELECT version FROM nightchart.models WHERE pool = 'answers' AND NOT is_active"
    )
    assert (
        "answers approve"
        in deployment.run_command(
            "models", "promote", inactive_version, expected_exit_code=1
        ).stderr
    )
    assert inactive_version in deployment.run_command("models", "list").stdout

    deployment.execute_sql(
        "UPDATE emr.questionnaire_answers SET status = 'retracted' WHERE response_id = 'b'"
    )
    deployment.run_night()
    export_output = deployment.run_command("export", "--format", "fhir", "--view", "answers").stdout
    resources = [Observation.model_validate_json(line) for line in export_output.splitlines()]
    assert sorted(resource.status for resource in resources) == ["entered-in-error", "preliminary"]
    assert (
        "asrs-v1.1"
        in deployment.run_command("export", "--format", "csv", "--view", "answers").stdout
    )

    assert (
        "still lists"
        in deployment.run_command("purge", "--patient", "p-a", expected_exit_code=1).stderr
    )
    deployment.run_command("purge", "--patient", "p-b")
    assert not deployment.execute_sql(
        "SELECT FROM nightchart.answer_scores WHERE patient_id = 'p-b'"
    )


@pytest.mark.usefixtures("item_model")  # The fixture fetches the assets.
def test_a_reworded_form_waits_for_approval_and_keeps_its_earlier_results(deployment):
    set_up_answers_table(deployment)
    deployment.insert_rows(
        "questionnaire_items", "instrument item_id text", [("ASRS", "1", "One wording")]
    )
    insert_responses(deployment, {"a": "232310"})
    approve_arguments = ("answers", "approve", "asrs-v1.1", "--instrument", "ASRS")
    deployment.run_command(*approve_arguments)
    deployment.run_night()

    deployment.execute_sql("UPDATE emr.questionnaire_items SET text = 'Another wording'")
    insert_responses(deployment, {"b": "000000"})
    assert "ASRS was reworded" in deployment.run_command("check").stdout
    deployment.run_night("--rescore")
    assert get_totals_or_reasons(deployment) == {"a": 11, "b": "wording_changed"}
    assert "Responses to a reworded form: 1" in deployment.run_command("status").stdout
    deployment.run_command(*approve_arguments)
    deployment.run_night()
    assert get_totals_or_reasons(deployment) == {"a": 11, "b": 0}


def test_shifted_coding_is_detected_across_batches_and_mass_loss_is_rejected(deployment):
    set_up_answers_table(deployment).write_config("batch_answers = 1")
    insert_responses(
        deployment, {"a": "512341", "b": "222222", "c": "555111", "d": "1" * 6, "e": "5" * 6}
    )
    deployment.run_command("answers", "approve", "asrs-v1.1", "--instrument", "ASRS")
    deployment.run_night()
    assert set(get_totals_or_reasons(deployment).values()) == {"shifted_codes"}

    deployment.execute_sql("DELETE FROM emr.questionnaire_answers")
    assert "answers have vanished" in deployment.run_night(expected_exit_code=1).stderr


def test_answers_table_is_optional_and_may_have_numeric_columns(deployment):
    deployment.add_reports(1)
    command_results = [
        deployment.run_night(),
        deployment.run_command("check"),
        deployment.run_command("status"),
    ]
    assert "answers" not in "".join(
        result.stdout + result.stderr for result in command_results
    ).replace("Redis answers", "")

    deployment.execute_sql("""
        CREATE TABLE emr.questionnaire_answers AS
        SELECT 7::bigint AS response_id, 8 AS patient_id, 42 AS instrument,
               item::numeric(4, 1) AS item_id, 2::numeric(3, 2) AS value,
               20260302 AS answered_at, 16.5::real AS age_years
        FROM generate_series(1, 18) AS item
    """)
    deployment.run_command("answers", "approve", "snap-iv-18", "--instrument", 42)
    deployment.run_night()
    result = get_results(deployment)["7"]
    assert (result.patient_id, result.answered_at.year, result.age_years) == ("8", 2026, 16.5)
    assert (result.scales["total"]["value"], result.symptoms["threshold"]) == (36, 6)
