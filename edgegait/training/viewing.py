"""The forests that all angles share: is this a walker, and from which side is it seen?"""

import numpy as np
import xgboost

from edgegait.manifest import Manifest
from edgegait.training.augmentation import impostors
from edgegait.training.boosting import COARSE, LOGISTIC, grow
from edgegait.training.drawing import draw_any, drawn_features, drawn_views
from edgegait.training.recipes import Boosting
from edgegait.training.samples import Samples

WALKER = Boosting(4, 0.25, 80)
VIEW = Boosting(4, 0.15, 150)


def walker_forest(
    samples: Samples,
    manifest: Manifest,
    draws: int,
    rng: np.random.Generator,
    base: xgboost.Booster | None = None,
) -> xgboost.Booster:
    draw = draw_any(samples, draws, rng)
    layout = manifest.blocks, manifest.coefficients
    walkers = drawn_features(samples, draw, *layout, rng)
    others = drawn_features(samples, draw, *layout, rng, impostors)
    is_walker = np.repeat([1, 0], len(walkers))
    return grow(np.vstack([walkers, others]), is_walker, WALKER, COARSE | LOGISTIC, rng, base=base)


def view_forests(
    samples: Samples, manifest: Manifest, draws: int, rng: np.random.Generator
) -> list[xgboost.Booster]:
    """Obliquity, approach and leftward. Each direction counts most where it is most marked."""
    draw = draw_any(samples, draws, rng)
    features = drawn_features(samples, draw, manifest.blocks, manifest.coefficients, rng)
    radians = np.radians(drawn_views(samples, draw))
    obliquity = np.arcsin(np.abs(np.sin(radians))) / (np.pi / 2)
    forests = [grow(features, obliquity, VIEW, COARSE, rng)]
    for direction in np.round([np.cos(radians), np.sin(radians)], 6):
        target, weight = (np.sign(direction) + 1) / 2, np.abs(direction) + 0.01
        parameters = COARSE | LOGISTIC | {"base_score": 0.5}
        forests.append(grow(features, target, VIEW, parameters, rng, weight))
    return forests
