"""Writing files so that a failure leaves the earlier version whole."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edgegait.errors import InputError


def cache_home() -> Path:
    """The folder for what edgegait can make again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "edgegait"


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden path beside `target`, with its suffix; on success it replaces `target`."""
    target = Path(target)
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {target}: it is not a regular file")
    partial, final = _begin(target, lambda path: path.touch(exist_ok=False))
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden folder beside `target`; on success it takes that name."""
    target = Path(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"cannot write {target}: it exists, and is not an empty folder")
    if target.resolve() == Path.cwd():
        raise InputError("cannot replace the current folder: name a new one")
    partial, final = _begin(target, lambda path: path.mkdir(parents=True))
    try:
        yield partial
        partial.replace(final)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _begin(target: Path, create: Callable[[Path], None]) -> tuple[Path, Path]:
    """Create a hidden twin of `target`; returns it and the path that it is to replace."""
    final = target.resolve()
    partial = final.with_name(f".{final.stem}.{os.urandom(4).hex()}.partial{final.suffix}")
    try:
        create(partial)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    return partial, final
