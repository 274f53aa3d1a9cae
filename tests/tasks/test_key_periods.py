"""Tests that a form's coding and key hold for a period. All responses are synthetic."""

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from nightchart.answers.keyfiles import find_key
from tasks.refresh_answer_keys import approve_key, describe_held_responses
from tests.support.in_process_night import run_night


def add_day(deployment, answered_on, forms):
    deployment.insert_rows(
        "questionnaire_answers",
        "response_id patient_id instrument item_id value answered_at",
        [
            (f"{answered_on} {index}", "p", "ASRS", item, value, answered_on)
            for index, values in enumerate(forms)
            for item, value in enumerate(values, start=1)
        ],
    )


def score_ambiguous_responses(deployment):
    """Run a night, and return the total or reason of each day's response that fits both codings."""
    assert not run_night(deployment)["answers"].problem
    rows = deployment.execute_sql(
        "SELECT * FROM nightchart.current_answer_scores WHERE response_id ~ ' 0$' ORDER BY 1"
    )
    return [row.reason or row.scales["total"]["value"] for row in rows]


def test_a_recoded_form_holds_recent_responses_until_a_key_applies_from_that_date(
    empty_deployment, monkeypatch
):
    monkeypatch.setattr("tasks.key_periods.RECENT_RESPONSE_COUNT", 20)
    deployment = empty_deployment.initialize()
    deployment.write_config('[schedule]\ntimezone = "UTC"')
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    approve_key(deployment.settings, find_key("asrs-v1.1"), "ASRS", "A clinician")
    add_day(deployment, "2026-03-01 12:00Z", ["222222"] * 60 + ["012340"] * 140)
    assert score_ambiguous_responses(deployment) == [12]

    add_day(deployment, "2026-03-02 12:00Z", ["222222"] * 7 + ["123451"] * 3)
    assert score_ambiguous_responses(deployment) == [12, "shifted_codes"]
    add_day(deployment, "2026-03-03 12:00Z", ["222222"] * 50 + ["123451"] * 200)
    assert score_ambiguous_responses(deployment) == [12, "shifted_codes", "shifted_codes"]
    with open_transaction(deployment.settings) as cursor:
        [message] = describe_held_responses(cursor)
    assert message.startswith("ASRS responses from 2026-03-02 seem")

    (deployment.directory / "from-1.toml").write_text(
        'extends = "asrs-v1.1"\n[options]\ndefault = { 1 = 0, 2 = 1, 3 = 2, 4 = 3, 5 = 4 }'
    )
    deployment.run_command(
        "answers", "approve", "from-1.toml", "--instrument", "ASRS", "--from", "2026-03-02"
    )
    add_day(deployment, None, ["222222"])
    assert score_ambiguous_responses(deployment) == [12, 6, 6, "undated"]

    deployment.execute_sql("""
        UPDATE emr.questionnaire_answers SET answered_at = '2026-03-01 12:00Z'
        WHERE answered_at IS NULL
    """)
    assert score_ambiguous_responses(deployment) == [12, 6, 6, 12]
    assert run_night(deployment)["answers"].queued == 0
