"""The time of day at which a recording began."""

import logging
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Literal, NamedTuple

from edgegait.errors import InputError

logger = logging.getLogger(__name__)

Origin = Literal["given", "name", "metadata", "modified"]

_WORDING: dict[Origin, str] = {
    "given": "as given",
    "name": "by the file's name",
    "metadata": "by the file's metadata",
    "modified": "by when the file was last changed, which copying may reset: --start corrects it",
}

_STAMP = re.compile(
    r"(?<!\d)(20\d\d)\D?([01]\d)\D?([0-3]\d)(?:\D{1,4}(\d)(?=[.:])|\D{0,4}([0-2]\d))\D?([0-5]\d)"
    r"(?:\D?([0-5]\d)(?:\d{3})?)?(?!\d)(?:\s?([AP]M|Z)(?![a-z]))?",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"(?<!\d)(1[4-9]\d{8})(?:\d{3})?(?!\d)")
# A recorder whose clock was never set writes 1904, 1970 or 2000.
_EARLIEST_YEAR = 2002


class Start(NamedTuple):
    """A Unix time, where it was found, and the seconds by which it may be out."""

    time: float
    origin: Origin
    slack: float = 2.0


def announce(label: str, time: float, origin: Origin) -> None:
    when = datetime.fromtimestamp(time).astimezone().isoformat(" ", "seconds")
    logger.warning("%s starts at %s, %s", label, when, _WORDING[origin])


def given_start(text: str) -> datetime:
    """A time as someone types it: local, unless it states its offset."""
    text = " ".join(text.split())
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    if start := _stamped(text):
        return datetime.fromtimestamp(start.time)
    raise InputError(f"{text!r} is no date and time: write it as 2026-05-01T09:30:00")


def start_in_name(path: str) -> Start | None:
    """Recorders put the time in the name, or share it between the name and its folders."""
    *folders, name = PurePath(os.path.abspath(path)).with_suffix("").parts
    if unix := _UNIX_TIME.search(name):
        return _stamped(name) or Start(float(unix[1]), "name")
    for depth in range(min(len(folders), 4)):
        near = "/".join(folders[len(folders) - depth :])
        start = _stamped(f"{near}/{name}")
        # A time that the folders hold by themselves is not this file's.
        if start and not _stamped(near):
            return start
    return None


def start_in_metadata(metadata: dict[str, str]) -> Start | None:
    tags = {key.lower(): value for key, value in metadata.items()}
    with suppress(KeyError, ValueError):
        moment = datetime.fromisoformat(tags["creation_time"])
        if moment.year >= _EARLIEST_YEAR:
            return Start(moment.timestamp(), "metadata")
    return None


def start_by_change(path: str, seconds: float) -> Start:
    """A recorder last writes to a file as it ends."""
    return Start(os.path.getmtime(path) - seconds, "modified", 30.0)


def _stamped(text: str) -> Start | None:
    for found in _STAMP.finditer(text):
        year, month, day, short_hour, hour, minute, second, suffix = found.groups("")
        hours, suffix = int(hour or short_hour), suffix.upper()
        if suffix in ("AM", "PM"):
            hours = hours % 12 + 12 * (suffix == "PM")
        with suppress(ValueError):
            day_and_time = int(year), int(month), int(day), hours, int(minute), int(second or 0)
            moment = datetime(*day_and_time, tzinfo=UTC if suffix == "Z" else None)
            return Start(moment.timestamp(), "name", 2.0 if second else 61.0)
    return None
