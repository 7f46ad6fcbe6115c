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


def splits(forest: xgboost.Booster) -> list[tuple[int, float]]:
    """The feature and the threshold of every split."""
    return [
        (feature, threshold)
        for tree in _ensemble(json.loads(forest.save_raw("json")))["trees"]
        for feature, threshold, child in zip(
            tree["split_indices"], tree["split_conditions"], tree["left_children"], strict=True
        )
        if child >= 0
    ]


def weighted_sum(forests: Sequence[xgboost.Booster], weights: Sequence[float]) -> xgboost.Booster:
    """One forest whose margin is the weighted sum of these. It keeps the first's intercept."""
    learners = [json.loads(forest.save_raw("json")) for forest in forests]
    width = str(max(forest.num_features() for forest in forests))
    trees: list[Json] = []
    for learner, weight in zip(learners, weights, strict=True):
        for tree in _ensemble(learner)["trees"]:
            nodes = zip(tree["split_conditions"], tree["left_children"], strict=True)
            tree["split_conditions"] = [
                value * (weight if child < 0 else 1) for value, child in nodes
            ]
            tree["id"], tree["tree_param"]["num_feature"] = len(trees), width
            trees.append(tree)
    learners[0]["learner"]["learner_model_param"]["num_feature"] = width
    model = _ensemble(learners[0])
    model["gbtree_model_param"]["num_trees"] = str(len(trees))
    model.update(trees=trees, tree_info=[0] * len(trees), iteration_indptr=[*range(len(trees) + 1)])
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(learners[0]).encode()))
