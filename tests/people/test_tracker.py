"""The tracker, on boxes alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from edgegait._native.people import Tracker, cheapest_pairs

LOOK = 0.2
DARK, PALE = [40, 128, 128] * 6, [190, 110, 150] * 6


def person(x, score=0.7, colours=DARK, top=100):
    return (x - 18, top, x + 18, top + 100), score, colours


def follow(looks, presence=0.95, stirred=0.1, tracker=None):
    """For each look, the middle of each person who was seen, by id."""
    tracker, seen = tracker or Tracker(1000, 400), []
    for sightings in looks:
        tracker.advance(LOOK)
        colours = {round(box[0] + 18): colours for box, _, colours in sightings}
        tracker.update(
            [(score, box, box[0] + 18, 1) for box, score, _ in sightings],
            lambda strip, colours=colours: colours[round((strip[0] + strip[2]) / 2)],
        )
        tracker.carry(lambda box: (np.nan, 0.5, stirred, 0), LOOK)
        for track in tracker.ready():
            tracker.judge(track, presence, 1)
        shown = [track for track in tracker.tracks if track.id and not track.unseen]
        seen.append({track.id: (track.box[0] + track.box[2]) / 2 for track in shown})
    return seen


def ids(seen):
    return {track for look in seen for track in look}


@given(seed=st.integers(0, 2**32), rows=st.integers(1, 12), columns=st.integers(1, 12))
def test_pairs_cost_what_scipys_do(seed, rows, columns):
    costs = np.random.default_rng(seed).normal(0, 5, (rows, columns)).astype(np.float32)
    pairs = [(row, column) for row, column in enumerate(cheapest_pairs(costs)) if column >= 0]
    best = costs.clip(max=0)[linear_sum_assignment(costs.clip(max=0))].sum()
    assert len({column for _, column in pairs}) == len(pairs)
    assert sum(costs[pair] for pair in pairs) == pytest.approx(best, abs=1e-3)


def test_a_walker_has_one_id_by_the_third_look():
    seen = follow([person(100 + 16 * look)] for look in range(30))
    assert not seen[0]
    assert all(list(look) == [1] for look in seen[2:])


@pytest.mark.parametrize("other", [DARK, PALE])
def test_two_who_cross_keep_their_ids(other):
    def look(index):
        rightward, leftward = 200 + 16 * index, 680 - 16 * index
        hidden = abs(rightward - leftward) < 40
        return [person(rightward), person(leftward, colours=other)][: 2 - hidden]

    seen = follow(map(look, range(30)))
    assert ids(seen) == {1, 2}
    assert (seen[5][1] < seen[5][2]) != (seen[-1][1] < seen[-1][2])


@pytest.mark.parametrize(("hidden", "people"), [(1, 1), (2, 1), (5, 2)])
def test_a_couple_of_seconds_behind_a_pillar_keep_the_id(hidden, people):
    looks = ([person(100 + 16 * i)] * (not 10 <= i < 10 + hidden / LOOK) for i in range(50))
    assert len(ids(follow(looks))) == people


def test_whoever_comes_the_other_way_from_behind_it_is_someone_else():
    going = [[person(100 + 16 * look)] for look in range(15)]
    coming = [[person(340 - 16 * look, colours=PALE)] for look in range(15)]
    assert ids(follow([*going, *[[]] * 5, *coming])) == {1, 2}


def test_what_never_moves_is_no_visitor_but_one_who_stirs_is():
    assert not ids(follow([[person(300, 0.9)]] * 100, stirred=0))
    assert ids(follow([[person(300, 0.9)]] * 100)) == {1}


def test_a_closer_look_can_refuse_a_candidate():
    assert not ids(follow(([person(100 + 16 * look)] for look in range(30)), presence=0.4))


def test_a_box_that_loses_its_legs_keeps_its_id():
    def look(index):
        (x0, y0, x1, y1), *rest = person(100 + 16 * index)
        return [((x0, y0, x1, y1 - 35 * (index % 7 > 4)), *rest)]

    assert all(list(look) == [1] for look in follow(map(look, range(30)))[2:])


def test_weak_boxes_keep_a_track_for_a_while_and_start_none():
    assert not ids(follow([person(100 + 16 * look, 0.2)] for look in range(30)))
    seen = follow([person(100 + 8 * look, 0.7 if look < 6 else 0.15)] for look in range(60))
    assert list(seen[12]) == [1]
    assert not seen[-1]


def test_clutter_never_takes_a_persons_place():
    rng, tracker = np.random.default_rng(0), Tracker(8000, 8000)

    def look(index):
        clutter = [person(x, 0.35, top=y) for x, y in rng.integers(1000, 7800, (500, 2))]
        return [person(100 + 16 * index), *clutter]

    assert follow(map(look, range(20)), tracker=tracker)[-1] == {1: pytest.approx(404, abs=5)}
    assert len(tracker.tracks) <= 65


def test_a_box_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="not a box"):
        Tracker(100, 100).update([(0.9, (np.nan, 0, 9, 9), 4, 1)], lambda box: DARK)


def test_in_a_crowd_someone_near_a_lost_track_is_more_often_new():
    def keeps_the_id(bystanders, back_at):
        def look(index):
            x = 100 + 16 * index if index < 10 else back_at - 8 * (index - 14)
            others = [person(600 + 70 * k + 3 * index, top=280) for k in range(bystanders)]
            return [person(x)] * (not 10 <= index < 14) + others

        return len(ids(follow(map(look, range(22)), tracker=Tracker(2000, 400)))) == bystanders + 1

    alone, crowded = (sum(keeps_the_id(n, x) for x in range(100, 260, 10)) for n in (0, 14))
    assert alone > crowded > 0


def test_only_change_away_from_every_track_is_unexplained():
    tracker = Tracker(1000, 400)
    follow([[person(100)]], tracker=tracker)
    own, with_shadow, apart = (85, 100, 115, 150), (82, 100, 220, 205), (300, 100, 330, 200)
    assert tracker.unexplained([own, with_shadow, apart]) == [apart]


def test_a_glance_starts_a_track_but_misses_nobody_whom_it_was_not_for():
    tracker = Tracker(1000, 400)
    follow(([person(100 + 16 * look)] for look in range(8)), tracker=tracker)
    box, score, colours = person(800)
    tracker.update([(score, box, 800, 1)], lambda strip: colours, True)
    assert [(track.id, track.misses) for track in tracker.tracks] == [(1, 0), (0, 0)]
