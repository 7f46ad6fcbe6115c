"""The plain layout: a table that lists clips, folders of silhouettes, GEIs or stills."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from edgegait.errors import InputError
from edgegait.training.datasets import labels
from edgegait.training.datasets.layouts import CONDITIONS, Entry
from edgegait.training.datasets.skips import Skip
from edgegait.training.datasets.tables import Row, plain, read_rows, read_sheets

TABLE = "walks.csv"
VERSION = 1

HEADINGS = {
    "path": ("path", "filepath", "file", "filename", "clip", "video", "folder", "gei", "image"),
    # Beside a name, a column called "id" is likelier to number the rows than the people.
    "person": (*labels.NUMBERED, *labels.NAMED, "name", "id"),
    "gender": labels.GENDER,
    "view": ("view", "angle", "viewangle", "viewingangle", "viewdeg", "angledeg"),
    "condition": ("condition",),
    "split": ("split", "set"),
    "estimated_view": ("estimatedview",),
    "version": ("version",),
    "site": ("site",),
    "camera": ("camera", "cameraid", "cam"),
    "stretch": ("stretch",),
}
REQUIRED = ("path", "person")
TESTED = {"train": False, "training": False, "test": True, "testing": True}


@dataclass
class Listing:
    """`sides` tells who is kept for testing, where the table says."""

    entries: list[Entry] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    sides: dict[str, bool] = field(default_factory=dict)
    skipped: list[Skip] = field(default_factory=list)


def is_listing(table: Path) -> bool:
    try:
        return bool(read_sheets(table, HEADINGS, REQUIRED))
    except InputError:
        return False


def read_listing(table: Path) -> Listing:
    """Read the table. Its paths start from its own folder."""
    listing = Listing()
    earlier: dict[str, tuple[Entry, Row]] = {}
    folder = os.path.dirname(os.path.abspath(table))
    for row in read_rows(table, HEADINGS, REQUIRED):
        cells, person = row.cells, plain(row.cells["person"])
        if (path := _locate(folder, cells["path"])) is None:
            # With no person either, it is a note or a total.
            if person:
                listing.skipped.append(Skip("missing", f"{row.place}: {cells['path']}"))
            continue
        if not person:
            listing.skipped.append(Skip("nameless", f"{row.place}: {cells['path']}"))
            continue
        if plain(cells["version"]) not in ("", str(VERSION)):
            raise InputError(
                f"{row.place}: version {cells['version']} is not {VERSION}: upgrade edgegait"
            )
        condition = CONDITIONS.get(plain(cells["condition"]), plain(cells["condition"]))
        view, estimated = _angle(row, "view"), _angle(row, "estimated_view")
        place = plain(cells["site"]), plain(cells["camera"])
        entry = Entry(path, person, view, condition, estimated, *place, _stretch(row))
        first, first_row = earlier.setdefault(path, (entry, row))
        if first != entry:
            raise InputError(f"{first_row.place} and {row.place} disagree about {cells['path']}")
        listing.rows.append(row)
        if first_row is row:
            listing.entries.append(entry)
        else:
            listing.skipped.append(Skip("repeated", f"{row.place}: {cells['path']}"))
        if side := plain(cells["split"]):
            if side not in TESTED:
                raise InputError(f"{row.place}: split must be train or test, not {side!r}")
            labels.assign(listing.sides, person, TESTED[side], row.place)
    return listing


def _locate(folder: str, written: str) -> str | None:
    """The file that a cell names, though Windows or macOS may have written it."""
    path = os.path.expanduser(written.replace("\\", "/"))
    spellings = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    paths = (os.path.normpath(os.path.join(folder, one)) for one in spellings if one)
    return next(filter(os.path.exists, paths), None)


def _angle(row: Row, column: str) -> int | None:
    text = plain(row.cells[column].replace("\N{MASCULINE ORDINAL INDICATOR}", ""))
    if text in labels.NO_LABEL:
        return None
    number = re.fullmatch(r"([-+]?\d{1,3}(?:[.,]\d+)?) ?(?:°|deg|degrees)?", text)
    if not number or abs(degrees := float(number[1].replace(",", "."))) > 360:
        raise InputError(f"{row.place}: the view must be 0 to 359 degrees, not {text!r}")
    return round(degrees) % 360


def _stretch(row: Row) -> float:
    text = plain(row.cells["stretch"])
    if text in labels.NO_LABEL:
        return 1.0
    text = text.replace(",", ".")
    if not (re.fullmatch(r"\d*\.?\d+", text) and 0.2 <= float(text) <= 5):
        raise InputError(f"{row.place}: the stretch must be a number from 0.2 to 5, not {text!r}")
    return float(text)
