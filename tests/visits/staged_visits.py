"""Simulated visits of every kind, through the real pipeline.

python tests/visits/staged_visits.py [COUNT [FIRST_SEED]] prints the figures of docs/visits.md.
"""

import math
import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

from edgegait import Config, Pipeline
from edgegait.simulation import Camera, Person, Scene, Walker

SIZE, FPS = (320, 240), 10
APPROACHES = ("walks up", "walks up and turns off", "turns in", "stops in passing")
OTHERS = ("passes", "passes aslant", "leaves", "stays away")
KINDS = APPROACHES + OTHERS
# People whom no network was trained on.
_SEEDS = 700_000


def stage(seed):
    """One visit, before a camera 1.1 to 2.2 m high that sees 55 to 85 degrees."""
    between = np.random.default_rng([seed, 14]).uniform
    height, fov = between(1.1, 2.2), between(55, 85)
    camera = Camera(height, math.degrees(math.atan2(height - 1.1, 3)) + between(-3, 3), fov=fov)
    side, spread = (-1) ** (seed // len(KINDS)), math.tan(math.radians(fov / 2))

    def edge(depth, way=1):
        return way * side * (spread * (depth + 0.3) + 0.6), depth

    far, near = (between(-2, 2), between(7, 8.5)), (between(-0.25, 0.25), between(1, 2.3))
    depth, wait = between(1.6, 6), between(2.5, 4)
    route = {
        "walks up": [far, near, wait, edge(near[1])],
        "walks up and turns off": [far, near, edge(near[1])],
        "turns in": [edge(depth / 2 + 3.5), (near[0], depth / 2 + 3.5), near, wait, far],
        "stops in passing": [edge(near[1] + 0.2), near, wait, edge(near[1], -1)],
        "passes": [edge(depth), edge(depth, -1)],
        "passes aslant": [edge(depth / 2 + 3.5), edge(depth / 4 + 1.8, -1)],
        "leaves": [edge(0.8), (near[0], near[1] + 0.3), far],
        "stays away": [far, (near[0], between(4, 5.5)), wait, edge(6)],
    }[KINDS[seed % len(KINDS)]]
    condition = ("normal", "bag", "coat")[seed % 3]
    walker = Walker.along(Person.random(_SEEDS + seed, condition=condition), *route, start=0.7)
    return Scene([walker], size=SIZE, camera=camera, seed=seed)


def true_distance(scene, seconds):
    """From the lens to the nearest point of the walker's upright axis."""
    (walker,) = scene.walkers
    above = max(scene.camera.height - walker.person.body.stature, 0)
    return math.hypot(*walker.position(seconds), above)


class Outcome(NamedTuple):
    kind: str
    greetings: int
    # The true distance and the stated one, at each event but the ends.
    distances: list


def watch(seed):
    scene = stage(seed)
    pipeline = Pipeline(config=Config(fov=scene.camera.fov))
    events = [event for frame in scene.frames(FPS) for event in pipeline.process(frame)]
    distances = [(true_distance(scene, event.time), event.distance) for event in events]
    distances = [pair for pair, event in zip(distances, events, strict=True) if event.type != "end"]
    greetings = sum(event.greet for event in events + pipeline.flush())
    return Outcome(KINDS[seed % len(KINDS)], greetings, distances)


def distance_errors(outcomes, nearest=1, farthest=8):
    """Relative errors. An event with no distance is wholly wrong."""
    pairs = (pair for outcome in outcomes for pair in outcome.distances)
    return [abs((said or 0) / true - 1) for true, said in pairs if nearest <= true < farthest]


def main(count=200, first=0):
    outcomes = [watch(seed) for seed in range(first, first + count)]
    for kind in KINDS:
        greetings = Counter(one.greetings for one in outcomes if one.kind == kind)
        twice = greetings.total() - greetings[0] - greetings[1]
        print(f"{kind:24} never {greetings[0]:3}  once {greetings[1]:3}  more often {twice:3}")
    for span in ((1, 8), (1, 1.5), (1.5, 2), (2, 3), (3, 5), (5, 8)):
        errors = distance_errors(outcomes, *span)
        median, ninth = np.quantile(errors, [0.5, 0.9])
        print(f"{span[0]} to {span[1]} m: median {median:.1%}, 90th {ninth:.1%}, of {len(errors)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
