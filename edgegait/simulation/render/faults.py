"""What background subtraction does to a true silhouette."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from edgegait.frame import Pixels

_NOISE_ROWS, _NOISE_COLUMNS = 1024, 512


@dataclass(frozen=True)
class Patch:
    """A part of the walker that resembles the background. Places are shares of their height."""

    down: float
    across: float
    height: float
    width: float
    lost: float  # how much of its contrast is gone
    onset: float
    lasts: float  # the share of the walk for which it is so


@dataclass(frozen=True)
class Faults:
    """The defaults leave a silhouette as it is."""

    grow: float = 0.0  # pixels added all round, by blur and bleeding colour
    smoothing: int = 1  # the side of the median filter
    closing: int = 1  # gaps and notches narrower than this are filled
    ragged: float = 0.0
    shadow: float = 0.0  # the radius in metres of what is taken for the walker under each foot
    patches: tuple[Patch, ...] = ()
    broken: int = 0  # frames that lack the head or the lower legs


# Where patches are common, as ranges of Patch's first four fields, and how often.
_PATCHES = (
    (0.45, ((0.05, 0.14), (-0.06, 0.06), (0.02, 0.04), (0.02, 0.05))),  # the face and neck
    (0.15, ((0.2, 0.45), (-0.08, 0.08), (0.04, 0.14), (0.04, 0.14))),  # the top
    (0.10, ((0.1, 0.9), (0, 0), (0.01, 0.04), (1, 1))),  # a rail or skirting board behind
    (0.15, ((0.55, 0.9), (-0.08, 0.08), (0.05, 0.2), (0.05, 0.3))),  # the legs
    (0.20, ((0.98, 1.02), (0, 0), (0.03, 0.07), (1, 1))),  # the shoes
)
_SEVERITY = ((0.35, 0.8), (0, 1), (0.1, 1))


def random_faults(tall: float, rng: np.random.Generator) -> Faults:
    """The faults of one walk by someone `tall` pixels high."""
    patches = tuple(
        Patch(*(rng.uniform(*limits) for limits in (*place, *_SEVERITY)))
        for chance, place in _PATCHES
        if rng.random() < chance
    )
    return Faults(
        grow=rng.normal(0.45, 0.42),
        smoothing=int(rng.choice([3, 3, 5] if tall > 110 else [3])),
        closing=int(rng.choice([3, 5])) if rng.random() < 0.25 else 1,
        ragged=rng.uniform(0.06, 0.22),
        shadow=0.04 + 0.14 * rng.random() ** 2 if rng.random() < 0.4 else 0,
        patches=patches,
        broken=int(rng.integers(1, 3)) if rng.random() < 0.1 else 0,
    )


def degrade(masks: Pixels, faults: Faults, rng: np.random.Generator) -> Pixels:
    """Spoil a walk's masks (frames, H, W), each of which is centred on the walker."""
    count, height, width = masks.shape
    side = faults.smoothing
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (faults.closing, faults.closing))
    closed = cv2.morphologyEx(masks.reshape(-1, width), cv2.MORPH_CLOSE, disc)
    contrast = np.asarray(cv2.blur(closed, (side, side)), np.uint8)
    frames = contrast.reshape(masks.shape)
    down = np.linspace(-0.02, 1.02, height, dtype=np.float32)[:, None]
    across = (np.arange(width, dtype=np.float32) - width / 2) / height
    for patch in faults.patches:
        away = ((down - patch.down) / patch.height) ** 2 + (
            (across - patch.across) / patch.width
        ) ** 2
        kept = cv2.convertScaleAbs(1 - patch.lost * np.exp(-away * away), None, 255)
        for index in np.flatnonzero((np.arange(count) / count - patch.onset) % 1 < patch.lasts):
            cv2.multiply(frames[index], kept, frames[index], 1 / 255)
    if faults.ragged:
        noise = _noise()
        rows = (rng.integers(_NOISE_ROWS) + np.arange(len(contrast))) % _NOISE_ROWS
        grain = noise[:, rng.integers(_NOISE_COLUMNS // 2) :][rows, :width]
        cv2.addWeighted(contrast, 1, grain, 4 * faults.ragged, -512 * faults.ragged, contrast)
    cv2.threshold(contrast, 127, 255, cv2.THRESH_BINARY, contrast)
    for index in rng.integers(count, size=faults.broken):
        rows = np.flatnonzero(frames[index].any(axis=1))
        lost = int(rng.uniform(0.12, 0.3) * len(rows))
        frames[index, rows[:lost] if rng.random() < 0.5 else rows[len(rows) - lost :]] = 0
    return frames


@cache
def _noise() -> Pixels:
    """Blotches around grey 128, too weak to make foreground out of nothing."""
    coarse = np.random.default_rng(0).standard_normal((_NOISE_ROWS // 4, _NOISE_COLUMNS // 4))
    fine = cv2.resize(coarse, (_NOISE_COLUMNS, _NOISE_ROWS), interpolation=cv2.INTER_CUBIC)
    return np.clip(128 + 64 * fine, 0, 255).astype(np.uint8)
