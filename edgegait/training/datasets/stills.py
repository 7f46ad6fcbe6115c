"""From a photograph of one person to silhouettes, as the device would have cut them."""

import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import cv2
import numpy as np

from edgegait._native import kernels
from edgegait.energy import Silhouettes, aligned
from edgegait.frame import Pixels
from edgegait.people.cutter import COLUMNS, MARGIN, ROWS, SIDE_MARGIN, Cutter, Outline
from edgegait.training.networks import scenery, sprites
from edgegait.training.networks.stage import Place, Stage
from edgegait.training.outlines import NO_VIEW, Outlines

if TYPE_CHECKING:
    from edgegait.training.networks.teacher import Lesson

TALL = 208
# Each still is filmed alone in a made-up scene, among others there, and in its own surroundings.
FILMINGS = ("alone", "crowded", "crowded", "own")
LEAST_WHOLE = 0.6
_BACKGROUNDS = 60


class _Guess(NamedTuple):
    """As the teacher's `Lesson`."""

    picture: Pixels
    cover: Pixels
    view: int = NO_VIEW


class Outliner(threading.local):
    """`teacher` is the wheel of mediapipe 0.10.21. Without it, the cutter does the outlining."""

    def __init__(self, teacher: Path | None) -> None:
        self._cutter, self._kernels = Cutter(), kernels.table()
        self._outline = self._guess
        if teacher:
            from edgegait.training.networks.teacher import Teacher

            self._outline = Teacher(teacher).outline  # type: ignore[assignment]

    def __call__(self, still: Pixels, stretch: float, seed: int) -> Outlines | None:
        """None if nobody is found who fills at least half of the still's height."""
        lesson, silhouettes = self._outline(still, stretch), Silhouettes()
        if silhouettes.add(lesson.cover > 127) < TALL / 2:
            return None
        rng, sprite = np.random.default_rng(seed), sprites.from_lesson(cast("Lesson", lesson))
        pictures = [silhouettes.latest]
        for setting in FILMINGS:
            outline = self._cut(*_filmed(sprite, setting, rng))
            if outline.whole >= LEAST_WHOLE:
                pictures.append(aligned(self._kernels, outline.silhouette))
        views = np.full(len(pictures), lesson.view, np.int16)
        return Outlines(np.array(pictures), views, np.arange(len(pictures)) > 0)

    def _cut(self, picture: Pixels, background: Pixels) -> Outline:
        size = COLUMNS, ROWS
        film = [
            cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (picture, background)
        ]
        crop = 0, 0, picture.shape[1], picture.shape[0]
        return self._cutter.cut_film(np.dstack(film).astype(np.uint8), crop)

    def _guess(self, still: Pixels, stretch: float) -> _Guess:
        """The cutter needs a background: paint out a likely body, cut, and paint out the result."""
        width = int(np.clip(still.shape[1] * stretch * TALL / still.shape[0], 16, 256))
        picture = cv2.resize(still, (width, TALL), interpolation=cv2.INTER_AREA).astype(np.uint8)
        cover = np.zeros((TALL, width), np.uint8)
        cv2.ellipse(cover, (width // 2, TALL // 2), (min(40, width // 2), 104), 0, 0, 360, 255, -1)
        rows, columns = round(0.05 * TALL), max(round(0.55 * TALL) - width, 0) // 2
        for _ in range(2):
            hole = cv2.dilate(cover, np.ones((5, 5), np.uint8)).astype(np.uint8)
            sprite = sprites.from_lesson(cast("Lesson", _Guess(picture, hole)))
            assert sprite.behind is not None
            yuv, behind = sprite.pixels[..., :3], sprite.behind[..., :3]
            padded = np.pad(behind, ((rows, rows), (columns, columns), (0, 0)), "edge")
            window, whole = np.s_[rows:-rows, columns : columns + width], padded.copy()
            whole[window] = yuv
            logits = cv2.resize(self._cut(whole, padded).logits, whole.shape[1::-1])
            cover = (127.5 + 127.5 * np.tanh(logits[window] / 2)).astype(np.uint8)
            if cover.max() <= 127:
                break
        return _Guess(picture, cover)


def _filmed(
    sprite: sprites.Sprite, setting: str, rng: np.random.Generator
) -> tuple[Pixels, Pixels]:
    """A crop about the person, loosely placed as the finder's are, and its background."""
    tall = ROWS / MARGIN * np.exp(rng.normal(0, 0.04))
    width = int(np.clip(SIDE_MARGIN * tall * sprite.box[2] / sprite.box[3], COLUMNS, 120))
    x, middle = rng.normal((width / 2, ROWS / 2), (2, 1.6))
    place = Place(x, middle - tall / 2, tall, int(rng.choice([-1, 1])), rng.normal(0, 0.02))
    stage = Stage(rng, _backgrounds()[rng.integers(_BACKGROUNDS)], ROWS, width)
    if setting != "own" and rng.random() < 0.4:
        squash = rng.choice([-1, 1]) * rng.uniform(0.06, 0.5)
        shadow = stage.layer(sprite, place._replace(lean=rng.normal(0, 0.7)), squash=squash)
        stage.darken(shadow, rng.uniform(0.1, 0.7))
    others = rng.integers(1, 3) if setting == "crowded" else 0
    places = [place, *(_beside(place, rng) for _ in range(others))]
    for one in sorted(places, key=lambda one: one.top + one.height):
        stage.enter(sprite, one, in_context=setting == "own")
    film = stage.filmed(rng.choice([0.25, 0.5, 0.8]))
    return film[..., :3], film[..., 3:]


def _beside(place: Place, rng: np.random.Generator) -> Place:
    """A neighbour, who is mostly farther off."""
    tall = place.height
    x = place.x + rng.choice([-1, 1]) * tall * rng.uniform(0.14, 0.4)
    size, top = tall * np.exp(rng.normal(-0.15, 0.2)), place.top + rng.normal(0, 0.1 * tall)
    return Place(x, top, size, rng.choice([-1, 1]) * np.exp(rng.normal(0, 0.1)))


@cache
def _backgrounds() -> list[Pixels]:
    rng = np.random.default_rng(0)
    grain = 128 + scenery.mottle(rng, (scenery.SIDE, scenery.SIDE), 4)[..., None] * (40, 4, 4)
    return [
        scenery.background(rng, [grain.clip(0, 255).astype(np.uint8)]) for _ in range(_BACKGROUNDS)
    ]
