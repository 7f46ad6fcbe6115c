"""Times and numbers as a spreadsheet writes them back."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from edgegait.errors import InputError

Order = Literal["day-first", "month-first"]

_MINUTES = re.compile(r"(?<=\d):\d\d(:\d\d([.,]\d+)?)?")
_HOUR = re.compile(
    r"(.+?)[\s,t]+(\d\d?)(?::|\.\d\d(?:\.\d\d)?)\s*(?:([ap])\.?\s?m\.?)?\s*(?:z|utc|[-+][\d:]+)?"
)
_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_FORMS = (
    *("%Y %m %d", "%Y%m%d", "%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%a %d %b %Y", "%A %d %B %Y", "%a %b %d %Y", "%A %B %d %Y"),
)
# A spreadsheet's own times count days from here; these numbers span 1982 to 2119.
_SERIAL_ORIGIN, _SERIAL_DAYS = datetime(1899, 12, 30), (30_000, 80_000)


def number(text: str) -> float | None:
    """The last point or comma is the decimal one."""
    with suppress(ValueError):
        return float(text.replace(",", "."))
    with suppress(ValueError):
        return float(re.sub(r"[\ss'=\"\u2019]|\.(?=.*\.)", "", text[:40].replace(",", ".")))
    return None


def to_the_hour(text: str) -> str:
    """A time less its minutes, so that each hour is read once however many visits it had."""
    if text[10:11] == "T" and text[13:14] == ":":
        return text[:14]
    if ":" in text:
        return _MINUTES.sub(":", text, 1)
    days = number(text)
    if days and _SERIAL_DAYS[0] < days < _SERIAL_DAYS[1]:
        return f"{_SERIAL_ORIGIN + timedelta(seconds=round(days * 86400)):%Y-%m-%dT%H:}"
    return text


def read_hours(texts: Iterable[str], order: Order | None) -> dict[str, tuple[date, int]]:
    """The day and hour of those that can be read. One file writes all its dates in one order."""
    parts = {text: _HOUR.fullmatch(text.strip("'=\" \xa0").lower()) for text in texts}
    days = _read_days({found[1] for found in parts.values() if found}, order)
    hours = {}
    for text, found in parts.items():
        if found and found[1] in days and (hour := int(found[2])) < 24:
            hours[text] = days[found[1]], hour % 12 + 12 * (found[3] == "p") if found[3] else hour
    return hours


def _read_days(texts: set[str], order: Order | None) -> dict[str, date]:
    days = {}
    numeric = {text: found for text in texts if (found := _NUMERIC.fullmatch(text))}
    is_day_first = (order or _order_of(numeric.values())) == "day-first"
    for text, found in numeric.items():
        day, month = (found[1], found[3]) if is_day_first else (found[3], found[1])
        with suppress(ValueError):
            days[text] = date(int(found[4]) + 2000 * (len(found[4]) == 2), int(month), int(day))
    for text in texts - numeric.keys():
        words = " ".join(re.findall(r"\d+|(?!st|nd|rd|th\b)\b[a-z]+", text))
        for form in _FORMS:
            with suppress(ValueError):
                days[text] = datetime.strptime(words, form).date()
                break
    return days


def _order_of(dates: Iterable[re.Match[str]]) -> Order:
    doubtful = None
    orders: set[Order] = set()
    for found in sorted(dates, key=lambda found: found[0]):
        first, second = int(found[1]), int(found[3])
        if first > 12 or found[2] == ".":
            orders.add("day-first")
        elif second > 12:
            orders.add("month-first")
        elif first != second:
            doubtful = doubtful or found[0]
    if len(orders) > 1:
        raise InputError("some of its dates have the day first and others the month")
    if doubtful and not orders:
        raise InputError(
            f"the date {doubtful} is ambiguous: give --dates day-first or --dates month-first"
        )
    return orders.pop() if orders else "day-first"
