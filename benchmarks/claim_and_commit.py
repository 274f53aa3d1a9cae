"""Compare claiming and committing full-length results, on one connection, with the baseline."""

import pickle
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.clinical_data import LANGUAGES, read_fictional_reports
from benchmarks.data import DatasetSplit, format_column_table, format_speedup, read_dataset
from benchmarks.harness import create_deployment, measure_seconds
from benchmarks.night import PUBLIC_DATASETS
from benchmarks.report_variants import VariantGenerator
from db.local.stack import LocalStack
from db.queue import leases
from db.results.commit import commit_batch
from db.schema import open_database
from db.source.reader import SourceRecord
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.results import Prediction
from tasks.discover import DiscoveryRequest, run_discovery
from tasks.pools import RECORD_TYPES
from tests.support.deployment import Deployment

REPEAT_COUNT = 3
DISTINCT_REPORT_COUNT = 140  # Each development report about twice.
REPORT_COUNT = 10_000


def measure_claim_and_commit(stack: LocalStack, data_directory: Path) -> str:
    columns = [
        _compare_with_baseline(stack, _build_split(data_directory, language))
        for language in LANGUAGES
    ]
    return format_column_table(
        [f"{REPORT_COUNT:,} full-length reports", *LANGUAGES.values()], columns
    )


def _build_split(data_directory: Path, language: str) -> DatasetSplit:
    word_source_rows = read_dataset(data_directory, PUBLIC_DATASETS[language])
    generator = VariantGenerator(language, (row["text"] for row in word_source_rows))
    base_reports = [
        report for report in read_fictional_reports("development") if report["language"] == language
    ]
    training_rows, test_rows = (
        generator.generate_variants(base_reports, DISTINCT_REPORT_COUNT) for _ in range(2)
    )
    return DatasetSplit(training_rows, [row["text"] for row in test_rows], language == "ko")


def _compare_with_baseline(stack: LocalStack, dataset_split: DatasetSplit) -> dict[str, str]:
    """Time the two in alternation, so that machine load affects both equally."""
    model, texts = train(dataset_split.training_rows, "lr", trials=1).file, dataset_split.test_texts
    results = ReportModel(model).score(texts)
    run_baseline = partial(dataset_split.baseline.predict_proba, texts)
    baseline_seconds, ledger_seconds = [], []
    for _ in range(REPEAT_COUNT):
        baseline_seconds.append(measure_seconds(run_baseline) * REPORT_COUNT / len(texts))
        source_texts = list(islice(cycle(texts), REPORT_COUNT))
        with create_deployment(stack, model, source_texts) as deployment:
            ledger_seconds.append(_time_claim_and_commit(deployment, model.version, results))
            [(result_count, result_bytes, ledger_bytes)] = deployment.execute_sql("""
                SELECT count(result_batch),
                       pg_total_relation_size('nightchart.predictions') AS result_bytes,
                       pg_total_relation_size('nightchart.ledger') AS ledger_bytes
                FROM nightchart.ledger
            """)
        assert result_count == REPORT_COUNT
    fact_count = sum(
        len(result.scores) + len(result.diagnoses) + len(result.symptoms) for result in results
    )
    return {
        "Scores, diagnoses and symptoms in each": f"{fact_count / len(results):.0f}",
        "Plain pipeline, reports a second": f"{REPORT_COUNT / median(baseline_seconds):,.0f}",
        "Claim and commit, reports a second": f"{REPORT_COUNT / median(ledger_seconds):,.0f}",
        "Ratio (lowest to highest)": format_speedup(baseline_seconds, ledger_seconds, digits=0),
        "Bytes of each result, with its index": f"{result_bytes // REPORT_COUNT:,}",
        "Bytes of each ledger row, with indexes": f"{ledger_bytes // REPORT_COUNT:,}",
    }


def _time_claim_and_commit(
    deployment: Deployment, model_version: str, results: list[Prediction]
) -> float:
    settings = deployment.settings
    # Each batch gets new copies, because a string caches its UTF-8 form once it has been encoded.
    pickled_results = cycle(map(pickle.dumps, results))
    copying_seconds = 0.0
    with open_database(settings) as database:
        run_discovery(settings, database, DiscoveryRequest())
        limit, lease_seconds = settings.batch_reports, settings.lease_seconds
        started_at = time.perf_counter()
        while batch := leases.claim_batch(
            database, "reports", model_version, "benchmark", limit, lease_seconds
        ):
            leases.begin_scoring(database, batch)
            claimed_at = time.perf_counter()
            records = {
                key: SourceRecord(patient_id, content_hash or "", b"")
                for key, (patient_id, content_hash) in batch.discovered_versions.items()
            }
            batch_results = list(map(pickle.loads, islice(pickled_results, len(records))))
            copying_seconds += time.perf_counter() - claimed_at
            commit_batch(database, RECORD_TYPES["reports"], batch, records, batch_results, 0, 0)
        return time.perf_counter() - started_at - copying_seconds
