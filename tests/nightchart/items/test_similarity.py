"""Test the similarity layers against the NLTK-based reference and the paper's Tables 3, 5 and 6."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.items.training_data import (
    load_training_statements,
)

pytestmark = pytest.mark.slow

ENGLISH_TEXTS = [
    statement.text for statement in load_training_statements() if statement.text.isascii()
]

WORDS = st.one_of(
    st.sampled_from(sorted(set(re.findall("[a-z]+", " ".join(ENGLISH_TEXTS).lower())))),
    st.sampled_from(["geese", "axes", "better", "paris", "einstein", "entity", "ran", "n't", "s"]),
    st.text("aeginrst", min_size=1, max_size=5),
)


@pytest.fixture(scope="module")
def reference_layers(item_model):
    # Deferred: every xdist process collects this module, and spaCy and NLTK take seconds to import.
    from benchmarks.items_reference import ReferenceSimilarityLayers

    return ReferenceSimilarityLayers()


PUBLISHED_SCORES = np.loadtxt(
    Path(__file__).with_name("published_similarity.csv"),
    delimiter=",",
    skiprows=1,
    usecols=(3, 4, 5, 6),
)


@settings(max_examples=150)
@given(st.lists(WORDS, min_size=1, max_size=4), st.lists(WORDS, min_size=1, max_size=4))
def test_word_similarity_matches_nltk(item_model, reference_layers, rows, columns):
    expected = [
        [reference_layers.get_word_similarity(row, column) for column in columns] for row in rows
    ]
    np.testing.assert_allclose(
        item_model.layers.wordnet.compute_similarities(rows, columns), expected
    )


@given(WORDS, st.sampled_from("nvar"))
def test_lemmas_match_nltk(item_model, reference_layers, word, part_of_speech):
    assert item_model.layers.wordnet.lexicon.lemmatize(
        word, part_of_speech
    ) == reference_layers.lemmatize(word, part_of_speech)


@settings(max_examples=15)
@given(st.sampled_from(ENGLISH_TEXTS), st.sampled_from(ENGLISH_TEXTS))
def test_pair_scores_match_the_reference_and_are_symmetric(
    item_model, reference_layers, first, second
):
    encoded_items = item_model.layers.encode_items([first, second])
    scores = item_model.layers.score_matrix(encoded_items, encoded_items)
    parses = reference_layers.parse(first), reference_layers.parse(second)
    assert scores[0, 1, :2] == pytest.approx(
        [reference_layers.score_lexical(*parses), reference_layers.score_syntactic(*parses)]
    )
    assert scores[0, 1] == pytest.approx(scores[1, 0])


def test_pair_scores_do_not_depend_on_block_size(item_model, monkeypatch):
    encoded_items = item_model.layers.encode_items(
        [*ENGLISH_TEXTS[:5], "숙제를 미룬다", "Not at all", *ENGLISH_TEXTS[5:9]]
    )
    expected = item_model.layers.score_pairs(encoded_items)
    monkeypatch.setattr("nightchart.items.similarity._BLOCK_SIZE", 3)
    np.testing.assert_array_equal(item_model.layers.score_pairs(encoded_items), expected)
    assert np.isnan(expected).sum(axis=0).tolist() == [10, 10, 0]


def test_lexical_and_syntactic_scores_match_tables_5_and_6(item_model):
    criteria = item_model.layers.criteria
    scores = np.vstack(
        [item_model.layers.score_pairs(criteria[:9]), item_model.layers.score_pairs(criteria[9:])]
    )
    lexical_errors, syntactic_errors, _ = np.abs(scores - PUBLISHED_SCORES[:, :3]).T
    assert (lexical_errors <= 0.001).sum() >= 71
    assert syntactic_errors.mean() <= 0.005


def test_triples_match_table_3(item_model):
    first_triples, fourth_triples = (
        item_model.layers.criteria[index].parse.triples for index in (0, 3)
    )
    assert "; ".join(map(" ".join, first_triples)) == (
        "fail advmod often; give aux to; fail xcomp give; attention amod close; "
        "give dobj attention; to pobj detail; give conj make; mistake amod careless; "
        "make dobj mistake"
    )
    assert "; ".join(map(" ".join, fourth_triples)) == (
        "follow advmod often; follow aux do; follow neg not; follow prep on; on pobj instruction; "
        "follow conj fail; finish aux to; fail xcomp finish; finish dobj task"
    )
