"""The forests that all angles share: is this a walker, and from which side is it seen?"""

import numpy as np
import xgboost

from edgegait.model.manifest import Manifest
from edgegait.training.fitting.augmentation import Image, augment
from edgegait.training.fitting.boosting import COARSE, EVEN, LOGISTIC, grow
from edgegait.training.fitting.draws import draw_any, drawn_features, drawn_views
from edgegait.training.fitting.impostors import impostors
from edgegait.training.recipes import Boosting
from edgegait.training.samples import Samples

WALKER = Boosting(4, 0.25, 80)
OBLIQUITY = Boosting(4, 0.15, 120)
# Only perspective tells toward from away, so that takes the most trees.
APPROACH = Boosting(5, 0.15, 250)
LEFTWARD = Boosting(4, 0.2, 80)
# Augmentation blurs such faint signs, so this share of the GEIs is spared it.
PLAIN_SHARE = 0.3


def shared_forests(
    samples: Samples, manifest: Manifest, draws: int, rng: np.random.Generator
) -> list[xgboost.Booster]:
    """In the order of `SHARED_FORESTS`."""
    walker = walker_forest(samples, manifest, draws // 2, rng)
    return [walker, *view_forests(samples, manifest, draws, rng)]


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
    features = drawn_features(
        samples, draw, manifest.blocks, manifest.coefficients, rng, _mostly_augment
    )
    radians = np.radians(drawn_views(samples, draw))
    obliquity = np.arcsin(np.abs(np.sin(radians))) / (np.pi / 2)
    forests = [grow(features, obliquity, OBLIQUITY, COARSE, rng)]
    directions = np.round([np.cos(radians), np.sin(radians)], 6)
    for direction, boosting in zip(directions, (APPROACH, LEFTWARD), strict=True):
        target, weight = (np.sign(direction) + 1) / 2, np.abs(direction) + 0.01
        parameters = COARSE | LOGISTIC | EVEN
        forests.append(grow(features, target, boosting, parameters, rng, weight))
    return forests


def _mostly_augment(energies: Image, rng: np.random.Generator) -> Image:
    chosen = rng.random(len(energies)) > PLAIN_SHARE
    energies[chosen] = augment(energies[chosen], rng)
    return energies
