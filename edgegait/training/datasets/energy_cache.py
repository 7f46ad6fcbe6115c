"""GEIs and silhouettes on disk, so that a run resumes and a data set need not fit in memory."""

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
from edgegait.training.outlines import Outlines

FILE = "energies-1.sqlite"
SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sources (path BLOB PRIMARY KEY, stamp TEXT, record TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS energies (id INTEGER PRIMARY KEY AUTOINCREMENT, pixels BLOB);
CREATE TABLE IF NOT EXISTS outlines (id INTEGER PRIMARY KEY, packed BLOB);
"""
CHANGED = "the data changed while it was in use: run the command again"
PIXELS = SHAPE[0] * SHAPE[1]


class Kind(NamedTuple):
    """What a row holds, as in `Samples`. A still's row has no GEI."""

    is_walk: bool = True
    by_cutter: bool = False
    silhouettes: int = 0


class Item(NamedTuple):
    """A walk or a still. `energy` and `outlines` are encoded, and empty where it has none."""

    energy: bytes
    outlines: bytes
    view: int | None
    digest: int
    kind: Kind

    @property
    def listed(self) -> list[int]:
        return [self.digest, *self.kind]


class Extracted(NamedTuple):
    """What one file or folder gave. `stamp` changes whenever the source does."""

    path: str
    stamp: str
    items: list[Item]
    skipped: list[Skip]


class Record(NamedTuple):
    """An `Extracted` whose items are in the cache, at `rows`."""

    stamp: str
    rows: list[int]
    views: list[int | None]
    digests: list[int]
    kinds: list[Kind]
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
            for path, stamp, items, skipped in batch:
                key = os.fsencode(path)
                if known := execute("SELECT * FROM sources WHERE path = ?", (key,)).fetchone():
                    if known[1] == stamp:
                        # Another run got here first, and may be reading those rows.
                        records[path] = _record(*known[1:])
                        continue
                    self._erase(key)
                rows = []
                for item in items:
                    added = execute("INSERT INTO energies VALUES (NULL, ?)", (item.energy,))
                    rows.append(added.lastrowid)
                    if item.outlines:
                        execute("INSERT INTO outlines VALUES (?, ?)", (rows[-1], item.outlines))
                views = [item.view for item in items]
                text = json.dumps([rows, views, skipped, *(item.listed for item in items)])
                execute("INSERT INTO sources VALUES (?, ?, ?)", (key, stamp, text))
                records[path] = _record(stamp, text)
        return records

    def _erase(self, key: bytes) -> None:
        gone = self._database.execute("DELETE FROM sources WHERE path = ? RETURNING *", (key,))
        for _, stamp, text in gone.fetchall():
            rows = [(row,) for row in _record(stamp, text).rows]
            self._database.executemany("DELETE FROM energies WHERE id = ?", rows)
            self._database.executemany("DELETE FROM outlines WHERE id = ?", rows)

    def read_outlines(self, rows: Iterable[int]) -> Outlines:
        query = "SELECT packed FROM outlines WHERE id = ?"
        with self._guarded():
            stored = [self._database.execute(query, (row,)).fetchone() for row in rows]
        if None in stored:
            raise InputError(CHANGED)
        return Outlines.joined([Outlines.unpacked(packed) for (packed,) in stored])

    def read(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        energies = np.empty((len(rows), PIXELS), np.float32)
        with self._guarded(), self._database:
            # One transaction takes the file's lock once, not for each row.
            self._database.execute("BEGIN")
            for row, energy in zip(rows.tolist(), energies, strict=True):
                found = self._database.execute("SELECT pixels FROM energies WHERE id = ?", (row,))
                if (stored := found.fetchone()) is None:
                    raise InputError(CHANGED)
                kind, full = ("u1", 255) if len(stored[0]) == PIXELS else ("<u2", 65535)
                np.divide(np.frombuffer(stored[0], kind), np.float32(full), out=energy)
        return energies.reshape(-1, *SHAPE)


def _record(stamp: str, text: str) -> Record:
    rows, views, skipped, *items = json.loads(text)
    digests, kinds = [item[0] for item in items], [Kind(*item[1:]) for item in items]
    return Record(stamp, rows, views, digests, kinds, [Skip(*skip) for skip in skipped])
