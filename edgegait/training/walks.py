"""Labelled GEIs, read on demand so that a data set never has to fit in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[np.intp]
UNKNOWN_VIEW = -1
CHUNK = 512


@dataclass(frozen=True)
class Walks:
    """One row per GEI. `read(rows)` gives (n, 128, 88), as uint8 or as floats in 0..1."""

    person: NDArray[np.str_]
    female: NDArray[np.bool_]
    view: NDArray[np.int64]
    read: Callable[[Rows], NDArray[Any]]

    @classmethod
    def from_arrays(
        cls, energies: NDArray[Any], person: ArrayLike, female: ArrayLike, view: ArrayLike
    ) -> Self:
        return cls(
            np.asarray(person, np.str_),
            np.asarray(female, np.bool_),
            np.asarray(view, np.int64),
            energies.__getitem__,
        )

    def __len__(self) -> int:
        return len(self.person)

    def subset(self, chosen: NDArray[Any]) -> "Walks":
        """The walks picked by a mask or by row numbers."""
        kept = np.arange(len(self))[chosen]
        return Walks(
            self.person[kept],
            self.female[kept],
            self.view[kept],
            lambda rows: self.read(kept[rows]),
        )

    def energies(self, rows: Rows) -> NDArray[np.float32]:
        """A fresh float32 copy of these GEIs, in 0..1."""
        stored = self.read(rows)
        energies = np.array(stored, np.float32, order="C")
        if stored.dtype == np.uint8:
            energies /= 255
        return energies

    def chunks(self, rows: Rows | None = None) -> Iterator[tuple[Rows, NDArray[np.float32]]]:
        """Row numbers and their GEIs, a few hundred at a time."""
        rows = np.arange(len(self)) if rows is None else rows
        for start in range(0, len(rows), CHUNK):
            part = rows[start : start + CHUNK]
            yield part, self.energies(part)
