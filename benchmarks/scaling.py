"""Check that a frame's cost grows no faster than its pixels and its people.

    python benchmarks/scaling.py

Pixels: one scene at five sizes. People: one cell with one walker, tiled into a
mosaic of fixed size with more and more cells in use, so that each added person is the same work;
then a crowd, whose people hide one another. `Power` is the slope of log cost on log size,
where 1 is proportional. The exit status is 1 if one is over 1.15.
"""

import itertools
import sys

import cv2
import numpy as np

from edgegait import Frame, Pipeline
from edgegait.bench.footage import as_i420, hall, simulated
from edgegait.bench.loop import on_i420
from edgegait.bench.timing import FPS, Picture, Timed, race

FRAMES = 200
SIZES = ((320, 240), (640, 480), (1280, 960), (1920, 1440), (2560, 1920))
CELL, ROWS, COLUMNS = (256, 192), 6, 6
MOST_POWER = 1.15


def cost(pictures):
    """Mean CPU ms a frame, and the tracks at the end."""
    pipeline = Pipeline()
    timed = Timed(on_i420(pipeline), "i420")
    race(pictures, [timed], lambda count: None)
    return timed.cpu_ms(), len(pipeline.tracks)


def mosaic(people):
    empty, walked = (hall(count, CELL, FRAMES) for count in (0, 1))
    empty.background = walked.background
    for index in range(FRAMES):
        shots = [scene.render(index / FPS).picture for scene in (walked, empty)]
        cells = iter(shots[cell >= people] for cell in range(ROWS * COLUMNS))
        picture = cv2.vconcat(
            [cv2.hconcat(list(itertools.islice(cells, COLUMNS))) for _ in range(ROWS)]
        )
        yield Picture(as_i420(Frame(picture, 0), picture.shape[1::-1]), index / FPS)


def report(title, cases):
    """`cases` gives a label, an amount and pictures. An amount of 0 is the cost to subtract."""
    print(f"\n| {title} | Tracks | CPU ms |\n|---|---|---|")
    costs = {}
    for label, amount, pictures in cases:
        costs[amount], tracks = cost(pictures)
        print(f"| {label} | {tracks} | {costs[amount]:.3f} |", flush=True)
    fixed = costs.pop(0, 0)
    power = np.polyfit(np.log(list(costs)), np.log(np.subtract(list(costs.values()), fixed)), 1)[0]
    print(f"Power {power:.2f}")
    return power


def main():
    cv2.setNumThreads(1)
    sizes = ((f"{w}x{h}", w * h, simulated(2, (w, h), FRAMES).pictures()) for w, h in SIZES)
    crowds = ((n, n, simulated(n, (640, 480), FRAMES).pictures()) for n in (0, 2, 4, 8, 16, 32))
    powers = [
        report("Size, 2 walkers", sizes),
        report("People apart, 1536x1152", ((n, n, mosaic(n)) for n in (0, 4, 8, 16, 32))),
        report("People in a crowd, 640x480", crowds),
    ]
    sys.exit(not all(power <= MOST_POWER for power in powers))


if __name__ == "__main__":
    main()
