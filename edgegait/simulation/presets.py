"""Ready-made scenes. Further keyword arguments go to `Scene`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from edgegait.errors import InputError
from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.person import Person
from edgegait.simulation.render.camera import Camera, heading
from edgegait.simulation.scene import Scene
from edgegait.simulation.walker import Walker

Size = tuple[int, int]

MAX_WALKERS = 200
_EMPTY_SECONDS = 1.0
_CROSSING_METRES = 9.0
# The demo shows people whom no shipped model was trained on.
_DEMO_SEEDS = 900_000


def crossing(
    view: float = 90,
    tall: float | None = None,
    *,
    size: Size = (640, 480),
    camera: Camera | None = None,
    person: Person | None = None,
    cycles: float = 4.0,
    start: float = _EMPTY_SECONDS,
    seed: int = 0,
    **options: Any,
) -> Scene:
    """One person who walks straight through the middle of the picture at the angle `view`.

    There they are about `tall` pixels high: by default 40% of the picture, or as a given `camera`
    frames them best. They come into being at `start` and are gone after `cycles` gait cycles,
    unless they can enter or leave by an edge within a few steps more. The default camera has a
    long lens, so the angle changes little.
    """
    person = person or Person.random(seed)
    if camera is None:
        tall = tall or 0.4 * size[1]
        focal = tall * _CROSSING_METRES / person.body.stature
        fov = math.degrees(2 * math.atan(size[0] / 2 / focal))
        camera = Camera(height=1.4, tilt=3.5, fov=min(max(fov, 5), 100))
    distances = np.geomspace(1, 200, 600)
    ends = np.zeros((len(distances), 2, 3))
    ends[..., 1], ends[:, 1, 2] = distances[:, None], person.body.stature
    feet, head = camera.project(ends, size).swapaxes(0, 1)
    if tall:
        heights = np.linalg.norm(head - feet, axis=1)
        best = np.flatnonzero(heights >= min(tall, heights.max()))[-1]
    else:
        off_centre = np.maximum(*(np.abs(end[:, 1] - size[1] / 2) for end in (feet, head)))
        best = off_centre[distances < max(7, 2 * camera.height)].argmin()
    middle = np.array([0, distances[best]])
    half = cycles * person.stride / 2
    route = [_to_edge(middle, way * heading(view), half, camera, size) for way in (-1, 1)]
    walker = Walker.along(person, *route, start=start)
    return Scene([walker], size=size, camera=camera, seed=seed, **options)


def _to_edge(middle: Floats, way: Floats, least: float, camera: Camera, size: Size) -> list[float]:
    """The first place along `way` that is out of the picture, or else `least` metres along."""
    for metres in np.arange(0, least + 3, 0.1):
        x, y = middle + metres * way
        depth = camera.relative((x, y, 0))[2]
        if abs(x) - 0.75 > max(depth, 0) * size[0] / 2 / camera.focal(size[0]):
            return [x, y]
    return list(middle + least * way)


def demo(size: Size = (960, 540), *, camera: Camera | None = None, seed: int = 0) -> Scene:
    """Six people at varied angles, who seldom overlap. One walks up to the camera and stops."""
    routes: Sequence[tuple[float, str, Sequence[tuple[float, float] | float]]] = (
        (0.6, "normal", [(4.0, 5.2), (-4.0, 5.2)]),
        (2.6, "normal", [(6.0, 8.4), (-3.1, 3.8)]),
        (10.2, "bag", [(-3.2, 3.9), (6.0, 8.4)]),
        (14.0, "coat", [(-3.8, 4.8), (3.8, 4.8)]),
        (18.0, "normal", [(-6.2, 8.8), (-0.9, 8.8), (0.1, 2.3), 2.5, (2.3, 2.5)]),
        (29.5, "normal", [(-3.0, 3.6), (-1.5, 4.0), (-2.6, 8.4), (-6.2, 8.8)]),
    )
    first = _DEMO_SEEDS + len(routes) * seed
    walkers = [
        Walker.along(Person.random(first + index, condition=condition), *route, start=start)
        for index, (start, condition, route) in enumerate(routes)
    ]
    camera = camera or Camera(height=1.7, tilt=10, fov=64)
    return Scene(walkers, size=size, camera=camera, seed=seed)


def crowd(
    count: int,
    size: Size = (640, 480),
    *,
    camera: Camera | None = None,
    duration: float = 10.0,
    start: float = 0.0,
    seed: int = 0,
    **options: Any,
) -> Scene:
    """`count` people who pace to and fro from `start` on, whole in view at every later time."""
    if not 0 <= count <= MAX_WALKERS:
        raise InputError(f"a crowd must have 0 to {MAX_WALKERS} walkers, not {count}")
    camera = camera or Camera(height=3.0, tilt=17, fov=56)
    rng = np.random.default_rng([seed, 3])
    depths = _depths_in_view(camera, size)
    walkers = []
    for index in range(count):
        person = Person.random(seed * MAX_WALKERS + index)
        y = float(np.interp((index + 0.5) / count, (0, 1), depths))
        x = max(0.92 * y * size[0] / 2 / camera.focal(size[0]) - 0.6, 0.3) * (-1) ** index
        first = x * rng.uniform(-0.9, 0.9)
        route = [(first, y), (-x, y), (x, y), (first, y)]
        walkers.append(Walker.along(person, *route, start=start, loop=True))
    return Scene(walkers, size=size, camera=camera, duration=duration, seed=seed, **options)


def _depths_in_view(camera: Camera, size: Size) -> tuple[float, float]:
    """The nearest distance at which a tall person fits in the picture, and one well behind it."""
    distances = np.geomspace(2, 100, 300)
    ends = np.zeros((len(distances), 2, 3))
    ends[..., 1], ends[:, 1, 2] = distances[:, None] - (0.4, 0), 2.05
    rows = camera.project(ends, size)[..., 1]
    fitting = distances[((rows > 0.03 * size[1]) & (rows < 0.97 * size[1])).all(axis=1)]
    if not len(fitting):
        raise InputError("no whole person fits in this camera's picture: change its tilt")
    return float(fitting[0]), float(min(fitting[-1], fitting[0] + 6))
