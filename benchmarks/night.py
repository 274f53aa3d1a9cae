"""Compare a full night (database to database, with evidence) with the in-memory baseline."""

from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.clinical_data import LANGUAGES, read_fictional_reports
from benchmarks.data import (
    TRAINING_SIZE,
    DatasetSplit,
    format_column_table,
    format_speedup,
    load_split,
    read_dataset,
)
from benchmarks.harness import create_deployment, measure_seconds, start_servers, start_warm_worker
from benchmarks.report_variants import VariantGenerator, count_repeated_passages
from db.local.stack import LocalStack
from nightchart.modelfile import ModelFile
from tests.support.deployment import get_peak_rss_megabytes

REPEAT_COUNT = 3
REPORT_COUNT = 2000
PUBLIC_DATASETS = {"ko": "ko_papers", "en": "en_mtsamples"}


class NightMeasurement(NamedTuple):
    seconds: float
    evidence_ratio: float
    megabytes: int
    stored_bytes: int


def measure(data_directory: Path) -> str:
    splits = {
        f"Full-length, {language_name}": build_full_length_split(data_directory, language)
        for language, language_name in LANGUAGES.items()
    } | {f"`{name}`": load_split(data_directory, name) for name in PUBLIC_DATASETS.values()}
    # Train before `start_servers` limits the process to one core.
    models = [split.model for split in splits.values()]
    with start_servers(core_count=1) as stack:
        columns = [
            _compare_with_baseline(stack, split, model)
            for split, model in zip(splits.values(), models, strict=True)
        ]
    return format_column_table(["One core", *splits], columns)


@cache
def build_full_length_split(data_directory: Path, language: str) -> DatasetSplit:
    """Generate training rows from the development reports, and test texts from the rest."""
    word_source_rows = read_dataset(data_directory, PUBLIC_DATASETS[language])
    generator = VariantGenerator(language, (row["text"] for row in word_source_rows))
    training_bases, test_bases = (
        [report for report in reports if report["language"] == language]
        for reports in (read_fictional_reports("development"), read_fictional_reports("held_out"))
    )
    training_rows = generator.generate_variants(training_bases, TRAINING_SIZE)
    test_texts = [row["text"] for row in generator.generate_variants(test_bases, REPORT_COUNT)]
    repeated_count = count_repeated_passages([*(row["text"] for row in training_rows), *test_texts])
    assert repeated_count == 0, f"{repeated_count} passages repeat for language={language!r}."
    return DatasetSplit(training_rows, test_texts, is_korean=language == "ko")


def _run_night(stack: LocalStack, model: ModelFile, texts: list[str]) -> NightMeasurement:
    """Time `nightchart run` on a new database, with a worker whose caches are empty."""
    with create_deployment(stack, model, texts) as deployment:
        worker = start_warm_worker(deployment)
        seconds = measure_seconds(partial(deployment.run_command, "run"))
        [(result_count,)] = deployment.execute_sql(
            "SELECT count(*) FROM nightchart.current_predictions"
        )
        [(with_evidence_count, wrong_offset_count)] = deployment.execute_sql("""
            SELECT count(DISTINCT report_id) AS quoted, count(*) FILTER (
                WHERE substr(text, start_char + 1, end_char - start_char) <> quote)
            FROM nightchart.current_evidence JOIN emr.reports USING (report_id)
        """)
        assert (result_count, wrong_offset_count) == (len(texts), 0)
        [(total_bytes,)] = deployment.execute_sql("""
            SELECT pg_total_relation_size('nightchart.predictions')
                   + pg_total_relation_size('nightchart.ledger') AS stored
        """)
        return NightMeasurement(
            seconds,
            with_evidence_count / result_count,
            get_peak_rss_megabytes(worker),
            total_bytes // result_count,
        )


def _compare_with_baseline(
    stack: LocalStack, dataset_split: DatasetSplit, model: ModelFile
) -> dict[str, str]:
    """Time the baseline and the night in alternation, so that machine load affects both equally."""
    baseline, texts = dataset_split.baseline, dataset_split.test_texts[:REPORT_COUNT]
    baseline_seconds, nights = [], []
    for _ in range(REPEAT_COUNT):
        baseline_seconds.append(measure_seconds(partial(baseline.predict_proba, texts)))
        nights.append(_run_night(stack, model, texts))
    night_seconds = [night.seconds for night in nights]
    mecab_seconds = measure_seconds(partial(baseline.run_mecab, texts))
    return {
        "Reports": f"{len(texts):,}",
        "Mean characters": f"{sum(map(len, texts)) // len(texts):,}",
        "Distinct words": f"{len({word for text in texts for word in text.split()}):,}",
        "Plain pipeline, in memory, no evidence": f"{median(baseline_seconds):.2f} s",
        "MeCab alone, on the whole texts": f"{mecab_seconds:.2f} s"
        if dataset_split.is_korean
        else "",
        "`nightchart run`": f"{median(night_seconds):.2f} s",
        "Speed (lowest to highest)": format_speedup(baseline_seconds, night_seconds),
        "Reports with evidence": f"{nights[0].evidence_ratio:.1%}",
        "Bytes stored for each, with indexes": f"{nights[0].stored_bytes:,}",
        "Worker's peak memory": f"{max(night.megabytes for night in nights)} MB",
    }
