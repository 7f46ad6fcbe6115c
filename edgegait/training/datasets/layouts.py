"""Finding the walks of OU-MVLP and CASIA-B from their file names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from edgegait.sources.pictures import is_picture
from edgegait.training.datasets import tables
from edgegait.training.datasets.downloads import is_archive

MAX_DEPTH = 8
CONDITIONS = {"nm": "normal", "bg": "bag", "cl": "coat"}


class Entry(NamedTuple):
    """A GEI picture, a folder of silhouettes or a clip. `view` is None where nobody gave it."""

    path: str
    person: str
    view: int | None
    condition: str = ""
    estimated_view: int | None = None


class Layout(NamedTuple):
    origin: str
    name: str
    is_folder: bool
    pattern: re.Pattern[str]


def _layout(origin: str, name: str, is_folder: bool, pattern: str) -> Layout:
    parts = {
        "VIEW": r"(?P<view>[0-3]\d\d)",
        "TAKE": r"(?P<take>\d\d)",
        "CONDITION": r"(?P<condition>nm|bg|cl)",
    }
    for word, part in parts.items():
        pattern = pattern.replace(word, part)
    return Layout(origin, name, is_folder, re.compile(f"/{pattern}$", re.IGNORECASE))


LAYOUTS = (
    _layout("ou-mvlp", "OU-MVLP GEIs", False, r"(?:GEI_)?VIEW-TAKE/(?P<person>\d+)\.\w+"),
    _layout("ou-mvlp", "OU-MVLP silhouettes", True, r"Silhouette_VIEW-TAKE/(?P<person>\d+)"),
    _layout(
        "casia-b",
        "CASIA-B GEIs",
        False,
        r"(?P<person>\d{3})[-/]CONDITION-TAKE[-/]VIEW\.\w+",
    ),
    _layout("casia-b", "CASIA-B silhouettes", True, r"(?P<person>\d{3})/CONDITION-TAKE/VIEW"),
)


@dataclass
class Survey:
    """What some folders hold. Walks are keyed by person, condition, take and view."""

    walks: dict[Layout, dict[str, Entry]] = field(default_factory=dict)
    repeats: list[str] = field(default_factory=list)
    archives: list[Path] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)
    _visited: set[str] = field(default_factory=set)

    def search(self, folder: Path) -> None:
        for path, layout, match in self._matches(os.path.abspath(folder), 0):
            named = match.groupdict()
            person, view = str(int(named["person"])), int(named["view"]) % 360
            condition = CONDITIONS[named.get("condition", "nm").lower()]
            walks = self.walks.setdefault(layout, {})
            entry = Entry(path, person, view, condition)
            if walks.setdefault(f"{person}/{condition}/{named['take']}/{view}", entry) != entry:
                self.repeats.append(path)

    def _matches(self, folder: str, depth: int) -> Iterator[tuple[str, Layout, re.Match[str]]]:
        with os.scandir(folder) as listing:
            children = sorted(listing, key=lambda child: child.name)
        for child in children:
            if child.name.startswith((".", "__MACOSX", "lost+found")):
                continue
            is_folder = child.is_dir()
            if (is_folder or is_picture(child.name)) and (found := match(child.path, is_folder)):
                yield child.path, *found
            elif is_folder and depth < MAX_DEPTH:
                yield from self._matches_once(child.path, depth + 1)
            elif is_archive(child.name):
                self.archives.append(Path(child.path))
            elif is_table(child.name):
                self.tables.append(Path(child.path))

    def _matches_once(self, folder: str, depth: int) -> Iterator[tuple[str, Layout, re.Match[str]]]:
        """Follow links, but not round a loop."""
        real = os.path.realpath(folder)
        if real not in self._visited:
            self._visited.add(real)
            yield from self._matches(folder, depth)
            self._visited.remove(real)


def match(path: str, is_folder: bool) -> tuple[Layout, re.Match[str]] | None:
    """The public layout whose walks are named like this path, if any."""
    tail = path[-48:].replace(os.sep, "/")
    for layout in LAYOUTS:
        if layout.is_folder == is_folder and (found := layout.pattern.search(tail)):
            return layout, found
    return None


def is_table(name: str) -> bool:
    """Whether a file is named like a table, and is no editor's lock file."""
    return name.lower().endswith(tables.SUFFIXES) and not name.startswith((".", "~$"))


def origin_of(entry: Entry) -> str | None:
    """The public set that a listed walk comes from, going by its path and person."""
    found = match(entry.path, os.path.isdir(entry.path))
    return found[0].origin if found and str(int(found[1]["person"])) == entry.person else None
