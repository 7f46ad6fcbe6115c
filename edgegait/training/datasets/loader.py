"""Loading a labelled data set, whatever its layout."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgegait.config import Config
from edgegait.errors import InputError
from edgegait.files import atomic_path
from edgegait.training.datasets import skips
from edgegait.training.datasets.cached_samples import cached_samples
from edgegait.training.datasets.discovery import Found, discover, label_files, split_files
from edgegait.training.datasets.energy_cache import EnergyCache
from edgegait.training.datasets.extraction import extract
from edgegait.training.datasets.labels import Codes, genders, label_rows, read_split
from edgegait.training.datasets.layouts import LAST_TRAINING_ID, is_ou_mvlp_test_id
from edgegait.training.datasets.skips import Skip
from edgegait.training.datasets.tables import plain
from edgegait.training.progress import Progress, no_progress
from edgegait.training.samples import Samples, Selection

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Dataset:
    """`tested` marks the walks of the test people, where the data has a split."""

    samples: Samples
    name: str
    layout: str
    tested: Selection | None
    skipped: list[Skip]
    skipped_list: Path

    def sides(self) -> tuple[Samples, Samples]:
        """The walks for training and those for testing."""
        if self.tested is None or self.tested.all():
            raise InputError("the split leaves nobody to train on: use --no-split")
        return self.samples[~self.tested], self.samples[self.tested]

    def describe(self) -> dict[str, object]:
        women, men = self.samples.headcount()
        return {
            "name": self.name,
            "origin": self.samples.origin,
            "layout": self.layout,
            "simulated": self.samples.simulated,
            "women": women,
            "men": men,
            "walks": len(self.samples),
            "stills": int(self.samples.silhouettes[~self.samples.is_walk].sum()),
            "skipped": {why: len(items) for why, items in skips.grouped(self.skipped).items()},
            "skipped_list": str(self.skipped_list),
        }


def load(
    data: PathLike,
    labels: PathLike | None = None,
    *,
    split: PathLike | bool = True,
    codes: Codes | None = None,
    config: Config | None = None,
    teacher: PathLike | None = None,
    cache: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Dataset:
    """Read a folder, table or archive of labelled walks or stills.

    split: a file like ID_list.csv; or True for the data's own split, or False for none.
    codes: what the values of an ambiguous gender column mean.
    config: the pipeline's settings, for clips.
    teacher: the wheel of mediapipe 0.10.21, which outlines stills better than the cutter does.
    """
    data = Path(data)
    found, folder = discover(data, cache, progress)
    skipped = found.listing.skipped
    female = _label(data, found, labels, codes)
    entries = [entry for entry in found.listing.entries if entry.person in female]
    if sides := _sides(data, found, split):
        skipped += _people("unsplit", female.keys() - sides.keys())
        entries = [entry for entry in entries if entry.person in sides]

    store = EnergyCache(folder)
    paths = [entry.path for entry in entries]
    records = extract(
        paths,
        store,
        config=config,
        stretches={entry.path: entry.stretch for entry in entries},
        teacher=Path(teacher) if teacher else None,
        threads=threads,
        progress=progress,
    )
    skipped += [skip for path in paths for skip in records[path].skipped]
    samples = cached_samples(entries, records, female, store, found)
    with atomic_path(listed := folder / "skipped.txt") as partial:
        lines = "".join(f"{why}\t{what}\n" for why, what in skipped)
        partial.write_text(lines, "utf-8", "surrogateescape")
    if not len(samples):
        raise InputError(f"{data} has no usable walk: {'; '.join(skips.summary(skipped, data))}")
    if not (teacher or samples.is_walk.all()):
        logger.warning("%s: stills are outlined far better with --teacher", data)
    tested = np.array([sides.get(person, False) for person in samples.person.tolist()])
    name = data.resolve().name
    layout = found.layout if samples.is_walk.any() else "a table of stills"
    return Dataset(samples, name, layout, tested if tested.any() else None, skipped, listed)


def join(parts: Sequence[Dataset]) -> Dataset:
    """Several data sets as one. If any has a split, the people of the others all train."""
    if len(parts) == 1:
        return parts[0]
    names = [part.name for part in parts]
    names = [f"{one} {at}" if names.count(one) > 1 else one for at, one in enumerate(names, 1)]
    samples = Samples.joined({name: part.samples for name, part in zip(names, parts, strict=True)})
    sides = [np.zeros(len(p.samples), bool) if p.tested is None else p.tested for p in parts]
    tested = np.isin(samples.person, samples.person[np.concatenate(sides)])
    return Dataset(
        samples,
        " + ".join(names),
        " + ".join(dict.fromkeys(part.layout for part in parts)),
        tested if tested.any() else None,
        [skip for part in parts for skip in part.skipped],
        parts[0].skipped_list,
    )


def _label(
    data: Path, found: Found, labels: PathLike | None, codes: Codes | None
) -> dict[str, bool]:
    files = [Path(labels)] if labels else label_files(data, found)
    rows = [row for file in files for row in label_rows(file)]
    people = {entry.person for entry in found.listing.entries}
    if not files and not any(row.cells["gender"] for row in found.listing.rows):
        raise InputError(f"found no genders for {data}: name a label file with --labels")
    female = genders(found.listing.rows + rows, people, codes)
    named = {plain(row.cells["person"]) for row in rows if row.cells["gender"]} - {""}
    if not female:
        raise InputError(
            f"no label matches anyone in {data}: its people are {_examples(people)}; "
            f"those with labels are {_examples(named)}"
        )
    found.listing.skipped += _people("unlabelled", people - female.keys())
    found.listing.skipped += _people("unmatched_label", named - people)
    return female


def _sides(data: Path, found: Found, split: PathLike | bool) -> dict[str, bool]:
    """Whether each person is kept for testing; empty where there is no split."""
    if split is False:
        return {}
    if split is not True:
        return read_split(Path(split))
    if found.listing.rows or found.origin != "ou-mvlp":
        return found.listing.sides
    if files := split_files(data, found):
        return read_split(files[0])
    logger.warning("found no ID_list.csv: odd ids up to %d train, the rest test", LAST_TRAINING_ID)
    people = {entry.person for entry in found.listing.entries}
    return {one: is_ou_mvlp_test_id(one) for one in people}


def _people(why: skips.Why, people: Iterable[str]) -> list[Skip]:
    return [Skip(why, person) for person in sorted(people, key=lambda name: (len(name), name))]


def _examples(people: set[str]) -> str:
    return ", ".join(sorted(people)[:3]) + (", ..." if len(people) > 3 else "") or "nobody"
