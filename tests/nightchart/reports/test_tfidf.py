import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from nightchart.reports.korean import create_mecab_analyzer
from nightchart.reports.morphemes import split_into_morphemes
from nightchart.reports.ngrams import Vocabulary
from nightchart.reports.tfidf import Tfidf, TfidfWeighting, compute_first_token_offsets
from nightchart.reports.token_cache import TokenCache
from nightchart.reports.tokenization import CorpusTokenizer, analyze_texts
from nightchart.reports.training import features

KOREAN_ANALYZER = create_mecab_analyzer()
WORDS = ["restless", "not", "the", "산만하다", "과잉행동은", "않았다", "ADHD로", "12"]
# The distribution is skewed, so that long n-grams recur.
WORD_STRATEGY = st.sampled_from(WORDS[:2]) | st.sampled_from(WORDS)
TEXT_STRATEGY = st.lists(st.lists(WORD_STRATEGY, max_size=14).map(" ".join), max_size=3).map(
    "\n\n".join
)
BATCH_STRATEGY = st.lists(TEXT_STRATEGY, min_size=2, max_size=8)


def extract_ngrams(text):
    """Return scikit-learn's 1- to 7-grams of the morphemes of each sentence in `text`."""
    analyze_sentence = TfidfVectorizer(
        tokenizer=lambda text: split_into_morphemes(text, KOREAN_ANALYZER),
        token_pattern=None,
        ngram_range=(1, 7),
    ).build_analyzer()
    return [ngram for sentence in text.split("\n") for ngram in analyze_sentence(sentence)]


@pytest.mark.slow
@settings(max_examples=25)
@given(BATCH_STRATEGY, BATCH_STRATEGY, st.booleans())
def test_tfidf_equals_scikit_learns(training_texts, held_out_texts, sublinear):
    training_texts = training_texts + training_texts[:1]
    corpus = CorpusTokenizer(KOREAN_ANALYZER).tokenize_texts(training_texts, "paper")
    vocabulary, training_matches = Vocabulary.fit(corpus, np.arange(len(training_texts)))
    assume(len(vocabulary))
    vectorizer = TfidfVectorizer(analyzer=extract_ngrams, min_df=2, sublinear_tf=sublinear).fit(
        training_texts
    )
    names = [vocabulary.get_feature_name(feature) for feature in range(len(vocabulary))]
    assert sorted(names) == sorted(vectorizer.vocabulary_)

    tokens = analyze_texts(
        training_texts + held_out_texts,
        TokenCache(KOREAN_ANALYZER, vocabulary.encode_morphemes),
        "paper",
    ).tokens
    matches = vocabulary.find_matches(tokens)
    tfidf = Tfidf.fit(training_matches.counts, vocabulary.ngram_lengths, TfidfWeighting(sublinear))
    actual = tfidf.transform(matches.counts, compute_first_token_offsets(tokens, matches)[1])
    expected = vectorizer.transform(training_texts + held_out_texts)[
        :, [vectorizer.vocabulary_[name] for name in names]
    ]
    np.testing.assert_allclose(actual.toarray(), expected.toarray(), atol=1e-12)


def count_ngram_features(rows):
    patients = np.unique([row["patient_id"] for row in rows], return_inverse=True)[1]
    targets = np.arange(len(rows)) % 2
    corpus = CorpusTokenizer(KOREAN_ANALYZER).tokenize_texts(
        [row["text"] for row in rows], "clinical"
    )
    return features.count_features(corpus, targets, patients, ["a", "b"])


@pytest.mark.slow
def test_fold_vocabulary_equals_that_of_its_training_reports(training_rows):
    all_features, subset_features = (
        count_ngram_features(training_rows),
        count_ngram_features(training_rows[:120]),
    )
    fold = all_features.build_fold(
        np.arange(len(training_rows)) < 120, np.arange(len(training_rows)) >= 120
    )
    names = list(
        map(subset_features.vocabulary.get_feature_name, range(len(subset_features.vocabulary)))
    )
    assert list(map(all_features.vocabulary.get_feature_name, fold.feature_indices)) == names
    assert (fold.train.counts.tocsr() != subset_features.all_reports.counts.tocsr()).nnz == 0


@pytest.mark.slow
def test_oversized_vocabulary_drops_its_rarest_ngrams(training_rows, monkeypatch):
    full_features = count_ngram_features(training_rows)
    monkeypatch.setattr(features, "MAX_FEATURES", 3000)
    pruned_features = count_ngram_features(training_rows)
    assert (
        len(pruned_features.vocabulary)
        <= 3000 + len(pruned_features.vocabulary.morphemes)
        < len(full_features.vocabulary)
    )
    token_cache = TokenCache(KOREAN_ANALYZER, pruned_features.vocabulary.encode_morphemes)
    tokens = analyze_texts([row["text"] for row in training_rows], token_cache, "clinical").tokens
    assert (
        pruned_features.vocabulary.find_matches(tokens).counts.tocsr()
        != pruned_features.all_reports.counts.tocsr()
    ).nnz == 0
