"""The model argument of `models compare` and `models promote`."""

from pathlib import Path

from config.settings import Settings
from db import registry
from db.schema import open_transaction
from nightchart.modelfile import ModelFile
from workers.models import build_model


def resolve_model_argument(settings: Settings, path_or_version: str) -> ModelFile:
    """Load and verify the file at `path_or_version`, or else load that stored version."""
    if Path(path_or_version).is_file():
        model_file = ModelFile.load(Path(path_or_version))
        build_model(model_file)
        return model_file
    with open_transaction(settings, timeout_seconds=600, read_only=True) as cursor:
        return registry.load_model_file(cursor, path_or_version)
