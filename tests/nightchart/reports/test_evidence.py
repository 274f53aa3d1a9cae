"""Test passage attributions against a reference implementation, and quote selection."""

from collections import Counter, defaultdict
from math import exp, hypot, log

import numpy as np
import pytest
from scipy.sparse import coo_array

from nightchart.reports.evidence import quote_strongest_passages
from nightchart.reports.korean import create_mecab_analyzer
from nightchart.reports.model import ReportModel
from nightchart.reports.ngrams import Vocabulary
from nightchart.reports.passage_selection import select_strongest_passages
from nightchart.reports.token_cache import TokenCache
from nightchart.reports.tokenization import analyze_texts
from nightchart.reports.trees import TreeEnsemble

KOREAN_ANALYZER = create_mecab_analyzer()


def find_occurrences(file, text):
    """Return the (token, passage) occurrences of each feature, found by brute-force search."""
    vocabulary = Vocabulary(file.settings["morphemes"], file.arrays["keys"])
    features = {vocabulary.get_feature_name(feature): feature for feature in range(len(vocabulary))}
    analysis = analyze_texts(
        [text], TokenCache(KOREAN_ANALYZER, vocabulary.encode_morphemes), "clinical"
    )
    names = [
        [*vocabulary.morphemes, "?"][index]
        for index in vocabulary.get_morpheme_indices(analysis.tokens)
    ]
    segment_ids, occurrences = analysis.tokens.segment_ids.tolist(), defaultdict(list)
    for start in range(len(names)):
        for end in range(start + 1, min(start + 7, len(names)) + 1):
            if (
                segment_ids[start] == segment_ids[end - 1]
                and (name := " ".join(names[start:end])) in features
            ):
                occurrences[features[name]].append(
                    (start, analysis.position_passages[analysis.token_positions[start]])
                )
    return occurrences, vocabulary.concept_count


def compute_feature_values(file, occurrences, concept_count):
    weighting, raw_values = file.settings["weighting"], {}
    for feature, positions in occurrences.items():
        count = 1 + log(len(positions)) if weighting["sublinear"] else len(positions)
        opening_factor = 1 + weighting["opening"] * exp(-positions[0][0] / 30)
        raw_values[feature] = count * opening_factor * file.arrays["scale"][feature]
    norm = hypot(*raw_values.values())
    return {
        feature: weighting["bands"] if feature < concept_count else value / norm
        for feature, value in raw_values.items()
    }


def decompose_margin(file, values, margin_weights):
    """Return each feature's contribution, whether present or absent, and the base value."""
    arrays = file.arrays
    if "weights" in arrays:
        return {
            feature: value * (arrays["weights"][feature] @ margin_weights)
            for feature, value in values.items()
        }, arrays["bias"] @ margin_weights
    trees = TreeEnsemble.from_arrays(arrays)
    columns = sorted({*values, *trees.feature.tolist()})
    cells = [values.get(column, 0.0) for column in columns]
    dense_values = coo_array((cells, ([0] * len(cells), columns)), shape=(1, len(arrays["keys"])))
    leaf_probabilities = np.ones(len(trees.leaf_values))
    np.multiply.at(leaf_probabilities, trees.leaf, trees.cover_fraction)
    # test_trees.py checks these values against the `shap` package.
    contributions = trees.compute_contributions(dense_values, margin_weights[None])
    return dict(zip(columns, contributions, strict=True)), (
        trees.bias + leaf_probabilities @ trees.leaf_values
    ) @ margin_weights


@pytest.mark.slow
@pytest.mark.parametrize("label_count", [2, 3])
@pytest.mark.parametrize("classifier", ["nb", "lr", "rf", "xgb", "lgbm"])
def test_attributions_and_remainder_match_reference_implementation(
    train_cached, held_out_reports, classifier, label_count
):
    file = train_cached(classifier, label_count).file
    model = ReportModel(file)
    for report in held_out_reports[:2]:
        text = f"{report.text}\n\n{report.text[:300]}"  # Repeats n-grams across two passages.
        scores = np.array(list(model.compute_uncalibrated_scores([text])[0].values()))
        # These labels differ in their diagnoses, so each is a rival of the top one.
        margin_weights = np.where(scores == scores.max(), 1, -1 / (label_count - 1))
        occurrences, concept_count = find_occurrences(file, text)
        contributions, remainder = decompose_margin(
            file, compute_feature_values(file, occurrences, concept_count), margin_weights
        )
        attributions = Counter()
        for feature, contribution in contributions.items():
            for _, passage in occurrences.get(feature, []):
                attributions[passage] += contribution / len(occurrences[feature])
            remainder += 0 if feature in occurrences else contribution

        explanation = model.explain(text)
        expected = [attributions[index] for index in range(len(explanation.passages))]
        assert [attribution for *_, attribution in explanation.passages] == pytest.approx(
            expected, abs=1e-5
        )
        assert explanation.remainder == pytest.approx(remainder, abs=1e-5)
        assert sum(expected) + remainder == pytest.approx(scores @ margin_weights, abs=1e-5)
        [result] = model.score([text])
        for quote in result.evidence:
            row = (quote.sentence_end, pytest.approx(quote.contribution))
            assert row in [passage[1:] for passage in explanation.passages]


def test_two_quotes_are_reserved_for_each_side_of_each_topic():
    attributions = np.array([*range(20, 5, -1), -1, 0, -3, -2, 1, 4, 0])
    passage_texts, topics = np.repeat([0, 2], [20, 2]), np.repeat([0, 1, 0], [19, 1, 2])
    passages, text_indices, ranks = select_strongest_passages(attributions, passage_texts, topics)
    assert attributions[passages].tolist() == [*range(20, 13, -1), -3, -2, 1, 4]
    assert (text_indices.tolist(), ranks.tolist()) == ([0] * 10 + [2], [*range(1, 11), 1])


def test_main_clause_is_marked_although_a_concessive_one_weighs_more():
    expected = {
        "어려운 문항은 맞히면서 쉬운 문항에서 실수가 잦았다.": "쉬운 문항에서 실수가 잦았다",
        "Although he solved the hard items, he missed easy ones.": "he missed easy ones",
        "He solved the hard items but missed many easy ones.": "missed many easy ones",
    }
    vocabulary = Vocabulary(["word"], np.array([0]))
    token_cache = TokenCache(KOREAN_ANALYZER, vocabulary.encode_morphemes)
    for text, phrase in expected.items():
        analysis = analyze_texts([text], token_cache, "clinical")
        attributions = 1 / (1 + np.arange(len(analysis.position_offsets)))
        attributions[analysis.word_count :] = 0
        [quote] = quote_strongest_passages(analysis, vocabulary, attributions).values()
        assert quote.quote.endswith(phrase)
