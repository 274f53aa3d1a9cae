"""The `items audit` command."""

import re
from typing import Annotated

import typer

from cli.commands.items.output import resolve_page_path
from cli.commands.options import EncoderOption, EncodingOption, FormArgument, ThreadsOption
from cli.console import print_message, show_progress
from nightchart.assets import DEFAULT_ENCODER
from nightchart.items.audit import audit
from nightchart.items.compare import check_comparison_size
from nightchart.items.encoder import SentenceEncoder
from nightchart.items.forms import group_by_instrument, read_items
from nightchart.items.loading import is_all_korean, load_item_model, prepare_encoder
from nightchart.printable import replace_unprintable
from nightchart.storage import check_destination


def audit_items(
    file: FormArgument,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="The page, or a directory/ for it. By default, ./FILE-audit.html.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="ENCODER", help="A second encoder, to measure their agreement."),
    ] = None,
    encoder: EncoderOption = DEFAULT_ENCODER,
    threads: ThreadsOption = 1,
    encoding: EncodingOption = None,
) -> None:
    items_by_instrument = group_by_instrument(read_items(file, encoding=encoding))
    for items in items_by_instrument.values():
        check_comparison_size(items)
    page_path = resolve_page_path(out, file, "audit")

    # Deferred so that invalid input is reported before Matplotlib loads.
    from web.pages.item_audit import write_audit

    written_pages = []
    with show_progress() as progress:
        korean_only = all(map(is_all_korean, items_by_instrument.values()))
        model = load_item_model(encoder, threads, progress, korean_only)
        second_encoder = (
            SentenceEncoder(prepare_encoder(against, progress, korean_only), threads)
            if against
            else None
        )
        for number, (instrument, items) in enumerate(items_by_instrument.items(), 1):
            result = audit(items, model, progress, second_encoder)
            # The number distinguishes names that differ only in case or punctuation.
            slug = re.sub(r"\W+", "-", f"{number} {instrument or ''}")[:60].strip("-")
            path = (
                page_path.with_stem(f"{page_path.stem}-{slug}")
                if len(items_by_instrument) > 1
                else page_path
            )
            check_destination(path, file)
            write_audit(path, instrument or file.stem, result, encoder, against)
            progress("Writing pages", number, len(items_by_instrument))
            written_pages.append((instrument or file.stem, result, path))
    for name, result, path in written_pages:
        doubtful_summary = f", and {len(result.doubtful)} doubtful" if result.doubtful else ""
        print_message(
            f"{replace_unprintable(name)}: {len(result.covered)} of 18 symptoms covered"
            f"{doubtful_summary}; "
            f"{len(result.not_adhd)} of {len(result.entries)} items not about ADHD."
        )
        typer.echo(path)
