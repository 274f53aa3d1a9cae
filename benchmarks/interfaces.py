"""Measure wall time and peak memory of each report scoring interface, from start to exit."""

import sys
from pathlib import Path

from benchmarks.data import DatasetSplit, format_table, write_dataset
from benchmarks.harness import (
    ResourceUsage,
    create_deployment,
    measure_command,
    start_servers,
    start_warm_worker,
)
from benchmarks.night import build_full_length_split
from db.local.stack import LocalStack
from nightchart.modelfile import ModelFile
from nightchart.reports.training import train

EXPORT_FORMATS = ("jsonl", "csv", "omop", "fhir")
TYPICAL_REPORT_COUNT = 200
LONG_REPORT_COUNT, LONG_REPORT_LENGTH = 20, 100_000
LIBRARY_SCRIPT = """
import sys
from pathlib import Path
from nightchart.files import read_table
from nightchart.modelfile import ModelFile
from nightchart.reports.model import ReportModel
texts = [row["text"] for row in read_table(Path(sys.argv[2]), ["text"])]
ReportModel(ModelFile.load(Path(sys.argv[3]))).score(texts)
"""


def measure(data_directory: Path) -> str:
    korean_columns, english_columns = (
        _measure_input_sizes(build_full_length_split(data_directory, language))
        for language in ("ko", "en")
    )
    rows = []
    for interface in korean_columns[0]:
        pairs = zip(korean_columns, english_columns, strict=True)
        seconds = (
            f"{korean_column[interface].seconds:.1f} / {english_column[interface].seconds:.1f}"
            for korean_column, english_column in pairs
        )
        peak_mb = max(column[interface].megabytes for column in korean_columns + english_columns)
        rows.append([interface, *seconds, f"{peak_mb} MB"])
    sizes = [
        "1 report",
        TYPICAL_REPORT_COUNT,
        f"{10 * TYPICAL_REPORT_COUNT:,}",
        f"{LONG_REPORT_COUNT} long",
    ]
    return format_table(["Seconds, Korean / English", *map(str, sizes), "Peak"], rows)


def _measure_input_sizes(dataset_split: DatasetSplit) -> list[dict[str, ResourceUsage]]:
    concatenated_text = "\n".join(dataset_split.test_texts)
    inputs = [
        dataset_split.test_texts[:size]
        for size in (1, TYPICAL_REPORT_COUNT, 10 * TYPICAL_REPORT_COUNT)
    ]
    inputs.append(
        [
            concatenated_text[index * LONG_REPORT_LENGTH :][:LONG_REPORT_LENGTH]
            for index in range(LONG_REPORT_COUNT)
        ]
    )
    model = dataset_split.model
    candidate = train(dataset_split.training_rows[:TYPICAL_REPORT_COUNT], "nb", trials=1).file
    with start_servers() as stack:
        return [_measure_interfaces(stack, model, candidate, reports) for reports in inputs]


def _measure_interfaces(
    stack: LocalStack, model: ModelFile, candidate: ModelFile, reports: list[str]
) -> dict[str, ResourceUsage]:
    model_path, candidate_path = stack.home / "reports.model", stack.home / "candidate.model"
    model.save(model_path)
    candidate.save(candidate_path)
    rows = [{"id": str(index), "text": text} for index, text in enumerate(reports)]
    reports_path = write_dataset(stack.home / "reports.jsonl", rows)
    with create_deployment(stack, model, reports) as deployment:
        usage_by_interface = {
            "`run --workers 1`": measure_command(deployment, "run", "--workers", 1)
        }
    with create_deployment(stack, model, reports) as deployment:
        start_warm_worker(deployment, 2)
        usage_by_interface["`run`, on 2 warm workers"] = measure_command(deployment, "run")
        usage_by_interface["`score`"] = measure_command(
            deployment, "score", reports_path, "--model", model_path
        )
        usage_by_interface["`score`, with no model"] = measure_command(
            deployment, "score", reports_path
        )
        library_command = [sys.executable, "-c", LIBRARY_SCRIPT]
        usage_by_interface["The library"] = measure_command(
            deployment, "library", reports_path, model_path, command=library_command
        )
        deployment.execute_sql("UPDATE emr.reports SET label = %s", [model.settings["labels"][0]])
        usage_by_interface["`models compare`"] = measure_command(
            deployment, "models", "compare", candidate_path, "--out", "out.html"
        )
        for command in ("evaluate", "review", "check", "status"):
            usage_by_interface[f"`{command}`"] = measure_command(deployment, command)
        export_usages = (
            measure_command(deployment, "export", "--format", export_format, "--out", "out")
            for export_format in EXPORT_FORMATS
        )
        usage_by_interface["`export`, the slowest format"] = max(
            export_usages, key=lambda usage: usage.seconds
        )
    return usage_by_interface
