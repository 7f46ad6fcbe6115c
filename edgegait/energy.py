"""Aligned silhouettes, gait energy images, and the features of both."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgegait._native import kernels
from edgegait._native.gait import Accumulator, align, bounds
from edgegait._native.model import (
    SILHOUETTE_FEATURES,
    ZIGZAG,
    describe_silhouettes,
    transform_many,
)
from edgegait.errors import InputError
from edgegait.events import Energy
from edgegait.frame import MAX_SIDE, Pixels

HEIGHT, WIDTH = SHAPE = (128, 88)
BLOCKS = 176
_ZIGZAG_RANK = np.argsort([row * 8 + column for row, column in ZIGZAG])


class Silhouettes:
    """A running GEI. `latest` is the last mask that was not empty, aligned and without specks."""

    def __init__(self, *, keeps_latest: bool = True) -> None:
        self.latest: Pixels = np.zeros(SHAPE, np.uint8)
        self._keeps_latest = keeps_latest
        self._accumulator = Accumulator(kernels.table())

    @property
    def count(self) -> int:
        return self._accumulator.count

    def add(self, silhouette: ArrayLike) -> int:
        """Returns the silhouette's height in its own pixels, or 0 if the mask is empty."""
        mask = _picture(silhouette, "silhouette")
        if mask.dtype == np.bool_:
            mask = mask.view(np.uint8)
        elif mask.dtype != np.uint8:
            peak = float(mask.max())
            scale = 255 if peak <= 1 else min(255 / peak, 1)
            mask = np.rint(mask.clip(0) * np.float32(scale)).astype(np.uint8)
        latest = self.latest if self._keeps_latest else None
        return self._accumulator.add(np.ascontiguousarray(mask), latest)

    def energy(self, threshold: float = 0.0) -> Energy:
        if not self.count:
            raise InputError("there must be at least one silhouette that is not empty")
        energy = np.empty(SHAPE, np.float32)
        self._accumulator.mean(threshold, energy)
        return energy


def gei(silhouettes: Iterable[ArrayLike], threshold: float = 0.0) -> Energy:
    """The mean of the aligned masks, float32 (128, 88). Values under `threshold` become 0.

    Masks may be of any size, and boolean, 0/1 or 0/255. Empty ones are passed over.
    """
    summed = Silhouettes(keeps_latest=False)
    for silhouette in silhouettes:
        summed.add(silhouette)
    return summed.energy(threshold)


def fit_energy(image: ArrayLike) -> Energy:
    """A grey GEI picture (uint8, or float 0..1) scaled to 128 high and centred in 88 columns.

    A picture that is 128x88 already is not moved.
    """
    picture = _picture(image, "GEI")
    energy = picture.astype(np.float32)
    if picture.dtype == np.uint8:
        energy /= 255
    if energy.shape == SHAPE:
        return energy
    height, width = energy.shape
    mass = np.concatenate([[0], energy.sum(0).cumsum(dtype=np.float64)])
    if not mass[-1] > 0:
        raise InputError("the GEI is empty")
    median = float(np.interp(mass[-1] / 2, mass, np.arange(width + 1)))
    step = height / HEIGHT
    columns = _resample_rows(energy.T, median - WIDTH / 2 * step, step, WIDTH, clamp=False)
    return _resample_rows(columns.T, 0, step, HEIGHT, clamp=True).clip(0, 1)


def block_dct(energy: ArrayLike) -> NDArray[np.float32]:
    """The orthonormal DCT-II of each 8x8 block, left to right and top down: (176, 8, 8)."""
    picture = _picture(energy, "GEI")
    if picture.shape != SHAPE:
        raise InputError(f"a GEI must be {SHAPE}, not {picture.shape}")
    zigzag = features(picture[None], range(BLOCKS), 64).reshape(BLOCKS, 64)
    return zigzag.take(_ZIGZAG_RANK, axis=1).reshape(BLOCKS, 8, 8)


def features(energies: ArrayLike, blocks: Sequence[int], coefficients: int) -> NDArray[np.float32]:
    """The first zig-zag `coefficients` of each of `blocks`, for each GEI in (N, 128, 88)."""
    stack = np.ascontiguousarray(energies, np.float32)
    if stack.shape[1:] != SHAPE:
        raise InputError(f"GEIs must be (N, {HEIGHT}, {WIDTH}), not {stack.shape}")
    try:
        out = np.empty((len(stack), len(blocks) * coefficients), np.float32)
        transform_many(stack, np.asarray(blocks, np.int32), coefficients, out)
    except ValueError as error:
        raise InputError(str(error)) from error
    return out


def aligned(table: object, silhouette: bytes, height: int = 0, share: float = 1.0) -> Pixels:
    """Runs as a (128, 88) picture: the top `share` of a body `height` rows tall, or all of them."""
    _, top, _, bottom = bounds(silhouette)
    picture = np.empty(SHAPE, np.uint8)
    align(table, silhouette, height or bottom - top, share, picture)
    return picture


def silhouette_features(pictures: Pixels) -> NDArray[np.float32]:
    """A row of features for each aligned silhouette in (N, 128, 88) bytes."""
    out = np.empty((len(pictures), SILHOUETTE_FEATURES), np.float32)
    describe_silhouettes(np.ascontiguousarray(pictures), out)
    return out


def _picture(image: ArrayLike, name: str) -> NDArray[np.uint8 | np.float32 | np.bool_]:
    picture = np.asarray(image)
    if picture.ndim != 2 or not picture.size or max(picture.shape) > MAX_SIDE:
        raise InputError(f"a {name} must be (H, W), 1 to {MAX_SIDE} px, not {picture.shape}")
    if picture.dtype.kind not in "buif":
        raise InputError(f"a {name} must hold numbers, not {picture.dtype}")
    if picture.dtype.kind == "f" and not np.isfinite(picture).all():
        raise InputError(f"a {name} must not hold NaN or infinity")
    return picture


def _resample_rows(rows: Energy, start: float, step: float, count: int, *, clamp: bool) -> Energy:
    """`count` rows, `step` apart, through the window that silhouettes are aligned with.

    Past the picture lies black or, with `clamp`, nothing. A matrix product would be shorter, but
    BLAS threads make it a hundred times slower on a busy machine.
    """
    reach = max(1.0, step) / 2
    centres = start + (np.arange(count) + 0.5) * step
    taps = np.floor(centres - reach).astype(int) + np.arange(math.ceil(2 * reach) + 1)[:, None]
    weights = np.clip(reach + 0.5 - np.abs(taps + 0.5 - centres), 0, 1)
    weights *= (taps >= 0) & (taps < len(rows))
    weights /= weights.sum(0) if clamp else 2 * reach
    taken = rows.take(taps, 0, mode="clip")
    resampled: Energy = np.einsum("tr,trc->rc", weights.astype(np.float32), taken)
    return resampled
