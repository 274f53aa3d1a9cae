"""Test that the quantized encoder is accurate and deterministic."""

import numpy as np
import pytest

from nightchart.assets.paths import (
    DEFAULT_ENCODER,
    QUANTIZED_GRAPH_FILE,
    get_encoder_asset_name,
    locate_asset,
)
from nightchart.items.encoder import SentenceEncoder, normalize_vectors
from nightchart.items.training_data import load_training_statements

pytestmark = pytest.mark.slow

TEXTS = [statement.text for statement in load_training_statements()]


@pytest.fixture(scope="module")
def encoder_directory(item_model):
    return locate_asset(get_encoder_asset_name(DEFAULT_ENCODER))


def test_quantized_vectors_are_close_to_float_vectors(item_model, encoder_directory):
    texts = TEXTS[::200]
    expected, actual = (
        normalize_vectors(encoder.encode(texts))
        for encoder in (SentenceEncoder(encoder_directory), item_model.layers.encoder)
    )
    assert (expected * actual).sum(axis=-1).min() > 0.99


def test_quantizing_at_load_gives_the_same_vectors_for_any_batch_size_or_thread_count(
    item_model, encoder_directory, monkeypatch
):
    assert (encoder_directory / QUANTIZED_GRAPH_FILE).exists()
    monkeypatch.setattr("nightchart.items.encoder.QUANTIZED_GRAPH_FILE", "absent.onnx")
    texts = TEXTS[::100]
    encoder = SentenceEncoder(encoder_directory, thread_count=2, quantized=True)
    unbatched_embeddings = [encoder.encode([text])[0] for text in texts]
    np.testing.assert_allclose(
        unbatched_embeddings, item_model.layers.encoder.encode(texts), atol=1e-5
    )
