"""The `score` command, which scores a file of reports without a server."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import batched, chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import asdict

from cli.commands.options import (
    BodyFormatOption,
    EncodingOption,
)
from cli.console import (
    Row,
    print_message,
    print_results,
)
from config.settings import load_settings
from nightchart.errors import NightchartError
from nightchart.exports import tables
from nightchart.exports.rows import CurrentReport, format_quote
from nightchart.exports.writers import ExportFormat, infer_format
from nightchart.files.reports import InputReport, read_reports
from nightchart.modelfile import ModelFile
from nightchart.reports.columns import parse_age
from nightchart.reports.consistency.patient_records import FlagThresholds
from nightchart.reports.facts import FactExtractor, derive_flags
from nightchart.reports.trace import trace_reports
from nightchart.results import Prediction
from nightchart.storage import check_destination, open_private_file
from nightchart.text.documents import UNREADABLE_REASONS, Unreadable

BATCH_SIZE = 1000  # Results are printed per batch, which bounds memory use.


def score_reports(
    file: Annotated[
        Path,
        typer.Argument(
            help="CSV, xlsx or JSON Lines, with id and text; or a text, HTML, RTF, PDF, DOCX, "
            "HWP or HWPX file; or a directory of such files."
        ),
    ],
    model: Annotated[
        Path | None,
        typer.Option(
            "--model",
            metavar="MODEL",
            help="A file that `train` wrote. Without one, reports get facts and no label.",
        ),
    ] = None,
    body_format: BodyFormatOption = "text",
    encoding: EncodingOption = None,
    evaluation: Annotated[
        Path | None,
        typer.Option(
            metavar="PAGE", help="Write an evaluation against the file's label, as HTML or .json."
        ),
    ] = None,
    trace: Annotated[
        bool,
        typer.Option(
            "--trace", help="Also list each candidate fact, with the rule that decided it."
        ),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a private file: CSV for .csv, else JSON Lines."),
    ] = None,
) -> None:
    if evaluation and not model:
        raise NightchartError("--evaluation checks a model's labels. Add --model, or omit it.")
    is_csv = infer_format(out) == ExportFormat.csv
    if trace and is_csv:
        raise NightchartError("A CSV file has no column for --trace. Give --out a .jsonl file.")
    for destination in filter(None, (evaluation, out)):
        check_destination(destination, file)
    thresholds = load_settings().flags.to_thresholds()
    model_file = ModelFile.load(model) if model else None
    scorer = _FileScorer(model_file, thresholds, trace)
    reports = read_reports(file, body_format, encoding)
    if model_file and model_file.demo:
        print_message("This is a demo model, trained on synthetic reports.", style="yellow")
    first_reports = list(islice(reports, 1))
    if not first_reports:
        print_message(f"{file} holds no reports.")
    results = scorer.iter_results(chain(first_reports, reports))
    if out:
        with open_private_file(out) as output_file:
            output_file.writelines(
                tables.iter_predictions_csv(map(_to_export_row, results))
                if is_csv
                else tables.iter_json_lines(results)
            )
        print_message(f"Wrote {out}.")
    else:
        print_results(results, _format_table_row)
    for reason, count in scorer.unreadable_counts.items():
        print_message(
            f"Skipped {count:,} as {reason}. {UNREADABLE_REASONS[reason]}", style="yellow"
        )
    if scorer.collector:
        scorer.collector.print_summary(evaluation, file)


class _FileScorer:
    """Scores reports with or without a model, and counts the unreadable ones by reason."""

    def __init__(
        self, model_file: ModelFile | None, thresholds: FlagThresholds, trace: bool
    ) -> None:
        self._model: FactExtractor | ReportModel = FactExtractor(flag_thresholds=None)
        self._version: str | None = None
        self._thresholds = thresholds
        self._trace = trace
        self.collector: EvaluationCollector | None = None
        self.unreadable_counts = Counter[str]()
        if model_file:
            # Deferred: facts need neither the classifier nor the Korean analyzer.
            from cli.evaluation import EvaluationCollector
            from nightchart.reports.model import ReportModel

            self._model = ReportModel(model_file, flag_thresholds=None)
            self._version = model_file.version
            self.collector = EvaluationCollector(model_file)

    def iter_results(self, reports: Iterator[InputReport]) -> Iterator[Row]:
        for batch in batched(reports, BATCH_SIZE, strict=False):
            batch_fields = {"model_version": self._version, "scored_at": datetime.now(UTC)}
            texts = [report.text if isinstance(report.text, str) else None for report in batch]
            trace_fields: list[dict[str, Any]] = [{}] * len(batch)
            if self._trace:
                trace_fields = [{"trace": decisions} for decisions in trace_reports(texts)]
            for report, prediction, trace_field in zip(
                batch, self._model.score(texts), trace_fields, strict=True
            ):
                if isinstance(report.text, Unreadable):
                    self.unreadable_counts[report.text.reason] += 1
                    prediction = Prediction("skipped", report.text.reason)
                derive_flags(
                    prediction, self._thresholds, parse_age(report.metadata.get("age_years"))
                )
                if self.collector:
                    self.collector.add_prediction(report, prediction)
                id_fields = {"id": report.id, "patient_id": report.patient_id}
                provenance_fields = {"content_hash": report.content_hash} | batch_fields
                yield id_fields | asdict(prediction) | provenance_fields | trace_field


def _to_export_row(result: Row) -> CurrentReport:
    json_fields = ("probabilities", "evidence", "scores", "diagnoses", "symptoms", "flags")
    values: dict[str, Any] = {**result, **{name: Raw(encode(result[name])) for name in json_fields}}
    return CurrentReport(**values)


def _format_table_row(result: Row) -> dict[str, Any]:
    label, evidence = result["label"], result["evidence"]
    supporting_quotes = [format_quote(quote) for quote in evidence if quote.supports == label]
    row = {
        "id": result["id"],
        "result": label or ": ".join(filter(None, (result["state"], result["reason"]))),
        "probability": result["probabilities"][label] if label else None,
        "IQ": result["fsiq"] and f"{result['fsiq']:g}",
        "impression": result["impression"],
        "diagnoses": tables.format_diagnoses(result["diagnoses"]),
        "symptoms": tables.format_symptoms(result["symptoms"]),
        "flags": "; ".join(flag.message for flag in result["flags"]),
        "strongest passages": " ".join(supporting_quotes[:3]),
    }
    omitted_columns = ["probability", "impression", "strongest passages"]
    if result["model_version"]:
        omitted_columns = ["diagnoses", "symptoms"]
    if "trace" in result:
        omitted_columns.append("strongest passages")
        row["trace"] = "; ".join(
            f"“{decision.quote}” {decision.outcome} ({decision.kind}.{decision.rule})"
            for decision in result["trace"]
        )
    return {name: cell for name, cell in row.items() if name not in omitted_columns}
