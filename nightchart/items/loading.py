"""Load the built-in item model in a process that may download its assets."""

from collections.abc import Sequence
from pathlib import Path

from nightchart import assets
from nightchart.assets.paths import get_encoder_asset_name, locate_asset
from nightchart.items.forms import Item
from nightchart.items.model import ItemModel, load_built_in_model_file
from nightchart.items.parser import import_spacy_without_torch
from nightchart.items.preprocessing import is_korean, validate_item_text
from nightchart.progress import ProgressCallback


def prepare_encoder(encoder: str, progress: ProgressCallback, korean_only: bool) -> Path:
    """Fetch missing assets, import spaCy unless `korean_only`, and return the encoder's path."""
    assets.fetch(progress=progress, encoder=encoder)
    if not korean_only:
        import_spacy_without_torch()
    return locate_asset(get_encoder_asset_name(encoder))


def load_item_model(
    encoder: str, threads: int, progress: ProgressCallback, korean_only: bool = False
) -> ItemModel:
    """Load the built-in item model for `encoder`, after fetching any missing assets."""
    prepare_encoder(encoder, progress, korean_only)
    return ItemModel(load_built_in_model_file(encoder, progress), threads, korean_only)


def is_all_korean(items: Sequence[Item]) -> bool:
    """Return whether every usable item is Korean, in which case no English parser is needed."""
    return all(
        reason or is_korean(text)
        for text, reason in (validate_item_text(item.text) for item in items)
    )
