"""Checking the GEIs and views that callers give to a model."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from edgegait.errors import InputError
from edgegait.events import Energy

ESTIMATE_VIEW = -1


def as_energy(energy: ArrayLike) -> Energy:
    energy = np.asarray(energy)
    if energy.shape != (128, 88):
        raise InputError(f"a GEI must have shape (128, 88), not {energy.shape}")
    if energy.dtype == np.uint8:
        energy = energy / np.float32(255)
    if energy.dtype.kind not in "fb":
        raise InputError(f"a GEI must hold floats in 0..1 or uint8, not {energy.dtype}")
    return np.ascontiguousarray(energy, np.float32)


def whole_degrees(view: float) -> int:
    try:
        return round(float(view)) % 360
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"view must be an angle in degrees, not {view!r}") from None


def listed_views(views: Iterable[float | None], count: int) -> list[int]:
    """One view in 0..359 for each of `count` GEIs, or ESTIMATE_VIEW."""
    listed = [
        ESTIMATE_VIEW if view is None or view == ESTIMATE_VIEW else whole_degrees(view)
        for view in views
    ]
    if len(listed) != count:
        raise InputError(f"there are {count} GEIs but {len(listed)} views")
    return listed
