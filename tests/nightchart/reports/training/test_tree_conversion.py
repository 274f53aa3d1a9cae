"""Converted trees must match their libraries' scores and the `shap` package's values."""

import lightgbm
import numpy as np
import pytest
import shap
import xgboost
from scipy.sparse import coo_array, csr_array, csr_matrix
from sklearn.ensemble import RandomForestClassifier

from nightchart.reports.abstention import build_margin_weights, find_top_two_labels
from nightchart.reports.linear import LinearClassifier
from nightchart.reports.training import tree_conversion
from nightchart.reports.training.importance import compute_mean_shap

COLUMNS = np.arange(30)
ROWS = np.arange(40)


def generate_dataset(label_count):
    random = np.random.default_rng(label_count)
    inputs = (random.random((400, 30)) * (random.random((400, 30)) < 0.3)).astype(np.float32)
    signal = inputs[:, :label_count] + inputs[:, 5 : 5 + label_count] * inputs[:, 10:11]
    return inputs, (signal + 0.2 * random.random((400, label_count))).argmax(axis=1)


def fit_reference_forest(inputs, targets, label_count):
    estimator = RandomForestClassifier(20, max_depth=16, random_state=0).fit(inputs, targets)
    shap_values = shap.TreeExplainer(estimator).shap_values(inputs[ROWS])
    return (
        tree_conversion.convert_forest(estimator, COLUMNS),
        estimator.predict_proba(inputs[ROWS]),
        shap_values,
    )


def fit_reference_xgboost(inputs, targets, label_count):
    hyperparameters = {"objective": "multi:softprob", "num_class": label_count, "base_score": 0}
    if label_count == 2:
        hyperparameters = {"objective": "binary:logistic", "base_score": 0.5}
    train_matrix = xgboost.DMatrix(csr_matrix(inputs), targets)
    estimator = xgboost.train(hyperparameters | {"nthread": 1}, train_matrix, 20)
    test_matrix = xgboost.DMatrix(csr_matrix(inputs[ROWS]))  # Sparse, like the training matrix.
    scores = estimator.predict(test_matrix, output_margin=True)
    shap_values = shap.TreeExplainer(estimator).shap_values(test_matrix)
    return tree_conversion.convert_xgboost(estimator, COLUMNS, label_count), scores, shap_values


def fit_reference_lightgbm(inputs, targets, label_count):
    hyperparameters = (
        {"objective": "multiclass", "num_class": label_count}
        if label_count > 2
        else {"objective": "binary"}
    )
    hyperparameters |= {"verbosity": -1, "num_threads": 1, "min_data_in_leaf": 3}
    estimator = lightgbm.train(hyperparameters, lightgbm.Dataset(csr_matrix(inputs), targets), 20)
    scores = estimator.predict(inputs[ROWS], raw_score=True)
    shap_values = shap.TreeExplainer(estimator).shap_values(inputs[ROWS])
    return tree_conversion.convert_lightgbm(estimator, COLUMNS, label_count), scores, shap_values


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:LightGBM binary classifier")
@pytest.mark.parametrize("label_count", [2, 3])
@pytest.mark.parametrize(
    "fit_reference", [fit_reference_forest, fit_reference_xgboost, fit_reference_lightgbm]
)
def test_converted_trees_match_library_scores_and_shap_values(fit_reference, label_count):
    inputs, targets = generate_dataset(label_count)
    trees, scores, shap_values = fit_reference(inputs, targets, label_count)
    if scores.ndim == 1:
        scores, shap_values = scores[:, None] * [-0.5, 0.5], shap_values[..., None] * [-0.5, 0.5]
    sparse_inputs = coo_array(inputs[ROWS].astype(float))
    np.testing.assert_allclose(trees.compute_scores(sparse_inputs), scores, atol=1e-5)

    top_labels, runner_up_labels = find_top_two_labels(trees.compute_scores(sparse_inputs))
    expected = shap_values[ROWS, :, top_labels] - shap_values[ROWS, :, runner_up_labels]
    contributions = trees.compute_contributions(
        sparse_inputs, build_margin_weights(top_labels, runner_up_labels, label_count)
    )
    np.testing.assert_allclose(contributions, expected[sparse_inputs.coords], atol=1e-5)

    columns, importance = compute_mean_shap(trees, sparse_inputs.tocsr())
    np.testing.assert_allclose(importance, np.abs(expected).mean(axis=0)[columns], atol=1e-5)


@pytest.mark.slow
def test_linear_contributions_and_importance_equal_shap():
    inputs = generate_dataset(2)[0][ROWS].astype(float)
    margin = np.random.default_rng(0).normal(size=30)
    linear_model = LinearClassifier(margin[:, None] * [-0.5, 0.5], np.zeros(2))

    sparse_inputs = coo_array(inputs)
    zero_baseline_shap = shap.LinearExplainer((margin, 0), np.zeros((2, 30))).shap_values(inputs)
    contributions = linear_model.compute_contributions(
        sparse_inputs, np.tile([-1.0, 1.0], (len(ROWS), 1))
    )
    np.testing.assert_allclose(contributions, zero_baseline_shap[sparse_inputs.coords])

    columns, importance = compute_mean_shap(linear_model, csr_array(inputs))
    mean_baseline_shap = shap.LinearExplainer((margin, 0), inputs).shap_values(inputs)
    np.testing.assert_allclose(importance, np.abs(mean_baseline_shap).mean(axis=0)[columns])


def test_tree_without_splits_returns_priors_and_zero_contributions():
    stump = RandomForestClassifier(2, bootstrap=False).fit(np.zeros((4, 30)), [0, 0, 0, 1])
    trees = tree_conversion.convert_forest(stump, COLUMNS)
    sparse_inputs = coo_array(np.ones((1, 30)))
    assert trees.compute_scores(sparse_inputs).tolist() == [[0.75, 0.25]]
    assert not trees.compute_contributions(sparse_inputs, np.array([[1.0, -1.0]])).any()
