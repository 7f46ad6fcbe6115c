"""Single silhouettes to learn from: real and simulated ones, each changed a little at random."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.energy import HEIGHT, WIDTH, Silhouettes
from edgegait.frame import Pixels
from edgegait.model.pooling import facing
from edgegait.people.cutter import UPPER_BODY
from edgegait.simulation.population import sightings
from edgegait.training.fitting.augmentation import CENTRE
from edgegait.training.fitting.impostors import impostors
from edgegait.training.outlines import NO_VIEW, Outlines
from edgegait.training.samples import BATCH, Samples, Selection

SIMULATED_ROW = -1
MAX_COPIES = 20
# Someone seen n times counts as n to this power: more than once, but far less than n people.
REPEAT_POWER = 0.6
# The chance of a filmed silhouette, against that of the outline that it was filmed from.
FILMED_CHANCE = 0.5
# The error in the cutter's guess of a whole body's height.
STATURE_ERROR = 0.07
# The spread of how much smaller a head looks, and larger the feet.
TILT = 0.11
_DRAWS_A_SIMULATED_PERSON, _REAL_DRAWS_A_SIMULATED_PERSON = 10, 40
_ENOUGH_SIMULATED_PEOPLE = 1700
_WAIST = round(UPPER_BODY * HEIGHT)


class Drawn(NamedTuple):
    """`rows` are those of the samples, and `faces` as `pooling.facing` gives them, or -1."""

    pictures: Pixels
    female: Selection
    faces: NDArray[np.int_]
    rows: NDArray[np.int_]


def draw(samples: Samples, real: int, simulated: int, rng: np.random.Generator) -> Iterator[Drawn]:
    """Batches that hold so many silhouettes in all, as they are stored."""
    batch: list[Drawn] = []

    def take(outlines: Outlines, count: int, female: bool, view: int, row: int) -> None:
        chance = np.cumsum(np.where(outlines.filmed, FILMED_CHANCE, 1))
        chosen = np.searchsorted(chance, rng.random(count) * chance[-1])
        views = [view if one == NO_VIEW else one for one in outlines.views[chosen].tolist()]
        faces = np.array([-1 if one == NO_VIEW else facing(one) for one in views], int)
        pictures = outlines.pictures[chosen]
        batch.append(Drawn(pictures, np.full(count, female), faces, np.full(count, row)))

    def full(is_last: bool) -> Iterator[Drawn]:
        if batch and (is_last or len(batch) >= BATCH // 8):
            yield Drawn(*map(np.concatenate, zip(*batch, strict=True)))
            batch.clear()

    counts = rng.multinomial(real, _chances(samples))
    for row in np.flatnonzero(counts).tolist():
        view = int(samples.view[row]) if samples.is_walk[row] else NO_VIEW
        take(samples.outlines(row), counts[row], samples.female[row], view, row)
        yield from full(False)
    # Simulating takes longer than fitting, so beside few real people the simulated ones recur.
    people = max(real // _REAL_DRAWS_A_SIMULATED_PERSON // 2 * 2, _ENOUGH_SIMULATED_PEOPLE)
    for turn in range(simulated // (2 * _DRAWS_A_SIMULATED_PERSON) * 2):
        female, packed = _simulated(turn % people)
        take(Outlines.unpacked(packed), _DRAWS_A_SIMULATED_PERSON, female, NO_VIEW, SIMULATED_ROW)
        yield from full(False)
    yield from full(True)


def _chances(samples: Samples) -> NDArray[np.float64]:
    """Each site's genders weigh the same, lest a site's look be taken for a gender's."""
    person = np.unique(samples.person, return_inverse=True)[1]
    seen = np.bincount(person, samples.silhouettes)[person]
    chance = samples.silhouettes * seen ** (REPEAT_POWER - 1)
    sites = [samples.site == name for name in np.unique(samples.site)]
    for site in [*sites, np.ones(len(samples), bool)]:
        genders = site & samples.female, site & ~samples.female
        totals = [chance[gender].sum() for gender in genders]
        if all(totals):
            for gender, total in zip(genders, totals, strict=True):
                chance[gender] *= sum(totals) / 2 / total
    return np.asarray(chance / chance.sum())


@cache
def _simulated(seed: int) -> tuple[bool, bytes]:
    silhouettes, pictures, views = Silhouettes(), [], []
    for walk in sightings(seed, 2):
        for mask in walk.masks[:12:4]:
            if silhouettes.add(mask):
                pictures.append(silhouettes.latest.copy())
                views.append(walk.viewpoint.view)
    outlines = Outlines(np.array(pictures), np.array(views, np.int16), np.zeros(len(views), bool))
    return walk.person.gender == "female", outlines.packed()


def tilted(pictures: Pixels, rng: np.random.Generator) -> Pixels:
    """Each from another camera height. A low one shows longer legs under a smaller head.

    Most stills are from high cameras, and left to them a forest takes that build for a man's.
    """
    rows, columns = np.indices((HEIGHT, WIDTH), np.float32)
    sink = rows * (1 - rows / HEIGHT)
    taper = (columns - np.float32(CENTRE)) * (1 - 2 * rows / HEIGHT)
    changed = np.empty_like(pictures)
    tilts = rng.normal(TILT / 3, TILT, len(pictures)).tolist()
    for picture, tilt, out in zip(pictures, tilts, changed, strict=True):
        cv2.remap(picture, columns + tilt * taper, rows + tilt * sink, cv2.INTER_LINEAR, out)
    return changed


def varied(pictures: Pixels, rng: np.random.Generator, *, upper: bool = False) -> Pixels:
    """Each as another camera might have given it. With `upper`, only down to the waist."""
    count = len(pictures)
    wide, tall, lean, right, down = rng.normal(0, (0.04, 0.02, 0.025, 0.6, 0.4), (count, 5)).T
    zoom, middle = np.ones(count), np.full(count, CENTRE)
    if upper:
        zoom += rng.normal(0, STATURE_ERROR, count)
        columns = pictures[:, :_WAIST].sum(1, dtype=np.float32)
        middle = (columns * np.arange(WIDTH)).sum(1) / (columns.sum(1) + 1)
    rows = _WAIST if upper else HEIGHT
    left = middle - CENTRE * zoom * (1 + wide) - rows / 2 * lean + right
    maps = np.column_stack([zoom * (1 + wide), lean, left, 0 * left, zoom * (1 + tall), down])
    changed = np.zeros_like(pictures)
    for picture, matrix, out in zip(pictures, maps.reshape(-1, 2, 3), changed, strict=True):
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(picture, matrix, (WIDTH, rows), out[:rows], flags)
    return changed


def not_people(pictures: Pixels, rng: np.random.Generator) -> Pixels:
    """For each silhouette, an aligned mask of a thing, a part of a body, or two bodies merged."""
    masks = impostors(np.divide(pictures, 255, dtype=np.float32), rng) > 0.5
    silhouettes, made = Silhouettes(), np.zeros_like(pictures)
    for index, mask in enumerate(masks):
        if rng.random() < 0.2:
            right, down = rng.integers((18, 0), (40, 14)).tolist()
            other = pictures[rng.integers(len(pictures))]
            first = np.pad(pictures[index], ((0, down), (0, right)))
            mask = np.maximum(first, np.pad(other, ((down, 0), (right, 0)))) > 127
        if silhouettes.add(mask):
            made[index] = silhouettes.latest
    return made
