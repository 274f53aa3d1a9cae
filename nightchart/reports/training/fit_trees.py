"""Fit the tree classifiers with their own libraries, on the n-grams that chi-square selects.

Each library is imported by its own function, so that training other classifiers does not load it.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.feature_selection import chi2

from nightchart.arrays import IntArray
from nightchart.reports.training import tree_conversion
from nightchart.reports.training.features import Fold
from nightchart.reports.trees import TreeEnsemble

SELECTED_FEATURE_COUNT = 2000
FOREST_TREE_COUNT = 100
MAX_LEAVES = 128  # The cost of SHAP grows with a forest's leaves.
MAX_BOOSTING_ROUNDS = 250
MAX_BOOSTED_TREES = 1500  # With more than two labels, each round adds one tree per label.
HISTOGRAM_BIN_COUNT = 32


def fit_random_forest(
    values: csr_array, fold: Fold, seed: int, **hyperparameters: Any
) -> TreeEnsemble:
    from sklearn.ensemble import RandomForestClassifier

    columns, inputs = _select_features(values, fold)
    # With n_jobs, threads race on the warning filters, and then print a warning for every tree.
    forest = RandomForestClassifier(
        FOREST_TREE_COUNT,
        max_leaf_nodes=MAX_LEAVES,
        random_state=seed,
        **hyperparameters,
    )
    return tree_conversion.convert_forest(forest.fit(inputs, fold.train.targets), columns)


def fit_xgboost(values: csr_array, fold: Fold, seed: int, **hyperparameters: Any) -> TreeEnsemble:
    import xgboost

    columns, inputs = _select_features(values, fold)
    hyperparameters |= {
        "seed": seed,
        "nthread": 1,
        "max_bin": HISTOGRAM_BIN_COUNT,
        "min_child_weight": 0.2,
    }
    if fold.label_count == 2:
        hyperparameters |= {"objective": "binary:logistic", "base_score": 0.5}
    else:
        hyperparameters |= {
            "objective": "multi:softprob",
            "base_score": 0,
            "num_class": fold.label_count,
        }
    matrix = xgboost.DMatrix(inputs, fold.train.targets, nthread=1)
    booster = xgboost.train(hyperparameters, matrix, _get_round_count(fold))
    return tree_conversion.convert_xgboost(booster, columns, fold.label_count)


def fit_lightgbm(values: csr_array, fold: Fold, seed: int, **hyperparameters: Any) -> TreeEnsemble:
    import lightgbm

    columns, inputs = _select_features(values, fold)
    hyperparameters |= {
        "seed": seed,
        "num_threads": 1,
        "max_bin": HISTOGRAM_BIN_COUNT,
        "min_data_in_leaf": 3,
    }
    hyperparameters |= {"verbosity": -1, "deterministic": True, "force_col_wise": True}
    if fold.label_count == 2:
        hyperparameters |= {"objective": "binary"}
    else:
        hyperparameters |= {"objective": "multiclass", "num_class": fold.label_count}
    booster = lightgbm.train(
        hyperparameters, lightgbm.Dataset(inputs, fold.train.targets), _get_round_count(fold)
    )
    return tree_conversion.convert_lightgbm(booster, columns, fold.label_count)


def _select_features(values: csr_array, fold: Fold) -> tuple[IntArray, csr_matrix]:
    chi_square = np.nan_to_num(chi2(values, fold.train.targets)[0])
    columns = np.sort(np.argsort(-chi_square, kind="stable")[:SELECTED_FEATURE_COUNT])
    return columns, csr_matrix(values[:, columns], dtype=np.float32)


def _get_round_count(fold: Fold) -> int:
    return min(MAX_BOOSTING_ROUNDS, MAX_BOOSTED_TREES // fold.label_count)
