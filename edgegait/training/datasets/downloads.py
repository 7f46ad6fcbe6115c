"""Unpacking downloads, within one folder and within a budget.

The standard library's `extractall` has no budget, and lets a tar make links.
"""

import bz2
import gzip
import hashlib
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from edgegait.errors import InputError
from edgegait.training.datasets.locks import locked

TAR_OPENERS: dict[str, Callable[..., Any]] = {
    ".tar": open,
    ".tar.gz": gzip.open,
    ".tgz": gzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
}
SUFFIXES = (".zip", *TAR_OPENERS)

# An archive may expand to the larger of these, counting the archives inside it.
MAX_RATIO = 100
MIN_BUDGET = 256 << 20
MAX_NESTING = 2
MAX_DEPTH = 16
DISK_BLOCK = 4096

_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith(".")


class _Budget:
    def __init__(self, archive: Path, folder: Path) -> None:
        self.archive = archive
        self.limit = max(MIN_BUDGET, MAX_RATIO * archive.stat().st_size)
        self.free = shutil.disk_usage(folder).free
        self.spent = 0

    def check(self, size: int) -> None:
        if self.spent + size > self.limit:
            raise InputError(
                f"{self.archive} expands to over {self.limit >> 20} MB: "
                "if you trust it, unpack it yourself"
            )
        if self.spent + size > self.free:
            raise InputError(f"no room to unpack {self.archive}: name another disk with --cache")

    def spend(self, size: int) -> None:
        self.check(size)
        self.spent += size


class _Metered:
    """Charges every expanded byte, so that a tar's headers count as well as its files."""

    def __init__(self, stream: IO[bytes], budget: _Budget) -> None:
        self.stream, self.budget = stream, budget

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        self.budget.spend(len(data))
        return data


def unpack(archive: Path, cache: Path, on_file: Callable[[], None] = lambda: None) -> Path:
    """The folder under `cache` that holds the archive's files, unpacked once."""
    status = archive.stat()
    home = cache / hashlib.sha256(os.fsencode(archive.resolve())).hexdigest()[:12]
    folder = home / f"{status.st_size}-{status.st_mtime_ns}"
    home.mkdir(parents=True, exist_ok=True)
    with locked(home):
        if folder.is_dir():
            return folder
        # What is here came from an older download or an interrupted run.
        for stale in home.iterdir():
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            partial = Path(scratch, "files")
            _expand(archive, str(archive), partial, _Budget(archive, home), on_file, nesting=1)
            partial.rename(folder)
    return folder


def _expand(
    archive: Path,
    label: str,
    folder: Path,
    budget: _Budget,
    on_file: Callable[[], None],
    nesting: int,
) -> None:
    folder.mkdir(exist_ok=True)
    made = {str(folder)}
    inner: dict[str, str] = {}
    try:
        for name, stream in _files(archive, label, budget):
            parts = [part for part in name.replace("\\", "/").split("/") if part != "."]
            if not parts or not parts[0] or ".." in parts or ":" in parts[0]:
                raise InputError(f"{label} is unsafe: {name!r} points outside its folder")
            if len(parts) > MAX_DEPTH:
                raise InputError(f"{label} has folders over {MAX_DEPTH} deep")
            target = os.path.join(folder, *parts)
            if (parent := os.path.dirname(target)) not in made:
                budget.spend(DISK_BLOCK * len(parts))
                os.makedirs(parent, exist_ok=True)
                made.add(parent)
            budget.spend(DISK_BLOCK)
            with open(target, "wb") as file:
                shutil.copyfileobj(stream, file)
            if is_archive(parts[-1]):
                inner[target] = name
            on_file()
    except InputError:
        raise
    except (*_DAMAGED, OSError, NotImplementedError) as error:
        raise InputError(f"cannot unpack {label}: {error}") from error
    if inner and nesting == MAX_NESTING:
        raise InputError(f"{label} holds archives nested over {MAX_NESTING} deep")
    for target, name in inner.items():
        _expand(Path(target), f"{label}/{name}", Path(f"{target}.d"), budget, on_file, nesting + 1)
        with suppress(FileNotFoundError):
            os.unlink(target)


def _files(archive: Path, label: str, budget: _Budget) -> Iterator[tuple[str, IO[bytes]]]:
    """The regular files alone: no link or device is ever made."""
    name = archive.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            entries = [entry for entry in zipped.infolist() if not entry.is_dir()]
            budget.spend(sum(entry.file_size for entry in entries))
            for entry in entries:
                if entry.flag_bits & 1:
                    raise InputError(f"{label} needs a password: unpack it yourself")
                with zipped.open(entry) as stream:
                    yield entry.filename, stream
        return
    opener = next(TAR_OPENERS[suffix] for suffix in TAR_OPENERS if name.endswith(suffix))
    with (
        opener(archive, "rb") as expanded,
        tarfile.open(fileobj=cast(IO[bytes], _Metered(expanded, budget)), mode="r|") as tar,
    ):
        for member in tar:
            budget.check(member.size)
            if member.isfile() and not member.issparse() and (content := tar.extractfile(member)):
                yield member.name, content
