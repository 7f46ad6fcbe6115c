"""The forest that judges gender at one angle."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray

from edgegait.model.angles import binned
from edgegait.training.fitting.boosting import LOGISTIC, Forests, grow
from edgegait.training.fitting.draws import draw_near, drawn_features, even_weights
from edgegait.training.recipes import Recipe
from edgegait.training.samples import Samples, Selection


class FeatureTable(NamedTuple):
    """What one angle's forest learns from. `rows` says which sample each line came from."""

    features: NDArray[np.float32]
    female: Selection
    rows: NDArray[np.intp]


def angle_table(
    samples: Samples, recipe: Recipe, angle: int, rng: np.random.Generator, whole: bool = False
) -> FeatureTable:
    """The features that the recipe's gender forests see or, if `whole`, all of them."""
    layout = recipe.blocks if whole else recipe.gender_blocks, recipe.coefficients
    if recipe.draws:
        draw = draw_near(samples, angle, recipe.pooling, recipe.draws, rng)
        rows, features = draw.rows, drawn_features(samples, draw, *layout, rng)
    else:
        rows = np.flatnonzero(binned(samples.view) == angle)
        features = samples[rows].features(*layout)
    return FeatureTable(features, samples.female[rows], rows)


def gender_forest(
    table: FeatureTable,
    kept: Selection | slice,
    recipe: Recipe,
    angle: int,
    rng: np.random.Generator,
    base: xgboost.Booster | None = None,
) -> xgboost.Booster:
    female = table.female[kept]
    weight = even_weights(female) if recipe.draws else None
    parameters: dict[str, Any] = {**LOGISTIC, **recipe.parameters}
    boosting = recipe.boosting_at(angle)
    width = len(recipe.gender_blocks) * recipe.coefficients
    return grow(table.features[kept], female, boosting, parameters, rng, weight, base, width)


def gender_forests(
    samples: Samples,
    recipe: Recipe,
    angle: int,
    folds: Sequence[Selection],
    rng: np.random.Generator,
    base: xgboost.Booster | None = None,
) -> Forests:
    """One angle's forest from everyone, then one without each fold."""
    table = angle_table(samples, recipe, angle, rng, whole=base is not None)
    choices: list[Selection | slice] = [slice(None), *(~fold[table.rows] for fold in folds)]
    return [gender_forest(table, kept, recipe, angle, rng, base) for kept in choices]
