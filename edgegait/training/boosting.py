"""Growing forests with XGBoost."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait.training.recipes import Boosting

LOGISTIC = {"objective": "binary:logistic"}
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
) -> xgboost.Booster:
    """A new forest, or a copy of `base` with more trees."""
    settings = {
        "max_depth": boosting.max_depth,
        "learning_rate": boosting.learning_rate,
        "seed": int(rng.integers(2**31)),
        # Callers share the cores out by forest, so results do not depend on their number.
        "nthread": 1,
        **parameters,
    }
    # Continuing a forest needs the true features: binned ones would take other branches.
    if base is None:
        bins = int(parameters.get("max_bin", 256))
        matrix: xgboost.DMatrix = xgboost.QuantileDMatrix(
            features, target, weight=weight, max_bin=bins, nthread=1
        )
    else:
        matrix = xgboost.DMatrix(features, target, weight=weight, nthread=1)
    return xgboost.train(settings, matrix, boosting.trees, xgb_model=base)
