import numpy as np
import pytest
from masks import f_measure
from watching import SEEDS, overlap, track_on, watch, watch_scene

from edgegait import Config, gei
from edgegait.simulation import Camera, Person, Prop, Scene, Walker, crossing, crowd, pillar

SIZE = (320, 240)
pytestmark = pytest.mark.parametrize("seed", SEEDS)


def scene_of(seed, *routes, starts=(1, 1), **options):
    walkers = [
        Walker.along(Person.random(2 * seed + index), *route, start=starts[index])
        for index, route in enumerate(routes)
    ]
    return Scene(walkers, size=SIZE, seed=seed, **options)


def test_someone_who_stands_a_minute_is_one_track_and_leaves_no_ghost(seed):
    scene = scene_of(seed, [(-4, 5), (0, 5), 60, (4, 5)])
    shots, watched = watch_scene(scene, fps=10)
    assert len(watched.ends) == len(watched.scored) == 1
    assert f_measure([watched.masks[620]], [shots[620].mask]) > 0.8
    assert not watched.masks[-1].any()
    assert watched.walks[0].cycles < 7


def test_a_box_left_behind_is_absorbed_and_leaves_no_ghost_when_taken(seed):
    box = Prop(0, 5.2, appears=4.5, vanishes=22)
    scene = scene_of(seed, [(-4, 5), (0, 5), 1, (4, 5)], props=[box], duration=24)
    _, watched = watch_scene(scene, fps=15)
    assert len(watched.ends) == 1
    assert watched.masks[7 * 15].any()
    assert not watched.masks[20 * 15].any()
    assert not watched.masks[23 * 15].any()


@pytest.mark.parametrize("fps", [10, 25])
@pytest.mark.parametrize("depth", [5.4, 6.5])
def test_two_who_cross_keep_their_ids_and_merged_frames_enter_no_gei(seed, depth, fps):
    shots, watched = watch_scene(
        scene_of(seed, [(-4.5, 5), (4.5, 5)], [(4.5, depth), (-4.5, depth)]), fps
    )
    both = [index for index, shot in enumerate(shots) if len(shot.boxes) == 2]
    merged = [index for index in both if overlap(*shots[index].boxes.values()) > 0.25]
    assert len(watched.ends) == len(watched.scored) == 2
    for walker in range(2):
        before, after = (
            track_on(watched.tracks[index], shots[index].boxes[walker])
            for index in (merged[0] - fps // 2, merged[-1] + fps // 2)
        )
        assert before == after
    assert not {frame for walk in watched.walks for frame in walk.frames} & set(merged)


@pytest.mark.parametrize("width", [0.25, 0.8])
def test_a_pillar_keeps_the_id(seed, width):
    _, watched = watch_scene(crossing(size=SIZE, seed=seed, props=[pillar(0, 7, width=width)]))
    assert len(watched.ends) == len(watched.scored) == 1


@pytest.mark.parametrize("delay", [-0.5, 0.0, 0.5])
def test_a_newcomer_at_the_same_door_gets_a_new_id(seed, delay):
    leaver = Walker.along(Person.random(2 * seed), (-4, 5), (3.6, 5), start=1)
    comer = Walker.along(
        Person.random(2 * seed + 1), (3.6, 5.3), (-4, 5.3), start=leaver.end - 1 + delay
    )
    shots, watched = watch_scene(Scene([leaver, comer], size=SIZE, seed=seed))
    ids = [
        track_on(watched.tracks[index], shots[index].boxes[walker])
        for walker, index in enumerate([100, round(25 * (comer.start + 3))])
    ]
    assert ids[0] != ids[1]


def test_a_turn_starts_a_new_gei_and_keeps_the_track(seed):
    _, watched = watch_scene(scene_of(seed, [(-4, 6), (2, 6), (-4.5, 6)]))
    assert len(watched.ends) == 1
    assert [walk.view > 180 for walk in watched.walks] == [True, False]
    assert watched.ends[0].cycles == sum(walk.cycles for walk in watched.walks)


def test_someone_who_walks_up_to_the_camera_keeps_their_estimate(seed):
    shots, watched = watch_scene(scene_of(seed, [(0.3, 8), (0.2, 0.9), 2]))
    assert len(watched.ends) == len(watched.scored) == 1
    for frame in watched.walks[0].frames:
        _, top, _, height = shots[frame].boxes[0]
        assert top + height <= SIZE[1] + 0.05 * height
        assert shots[frame].mask[-1].sum() < 0.25 * 255 * height


def test_someone_in_the_first_frame_is_found_and_leaves_no_ghost(seed):
    shots, watched = watch_scene(scene_of(seed, [(-1.5, 5), (4, 5)], starts=[0]))
    assert len(watched.ends) == len(watched.scored) == 1
    assert f_measure(watched.masks[25:50], [shot.mask for shot in shots[25:50]]) > 0.8


def test_someone_who_stood_in_the_first_frame_leaves_no_ghost(seed):
    _, watched = watch_scene(scene_of(seed, [(-1.5, 5), 5, (4, 5)], starts=[0]))
    assert len(watched.ends) == len(watched.scored) == 1
    assert not watched.masks[-1].any()


@pytest.mark.parametrize("shadow", [0.25, 0.45])
def test_shadows_stay_out_of_the_mask(seed, shadow):
    scene = scene_of(seed, [(-4, 5), (4, 5)], shadow=shadow, camera=Camera(height=2.6, tilt=18))
    shots, watched = watch_scene(scene)
    assert len(watched.ends) == len(watched.scored) == 1
    assert f_measure(watched.masks, [shot.mask for shot in shots]) > 0.83


@pytest.mark.parametrize(("tall", "reason"), [(58, None), (42, "too_small")])
def test_walkers_are_accepted_from_56_px(seed, tall, reason):
    _, watched = watch_scene(crossing(tall=tall, size=SIZE, seed=seed))
    assert [end.reason if end.p_female is None else None for end in watched.ends] == [reason]
    if reason:
        assert watched.pipeline.tally.advice().startswith("1 person, under 56 px: move the camera")


@pytest.mark.parametrize(("top", "bottom", "answers"), [(0, 0, 1), (0, 25, 1), (25, 0, 0)])
def test_an_answer_needs_the_head_but_not_the_feet(seed, top, bottom, answers):
    shots = list(crossing(size=SIZE, seed=seed).shots(25))
    _, y, _, height = np.median([shot.boxes[0] for shot in shots if shot.boxes], 0).astype(int)
    watched = watch(shot.picture[top and y + top : y + height - bottom] for shot in shots)
    assert len(watched.scored) == answers
    assert {end.reason for end in watched.ends if end.p_female is None} <= {"cut_off"}


def test_a_poster_is_no_visitor(seed):
    scene = crossing(size=SIZE, seed=seed)
    poster, rng = scene.render(scene.duration / 2).picture, np.random.default_rng(seed)
    pictures = (
        np.uint8(np.clip(poster + rng.normal(0, 2, (240, 320, 1)), 0, 255)) for _ in range(80)
    )
    assert not watch(pictures, keep_masks=False).events


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize("view", [45, 90])
def test_new_comes_within_half_a_second_of_being_in_view(seed, view, fps):
    shots, watched = watch_scene(crossing(view, size=SIZE, seed=seed), fps, keep_masks=False)
    whole = next(shot.seconds for shot in shots if shot.boxes and not shot.mask[:, [0, -1]].any())
    assert watched.events[0].time - whole <= 0.5


@pytest.mark.parametrize("masks", ["mixture", "cutter"])
def test_a_gei_is_made_of_either_kind_of_silhouette(seed, masks):
    scene = crossing(size=SIZE, seed=seed)
    shots, watched = watch_scene(scene, config=Config(silhouettes=masks), keep_masks=False)
    (walk,) = watched.walks
    assert walk.masks == masks
    assert abs(walk.energy - gei(shots[frame].mask for frame in walk.frames)).mean() < 0.03


def test_zones(seed):
    scene = scene_of(seed, [(-4, 4.5), (4, 4.5)], [(-6, 9), (6, 9)], starts=(1, 9))
    shots = list(scene.shots(15))
    pictures = [shot.picture for shot in shots]
    near, far = (
        next(shot.boxes[walker] for shot in shots if walker in shot.boxes) for walker in range(2)
    )
    line = (near[1] + near[3] + far[1] + far[3]) // 2
    watched = watch(pictures, 15, config=Config(watch=[(0, line, 320, 240 - line)]))
    assert len(watched.ends) == 1
    assert watched.ends[0].time < 9
    watched = watch(pictures, 15, config=Config(ignore=[(0, 0, 100, 240)]))
    assert len(watched.ends) == 2
    assert not np.any(watched.masks, axis=0)[:, :100].any()


def test_a_crowd_stays_within_bounds(seed):
    _, watched = watch_scene(crowd(50, duration=4, start=0.5, seed=seed), 15, keep_masks=False)
    assert 0 < max(map(len, watched.tracks)) <= 96
    assert len(watched.ends) == sum(event.type == "new" for event in watched.events)


@pytest.mark.parametrize(("kind", "strength"), [("shadow", 0.4), ("shadow", 0.65), ("glass", 0.3)])
def test_a_shadow_on_a_wall_or_a_reflection_is_nobody(seed, kind, strength):
    scene = crossing(size=SIZE, seed=seed, tall=90, shadow=0)
    rng = np.random.default_rng(seed)
    wall = rng.normal(170, 8, (SIZE[1] // 3, SIZE[0] // 4, 1)).repeat(3, 0).repeat(4, 1)
    pictures, bodies = [], []
    for shot in scene.shots(25):
        body = shot.mask[..., None] > 0
        shift = (0, 40), (60, 0), (0, 0)
        image, shape = (np.pad(part, shift)[40:, :-60] for part in (shot.picture, body))
        behind = wall + strength * shape * (image * (kind == "glass") - wall)
        noisy = np.where(body, shot.picture, behind + rng.normal(0, 1.5, wall.shape))
        pictures.append(noisy.astype(np.uint8))
        bodies.append(shot.mask)
    watched = watch(pictures)
    assert len(watched.ends) == 1
    assert f_measure(watched.masks, bodies) > 0.8
