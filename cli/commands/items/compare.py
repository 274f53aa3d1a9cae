"""The `items compare` command."""

import sys
from collections.abc import Iterable
from heapq import nlargest

import msgspec

from cli.commands.options import EncoderOption, EncodingOption, FormArgument, ThreadsOption
from cli.console import print_message, print_results, show_progress
from nightchart.assets import DEFAULT_ENCODER
from nightchart.assets.paths import is_quantized
from nightchart.items.compare import (
    ItemPair,
    check_comparison_size,
    compare,
    partition_comparable_items,
)
from nightchart.items.encoder import SentenceEncoder
from nightchart.items.forms import read_items
from nightchart.items.loading import is_all_korean, prepare_encoder
from nightchart.items.similarity import SimilarityLayers
from nightchart.printable import replace_unprintable

MAX_TERMINAL_PAIRS = 500


def compare_items(
    file: FormArgument,
    encoder: EncoderOption = DEFAULT_ENCODER,
    threads: ThreadsOption = 1,
    encoding: EncodingOption = None,
) -> None:
    items = read_items(file, encoding=encoding)
    check_comparison_size(items)
    with show_progress() as progress:
        encoder_directory = prepare_encoder(encoder, progress, is_all_korean(items))
        layers = SimilarityLayers(
            SentenceEncoder(encoder_directory, threads, is_quantized(encoder))
        )
        comparable_items, excluded_items = partition_comparable_items(items, layers)
        pairs: Iterable[ItemPair] = compare(comparable_items, layers, progress)
    for item_id, reason in excluded_items:
        print_message(f"Left out item {replace_unprintable(item_id)}: {reason}.", style="yellow")
    if len(comparable_items) < 2:
        print_message("There are no pairs: that takes two items.", style="yellow")
    if sys.stdout.isatty():
        pairs = nlargest(MAX_TERMINAL_PAIRS, pairs, key=lambda pair: pair.combined or 0)
        if len(pairs) == MAX_TERMINAL_PAIRS:
            print_message(
                f"These are the {len(pairs)} most similar pairs. Redirect the output for all."
            )
        print_message(
            "Syntactic crosses each relation's two words, so identical items score about 0.6."
        )
    print_results(map(msgspec.structs.asdict, pairs))
