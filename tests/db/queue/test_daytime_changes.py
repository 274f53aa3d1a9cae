"""Tests that the guard stops a mass change that is spread over several daytime runs."""

from tests.support.daytime_runs import age_runs, configure_schedule
from tests.support.in_process_night import close_run, discover, run_night, score_queue

REPORT_COUNT = 110  # The limit is 22 records.


def change_by_day(deployment, statement, first_number, count):
    """Change `count` reports, finish a daytime run, and return the error of its reports pool."""
    deployment.execute_sql(
        f"{statement} WHERE substr(report_id, 2)::int BETWEEN %s AND %s",
        [first_number, first_number + count - 1],
    )
    age_runs(deployment)
    [summary] = discover(deployment, is_daytime=True)
    score_queue(deployment)
    close_run(deployment, "failed" if summary.problem else "done")
    return summary.problem


def test_limits_apply_to_the_sum_of_a_days_runs(deployment):
    configure_schedule(deployment)
    deployment.add_reports(REPORT_COUNT)
    deployment.execute_sql("""
        DROP TABLE emr.questionnaire_items;
        UPDATE emr.reports SET department = 'Child psychiatry'
    """)
    run_night(deployment)
    reopen, sign = (f"UPDATE emr.reports SET status = '{status}'" for status in ("draft", "final"))

    assert not change_by_day(deployment, reopen, 0, 12)
    assert not change_by_day(deployment, sign, 0, 12)  # Records that came back do not count.
    assert not change_by_day(deployment, reopen, 12, 12)
    error_message = change_by_day(deployment, reopen, 24, 12)
    assert error_message.startswith("24 of 110 reports would have lost")

    # The pool stays stopped, and later runs leave the counts that wait for a confirmation.
    assert change_by_day(deployment, reopen, 36, 1).startswith("25 of 110")
    assert deployment.execute_sql("SELECT counts FROM nightchart.refused_changes") == [
        ({"not_final": 12},)
    ]
    deployment.execute_sql("UPDATE nightchart.run_pools SET discovery_seconds = 50")
    assert change_by_day(deployment, sign, 12, 25).startswith("25 of 110")  # Not scanned yet.
    assert not change_by_day(deployment, sign, 12, 25)

    move = "UPDATE emr.reports SET department = 'Renamed'"
    assert not change_by_day(deployment, move, 0, 12)
    assert change_by_day(deployment, move, 12, 12).startswith("The department of 24 of 110")
    run_night(deployment, "failed")
    run_night(deployment, confirm_withdrawals=True)
    assert not change_by_day(deployment, move, 24, 12)

    add_newline = "UPDATE emr.reports SET text = text || chr(10)"
    damage = "UPDATE emr.reports SET text = regexp_replace(text, '[0-9]', '?', 'g')"
    assert not change_by_day(deployment, add_newline, 0, 12)
    assert not change_by_day(deployment, add_newline, 12, 12)  # Harmless, so counting restarts.
    assert not change_by_day(deployment, damage, 24, 12)
    assert "and 12 more since the last full run" in change_by_day(deployment, damage, 36, 12)
