"""How a model is made: the paper's recipe, and ours."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from edgegait.errors import InputError
from edgegait.model.angles import angle_between
from edgegait.model.manifest import BLOCK_COLUMNS, BLOCK_ROWS, BLOCKS


class Boosting(NamedTuple):
    max_depth: int
    learning_rate: float
    trees: int


class SilhouetteRecipe(NamedTuple):
    """How the forests for single silhouettes are grown."""

    boosting: Boosting
    # They learn from so many augmented real silhouettes, and this share more of simulated ones.
    draws: int
    simulated_share: float


@dataclass(frozen=True)
class Recipe:
    """The settings of `fit`. The defaults switch off everything that the paper does not do."""

    name: str
    # By angle; an angle that is not listed takes the nearest one's row.
    boosting: Mapping[int, Boosting]
    # XGBoost's other parameters.
    parameters: Mapping[str, float]
    # The angles that get a forest; by default, those of the data.
    angles: tuple[int, ...] = ()
    blocks: tuple[int, ...] = tuple(range(BLOCKS))
    coefficients: int = 10
    # The gender forests see this many rows of blocks, from the head down.
    gender_rows: int = BLOCK_ROWS
    # Each angle learns from about this many augmented GEIs, half of them women's. With 0 it
    # learns from its own GEIs as they are.
    draws: int = 0
    # The spread, in degrees, of the neighbouring angles that the draws come from.
    pooling: float = 0
    # An answer averages the forests within this many degrees.
    blend: float = 0
    # Folds of held-out people for the calibration and the unsure band; 0 for neither.
    calibration_folds: int = 0
    # How many augmented GEIs the view and walker forests learn from.
    shared_draws: int = 12_000
    # Without this, or without silhouettes in the data, the model scores only GEIs.
    silhouettes: SilhouetteRecipe | None = None

    def boosting_at(self, angle: int) -> Boosting:
        return self.boosting[min(self.boosting, key=lambda listed: angle_between(listed, angle))]

    @property
    def gender_blocks(self) -> tuple[int, ...]:
        return tuple(block for block in self.blocks if block < self.gender_rows * BLOCK_COLUMNS)


PAPER = Recipe(
    "paper",
    boosting={
        0: Boosting(5, 0.2, 1000),
        15: Boosting(4, 0.3, 900),
        30: Boosting(3, 0.4, 1000),
        45: Boosting(4, 0.2, 900),
        60: Boosting(5, 0.2, 900),
        75: Boosting(4, 0.3, 1000),
        90: Boosting(3, 0.3, 850),
        180: Boosting(4, 0.2, 1000),
        195: Boosting(5, 0.2, 850),
        210: Boosting(3, 0.3, 1000),
        225: Boosting(4, 0.2, 900),
        240: Boosting(5, 0.3, 900),
        255: Boosting(4, 0.2, 1000),
        270: Boosting(4, 0.3, 900),
    },
    parameters={
        "min_child_weight": 6,
        "gamma": 0,
        "subsample": 0.8,
        "colsample_bytree": 0.8,
        "scale_pos_weight": 1,
        "alpha": 0.005,
    },
)

DEFAULT = Recipe(
    "default",
    boosting={0: Boosting(3, 0.15, 200)},
    parameters={"colsample_bynode": 0.15, "max_bin": 32, "min_child_weight": 5},
    blocks=tuple(block for block in range(BLOCKS) if 2 <= block % BLOCK_COLUMNS <= 8),
    coefficients=6,
    gender_rows=8,
    draws=8000,
    pooling=15,
    blend=25,
    calibration_folds=3,
    silhouettes=SilhouetteRecipe(Boosting(6, 0.08, 1000), 150_000, 0.25),
)

PRESETS = {recipe.name: recipe for recipe in (DEFAULT, PAPER)}


def preset(name: str, coefficients: int | None = None) -> Recipe:
    """A named recipe, optionally with another number of DCT coefficients per block."""
    if name not in PRESETS:
        raise InputError(f"there is no preset {name!r}: choose {' or '.join(PRESETS)}")
    if coefficients is None:
        return PRESETS[name]
    if not 1 <= coefficients <= 64:
        raise InputError(f"a block has 1 to 64 coefficients, not {coefficients}")
    return dataclasses.replace(PRESETS[name], coefficients=coefficients)
