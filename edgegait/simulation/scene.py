"""Footage of simulated walkers, with the truth about each picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edgegait.errors import InputError
from edgegait.frame import MAX_SIDE, MIN_SIDE, Frame, Pixels
from edgegait.simulation.render.backdrop import backdrop
from edgegait.simulation.render.camera import Camera
from edgegait.simulation.render.canvas import Canvas, Prop, palette
from edgegait.simulation.walker import Walker

_NOISE_OFFSETS = 1 << 20


@dataclass(frozen=True)
class Shot:
    """One picture and its truth.

    `mask` is 255 where a walker can be seen, without shadows or props. `boxes` maps the index of
    each walker in the picture to (x, y, width, height), hidden parts included.
    """

    picture: Pixels
    mask: Pixels
    boxes: dict[int, tuple[int, int, int, int]]
    seconds: float


class Scene:
    """A fixed camera in a hall. The same arguments and time always give the same picture.

    `size` is (width, height), `noise` the sensor's standard deviation in grey levels, and
    `shadow` the share of the light that a shadow takes. `duration` defaults to half a second
    past the last waypoint.
    """

    def __init__(
        self,
        walkers: Sequence[Walker] = (),
        *,
        size: tuple[int, int] = (640, 480),
        camera: Camera | None = None,
        props: Sequence[Prop] = (),
        noise: float = 2.0,
        shadow: float = 0.25,
        duration: float | None = None,
        seed: int = 0,
    ) -> None:
        if not all(MIN_SIDE <= side <= MAX_SIDE for side in size):
            raise InputError(
                f"a scene's sides must be {MIN_SIDE} to {MAX_SIDE} px, not {size[0]}x{size[1]}"
            )
        self.walkers, self.props = tuple(walkers), tuple(props)
        self.size, self.camera = size, camera or Camera()
        self.noise, self.shadow, self.seed = noise, shadow, seed
        last = max((walker.end for walker in walkers), default=0)
        self.duration = last + 0.5 if duration is None else duration
        wall = max([10.0, *(walker.farthest for walker in walkers), *(prop.y for prop in props)])
        self.background = backdrop(self.camera, size, wall + 1.5, seed)
        self._colours = [palette(walker.person) for walker in walkers]
        # Each picture takes its noise from another place in one long run, which is far quicker.
        rng = np.random.default_rng([seed, 1])
        grain = rng.standard_normal(self.background.size + _NOISE_OFFSETS, np.float32)
        self._grain = cv2.convertScaleAbs(grain[None], None, noise, 128).ravel()

    def render(self, seconds: float) -> Shot:
        canvas = Canvas(self.background, self.camera)
        posed = {
            index: walker.ellipsoids(seconds)
            for index, walker in enumerate(self.walkers)
            if walker.present(seconds)
        }
        things: list[tuple[float, int | Prop]] = [
            (math.hypot(prop.x, prop.y), prop)
            for prop in self.props
            if prop.appears <= seconds < prop.vanishes
        ]
        for index, ellipsoids in posed.items():
            things.append((math.hypot(*ellipsoids[0, :2, 3]), index))
            if self.shadow:
                canvas.shadow(self.walkers[index].person, ellipsoids, self.shadow)
        boxes = {}
        for _, thing in sorted(things, key=lambda entry: -entry[0]):
            if isinstance(thing, Prop):
                canvas.prop(thing)
            elif box := canvas.walker(
                self.walkers[thing].person, posed[thing], self._colours[thing]
            ):
                boxes[thing] = box
        picture = canvas.picture
        if self.noise:
            rng = np.random.default_rng([self.seed, 2, round(abs(seconds) * 1e6)])
            grain = self._grain[rng.integers(_NOISE_OFFSETS) :][: picture.size]
            cv2.addWeighted(picture, 1, grain.reshape(picture.shape), 1, -128, picture)
        return Shot(picture, canvas.mask, dict(sorted(boxes.items())), seconds)

    def frame_count(self, fps: float = 25.0) -> int:
        if not 0 < fps <= 1000:
            raise InputError(f"the frame rate must be above 0 and at most 1000, not {fps}")
        return math.ceil(self.duration * fps)

    def shots(self, fps: float = 25.0) -> Iterator[Shot]:
        return (self.render(index / fps) for index in range(self.frame_count(fps)))

    def frames(self, fps: float = 25.0) -> Iterator[Frame]:
        return (Frame(shot.picture, shot.seconds) for shot in self.shots(fps))
