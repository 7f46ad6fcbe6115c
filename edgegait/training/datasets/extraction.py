"""From pictures, stills, folders of masks and clips to GEIs and silhouettes, in parallel."""

import hashlib
import os
import stat
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from edgegait.config import Config
from edgegait.energy import Silhouettes, fit_energy
from edgegait.errors import InputError, SourceError
from edgegait.events import Energy, Walk
from edgegait.frame import MAX_SIDE, Pixels
from edgegait.sources import pictures
from edgegait.training.datasets.company import Company
from edgegait.training.datasets.energy_cache import (
    EnergyCache,
    Extracted,
    Item,
    Kind,
    Record,
    encode,
)
from edgegait.training.datasets.skips import MIN_FRAMES, Skip, Why
from edgegait.training.datasets.stamps import (
    default_model_stamp,
    file_state,
    front_end_stamp,
    stamp,
)
from edgegait.training.identity import content_digest, energy_digest
from edgegait.training.outlines import KEPT, Outlines, companion, read_companion
from edgegait.training.progress import Progress, no_progress
from edgegait.workers import parallel_map

if TYPE_CHECKING:
    from edgegait.training.datasets.stills import Outliner

PICTURES_A_TASK = 128
SAVE_SECONDS = 1.0


def _read(path: str, if_empty: Why, skipped: list[Skip]) -> Pixels | None:
    """A picture, unless it has to join `skipped`."""
    try:
        picture = pictures.read_picture(path)
    except InputError:
        picture = None
    if picture is None or max(picture.shape) > MAX_SIDE:
        skipped.append(Skip("unreadable", path))
    elif not cv2.hasNonZero(picture):
        skipped.append(Skip(if_empty, path))
    else:
        return picture
    return None


def _outliner(teacher: Path | None) -> "Outliner":
    from edgegait.training.datasets.stills import Outliner

    return Outliner(teacher)


class _Extractor:
    def __init__(
        self,
        config: Config,
        known: dict[str, Record],
        stretches: Mapping[str, float],
        teacher: Path | None,
    ) -> None:
        self.config, self.known, self.stretches, self.teacher = config, known, stretches, teacher
        # At once for a teacher, so that a wrong file is not blamed on the first still.
        self._outliner = _outliner(teacher) if teacher else None
        self.stopping = threading.Event()
        self.method, self.model = front_end_stamp(), default_model_stamp()

    def __call__(self, paths: Sequence[str]) -> list[Extracted]:
        """Extract those of `paths` that are new or have changed."""
        fresh = []
        for path in paths:
            found = Extracted(path, "", [], [])
            try:
                current, read = self._inspect(path)
                if path in self.known and self.known[path].stamp == current:
                    continue
                found = found._replace(stamp=current)
                read(found)
            except OSError:
                found.skipped.append(Skip("unreadable", path))
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
            fresh.append(found)
        return fresh

    def _inspect(self, path: str) -> tuple[str, Callable[[Extracted], None]]:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            with os.scandir(path) as files:
                frames = {
                    file.path: file_state(file.stat())
                    for file in files
                    if pictures.is_picture(file.name)
                }
            # A mean needs no particular order, only the same one each time.
            return stamp(self.method, sorted(frames.items())), partial(self._folder, sorted(frames))
        if pictures.is_picture(os.path.basename(path)):
            beside = companion(path)
            states = file_state(status), beside.exists() and file_state(beside.stat())
            how = self.stretches.get(path, 1.0), self.teacher is not None
            return stamp(self.method, states, how), self._picture
        if not stat.S_ISREG(status.st_mode):
            raise SourceError(f"{path} is not a file")
        return stamp(self.method, file_state(status), self.config, self.model), self._clip

    def _picture(self, found: Extracted) -> None:
        if (picture := _read(found.path, "empty_picture", found.skipped)) is None:
            return
        if pictures.is_photograph(found.path, picture):
            return self._still(found)
        energy, outlines, masks = fit_energy(picture), None, "mixture"
        if companion(found.path).exists():
            outlines, masks = read_companion(found.path)
        _keep(found, energy, outlines, energy_digest(energy), masks=masks)

    def _still(self, found: Extracted) -> None:
        self._outliner = self._outliner or _outliner(None)
        still = pictures.read_still(found.path)
        digest = content_digest([still.tobytes()])
        if outlines := self._outliner(still, self.stretches.get(found.path, 1.0), digest):
            _keep(found, None, outlines, digest)
        else:
            found.skipped.append(Skip("nobody", found.path))

    def _folder(self, paths: list[str], found: Extracted) -> None:
        frames = (_read(path, "empty_frame", found.skipped) for path in paths)
        masks = (frame for frame in frames if frame is not None)
        first = list(islice(masks, MIN_FRAMES))
        if len(first) == MIN_FRAMES and not pictures.is_silhouette(first[-1]):
            return found.skipped.append(Skip("not_silhouettes", found.path))
        summed, kept, every = Silhouettes(), [], len(paths) // (2 * KEPT) + 1
        for mask in chain(first, masks):
            if summed.add(mask) and (summed.count - 1) % every == 0:
                kept.append(summed.latest.copy())
        if summed.count < MIN_FRAMES:
            return found.skipped.append(Skip("short", found.path))
        digest = content_digest(map(np.ndarray.tobytes, first))
        _keep(found, summed.energy(), Outlines.of_walk(kept), digest)

    def _clip(self, found: Extracted) -> None:
        from edgegait.pipeline import Pipeline
        from edgegait.sources import open_source

        company = Company()
        # From the file, not its GEIs, which change with the settings and with edgegait.
        with open(found.path, "rb") as file:
            digest = content_digest([hashlib.file_digest(file, "sha256").digest()])

        def on_walk(walk: Walk) -> None:
            if company.alone(walk.track):
                outlines = Outlines.of_walk(walk.silhouettes) if walk.silhouettes else None
                _keep(found, walk.energy, outlines, digest, walk.view, walk.masks)
            else:
                found.skipped.append(Skip("in_company", f"{found.path} track {walk.track}"))

        pipeline = Pipeline(config=self.config, on_walk=on_walk)
        with open_source(found.path) as frames:
            for frame in frames:
                if self.stopping.is_set():
                    return
                company.watch(pipeline.process(frame))
        pipeline.flush()
        if not found.items and not found.skipped:
            found.skipped.append(Skip("no_walk", found.path))


def _keep(
    found: Extracted,
    energy: Energy | None,
    outlines: Outlines | None,
    digest: int,
    view: int | None = None,
    masks: str = "mixture",
) -> None:
    kind = Kind(energy is not None, masks == "cutter", len(outlines.seen) if outlines else 0)
    stored = b"" if energy is None else encode(energy), outlines.packed() if outlines else b""
    found.items.append(Item(*stored, view, digest, kind))


def _tasks(paths: Sequence[str]) -> list[list[str]]:
    """A picture is too little work to hand over alone."""
    small = [path for path in paths if path.lower().endswith(pictures.SUFFIXES)]
    large = [[path] for path in paths if not path.lower().endswith(pictures.SUFFIXES)]
    starts = range(0, len(small), PICTURES_A_TASK)
    return large + [small[start : start + PICTURES_A_TASK] for start in starts]


def extract(
    paths: Sequence[str],
    cache: EnergyCache,
    *,
    config: Config | None = None,
    stretches: Mapping[str, float] | None = None,
    teacher: Path | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> dict[str, Record]:
    """Bring the cache up to date with `paths`. An interruption loses a second's work."""
    records = cache.records(set(paths))
    extractor = _Extractor(config or Config(), dict(records), stretches or {}, teacher)
    tasks = _tasks(paths)
    unsaved: list[Extracted] = []
    done, saved = 0, time.monotonic()
    with parallel_map(extractor, tasks, threads) as results:
        try:
            for task, fresh in zip(tasks, results, strict=True):
                unsaved += fresh
                if time.monotonic() - saved > SAVE_SECONDS:
                    records |= cache.store(unsaved)
                    unsaved, saved = [], time.monotonic()
                done += len(task)
                progress("Reading walks", done, len(paths))
        finally:
            extractor.stopping.set()
            records |= cache.store(unsaved)
    return records
