"""The `models list` and `models remove` commands."""

from typing import Annotated

import typer

from cli.console import Row, print_message, print_results
from config.settings import load_settings
from db import registry
from db.queue import runs
from db.results import comparisons
from db.schema import open_transaction


def list_models() -> None:
    with open_transaction(load_settings(), timeout_seconds=600, read_only=True) as cursor:
        rows = registry.describe_models(cursor)
        for row in rows:
            comparison = comparisons.find_paired_test(cursor, row["version"])
            row["comparison"] = comparison and {
                "against": comparison[0],
                "paired_test": comparison[1],
            }
    print_results(rows, _format_table_row)


def remove_model(version: Annotated[str, typer.Argument(help="As in `models list`.")]) -> None:
    with open_transaction(load_settings(), timeout_seconds=600) as cursor:
        runs.lock_discovery(cursor)  # A running discovery may be about to select this model.
        comparisons.lock_comparisons(cursor)
        registry.remove_model(cursor, version)
        comparisons.delete_shadow_results(cursor, model_version=version)
    print_message(f"Model {version} is removed. To go back to it, you will need its file.")


def _format_table_row(model: Row) -> Row:
    metrics, comparison = model["figures"], model["comparison"]
    description_parts = [model["summary"]]
    if metrics:
        description_parts.append(
            f"cross-validation {metrics['cv_accuracy']:.1%}, a guess "
            f"{metrics['guess_accuracy']:.1%}"
        )
    if comparison:
        description_parts.append(
            f"against {comparison['against']}: {comparison['paired_test'].verdict}"
        )
    history = (
        f"{promotion['promoted_at'].astimezone():%Y-%m-%d %H:%M} {promotion['account'] or ''}"
        + (" overrode a gate" if promotion["overrode"] else "")
        + (f": {promotion['reason']}" if promotion["reason"] else "")
        for promotion in model["history"]
    )
    return {
        "version": model["version"],
        "pool": model["pool"] + " (active)" * model["is_active"],
        "results": f"{model['current_results']:,}",
        "about": "; ".join(description_parts),
        "promoted": "; ".join(history) or "never",
    }
