"""Download the assets that a foreground run needs, since workers never download."""

from config.settings import Settings
from db import registry
from db.connection import Database
from db.queue import run_fingerprint, runs
from nightchart.errors import NightchartError
from nightchart.progress import ProgressCallback
from scheduler.tick import run_tick
from tasks.pools import RECORD_TYPES


def fetch_run_assets(
    settings: Settings, database: Database, queued_pools: list[str], progress: ProgressCallback
) -> None:
    """Download the assets of `queued_pools`.

    Pools that need no assets are dispatched first, and a failed download does not affect them.
    """
    fetchers = {pool: fetch for pool in queued_pools if (fetch := RECORD_TYPES[pool].fetch_assets)}
    if not fetchers or not (
        run := run_tick(settings, database, RECORD_TYPES.keys() - fetchers.keys())
    ):
        return
    for pool, fetch in fetchers.items():
        with database.transaction() as cursor:
            claimable_run = run_fingerprint.get_claimable_run(cursor, pool)
            version = claimable_run.model_version if claimable_run else None
            model = registry.load_model_file(cursor, version) if version else None
        try:
            if model:
                fetch(model, progress)
        except NightchartError as error:
            with database.transaction() as cursor:
                runs.fail_pool(cursor, run.id, pool, str(error))
