"""Growing forests with XGBoost."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait.model.boosters import margins
from edgegait.model.trees import weighted_sum
from edgegait.training.recipes import Boosting

Forests = list[xgboost.Booster]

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
    start: NDArray[np.float32] | None = None,
) -> xgboost.Booster:
    """A new forest, or a copy of `base` with more trees. New trees see `width` features.

    They correct the margins of `base`, or else those in `start`.
    """
    settings = {
        "max_depth": boosting.max_depth,
        "learning_rate": boosting.learning_rate,
        "seed": int(rng.integers(2**31)),
        # Callers share the cores out by forest, so results do not depend on their number.
        "nthread": 1,
        **parameters,
    }
    start = start if base is None else margins(base, features)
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
