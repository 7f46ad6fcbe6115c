"""Random changes to a GEI that leave its walker's gender and angle alone."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.energy import HEIGHT, WIDTH

Image = NDArray[np.float32]

_ROWS = np.arange(HEIGHT, dtype=np.float32)
_COLUMNS = np.arange(WIDTH, dtype=np.float32)
CENTRE = (WIDTH - 1) / 2
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def augment(energies: Image, rng: np.random.Generator) -> Image:
    """Each GEI as another camera and another segmentation might have given it."""
    changed = np.empty_like(energies)
    for index, energy in enumerate(energies):
        changed[index] = _expose(_damage(_reshape(energy, rng), rng), rng)
    return changed


def smooth_noise(rng: np.random.Generator, rows: int, columns: int) -> Image:
    """A GEI-sized field of about unit variance, with this many independent cells."""
    coarse = rng.standard_normal((rows, columns), np.float32)
    return np.asarray(cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_LINEAR))


def spot(row: float, column: float, height: float, width: float) -> Image:
    """A flat-topped patch with soft edges, from 1 down to 0."""
    down = np.exp(-np.square(np.square((_ROWS - row) / height).clip(max=4)))
    across = np.exp(-np.square(np.square((_COLUMNS - column) / width).clip(max=4)))
    return np.outer(down, across)


def _reshape(energy: Image, rng: np.random.Generator) -> Image:
    """Fat or thin masks, perspective, roll, a shadow's extra height, and a slightly other body."""
    growth = float(np.clip(rng.normal(0.1, 0.55), -1, 1.8))
    grown = (cv2.dilate if growth > 0 else cv2.erode)(energy, _CROSS, iterations=2)
    energy = np.asarray(cv2.addWeighted(energy, 1 - abs(growth) / 2, grown, abs(growth) / 2, 0))

    depth = _ROWS / HEIGHT
    stretch = rng.normal(0, 0.015) + (rng.exponential(0.04) if rng.random() < 0.3 else 0)
    foreshortening = rng.normal(0, 0.02) + (rng.uniform(0, 0.15) if rng.random() < 0.25 else 0)
    # A fat mask is cropped at its own top, so the body inside it starts lower.
    rows = _ROWS * (1 + stretch - foreshortening * (1 - depth))
    rows += rng.normal(0, 0.5) - growth * (1 - 2 * depth)
    width = (1 + stretch) * rng.normal(1, 0.025) * (1 - foreshortening * (0.8 - depth))
    lean = rng.normal(0, 0.7) + rng.normal(0, 0.025) * (_ROWS - 56)
    source_x = np.outer(width, _COLUMNS - CENTRE) + (CENTRE + lean)[:, None]
    source_x += 0.9 * smooth_noise(rng, 9, 6)
    source_y = rows[:, None] + smooth_noise(rng, 8, 3)
    maps = source_x.astype(np.float32), source_y.clip(min=-0.3).astype(np.float32)
    return np.asarray(cv2.remap(energy, *maps, cv2.INTER_LINEAR))


def _damage(energy: Image, rng: np.random.Generator) -> Image:
    """Clothes that match the background, a shadow at the feet, something carried, a halo."""
    if rng.random() < 0.4:
        energy = _healed(energy)
    for _ in range(rng.poisson(0.9)):
        place = rng.uniform(4, 120), rng.normal(CENTRE, 7)
        size = rng.uniform(2, 8 if place[0] < 22 else 24), rng.uniform(3, 24)
        energy = energy * (1 - rng.uniform(0.1, 0.75) * spot(*place, *size))
    if rng.random() < 0.25:
        shadow = spot(
            rng.uniform(120, 130), rng.normal(CENTRE, 12), *rng.uniform((3, 10), (9, 35)).tolist()
        )
        energy = energy + (1 - energy) * shadow * rng.uniform(0.2, 0.9)
    if rng.random() < 0.15:
        load = spot(rng.uniform(45, 88), rng.normal(CENTRE, 12), *rng.uniform(4, (13, 9)).tolist())
        energy = energy + (1 - energy) * load * rng.uniform(0.5, 1)
    if rng.random() < 0.15:
        halo = spot(rng.uniform(30, 70), rng.normal(CENTRE, 4), 60, rng.uniform(14, 30))
        energy = energy + (1 - energy) * halo * rng.uniform(0.03, 0.2)
    return energy


def _healed(energy: Image) -> Image:
    """The upper body with its holes filled: else pale clothes would mark whoever wore them."""
    upper = energy[: HEIGHT // 2]
    from_left = np.maximum.accumulate(upper, axis=1)
    from_right = np.maximum.accumulate(upper[:, ::-1], axis=1)[:, ::-1]
    filled = np.minimum(from_left, from_right) / np.maximum(from_left[:, -1:], 0.5)
    return np.vstack([filled, energy[HEIGHT // 2 :]])


def _expose(energy: Image, rng: np.random.Generator) -> Image:
    """Any sharpness and contrast, and the raggedness of a mean over few frames."""
    softness = rng.uniform(-0.8, 1.1)
    blurred = cv2.GaussianBlur(energy, (9, 9), 1.5)
    energy = np.asarray(cv2.addWeighted(energy, 1 - softness, blurred, softness, 0).clip(0, 1))
    # Shifting the odds moves soft edges, and leaves black and white as they are.
    odds = np.exp(rng.normal(0, 0.25) + rng.uniform(0, 0.5) * smooth_noise(rng, 24, 16))
    lit = energy * odds
    return np.asarray(lit / (lit + 1 - energy), np.float32)
