"""Reading and combining the trees inside XGBoost's boosters."""

import json
from collections.abc import Sequence
from typing import Any

import xgboost

# In XGBoost's JSON a leaf has no left child, and its value stands where a threshold would.
Json = dict[str, Any]


def _ensemble(stored: Json) -> Json:
    ensemble: Json = stored["learner"]["gradient_booster"]["model"]
    return ensemble


def trees_of(forest: xgboost.Booster) -> list[Json]:
    trees: list[Json] = _ensemble(json.loads(forest.save_raw("json")))["trees"]
    return trees


def splits(forest: xgboost.Booster) -> list[tuple[int, float]]:
    """The feature and the threshold of every split."""
    return [
        (feature, threshold)
        for tree in trees_of(forest)
        for feature, threshold, child in zip(
            tree["split_indices"], tree["split_conditions"], tree["left_children"], strict=True
        )
        if child >= 0
    ]


def weighted_sum(forests: Sequence[xgboost.Booster], weights: Sequence[float]) -> xgboost.Booster:
    """One forest whose margin is the weighted sum of these. It keeps the first's intercept."""
    trees: list[Json] = []
    for forest, weight in zip(forests, weights, strict=True):
        for tree in trees_of(forest):
            nodes = zip(tree["split_conditions"], tree["left_children"], strict=True)
            tree["split_conditions"] = [
                value * (weight if child < 0 else 1) for value, child in nodes
            ]
            trees.append(tree)
    return _with_trees(forests[0], trees, max(forest.num_features() for forest in forests))


def widened_sum(
    parts: Sequence[tuple[xgboost.Booster, Sequence[int]]], width: int
) -> xgboost.Booster:
    """The sum of forests that each saw the listed columns of a table of this width.

    Their training statistics, which are most of a stored forest, are dropped.
    """
    trees: list[Json] = []
    for forest, columns in parts:
        for tree in trees_of(forest):
            tree["split_indices"] = [columns[index] for index in tree["split_indices"]]
            tree["split_conditions"] = [round(value, 4) for value in tree["split_conditions"]]
            for statistic in ("base_weights", "loss_changes", "sum_hessian"):
                tree[statistic] = [0.0] * len(tree[statistic])
            trees.append(tree)
    return _with_trees(parts[0][0], trees, width)


def _with_trees(forest: xgboost.Booster, trees: list[Json], width: int) -> xgboost.Booster:
    stored = json.loads(forest.save_raw("json"))
    for number, tree in enumerate(trees):
        tree["id"], tree["tree_param"]["num_feature"] = number, str(width)
    stored["learner"]["learner_model_param"]["num_feature"] = str(width)
    model = _ensemble(stored)
    model["gbtree_model_param"]["num_trees"] = str(len(trees))
    model.update(trees=trees, tree_info=[0] * len(trees), iteration_indptr=[*range(len(trees) + 1)])
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(stored).encode()))
