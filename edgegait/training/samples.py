"""Labelled walks and stills, which stay on disk until they are asked for."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgegait import energy
from edgegait.errors import InputError
from edgegait.model.manifest import Manifest
from edgegait.training import identity
from edgegait.training.outlines import Outlines

BATCH = 512
# The origin of several data sets together, whose people are named ORIGIN/PERSON.
SEVERAL = "several"

Selection = NDArray[np.bool_]
Reader = Callable[[NDArray[np.intp]], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class Samples:
    """One row per walk, or per sighting in stills. Indexing gives a cheap subset.

    A sighting's GEI is the mean of its silhouettes. `silhouettes` counts a row's single ones, and
    `by_cutter` tells whether the cutter made those of its GEI.
    `view` is 0 to 359 as seen; where `view_known` is false it is a model's estimate.
    `source` is the path that a walk was read from, and `digest` stands for its content.
    `origin` names the data set within which a person's id is unique.
    """

    person: NDArray[np.str_]
    female: Selection
    view: NDArray[np.int16]
    view_known: Selection
    condition: NDArray[np.str_]
    source: NDArray[np.object_]
    digest: NDArray[np.uint64]
    rows: NDArray[np.intp]
    site: NDArray[np.str_]
    is_walk: Selection
    by_cutter: Selection
    silhouettes: NDArray[np.int_]
    read: Reader
    read_outlines: Callable[[int], Outlines]
    origin: str = "own"
    simulated: bool = False

    @classmethod
    def of(
        cls,
        energies: NDArray[Any],
        person: ArrayLike,
        female: ArrayLike,
        view: ArrayLike,
        condition: ArrayLike | None = None,
        origin: str = "own",
        outlines: Sequence[Outlines] = (),
    ) -> Self:
        """Wrap GEIs that are already in memory: floats in 0..1, or uint8.

        `outlines`, if given, holds each walk's silhouettes.
        """
        count = len(energies)
        if energies.shape[1:] != energy.SHAPE:
            raise InputError(f"GEIs must have shape (N, 128, 88), not {energies.shape}")

        def column(values: ArrayLike, dtype: type) -> NDArray[Any]:
            return np.broadcast_to(np.asarray(values, dtype), count).copy()

        full = np.float32(255 if energies.dtype == np.uint8 else 1)
        return cls(
            person=column(person, str),
            female=column(female, bool),
            view=column(view, np.int16),
            view_known=column(True, bool),
            condition=column("" if condition is None else condition, str),
            source=column("", object),
            digest=np.fromiter(map(identity.energy_digest, energies), np.uint64, count),
            rows=np.arange(count),
            site=column("", str),
            is_walk=column(True, bool),
            by_cutter=column(False, bool),
            silhouettes=column([len(one.seen) for one in outlines] or 0, int),
            read=lambda rows: np.divide(energies[rows], full, dtype=np.float32),
            read_outlines=outlines.__getitem__,
            origin=origin,
        )

    @classmethod
    def joined(cls, parts: Mapping[str, Self]) -> Self:
        """Data sets, by their names. Only a public set's ids stand for the same people in two."""
        named = [
            dataclasses.replace(
                part,
                person=np.char.add(
                    f"{name if part.origin == 'own' else part.origin}/", part.person
                ),
                site=np.where(part.site == "", name, part.site),
            )
            for name, part in parts.items()
        ]
        columns = {
            name: np.concatenate([getattr(part, name) for part in named])
            for name in named[0]._columns()
        }
        owner, own_rows = np.repeat(range(len(named)), list(map(len, named))), columns.pop("rows")

        def read(rows: NDArray[np.intp]) -> NDArray[np.float32]:
            energies = np.empty((len(rows), *energy.SHAPE), np.float32)
            for number, part in enumerate(named):
                own = owner[rows] == number
                energies[own] = part.read(own_rows[rows[own]])
            return energies

        return cls(
            **columns,
            rows=np.arange(len(owner)),
            read=read,
            read_outlines=lambda row: named[owner[row]].read_outlines(own_rows[row]),
            origin=SEVERAL,
            simulated=all(part.simulated for part in named),
        )

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: NDArray[Any] | slice | list[int]) -> Self:
        columns: dict[str, Any] = {name: one[chosen] for name, one in self._columns().items()}
        return dataclasses.replace(self, **columns)

    def outlined(self) -> Self:
        """The rows that have single silhouettes."""
        return self[self.silhouettes > 0]

    def outlines(self, index: int) -> Outlines:
        return self.read_outlines(int(self.rows[index]))

    def energies(self) -> NDArray[np.float32]:
        """Every GEI at once, at 45 kB each: on a large set use `batches` or `features`."""
        return self.read(self.rows)

    def batches(self) -> Iterator[NDArray[np.float32]]:
        for start in range(0, len(self), BATCH):
            yield self.read(self.rows[start : start + BATCH])

    def features(self, blocks: Sequence[int], coefficients: int) -> NDArray[np.float32]:
        table = np.empty((len(self), len(blocks) * coefficients), np.float32)
        for number, batch in enumerate(self.batches()):
            start = number * BATCH
            table[start : start + len(batch)] = energy.features(batch, blocks, coefficients)
        return table

    def headcount(self) -> tuple[int, int]:
        """How many women and how many men there are."""
        return len(set(self.person[self.female])), len(set(self.person[~self.female]))

    def remembered(self, manifest: Manifest) -> Manifest:
        """`manifest`, knowing these walks too."""
        ids = () if self.simulated else (self._id(person) for person in set(self.person))
        return dataclasses.replace(
            manifest,
            people=identity.public_only([*manifest.people, *ids]),
            walks=identity.packed_walks(np.append(identity.known_walks(manifest), self.digest)),
        )

    def seen_by(self, manifest: Manifest) -> Selection:
        """The walks of everyone whom a model knows, by one of their walks or by their id."""
        people, index = np.unique(self.person, return_inverse=True)
        ids = set(manifest.people)
        known = np.array([self._id(person) in ids for person in people], bool)
        known[index[np.isin(self.digest, identity.known_walks(manifest))]] = True
        return np.asarray(known[index])

    def _id(self, person: str) -> str:
        origin, _, own = (
            person.partition("/") if self.origin == SEVERAL else (self.origin, "", person)
        )
        return identity.id_digest(origin, own)

    def copies(self) -> Selection:
        """The walks whose content stands earlier under another person."""
        _, first, index = np.unique(self.digest, return_index=True, return_inverse=True)
        return np.asarray(self.person != self.person[first][index])

    def folds(self, count: int, seed: int = 0) -> list[Selection]:
        """Selections to test on, which share out whole people, and each gender evenly."""
        people, first, index = np.unique(self.person, return_index=True, return_inverse=True)
        order = np.random.default_rng(seed).permutation(len(people))
        order = order[np.argsort(~self.female[first][order], kind="stable")]
        fold = np.empty(len(people), int)
        fold[order] = np.arange(len(people)) % count
        return [fold[index] == number for number in range(min(count, len(people)))]

    def site_folds(self) -> list[Selection]:
        """A selection for each site. Someone seen at several goes with the first of them."""
        _, first, index = np.unique(self.person, return_index=True, return_inverse=True)
        site = self.site[first][index]
        return [site == name for name in np.unique(site)]
