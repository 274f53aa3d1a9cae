"""Load an items model, and map questionnaire items to the DSM-5 domains and symptoms."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from math import isclose, isnan
from pathlib import Path
from typing import Any

import numpy as np

from nightchart import assets
from nightchart.assets.paths import (
    DEFAULT_ENCODER,
    get_encoder_asset_name,
    locate_asset,
    locate_encoder,
)
from nightchart.errors import ModelError
from nightchart.items.classifier import ClassifierHead, ItemPrediction
from nightchart.items.encoder import Embedding, SentenceEncoder
from nightchart.items.preprocessing import is_korean, validate_item_text
from nightchart.items.similarity import EncodedItem, SimilarityLayers, compute_cosines
from nightchart.items.training_data import SYMPTOMS, compute_bank_digest
from nightchart.modelfile import ModelFile, upgrade_settings
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.results import ItemMapping
from nightchart.storage import get_cache_directory

SHIPPED_MODEL_PATH = Path(__file__).with_name("default-model.zip")
SCORE_DIGITS = 4
"""Decimal places of a reported score, coarse enough to hide floating-point error."""

ClassifyFunction = Callable[[Sequence[EncodedItem]], list[ItemPrediction]]

_BATCH_SIZE = 256
_MAX_CACHED_TEXTS = 50_000
_PROBE_TOLERANCE = 0.002
# Probes exclude `state` and `reason`, which also depend on review rules that may change.
_PROBED_FIELDS = [name for name in ItemMapping.__struct_fields__ if name not in ("state", "reason")]


def default_model_file() -> ModelFile:
    """Load the built-in model for the default encoder."""
    return ModelFile.load(SHIPPED_MODEL_PATH)


def load_built_in_model_file(
    encoder: str, progress: ProgressCallback = ignore_progress
) -> ModelFile:
    """Return the built-in model for `encoder`.

    For a non-default encoder, the first call fetches the encoder, trains a model and caches it.
    """
    if encoder == DEFAULT_ENCODER:
        return default_model_file()
    assets.fetch(progress=progress, encoder=encoder)
    digest = (locate_asset(get_encoder_asset_name(encoder)) / "digest").read_text()
    shipped_file = default_model_file()  # Its version changes whenever training changes.
    cache_path = (
        get_cache_directory()
        / f"items-{digest[:16]}-{compute_bank_digest()}-{shipped_file.version}.model"
    )
    if not cache_path.exists():
        # Deferred because training loads scikit-learn, and itself imports this module.
        from nightchart.items.training import train_item_model

        cache_path.parent.mkdir(parents=True, exist_ok=True)
        train_item_model(encoder, progress).save(cache_path)
    return ModelFile.load(cache_path)


class ItemModel:
    """A model that maps items to DSM-5. Assets are loaded from disk, and never downloaded.

    Set `korean_only` if all items are Korean, to skip the probes that would load the parser.
    """

    def __init__(self, file: ModelFile, threads: int = 1, korean_only: bool = False) -> None:
        if file.kind != "items":
            raise ModelError(f"Model {file.version} is for {file.kind}. Specify a model for items.")
        self.file = file
        encoder_directory = locate_encoder(file.about["encoder"], file.settings["encoder"])
        settings = upgrade_settings(file.kind, file.settings)
        encoder = SentenceEncoder(encoder_directory, threads, settings["quantised"])
        criteria = enumerate(settings["criteria"])
        self.layers = SimilarityLayers(
            encoder, {text: Embedding(*file.arrays["criteria"][index]) for index, text in criteria}
        )
        self.classify: ClassifyFunction = self._classify
        self._head = ClassifierHead(settings["labels"], file.arrays, settings["uses_jamo"])
        self._review_thresholds = settings["review_below"], settings["symptom_review_below"]
        self._cache: dict[str, ItemMapping] = {}
        self._check_probes(
            [probe for probe in file.probes if is_korean(probe["text"]) or not korean_only]
        )

    def score(
        self, texts: Sequence[str | None], progress: ProgressCallback = ignore_progress
    ) -> list[ItemMapping]:
        """Return one mapping per text, even if invalid. Results are cached by cleaned text."""
        if len(self._cache) > _MAX_CACHED_TEXTS:
            self._cache.clear()
        validated_texts = {text: validate_item_text(text) for text in dict.fromkeys(texts)}
        valid_texts = dict.fromkeys(
            cleaned_text for cleaned_text, reason in validated_texts.values() if not reason
        )
        # Sort by length so that the encoder's equal-length batches are full.
        uncached_texts = sorted(
            valid_texts.keys() - self._cache.keys(), key=lambda text: (len(text), text)
        )
        for start in range(0, len(uncached_texts), _BATCH_SIZE):
            batch = uncached_texts[start : start + _BATCH_SIZE]
            progress("Mapping items", start, len(uncached_texts))
            self._cache.update(
                zip(batch, self.map_items(self.layers.encode_items(batch)), strict=True)
            )
            progress("Mapping items", start + len(batch), len(uncached_texts))
        return [
            ItemMapping("skipped", reason) if reason else copy(self._cache[cleaned_text])
            for cleaned_text, reason in map(validated_texts.__getitem__, texts)
        ]

    def set_classifier(self, classify: ClassifyFunction) -> None:
        """Use `classify`, such as a baseline classifier, for all later predictions."""
        self.classify = classify
        self._cache.clear()

    def map_items(self, encoded_items: Sequence[EncodedItem]) -> list[ItemMapping]:
        """Classify the items, and score each against its predicted or else nearest criterion."""
        predictions = self.classify(encoded_items)
        criteria = self.layers.get_criteria(encoded_items)
        nearest_indices = compute_cosines(encoded_items, criteria).argmax(axis=1)
        criterion_indices = np.array(
            [
                SYMPTOMS.index(prediction.symptom) if prediction.symptom else nearest_index
                for prediction, nearest_index in zip(predictions, nearest_indices, strict=True)
            ]
        )
        scores = np.empty((len(encoded_items), 3))
        for criterion_index in np.unique(criterion_indices):
            item_indices = np.flatnonzero(criterion_indices == criterion_index).tolist()
            selected_items = [encoded_items[index] for index in item_indices]
            scores[item_indices] = self.layers.score_matrix(
                selected_items, [criteria[criterion_index]]
            )[:, 0]
        return list(
            map(self._build_mapping, encoded_items, predictions, scores.tolist(), strict=True)
        )

    def _classify(self, encoded_items: Sequence[EncodedItem]) -> list[ItemPrediction]:
        return self._head.predict(
            [item.text for item in encoded_items], [item.embedding for item in encoded_items]
        )

    def _build_mapping(
        self, encoded_item: EncodedItem, prediction: ItemPrediction, scores: list[float]
    ) -> ItemMapping:
        review_conditions = {
            "too_long": not encoded_item.is_within_max_length,
            "other_language": not self.layers.supports_language(encoded_item.language),
        }
        reason = next(
            (review_reason for review_reason, is_met in review_conditions.items() if is_met),
            prediction.get_review_reason(*self._review_thresholds),
        )
        return ItemMapping(
            "needs_review" if reason else "scored",
            reason,
            prediction.domain,
            prediction.symptom,
            round_score(prediction.confidence),
            prediction.reverse_worded,
            *map(round_score, scores),
        )

    def _check_probes(self, probes: Sequence[Mapping[str, Any]]) -> None:
        results = self.score([probe["text"] for probe in probes])
        for probe, result in zip(probes, results, strict=True):
            if not all(
                _matches_expected(probe[name], getattr(result, name)) for name in _PROBED_FIELDS
            ):
                raise ModelError(
                    f"Model {self.file.version} does not reproduce its probe scores on this "
                    "machine. Install the versions in constraints.txt, delete the assets "
                    "directory and run `nightchart assets fetch`."
                )


def round_score(score: float) -> float | None:
    """Round `score` to `SCORE_DIGITS`, or return None for NaN (a layer that does not apply)."""
    return None if isnan(score) else round(score, SCORE_DIGITS)


def _matches_expected(expected: object, actual: object) -> bool:
    if isinstance(expected, float) and isinstance(actual, float):
        return isclose(expected, actual, abs_tol=_PROBE_TOLERANCE)
    return expected == actual
