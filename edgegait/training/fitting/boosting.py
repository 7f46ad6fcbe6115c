"""Growing forests with XGBoost."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait.model.boosters import margins
from edgegait.training.recipes import Boosting

LOGISTIC = {"objective": "binary:logistic"}
# No intercept: before its first tree, a forest's margin is 0.
EVEN = {"base_score": 0.5}
# Few bins and few candidate features per split: quicker, and steadier on few people.
COARSE = {"max_bin": 32, "colsample_bynode": 0.25, "min_child_weight": 2}


def grow(
    features: NDArray[np.float32],
    target: NDArray[Any],
    boosting: Boosting,
    parameters: Mapping[str, Any],
    rng: np.random.Generator,
    weight: NDArray[Any] | None = None,
    base: xgboost.Booster | None = None,
    width: int | None = None,
) -> xgboost.Booster:
    """A new forest, or a copy of `base` with more trees. New trees see `width` features."""
    settings = {
        "max_depth": boosting.max_depth,
        "learning_rate": boosting.learning_rate,
        "seed": int(rng.integers(2**31)),
        # Callers share the cores out by forest, so results do not depend on their number.
        "nthread": 1,
        **parameters,
    }
    start = None if base is None else margins(base, features)
    matrix = xgboost.QuantileDMatrix(
        np.ascontiguousarray(features[:, :width]),
        target,
        weight=weight,
        base_margin=start,
        max_bin=int(parameters.get("max_bin", 256)),
        nthread=1,
    )
    if base is None:
        return xgboost.train(settings, matrix, boosting.trees)
    return weighted_sum([base, xgboost.train(settings | EVEN, matrix, boosting.trees)], [1, 1])


def weighted_sum(forests: Sequence[xgboost.Booster], weights: Sequence[float]) -> xgboost.Booster:
    """One forest whose margin is the weighted sum of these. It keeps the first's intercept."""
    learners = [json.loads(forest.save_raw("json")) for forest in forests]
    width = str(max(forest.num_features() for forest in forests))
    trees: list[dict[str, Any]] = []
    for learner, weight in zip(learners, weights, strict=True):
        for tree in learner["learner"]["gradient_booster"]["model"]["trees"]:
            # XGBoost stores a leaf's value where a split's threshold would be.
            nodes = zip(tree["split_conditions"], tree["left_children"], strict=True)
            tree["split_conditions"] = [
                value * (weight if child < 0 else 1) for value, child in nodes
            ]
            tree["id"], tree["tree_param"]["num_feature"] = len(trees), width
            trees.append(tree)
    total = learners[0]["learner"]
    total["learner_model_param"]["num_feature"] = width
    model = total["gradient_booster"]["model"]
    model["gbtree_model_param"]["num_trees"] = str(len(trees))
    model.update(trees=trees, tree_info=[0] * len(trees), iteration_indptr=[*range(len(trees) + 1)])
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(learners[0]).encode()))
