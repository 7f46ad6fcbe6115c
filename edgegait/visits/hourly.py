"""The report's figures as a table: a row for each camera and hour that had a visitor."""

import csv
from pathlib import Path

from edgegait.files import atomic_path
from edgegait.visits.counts import Count, Counts
from edgegait.visits.rows import as_text
from edgegait.visits.share import Accuracy, share_of_women

COLUMNS = (
    *("date", "hour", "camera", "visitors", "female", "male", "unknown"),
    *("share_women", "share_women_low", "share_women_high"),
)
WAYS = ("in", "out")


def answers(count: Count) -> tuple[int, int, int]:
    return count.genders["female"], count.genders["male"], count.genders["unknown"]


def may_replace(path: Path) -> bool:
    """Whether nothing is there but an earlier table of this kind."""
    if not path.is_file() or not path.stat().st_size:
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(1000).startswith(",".join(COLUMNS))


def write_hourly(path: Path, counts: Counts, accuracy: Accuracy) -> None:
    slots = sorted(counts.slots.items())
    lines = sorted({line for _, count in slots for line, _ in count.crossings})
    zones = sorted({zone for _, count in slots for zone in count.dwell})
    named = [f"{line}:{way}" for line in lines for way in WAYS]
    named += [f"{zone}:{what}" for zone in zones for what in ("visitors", "seconds")]
    shares = share_of_women([answers(count) for _, count in slots], accuracy)
    # Without the mark, a spreadsheet reads names beyond ASCII in its own code page.
    encoding = "utf-8" if "".join(named).isascii() else "utf-8-sig"
    with atomic_path(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*COLUMNS, *map(as_text, named)])
        for ((day, hour, camera), count), share in zip(slots, shares, strict=True):
            row: list[object] = [day, hour, as_text(camera), count.genders.total(), *answers(count)]
            row += [round(value, 3) for value in share] if share else [None] * 3
            row += [count.crossings[line, way] for line in lines for way in WAYS]
            for stays in (count.dwell.get(zone, ()) for zone in zones):
                row += len(stays), round(sum(stays), 1)
            writer.writerow(row)
