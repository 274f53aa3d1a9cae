"""Compute sentence embeddings with ONNX Runtime.

The inference libraries are imported on use, which keeps them out of a worker's parent process.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nightchart.assets.paths import QUANTIZED_GRAPH_FILE, build_damaged_asset_error
from nightchart.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_TOKENS_PER_BATCH = 128  # Larger batches are slower: their activations exceed the CPU cache.
_MAX_CACHED_TOKENIZATIONS = 1024  # Each text is tokenized to check its length, and to encode it.
_PROVIDERS = ["CPUExecutionProvider"]


class Embedding(NamedTuple):
    """The two vectors of one text. The field names are part of array keys in stored models."""

    sentence: NDArray[np.float32]  # Equals sentence-transformers' `encode()`, unless quantized.
    middle: NDArray[np.float32]  # The mean of a middle layer, which retains more lexical detail.


def normalize_vectors(vectors: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(vectors, np.float64)
    unit_vectors: NDArray[np.float64] = values / np.linalg.norm(values, axis=-1, keepdims=True)
    return unit_vectors


class SentenceEncoder:
    """A sentence encoder loaded from an asset directory. Embeddings do not depend on the batch."""

    def __init__(self, directory: Path, thread_count: int = 1, quantized: bool = False) -> None:
        from nightchart.items.tokenizer import EncoderTokenizer

        try:
            self.digest = (directory / "digest").read_text()
            tokenizer = EncoderTokenizer(directory / "tokenizer.json")
            self._session = _open_session(directory, thread_count, quantized)
        except Exception:  # The tokenizers library and ONNX Runtime raise plain `Exception`.
            raise build_damaged_asset_error(directory) from None
        self._tokenize = lru_cache(_MAX_CACHED_TOKENIZATIONS)(tokenizer.tokenize)

    def is_within_max_length(self, text: str) -> bool:
        """Return whether `encode` processes `text` without truncation."""
        return self._tokenize(text).is_complete

    def encode(
        self, texts: Sequence[str], progress: ProgressCallback = ignore_progress
    ) -> list[Embedding]:
        """Return one embedding per text. Texts are batched by token count to avoid padding."""
        token_ids = [self._tokenize(text).ids for text in texts]
        indices_by_length = defaultdict(list)
        for index, ids in enumerate(token_ids):
            indices_by_length[len(ids)].append(index)
        vectors: dict[int, Embedding] = {}
        for length, indices in indices_by_length.items():
            batch_size = max(1, _TOKENS_PER_BATCH // length)
            for start in range(0, len(indices), batch_size):
                batch = indices[start : start + batch_size]
                inputs = {"tokens": np.array([token_ids[index] for index in batch], np.int64)}
                outputs = map(Embedding, *self._session.run(None, inputs), strict=True)
                vectors.update(zip(batch, outputs, strict=True))
                progress("Encoding items", len(vectors), len(texts))
        return [vectors[index] for index in range(len(texts))]


def _open_session(directory: Path, thread_count: int, quantized: bool) -> InferenceSession:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The Linux wheel sends telemetry by default.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count
    options.log_severity_level = 4
    if not quantized:
        return onnxruntime.InferenceSession(directory / "model.onnx", options, _PROVIDERS)
    # Operator fusion would change the rounding.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if (directory / QUANTIZED_GRAPH_FILE).exists():
        return onnxruntime.InferenceSession(directory / QUANTIZED_GRAPH_FILE, options, _PROVIDERS)

    from nightchart.assets.quantize_encoder import quantize_encoder

    graph, weights = quantize_encoder(directory)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(matrix) for matrix in weights.values()]
    options.add_external_initializers(list(weights), values)
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(directory)
    )
    return onnxruntime.InferenceSession(graph, options, _PROVIDERS)
