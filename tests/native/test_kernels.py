"""Every instruction set, and every layout of the same pixels, gives the same bits."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from watching import watch

from edgegait import Config, Frame, Pipeline
from edgegait._native import kernels
from edgegait.errors import InputError
from edgegait.simulation import crowd


def at_each_level(run):
    results = []
    for level in kernels.available_levels():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(kernels, "LEVEL", level)
            results.append(run())
    return results


def scattered(array, rng):
    """The same values with other strides."""
    steps = [rng.choice([1, 1, 2, 3, -1]) for _ in array.shape]
    room = np.zeros(
        [abs(step) * (size + 1) for step, size in zip(steps, array.shape, strict=True)], np.uint8
    )
    view = room[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, array.shape))]
    view[...] = array
    return view


def random_clip(rng, width, height, kind):
    """Blocks that drift over texture, with noise, flashes and jolts."""
    scene = cv2.resize(rng.integers(0, 256, (9, 9, 3), np.uint8), (width, height))
    blocks = rng.random((rng.integers(6), 6))
    for index in range(24):
        picture = np.roll(scene, 5 * (rng.random() < 0.03), 1) + rng.normal(0, 2, scene.shape)
        for x, y, wide, tall, speed, shade in blocks:
            left, top = int((x + index * speed / 30) % 1 * width), int(y * height / 2)
            picture[top : top + int(tall * height), left : left + int(wide * width / 3)] = (
                shade * 255
            )
        picture = np.clip(picture + 40 * (rng.random() < 0.05), 0, 255).astype(np.uint8)
        if kind == "bgr":
            yield [picture]
        else:
            yield [picture[..., 0], picture[::2, ::2, 1], picture[::2, ::2, 2]][
                : 1 if kind == "grey" else 3
            ]


@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    width=st.integers(32, 200),
    height=st.integers(32, 130),
    kind=st.sampled_from(["grey", "bgr", "planar"]),
    config=st.builds(
        Config,
        median=st.integers(1, 8),
        rotate=st.sampled_from([0, 0, 90, 180]),
        reduce=st.sampled_from([1, 1, 2]),
    ),
)
def test_random_sizes_strides_and_contents(seed, width, height, kind, config):
    rng = np.random.default_rng(seed)
    clip = list(random_clip(rng, width, height, kind))

    def run(arrange=lambda plane: scattered(plane, rng)):
        pipeline, results = Pipeline(config=config), []
        for index, planes in enumerate(clip):
            pixels, *chroma = map(arrange, planes)
            events = pipeline.process(Frame(pixels, index / 12, chroma=tuple(chroma) or None))
            # Few of these blocks are taken for people, so compare what the networks are shown.
            scene, shown = pipeline._engine.scene, np.empty((8, 8, 48), np.int8)
            changed = np.empty((pipeline._layout.height, pipeline._layout.width), np.uint8)
            scene.read_mask(changed)
            scene.sample((0, 0, *changed.shape[::-1]), shown)
            results.append((events, changed.tobytes(), shown.tobytes()))
        return results

    expected = run(np.ascontiguousarray)
    assert all(result == expected for result in at_each_level(run))


def test_walkers_give_identical_masks_geis_and_events():
    pictures = [shot.picture for shot in crowd(3, (320, 240), duration=4, start=0.3).shots(15)]
    first, *others = at_each_level(lambda: watch(pictures, 15))
    assert first.walks
    for other in others:
        assert other.events == first.events
        assert np.array_equal(other.masks, first.masks)
        assert np.array_equal([w.energy for w in other.walks], [w.energy for w in first.walks])


def test_an_unknown_level_names_those_that_run(monkeypatch):
    monkeypatch.setattr(kernels, "LEVEL", "mmx")
    with pytest.raises(InputError, match="this CPU runs baseline"):
        Pipeline()
