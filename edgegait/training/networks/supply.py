"""Batches of examples as the networks take them, drawn on all the spare cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from edgegait._native.scene import describe_pixels
from edgegait.frame import Pixels
from edgegait.people.finder import CELL
from edgegait.training.networks.architecture import PLANES
from edgegait.training.networks.examples import Stock
from edgegait.workers import cores

# A film, and then the answers that a loss takes.
Example = Callable[[Generator, Stock], tuple[Any, ...]]
Planes = NDArray[np.int8]
Batch = list[Tensor]


def planes_of(film: Pixels) -> Planes:
    """What the networks take, by the same code as on the device."""
    planes = np.empty((*film.shape[:2], PLANES), np.int8)
    describe_pixels(film.reshape(-1, 6), planes.reshape(-1, PLANES))
    return planes


def folded_planes_of(film: Pixels) -> Planes:
    """Each 4x4 cell's luma and its change, then its 2x2 of colour and its change, then zeros."""
    rows, columns = len(film) // CELL, film.shape[1] // CELL
    halved = cv2.resize(film, (2 * columns, 2 * rows), interpolation=cv2.INTER_AREA)
    luma = planes_of(film)[..., ::3].reshape(rows, 4, columns, 4, 2)
    colour = planes_of(np.asarray(halved))[..., [1, 2, 4]].reshape(rows, 2, columns, 2, 3)
    parts = [part.transpose(0, 2, 4, 1, 3).reshape(rows, columns, -1) for part in (luma, colour)]
    return np.dstack([*parts, np.zeros((rows, columns, 4), np.int8)])


class Supply(Dataset[list[Batch]]):
    """Item n is `count` examples of each kind. It has its own seed, so any core may draw it."""

    def __init__(
        self,
        kinds: Sequence[Example],
        describe: Callable[[Pixels], Planes],
        stock: Stock,
        count: int,
        seed: int,
    ) -> None:
        self._kinds, self._describe, self._stock = kinds, describe, stock
        self._count, self._seed = count, seed

    def __getitem__(self, index: int) -> list[Batch]:
        rng = np.random.default_rng([self._seed, index])
        return [self._batch(kind, rng) for kind in self._kinds]

    def first(self, count: int) -> Iterator[list[Batch]]:
        spare = cores() - 1
        # Forked workers share the stock, which is gigabytes.
        start = "fork" if spare else None
        loader: Iterable[list[Batch]] = DataLoader(
            self, None, sampler=range(count), num_workers=spare, multiprocessing_context=start
        )
        return iter(loader)

    def _batch(self, kind: Example, rng: Generator) -> Batch:
        films = (kind(rng, self._stock) for _ in range(self._count))
        drawn = [(self._describe(film), *answers) for film, *answers in films]
        return [torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True)]


class Recent:
    """The latest examples of one kind. Drawing one costs more than learning from it."""

    def __init__(self, like: Batch, size: int) -> None:
        self._parts = [one.new_zeros((size, *one.shape[1:])) for one in like]
        self._size, self._added = size, 0

    def mixed_with(self, fresh: Batch, count: int) -> Batch:
        """Keep these, and give them with earlier ones at random, `count` in all."""
        places = torch.arange(self._added, self._added + len(fresh[0])) % self._size
        self._added += len(places)
        for part, new in zip(self._parts, fresh, strict=True):
            part[places] = new
        earlier = torch.randint(min(self._added, self._size), [count - len(places)])
        return [part[torch.cat([places, earlier])] for part in self._parts]
