"""Finding stored walks: GEI pictures, and folders of silhouettes."""

import os
from collections.abc import Callable, Iterator, Sequence

from edgegait.errors import InputError
from edgegait.sources.pictures import is_picture, is_silhouette, natural_key, read_picture

SAMPLED_PICTURES = 5


def folder_tree(
    top: str, on_error: Callable[[OSError], None]
) -> Iterator[tuple[str, list[str], list[str]]]:
    """`os.walk`, less hidden folders, in natural order, through links but not round a loop."""
    above: dict[str, tuple[str, ...]] = {}
    for folder, children, names in os.walk(top, onerror=on_error, followlinks=True):
        parents, real = above.pop(folder, ()), os.path.realpath(folder)
        if real in parents:
            children.clear()
            continue
        children[:] = sorted((c for c in children if not c.startswith(".")), key=natural_key)
        yield folder, children, names
        above |= {os.path.join(folder, child): (*parents, real) for child in children}


def find_walks(path: str) -> list[str]:
    """The GEI pictures and silhouette folders at or under `path`; itself if there are none."""
    walks: list[str] = []
    for folder, _, names in folder_tree(path, lambda error: walks.append(error.filename)):
        names = sorted(filter(is_picture, names), key=natural_key)
        pictures = [os.path.join(folder, name) for name in names]
        walks.extend([folder] if len(pictures) > 1 and _are_silhouettes(pictures) else pictures)
    return walks or [path]


def _are_silhouettes(paths: Sequence[str]) -> bool:
    """Averaging a folder of different people's GEIs would give one answer, about nobody."""
    votes, blank = [], False
    # From the middle outwards: a walk's first and last frames are often empty.
    for index in sorted(range(len(paths)), key=lambda index: abs(2 * index - len(paths))):
        try:
            picture = read_picture(paths[index])
        except InputError:
            continue
        if not picture.any():
            blank = True
            continue
        votes.append(is_silhouette(picture))
        if not votes[0] or len(votes) == SAMPLED_PICTURES:
            break
    return 2 * sum(votes) > len(votes) if votes else blank
