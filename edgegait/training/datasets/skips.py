"""What was left out of a data set, and why."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from edgegait.model.pooling import CYCLE_FRAMES

MIN_FRAMES = CYCLE_FRAMES
EXAMPLES = 3

Why = Literal[
    "empty_frame",
    "empty_picture",
    "short",
    "unreadable",
    "not_silhouettes",
    "no_walk",
    "nobody",
    "in_company",
    "missing",
    "nameless",
    "repeated",
    "unlabelled",
    "unmatched_label",
    "unsplit",
]

WORDING: dict[Why, str] = {
    "empty_frame": "empty frames",
    "empty_picture": "empty GEIs",
    "short": f"sequences of under {MIN_FRAMES} frames",
    "unreadable": "unreadable files",
    "not_silhouettes": "folders whose pictures are not silhouettes",
    "no_walk": "clips with no whole gait cycle",
    "nobody": "stills in which nobody was found",
    "in_company": "walks with someone else in view",
    "missing": "rows whose file is missing",
    "nameless": "rows with no person",
    "repeated": "walks listed twice",
    "unlabelled": "people with no label",
    "unmatched_label": "labels of people with no walks",
    "unsplit": "people on neither side of the split",
}


class Skip(NamedTuple):
    """`what` is a file, a row or a person."""

    why: Why
    what: str


def grouped(skipped: Iterable[Skip]) -> dict[Why, list[str]]:
    groups: dict[Why, list[str]] = {}
    for why, what in skipped:
        groups.setdefault(why, []).append(what)
    return groups


def summary(skipped: Iterable[Skip], data: Path) -> list[str]:
    """A line for each reason, with the count and the first few, named from the data's folder."""
    folder = os.path.abspath(data if data.is_dir() else data.parent) + os.sep
    lines = []
    for why, items in grouped(skipped).items():
        shown = EXAMPLES if "/" in items[0] else 4 * EXAMPLES
        more = ", ..." if len(items) > shown else ""
        first = ", ".join(_short(item.removeprefix(folder)) for item in items[:shown])
        lines.append(f"{WORDING[why]}: {len(items):,} ({first}{more})")
    return lines


def _short(item: str) -> str:
    """The end of a path outside the data's folder, such as an unpacked archive's."""
    return os.path.join(*Path(item).parts[-4:]) if os.path.isabs(item) else item
