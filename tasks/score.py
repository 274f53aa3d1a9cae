"""Process the batches of any pool: claim, read, score and commit."""

import logging
import time
from collections.abc import Callable, Sequence

from msgspec import Struct

from config.settings import Settings
from db.connection import Database
from db.queue import leases
from db.queue.run_fingerprint import ClaimableRun, RunFingerprint
from db.queue.source_positions import require_source_not_behind
from db.record_type import ScoringModel
from db.results.commit import commit_batch, load_cached_results
from db.source.reader import Source, SourceRecord, open_source
from nightchart.errors import NightchartError
from nightchart.text.documents import Unreadable
from tasks.pools import RECORD_TYPES

log = logging.getLogger(__name__)


def process_batches(
    settings: Settings,
    database: Database,
    pool: str,
    fingerprint: RunFingerprint,
    deadline: float,
    process_batch: Callable[[Source], bool],
) -> bool:
    """Call `process_batch` until it returns False or the monotonic time `deadline` has passed.

    Returns True if there may be more to claim. Raises NightchartError if this node's source does
    not match `fingerprint`, or is behind the one that discovery read.
    """
    with open_source(settings, RECORD_TYPES[pool]) as source:
        if mismatch := source.fingerprint.describe_mismatch(fingerprint):
            raise NightchartError(mismatch)
        with database.transaction(read_only=True) as cursor:
            require_source_not_behind(cursor, source.position)
        while process_batch(source):
            if time.monotonic() > deadline:
                return True
    return False


def score_batch(
    settings: Settings,
    database: Database,
    source: Source,
    model: ScoringModel,
    run: ClaimableRun,
    task_id: str,
) -> bool:
    """Process one batch, and return False if there was nothing to claim.

    No transaction is open while the model is scoring.
    """
    pool = source.record_type.name
    limit = settings.get_batch_size(pool)
    batch = leases.claim_batch(
        database, pool, run.model_version, task_id, limit, settings.lease_seconds, run.id
    )
    if batch is None:
        return False

    claimed_at = time.perf_counter()
    records = source.read_records(list(batch.record_ids), settings.lease_seconds / 2)
    for key, (patient_id, content_hash) in batch.discovered_versions.items():
        record = records.get(key)
        # Defer it: only discovery can distinguish a merge from a misfiling or a reused key.
        if record and record.content_hash != content_hash and record.patient_id != patient_id:
            del records[key]
    read_at = time.perf_counter()

    if not leases.begin_scoring(database, batch):
        return True
    try:
        results = _score_distinct(database, source, model, batch, list(records.values()))
    except Exception:
        log.error(
            "Scoring failed", extra={"batch": batch.id, "ledger": [*batch.record_ids.values()]}
        )
        raise
    durations = (read_at - claimed_at, time.perf_counter() - read_at)

    committed_count = commit_batch(
        database, source.record_type, batch, records, results, *durations
    )
    log.info("Batch committed", extra={"pool": pool, "batch": batch.id, "records": committed_count})
    return True


def _score_distinct(
    database: Database,
    source: Source,
    model: ScoringModel,
    batch: leases.LeasedBatch,
    records: list[SourceRecord],
) -> list[Struct]:
    """Score each distinct body once, reusing stored results if the record type allows."""
    hashes = [record.content_hash for record in records]
    record_type = source.record_type
    results_by_hash = (
        load_cached_results(database, record_type, batch, hashes)
        if record_type.reuses_results
        else {}
    )
    # A response's body includes its date, which its content hash does not cover.
    uncached_records = {
        record.body: record for record in records if record.content_hash not in results_by_hash
    }
    [results] = score_records(source, list(uncached_records.values()), [model])
    results_by_body = dict(zip(uncached_records, results, strict=True))
    return [
        results_by_hash.get(record.content_hash) or results_by_body[record.body]
        for record in records
    ]


def score_records(
    source: Source, records: list[SourceRecord], models: Sequence[ScoringModel]
) -> list[list[Struct]]:
    """Return one list of results per model. Each body is converted to text only once."""
    texts = [source.extract_text(record.body) for record in records]
    readable_texts = [text for text in texts if not isinstance(text, Unreadable)]
    return [
        [
            source.record_type.result_class("skipped", text.reason)
            if isinstance(text, Unreadable)
            else next(model_results)
            for text in texts
        ]
        for model_results in (iter(model.score(readable_texts)) for model in models)
    ]
