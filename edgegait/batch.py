"""Estimates for many GEI pictures and folders of silhouettes."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from edgegait.errors import InputError
from edgegait.events import Estimate
from edgegait.model import Model
from edgegait.sources.pictures import (
    is_picture,
    is_silhouette,
    natural_key,
    read_energy,
    read_picture,
)

Results = list[tuple[str, Estimate | InputError]]

CHUNK = 64
MAX_THREADS = 4
SAMPLED_PICTURES = 5


def find_walks(path: str) -> list[str]:
    """The GEI pictures and silhouette folders at or under `path`; itself if there are none."""
    walks: list[str] = []
    seen: set[str] = set()

    def unreadable(error: OSError) -> None:
        walks.append(error.filename)

    for folder, children, names in os.walk(path, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted((c for c in children if not c.startswith(".")), key=natural_key)
        names = sorted(filter(is_picture, names), key=natural_key)
        pictures = [os.path.join(folder, name) for name in names]
        walks += [folder] if len(pictures) > 1 and _are_silhouettes(pictures) else pictures
    return walks or [path]


def _are_silhouettes(paths: Sequence[str]) -> bool:
    """Averaging a folder of different people's GEIs would give one answer, about nobody."""
    votes, blank = [], False
    # From the middle outwards: a walk's first and last frames are often empty.
    for index in sorted(range(len(paths)), key=lambda index: abs(2 * index - len(paths))):
        try:
            picture = read_picture(paths[index])
        except InputError:
            continue
        if not picture.any():
            blank = True
            continue
        votes.append(is_silhouette(picture))
        if not votes[0] or len(votes) == SAMPLED_PICTURES:
            break
    return 2 * sum(votes) > len(votes) if votes else blank


def estimate_paths(model: Model, paths: Sequence[str], view: int | None) -> Iterator[Results]:
    """Each path's estimate, or why it has none: in order, a few at a time, on several cores."""
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    size = max(1, min(CHUNK, len(paths) // (4 * threads)))
    waiting: deque[Future[Results]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for start in range(0, len(paths), size):
            waiting.append(pool.submit(_estimate, model, paths[start : start + size], view))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _estimate(model: Model, paths: Sequence[str], view: int | None) -> Results:
    energies = np.empty((len(paths), 128, 88), np.float32)
    errors: dict[int, InputError] = {}
    for index, path in enumerate(paths):
        try:
            energies[index - len(errors)] = read_energy(path)
        except InputError as error:
            errors[index] = error
    count = len(paths) - len(errors)
    views = None if view is None else [view] * count
    estimates = iter(model.predict_many(energies[:count], views) if count else [])
    return [(path, errors.get(index) or next(estimates)) for index, path in enumerate(paths)]
