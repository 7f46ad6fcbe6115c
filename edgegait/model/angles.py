"""Arithmetic on viewing angles, in degrees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BIN_DEGREES = 15


def angle_between(first: Any, second: Any) -> Any:
    """The shorter way round."""
    return abs((first + 180.0 - second) % 360 - 180)


def binned(views: NDArray[Any]) -> NDArray[Any]:
    """Each view's nearest bin, unless there are no more distinct views than bins."""
    if len(np.unique(views)) <= 360 // BIN_DEGREES:
        return views
    return np.asarray((views + BIN_DEGREES // 2) // BIN_DEGREES * BIN_DEGREES % 360)
