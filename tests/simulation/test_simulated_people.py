import csv
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from edgegait.energy import fit_energy
from edgegait.simulation import Camera, Person
from edgegait.simulation.people import ansur, survey
from edgegait.simulation.people.gait import Bone, joints, pose
from edgegait.simulation.population import population, sightings
from edgegait.simulation.render.outlines import outlines
from edgegait.simulation.viewpoint import Mounting


@pytest.fixture(scope="module")
def people():
    return [Person.random(seed) for seed in range(600)]


def test_an_outline_is_the_hull_of_its_projected_ellipsoids():
    rng, camera = np.random.default_rng(0), Camera(2.5, 15, 4)
    sphere = rng.normal(size=(3, 3000))
    sphere = np.vstack([sphere / np.linalg.norm(sphere, axis=0), np.ones(3000)])
    person = Person.random(1)
    posed = person.ellipsoids(np.array([0.1]))[0]
    posed[:, :2, 3] += (1, 5)
    corners = outlines(posed, person.solid.links, camera, camera.focal(640)) + np.array((320, 240))
    for link, outline in zip(person.solid.links, corners, strict=True):
        points = camera.project(np.hstack(posed[link] @ sphere).T, (640, 480))
        hull = ConvexHull(points)
        assert (outline @ hull.equations[:, :2].T + hull.equations[:, 2]).max() < 0.6
        assert ConvexHull(outline).volume > 0.8 * hull.volume


def test_adults_walk_at_an_adult_pace(people):
    speeds = np.array([person.speed for person in people])
    assert 1.15 < speeds.mean() < 1.45
    assert 0.6 < speeds.min() < speeds.max() < 2.3


def test_the_planted_foot_hardly_slides(people):
    phases = np.linspace(0.1, 0.5, 9)
    for person in people[:20]:
        ball = np.append(joints(person.body, person.gait)[Bone.TOES], 1)
        ahead = pose(person.body, person.gait, phases)[:, Bone.FOOT, 0] @ ball
        assert np.ptp(ahead + phases * person.stride) < 0.09 * person.stride


def test_no_one_trait_gives_the_gender_away(people):
    women, men = people[::2], people[1::2]
    assert {person.gender for person in women} == {"female"}
    for group in (women, men):
        short = np.mean([person.outfit.hair in ("cropped", "short") for person in group])
        assert 0.04 < short < 0.96
    for trait in (
        lambda person: person.body.shoulder_breadth / person.body.stature,
        lambda person: person.body.hip_breadth / person.body.stature,
        lambda person: person.outfit.ease,
        lambda person: person.gait.elbows_out,
    ):
        larger = np.greater.outer(list(map(trait, women)), list(map(trait, men))).mean()
        assert 0.05 < larger < 0.95


def test_a_person_is_the_same_in_a_coat_or_with_a_bag():
    normal, bag, coat = (Person.random(7, condition=worn) for worn in ("normal", "bag", "coat"))
    assert normal.body == bag.body == coat.body
    assert normal.outfit.hair == bag.outfit.hair == coat.outfit.hair
    assert (normal.outfit.bag, coat.outfit.bag) == ("none", "none")
    assert bag.outfit.bag != "none"


def test_ranges_of_seeds_can_be_made_apart():
    together, apart = population(range(4)), population(range(2, 4))
    assert together.energies.shape == (16, 128, 88)
    assert np.array_equal(together.energies[8:], apart.energies)
    assert together.female.tolist() == ([True] * 4 + [False] * 4) * 2
    assert (together.view // 46 <= np.tile(range(4), 4)).all()


@given(
    st.integers(0, 2**40),
    st.integers(0, 359),
    st.none() | st.floats(0.3, 8),
    st.none() | st.floats(-10, 60),
)
def test_any_camera_gives_whole_silhouettes(seed, view, height, tilt):
    (walk,) = sightings(seed, [view], mounting=Mounting(height, tilt), clean=True)
    assert set(np.unique(walk.masks)) == {0, 255}
    assert not walk.masks[:, [0, -1]].any()
    assert not walk.masks[:, :, [0, -1]].any()
    assert 0.1 < walk.energy().mean() / 255 < 0.75
    assert height in (None, walk.viewpoint.camera.height)
    assert tilt in (None, walk.viewpoint.camera.tilt)


def test_opposite_views_are_mirror_images():
    left, right = (population(range(40), [view]).energies.mean(0) / 255 for view in (90, 270))
    assert np.abs(left - right[:, ::-1]).mean() < 0.5 * np.abs(left - right).mean()


def test_the_statistics_come_from_the_survey(data):
    derived = survey.derive(data / "ansur2/ansur2.csv")
    kept = json.loads(ansur.STATISTICS.read_text())
    assert kept["measurements"] == derived["measurements"]
    for sex in ("female", "male"):
        for table in ("slopes", "scatter"):
            assert np.allclose(kept[sex][table], derived[sex][table], atol=2e-5)


def test_drawn_measurements_match_the_survey(data):
    with (data / "ansur2/ansur2.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["Gender"] == "Female"]
    rng, drawn = np.random.default_rng(0), []
    for row in rows:
        stature = float(row["stature"]) / 1000
        bmi = float(row["weightkg"]) / 10 / stature**2
        drawn.append(list(ansur.measurements("female", stature, bmi, rng).values()))
    real = np.array([[float(row[name]) / 1000 for name in ansur.COLUMNS.values()] for row in rows])
    assert np.mean(drawn, 0) == pytest.approx(real.mean(0), rel=0.01)
    assert np.std(drawn, 0) == pytest.approx(real.std(0), rel=0.08)
    assert np.abs(np.corrcoef(np.transpose(drawn)) - np.corrcoef(real.T)).max() < 0.1


@pytest.mark.parametrize("view", [0, 90, 144])
def test_the_mean_gei_is_near_that_of_real_people(data, view):
    files = sorted(data.glob(f"casia-b-gei/*/nm-01/{view:03d}.jpg"))
    real = np.mean([fit_energy(cv2.imread(str(file), 0)) for file in files], axis=0)
    made = population(range(60), [view], mounting=Mounting(1.45), condition="normal")
    assert np.abs(made.energies.mean(0) / 255 - real).mean() < 0.03
