"""Measure items per second on one core, against the unoptimized reference implementation."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from threadpoolctl import threadpool_limits

from benchmarks.data import format_speedup, format_table
from benchmarks.items_reference import ReferenceSimilarityLayers
from nightchart import assets
from nightchart.arrays import FloatArray
from nightchart.assets.download import download_snapshot
from nightchart.files import read_table
from nightchart.items import alignment
from nightchart.items.encoder import normalize_vectors
from nightchart.items.model import ItemModel, default_model_file
from nightchart.items.preprocessing import clean_item_text
from nightchart.items.training_data import load_criteria

ROUND_COUNT = 3


def measure_cpu_time[T](function: Callable[[], T]) -> tuple[float, T]:
    start_time = time.process_time()
    result = function()
    return time.process_time() - start_time, result


def measure(data_directory: Path) -> str:
    rows = read_table(data_directory / "items.jsonl", ["text", "language"])
    texts = list(
        dict.fromkeys(clean_item_text(row["text"] or "") for row in rows if row["language"] == "en")
    )
    assets.fetch()
    torch.set_num_threads(1)
    rounds = [_run_round(texts) for _ in range(ROUND_COUNT)]
    lines = []
    for stage in rounds[0]:
        reference_seconds, optimized_seconds = zip(
            *(timings[stage] for timings in rounds), strict=True
        )
        rates = (
            f"{len(texts) / median(seconds):,.1f}"
            for seconds in (reference_seconds, optimized_seconds)
        )
        lines.append([stage, *rates, format_speedup(reference_seconds, optimized_seconds)])
    title = f"Items a second, {len(texts)} distinct English items"
    return format_table([title, "Plain", "nightchart", "Speed (lowest to highest)"], lines)


def _run_round(texts: list[str]) -> dict[str, tuple[float, float]]:
    """Return (reference, optimized) CPU seconds per stage, with models loaded and caches empty."""
    reference_layers = ReferenceSimilarityLayers()
    reference_encoder = SentenceTransformer(
        str(download_snapshot(assets.DEFAULT_ENCODER)), device="cpu"
    )
    reference_encoder.encode(texts[:8])
    model, layers = ItemModel(default_model_file()), ItemModel(default_model_file()).layers
    reference_criteria = [reference_layers.parse(criterion.text) for criterion in load_criteria()]
    parsed_criteria = layers.parser.parse([criterion.text for criterion in load_criteria()])

    def score_with_reference() -> list[list[list[float]]]:
        parses = [reference_layers.parse(text) for text in texts]
        scorers = (reference_layers.score_lexical, reference_layers.score_syntactic)
        return [
            [[scorer(parse, criterion) for criterion in reference_criteria] for parse in parses]
            for scorer in scorers
        ]

    def score_with_nightchart() -> list[FloatArray]:
        parses = layers.parser.parse(texts)
        scorers = (alignment.score_lexical, alignment.score_syntactic)
        return [scorer(parses, parsed_criteria, layers.wordnet) for scorer in scorers]

    with threadpool_limits(1):
        (reference_layer_seconds, expected), (optimized_layer_seconds, actual) = (
            measure_cpu_time(score_with_reference),
            measure_cpu_time(score_with_nightchart),
        )
        reference_encoding_seconds, vectors = measure_cpu_time(
            lambda: reference_encoder.encode(texts)
        )
        optimized_encoding_seconds, embeddings = measure_cpu_time(
            lambda: layers.encoder.encode(texts)
        )
        total_seconds, _ = measure_cpu_time(lambda: model.score(texts))
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    cosines = (
        normalize_vectors([embedding.sentence for embedding in embeddings])
        * normalize_vectors(vectors)
    ).sum(axis=1)
    np.testing.assert_array_less(0.98, cosines)

    return {
        "Lexical and syntactic layers, against all 18 criteria": (
            reference_layer_seconds,
            optimized_layer_seconds,
        ),
        "Embedding, with the same encoder in 8 bits": (
            reference_encoding_seconds,
            optimized_encoding_seconds,
        ),
        "Total: the two above, against a whole mapping": (
            reference_layer_seconds + reference_encoding_seconds,
            total_seconds,
        ),
    }
