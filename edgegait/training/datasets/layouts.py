"""Finding the walks of OU-MVLP and CASIA-B from their file names."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from edgegait.sources.pictures import is_picture
from edgegait.sources.stored_walks import folder_tree
from edgegait.training.datasets import tables
from edgegait.training.datasets.downloads import is_archive

MAX_DEPTH = 8
LAST_TRAINING_ID = 10305
CONDITIONS = {"nm": "normal", "bg": "bag", "cl": "coat"}


class Entry(NamedTuple):
    """A GEI picture, a still, a folder of silhouettes or a clip.

    `view` is None where nobody gave it. A still's width times `stretch` is its true shape.
    """

    path: str
    person: str
    view: int | None
    condition: str = ""
    estimated_view: int | None = None
    site: str = ""
    camera: str = ""
    stretch: float = 1.0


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

    def search(self, folder: Path) -> None:
        for path, layout, match in self._matches(os.path.abspath(folder)):
            named = match.groupdict()
            person, view = str(int(named["person"])), int(named["view"]) % 360
            condition = CONDITIONS[named.get("condition", "nm").lower()]
            walks = self.walks.setdefault(layout, {})
            entry = Entry(path, person, view, condition)
            if walks.setdefault(f"{person}/{condition}/{named['take']}/{view}", entry) != entry:
                self.repeats.append(path)

    def _matches(self, top: str) -> Iterator[tuple[str, Layout, re.Match[str]]]:
        def fail(error: OSError) -> None:
            raise error

        for folder, children, names in folder_tree(top, fail):
            deeper = []
            for name in children:
                if found := match(path := os.path.join(folder, name), is_folder=True):
                    yield path, *found
                elif name not in ("__MACOSX", "lost+found"):
                    deeper.append(name)
            children[:] = deeper if folder.count(os.sep) - top.count(os.sep) < MAX_DEPTH else []
            for name in sorted(names):
                path = os.path.join(folder, name)
                if is_picture(name) and (found := match(path, is_folder=False)):
                    yield path, *found
                elif is_archive(name):
                    self.archives.append(Path(path))
                elif is_table(name):
                    self.tables.append(Path(path))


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


def is_ou_mvlp_test_id(person: str) -> bool:
    return int(person) % 2 == 0 or int(person) > LAST_TRAINING_ID
