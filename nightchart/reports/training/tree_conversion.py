"""Convert a fitted forest or booster to `Trees`. `columns` maps its inputs to feature indices."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.trees import TreeEnsemble


@dataclass(frozen=True)
class LeafNode:
    cover: float  # Total weight of the training samples that reach this node.
    values: FloatArray


@dataclass(frozen=True)
class SplitNode:
    cover: float
    column: int
    threshold: float  # Values less than or equal to the threshold go left.
    absent_goes_left: bool
    left: SplitNode | LeafNode
    right: SplitNode | LeafNode


TreeNode = SplitNode | LeafNode
PathRules = dict[int, tuple[float, float, bool, float]]
"""Per column: exclusive lower bound, inclusive upper bound, matches if absent, cover fraction."""


def convert_forest(forest: Any, columns: IntArray) -> TreeEnsemble:
    """Convert a scikit-learn forest. The result's scores equal its `predict_proba`."""

    def build_node(tree: Any, node_index: int) -> TreeNode:
        cover, threshold = tree.weighted_n_node_samples[node_index], tree.threshold[node_index]
        if tree.children_left[node_index] < 0:
            return LeafNode(cover, tree.value[node_index, 0] / len(forest.estimators_))
        children = (
            build_node(tree, tree.children_left[node_index]),
            build_node(tree, tree.children_right[node_index]),
        )
        return SplitNode(cover, tree.feature[node_index], threshold, threshold >= 0, *children)

    return _flatten_trees(
        (build_node(estimator.tree_, 0) for estimator in forest.estimators_), columns
    )


def convert_xgboost(booster: Any, columns: IntArray, label_count: int) -> TreeEnsemble:
    """Convert an XGBoost booster, whose base margin must be zero."""

    def build_node(tree: dict[str, Any], node_index: int, output_weights: FloatArray) -> TreeNode:
        cover = tree["sum_hessian"][node_index]
        split_value = np.float32(tree["split_conditions"][node_index])
        if tree["left_children"][node_index] < 0:
            return LeafNode(cover, split_value * output_weights)
        left, right = (
            build_node(tree, tree[f"{side}_children"][node_index], output_weights)
            for side in _SIDES
        )
        threshold = float(np.nextafter(split_value, np.float32(-np.inf)))  # XGBoost's test is "<".
        column = tree["split_indices"][node_index]
        absent_goes_left = bool(tree["default_left"][node_index])
        return SplitNode(cover, column, threshold, absent_goes_left, left, right)

    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    return _flatten_trees(
        (
            build_node(tree, 0, _get_output_weights(index, label_count))
            for index, tree in enumerate(trees)
        ),
        columns,
    )


def convert_lightgbm(booster: Any, columns: IntArray, label_count: int) -> TreeEnsemble:
    def build_node(structure: dict[str, Any], output_weights: FloatArray) -> TreeNode:
        if "leaf_value" in structure:
            return LeafNode(
                structure.get("leaf_count", 1), structure["leaf_value"] * output_weights
            )
        left, right = (build_node(structure[f"{side}_child"], output_weights) for side in _SIDES)
        column, threshold = structure["split_feature"], structure["threshold"]
        return SplitNode(
            structure["internal_count"], column, threshold, threshold >= 0, left, right
        )

    trees = (tree["tree_structure"] for tree in booster.dump_model()["tree_info"])
    return _flatten_trees(
        (
            build_node(tree, _get_output_weights(index, label_count))
            for index, tree in enumerate(trees)
        ),
        columns,
    )


_SIDES = ("left", "right")


def _get_output_weights(tree_index: int, label_count: int) -> FloatArray:
    """Return a boosted tree's weight per label. With two labels, all trees add to one margin."""
    return (
        np.array([-0.5, 0.5]) if label_count == 2 else np.eye(label_count)[tree_index % label_count]
    )


def _flatten_trees(roots: Iterable[TreeNode], columns: IntArray) -> TreeEnsemble:
    leaves = [leaf for root in roots for leaf in _iter_leaves(root, {})]
    rows = [
        (column, index, *rule)
        for index, (rules, _) in enumerate(leaves)
        for column, rule in rules.items()
    ]
    table = np.array(rows, dtype=np.float64).reshape(-1, 6)
    column, leaf, lower_bound, upper_bound, matches_absent, cover_fraction = table[
        np.argsort(table[:, 0], kind="stable")
    ].T.copy()
    values = np.array([values for _, values in leaves])
    feature, bias = columns[column.astype(int)], np.zeros(values.shape[1])
    return TreeEnsemble(
        feature,
        leaf.astype(int),
        lower_bound,
        upper_bound,
        matches_absent.astype(bool),
        cover_fraction,
        values,
        bias,
    )


def _iter_leaves(node: TreeNode, rules: PathRules) -> Iterator[tuple[PathRules, FloatArray]]:
    if isinstance(node, LeafNode):
        yield rules, node.values
        return
    lower_bound, upper_bound, matches_absent, cover_fraction = rules.get(
        node.column, (-np.inf, np.inf, True, 1.0)
    )
    for child, bounds, receives_absent in (
        (node.left, (lower_bound, min(upper_bound, node.threshold)), node.absent_goes_left),
        (node.right, (max(lower_bound, node.threshold), upper_bound), not node.absent_goes_left),
    ):
        rule = (
            *bounds,
            matches_absent and receives_absent,
            cover_fraction * max(child.cover / node.cover, 1e-12),
        )
        yield from _iter_leaves(child, rules | {node.column: rule})
