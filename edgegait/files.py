"""Writing files so that a failure leaves the earlier version whole."""

import os
from collections.abc import Iterator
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
    final = target.resolve()
    partial = final.with_name(f".{final.stem}.{os.urandom(4).hex()}.partial{final.suffix}")
    try:
        partial.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
