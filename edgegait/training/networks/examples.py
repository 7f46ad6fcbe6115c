"""Made-up pictures for the finder and the cutter, each with its right answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from edgegait.frame import Pixels
from edgegait.people.cutter import CROP_SHAPE, MARGIN, SIDE_MARGIN, UPPER_BODY
from edgegait.people.finder import CELL
from edgegait.training.networks import scenery
from edgegait.training.networks.sprites import Floats, Sprite
from edgegait.training.networks.stage import Actor, Layer, Place, Stage

T = TypeVar("T")

# The finder is shown windows of every shape.
FINDER_SHAPES = [(128, 160), (96, 192), (64, 64), (128, 128), (160, 96), (96, 64)]


@dataclass
class Stock:
    people: Sequence[Sprite]
    things: Sequence[Sprite]
    backgrounds: Sequence[Pixels]


def _pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _posed(rng: Generator, x: float, top: float, height: float) -> Place:
    widen = rng.choice([-1, 1]) * np.exp(rng.normal(0.03, 0.09))
    return Place(x, top, height, widen, rng.normal(0, 0.16 if rng.random() < 0.15 else 0.03))


def _skewed(rng: Generator, place: Place) -> Place:
    """As a high or wide camera shows people, so that a box follows the picture and not a build."""
    if rng.random() < 0.6:
        return place
    widen = place.widen * np.exp(rng.normal(-0.04, 0.17))
    return place._replace(widen=widen, lean=rng.normal(0, 0.17))


def _add_people(stage: Stage, cast: Sequence[tuple[Sprite, Place]], context: float) -> list[Actor]:
    """Far people first, after all their shadows and reflections, and with their ghosts."""
    rng = stage.rng
    sun, floor, wall = rng.random(3) < (0.5, 0.2, 0.12)
    lean, squash = rng.normal(0, 0.7), rng.choice([-1, 1]) * rng.uniform(0.06, 0.5)
    depth, reach = rng.uniform(0.1, 0.88), rng.normal(0, 0.5)
    for sprite, place in cast:
        if sun:
            stage.darken(stage.layer(sprite, place._replace(lean=lean), squash=squash), depth)
        if floor:
            mirrored = stage.layer(sprite, place._replace(lean=0), squash=-1)
            stage.paste(mirrored, stage.picture, depth * 0.6)
        if wall:
            beside = place._replace(x=place.x + reach * place.height, top=place.top - depth * 4)
            stage.darken(stage.layer(sprite, beside), min(depth, 0.5))
    actors, started = [], rng.random() < 0.08
    # Height counts too, or a giant whose feet are in the picture would stand behind small people.
    for sprite, place in sorted(cast, key=lambda one: one[1].top + 1.7 * one[1].height):
        if not (actor := stage.enter(sprite, place, in_context=rng.random() < context)):
            continue
        actors.append(actor)
        if rng.random() < (0.8 if started else 0.03):
            # They were in the first picture, or have lingered, so the background holds them too.
            right, down = rng.normal(0, place.height * _between(rng, 0.03, 0.25), 2) * (1, 0.25)
            before = actor.layer.colour, actor.layer.cover
            shift = np.array([[1, 0, right], [0, 1, down]])
            x, y = actor.layer.window[1].start, actor.layer.window[0].start
            shift[:, 2] += x, y
            size = stage.width, stage.height
            colour, cover = (cv2.warpAffine(part, shift, size).astype("f") for part in before)
            stage.paste(Layer(np.s_[:, :], colour, cover), stage.plate, rng.choice([1, 1, 0.6]))
    return actors


def _add_traces(stage: Stage, stock: Stock, places: Sequence[Place]) -> None:
    """Where people often pass, the background holds scraps of them."""
    rng = stage.rng
    for _ in range(rng.choice([0, 0, 0, 3])):
        near = _pick(rng, places)
        place = near._replace(x=near.x + rng.normal(0, 0.4 * near.height))
        if trace := stage.layer(_pick(rng, stock.people), place):
            patches = scenery.mottle(rng, trace.cover.shape, near.height / 5 + 1) + rng.random()
            stage.paste(trace, stage.plate, patches.clip(0, 1))


def _add_lookalike(stage: Stage, stock: Stock, place: Place) -> None:
    """A ghost, a shadow, a reflection in glass, or a thing that has come or gone."""
    rng, kind = stage.rng, stage.rng.random()
    sprite = _pick(rng, stock.people if kind < 0.4 else stock.things)
    if not (layer := stage.layer(sprite, place)):
        return
    if kind < 0.2:
        patches = scenery.mottle(rng, layer.cover.shape, place.height / 6) > rng.uniform(-3, 0.5)
        stage.paste(stage.dressed(layer, place), stage.plate, patches * np.float32(1 - kind))
    elif kind < 0.31:
        stage.darken(layer, rng.uniform(0.1, 0.5))
    elif kind < 0.4:
        stage.paste(layer, stage.picture, rng.uniform(0.08, 0.35))
    elif kind < 0.46:
        stage.paste(layer, stage.plate)
    else:
        stage.paste(layer, stage.picture)
        if kind > 0.72:
            moved = place._replace(
                x=place.x + rng.normal(0, 0.06 * place.height), lean=rng.normal(0, 0.1)
            )
            before = sprite if kind > 0.78 else _pick(rng, stock.things)
            stage.paste(stage.layer(before, moved), stage.plate)


def _add_obstacle(stage: Stage, stock: Stock, near: Place) -> None:
    """A post, a counter, foliage or a carried thing, in front of someone."""
    rng, tall = stage.rng, near.height
    kind, x = rng.integers(4), near.x + rng.normal(0, 0.15 * tall)
    if kind == 3:
        where = Place(x, near.top + tall * rng.uniform(0.35, 0.7), tall * rng.uniform(0.12, 0.4))
        stage.hide(stage.layer(_pick(rng, stock.things), where), fixed=rng.random() < 0.3)
        return
    cover = np.zeros(stage.owner.shape, np.float32)
    if kind == 0:
        cover[:, max(int(x), 0) : max(int(x + 1 + tall * _between(rng, 0.02, 0.35)), 0)] = 1
    elif kind == 1:
        rows = max(int(near.top + tall * rng.uniform(0.35, 0.9)), 0), max(int(near.top + tall), 0)
        cover[rows[0] : rows[1] + 4, max(int(x - tall), 0) : max(int(x + tall), 0)] = 1
    else:
        cover[scenery.mottle(rng, cover.shape, tall * rng.uniform(0.04, 0.3) + 1) > 0.55] = 1
    colour = (
        stage.plate
        if rng.random() < 0.5
        else stage.plate[::-1, ::-1] * 0.6 + 0.4 * np.array([rng.uniform(0, 255), 0, 0], "f")
    )
    stage.hide(Layer(np.s_[:, :], colour.copy(), cover))


def _street(rng: Generator, height: int, width: int) -> list[Place]:
    """People on one floor, alone or in groups, and at times someone right before the lens."""
    usual = np.clip(np.exp(rng.normal(np.log(48), 0.52)), 14, height)
    slope, depth = [(0.05, 1), (0.3, 1), (0.8, 0.6), (1, 0.25)][rng.integers(4)]
    room = height * width / usual**2 * rng.choice([0, 0.25, 0.7, 1.6], p=[0.07, 0.3, 0.35, 0.28])
    middle, company = rng.uniform(usual, height + 0.2 * usual), rng.uniform(0.2, 0.7)
    places: list[Place] = []
    for _ in range(min(int(np.ceil(room)), 11)):
        if places and rng.random() < company:
            other = _pick(rng, places)
            x = other.x + rng.choice([-1, 1]) * other.height * _between(rng, 0.09, 0.45)
            nearer = rng.normal(0, 0.09)
            tall = other.height * float(np.exp(slope * nearer + rng.normal(0, 0.06)))
            feet = other.top + other.height * (1 + nearer)
        else:
            x, feet = rng.uniform(-2, width + 2), rng.uniform(0.4 * usual, height + 0.4 * usual)
            feet = middle + depth * (feet - middle)
            tall = max(usual + slope * (feet - middle), 11) * rng.uniform(0.9, 1.1)
        places.append(_posed(rng, x, feet - tall, tall))
    if rng.random() < 0.22:
        tall = _between(rng, 0.7, 4) * height
        top = rng.uniform(-rng.choice([0.14, 0.14, 0.5]) * tall, height / 3)
        places.append(_posed(rng, rng.uniform(0, width), top, tall))
    return places


def finder_example(rng: Generator, stock: Stock, shape: tuple[int, int]) -> tuple[Pixels, Floats]:
    """A film, and the answer for each of its cells."""
    height, width = shape
    stage = Stage(rng, _pick(rng, stock.backgrounds), height, width)
    places = [_skewed(rng, place) for place in _street(rng, height, width)]
    for _ in range(rng.integers(6)):
        tall = _between(rng, 8, 130)
        left, top = rng.uniform(-10, (width, height - 20))
        _add_lookalike(stage, stock, _posed(rng, left, top, tall))
    if places:
        _add_traces(stage, stock, places)
    cast = [(_pick(rng, stock.people), place) for place in places]
    actors = _add_people(stage, cast, context=0.45 if len(cast) < 3 else 0)
    for _ in range(rng.choice([0, 0, 1, 2]) if places else 0):
        _add_obstacle(stage, stock, _pick(rng, places))
    stage.weather()
    answer = _cells(stage, actors)
    return stage.filmed(rng.uniform(0.2, 0.7)), answer


def _cells(stage: Stage, actors: Sequence[Actor]) -> Floats:
    """Heat, its weight, a box's weight, its corners, the neck's x, and the share seen."""
    answer = np.zeros((9, stage.height // CELL, stage.width // CELL), np.float32)
    heat, scored, weight, person = answer[0], answer[1], answer[2], answer[3:]
    scored[:] = 1
    rows, columns = np.arange(len(heat))[:, None], np.arange(heat.shape[1])
    for actor in actors:
        window, body = actor.layer.window, actor.layer.cover > 0.4
        x, y, wide, tall = cv2.boundingRect(body.view(np.uint8))
        shown = (stage.owner[window] == actor.number)[y : y + tall].sum(1)
        full = (actor.layer.cover[y : y + tall] > 0.5).sum(1)
        if (seen := shown.sum() / max(full.sum(), 1)) < 0.12:
            continue
        # The heat is at the neck, which others hide the least and which parts a close pair.
        neck = 0.17 * actor.place.height + actor.place.top - y - window[0].start
        neck = max(min(neck, 0.5 * tall), 0.12 * tall)
        middle = np.nonzero(body[y : y + max(int(neck), 1)])[1].mean() + 0.5 + window[1].start
        x, y = x + window[1].start, y + window[0].start
        column, row = int(middle / CELL), int((y + neck) / CELL)
        spread = max(0.04 * tall / CELL, 0.45), max(0.06 * tall / CELL, 0.55)
        bump = np.exp(
            -(((columns - column) / spread[0]) ** 2) / 2 - ((rows - row) / spread[1]) ** 2 / 2
        )
        contrast = np.abs(stage.picture[window] - stage.plate[window])[body]
        if (
            seen < 0.24
            or contrast.mean() < 2.5
            or tall < max(10, 0.2 * actor.place.height)
            or wide < 0.09 * tall
        ):
            scored[bump > 0.02] = 0
            continue
        nearest = (bump > heat) & (bump > 0.08)
        # A picture holds few tall people, and they are the hardest to box.
        scored[row, column] = worth = np.clip(tall / 45, 0.35, 2)
        weight[nearest] = worth * bump[nearest] / bump[bump > 0.08].sum()
        waist = round(UPPER_BODY * tall)
        upper = shown[:waist].sum() / max(full[:waist].sum(), 1)
        person[:, nearest] = np.array([x, y, x + wide, y + tall, middle, upper])[:, None]
        np.maximum(heat, bump, out=heat)
    return answer


def cutter_example(rng: Generator, stock: Stock) -> tuple[Pixels, Floats, Floats]:
    """A crop's film, its person's cover, and the truth behind the cutter's verdicts.

    Those are: whether anyone is there, how much of them and of their upper body can be judged,
    the log of their whole height over the crop's, and the row at which the upper body ends.
    """
    rows, columns = CROP_SHAPE
    sprite = _pick(rng, stock.people)
    # The picture's lower edge may cut the body anywhere below the shoulders.
    framed = rng.uniform(0.22, 1) if rng.random() < 0.17 else 1
    error = rng.choice([0.5, 1, 1.8])
    tall = rows / MARGIN / framed * np.exp(rng.normal(0, 0.05 * error))
    wide = tall * sprite.box[2] / sprite.box[3] * np.exp(rng.normal(0, 0.12))
    width = int(np.clip(SIDE_MARGIN * wide, columns, 200))
    x, middle = rng.normal((width / 2, rows / 2), (2.6 * error, 2.2 * error))
    place = _posed(rng, x, middle - tall * framed / 2, tall)
    if rng.random() < 0.3:
        place = _skewed(rng, place)
    if rng.random() < 0.15:
        # A box's lower side is the least sure.
        place = place._replace(height=(tall := tall * np.exp(rng.normal(0.05, 0.14))))
    cast = [(sprite, place)] if rng.random() > 0.24 else []
    stage = Stage(rng, _pick(rng, stock.backgrounds), rows, width, 0.15 if cast else 0.6)
    if not cast:
        if (kind := rng.random()) < 0.6:
            _add_lookalike(stage, stock, place._replace(height=tall * framed))
        elif kind < 0.75:
            # An arm, a leg or a bag of someone much larger.
            huge = rows * rng.uniform(2.2, 5)
            top = -huge * rng.uniform(0.2, 0.65)
            cast.append((sprite, _posed(rng, x + rng.normal(0, 0.09 * huge), top, huge)))
    elif rng.random() < 0.2:
        _add_lookalike(stage, stock, place._replace(x=x + rng.normal(0, 0.3 * tall)))
    for _ in range(rng.choice([0, 1, 2], p=[0.5, 0.34, 0.16])):
        aside = (
            rng.choice([-1, 1])
            * tall
            * rng.uniform(0.13 if len(cast) and cast[0][1] is place else 0.3, 0.45)
        )
        size, top = tall * np.exp(rng.normal(-0.05, 0.2)), place.top + rng.normal(0, 0.1 * tall)
        cast.append((_pick(rng, stock.people), _posed(rng, x + aside, top, size)))
    _add_traces(stage, stock, [place])
    actors = _add_people(stage, cast, context=0.6 if len(cast) == 1 else 0)
    if rng.random() < 0.22:
        _add_obstacle(stage, stock, place)
    stage.weather()
    film = stage.filmed(rng.choice([0.25, 0.5, 0.8, 1.2], p=[0.3, 0.35, 0.25, 0.1]))

    inside = np.ones(stage.owner.shape, bool)
    if framed < 1:
        inside[int(place.top + tall * framed) :] = False
    if (edge := rng.random()) < 0.08:
        cut = int(np.clip(x + rng.normal(0, 0.4 * wide), 0.3 * width, 0.7 * width))
        inside[:, np.s_[: cut - 4] if edge < 0.04 else np.s_[cut + 4 :]] = False
    elif edge < 0.11:
        inside[: max(int(place.top + rng.uniform(0, 0.15 * rows)), 0)] = False
    film[~inside] = 128

    cover, truth = np.zeros(inside.shape, np.float32), np.zeros(5, np.float32)
    for actor in (actor for actor in actors if actor.place is place):
        window, others = actor.layer.window, stage.owner[actor.layer.window]
        own = cv2.dilate((others == actor.number).view(np.uint8), np.ones((3, 3), np.uint8))
        hidden = (others > actor.number) | ((others != actor.number) & (actor.layer.cover > 0.5))
        cover[window] = actor.layer.cover * own * ~hidden * inside[window]
        _, y, _, height = sprite.box
        scale = (tall / height) ** 2 * abs(place.widen) / 255
        waist = place.top + UPPER_BODY * tall
        whole = cover.sum() / (sprite.pixels[..., 3].sum() * scale)
        upper = sprite.pixels[: y + round(UPPER_BODY * height), :, 3].sum() * scale
        upper = cover[: max(round(waist), 0)].sum() / upper
        # A missing head costs far more than its area.
        crown = np.s_[: max(int(place.top + 0.13 * tall) - window[0].start, 0)]
        head = sprite.pixels[: y + int(0.13 * height), :, 3].sum() * scale
        upper *= min(cover[window][crown].sum() / (0.85 * head + 1), 1)
        whole = min(whole, upper + 0.05)
        shown = np.minimum([whole, upper], 1) * sprite.upright
        truth[:] = cover.sum() > 200 * width / columns, *shown, np.log(tall / rows), waist
    picture, plate, share = (
        cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)
        for part in (film[..., :3], film[..., 3:], cover)
    )
    return np.dstack([picture, plate]).astype(np.uint8), share.astype(np.float32), truth
