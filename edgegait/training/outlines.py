"""The single silhouettes that belong to one walk or still, and how they are stored."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from edgegait.energy import HEIGHT, SHAPE, WIDTH
from edgegait.errors import InputError
from edgegait.files import atomic_path
from edgegait.frame import Pixels

# So many of a walk's silhouettes are kept, spread over it.
KEPT = 12
NO_VIEW = -1
_MAX_FILE_BYTES = 1 << 22


class Outlines(NamedTuple):
    """Aligned silhouettes, (N, 128, 88) bytes, and the way that each faces if that is known.

    Those that are `filmed` are the cutter's, from a still that was pasted into a made-up scene.
    They are learned from, but a score is of the others.
    """

    pictures: Pixels
    views: NDArray[np.int16]
    filmed: NDArray[np.bool_]

    @classmethod
    def of_walk(cls, pictures: Sequence[Pixels] | Pixels) -> Self:
        count = min(len(pictures), KEPT)
        places = (np.arange(count) + 0.5) * len(pictures) // count
        kept = np.array([pictures[int(place)] for place in places])
        return cls(kept, np.full(count, NO_VIEW, np.int16), np.zeros(count, bool))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def seen(self) -> Pixels:
        return self.pictures[~self.filmed]

    def packed(self) -> bytes:
        views = self.views.astype("<i2")
        return zlib.compress(views.tobytes() + self.filmed.tobytes() + self.pictures.tobytes(), 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        content = np.frombuffer(zlib.decompress(packed), np.uint8)
        count = len(content) // (HEIGHT * WIDTH + 3)
        views, filmed = content[: 2 * count].view("<i2"), content[2 * count : 3 * count].view(bool)
        return cls(content[3 * count :].reshape(-1, *SHAPE), views, filmed)


def companion(gei_picture: str | Path) -> Path:
    """The file beside a collected GEI that holds its walk's silhouettes."""
    return Path(gei_picture).with_suffix(".silhouettes.npz")


def save_companion(gei_picture: Path, pictures: Sequence[Pixels], masks: str) -> None:
    """`masks` names those that the GEI was made of: "cutter" or "mixture"."""
    kept = Outlines.of_walk(pictures).pictures
    with atomic_path(companion(gei_picture)) as partial, partial.open("wb") as file:
        np.savez_compressed(file, silhouettes=kept, masks=masks)


def read_companion(gei_picture: str) -> tuple[Outlines, str]:
    path = companion(gei_picture)
    try:
        with np.load(path) as stored:
            if sum(member.file_size for member in stored.zip.infolist()) > _MAX_FILE_BYTES:
                raise ValueError("it is over the limit of 4 MB")
            pictures, masks = stored["silhouettes"], str(stored["masks"])
        if pictures.dtype != np.uint8 or pictures.shape[1:] != SHAPE or not len(pictures):
            raise ValueError("it does not hold (N, 128, 88) bytes")
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot use {path.name} ({error}): delete it to use the GEI") from error
    return Outlines.of_walk(pictures), masks
