"""The report as one page, which loads nothing and runs no script."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from html import escape
from importlib.resources import files
from string import Template
from typing import TypeVar

import numpy as np

from edgegait.events import Gender
from edgegait.visits.counts import Count, Counts, Slot
from edgegait.visits.hourly import WAYS, answers
from edgegait.visits.share import FAULTLESS, Accuracy, Rate, share_of_women

GENDERS: tuple[Gender, ...] = ("female", "male", "unknown")
_SHARE = "Women (interval)"

Key = TypeVar("Key")


def warnings(counts: Counts, accuracy: Accuracy, model: str) -> list[str]:
    """What the reader must know. `model` is the mark of the model that `accuracy` is of."""
    notes = list(counts.problems)
    if counts.repeats:
        notes.append(f"Rows that repeat another, and are counted once: {counts.repeats:,}.")
    if guessed := counts.clocks["modified"] + counts.clocks["run"]:
        notes.append(f"Visits from recordings that state no time, so may be misdated: {guessed:,}.")
    if others := counts.models.total() - counts.models[model] - counts.models[""]:
        notes.append(
            f"Visits that another model judged, whose errors may differ: {others:,}. "
            "Name it with --model."
        )
    if accuracy is FAULTLESS:
        notes.append("The model has no measured errors: the interval allows only for the unknowns.")
    return notes


def page(counts: Counts, accuracy: Accuracy, notes: Sequence[str]) -> str:
    cameras = _by(counts, lambda slot: slot.camera)
    days, hours = _by(counts, lambda slot: slot.day), _by(counts, lambda slot: slot.hour)
    total = Count.sum(cameras.values())
    (share,) = share_of_women([answers(total)], accuracy)
    busiest = max(hours, key=lambda hour: hours[hour].genders.total())
    interval = f"between {share.low:.0%} and {share.high:.0%}" if share else "nobody was answered"
    figures = {
        "visitors": (f"{total.genders.total():,}", "visitors"),
        "women": (f"{share.value:.0%}" if share else "?", f"women: {interval}"),
        "stay": (_span(_median(total.durations)), "in view, the median"),
        "busiest": (f"{busiest:02}:00", "the busiest hour"),
    }
    by_camera = {name or "unnamed": count for name, count in cameras.items()}
    template = (files(__package__) / "report.html").read_text("utf-8")
    return Template(template).substitute(
        period=" to ".join(map(_day, sorted({min(days), max(days)}))),
        notes="".join(f'<p class="warning">{escape(note)}</p>' for note in notes),
        figures="".join(
            f'<div id="{name}"><dt>{meaning}</dt><dd>{value}</dd></div>'
            for name, (value, meaning) in figures.items()
        ),
        columns=_columns(hours),
        hours=_visitors("Hour", {f"{hour:02}:00": one for hour, one in hours.items()}, accuracy),
        days=_visitors("Day", {_day(day): count for day, count in days.items()}, accuracy),
        cameras=_section("cameras", "Visitors by camera", _visitors("Camera", by_camera, accuracy))
        * (len(cameras) > 1),
        crossings=_section("crossings", "Crossings", _crossings(cameras)),
        zones=_section("zones", "Time in each zone", _zones(cameras)),
        answers=", ".join(f"{total.genders[gender]:,} {gender}" for gender in GENDERS),
        errors=escape(_errors(accuracy)),
    )


def _by(counts: Counts, key: Callable[[Slot], Key]) -> dict[Key, Count]:
    parts = defaultdict(list)
    for slot, count in counts.slots.items():
        parts[key(slot)].append(count)
    return {name: Count.sum(parts[name]) for name in sorted(parts)}  # type: ignore[type-var]


def _columns(hours: Mapping[int, Count]) -> str:
    most = max(count.genders.total() for count in hours.values())
    columns = []
    for hour in range(24):
        genders = hours.get(hour, Count()).genders
        label = f"{genders.total():,}" if 0 < genders.total() < 100_000 else ""
        columns.append(
            f"<li><small>{hour:02}</small>{_stack(genders, most, 'height')}<b>{label}</b></li>"
        )
    return "".join(columns)


def _stack(genders: Counter[Gender], most: int, side: str) -> str:
    return "".join(
        f'<i class="{gender}" style="{side}:{85 * genders[gender] / most:.2f}%"></i>'
        for gender in GENDERS
        if genders[gender]
    )


def _visitors(title: str, counts: Mapping[str, Count], accuracy: Accuracy) -> str:
    shares = share_of_women(list(map(answers, counts.values())), accuracy)
    most = max(count.genders.total() for count in counts.values())
    rows = []
    for (name, count), share in zip(counts.items(), shares, strict=True):
        numbers = [f"{number:,}" for number in (count.genders.total(), *answers(count))]
        bar = f'<div class="bar">{_stack(count.genders, most, "width")}</div>'
        rows.append([name, *numbers, _share(share), bar])
    return _table([title, "Visitors", "Female", "Male", "Unknown", _SHARE, ""], rows)


def _crossings(cameras: Mapping[str, Count]) -> str:
    rows = [
        [_of(line, camera, cameras), *(f"{count.crossings[line, way]:,}" for way in WAYS)]
        for camera, count in cameras.items()
        for line in sorted({line for line, _ in count.crossings})
    ]
    return _table(["Line", "In", "Out"], rows)


def _zones(cameras: Mapping[str, Count]) -> str:
    rows = [
        [_of(zone, camera, cameras), f"{len(stays):,}", _span(_median(stays)), _span(sum(stays))]
        for camera, count in cameras.items()
        for zone, stays in sorted(count.dwell.items())
    ]
    return _table(["Zone", "Visitors", "Median", "In all"], rows)


def _of(name: str, camera: str, cameras: Mapping[str, Count]) -> str:
    return f"{name} ({camera})" if camera and len(cameras) > 1 else name


def _table(columns: Iterable[str], rows: Sequence[Sequence[str]]) -> str:
    """A row's first cell is text, and its others are markup."""
    head = "".join(f'<th scope="col">{column}</th>' for column in columns)
    body = "\n".join(
        f'<tr><th scope="row">{escape(name)}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for name, *cells in rows
    )
    return body and f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _section(name: str, title: str, table: str) -> str:
    return table and f'<section id="{name}"><h2>{title}</h2>{table}</section>'


def _share(share: Rate | None) -> str:
    return f"{share.value:.0%} <small>{share.low:.0%} to {share.high:.0%}</small>" if share else ""


def _errors(accuracy: Accuracy) -> str:
    if accuracy is FAULTLESS:
        return "The share is that among the answers."
    women, men = (f"{one.value:.0%} ({one.low:.0%} to {one.high:.0%})" for one in accuracy[:2])
    return (
        f"The share is corrected for the model's errors: its answers were right for {women} of "
        f"women and {men} of men ({accuracy.protocol}). The interval allows for those errors at "
        "95%, but not for a camera at which the model does worse."
    )


def _day(day: date) -> str:
    return f"{day:%a} {day}"


def _median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if values else None


def _span(seconds: float | None) -> str:
    if seconds is None:
        return "?"
    if seconds < 120:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
