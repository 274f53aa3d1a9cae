"""Run discovery in-process, avoiding CLI startup time in tests that need many discoveries."""

from db.schema import open_database
from tasks.discover import DiscoveryRequest, run_discovery


def discover_reports(deployment, **request_options):
    """Run one discovery and return the summary of the reports pool."""
    with open_database(deployment.settings) as database:
        return run_discovery(deployment.settings, database, DiscoveryRequest(**request_options))[0]


def read_ledger(deployment):
    return deployment.execute_sql("SELECT * FROM nightchart.ledger ORDER BY id")
