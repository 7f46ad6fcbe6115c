"""Distance, motion, greetings, zones and lines, from boxes alone."""

import math
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgegait.simulation import Camera
from edgegait.visits.lens import Lens
from edgegait.visits.visit import Venue, Visit
from edgegait.visits.zones import Passage, Shape, Stay

STATURE = 1.68
SIZE = (640, 480)
CAMERA = Camera(height=1.3, tilt=0, fov=80)
DOOR = Shape("door", [(100, 300), (500, 300)])


def venue(**shapes):
    return Venue(Lens(*SIZE, CAMERA.focal(SIZE[0])), 3.0, **shapes)


def sightings(*waypoints, noise=0.01):
    """Five looks a second along (seconds, x, y): the time, the box and the stature."""
    rng, (times, *places) = np.random.default_rng(0), np.transpose(waypoints)
    for seconds in np.arange(times[0], times[-1], 0.2).tolist():
        x, y = (np.interp(seconds, times, axis) for axis in places)
        corners = CAMERA.project([(x - 0.25, y, STATURE), (x + 0.25, y, 0)], SIZE)
        corners += rng.normal(0, noise * np.ptp(corners[:, 1]), (2, 2))
        yield seconds, tuple(corners.clip(0, SIZE).ravel().tolist()), np.ptp(corners[:, 1])


def follow(*waypoints, place=None):
    """The visit, the distances at which it greeted, and its motions in order."""
    looks = list(sightings(*waypoints))
    visit, greetings, motions = Visit(place or venue(), *looks[0][:2]), [], []
    for look in looks:
        visit.see(*look)
        motions.append(visit.course.motion)
        greetings += [visit.course.distance] * visit.tell()
    return visit, greetings, [motion for motion, _ in groupby(motions)]


@pytest.mark.parametrize(("x", "y"), [(0, 1), (0.3, 1.5), (-2, 4), (5, 7)])
def test_distance_is_to_the_camera_with_or_without_feet(x, y):
    visit = follow((0, x, y), (1, x, y))[0]
    assert visit.course.distance == pytest.approx(math.hypot(x, y), rel=0.05)


def test_with_the_head_out_too_the_width_follows_the_distance():
    visit = Visit(venue(), 0, (280, 100, 360, 400))
    visit.see(0, (280, 100, 360, 400), 300)
    far = visit.course.distance
    visit.see(1, (240, 0, 400, 480), 300)
    assert visit.course.distance == pytest.approx(far / 2, abs=0.01)


def test_a_sliver_at_the_side_has_no_distance():
    visit = Visit(venue(), 0, (0, 0, 40, 480))
    visit.see(0, (0, 0, 40, 480), None)
    assert visit.course.distance is None


def test_someone_who_walks_up_waits_and_goes_is_greeted_once_on_the_way():
    _, greetings, motions = follow((0, 1, 8), (5, 0, 1.5), (9, 0, 1.5), (14, 0, 8), (19, 0, 1.5))
    assert motions[:4] == [None, "approaching", "standing", "leaving"]
    assert greetings == [pytest.approx(2.85, abs=0.16)]


def test_someone_who_stops_in_passing_is_greeted():
    _, greetings, motions = follow((0, -1.5, 2), (1.2, 0, 2), (4, 0, 2), (5, 1.4, 2))
    assert (len(greetings), motions) == (1, [None, "passing", "standing", "passing"])


@pytest.mark.parametrize(
    "waypoints",
    [
        [(0, -1.7, 2), (2.6, 1.7, 2)],
        [(0, 0, 1.2), (5, 1, 8)],
        [(0, 0, 1.2), (1.2, 0, 2.7), (5, 0, 2.7)],
        [(0, 0, 8), (3, 0, 4), (9, 0, 4)],
        [(0, 1.7, 8), (4.6, 1.7, 2)],
    ],
    ids=["passes", "leaves", "stops on the way out", "stops too far off", "walks by the camera"],
)
def test_nobody_else_is_greeted(waypoints):
    assert follow(*waypoints)[1] == []


def test_a_corrected_height_is_no_approach():
    looks = list(sightings((0, 0, 1.2), (3, 0.5, 4.5)))
    visit = Visit(venue(), *looks[0][:2])
    for seconds, (x0, y0, x1, y1), stature in looks:
        share = 0.35 if seconds < 0.3 else 1
        visit.see(seconds, (x0, y0, x1, min(y0 + share * stature, y1)), share * stature)
        assert visit.course.motion in (None, "leaving")


def test_someone_who_is_lost_and_found_is_not_greeted_again_but_the_next_in_line_is():
    place = venue()
    assert len(follow((0, 0, 5), (3, 0, 1.5), (5, 0, 1.5), place=place)[1]) == 1
    again, greetings, _ = follow((12, 0.1, 1.5), (16, 0.1, 1.5), place=place)
    assert (greetings, again.end().greeted) == ([], False)
    assert len(follow((17, 0, 6), (21, 0, 1.5), place=place)[1]) == 1
    assert len(follow((18, 0.9, 2), (23, 0.9, 2), place=place)[1]) == 1


def crossings(*feet, line=DOOR):
    passage = Passage(line)
    for seconds, point in enumerate(feet):
        passage.see(point, 200, seconds)
    passage.end()
    return " ".join(name for _, name in passage.crossings)


@pytest.mark.parametrize(
    ("feet", "expected"),
    [
        ([(300, 200), (300, 400)], "door:in"),
        ([(300, 200), (300, 400), (300, 200)], "door:in door:out"),
        ([(300, 200), *[(300, 320), (300, 280)] * 9, (300, 400)], "door:in"),
        ([(300, 200), *[(300, 320), (300, 280)] * 9, (300, 200)], ""),
        ([(300, 400), (300, 295)], "door:out"),
        ([(300, 298), (300, 302)], ""),
        ([(50, 200), (50, 400)], ""),
        ([(50, 200), (50, 400), (300, 400), (300, 200)], "door:out"),
    ],
)
def test_crossings(feet, expected):
    assert crossings(*feet) == expected


@given(st.lists(st.integers(200, 400), max_size=30), st.sampled_from([200, 400]))
def test_crossings_take_turns_and_end_on_the_right_side(rows, last):
    ways = crossings(*((300, row) for row in (200, *rows, last))).split()
    assert ways == (["door:in", "door:out"] * 20)[: len(ways)]
    assert len(ways) % 2 == (last == 400)


@given(st.integers(0, 10_000))
def test_a_zone_holds_what_opencv_says_it_does(seed):
    rng = np.random.default_rng(seed)
    corners, feet = rng.uniform(0, 100, (7, 2)).astype("f"), rng.uniform(0, 100, 2).tolist()
    stay = Stay(Shape("a", corners.tolist()))
    stay.see(feet, 50, 0)
    assert stay.is_inside == (cv2.pointPolygonTest(corners, feet, False) > 0)


def test_a_visit_records_its_crossings_in_order_and_its_time_in_each_zone():
    zones = [
        Shape("left", [(0, 0), (320, 0), (320, 480), (0, 480)]),
        Shape("shelf", [(0, 0), (9, 0), (0, 9)]),
    ]
    lines = [Shape("b", [(400, 480), (400, 0)]), Shape("a", [(240, 480), (240, 0)])]
    visit = follow((0, -2, 4), (4, 2, 4), place=venue(zones=zones, lines=lines))[0]
    record = visit.end()
    assert (record.crossings, visit.zones) == (("a:in", "b:in"), ())
    assert record.dwell == {"left": pytest.approx(2.1, abs=0.2)}


def test_a_crossing_counts_though_it_came_before_the_track_began():
    box = 280, 150, 330, 350
    visit = Visit(venue(lines=[DOOR]), 0, box, origin=(280, 90, 330, 290))
    visit.see(0, box, 200)
    assert visit.end().crossings == ("door:in",)


def test_standing_on_a_zones_edge_makes_no_flicker():
    zone = Shape("left", [(0, 0), (320, 0), (320, 480), (0, 480)])
    looks = list(sightings((0, -1, 4), (1, 0, 4), (9, 0, 4)))
    visit = Visit(venue(zones=[zone]), *looks[0][:2])
    assert {visit.see(*look) or visit.zones for look in looks} == {("left",)}
