"""A per-process model cache. Only child processes load models, whose libraries hang after fork."""

import gc
from typing import TYPE_CHECKING

from db import registry
from db.connection import Database
from db.record_type import ScoringModel
from nightchart.errors import ModelError
from tasks.pools import RECORD_TYPES

if TYPE_CHECKING:
    from nightchart.modelfile import ModelFile

_model_cache: dict[tuple[str, bool], tuple[str | None, ScoringModel]] = {}


def load_cached_model(
    database: Database, pool: str, version: str | None, is_candidate: bool = False
) -> ScoringModel:
    """Return model `version`, cached for later batches together with its token cache.

    If `version` is None, the pool's extractor is returned. A candidate has a separate cache entry,
    so that a comparison never evicts the active model.
    """
    cache_key = (pool, is_candidate)
    if cache_key not in _model_cache or _model_cache[cache_key][0] != version:
        if stale_keys := _model_cache.keys() & {cache_key, (pool, True)}:
            for stale_key in stale_keys:
                del _model_cache[stale_key]
            # Only after an eviction: a collection copies every page shared with the parent.
            gc.unfreeze()
            gc.collect()
        _model_cache[cache_key] = (version, _load_model(database, pool, version))
        gc.freeze()  # Stops the garbage collector from traversing the model in every batch.
    return _model_cache[cache_key][1]


def _load_model(database: Database, pool: str, version: str | None) -> ScoringModel:
    if version is None:
        build_extractor = RECORD_TYPES[pool].build_extractor
        assert build_extractor
        return build_extractor()
    with database.transaction(read_only=True) as cursor:
        model_file = registry.load_model_file(cursor, version)
    return build_model(model_file)


def build_model(model_file: ModelFile) -> ScoringModel:
    """Build the model in `model_file`. Raises ModelError unless it reproduces its probes."""
    if model_file.kind not in RECORD_TYPES:
        raise ModelError(
            f"Model {model_file.version} is for the unknown pool {model_file.kind}. "
            "Upgrade nightchart to use it."
        )
    return RECORD_TYPES[model_file.kind].build_model(model_file)
