"""Test that the low-memory tokenizer matches the library's."""

import pytest
import tokenizers
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nightchart.assets.paths import (
    DEFAULT_ENCODER,
    get_encoder_asset_name,
    locate_asset,
)
from nightchart.items.tokenizer import EncoderTokenizer
from nightchart.items.training_data import load_training_statements

pytestmark = pytest.mark.slow

TEXTS = [statement.text for statement in load_training_statements()]

TEXT_FRAGMENTS = st.one_of(
    st.sampled_from(TEXTS),
    st.sampled_from(["<s>", "</s>", "<unk>", " <mask>", "▁", " ", "\n", "ﬁ", "e\u0301", "뷁쀍"]),
    st.text(max_size=4),
)


@pytest.fixture(scope="module")
def encoder_directory(item_model):
    return locate_asset(get_encoder_asset_name(DEFAULT_ENCODER))


@pytest.fixture(scope="module")
def tokenizer_pair(encoder_directory):
    path = encoder_directory / "tokenizer.json"
    return EncoderTokenizer(path), tokenizers.Tokenizer.from_file(str(path))


@settings(max_examples=200)
@given(st.lists(TEXT_FRAGMENTS, max_size=6).map("".join))
@example("Runs about " * 100)
def test_tokens_match_the_reference_tokenizer(tokenizer_pair, text):
    tokenizer, reference_tokenizer = tokenizer_pair
    expected = reference_tokenizer.encode(text)
    assert tokenizer.tokenize(text) == (expected.ids, not expected.overflowing)
