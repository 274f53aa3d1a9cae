"""Run a night's real steps in the test's process, which saves starting a worker and `run`."""

from db.queue import run_fingerprint
from db.schema import open_database
from db.source.reader import open_source
from scheduler.tick import run_tick
from tasks.discover import DiscoveryRequest, run_discovery
from tasks.pools import RECORD_TYPES
from tasks.score import score_batch
from workers.models import load_cached_model


def discover(deployment, **options):
    with open_database(deployment.settings) as database:
        return run_discovery(deployment.settings, database, DiscoveryRequest(**options))


def score_queue(deployment):
    settings = deployment.settings
    with open_database(settings) as database:
        for pool in ("reports", "answers"):
            with database.transaction() as cursor:
                run = run_fingerprint.get_claimable_run(cursor, pool)
            if run:
                model = load_cached_model(database, pool, run.model_version)
                with open_source(settings, RECORD_TYPES[pool]) as source:
                    while score_batch(settings, database, source, model, run, "test"):
                        pass


def close_run(deployment, expected_state="done"):
    with open_database(deployment.settings) as database:
        run = run_tick(deployment.settings, database, pools=())
    assert run.state == expected_state, run


def run_night(deployment, expected_state="done", **options):
    """Run one night, and return its discovery summaries by pool."""
    summaries = discover(deployment, **options)
    score_queue(deployment)
    close_run(deployment, expected_state)
    return {summary.pool: summary for summary in summaries}
