import pytest


@pytest.mark.slow
@pytest.mark.parametrize("classifier", ["nb", "lr", "rf", "xgb", "lgbm"])
def test_top_ngrams_are_filtered_and_have_example_passages(train_cached, classifier):
    training = train_cached(classifier)
    for ranking in training.selected_model.rankings.values():
        displayed_features = [feature for feature in ranking if feature.status == "kept"]
        assert len(ranking) == 30
        assert 3 <= len(displayed_features) <= 10
        assert all(
            feature is other_feature or f" {feature.ngram} " not in f" {other_feature.ngram} "
            for feature in displayed_features
            for other_feature in displayed_features
        )
        for feature in displayed_features:
            sentence = "".join(vars(training.examples[feature.feature]).values())
            label = training.cohort.labels[feature.label]
            assert any(
                sentence in report.text
                for report in training.cohort.reports
                if report.label == label
            )
