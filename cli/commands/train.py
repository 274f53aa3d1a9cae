"""The `train` command. It needs no server if it is given a file and no --from-verdicts."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli.commands.options import (
    BodyFormatOption,
    EncodingOption,
)
from cli.console import Row, print_message, print_table, print_warnings, show_progress
from nightchart.errors import NightchartError
from nightchart.files import read_table
from nightchart.reports.columns import COLUMN_ALIASES, OPTIONAL_COLUMNS
from nightchart.storage import check_destination
from nightchart.text.documents import Format, read_document

if TYPE_CHECKING:
    from nightchart.reports.training import TrainingResult
    from nightchart.reports.training.cohort import TrainingRow


ClassifierName = StrEnum("ClassifierName", "nb lr rf xgb lgbm")
AnalyzerName = StrEnum("AnalyzerName", "mecab okt komoran kkma hannanum")
FeatureModeName = StrEnum("FeatureModeName", "clinical paper")


def train_model(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="Where to write the model.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            help="CSV, xlsx or JSON Lines, with text and label. "
            "Without it, the source's labelled reports."
        ),
    ] = None,
    from_verdicts: Annotated[
        bool,
        typer.Option(
            "--from-verdicts", help="Add physicians' current verdicts, which override other labels."
        ),
    ] = False,
    severity: Annotated[
        bool,
        typer.Option(
            "--severity",
            help="Split the label for intellectual disability by each conclusion's severity.",
        ),
    ] = False,
    classifier: Annotated[
        ClassifierName | None,
        typer.Option(case_sensitive=False, help="By default all five are compared."),
    ] = None,
    analyzer: Annotated[
        AnalyzerName, typer.Option(case_sensitive=False, help="All but mecab need KoNLPy and Java.")
    ] = AnalyzerName.mecab,
    reading: Annotated[
        FeatureModeName,
        typer.Option(
            case_sensitive=False,
            help="The feature mode. `paper` ignores scores, negation and the experiencer.",
        ),
    ] = FeatureModeName.clinical,
    mask: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another diagnosis name for the card's shortcut check."),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(min=1, max=500, help="Settings to try per classifier. By default, up to 20."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**9, help="Fixes splits and tuning.")] = 0,
    body_format: BodyFormatOption = "text",
    encoding: EncodingOption = None,
) -> None:
    card_path = out.parent / f"{out.name}.html"
    check_destination(out, file, allow_model_overwrite=True)
    check_destination(card_path, file)
    rows: Sequence[TrainingRow] = (
        _read_file_rows(file, body_format, encoding, from_verdicts)
        if file
        else _load_source_rows(from_verdicts)
    )
    verdict_rows = _load_verdict_rows() if from_verdicts else ()
    if from_verdicts and not (verdict_rows or rows):
        raise NightchartError(
            "No report has a current verdict or a label. Physicians give verdicts in the worklist "
            "(`nightchart serve`), on the reports that `nightchart run` has read."
        )

    # Deferred so that invalid input is reported before scikit-learn and Matplotlib load.
    from cli.pages.card import write_card
    from nightchart.reports import training
    from nightchart.reports.training.severity_labels import derive_severity_labels
    from nightchart.reports.training.verdict_labels import merge_verdicts

    notes: list[str] = []
    if from_verdicts:
        rows, notes = merge_verdicts(rows, verdict_rows)
    if severity:
        rows = derive_severity_labels(rows)
        notes.append(
            "The severities come from the reports' conclusions, which the model also reads. Judge "
            "it by its accuracy without the impression."
        )
    with show_progress() as progress:
        result = training.train(
            rows,
            classifier.value if classifier else None,
            seed=seed,
            progress=progress,
            analyzer=analyzer.value,
            trials=trials,
            mask=mask or (),
            reading="paper" if reading is FeatureModeName.paper else "clinical",
        )
    result.cohort.notes += notes
    result.file.save(out)
    write_card(card_path, result)
    _print_training_summary(result, from_verdicts)
    print_message(
        f"Wrote model {result.file.version} to {out}. Read its card, {card_path}, before "
        "promoting it."
    )


def _read_file_rows(
    file: Path, body_format: Format, encoding: str | None, include_ids: bool
) -> Sequence[Row]:
    columns, aliases = OPTIONAL_COLUMNS, COLUMN_ALIASES
    if include_ids:
        columns, aliases = ["id", *columns], aliases | {"report_id": "id"}
    rows = read_table(file, ["text", "label"], columns, aliases, encoding)
    for row in rows:
        text = read_document((row["text"] or "").encode(), body_format, "utf-8")
        row |= (
            {"text": text} if isinstance(text, str) else {"text": None, "skip_reason": text.reason}
        )
    return rows


def _load_source_rows(are_labels_optional: bool) -> Sequence[Row]:
    # Deferred to save startup time: training on a file needs no settings or database driver.
    from config.settings import load_settings
    from db.source.labels import has_label_column, load_labeled_reports
    from db.source.reader import open_source
    from tasks.pools import RECORD_TYPES

    with open_source(load_settings(), RECORD_TYPES["reports"]) as source:
        if are_labels_optional and not has_label_column(source):
            return []
        return load_labeled_reports(source)


def _load_verdict_rows() -> Sequence[Row]:
    # Deferred, as in `_load_source_rows`.
    from config.settings import load_settings
    from tasks.load_verdicts import load_verdict_rows

    return load_verdict_rows(load_settings())


def _print_training_summary(result: TrainingResult, from_verdicts: bool) -> None:
    cohort = result.cohort
    exclusion_summary = (
        f" Left out: {cohort.format_exclusions()}." if cohort.exclusion_counts else ""
    )
    print_message(
        f"Used {len(cohort.reports):,} reports, with {len(cohort.labels)} labels."
        f"{exclusion_summary}"
    )
    if from_verdicts:
        print_message(
            f"Labels from verdicts: {cohort.verdict_counts.total():,}, of which "
            f"{cohort.verdict_counts['overrode']:,} overrode a different label."
        )
    print_message(result.learning_curve.conclusion)
    print_warnings(cohort.notes + result.file.about["warnings"])
    print_table(
        ["classifier", "CV log loss", "CV accuracy", "hold-out accuracy", "AUC"],
        (
            [
                model.candidate.name + (" (chosen)" if model is result.selected_model else ""),
                model.candidate.losses.mean(),
                model.candidate.accuracy,
                model.predictions.is_correct.mean(),
                model.predictions.auc.value,
            ]
            for model in result.evaluated_models
        ),
    )
