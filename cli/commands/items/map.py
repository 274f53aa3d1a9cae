"""The `items map` command."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import msgspec
import typer

from cli.commands.items.output import truncate_middle
from cli.commands.options import EncoderOption, EncodingOption, FormArgument, ThreadsOption
from cli.console import Row, print_results, show_progress
from nightchart.assets import DEFAULT_ENCODER
from nightchart.items.forms import read_items
from nightchart.items.loading import is_all_korean, load_item_model

ItemClassifierName = StrEnum("ItemClassifierName", "default rf svm lr")


def map_items(
    file: FormArgument,
    classifier: Annotated[
        ItemClassifierName,
        typer.Option(case_sensitive=False, help="rf, svm and lr are the paper's."),
    ] = ItemClassifierName.default,
    encoder: EncoderOption = DEFAULT_ENCODER,
    threads: ThreadsOption = 1,
    encoding: EncodingOption = None,
) -> None:
    items = read_items(file, encoding=encoding)
    with show_progress() as progress:
        # The paper's classifiers parse the English criteria, whatever the items' language.
        korean_only = classifier == ItemClassifierName.default and is_all_korean(items)
        model = load_item_model(encoder, threads, progress, korean_only)
        if classifier != ItemClassifierName.default:
            # Deferred to save startup time: only these classifiers need scikit-learn.
            from nightchart.items.baseline_classifier import BaselineClassifier

            model.set_classifier(
                partial(BaselineClassifier(model.layers).classify, classifier.value)
            )
        mappings = model.score([item.text for item in items], progress)
    version = model.file.version + (
        "" if classifier == ItemClassifierName.default else f"-{classifier}"
    )
    texts = (item.text for item in items)
    print_results(
        (
            {"id": item.id, "instrument": item.instrument}
            | msgspec.structs.asdict(mapping)
            | {"model_version": version}
            for item, mapping in zip(items, mappings, strict=True)
        ),
        lambda row: _format_table_row(row, next(texts)),
    )


def _format_table_row(row: Row, text: str | None) -> Row:
    return {
        "Id": row["id"],
        "Item": truncate_middle(text),
        "Domain": (row["domain"] or "").partition("_impulsivity")[0],
        "Symptom": (row["symptom"] or "") + (" reversed" if row["reverse_worded"] else ""),
        "Confidence": row["confidence"],
        "Review": row["reason"],
    }
