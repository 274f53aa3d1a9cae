"""Configure daytime runs, and simulate elapsed time by aging the stored runs."""

from datetime import UTC, datetime, timedelta

INTERVAL = timedelta(minutes=10)


def configure_schedule(deployment, stop_offset=None):
    """Schedule a night two hours ago, which stops `stop_offset` from now."""
    now = datetime.now(UTC)
    stop_line = f'stop_at = "{now + stop_offset:%H:%M}"' if stop_offset else ""
    deployment.write_config(f"""
        [schedule]
        at = "{now - timedelta(hours=2):%H:%M}"
        timezone = "UTC"
        interval_minutes = 10
        {stop_line}
    """)


def age_runs(deployment, duration=INTERVAL):
    deployment.execute_sql(
        """
        UPDATE nightchart.runs SET started_at = started_at - %(duration)s,
            discovered_at = discovered_at - %(duration)s, finished_at = finished_at - %(duration)s
        """,
        {"duration": duration},
    )
