import cv2
import numpy as np
import pytest
from watching import SEEDS, read_video, watch, watch_scene

from edgegait import Config, gei
from edgegait.simulation import crossing

SIZE = (320, 240)


def alterations(render, duration, rates):
    """One walk at each rate, with dropped frames, mirrored, and at twice the size."""
    for fps in rates:
        times = np.arange(0, duration, 1 / fps)
        pictures = [render(time) for time in times]
        yield watch(pictures, times=times)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(times)) > 0.2)
    yield watch([pictures[index] for index in kept], times=times[kept])
    yield watch([picture[:, ::-1] for picture in pictures], times=times)
    yield watch([cv2.resize(picture, None, fx=2, fy=2) for picture in pictures], times=times)


def assert_alike(runs, period, error=0.1):
    for watched in runs:
        assert len(watched.ends) == len(watched.walks) == len(watched.scored) == 1
        assert watched.walks[0].period == pytest.approx(period, rel=error)
    answers = [watched.ends[0] for watched in runs]
    assert not {"female", "male"} <= {answer.gender for answer in answers}
    assert np.ptp([answer.p_female for answer in answers]) < 0.3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("view", [0, 45, 90])
def test_rate_drops_mirror_and_size_do_not_change_a_simulated_walk(seed, view):
    scene = crossing(view, 110, size=SIZE, seed=seed)
    runs = alterations(lambda time: scene.render(time).picture, scene.duration, (10, 15, 30))
    # From the front, the legs show their rhythm the least.
    assert_alike(list(runs), scene.walkers[0].period, 0.1 if view else 0.15)


@pytest.mark.parametrize("name", ["denis", "lena"])
def test_rate_drops_mirror_and_size_do_not_change_a_real_walk(data, name):
    pictures = read_video(data / "weizmann" / f"{name}_walk.avi")
    last = (len(pictures) - 1) / 25
    runs = list(alterations(lambda time: pictures[round(time * 25)], last, (10, 15, 30, 25)))
    assert_alike(runs, runs[3].walks[0].period)
    assert (runs[3].ends[0].view > 180) != (runs[5].ends[0].view > 180)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize("view", [0, 30, 90, 135, 180, 270])
def test_the_first_estimate_comes_within_a_cycle_and_three_tenths(seed, view, fps):
    scene = crossing(view, 110, size=SIZE, seed=seed)
    shots, watched = watch_scene(scene, fps)
    edges = [shot.seconds for shot in shots if not shot.boxes or shot.mask[:, [0, -1]].any()]
    whole = max(time for time in edges if time < scene.duration / 2) + 1 / fps
    first = next(event for event in watched.events if event.p_female is not None)
    assert first.time - whole <= scene.walkers[0].period + 0.3
    assert abs((watched.ends[0].view - view + 180) % 360 - 180) <= 45


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("view", [0, 90])
def test_the_live_gei_is_gei_of_the_frames_it_chose(seed, view):
    scene = crossing(view, size=SIZE, seed=seed, shadow=0)
    masks = [shot.mask for shot in scene.shots(25)]
    clean = (np.where(mask > 0, 30, 200).astype(np.uint8) for mask in masks)
    watched = watch(clean, config=Config(silhouettes="mixture", median=1))
    (walk,) = watched.walks
    assert abs(walk.energy - gei(masks[frame] for frame in walk.frames)).mean() < 0.01
    cycles = len(walk.frames) / 25 / scene.walkers[0].period
    assert cycles == pytest.approx(int(walk.cycles), rel=0.08 if view else 0.15)


def test_a_walk_that_fills_its_gei_does_not_stop_later_walkers_being_scored():
    scene = crossing(90, 80, size=(160, 120), shadow=0)
    period, middle = scene.walkers[0].period, scene.duration / 2
    bodies = []
    for phase in range(32):
        mask = scene.render(middle + period * (phase / 32 - 0.5)).mask > 0
        chest = round(np.nonzero(mask[:60])[1].mean())
        bodies.append(np.roll(mask, 80 - chest, axis=1))

    def pictures():
        for steps in (2100, 100):
            yield from [np.full((120, 4600), 200, np.uint8)] * 64
            for step in range(steps):
                picture = np.full((120, 4600), 200, np.uint8)
                picture[:, 4400 - 2 * step : 4560 - 2 * step][bodies[step % 32]] = 30
                yield picture

    watched = watch(pictures(), 32 / period, keep_masks=False)
    assert watched.walks[0].cycles > 55
    assert len(watched.ends) == len(watched.scored) == 2
