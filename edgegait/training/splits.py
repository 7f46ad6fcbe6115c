"""Splitting walks so that nobody is on both sides."""

import numpy as np
from numpy.typing import NDArray

from edgegait.training.walks import Walks

Mask = NDArray[np.bool_]


def headcount(walks: Walks) -> tuple[int, int]:
    """How many women and how many men there are."""
    return len(np.unique(walks.person[walks.female])), len(np.unique(walks.person[~walks.female]))


def folds(walks: Walks, count: int, seed: int = 0) -> list[Mask]:
    """Up to `count` test masks that share out whole people, and each gender evenly."""
    people, first, index = np.unique(walks.person, return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(people))
    order = order[np.argsort(~walks.female[first][order], kind="stable")]
    fold = np.empty(len(people), int)
    fold[order] = np.arange(len(people)) % count
    return [fold[index] == number for number in range(min(count, len(people)))]
