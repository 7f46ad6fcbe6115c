"""The pictures that need no browser."""

import io
import math
from collections import defaultdict

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle, Wedge
from PIL import Image

from edgegait import Config, Frame, Pipeline, block_dct, gei
from edgegait.outputs.canvas import COLOURS, Canvas
from edgegait.people.masks import people_mask
from edgegait.simulation import Camera, Person, Scene, Walker, crossing, demo

FPS = 20
SHOWN_MS = 100
INK, GOOD, BAD = "#1f2933", "#1a7f4b", "#c2410c"
TINTS = {"female": "#e69f00", "male": "#1b8fa6", "unknown": "#7b8794"}
_SEEDS = 800_010


def shop(size):
    """Three people, all in view at the scene's end."""
    routes = ([(4.2, 4.6), (-4, 4.6)], [(-4.8, 5.9), (5, 5.9)], [(5.5, 8.5), (0.9, 3.2)])
    walkers = [
        Walker.along(Person.random(_SEEDS + index), *route, start=0.5)
        for index, route in enumerate(routes)
    ]
    return Scene(walkers, size=size, camera=Camera(1.8, 11, fov=64), duration=5.05)


def _without_noise(scene):
    """Noise would make the files ten times as large."""
    return Scene(scene.walkers, size=scene.size, camera=scene.camera, seed=scene.seed, noise=0)


def annotated_demo(first=15.0, last=29.5):
    scene = demo((640, 360))
    clean, pipeline = _without_noise(scene), Pipeline(config=Config(fov=scene.camera.fov))
    frames, greeted = [], set()
    for index in range(round(last * FPS)):
        seconds = index / FPS
        events = pipeline.process(scene.render(seconds).picture, seconds)
        greeted |= {event.track for event in events if event.greet}
        if seconds >= first and index % (FPS * SHOWN_MS // 1000) == 0:
            planes = cv2.cvtColor(clean.render(seconds).picture, cv2.COLOR_BGR2YUV_I420)
            frame = Frame.from_i420(planes, 0)
            canvas = Canvas([frame.pixels, *frame.chroma], 1)
            canvas.draw(pipeline.tracks, greeted)
            canvas.text("simulated walkers", 0, frame.height + 1, COLOURS["unknown"])
            frames.append(Image.fromarray(cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420)))
    return frames


def steps():
    scene, pipeline = shop((640, 360)), Pipeline()
    masks, moving = defaultdict(list), np.empty((360, 640), np.uint8)
    for frame in scene.frames(FPS):
        pipeline.process(frame)
        # These two stages have no public face.
        engine, cutter = pipeline._engine, pipeline._cutter
        engine.scene.read_mask(moving)
        for id, visitor in engine.visitors.items():
            masks[id].append(people_mask(moving, [cutter.cut(engine.scene, visitor.track.box)], 1))
    passers = (track for track in pipeline.tracks if track.motion == "passing")
    walker = min(passers, key=lambda track: track.distance)
    picture = _without_noise(scene).render(frame.seconds).picture[..., ::-1]

    figure = Figure((10, 4.3), layout="constrained")
    top, bottom = figure.subfigures(2)
    titles = "1  A frame", "2  The mixture: what moves", "3  The finder and tracker: who is where"
    for axes, image, title in zip(
        top.subplots(1, 3), (picture, moving, picture), titles, strict=True
    ):
        _show(axes, image, title)
    for track in pipeline.tracks:
        x, y, width, height = track.box
        axes.add_patch(Rectangle((x, y), width, height, fill=False, color="white", lw=1.5))
        axes.text(x, y - 8, track.id, color=INK, weight="bold")
    cut, energy, blocks, answer = bottom.subplots(1, 4, width_ratios=(4.3, 1, 1, 1.7))
    outlines = np.hstack([gei([mask]) for mask in masks[walker.id][-7::2]])
    _show(cut, outlines, f"4  The cutter: person {walker.id} alone")
    _show(energy, walker.energy, "5  The GEI")
    coefficients = block_dct(walker.energy).reshape(16, 11, 8, 8).swapaxes(1, 2).reshape(128, 88)
    _show(blocks, np.abs(coefficients) ** 0.4, "6  Block DCTs")
    answer.set_axis_off()
    answer.set_title("7  The forests' answer", loc="left", size=10, color=INK)
    answer.text(0, 0.6, walker.gender, size=26, weight="bold", color=TINTS[walker.gender])
    facts = f"p_female {walker.p_female:.2f}\nview {walker.view}°\n{walker.motion}"
    answer.text(0, 0.5, facts, va="top", color=INK, linespacing=1.6)
    return _image(figure)


def angles():
    ways = {0: "toward", 90: "to the left", 180: "away", 270: "to the right"}
    figure = Figure((10, 3.9), layout="constrained")
    person = Person.random(_SEEDS, condition="normal")
    for (above, below), view in zip(figure.subplots(2, 8).T, range(0, 360, 45), strict=True):
        scene = crossing(view, 200, size=(480, 256), person=person, noise=0)
        (walker,) = scene.walkers
        times = np.arange(0, scene.duration, 0.02)
        middle = min(times, key=lambda at: math.dist(walker.position(at), _middle(walker, times)))
        cycle = [scene.render(middle + walker.period * step / 16) for step in range(-8, 8)]
        x, _, width, _ = cycle[8].boxes[0]
        left = x + width // 2 - 88
        _show(above, cycle[8].picture[:, left : left + 176, ::-1], f"{view}° {ways.get(view, '')}")
        _show(below, gei(shot.mask for shot in cycle))
    return _image(figure)


def _middle(walker, times):
    return np.mean([walker.position(at) for at in times if walker.present(at)], axis=0)


def placement():
    cases = (
        ("Best: head to feet", GOOD, Camera(2.0, 14), 4.5),
        ("Will do: head to waist", GOOD, Camera(1.5, 5), 1.3),
        ("Too far: under 56 px tall", BAD, Camera(2.0, 5), 19),
        ("Too steep", BAD, Camera(4.2, 66), 1.4),
    )
    figure = Figure((10, 3.5), layout="constrained")
    columns = figure.subplots(2, len(cases), height_ratios=(3, 2)).T
    for (seen, side), (title, tint, camera, away) in zip(columns, cases, strict=True):
        person = Person.random(_SEEDS + 1, condition="normal")
        walker = Walker(person, [(0, 0.6, away + 1), (2, -0.6, away - 1)])
        _show(seen, Scene([walker], camera=camera, noise=0).render(1).picture[..., ::-1])
        seen.set_title(title, loc="left", size=10, color=tint, weight="bold")
        half = math.degrees(math.atan(240 / camera.focal(640)))
        view = -camera.tilt - half, -camera.tilt + half
        side.add_patch(Wedge((0, camera.height), 30, *view, color=tint, alpha=0.15, lw=0))
        side.plot(0, camera.height, "s", color=tint)
        side.plot([away, away], [0.1, 1.25], color=INK, lw=4, solid_capstyle="round")
        side.plot(away, 1.65, "o", color=INK, ms=4.5)
        side.set(xlim=(-0.05 * max(away, 7), 1.1 * max(away, 7)), ylim=(0, 4.5))
        side.set_xticks([away], [f"{away:g} m"])
        side.set_yticks([camera.height], [f"{camera.height:.1f} m"])
        side.spines[["top", "right", "left"]].set_visible(False)
    return _image(figure)


def _show(axes, image, title=""):
    axes.imshow(image, cmap="gray")
    axes.set_axis_off()
    axes.set_title(title, loc="left", size=10, color=INK)


def _image(figure):
    file = io.BytesIO()
    figure.savefig(file, dpi=100)
    return Image.open(file)
