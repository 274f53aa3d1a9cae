"""Tests that report metadata (date, age, sex, department, physician) tracks the source."""

METADATA_QUERY = """
    SELECT key, to_char(authored_at, 'YYYY') AS year, age_years, sex, department, physician
    FROM nightchart.ledger ORDER BY key
"""


def test_metadata_is_updated_without_a_rescore(deployment):
    deployment.add_reports(3)
    deployment.execute_sql("""
        ALTER TABLE emr.reports ALTER age_years TYPE text;
        UPDATE emr.reports SET authored_at = '2020-06-01', sex = 'F', department = ' 소아과 ',
            physician = 'd1',
            age_years = (ARRAY['7', '48개월', 'unknown'])[right(report_id, 1)::int + 1]
    """)
    deployment.run_night()
    assert deployment.execute_sql(METADATA_QUERY) == [
        (key, "2020", age, "F", "소아과", "d1") for key, age in [("r0", 7), ("r1", 4), ("r2", None)]
    ]

    deployment.execute_sql("""
        UPDATE emr.reports SET department = 'Rehabilitation', physician = NULL,
            authored_at = CASE report_id WHEN 'r0' THEN 'infinity' ELSE authored_at END,
            status = CASE report_id WHEN 'r2' THEN 'retracted' ELSE status END
    """)
    assert "0 new, 0 changed, 1 withdrawn; 0 to score" in deployment.run_night().stderr
    assert [row[1:] for row in deployment.execute_sql(METADATA_QUERY)] == [
        (None, 7, "F", "Rehabilitation", None),
        ("2020", 4, "F", "Rehabilitation", None),
        ("2020", None, "F", "소아과", "d1"),
    ]

    row_versions_query = "SELECT xmin::text FROM nightchart.ledger ORDER BY id"
    initial_row_versions = deployment.execute_sql(row_versions_query)
    deployment.run_night()
    assert deployment.execute_sql(row_versions_query) == initial_row_versions

    deployment.execute_sql("UPDATE emr.reports SET status = 'final'")
    deployment.run_night()
    assert deployment.get_predictions()["r2"].department == "Rehabilitation"
