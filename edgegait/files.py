"""Writing files so that a failure leaves the earlier version whole."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edgegait.errors import InputError


def cache_home() -> Path:
    """The folder for what edgegait can make again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "edgegait"


def state_home() -> Path:
    """The folder for what one run leaves to the next."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "edgegait"


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden path beside `target`, with its suffix; on success it replaces `target`.

    It takes the owner and permissions of what it replaces.
    """
    target = Path(target)
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {target}: it is not a regular file")
    mode = 0o600 if target.exists() else 0o666
    partial, final = _begin(target, lambda path: path.touch(mode, exist_ok=False))
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        _replace(final, partial)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def nameless_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """`atomic_path` for a long write by this process: on Linux, even a kill leaves nothing."""
    with atomic_path(target) as partial:
        try:
            number = os.open(partial.parent, os.O_TMPFILE | os.O_RDWR, partial.stat().st_mode)
        except (AttributeError, OSError):  # FAT, NFS and macOS have no such files
            number = None
        if number is None:
            yield partial
            return
        try:
            partial.unlink()
            yield (nameless := Path(f"/proc/self/fd/{number}"))
            os.fsync(number)
            # Naming a descriptor makes Python call linkat, which follows the link.
            os.link(nameless, partial, src_dir_fd=number)
        finally:
            os.close(number)


@contextmanager
def atomic_folder(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden folder beside `target`; on success it takes that name."""
    target = Path(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"cannot write {target}: it exists, and is not an empty folder")
    if target.resolve() == Path.cwd():
        raise InputError("cannot replace the current folder: name a new one")
    mode = 0o700 if target.exists() else 0o777
    partial, final = _begin(target, lambda path: path.mkdir(mode, parents=True))
    try:
        yield partial
        _replace(final, partial)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _replace(final: Path, partial: Path) -> None:
    if final.exists():
        before = final.stat()
        for owner in (-1, before.st_uid):
            with suppress(OSError):
                os.chown(partial, owner, before.st_gid)
        mode = stat.S_IMODE(before.st_mode)
        if partial.stat().st_gid != before.st_gid:
            mode &= ~stat.S_IRWXG  # they were granted to another group
        with suppress(PermissionError):  # FAT has no permissions
            partial.chmod(mode)
    partial.replace(final)


def _begin(target: Path, create: Callable[[Path], None]) -> tuple[Path, Path]:
    """Create a hidden twin of `target`; returns it and the path that it is to replace."""
    final = target.resolve()
    partial = final.with_name(f".{final.stem}.{os.urandom(4).hex()}.partial{final.suffix}")
    try:
        create(partial)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    return partial, final
