"""Drawn and photographed backgrounds, and things that are not people."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from edgegait.frame import Pixels
from edgegait.training.networks.sprites import Floats, Sprite

SIDE = 320


def colour(rng: Generator) -> list[float]:
    """Y, U and V; most real surfaces are nearly grey."""
    return [rng.uniform(10, 245), *np.clip(rng.normal(128, rng.choice([3, 8, 25]), 2), 30, 225)]


def mottle(rng: Generator, shape: Sequence[int], cell: float) -> Floats:
    """Smooth noise of unit size whose blotches are `cell` pixels across."""
    coarse = rng.standard_normal([2 + int(side / cell) for side in shape[:2]], np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0])), np.float32)


def surface(rng: Generator, photos: Sequence[Pixels], height: int, width: int) -> Pixels:
    """A piece of a photograph, or a plain, rough, striped or tiled colour."""
    kind = rng.random()
    if kind < 0.35:
        photo = photos[int(rng.integers(len(photos)))]
        centre = tuple(rng.uniform(0, photo.shape[1::-1]))
        degrees = int(rng.choice([0, 0, 90, 33]))
        turn = cv2.getRotationMatrix2D(centre, degrees, rng.uniform(0.4, 1.5))
        turn[:, 2] += np.array([width, height]) / 2 - centre
        piece = cv2.warpAffine(photo, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
        return np.asarray(piece, np.uint8)
    plain = np.full((height, width, 3), colour(rng), np.float32)
    if kind < 0.45:
        # Leaves in the sun.
        leaf = rng.uniform(1.5, 6)
        light = mottle(rng, plain.shape, leaf) + mottle(rng, plain.shape, 4 * leaf)
        share = (0.5 + 0.5 * np.tanh(rng.uniform(0.6, 2) * (light - rng.uniform(0, 1))))[..., None]
        plain = plain * share + (1 - share) * np.array([rng.uniform(5, 60), 126, 126], "f")
    for cell in (rng.uniform(1, 4), rng.uniform(8, 60)):
        plain[..., 0] += mottle(rng, plain.shape, cell) * rng.choice([1, 3, 8, 20])
    for _ in range(int(rng.integers(1, 3)) if kind > 0.76 else 0):
        angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
        along = np.arange(width) * np.cos(angle) + np.arange(height)[:, None] * np.sin(angle)
        lines = along / rng.uniform(3, 30) % 1 < rng.uniform(0.08, 0.5)
        plain[..., 0] += lines * rng.normal(0, 35)
    return plain.clip(0, 255).astype(np.uint8)


def background(rng: Generator, photos: Sequence[Pixels]) -> Pixels:
    """Overlapping things of every size, mostly upright, as in streets and halls."""
    picture = surface(rng, photos, SIDE, SIDE)
    for _ in range(rng.choice([2, 10, 40, 120, 250])):
        size = min(5 / rng.random() ** 0.9, 250)
        aspect = np.exp(rng.normal(0.2, 0.7))
        height, width = np.clip([size * aspect, size / aspect], 2, SIDE).astype(int).tolist()
        y, x = rng.integers(SIDE - height + 1), rng.integers(SIDE - width + 1)
        shape = np.ones((height, width), np.uint8) if rng.random() < 0.5 else None
        shape = outline(rng, height, width) if shape is None else shape
        cv2.copyTo(surface(rng, photos, height, width), shape, picture[y:, x:][:height, :width])
    for _ in range(rng.choice([0, 4, 16])):
        start = rng.integers(0, SIDE, 2)
        reach = rng.normal(0, 90, 2) * rng.choice([(1, 1), (0.03, 1), (1, 0.1)])
        ends = start.tolist(), (start + reach).astype(int).tolist()
        cv2.line(picture, *ends, colour(rng), int(rng.integers(1, 5)), cv2.LINE_AA)
    for _ in range(rng.choice([0, 0, 25])):
        centre, radius = rng.integers(0, SIDE, 2).tolist(), int(rng.integers(3, 14))
        cv2.circle(picture, centre, radius, colour(rng), 1, cv2.LINE_AA)
    return picture


def outline(rng: Generator, height: int, width: int) -> Pixels:
    """An oval, a polygon or a ragged clump."""
    shape, kind = np.zeros((height, width), np.uint8), rng.integers(3)
    if kind == 0:
        cv2.ellipse(shape, ((width / 2, height / 2), (width, height), 0), (255,), -1)
    elif kind == 1:
        corners = rng.uniform(0, (width, height), (rng.integers(4, 9), 2)).astype(np.int32)
        cv2.fillConvexPoly(shape, cv2.convexHull(corners), (255,))
    else:
        across, down = np.linspace(-1, 1, width), np.linspace(-1, 1, height)[:, None]
        ragged = 0.35 * mottle(rng, shape.shape, max(height, width) / rng.uniform(3, 14))
        shape[across**2 + down**2 + ragged < 0.6] = 255
    return shape


def _limbs(rng: Generator, shape: Pixels, start: tuple[float, float], count: int) -> None:
    height, width = shape.shape
    for _ in range(count):
        x = width * rng.uniform(*start)
        ends = (int(x), height // 2), (int(x + rng.normal(0, width / 12)), height)
        cv2.line(shape, *ends, (255,), int(rng.integers(3, 11)))


def thing(rng: Generator, photos: Sequence[Pixels], people: Sequence[Sprite]) -> Sprite:
    """A sign, door, post, vehicle, animal, bird, bag or clump, at times in a person's clothes."""
    kind, height = rng.integers(8), 96
    aspects = [(0.08, 0.7), (1.2, 3), (0.9, 2), (0.4, 1.1), (0.25, 0.6), (0.5, 2), (0.3, 1.5)]
    aspects.append((0.7, 2.5))
    width = int(height * rng.uniform(*aspects[kind]))
    shape = np.zeros((height, width), np.uint8)
    paint = surface(rng, photos, height, width)
    if rng.random() < 0.3:
        person = people[int(rng.integers(len(people)))]
        x, y, wide, tall = person.box
        clothes = person.pixels[y + tall // 5 : y + tall // 2, x + wide // 4 : x + wide * 3 // 4]
        paint = np.asarray(cv2.resize(clothes[..., :3], (width, height)), np.uint8)
    if kind == 0:
        shape[:] = 255
        if width > 20 and rng.random() < 0.6:
            pane = np.s_[5 : rng.integers(35, 92), 5:-5]
            paint[pane], shape[pane] = colour(rng), rng.choice([60, 255])
    elif kind == 1:
        cabin = np.array([(0.1, 0.45), (0.3, 0), (rng.uniform(0.6, 1), 0), (0.98, 0.45)])
        cv2.fillConvexPoly(shape, (cabin * (width, height)).astype(np.int32), (255,))
        shape[38:80], paint[8:36, width // 4 : width * 3 // 4] = 255, (40, 128, 128)
        for wheel in (width // 5, width * 4 // 5):
            cv2.circle(shape, (wheel, 78), 17, (255,), -1)
            cv2.circle(paint, (wheel, 78), 17, (25, 128, 128), -1)
    elif kind in (2, 3):
        body = (width / 2, 45), (width * 0.85, rng.uniform(30, 60)), rng.normal(0, 15)
        cv2.ellipse(shape, body, (255,), -1)
        cv2.circle(shape, (width * 5 // 6, int(rng.uniform(12, 35))), 12, (255,), -1)
        _limbs(rng, shape, (0.15, 0.85) if kind == 2 else (0.45, 0.55), 4 if kind == 2 else 1)
    elif kind == 7:
        text = "".join(rng.choice(list("0123456789:-AEHKRT"), 4))
        cv2.putText(shape, text, (0, 88), cv2.FONT_HERSHEY_SIMPLEX, 3.4, (255,), 11)
    elif kind == 6:
        for _ in range(rng.integers(1, 40)):
            centre, radius = rng.integers(0, (width, height)).tolist(), int(rng.integers(6, 18))
            cv2.circle(shape, centre, radius, (255,), -1)
            cv2.circle(paint, centre, radius, colour(rng), -1)
        paint[..., 0] = np.clip(paint[..., 0] + 20 * mottle(rng, shape.shape, 8), 0, 255)
    else:
        shape = outline(rng, height, width)
    shape[height // 2, width // 2] = 255
    return Sprite(np.pad(np.dstack([paint, shape]), ((4, 4), (4, 4), (0, 0))), upright=False)
