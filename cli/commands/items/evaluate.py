"""The `items evaluate` command."""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from cli.commands.items.output import resolve_page_path, truncate_middle
from cli.commands.options import EncoderOption, EncodingOption, ThreadsOption
from cli.console import print_message, print_results, print_table, show_progress
from nightchart.assets import DEFAULT_ENCODER
from nightchart.items.forms import read_items
from nightchart.items.loading import load_item_model


def evaluate_items(
    file: Annotated[
        Path,
        typer.Argument(help="CSV, xlsx or JSON Lines with text, domain and, if known, symptom."),
    ],
    out: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Also write a page with the wrong items and the curves."),
    ] = None,
    encoder: EncoderOption = DEFAULT_ENCODER,
    threads: ThreadsOption = 1,
    encoding: EncodingOption = None,
) -> None:
    items = read_items(file, labelled=True, encoding=encoding)
    page_path = resolve_page_path(out, file, "evaluation") if out else None

    # Deferred so that invalid input is reported before scikit-learn loads.
    from nightchart.items import evaluation

    evaluation.parse_labels(items)
    with show_progress() as progress:
        result = evaluation.evaluate(items, load_item_model(encoder, threads, progress), progress)
    if sys.stdout.isatty():
        print_table(
            ["Classifier", "Items", "", "Accuracy", "English", "Korean", "Symptom"],
            (
                [
                    metrics.classifier,
                    metrics.items,
                    metrics.subset.replace("_", " "),
                    metrics.accuracy,
                ]
                + [metrics.accuracy_by_language.get(language) for language in ("en", "ko")]
                + [metrics.symptom_accuracy]
                for metrics in result.scores
            ),
        )
        if result.wrong:
            print_message("The default classifier's wrong items:")
            print_table(
                ["Id", "Item", "Label", "Answer", "Confidence", "Review"],
                (
                    [
                        wrong_item.id,
                        truncate_middle(wrong_item.text),
                        wrong_item.symptom or wrong_item.domain,
                        wrong_item.answer.symptom or wrong_item.answer.domain,
                        wrong_item.answer.confidence,
                        wrong_item.answer.reason,
                    ]
                    for wrong_item in result.wrong
                ),
            )
        if not page_path:
            print_message(
                "For the paired tests, ROC curves and confusion matrices, add --out PAGE.html."
            )
    else:
        print_results([msgspec.structs.asdict(result)])
    if result.skipped:
        print_message(
            f"Left out {len(result.skipped)} items that have no words to judge.", style="yellow"
        )
    if page_path:
        # Deferred to save startup time: only the page needs Matplotlib.
        from web.pages.item_evaluation import write_evaluation

        write_evaluation(page_path, file.name, result)
        print_message(f"Wrote {page_path}.")
