"""Recording a volunteer's walks as GEIs and silhouettes in the plain layout."""

import csv
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain, count
from pathlib import Path

import cv2
import numpy as np

from edgegait.errors import InputError
from edgegait.events import Event, Walk
from edgegait.files import atomic_path
from edgegait.outputs.base import Camera, Output
from edgegait.training.datasets import labels
from edgegait.training.datasets.company import Company
from edgegait.training.datasets.listing import HEADINGS, REQUIRED, TABLE, VERSION
from edgegait.training.datasets.locks import locked
from edgegait.training.datasets.tables import Row, Sheet, plain, read_sheets, rows_of
from edgegait.training.outlines import companion, save_companion

COLUMNS = ("path", "person", "gender", "view", "condition", "estimated_view", "version")
MAX_NAME = 64
# Beside letters, marks, digits and other scripts' punctuation. The last two join letters.
NAME_SIGNS = " _.,'-()&\u200c\u200d"
PICTURE = re.compile(r"([^/\\.]+)/\d{4,}\.png")


def _name(text: str, option: str) -> str:
    """`text` as it is stored. A spreadsheet would run a cell that began with = + - or @."""
    text = " ".join(unicodedata.normalize("NFC", text).split())

    def allowed(sign: str) -> bool:
        kind = unicodedata.category(sign)[0]
        return kind in "LMN" or sign in NAME_SIGNS or (kind == "P" and not sign.isascii())

    if not (len(text) <= MAX_NAME and re.match(r"\w", plain(text)) and all(map(allowed, text))):
        raise InputError(
            f"the {option} takes up to {MAX_NAME} letters, digits, spaces and _ . , ' - ( ) &, "
            f"beginning with a letter or digit, not {text!r}"
        )
    return text


def _utf_8(content: bytes) -> str:
    return content.decode("utf-8-sig")


class Collector(Output):
    """Give it to a Runner as an output, and its `on_walk` too.

    Each walk is on disk, picture first and then its row, before the next frame is read.
    `view` is the angle that the volunteer walks at, if that is known.
    """

    def __init__(
        self,
        folder: Path,
        person: str,
        gender: str,
        *,
        view: int | None = None,
        condition: str = "",
        in_company: bool = False,
        on_saved: Callable[[Path, Walk], None] = lambda path, walk: None,
    ) -> None:
        person = _name(person, "person")
        condition = _name(condition, "condition") if condition.strip() else ""
        if plain(gender) not in labels.WORDS:
            raise InputError(f"the gender must be female or male, not {gender!r}")
        self.folder, self.table = folder, folder / TABLE
        self.saved = self.passed_over = 0
        self._cells = {
            "person": person,
            "gender": "female" if labels.WORDS[plain(gender)] else "male",
            "view": "" if view is None else str(view),
            "condition": condition,
            "version": str(VERSION),
        }
        self._company = None if in_company else Company()
        self._on_saved = on_saved
        rows = [*rows_of([self._sheet()], HEADINGS), Row("--gender", self._cells)]
        labels.genders(rows, {plain(person)}, None)

    def open(self, cameras: Sequence[Camera]) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if not os.access(self.folder, os.W_OK):
            raise InputError(f"cannot write in {self.folder}")

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        if self._company:
            self._company.watch(events)

    def on_walk(self, walk: Walk) -> None:
        if self._company and not self._company.alone(walk.track):
            self.passed_over += 1
            return
        # Several cameras may collect into one folder.
        with locked(self.folder):
            sheet = self._sheet()
            picture = self._save_picture(walk, sheet)
            estimated = "" if self._cells["view"] or walk.view is None else str(walk.view)
            self._add_row(sheet, {"path": picture, "estimated_view": estimated, **self._cells})
        self.saved += 1
        self._on_saved(self.folder / picture, walk)

    def _sheet(self) -> Sheet:
        """The table as it is now: its owner may have edited it."""
        if not self.table.exists():
            return Sheet(TABLE, [list(COLUMNS)], 1, {name: at for at, name in enumerate(COLUMNS)})
        try:
            return read_sheets(self.table, HEADINGS, REQUIRED, decode=_utf_8)[0]
        except UnicodeDecodeError as error:
            raise InputError(f"to add to {self.table}, save it as CSV in UTF-8") from error

    def _own_folder(self, sheet: Sheet) -> str:
        """A folder that holds nobody else's walks, so that deleting it erases only this person."""
        person = plain(self._cells["person"])
        theirs, taken = [], set()
        for row in rows_of([sheet], HEADINGS):
            if plain(row.cells["person"]) != person:
                taken.add(plain(re.split(r"[/\\]", row.cells["path"].removeprefix("./"))[0]))
            elif picture := PICTURE.fullmatch(row.cells["path"]):
                theirs.append(picture[1])
        # Any file system takes these characters, and 255 bytes of them.
        name = re.sub(r'[./\\:*?"<>|]', "_", person)[:60].strip()
        names = chain(theirs, [name], (f"{name} ({number})" for number in count(2)))
        return next(one for one in names if plain(one) not in taken)

    def _save_picture(self, walk: Walk, sheet: Sheet) -> str:
        own, listed = self._own_folder(sheet), {cell for row in sheet.grid for cell in row}
        (self.folder / own).mkdir(exist_ok=True)
        names = (f"{own}/{number:04}.png" for number in count(1))
        name = next(n for n in names if n not in listed and not (self.folder / n).exists())
        companion(self.folder / name).unlink(missing_ok=True)
        if walk.silhouettes:
            save_companion(self.folder / name, walk.silhouettes, walk.masks)
        with atomic_path(self.folder / name) as partial:
            pixels = np.rint(walk.energy * 255).astype(np.uint8)
            partial.write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
        return name

    def _add_row(self, sheet: Sheet, cells: dict[str, str]) -> None:
        header = sheet.grid[sheet.start - 1]
        header += [""] * (max(map(len, sheet.grid)) - len(header))
        row = [""] * len(header)
        for column, text in cells.items():
            if column in sheet.columns:
                row[sheet.columns[column]] = text
            elif text:
                header.append(column)
                row.append(text)
        with (
            atomic_path(self.table) as partial,
            partial.open("w", encoding="utf-8", newline="") as file,
        ):
            csv.writer(file, lineterminator="\n").writerows([*sheet.grid, row])
