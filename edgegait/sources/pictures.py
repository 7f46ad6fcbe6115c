"""Picture files: GEIs, silhouettes and frames."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait.energy import SHAPE, fit_energy, gei
from edgegait.errors import InputError
from edgegait.events import Energy
from edgegait.frame import Pixels

PathLike = str | os.PathLike[str]

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pbm", ".tif", ".tiff", ".webp")
MAX_FILE_BYTES = 256 << 20

_DIGITS = re.compile(r"(\d+)")


def is_picture(name: str) -> bool:
    """Whether a file's name is that of a picture. Hidden files, such as macOS's ._*, are not."""
    return name.lower().endswith(SUFFIXES) and not name.startswith(".")


def natural_key(name: str) -> list[str | int]:
    """A sort key that puts 2.png before 10.png."""
    parts = _DIGITS.split(name.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_pictures(folder: PathLike) -> list[str]:
    """The paths of the pictures directly inside `folder`, in natural order."""
    try:
        names = sorted(filter(is_picture, os.listdir(folder)))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    return [os.path.join(folder, name) for name in sorted(names, key=natural_key)]


def read_frame(path: PathLike) -> Pixels:
    """A camera's picture: BGR, or grey if it is stored so."""
    return _decode(path, cv2.IMREAD_ANYCOLOR)


def read_still(path: PathLike) -> Pixels:
    """A photograph as BGR."""
    return _decode(path, cv2.IMREAD_COLOR)


def read_picture(path: PathLike) -> Pixels:
    """A GEI or silhouette as 8-bit grey, white on black, however it is stored."""
    picture = _decode(path, cv2.IMREAD_ANYDEPTH)
    if picture.dtype != np.uint8:
        peak = float(np.nanmax(picture))
        full = 1 if peak <= 1 else 255 if peak <= 255 else 65535
        picture = np.asarray(cv2.convertScaleAbs(picture, alpha=255 / full))
    corners = (picture[0, 0], picture[0, -1], picture[-1, 0], picture[-1, -1])
    return ~picture if min(corners) >= 250 else picture


def _decode(path: PathLike, flags: int) -> NDArray[Any]:
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB: not a picture")
            picture = cv2.imdecode(np.frombuffer(file.read(size), np.uint8), flags)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except cv2.error:
        picture = None
    if picture is None:
        raise InputError(f"{path} is not a picture, or is damaged or too large")
    return picture


def is_silhouette(picture: Pixels) -> bool:
    """Whether a grey picture is a two-level mask, soft edges allowed, rather than a GEI."""
    peak = int(picture.max())
    lit = picture > peak // 8
    grey = lit & (picture < peak - peak // 8)
    # A mask's greys lie along its outline; a GEI's fill the space that the legs sweep.
    patches = cv2.erode(grey.view(np.uint8), np.ones((3, 3), np.uint8))
    return bool(np.count_nonzero(patches) <= 0.005 * np.count_nonzero(lit))


def is_photograph(path: PathLike, picture: Pixels) -> bool:
    """Whether a file, as `read_picture` gave it, has colour or lacks a GEI's black ground."""
    sides = np.hstack([picture[:, :2], picture[:, -2:]])
    has_ground = np.mean(sides <= min(int(picture.max()) // 24, 6)) >= 0.4
    is_our_size = picture.shape == SHAPE
    if has_ground and is_our_size:
        return False
    return not (has_ground or is_our_size) or bool(np.ptp(read_still(path), axis=2).max() > 12)


def read_masks(folder: PathLike) -> Iterator[Pixels]:
    if paths := list_pictures(folder):
        return map(read_picture, paths)
    raise InputError(f"{folder} holds no pictures")


@contextmanager
def named_errors(path: PathLike) -> Iterator[None]:
    """Put `path` before the message of an InputError that lacks it."""
    try:
        yield
    except InputError as error:
        if os.fspath(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error


def read_energy(path: PathLike) -> Energy:
    """The (128, 88) GEI of a GEI picture, or of a folder of one walk's silhouettes."""
    with named_errors(path):
        return gei(read_masks(path)) if os.path.isdir(path) else fit_energy(read_picture(path))
