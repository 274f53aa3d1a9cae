"""Keep the search index current, in a thread of the server and before a request that reads it."""

import logging
import time
from threading import Thread
from typing import NoReturn

from db.worklist.search.update import RECORDS_PER_BATCH, count_queued_records, index_next_batch
from web.worklist.service import WorklistService

MAX_BATCHES_PER_REQUEST = 10
POLL_INTERVAL_SECONDS = 2
RETRY_INTERVAL_SECONDS = 30

log = logging.getLogger(__name__)


def start_indexer(service: WorklistService) -> None:
    Thread(target=_run_indexer, args=[service], name="indexer", daemon=True).start()


def update_index(service: WorklistService, max_batch_count: int = MAX_BATCHES_PER_REQUEST) -> bool:
    """Index the queue unless it fills `max_batch_count` batches. Return whether it is empty."""
    max_record_count = max_batch_count * RECORDS_PER_BATCH
    with service.open_transaction() as cursor:
        queued_count = count_queued_records(cursor, max_record_count)
    if queued_count in (0, max_record_count):
        return not queued_count
    return any(_index_batch(service) for _ in range(max_batch_count))


def _run_indexer(service: WorklistService) -> NoReturn:
    while True:
        try:
            if _index_batch(service):
                time.sleep(POLL_INTERVAL_SECONDS)
        except Exception:
            log.exception("Cannot update the search index")
            time.sleep(RETRY_INTERVAL_SECONDS)


def _index_batch(service: WorklistService) -> bool:
    with service.open_transaction() as cursor:
        return index_next_batch(cursor)
