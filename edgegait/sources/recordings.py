"""Telling a folder of recordings from a folder of frames."""

import os
from collections.abc import Iterator

from edgegait.errors import SourceError
from edgegait.sources.pictures import is_picture, natural_key

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".asf", ".wmv", ".flv", ".3gp", ".mxf"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".dav", ".ogv", ".mjpeg", ".mjpg"),
    *(".h264", ".264", ".h265", ".265", ".hevc"),
)
# With this many pictures to each video they are frames, and with fewer, thumbnails.
FRAMES_A_VIDEO = 20


def is_recording(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith(".")


def list_recordings(folder: str) -> list[str]:
    """The videos in and below `folder`, in natural order; none if it is a folder of frames."""
    walk = _walk(folder)
    _, names = top = next(walk)
    pictures = sum(map(is_picture, names))
    if pictures >= FRAMES_A_VIDEO * max(sum(map(is_recording, names)), 1):
        return []
    found = [os.path.join(at, name) for at, names in (top, *walk) for name in names]
    return sorted((path for path in found if is_recording(os.path.basename(path))), key=natural_key)


def _walk(folder: str) -> Iterator[tuple[str, list[str]]]:
    def refuse(error: OSError) -> None:
        raise SourceError(f"cannot read {error.filename}: {error.strerror}")

    for at, below, names in os.walk(folder, onerror=refuse):
        # What a system or a file server keeps beside the files: bins, and previews of them.
        below[:] = [one for one in below if one[0] not in ".@#$" and one != "lost+found"]
        yield at, names
