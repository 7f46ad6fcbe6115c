"""python tests/visits/million_visits.py FILE.csv writes a year of visits, to time the report on."""

import random
import sys
from datetime import datetime

from edgegait.events import Event, Record
from edgegait.visits.rows import COLUMNS, row_of

CROSSINGS = (), ("door:in",), ("door:out",), ("door:in", "door:out"), ("door:in", "aisle:out")
FIRST_DAY = datetime(2026, 1, 1).timestamp()

if __name__ == "__main__":
    rng = random.Random(0)
    with open(sys.argv[1], "x") as file:
        print(*COLUMNS, sep=",", file=file)
        for track in range(1_000_000):
            day, share = divmod(track * 365 / 1_000_000, 1)
            zones = rng.choice([(), (), ("till",), ("till", "shelf")])
            dwell = {zone: rng.lognormvariate(2, 0.6) for zone in zones}
            record = Record(rng.lognormvariate(2, 0.6), False, rng.choice(CROSSINGS), dwell)
            gender = rng.choice(["female", "male", "unknown"])
            end = Event(
                "end", track, 0, 0, (0, 0, 1, 1), gender, rng.random(), 0, 1, "", record=record
            )
            when = FIRST_DAY + 3600 * (24 * day + 8 + 13 * share)
            row = row_of(end, when, rng.choice(["front", "back"]), "live", "")
            file.write(",".join(map(str, row)) + "\n")
