"""Tables of features to learn from, drawn from labelled GEIs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgegait import energy
from edgegait.model.angles import angle_between
from edgegait.training.fitting.augmentation import Image, augment
from edgegait.training.samples import BATCH, Samples, Selection

# More copies of one GEI teach nothing new.
MAX_COPIES = 20
# Seen from a and from 180 - a, a silhouette differs only by perspective.
TWIN_WEIGHT = 0.5


class Draw(NamedTuple):
    """Rows of `Samples`, with repeats, and which of them to mirror."""

    rows: NDArray[np.intp]
    mirror: Selection


def even_weights(female: Selection) -> NDArray[np.float64]:
    """Weights, with a mean of 1, that give each gender half of the total."""
    return np.asarray(len(female) / 2 / np.bincount(female, minlength=2)[female.astype(int)])


def draw_near(
    samples: Samples, angle: int, pooling: float, count: int, rng: np.random.Generator
) -> Draw:
    """GEIs that look as if seen from near `angle`, half of them women's."""
    views = np.stack([samples.view, -samples.view])

    def closeness(centre: int) -> NDArray[np.float64]:
        return np.asarray(np.exp(-0.5 * (angle_between(views, centre) / pooling) ** 2))

    chance = closeness(angle) + TWIN_WEIGHT * closeness(180 - angle)
    for gender in (samples.female, ~samples.female):
        chance[:, gender] /= 2 * chance[:, gender].sum()
    count = min(count, MAX_COPIES * len(samples))
    mirror, rows = np.divmod(rng.choice(chance.size, count, p=chance.ravel()), len(samples))
    return Draw(rows, mirror == 1)


def draw_any(samples: Samples, count: int, rng: np.random.Generator) -> Draw:
    count = min(count, MAX_COPIES * len(samples))
    return Draw(rng.integers(len(samples), size=count), rng.random(count) < 0.5)


def drawn_features(
    samples: Samples,
    draw: Draw,
    blocks: Sequence[int],
    coefficients: int,
    rng: np.random.Generator,
    change: Callable[[Image, np.random.Generator], Image] = augment,
) -> NDArray[np.float32]:
    table = np.empty((len(draw.rows), len(blocks) * coefficients), np.float32)
    for start in range(0, len(table), BATCH):
        part = slice(start, start + BATCH)
        batch, mirror = samples[draw.rows[part]].energies(), draw.mirror[part]
        batch[mirror] = batch[mirror, :, ::-1]
        table[part] = energy.features(change(batch, rng), blocks, coefficients)
    return table


def drawn_views(samples: Samples, draw: Draw) -> NDArray[Any]:
    views = samples.view[draw.rows]
    return np.where(draw.mirror, -views, views) % 360
