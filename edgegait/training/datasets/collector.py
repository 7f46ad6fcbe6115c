"""Recording a volunteer's walks as GEIs in the plain layout."""

import csv
import os
import re
from collections.abc import Callable, Sequence
from itertools import count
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
from edgegait.training.datasets.tables import Row, Sheet, plain, read_rows, read_sheets

COLUMNS = ("path", "person", "gender", "view", "condition", "estimated_view", "version")
# A spreadsheet would run text that began with = + - or @.
NAME = re.compile(r"\w[\w .'-]{0,63}")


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
        person, condition = person.strip(), condition.strip()
        for option, text in (("person", person), ("condition", condition or "normal")):
            if not NAME.fullmatch(text):
                raise InputError(
                    f"the {option} takes up to 64 letters, digits, spaces and _ . ' -, "
                    f"beginning with a letter or digit, not {text!r}"
                )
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
        if self.table.exists():
            rows = [*read_rows(self.table, HEADINGS, REQUIRED), Row("--gender", self._cells)]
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
            picture = self._save_picture(walk, {cell for row in sheet.grid for cell in row})
            estimated = "" if self._cells["view"] or walk.view is None else str(walk.view)
            self._add_row(sheet, {"path": picture, "estimated_view": estimated, **self._cells})
        self.saved += 1
        self._on_saved(self.folder / picture, walk)

    def _sheet(self) -> Sheet:
        """The table as it is now: its owner may have edited it."""
        if self.table.exists():
            return read_sheets(self.table, HEADINGS, REQUIRED)[0]
        return Sheet(TABLE, [list(COLUMNS)], 1, {name: at for at, name in enumerate(COLUMNS)})

    def _save_picture(self, walk: Walk, listed: set[str]) -> str:
        own = re.sub(r"\W+", "-", plain(self._cells["person"]))
        (self.folder / own).mkdir(exist_ok=True)
        names = (f"{own}/{number:04}.png" for number in count(1))
        name = next(n for n in names if n not in listed and not (self.folder / n).exists())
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
