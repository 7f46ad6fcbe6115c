"""Stamps that change whenever a source, or the code that makes its GEIs, does."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from edgegait.model.library import SHIPPED_FOLDER

PACKAGE = Path(__file__).parents[2]
# Whatever is not listed here counts, so that a new stage cannot be forgotten.
DOWNSTREAM = ("_models", "bench", "cli", "outputs", "simulation", "training", "visits")


def stamp(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def file_state(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_mode


def front_end_stamp() -> str:
    """Covers the pipeline's code, its native extensions and its networks' weights."""
    upstream = [path for path in PACKAGE.iterdir() if path.name not in DOWNSTREAM]
    own = ("datasets", "networks", "identity.py", "outlines.py")
    return _contents([*upstream, *(PACKAGE / "training" / name for name in own)])


def default_model_stamp() -> str:
    """The default model gives the angle of each walk in a clip."""
    return _contents(SHIPPED_FOLDER.glob("default.*so"))


def _contents(roots: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for root in roots for path in (root, *root.rglob("*"))):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return digest.hexdigest()
