"""Extracted GEIs on disk, so that a run resumes and a data set need not fit in memory."""

import hashlib
import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgegait.energy import SHAPE
from edgegait.errors import InputError
from edgegait.events import Energy
from edgegait.files import cache_home
from edgegait.training.datasets.skips import Skip

FILE = "energies-1.sqlite"
SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sources (path BLOB PRIMARY KEY, stamp TEXT, record TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS energies (id INTEGER PRIMARY KEY AUTOINCREMENT, pixels BLOB);
"""
PIXELS = SHAPE[0] * SHAPE[1]


class Extracted(NamedTuple):
    """What one file or folder gave. `stamp` changes whenever the source does."""

    path: str
    stamp: str
    energies: list[bytes]
    views: list[int | None]
    digests: list[int]
    skipped: list[Skip]


class Record(NamedTuple):
    """An `Extracted` whose GEIs are in the cache, at `rows`."""

    stamp: str
    rows: list[int]
    views: list[int | None]
    digests: list[int]
    skipped: list[Skip]


def cache_folder(
    data: Path, root: str | os.PathLike[str] | None = None, *, beside: bool = False
) -> Path:
    """A private folder for what is made from `data`, under `root` if that is given.

    With `beside` it lies in the data's own folder, so that deleting that erases every GEI.
    """
    data = data.resolve()
    own = data if data.is_dir() else data.parent
    if beside and root is None and os.access(own, os.W_OK):
        folder = own / ".edgegait-cache"
    else:
        digest = hashlib.sha256(os.fsencode(data)).hexdigest()[:12]
        folder = Path(root or cache_home() / "data") / f"{data.name[:40]}-{digest}"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder} ({error.strerror}): use --cache") from error
    return folder


def encode(energy: Energy) -> bytes:
    """A byte a pixel where that loses nothing, as for most pictures; else two."""
    small = (energy * 255 + 0.5).astype(np.uint8)
    if np.array_equal(small / np.float32(255), energy):
        return small.tobytes()
    return (energy * 65535 + 0.5).astype("<u2").tobytes()


class EnergyCache:
    """One data set's GEIs. Any thread may read."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._lock = threading.Lock()
        with self._guarded():
            self._database = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.executescript(SCHEMA)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise InputError(
                f"cannot use the cache {self.path} ({error}): delete it, or use --cache"
            ) from error

    def records(self, wanted: Collection[str]) -> dict[str, Record]:
        """What is known of the `wanted` paths. Sources that were deleted are erased."""
        records = {}
        with self._guarded(), self._database:
            for key, stamp, text in self._database.execute("SELECT * FROM sources").fetchall():
                if (path := os.fsdecode(key)) in wanted:
                    records[path] = _record(stamp, text)
                elif not os.path.exists(path):
                    self._erase(key)
        return records

    def store(self, batch: Iterable[Extracted]) -> dict[str, Record]:
        """Keep all of `batch`, or none of it."""
        records = {}
        execute = self._database.execute
        with self._guarded(), self._database:
            execute("BEGIN IMMEDIATE")
            for path, stamp, energies, views, digests, skipped in batch:
                key = os.fsencode(path)
                if known := execute("SELECT * FROM sources WHERE path = ?", (key,)).fetchone():
                    if known[1] == stamp:
                        # Another run got here first, and may be reading those rows.
                        records[path] = _record(*known[1:])
                        continue
                    self._erase(key)
                rows = [
                    execute("INSERT INTO energies VALUES (NULL, ?)", (pixels,)).lastrowid or 0
                    for pixels in energies
                ]
                text = json.dumps([rows, views, skipped, *digests])
                execute("INSERT INTO sources VALUES (?, ?, ?)", (key, stamp, text))
                records[path] = Record(stamp, rows, views, digests, skipped)
        return records

    def _erase(self, key: bytes) -> None:
        gone = self._database.execute("DELETE FROM sources WHERE path = ? RETURNING *", (key,))
        for _, stamp, text in gone.fetchall():
            rows = [(row,) for row in _record(stamp, text).rows]
            self._database.executemany("DELETE FROM energies WHERE id = ?", rows)

    def read(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        energies = np.empty((len(rows), PIXELS), np.float32)
        with self._guarded(), self._database:
            # One transaction takes the file's lock once, not for each row.
            self._database.execute("BEGIN")
            for row, energy in zip(rows.tolist(), energies, strict=True):
                found = self._database.execute("SELECT pixels FROM energies WHERE id = ?", (row,))
                if (stored := found.fetchone()) is None:
                    raise InputError("the data changed while it was in use: run the command again")
                kind, full = ("u1", 255) if len(stored[0]) == PIXELS else ("<u2", 65535)
                np.divide(np.frombuffer(stored[0], kind), np.float32(full), out=energy)
        return energies.reshape(-1, *SHAPE)


def _record(stamp: str, text: str) -> Record:
    rows, views, skipped, *digests = json.loads(text)
    return Record(stamp, rows, views, digests, [Skip(*skip) for skip in skipped])
