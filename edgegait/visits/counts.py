"""Visits files, summed by hour and camera."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from edgegait.errors import InputError
from edgegait.events import Gender
from edgegait.visits.spelling import Order, number, read_hours, to_the_hour
from edgegait.visits.table import heading, read_rows

_COLUMNS = (
    *("start", "duration", "dwell", "track"),
    *("camera", "gender", "crossings", "clock", "model"),
)
_GENDERS: dict[str, Gender] = {
    "female": "female",
    "f": "female",
    "male": "male",
    "m": "male",
    "unknown": "unknown",
}
_CROSSING = re.compile(r"([^:]{1,64}):(in|out)(?:\s+|$)", re.IGNORECASE)
_STAY = re.compile(r"([^:]{1,64}):(\d{1,9}(?:\.\d+)?)s(?:\s+|$)", re.IGNORECASE)


class Slot(NamedTuple):
    day: date
    hour: int
    camera: str


@dataclass(slots=True)
class Count:
    """`crossings` is by line and way. `dwell` and `durations` hold each visit's seconds."""

    genders: Counter[Gender] = field(default_factory=Counter)
    crossings: Counter[tuple[str, str]] = field(default_factory=Counter)
    dwell: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    durations: list[float] = field(default_factory=list)

    @classmethod
    def sum(cls, counts: Iterable[Self]) -> Self:
        total = cls()
        for count in counts:
            total.genders.update(count.genders)
            total.crossings.update(count.crossings)
            total.durations += count.durations
            for zone, stays in count.dwell.items():
                total.dwell[zone] += stays
        return total


class _Alike(NamedTuple):
    """Rows that differ only in what is measured in seconds, and the line of the first."""

    line: int
    durations: list[float | None]
    dwell: list[str]


class Counts:
    """A visit that stands twice, as after running one day twice, counts once."""

    def __init__(self) -> None:
        self.slots: defaultdict[Slot, Count] = defaultdict(Count)
        self.clocks: Counter[str] = Counter()
        self.models: Counter[str] = Counter()
        self.repeats = 0
        self.problems: list[str] = []
        self._seen: set[int] = set()

    def read(self, path: Path, order: Order | None = None) -> None:
        groups = self._grouped(path)
        try:
            hours = read_hours({key[0] for key in groups}, order)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        unread, first, garbled = 0, "", ""
        for (start, camera, gender, crossings, clock, model), rows in groups.items():
            answer, visits = _GENDERS.get(_word(gender)), len(rows.durations)
            if start in hours and answer:
                count = self.slots[Slot(*hours[start], _name(camera))]
                count.genders[answer] += visits
                garbled = _add(count, rows, crossings) or garbled
                self.clocks[_word(clock)] += visits
                self.models[_word(model)] += visits
            elif heading(start + gender) not in ("", "startgender"):
                fault = f"{gender!r} is no gender" if start in hours else "no date and time"
                unread, first = unread + visits, first or f"line {rows.line}: {fault}"
        if unread:
            rows_were = "1 row was" if unread == 1 else f"{unread:,} rows were"
            self.problems.append(f"{path.name}: {rows_were} left out, first at {first}")
        if garbled:
            self.problems.append(
                f"{path.name}: crossings or dwell such as {garbled!r} are left out"
            )

    def _grouped(self, path: Path) -> dict[tuple[str, ...], _Alike]:
        """The least work that can be done for each row."""
        groups: dict[tuple[str, ...], _Alike] = {}
        seen, seconds_in = self._seen, lru_cache(1 << 16)(number)
        for line, row in read_rows(path, _COLUMNS):
            start, duration, dwell, track, camera, gender, crossings, clock, model = row
            seconds = seconds_in(duration)
            if track and seconds is not None:
                if (visit := hash((start, seconds, track, camera))) in seen:
                    self.repeats += 1
                    continue
                seen.add(visit)
            key = to_the_hour(start), camera, gender, crossings, clock, model
            group = groups.get(key) or groups.setdefault(key, _Alike(line, [], []))
            group.durations.append(seconds)
            if dwell:
                group.dwell.append(dwell)
        return groups


def _add(count: Count, rows: _Alike, crossings: str) -> str:
    """Returns a cell that makes no sense, if there is one."""
    count.durations += [one for one in rows.durations if one is not None and 0 <= one < math.inf]
    ways = _ways(crossings)
    garbled = "" if ways else crossings
    for way in ways:
        count.crossings[way] += len(rows.durations)
    for cell in rows.dwell:
        if not (stays := _stays(cell)):
            garbled = cell
        for zone, seconds in stays:
            count.dwell[zone].append(seconds)
    return garbled.strip()[:80]


@lru_cache(1 << 12)
def _ways(cell: str) -> tuple[tuple[str, str], ...]:
    return tuple((line, way.lower()) for line, way in _CROSSING.findall(_name(cell)))


@lru_cache(1 << 16)
def _stays(cell: str) -> tuple[tuple[str, float], ...]:
    return tuple([(zone, float(seconds)) for zone, seconds in _STAY.findall(_name(cell))])


@lru_cache(256)
def _word(cell: str) -> str:
    return heading(cell)


def _name(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().removeprefix("'")
