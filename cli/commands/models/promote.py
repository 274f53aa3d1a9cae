"""The `models promote` command."""

from pathlib import Path
from typing import Annotated

import typer

from cli.commands.models.arguments import resolve_model_argument
from cli.commands.options import (
    EncoderOption,
)
from cli.console import print_message, print_warnings, show_progress
from config.settings import load_settings
from db.schema import open_transaction
from nightchart.assets import DEFAULT_ENCODER
from tasks.pools import reject_derived_model
from tasks.promote import check_and_promote_model


def promote_model(
    model: Annotated[
        str, typer.Argument(help="A model file, a stored version, or `items` for the built-in one.")
    ],
    reason: Annotated[str | None, typer.Option(help="The reason, for the history.")] = None,
    override: Annotated[
        str | None, typer.Option(metavar="REASON", help="Promote it though a gate fails.")
    ] = None,
    encoder: EncoderOption = DEFAULT_ENCODER,
) -> None:
    if override is not None and not override.strip():
        raise typer.BadParameter(
            "REASON is empty. Specify a reason to record in the promotion history.",
            param_hint="--override",
        )
    settings = load_settings()
    if model == "items" and not Path(model).is_file():
        # Deferred to save startup time: other models need no item libraries.
        from nightchart.items.model import load_built_in_model_file

        with show_progress() as progress:
            model_file = load_built_in_model_file(encoder, progress)
    else:
        model_file = resolve_model_argument(settings, model)
    reject_derived_model(model_file.kind)
    recorded_reason = " ".join(filter(None, (reason, override))) or None
    with open_transaction(settings, timeout_seconds=600) as cursor:
        warnings = check_and_promote_model(
            cursor, model_file, recorded_reason, allow_override=override is not None
        )
    print_warnings(warnings)
    print_message(f"Model {model_file.version} is active from the next run.")
