"""The five classifiers: their fitting functions and hyperparameter search spaces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nightchart.arrays import FloatArray
from nightchart.reports.model import Classifier
from nightchart.reports.tfidf import Tfidf, TfidfWeighting
from nightchart.reports.training import fit_linear, fit_trees
from nightchart.reports.training.features import DEFAULT_WEIGHTING, Fold, NgramSample
from nightchart.reports.training.search import Dimension, Hyperparameters


@dataclass(frozen=True)
class FittedModel:
    tfidf: Tfidf
    classifier: Classifier

    def compute_scores(self, sample: NgramSample) -> FloatArray:
        return self.classifier.compute_scores(
            self.tfidf.transform(sample.counts, sample.first_token_offsets)
        )


@dataclass(frozen=True)
class ClassifierSpec:
    title: str
    fit_classifier: Callable[..., Classifier]
    # Each hyperparameter's default and range, under the name that model files store.
    search_space: Mapping[str, Dimension]
    # Approximate cost of a fit, where logistic regression is 1. It limits trials on large cohorts.
    relative_cost: float
    is_linear: bool = False
    # Overrides of the defaults, tried in order after the defaults themselves.
    initial_overrides: Sequence[Hyperparameters] = ()
    # Whether folds may be fitted in threads. scikit-learn's estimators share a random generator
    # (liblinear) or the warning filters (forests).
    is_thread_safe: bool = False

    def fit(self, fold: Fold, hyperparameters: Hyperparameters, seed: int) -> FittedModel:
        classifier_parameters = dict(hyperparameters)
        weighting_settings = {
            name: classifier_parameters.pop(name, default)
            for name, default in DEFAULT_WEIGHTING.to_settings().items()
        }
        tfidf = fold.fit_tfidf(TfidfWeighting.from_settings(weighting_settings))
        values = fold.train.compute_tfidf_values(tfidf)
        return FittedModel(tfidf, self.fit_classifier(values, fold, seed, **classifier_parameters))


_WEIGHTING_SPACE = {
    "opening": Dimension(DEFAULT_WEIGHTING.opening_boost, 0, 4),
    "opening_length": Dimension(10.0, 3, 60, log=True),
    "rarity": Dimension(DEFAULT_WEIGHTING.idf_power, 0, 1.5),
    "length_decay": Dimension(DEFAULT_WEIGHTING.length_decay, 0.4, 1),
}
# Upweighting the first words or rare topical words helps on some corpora and hurts on others.
_FIRST_WORDS_OVERRIDES = {"opening": 2.0, "opening_length": 5.0}
_FIRST_LINES_OVERRIDES = {"opening": 2.0, "opening_length": 30.0}
_RARE_WORDS_OVERRIDES = {"rarity": 1.5}
_TOPIC_OVERRIDES = _RARE_WORDS_OVERRIDES | {
    "c": 10.0,
    "focus": 0.3,
    "topics": 1.0,
    "bayes_share": 0.5,
}
_BOOSTING_SPACE = {
    "learning_rate": Dimension(0.1, 0.03, 0.3, log=True),
    "max_depth": Dimension(4, 2, 6, value_type=int),
    "colsample_bytree": Dimension(0.2, 0.05, 0.5, log=True),
    "reg_lambda": Dimension(1.0, 0.1, 30, log=True),
}

CLASSIFIER_SPECS = {
    "nb": ClassifierSpec(
        "Naive Bayes",
        fit_linear.fit_naive_bayes,
        _WEIGHTING_SPACE
        | {
            "smoothing": Dimension(0.02, 0.001, 1, log=True),
            "sublinear": Dimension(False, False, True, value_type=bool),
        },
        relative_cost=0.2,
        initial_overrides=[
            _RARE_WORDS_OVERRIDES,
            _RARE_WORDS_OVERRIDES | _FIRST_LINES_OVERRIDES,
            _FIRST_WORDS_OVERRIDES,
            {"sublinear": True},
        ],
        is_linear=True,
    ),
    "lr": ClassifierSpec(
        "Logistic regression",
        fit_linear.fit_logistic_regression,
        _WEIGHTING_SPACE
        | {
            "c": Dimension(100.0, 3, 300, log=True),
            "focus": Dimension(0.7, 0.2, 1.5),
            "topics": Dimension(0.5, 0, 1),
            "bayes_share": Dimension(0.0, 0, 0.6),
            "wording_share": Dimension(1.0, 0.1, 4, log=True),
        },
        relative_cost=1,
        initial_overrides=[
            _FIRST_WORDS_OVERRIDES | {"focus": 0.5},
            _TOPIC_OVERRIDES | _FIRST_LINES_OVERRIDES,
            {"rarity": 1.0, "focus": 0.3},
            _TOPIC_OVERRIDES | _FIRST_WORDS_OVERRIDES,
        ],
        is_linear=True,
    ),
    "rf": ClassifierSpec(
        "Random forest",
        fit_trees.fit_random_forest,
        {
            "max_depth": Dimension(16, 6, 16, value_type=int),
            "max_features": Dimension(0.03, 0.01, 0.1, log=True),
            "min_samples_leaf": Dimension(1, 1, 8, log=True, value_type=int),
        },
        relative_cost=2,
    ),
    "xgb": ClassifierSpec(
        "XGBoost", fit_trees.fit_xgboost, _BOOSTING_SPACE, relative_cost=4, is_thread_safe=True
    ),
    "lgbm": ClassifierSpec(
        "LightGBM", fit_trees.fit_lightgbm, _BOOSTING_SPACE, relative_cost=4, is_thread_safe=True
    ),
}
