"""Working out what a folder, table or archive holds."""

import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from edgegait.errors import InputError
from edgegait.training.datasets import downloads, layouts, listing, skips
from edgegait.training.datasets.energy_cache import cache_folder
from edgegait.training.datasets.layouts import Survey
from edgegait.training.datasets.listing import Listing
from edgegait.training.datasets.skips import Skip
from edgegait.training.progress import Progress

logger = logging.getLogger(__name__)

OFFICIAL_LABELS = {"ou-mvlp": "subject_info_oumvlp", "casia-b": "subjects-info-pub"}
OFFICIAL_SPLIT = "id_list"
LABEL_WORDS = ("subject", "label", "gender")
SIMULATED_SPLIT = b"# Simulated people"
SIMULATED_NAME = re.compile(r"sim\d+-\d{5}")


@dataclass
class Found:
    """`tables` were met among a public set's files: its labels or split may be one."""

    layout: str
    origin: str
    listing: Listing
    tables: list[Path]
    simulated: bool = False


def discover(
    data: Path, cache: str | os.PathLike[str] | None, progress: Progress
) -> tuple[Found, Path]:
    """The walks in `data`, and its folder in the cache."""
    if not data.exists():
        raise InputError(f"{data} does not exist")
    table = _table_of(data)
    folder = cache_folder(data, cache, beside=table is not None)
    found = _from_table(table) if table else _from_names(data, folder, progress)
    if _is_simulated(data, found):
        found.layout, found.simulated = f"simulated people, laid out as {found.layout}", True
    return found, folder


def has_own_labels(data: Path) -> bool:
    """Whether `data` is a table that gives genders, or a folder that holds one."""
    table = _table_of(data)
    rows = listing.read_listing(table).rows if table else []
    return any(row.cells["gender"] for row in rows)


def _table_of(data: Path) -> Path | None:
    return data if layouts.is_table(data.name) and data.is_file() else _own_table(data)


def _is_simulated(data: Path, found: Found) -> bool:
    """`simulate` marks its split file, or else its people's names."""
    if found.origin == "ou-mvlp":
        return any(SIMULATED_SPLIT in file.read_bytes() for file in split_files(data, found))
    return all(SIMULATED_NAME.fullmatch(entry.person) for entry in found.listing.entries)


def _own_table(data: Path, tables: Iterable[Path] | None = None) -> Path | None:
    """The table that lists the walks, among `tables` or else those directly in `data`."""
    if (data / listing.TABLE).is_file():
        return data / listing.TABLE
    listings = sorted(filter(listing.is_listing, tables or _tables_in(data)))
    if len(listings) > 1:
        raise InputError(f"{data} holds several tables, such as {listings[0]}: name one of them")
    return listings[0] if listings else None


def _tables_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if layouts.is_table(path.name))


def _from_names(data: Path, cache: Path, progress: Progress) -> Found:
    survey = _survey(data, cache, progress)
    if not survey.walks:
        if table := _own_table(data, survey.tables):
            return _from_table(table)
        raise InputError(
            f"{data} is not laid out as OU-MVLP or CASIA-B, and has no table "
            f"(such as {listing.TABLE}) with the columns path, person and gender"
        )
    if len({layout.origin for layout in survey.walks}) > 1:
        raise InputError(f"{data} holds both OU-MVLP and CASIA-B: name the folder of one")
    # Never both kinds: a model would learn to tell them apart in place of the genders.
    layout = max(survey.walks, key=lambda one: (len(survey.walks[one]), not one.is_folder))
    if len(survey.walks) > 1:
        logger.warning("%s holds both GEIs and silhouettes: using the %s", data, layout.name)
    repeats = [Skip("repeated", path) for path in survey.repeats]
    walks = listing.Listing(list(survey.walks[layout].values()), skipped=repeats)
    return Found(layout.name, layout.origin, walks, survey.tables)


def _survey(data: Path, cache: Path, progress: Progress) -> Survey:
    survey = Survey()
    progress("Finding walks", 0, None)
    if data.is_dir():
        survey.search(data)
    elif downloads.is_archive(data.name):
        survey.archives.append(data)
    else:
        raise InputError(f"{data} is not a folder, a table or an archive (zip or tar)")
    packed, files = list(survey.archives), count(1)
    if survey.walks:
        # CASIA-B may be half unpacked: take the people who are still in their archives.
        people = {entry.person for walks in survey.walks.values() for entry in walks.values()}
        numbers = {path: path.name.split(".")[0] for path in packed}
        packed = [p for p, n in numbers.items() if n.isdecimal() and str(int(n)) not in people]
    for archive in packed:
        folder = downloads.unpack(
            archive, cache / "unpacked", lambda: progress("Unpacking", next(files), None)
        )
        survey.search(folder)
    return survey


def _from_table(table: Path) -> Found:
    walks = listing.read_listing(table)
    if not walks.entries:
        problems = "; ".join(skips.summary(walks.skipped, table)) or "it has no rows"
        raise InputError(f"{table} lists no usable walk: {problems}")
    # A public set's people are the same people when a table lists them.
    origins = {layouts.origin_of(entry) for entry in walks.entries}
    origin = origins.pop() if len(origins) == 1 else None
    return Found("a table of walks", origin or "own", walks, [])


def _official(name: str, data: Path, found: Found) -> list[Path]:
    """A public set's own file, from within the data or else from beside it."""
    for tables in (found.tables, _tables_in(data.resolve().parent)):
        if named := [table for table in tables if name in table.name.lower()]:
            return named
    return []


def label_files(data: Path, found: Found) -> list[Path]:
    if found.listing.rows:
        return []
    likely = [table for table in found.tables if any(w in table.name.lower() for w in LABEL_WORDS)]
    return _official(OFFICIAL_LABELS[found.origin], data, found) or likely


def split_files(data: Path, found: Found) -> list[Path]:
    return _official(OFFICIAL_SPLIT, data, found)
