"""The visits file's format: one row for each track that has ended."""

import hashlib
import re
from datetime import datetime
from typing import TYPE_CHECKING

from edgegait.events import Event

if TYPE_CHECKING:
    from edgegait.model import Model

COLUMNS = (
    *("start", "end", "duration", "gender", "p_female", "reason", "crossings", "dwell"),
    *("greeted", "camera", "track", "clock", "model"),
)
_NOT_TEXT = re.compile(
    r"[-=+@']|\d[-\d.e]*$|"
    r"(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-?\d+)$",
    re.IGNORECASE,
)


def model_mark(model: "Model") -> str:
    """Stands for a model in the file, so that a report can allow for that model's errors."""
    return "m" + hashlib.sha256(model.manifest.to_json()).hexdigest()[:8]


def row_of(end: Event, wall_time: float, camera: str, clock: str, model: str) -> list[object]:
    """`wall_time` is that of the `end` event, which can come seconds after the last sighting."""
    assert end.record is not None
    seconds, greeted, crossings, dwell = end.record
    start = wall_time - end.duration
    return [
        *(_moment(start), _moment(start + seconds), round(seconds, 2), end.gender),
        *(None if end.p_female is None else round(end.p_female, 4), end.reason),
        as_text(" ".join(crossings or ())),
        as_text(" ".join(f"{name}:{time:.1f}s" for name, time in (dwell or {}).items())),
        *("yes" if greeted else "no", as_text(camera), end.track, clock, model),
    ]


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date."""
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def _moment(wall_time: float) -> str:
    """With its offset it is the same everywhere, and a spreadsheet leaves it as it is."""
    return datetime.fromtimestamp(wall_time).astimezone().isoformat(timespec="milliseconds")
