"""Writing simulated people as a data set, in the plain layout or OU-MVLP's."""

import csv
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2

from edgegait.errors import InputError
from edgegait.files import atomic_folder
from edgegait.frame import Pixels
from edgegait.simulation.population import sightings
from edgegait.simulation.viewpoint import Mounting

MAX_PEOPLE = 99_999
OU_MVLP_VIEWS = (0, 15, 30, 45, 60, 75, 90, 180, 195, 210, 225, 240, 255, 270)

# Data sets keep clear of the first million seeds, which the shipped models are trained on.
_SEEDS_A_SET = 1_000_000
_PEOPLE_A_TASK = 4
_WALKS_WORTH_A_PROCESS = 400


@dataclass(frozen=True)
class Plan:
    """`repeats` is the number of walks that each person makes at each of `views`."""

    people: int
    views: Sequence[int] = OU_MVLP_VIEWS
    repeats: int = 1
    layout: str = "plain"
    silhouettes: bool = False
    mounting: Mounting = field(default_factory=Mounting)
    condition: str | None = None
    clean: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.people <= MAX_PEOPLE:
            raise InputError(f"a data set holds 1 to {MAX_PEOPLE:,} people, not {self.people:,}")
        if self.layout not in ("plain", "ou-mvlp"):
            raise InputError(f"the layout must be plain or ou-mvlp, not {self.layout!r}")
        if len({view % 360 for view in self.views}) != len(self.views):
            raise InputError("each view may be listed only once")

    @property
    def walks(self) -> int:
        return self.people * len(self.views) * self.repeats


class _Written(NamedTuple):
    number: int
    gender: str
    age: int
    rows: list[tuple[str, str, str, int, str]]


def write_dataset(
    folder: str | os.PathLike[str],
    plan: Plan,
    *,
    jobs: int = 1,
    progress: Callable[[], None] = lambda: None,
) -> None:
    """Make `folder`, which must be new or empty. `progress` is called once for each person."""
    jobs = min(jobs, plan.walks // _WALKS_WORTH_A_PROCESS)
    with atomic_folder(folder) as root:
        people = []
        with _mapping(jobs) as each:
            for person in each(partial(_write_person, root, plan), range(1, plan.people + 1)):
                people.append(person)
                progress()
        if plan.layout == "plain":
            header = ("path", "person", "gender", "view", "condition", "version")
            rows = ((*row, 1) for person in people for row in person.rows)
            _write_table(root / "walks.csv", header, rows)
        else:
            _write_ou_mvlp_tables(root, people)


def _write_person(root: Path, plan: Plan, number: int) -> _Written:
    # Two women, then two men, so that odd and even ids both hold each gender.
    index = number - 1
    seed = (plan.seed + 1) * _SEEDS_A_SET + index - index % 4 + (0, 2, 1, 3)[index % 4]
    walks = sightings(
        seed,
        list(plan.views) * plan.repeats,
        mounting=plan.mounting,
        condition=plan.condition,
        clean=plan.clean,
    )
    name, rows = f"sim{plan.seed}-{number:05d}", []
    for order, walk in enumerate(walks):
        view = walk.viewpoint.view
        take = f"{view:03d}-{order // len(plan.views):02d}"
        if plan.layout == "plain":
            path = f"{name}/{take}"
        else:
            path = f"{'Silhouette_' if plan.silhouettes else 'GEI/'}{take}/{number:05d}"
        if plan.silhouettes:
            for frame, mask in enumerate(walk.masks, 1):
                _write_picture(root / path / f"{frame:04d}.png", mask)
        else:
            path += ".png"
            _write_picture(root / path, walk.energy())
        rows.append((path, name, walk.person.gender, view, walk.condition))
    return _Written(number, walk.person.gender, int(walk.person.body.age), rows)


def _write_picture(path: Path, picture: Pixels) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("a", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def _write_ou_mvlp_tables(root: Path, people: Sequence[_Written]) -> None:
    labels = ((person.number, person.gender[0].upper(), person.age) for person in people)
    _write_table(root / "subject_info_OUMVLP.csv", ("ID", "gender", "age"), labels)
    count = len(people)
    pairs = ((odd, odd + 1) if odd < count else ("", odd) for odd in range(1, count + 1, 2))
    split = root / "ID_list.csv"
    split.write_text("# Simulated people in the layout of OU-MVLP\n\n", encoding="utf-8")
    _write_table(split, ("Training subject ID", " Testing subject ID"), pairs)


@contextmanager
def _mapping(
    jobs: int,
) -> Iterator[Callable[[Callable[[int], _Written], Iterable[int]], Iterator[_Written]]]:
    if jobs <= 1:
        yield map
        return
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _prepare_worker)
    try:
        yield partial(pool.map, chunksize=_PEOPLE_A_TASK)
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    cv2.setNumThreads(1)
