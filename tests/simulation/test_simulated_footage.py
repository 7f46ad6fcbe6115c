import cv2
import numpy as np
import pytest

from edgegait.errors import InputError
from edgegait.simulation import Camera, Person, Prop, Scene, Walker, crossing, crowd, demo, pillar

SMALL = (320, 240)


def halfway(scene):
    """When a crossing's walker is in the middle of the picture."""
    walker = scene.walkers[0]
    times = np.linspace(walker.start, walker.end, 99)
    return min(times, key=lambda seconds: np.hypot(*walker.position(seconds) - (0, 9)))


def whole(box, size):
    x, y, width, height = box
    return x > 0 and y > 0 and x + width < size[0] and y + height < size[1]


def test_a_picture_depends_on_the_seed_and_the_time_alone():
    first, again, other = (crossing(size=SMALL, seed=seed) for seed in (1, 1, 2))
    again.render(4.0)
    assert np.array_equal(first.render(3.0).picture, again.render(3.0).picture)
    assert not np.array_equal(first.render(3.0).picture, other.render(3.0).picture)


def test_the_mask_and_box_say_where_the_picture_changed():
    scene = crossing(size=(321, 243), noise=0, shadow=0)
    shot = scene.render(halfway(scene))
    changed = (shot.picture != scene.background).any(axis=2)
    assert changed[shot.mask > 0].mean() > 0.99
    assert not changed[cv2.dilate(shot.mask, np.ones((3, 3))) == 0].any()
    assert shot.boxes == {0: cv2.boundingRect(shot.mask)}


def test_shadows_darken_the_floor_and_stay_out_of_the_mask():
    lit, shaded = (crossing(size=SMALL, noise=0, shadow=shadow) for shadow in (0, 0.4))
    one, other = lit.render(halfway(lit)), shaded.render(halfway(lit))
    assert np.array_equal(one.mask, other.mask)
    assert 0.55 < (other.picture / one.picture)[one.mask == 0].min() < 0.8


def test_noise_has_the_asked_size_and_is_new_in_each_picture():
    scene = Scene(size=SMALL, noise=3)
    one, other = (scene.render(t).picture - scene.background.astype(float) for t in (0, 0.04))
    assert one.std() == pytest.approx(3, rel=0.05)
    assert abs(np.corrcoef(one.ravel(), other.ravel())[0, 1]) < 0.02


@pytest.mark.parametrize("view", [0, 45, 90, 150, 180, 270, 315])
@pytest.mark.parametrize("tall", [60, 150])
def test_a_crossing_has_the_asked_angle_and_size(view, tall):
    scene = crossing(view, tall, size=SMALL, seed=view)
    walker, middle = scene.walkers[0], halfway(scene)
    before, box, after = (scene.render(middle + lag).boxes[0] for lag in (-0.5, 0, 0.5))
    assert box[3] == pytest.approx(tall, rel=0.1)
    assert abs((walker.view(middle) - view + 180) % 360 - 180) < 8
    leftward = (before[0] + before[2] / 2 - after[0] - after[2] / 2) / tall
    expected = np.sin(np.radians(view)) * walker.person.speed / walker.person.body.stature
    assert leftward == pytest.approx(expected, abs=0.15)


def test_the_legs_part_twice_in_each_period():
    scene = crossing(90, 100, cycles=6)
    times = halfway(scene) + np.arange(-2, 2, 0.02)
    widths = np.array([scene.render(t).boxes[0][2] for t in times], float)
    spectrum = np.abs(np.fft.rfft(widths - widths.mean(), 8192))
    steps_a_second = np.fft.rfftfreq(8192, 0.02)[spectrum.argmax()]
    assert 2 / steps_a_second == pytest.approx(scene.walkers[0].period, rel=0.03)


def test_someone_who_stands_is_still_and_then_walks_on():
    walker = Walker(Person.random(3), [(1, -2, 6), (3, 0, 6), (63, 0, 6), (65, 2, 6)])
    scene = Scene([walker], size=SMALL)
    assert scene.render(4).mask.any()
    assert np.array_equal(scene.render(4).mask, scene.render(62).mask)
    assert scene.render(64.5).boxes[0][0] > scene.render(62).boxes[0][0] + 30
    assert scene.render(0.5).boxes == scene.render(66).boxes == {}


def test_a_walker_may_pass_under_the_camera():
    scene = Scene([Walker.along(Person.random(0), (0, 4), (0, -1))], size=SMALL)
    areas = [shot.mask.mean() / 255 for shot in scene.shots(10)]
    assert max(areas) > 0.3
    assert areas[-1] == 0


def test_a_pillar_hides_only_those_behind_it():
    behind, before = (crossing(size=SMALL, props=[pillar(0, y, width=1.6)]) for y in (7, 10))
    hidden = behind.render(halfway(behind))
    assert not hidden.mask.any()
    assert hidden.boxes == before.render(halfway(before)).boxes != {}
    assert before.render(halfway(before)).mask.any()


def test_a_box_comes_and_goes_on_time():
    scene = Scene(size=SMALL, noise=0, props=[Prop(0, 5, appears=1, vanishes=2)])
    seen = [(scene.render(t).picture != scene.background).any() for t in (0.9, 1, 1.9, 2)]
    assert seen == [False, True, True, False]


@pytest.mark.parametrize("size", [SMALL, (480, 270)])
def test_a_crowd_stays_whole_in_view(size):
    scene = crowd(12, size)
    for seconds in (0, 1.7, 5, 9.1, 1000):
        boxes = scene.render(seconds).boxes
        assert len(boxes) == 12
        assert all(whole(box, size) for box in boxes.values())


def test_each_demo_walker_is_whole_and_alone_for_two_cycles():
    scene, fps = demo((480, 270)), 5
    clear = np.zeros(len(scene.walkers))
    for shot in scene.shots(fps):
        for index, (x, y, width, height) in shot.boxes.items():
            others = [box for other, box in shot.boxes.items() if other != index]
            alone = all(box[0] > x + width or x > box[0] + box[2] for box in others)
            clear[index] += (alone and whole((x, y, width, height), scene.size)) / fps
    assert (clear > [2 * walker.period for walker in scene.walkers]).all()


def test_the_camera_agrees_with_opencv():
    camera, size = Camera(height=2.5, tilt=20, roll=7, fov=70), (640, 480)
    points = np.random.default_rng(0).uniform((-2, 3, 0), (2, 9, 2), (20, 3))
    pitched = cv2.Rodrigues(np.radians([90.0 + 20, 0, 0]))[0]
    turn = cv2.Rodrigues(np.radians([0, 0, -7.0]))[0] @ pitched
    focal = 320 / np.tan(np.radians(35))
    lens = np.array([[focal, 0, 320], [0, focal, 240], [0, 0, 1]])
    expected = cv2.projectPoints(points, turn, -turn @ (0, 0, 2.5), lens, None)[0]
    assert camera.project(points, size) == pytest.approx(expected.reshape(-1, 2))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Scene(size=(8, 100)), "sides"),
        (lambda: Camera(fov=200), "fov"),
        (lambda: Camera(height=float("nan")), "height"),
        (lambda: Walker(Person.random(0), [(0, 0, 5)]), "two or more"),
        (lambda: Walker(Person.random(0), [(1, 0, 5), (1, 1, 5)]), "rising"),
        (lambda: Walker.along(Person.random(0), 3, (0, 5)), "begin with a place"),
        (lambda: Person.random(0, condition="hat"), "condition"),
        (lambda: Person.random(0, "f"), "gender"),
        (lambda: crowd(1000), "crowd"),
        (lambda: Scene(size=SMALL).frames(0), "frame rate"),
    ],
)
def test_bad_arguments_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
