"""Samples from what the cache holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgegait.energy import SHAPE
from edgegait.model import Model
from edgegait.model.angles import angle_between
from edgegait.training.datasets.discovery import Found
from edgegait.training.datasets.energy_cache import EnergyCache, Kind, Record
from edgegait.training.datasets.layouts import Entry
from edgegait.training.samples import Samples


@dataclass
class _Row:
    entry: Entry
    view: int
    digest: int
    kind: Kind
    cached: list[int]


def cached_samples(
    entries: Sequence[Entry],
    records: dict[str, Record],
    female: dict[str, bool],
    cache: EnergyCache,
    found: Found,
) -> Samples:
    rows = _rows(entries, records)
    is_walk = np.array([row.kind.is_walk for row in rows], bool)
    first = np.array([row.cached[0] for row in rows], np.intp)

    def read(chosen: NDArray[np.intp]) -> NDArray[np.float32]:
        if (walks := is_walk[chosen]).all():
            return cache.read(first[chosen])
        energies = np.empty((len(chosen), *SHAPE), np.float32)
        energies[walks] = cache.read(first[chosen[walks]])
        for place in np.flatnonzero(~walks):
            seen = cache.read_outlines(rows[chosen[place]].cached).seen
            energies[place] = seen.mean(0, dtype=np.float32) / 255
        return energies

    samples = Samples(
        person=np.array([row.entry.person for row in rows], str),
        female=np.array([female[row.entry.person] for row in rows], bool),
        view=np.array([row.view for row in rows], np.int16),
        view_known=np.array([row.entry.view is not None for row in rows], bool),
        condition=np.array([row.entry.condition for row in rows], str),
        source=np.array([row.entry.path for row in rows], object),
        digest=np.array([row.digest for row in rows], np.uint64),
        rows=np.arange(len(rows)),
        site=np.array([row.entry.site for row in rows], str),
        is_walk=is_walk,
        by_cutter=np.array([row.kind.by_cutter for row in rows], bool),
        silhouettes=np.array([row.kind.silhouettes * len(row.cached) for row in rows], int),
        read=read,
        read_outlines=lambda row: cache.read_outlines(rows[row].cached),
        origin=found.origin,
        simulated=found.simulated,
    )
    if (unknown := samples.view < 0).any():
        model = Model.load()
        estimates = [
            one for batch in samples[unknown].batches() for one in model.predict_many(batch)
        ]
        samples.view[unknown] = np.array([one.view for one in estimates])
    return samples


def _rows(entries: Sequence[Entry], records: dict[str, Record]) -> list[_Row]:
    """One person's stills from one named camera are one sighting."""
    rows: list[_Row] = []
    sightings: dict[Entry, _Row] = {}
    for entry in entries:
        record = records[entry.path]
        columns = record.rows, _views(entry, record.views), record.digests, record.kinds
        for cached, view, digest, kind in zip(*columns, strict=True):
            row = same = _Row(entry, view, digest, kind, [])
            if entry.camera and not kind.is_walk:
                same = sightings.setdefault(entry._replace(path="", stretch=1), row)
            if same is row:
                rows.append(row)
            same.cached.append(cached)
            same.digest = min(same.digest, digest)
    return rows


def _views(entry: Entry, tracked: Sequence[int | None]) -> list[int]:
    """The angle of each of an entry's walks, or -1. `tracked` is the pipeline's, for a clip."""
    view = entry.estimated_view if entry.view is None else entry.view
    if view is None:
        return [-1 if one is None else one for one in tracked]
    if len(tracked) < 2:
        return [view] * len(tracked)
    # Someone who paces to and fro walks back at the opposite angle.
    back = [one is not None and angle_between(one, view) > 90 for one in tracked]
    return [(view + 180 * turned) % 360 for turned in back]
