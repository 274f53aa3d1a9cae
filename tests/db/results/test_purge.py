"""Tests that `purge` deletes the selected history and retains current results."""

PATIENT_IDS_QUERY = "SELECT patient_id FROM nightchart.predictions ORDER BY 1"


def test_patient_history_is_purged_once_the_source_no_longer_lists_the_patient(deployment):
    deployment.add_reports(3)
    deployment.execute_sql("UPDATE emr.reports SET patient_id = 'gone' WHERE report_id <> 'r2'")
    deployment.run_night()
    error_message = deployment.run_command(
        "purge", "--patient", "gone", expected_exit_code=1
    ).stderr
    assert "still lists" in error_message
    assert "gone" not in error_message

    deployment.execute_sql("""
        DELETE FROM emr.reports WHERE report_id = 'r0';
        UPDATE emr.reports SET patient_id = 'moved' WHERE report_id = 'r1'
    """)
    deployment.run_night()
    assert (
        "Nothing is stored"
        in deployment.run_command("purge", "--patient", "Gone", expected_exit_code=1).stderr
    )
    assert "deleted: 2" in deployment.run_command("purge", "--patient", "gone").stderr
    assert deployment.execute_sql(PATIENT_IDS_QUERY) == [("moved",), ("p2",)]
    assert deployment.execute_sql("SELECT key FROM nightchart.ledger ORDER BY 1") == [
        ("r1",),
        ("r2",),
    ]
    assert deployment.get_predictions()["r1"].probabilities


def test_old_history_is_purged_and_current_results_are_retained(deployment):
    deployment.add_reports(2)
    deployment.run_night()
    deployment.execute_sql("UPDATE emr.reports SET patient_id = 'new' WHERE report_id = 'r0'")
    deployment.run_night()
    assert "deleted: 0" in deployment.run_command("purge", "--older-than", 30).stderr

    deployment.execute_sql(
        "UPDATE nightchart.predictions SET scored_at = now() - interval '31 days'"
    )
    current_predictions = deployment.get_predictions()
    assert "deleted: 1" in deployment.run_command("purge", "--older-than", 30).stderr
    assert deployment.execute_sql(PATIENT_IDS_QUERY) == [("new",), ("p1",)]
    assert deployment.get_predictions() == current_predictions


def test_retracted_patient_is_purged_permanently_including_planner_statistics(deployment):
    deployment.add_reports(6)
    deployment.execute_sql("""
        UPDATE emr.reports SET patient_id = 'gone', department = 'gone', age_years = 9, sex = 'F',
            physician = 'd1', authored_at = '2020-06-01'
        WHERE report_id IN ('r0', 'r1')
    """)
    deployment.run_night()
    deployment.execute_sql("ANALYZE")
    deployment.execute_sql("UPDATE emr.reports SET status = 'cancelled' WHERE patient_id = 'gone'")
    assert "deleted: 2" in deployment.run_command("purge", "--patient", "gone").stderr
    deployment.run_night()

    for table in ("nightchart.ledger", "nightchart.predictions"):
        assert not deployment.execute_sql(f"SELECT FROM {table} WHERE patient_id = 'gone'")
    metadata_query = (
        "SELECT authored_at, age_years, sex, department, physician FROM nightchart.ledger"
    )
    assert (
        deployment.execute_sql(f"{metadata_query} WHERE state = 'withdrawn'") == [(None,) * 5] * 2
    )
    statistics_query = "SELECT pg_stats::text FROM pg_stats WHERE schemaname = 'nightchart'"
    assert deployment.execute_sql(statistics_query)
    assert "gone" not in str(deployment.execute_sql(statistics_query))
