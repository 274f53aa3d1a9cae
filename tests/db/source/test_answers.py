"""Tests of how answer rows form a response. All responses are synthetic."""

import json

import pytest

MORNING, NEXT_WEEK = "2026-03-02 08:00", "2026-03-09 08:00"
ORIGINAL_ROWS = [("1", "1", "final", MORNING), ("2", "2", "final", MORNING)]
# Each case has rows of (item, value, status, date), and the expected values or reason.
CASES = {
    "plain": (ORIGINAL_ROWS, ["1", "2"]),
    "amended in place": ([ORIGINAL_ROWS[0], ("2", "3", "Amended", NEXT_WEEK)], ["1", "3"]),
    "amended by a new row": ([*ORIGINAL_ROWS, ("1", "0", "amended", MORNING)], ["0", "2"]),
    "amended twice": (
        [*ORIGINAL_ROWS, ("2", "0", "corrected", NEXT_WEEK), ("2", "4", "amended", MORNING)],
        ["1", "0"],
    ),
    "wholly amended": (
        [("1", "1", "amended", MORNING), ("2", "2", "amended", MORNING)],
        ["1", "2"],
    ),
    "two final statuses": ([ORIGINAL_ROWS[0], ("2", "2", "signed", MORNING)], ["1", "2"]),
    "across midnight": (
        [("1", "1", "final", "2026-03-01 23:58"), ("2", "2", "final", "2026-03-02 00:03")],
        ["1", "2"],
    ),
    "one undated row": ([ORIGINAL_ROWS[0], ("2", "2", "final", None)], ["1", "2"]),
    "two dates": ([ORIGINAL_ROWS[0], ("2", "2", "final", NEXT_WEEK)], None),
    "one draft row": ([ORIGINAL_ROWS[0], ("2", "2", "draft", MORNING)], None),
}


@pytest.mark.parametrize("date_type", ["timestamp", "text"])
def test_the_latest_amendment_counts_and_two_dates_conflict(shared_deployment, date_type):
    shared_deployment.execute_sql(f"""
        DROP TABLE IF EXISTS emr.questionnaire_answers;
        CREATE TABLE emr.questionnaire_answers (
            response_id text, patient_id text DEFAULT 'p', instrument text DEFAULT 'form',
            item_id text, value text, status text, answered_at {date_type}, age_years int DEFAULT 9
        )
    """)
    shared_deployment.insert_rows(
        "questionnaire_answers",
        "response_id item_id value status answered_at",
        [(name, *row) for name, (rows, _) in CASES.items() for row in rows],
    )
    shared_deployment.write_config('[schedule]\ntimezone = "Asia/Seoul"')
    with shared_deployment.open_source("answers") as source:
        records = source.read_records([("form", name) for name in CASES])
    assert {name: json.loads(record.body) for (_, name), record in records.items()} == {
        name: ["form", None, "9", ["1", "2"], values, "2026-03-02"]
        for name, (_, values) in CASES.items()
        if values
    }
