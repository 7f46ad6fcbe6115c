"""Picture files: GEIs, silhouettes and frames."""

import os
import re
from collections.abc import Iterable

import cv2
import numpy as np

from edgegait.energy import fit_energy, gei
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


def decode_picture(data: bytes, name: PathLike, *, colour: bool = False) -> Pixels:
    """A picture file's bytes as grey (H, W), or with `colour` as BGR where it has colour."""
    flags = cv2.IMREAD_ANYCOLOR if colour else cv2.IMREAD_GRAYSCALE
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        picture = None
    if picture is None:
        raise InputError(f"{name} is not a picture, or is damaged")
    return np.asarray(picture, np.uint8)


def read_picture(path: PathLike, *, colour: bool = False) -> Pixels:
    """Read a picture file; see `decode_picture`."""
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB: not a picture")
            data = file.read(size)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return decode_picture(data, path, colour=colour)


def is_silhouette(picture: Pixels) -> bool:
    """Whether a grey picture is a two-level mask, soft edges allowed, rather than a GEI."""
    peak = int(picture.max())
    lit = picture > peak // 8
    grey = lit & (picture < peak - peak // 8)
    # A mask's greys lie along its outline; a GEI's fill the space that the legs sweep.
    patches = cv2.erode(grey.view(np.uint8), np.ones((3, 3), np.uint8))
    return bool(np.count_nonzero(patches) <= 0.005 * np.count_nonzero(lit))


def silhouettes_energy(pictures: Iterable[Pixels], name: PathLike) -> Energy:
    """The GEI of grey pictures of silhouettes: 0/1, 0/255, or blurred by JPEG."""
    masks = (picture > int(picture.max()) // 2 for picture in pictures)
    try:
        return gei(masks)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def read_energy(path: PathLike) -> Energy:
    """The (128, 88) GEI of a GEI picture, or of a folder of one walk's silhouettes."""
    if os.path.isdir(path):
        paths = list_pictures(path)
        if not paths:
            raise InputError(f"{path} holds no pictures")
        return silhouettes_energy(map(read_picture, paths), path)
    picture = read_picture(path)
    try:
        return fit_energy(picture)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
