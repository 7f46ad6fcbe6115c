"""Crossings on real scenes, against those of the reference tracks. Run with -s to see them."""

import csv
from collections import Counter

import numpy as np

from edgegait import Config, Pipeline, open_source

# A reference track has crossed once it is this share of its height past the line.
MARGIN = 0.1


def reference_crossings(folder, column):
    rows = np.loadtxt(folder / "tracks.txt", delimiter=",")
    with (folder / "people.csv").open() as file:
        people = [int(row["id"]) for row in csv.DictReader(file) if row["role"] == "person"]
    ways = Counter()
    for person in people:
        own = rows[rows[:, 1] == person]
        _, _, left, _, width, height = own[own[:, 0].argsort(), :6].T
        offsets = (left + width / 2 - column) / height
        steps = np.diff(np.sign(offsets[np.abs(offsets) > MARGIN]))
        ways.update({"in": int((steps < 0).sum()), "out": int((steps > 0).sum())})
    return ways


def counted_crossings(video):
    with open_source(video) as source:
        first = next(source)
        column = first.width / 2
        pipeline = Pipeline(config=Config(lines={"middle": (column, 0, column, first.height)}))
        events = pipeline.process(first)
        events += [event for frame in source for event in pipeline.process(frame)]
    records = [event.record for event in events + pipeline.flush() if event.record]
    return column, Counter(way.split(":")[1] for one in records for way in one.crossings)


def test_a_line_down_the_middle_counts_what_the_reference_tracks_do(data):
    with (data / "scenes/scenes.csv").open() as file:
        scenes = list(csv.DictReader(file))
    counted, reference = Counter(), Counter()
    for scene in scenes:
        column, ours = counted_crossings(data / scene["video"])
        theirs = reference_crossings(data / "scenes" / scene["name"], column)
        print(scene["name"], *(f"{way} {ours[way]} of {theirs[way]}" for way in ("in", "out")))
        counted, reference = counted + ours, reference + theirs
    print("all", counted.total(), "of", reference.total())
    assert abs(counted.total() / reference.total() - 1) <= 0.1
