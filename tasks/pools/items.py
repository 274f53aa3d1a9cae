"""The `items` record type: questionnaire item texts, mapped to symptoms by a built-in model."""

from typing import TYPE_CHECKING

from db.record_type import RecordType, ScoringModel
from db.source.items import ItemsRelation
from nightchart.progress import ProgressCallback
from nightchart.results import ItemMapping
from nightchart.revision import get_items_revision

if TYPE_CHECKING:
    from nightchart.modelfile import ModelFile


def _build_model(model_file: ModelFile) -> ScoringModel:
    from nightchart.items.model import ItemModel
    from nightchart.items.parser import import_spacy_without_torch

    import_spacy_without_torch()
    return ItemModel(model_file)


def _load_built_in_model() -> ModelFile:
    from nightchart.items.model import default_model_file

    return default_model_file()


def _fetch_assets(model_file: ModelFile, progress: ProgressCallback) -> None:
    """Fetch the default encoder's assets. Other encoders are fetched when a model is promoted."""
    from nightchart import assets

    if model_file.about["encoder"] == assets.DEFAULT_ENCODER:
        assets.fetch(progress=progress)


RECORD_TYPE = RecordType(
    name="items",
    record_noun="item",
    has_patients=False,
    grows_daily=False,
    relation_class=ItemsRelation,
    get_reading_revision=get_items_revision,
    build_model=_build_model,
    load_built_in_model=_load_built_in_model,
    superseded_model_versions=("34bb18408f46588e", "3cccc96b33b72a78"),
    fetch_assets=_fetch_assets,
    result_class=ItemMapping,
    result_table="nightchart.item_mappings",
    views=("nightchart.current_item_mappings",),
    label_column="domain",
    reuses_results=True,
)
